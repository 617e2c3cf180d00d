"""What t-SNE starts from: how strongly rows attract each other, and a first layout."""

from functools import partial

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from ..arrays import Floats, sample_rows
from ..progress import Progress, unwatched
from .neighbours import nearest_neighbours
from .threads import in_parallel

NEIGHBOURS_PER_PERPLEXITY = 3
LAYOUT_SAMPLE = 1_000
LAYOUT_ROUNDS = 12
LAYOUT_NOISE = 0.05


def affinities(points: Floats, perplexity: float, progress: Progress = unwatched) -> csr_array:
    """The symmetric joint probabilities P over each row's nearest neighbours. They sum to 1."""
    count = len(points)
    k = min(count - 1, int(NEIGHBOURS_PER_PERPLEXITY * perplexity))
    indices, weights = nearest_neighbours(points, k, progress=progress)
    in_parallel(partial(_calibrate, weights, float(np.log(perplexity))), count, at_least=200)
    weights /= 2 * count
    starts = np.arange(0, count * k + 1, k, dtype=np.int32)
    conditional = csr_array((weights.astype(np.float32).ravel(), indices.ravel(), starts), shape=(count, count))
    del weights
    return conditional + conditional.T


@njit(cache=True, nogil=True)
def _calibrate(distances: Floats, entropy: float, first: int, last: int) -> None:
    """Turn each row of rising distances into Gaussian weights that sum to 1 and have the given entropy."""
    k = distances.shape[1]
    excess = np.empty(k)
    for row in range(first, last):
        weights = distances[row]
        unit = weights[k - 1] or 1.0
        for place in range(k):
            excess[place] = (weights[place] / unit) ** 2 - (weights[0] / unit) ** 2
        # Newton's method on the logarithm of the precision, falling back on bisection when it leaves the bracket.
        low, high, guess, mass = -20.0, 200.0, 2.0, 1.0
        for _ in range(60):
            precision = np.exp(guess)
            mass = mean = square = 0.0
            for place in range(k):
                energy = precision * excess[place]
                weights[place] = np.exp(-energy)
                mass += weights[place]
                mean += weights[place] * energy
                square += weights[place] * energy * energy
            mean /= mass
            surplus = np.log(mass) + mean - entropy
            if abs(surplus) < 1e-6 or (surplus > 0 and mean < 1e-9 and guess > 190):
                break
            low, high = (guess, high) if surplus > 0 else (low, guess)
            guess += surplus / max(square / mass - mean * mean, 1e-12)
            if not low < guess < high:
                guess = (low + high) / 2
        for place in range(k):
            weights[place] /= mass


def first_layout(points: Floats, dimensions: int, seed: int) -> Floats:
    """Roughly the leading principal components, with seeded noise, the first having a standard deviation near 1.

    BLAS is avoided: its rounding depends on the thread count, and t-SNE magnifies any difference.
    """
    random = np.random.default_rng(seed)
    unit = max(-float(points.min()), float(points.max())) or 1.0
    sample = np.divide(points[sample_rows(len(points), LAYOUT_SAMPLE, seed)], unit, dtype=np.float64, order="C")
    sample -= sample.mean(axis=0)
    axes = random.normal(size=(min(dimensions, points.shape[1]), points.shape[1]))
    for _ in range(LAYOUT_ROUNDS):
        axes = np.einsum("ar,rc->ac", np.einsum("ac,rc->ar", axes, sample), sample)
        for position, axis in enumerate(axes):
            for earlier in axes[:position]:
                axis -= earlier * (earlier * axis).sum()
            # The sign follows PCA's, so that the two maps face the same way.
            axis /= np.copysign(np.sqrt((axis * axis).sum()) or 1.0, axis[np.abs(axis).argmax()])
    scores = np.einsum("rc,ac->ra", points, axes / points.shape[1]) / unit
    scores -= scores.mean(axis=0)
    layout = random.normal(0, LAYOUT_NOISE, (len(points), dimensions))
    layout[:, : len(axes)] += scores / (scores[:, 0].std() or 1.0)
    return layout


def warm() -> None:
    affinities(np.eye(4), 1.0)
