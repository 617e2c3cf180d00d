"""Guesses at the leading axes of a table whose variances lie close together, from cross-products in float32.

Lanczos creeps on such a table. These guesses only choose the directions in which it looks, so they cost no digit.
"""

from functools import partial

import numpy as np

from ..base import Floats
from ..base.arrays import in_float32

TOLERANCE, MOST_STEPS = 1e-5, 300
MOST_CORRECTIONS = 5  # each gains several digits, unless two variances are tied


class RoughAxes:
    def __init__(self, values: Floats, mean: Floats, unit: float) -> None:
        """`unit` is the largest deviation, by which the values come within float32's range."""
        from scipy.linalg.blas import ssymv
        from scipy.sparse.linalg import LinearOperator

        single = in_float32(values, unit)
        single -= in_float32(mean, unit)
        self._wide = single if len(values) < values.shape[1] else None
        products = (single.T @ single if self._wide is None else single @ single.T).T
        self._times = partial(ssymv, 1, products)
        self._operator = partial(LinearOperator, products.shape, dtype=np.float32)
        self._start = np.random.default_rng(0).standard_normal(len(products), np.float32)
        self._per_variance, self._corrected = (len(values) - 1) / unit**2, 0

    def axes(self, count: int) -> Floats | None:
        """By rows, of any length."""
        from scipy.sparse.linalg import ArpackError, eigsh

        try:
            self._sizes, self._vectors = eigsh(self._operator(self._times), count, v0=self._start, tol=TOLERANCE)
        except ArpackError:
            return None
        return np.asarray(self._vectors.T if self._wide is None else self._vectors.T @ self._wide, float)

    def corrections(self, variances: Floats, residuals: Floats) -> Floats | None:
        """For each of `variances`, where its axis is off (Davidson 1975); then the further residuals as they are."""
        self._corrected += 1
        with np.errstate(all="ignore"):
            found = np.vstack([*map(self._correction, variances, residuals), residuals[len(variances) :]])
        return found if self._corrected <= MOST_CORRECTIONS and np.isfinite(found).all() else None

    def _correction(self, variance: float, residual: Floats) -> Floats:
        """Leaving out the directions of `axes` makes the system positive definite."""
        from scipy.sparse.linalg import cg

        size, vectors = np.float32(variance * self._per_variance), self._vectors
        shifted = self._operator(lambda x: size * x - self._times(x) + vectors @ (self._sizes * (x @ vectors)))
        solve = partial(cg, shifted, rtol=TOLERANCE, maxiter=MOST_STEPS)
        asked = in_float32(residual, np.abs(residual).max())
        found = solve(asked)[0] if self._wide is None else asked + solve(self._wide @ asked)[0] @ self._wide
        return np.asarray(found, float)
