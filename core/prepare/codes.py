"""Numbers that stand for categories, for the methods that take those."""

from dataclasses import replace

import numpy as np

from ..base import arrow
from ..table import Column
from .kinds import MOST_STEPS


def are_codes(column: Column) -> bool:
    """Ordered answers, or a few whole numbers."""
    if column.numbers is None:
        return False
    values = np.unique(column.numbers[~column.absent()])
    return bool(
        column.coding or (len(values) <= MOST_STEPS + 1 and np.all(np.isfinite(values) & (values == values.round())))
    )


def as_category(column: Column) -> Column:
    names, codes = column.levels
    cells = arrow.take(arrow.strings(names or [""]), codes.clip(0), codes >= 0)
    return replace(column, kind="category", numbers=None, cells=cells, missing=codes < 0)
