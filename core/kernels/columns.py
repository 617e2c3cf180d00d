"""Work on a table's columns, a block of them at a time: a call for each short one is slow."""

from collections.abc import Callable, Sequence

import numpy as np

from ..base.arrays import BLOCK_CELLS, Floats
from .threads import in_parallel

LONG = 10_000  # rows; shorter columns gain nothing from threads, since stacking them holds the interpreter's lock


def by_column(measure: Callable[[Floats], np.ndarray], columns: Sequence[Floats]) -> np.ndarray:
    """An entry per column, from `measure` of blocks with a column in each row."""
    if not columns:
        return np.empty(0)
    width = max(1, BLOCK_CELLS // max(len(columns[0]), 1))
    parts = [columns[start : start + width] for start in range(0, len(columns), width)]

    def share(first: int, last: int) -> list[np.ndarray]:
        blocks = (np.array(part) if width > 1 else part[0][None] for part in parts[first:last])
        return list(map(measure, blocks))

    shares = in_parallel(share, len(parts), at_least=2 if len(columns[0]) >= LONG else len(parts))
    return np.concatenate([entries for found in shares for entries in found])
