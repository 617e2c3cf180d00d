"""Makes a t-SNE or UMAP map face as PCA's does, so that groups keep their sides when the method changes."""

import numpy as np

from ..base import Floats
from ..kernels.moments import centred_product, roughly_centred
from ..kernels.spectrum import cross_products, spectrum_seconds
from ..space import Points
from ..space.measured import Measured, UnitRows, values_of
from .conventions import positive_signs

MOST_SECONDS = 1
LARGEST = 1e100  # value, whose square is safe
NULL = 1e-10  # of the largest variance


def pca_signs(start: Floats, points: Points) -> Floats:
    """By which to multiply each axis of `start`. Its own come from a sample, where another weight may be the largest.

    Only signs are taken from BLAS, whose rounding depends on the thread count.
    """
    values, signs = values_of(points), np.ones(start.shape[1])
    has_pca = isinstance(points, UnitRows) or not isinstance(points, Measured)
    if not has_pca or spectrum_seconds(*values.shape) > MOST_SECONDS or not 1 / LARGEST < np.ptp(values) < LARGEST:
        return signs
    variances, vectors = np.linalg.eigh(cross_products(values))
    axes = vectors.T[variances >= NULL * variances[-1]][::-1][: len(signs)]
    weights = axes if len(values) > values.shape[1] else axes @ roughly_centred(values)
    scores = centred_product(values, values.mean(axis=0), weights * positive_signs(weights))
    signs[: len(axes)] = np.copysign(1, np.einsum("ra,ra->a", start[:, : len(axes)], scores))
    return signs


def turned_towards(start: Floats, layout: Floats) -> Floats:
    """The layout, turned or mirrored as a whole: orthogonal Procrustes, but without SciPy's use of BLAS."""
    left, _, right = np.linalg.svd(np.einsum("ra,rb->ab", layout, start - start.mean(axis=0)))
    return np.einsum("ra,ab->rb", layout, left @ right)
