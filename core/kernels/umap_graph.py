"""How strongly rows attract each other in UMAP (McInnes, Healy and Melville 2018, algorithms 2 and 3)."""

import numpy as np
from scipy.sparse import csr_array

from ..base import Floats, Ints

NEWTON_STEPS = 12
SHARPEST = 1e3  # reached where too many rows tie for nearest


def fuzzy_graph(indices: Ints, distances: Floats) -> csr_array:
    """Symmetric weights (rows, rows) from 0 to 1, given each row's nearest others (rows, k) in order."""
    count, k = indices.shape
    excess = distances - distances[:, :1]
    excess = np.divide(excess, excess[:, -1:], out=excess, where=excess[:, -1:] > 0).astype(np.float32)
    # A row's weights sum to log2 of the neighbours, itself among them. The logarithm of that sum is convex in the
    # sharpness, so Newton's method rises to it from 0 without overshooting.
    sharpness, wanted = np.zeros(count, np.float32), float(np.log2(k + 1))
    for _ in range(NEWTON_STEPS):
        weights = np.exp(-excess * sharpness[:, None])
        mass, slope = np.einsum("rk->r", weights), np.einsum("rk,rk->r", weights, excess)
        sharpness = np.minimum(sharpness + np.log(mass / wanted) * mass / (slope + 1e-9), SHARPEST)
    directed = csr_array((weights.ravel(), indices.ravel(), np.arange(0, count * k + 1, k)), shape=(count, count))
    reverse = directed.T.tocsr()
    return directed + reverse - directed * reverse
