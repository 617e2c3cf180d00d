"""Columns that repeat another, perhaps in another unit or counted from the other end."""

import numpy as np

from ...base import Floats

FEW_COLUMNS = 60  # more are spectra, genes or pixels, whose neighbours are alike by nature
EXACT, ROUNDED = 1e-6, 7e-5  # 1 - |r|


def standardised(sample: Floats) -> Floats:
    centred = sample - sample.mean(axis=0)
    spread = centred.std(axis=0)
    return np.divide(centred, spread, out=np.zeros_like(centred), where=spread > 0)


def copies(unit: Floats) -> dict[int, int]:
    """Among standardised columns, each copy's position with that of the first column that it repeats."""
    rows, count = unit.shape
    if rows < max(8, count / 10):  # on so few rows, columns coincide by chance
        return {}
    # So do those that differ from their usual value in only a few rows.
    telling = np.mean(np.square(unit * unit), axis=0) < max(rows / 5, 6)
    found = _among_few(unit) if count <= FEW_COLUMNS else _among_many(unit)
    return {copy: first for copy, first in found.items() if telling[copy]}


def _among_few(unit: Floats) -> dict[int, int]:
    """A copy in another unit is rounded. In a spectrum, though, most neighbours are that alike."""
    unlike = 1 - np.abs(np.einsum("ij,ik->jk", unit, unit)) / len(unit)
    alike = np.triu(unlike < ROUNDED, 1)
    if np.count_nonzero(alike.any(axis=0)) > (len(alike) - 1) / 2:
        alike &= unlike < EXACT
    return {int(copy): int(alike[:, copy].argmax()) for copy in np.flatnonzero(alike.any(axis=0))}


def _among_many(unit: Floats) -> dict[int, int]:
    """Exact copies have the same projection on any direction, so sorting by one brings them together."""
    order = np.argsort(np.abs(np.random.default_rng(0).normal(size=len(unit)) @ unit), kind="stable")
    unlike = 1 - np.abs(np.mean(unit[:, order[:-1]] * unit[:, order[1:]], axis=0))
    runs = np.split(order, np.flatnonzero(unlike >= EXACT) + 1)
    return {int(copy): int(run.min()) for run in runs if len(run) > 1 for copy in np.sort(run)[1:]}
