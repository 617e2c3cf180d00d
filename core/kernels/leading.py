"""The first few principal axes of a large table, by block Lanczos (Golub and Underwood 1977).

It reads the table twice a round and never forms its cross-products. Unlike a randomised SVD it stops on a bound of
the error, and gives up where that is out of reach.
"""

import numpy as np

from ..base import Floats
from .rough_axes import RoughAxes
from .spectrum import WELL_CONDITIONED, Axes, Count, spectrum_seconds

LEAST_SIDE = 500  # below this the whole spectrum costs as little
WIDTH = 8  # directions added in a round
FEWEST_ROUNDS, MOST_ROUNDS = 4, 80
ANGLE = 1e-7  # at most, between an axis and the true one
SETTLED = 1e-3  # a variance with a residual below this share of it is known that well; any other, within a factor of 2
OFF_CENTRE = 30  # deviations; the products of columns farther from zero lose digits
FLAT = 0.7  # where a round's width of further variances are all above this share of the last one wanted
LARGEST = 1e60  # deviation; a residual's length takes its fourth power
SAMPLED_ROWS = 1_000
SECONDS_PER_CELL = 1.5e-9  # in a round


def leading_axes(values: Floats, how_many: Count) -> Axes | None:
    """With the variances of those axes alone. None where `principal_axes` is quicker or more exact."""
    (rows, columns), side = values.shape, min(values.shape)
    if side < LEAST_SIDE:
        return None
    mean = np.ones(rows) @ values / rows
    squares = np.vecdot(values.T, values.T) - rows * mean**2
    if (rows * mean**2 >= OFF_CENTRE**2 * squares).any():
        return None
    spread = np.sqrt(squares / (rows - 1))
    if not 1 / LARGEST < spread.max() < LARGEST:
        return None
    affordable = int(spectrum_seconds(rows, columns) / 2 / (SECONDS_PER_CELL * values.size))
    size = WIDTH * min(affordable, MOST_ROUNDS, side // (2 * WIDTH))
    # By rows: orthonormal directions, the covariance matrix times each, and that matrix within their span.
    basis, images, within = np.empty((size, columns)), np.empty((size, columns)), np.zeros((size, size))
    block: Floats | None
    block, rough, worst = _start(values, mean), None, np.inf
    for rounds, end in enumerate(range(WIDTH, size + 1, WIDTH), 1):
        if block is None:
            return None
        new = slice(end - WIDTH, end)
        basis[new] = _orthonormal(block, basis[: new.start])
        scores = basis[new] @ values.T
        images[new] = block = (scores - scores.mean(axis=1, keepdims=True)) @ values / (rows - 1)
        within[new, :end] = block @ basis[:end].T
        if rounds < FEWEST_ROUNDS or rounds % (1 + rounds // 12):  # looking grows dearer than a round
            continue
        variances, mixing = (found[..., ::-1] for found in np.linalg.eigh(within[:end, :end]))
        count = how_many(np.pad(variances, (0, side - end)))
        if count + WIDTH >= end:
            if count + WIDTH >= size // 2:
                return None
            continue
        variances, mixing = variances[: count + WIDTH], mixing.T[: count + WIDTH]
        if variances[-1] < WELL_CONDITIONED * variances[0]:
            return None
        pattern = mixing @ images[:end]
        misses = pattern - variances[:, None] * (mixing @ basis[:end])
        residuals = np.linalg.norm(misses, axis=1)
        at_most = np.where(residuals < SETTLED * variances, variances + residuals, 2 * variances)
        if _are_exact(variances, residuals, count) and how_many(np.pad(at_most, (0, side - len(at_most)))) == count:
            variances, pattern = variances[:count], pattern[:count]
            directions = pattern / np.linalg.norm(pattern, axis=1, keepdims=True)
            return Axes(mean, spread, variances, directions, pattern / np.sqrt(variances[:, None]) / spread)
        before, worst = worst, (residuals / variances)[:count].max()
        if rough:
            block = rough.corrections(variances[:count], misses[:WIDTH])
        elif count < WIDTH and worst > max(SETTLED, before / 2) and variances[-1] > FLAT * variances[count - 1]:
            rough = RoughAxes(values, mean, spread.max())
            block = rough.axes(WIDTH)
    return None


def _start(values: Floats, mean: Floats) -> Floats:
    """Random directions. In a long table they are first drawn towards the axes of a few rows, which saves a round."""
    block = random = np.random.default_rng(0).normal(size=(WIDTH, len(mean)))
    if len(values) < 10 * SAMPLED_ROWS:
        return random
    some = values[:: len(values) // SAMPLED_ROWS] - mean
    for _ in range(FEWEST_ROUNDS):
        block = np.linalg.qr((block @ some.T @ some).T)[0].T
    return block + random * (0.03 / np.sqrt(len(mean)))  # so that no axis is out of reach


def _orthonormal(block: Floats, basis: Floats) -> Floats:
    for _ in range(2):  # the second time removes what rounding left
        block = np.linalg.qr((block - block @ basis.T @ basis).T)[0].T
    return block


def _are_exact(variances: Floats, residuals: Floats, count: int) -> bool:
    """An axis is off by at most its residual over the gap to the nearest other variance (Davis and Kahan 1970)."""
    below = variances[:count] - (variances + residuals)[1 : count + 1]
    return bool((residuals[:count] < ANGLE * np.minimum(below, np.append(np.inf, below[:-1]))).all())
