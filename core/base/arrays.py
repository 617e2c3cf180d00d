"""Names for the array types that pass between stages."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]

BLOCK_CELLS = 1 << 17  # a block stays in the processor's cache between passes


def by_column(measure: Callable[[Floats], np.ndarray], columns: Sequence[Floats]) -> list:
    """An entry per column, from `measure` of blocks with a column in each row. A call for each short one is slow."""
    width = max(1, BLOCK_CELLS // max(len(columns[0]), 1)) if columns else 1
    parts = (columns[start : start + width] for start in range(0, len(columns), width))
    return [entry for part in parts for entry in measure(np.array(part) if width > 1 else part[0][None]).tolist()]


def sample_rows(count: int, at_most: int, seed: int) -> Ints:
    """Positions of a seeded random sample in rising order, or of every row where they all fit."""
    if count <= at_most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, at_most, replace=False))
