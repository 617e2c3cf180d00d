"""Names for the array types that pass between stages."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]

BLOCK_CELLS = 1 << 17  # a block stays in the processor's cache between passes


def in_float32(values: Floats, unit: float) -> NDArray[np.float32]:
    """Over a `unit` that brings them within its range."""
    return np.divide(values, unit, out=np.empty_like(values, np.float32), casting="same_kind")


def sample_rows(count: int, at_most: int, seed: int) -> Ints:
    """Positions of a seeded random sample in rising order, or of every row where they all fit."""
    if count <= at_most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, at_most, replace=False))


def division(values: Floats | Ints) -> bytes:
    """The same for columns that divide the rows alike, whatever they call the parts."""
    _, first_rows, places = np.unique(values, return_index=True, return_inverse=True)
    return first_rows[places].tobytes()
