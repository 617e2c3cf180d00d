"""Principal axes of `values` (rows, columns), from the cross-products along its shorter side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base import Floats, Mask
from .moments import deviations, moments

EPSILON = float(np.finfo(float).eps)
# An eigenvalue is only as exact as the largest allows. Down to this share of it, about ten digits are right.
WELL_CONDITIONED = 1e-6
# Up to this ratio between the columns' deviations, a small eigenvalue is not just a column in small units.
EVEN = 4.0
# Beyond this ratio an ordinary SVD loses the small singular values too.
STEEP = 1e5
CENTRED = 1e-12  # deviations; a mean this near zero is what rounding left of one

Count = Callable[[Floats], int]  # of the axes wanted, given every variance


@dataclass(frozen=True, eq=False)
class Axes:
    mean: Floats
    deviations: Floats
    variances: Floats  # along every axis that is more than rounding, falling
    directions: Floats  # the leading axes by columns, each of unit length
    correlations: Floats  # of those axes with the columns


def principal_axes(values: Floats, how_many: Count, origin: Floats) -> Axes:
    """Every variance and the leading axes. `values + origin` are the numbers as they were stored and rounded."""
    solve = _tall_axes if len(values) > values.shape[1] else _wide_axes
    return solve(values, how_many, origin)


def cross_products(values: Floats) -> Floats:
    """Of the centred values along their shorter side, on the n-1 divisor: for a tall table, its covariances."""
    if len(values) > values.shape[1]:
        return moments(values)[1]
    centred = _centred(values)[1]
    return centred @ centred.T / (len(values) - 1)


def principal_variances(values: Floats, products: Floats, origin: Floats) -> Floats:
    """Those of `principal_axes`. Where all are plainly real no vectors are needed, which are most of the work."""
    mean, spread = values.mean(axis=0), deviations(values)
    variances = np.asarray(np.linalg.eigvalsh(products), float)[::-1][: len(values) - 1]
    if (
        _is_reliable(variances, spread)
        and _is_real(variances, _rounding_noise(mean + origin, spread) @ spread**2).all()
    ):
        return variances
    return principal_axes(values, lambda _: 0, origin).variances


def spectrum_seconds(rows: int, columns: int) -> float:
    side = min(rows, columns)
    return rows * columns * (2e-9 + side * 1.5e-11) + side**3 * 1.5e-10 + side**2 * 1e-7


def _tall_axes(values: Floats, how_many: Count, origin: Floats) -> Axes:
    mean, covariance = moments(values)
    spread = np.sqrt(covariance.diagonal())
    noise = _rounding_noise(mean + origin, spread)
    variances, vectors = _eigen(covariance)
    if _is_reliable(variances, spread):
        real = _is_real(variances, vectors**2 @ (noise * spread**2))
        count = how_many(variances[real])
        variances, directions = variances[real], vectors[real][:count]
        return Axes(mean, spread, variances, directions, directions * np.sqrt(variances[:count, None]) / spread)
    variances, vectors = _eigen(covariance / np.outer(spread, spread))
    real = _is_real(variances, vectors**2 @ noise)
    return _graded_axes(np.sqrt(variances[real, None]) * vectors[real], mean, spread, how_many)


def _wide_axes(values: Floats, how_many: Count, origin: Floats) -> Axes:
    freedom = len(values) - 1
    mean, centred, spread = _centred(values)
    noise = _rounding_noise(mean + origin, spread) / freedom
    variances, vectors = _eigen(centred @ centred.T / freedom, freedom)
    if _is_reliable(variances, spread):
        real = _is_real(variances, noise @ spread**2)
        count = how_many(variances[real])
        variances, pattern = variances[real], vectors[real][:count] @ centred / np.sqrt(freedom)
        return Axes(mean, spread, variances, pattern / np.linalg.norm(pattern, axis=1, keepdims=True), pattern / spread)
    centred = centred / (spread * np.sqrt(freedom))
    variances, vectors = _eigen(centred @ centred.T, freedom)
    return _graded_axes(vectors[_is_real(variances, noise.sum())] @ centred, mean, spread, how_many)


def _centred(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the values less it, and their deviations. Standardised values need no copy."""
    mean, centred = values.mean(axis=0), values
    squares = np.einsum("ij,ij->j", values, values)
    if (len(values) * mean**2 > CENTRED**2 * squares).any():
        centred = values - mean
        centred -= centred.mean(axis=0)  # what rounding left of a large mean
        squares = np.einsum("ij,ij->j", centred, centred)
    return mean, centred, np.sqrt(squares / (len(values) - 1))


def _graded_axes(root: Floats, mean: Floats, spread: Floats, how_many: Count) -> Axes:
    """Axes of columns in very different units, where `root.T @ root` is their correlation matrix.

    The rank was settled free of units. Putting them back into a square root keeps the small variances exact.
    """
    factor = (root * spread).T
    if spread.max() < STEEP * spread.min():
        directions, singular, mixing = np.linalg.svd(factor, full_matrices=False)
    else:
        from scipy.linalg.lapack import dgejsv

        # Jacobi's method with full pivoting (joba=2), and no flushing or perturbing of tiny values.
        singular, directions, right, work, _, _ = dgejsv(factor, joba=2, jobr=0, jobp=0)
        singular, mixing = singular * (work[0] / work[1]), right.T
    rank = int(np.count_nonzero(singular))
    count = min(how_many(singular[:rank] ** 2), rank)
    return Axes(mean, spread, singular[:rank] ** 2, directions.T[:count].copy(), mixing[:count] @ root)


def _eigen(symmetric: Floats, at_most: int | None = None) -> tuple[Floats, Floats]:
    """Falling eigenvalues, and their vectors as rows."""
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:at_most], vectors.T[::-1][:at_most]


def _is_reliable(variances: Floats, spread: Floats) -> bool:
    return bool(variances[-1] > WELL_CONDITIONED * variances[0] or spread.max() < EVEN * spread.min())


def _rounding_noise(size: Floats, spread: Floats) -> Floats:
    """The share of each column's variance that storing numbers of this size can account for."""
    return np.minimum(EPSILON * np.abs(size) / spread, 0.01) ** 2


def _is_real(variances: Floats, noise: Floats) -> Mask:
    return variances > noise + EPSILON * (32 + len(variances)) * variances[0]
