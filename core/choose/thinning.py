"""Fewer columns of a wide table: without those of low counts, and only the most variable."""

import warnings
from collections.abc import Callable, Collection, Sequence
from itertools import compress

import numpy as np

from ..base import Fix, Floats, Ints, Notice, UserError, say
from ..base.arrays import BLOCK_CELLS
from ..prepare.matrix import logarithm, shared_offset
from ..prepare.totals import RowTotals
from ..recipe import Recipe
from ..table import Column

KEEP_LOW = Fix(say("shape.thin.keep_low"), {"low_counts": None})
KEEP_ALL = Fix(say("shape.thin.keep_all"), {"most_variable": None})


def thinned(
    columns: list[Column],
    rows: Ints,
    recipe: Recipe,
    log: Collection[str],
    row_totals: RowTotals | None,
    notices: list[Notice],
) -> list[Column]:
    """Judged on the analysed rows. Totals are those of every column, and categories always stay."""
    if not (recipe.low_counts or recipe.most_variable):
        return columns
    kept = numeric = [column for column in columns if column.numbers is not None]
    if low := recipe.low_counts:
        reached = _by_column(kept, rows, lambda block, _: (block >= low.count).sum(axis=1))
        kept = [column for column, times in zip(kept, reached, strict=True) if times >= low.rows]
        if numeric and not kept:
            raise UserError(say("shape.thin.all_low", count=low.count, rows=low.rows), "low_counts", [KEEP_LOW])
        dropped = say("shape.thin.low", n=len(numeric) - len(kept), count=low.count, rows=low.rows)
        notices.append(Notice(dropped, "low_counts", [KEEP_LOW]))
    if recipe.most_variable and recipe.most_variable < len(kept):
        sizes = row_totals.sizes(numeric, rows) if row_totals else np.ones(len(rows))
        variances = _variances(kept, rows, sizes, log, recipe.fits_log_offsets)
        chosen = np.sort(np.argsort(-variances, kind="stable")[: recipe.most_variable])
        notices.append(Notice(say("shape.thin.variable", n=len(chosen), of=len(kept)), "most_variable", [KEEP_ALL]))
        kept = [kept[place] for place in chosen]
    staying = set(kept)
    return [column for column in columns if column.numbers is None or column in staying]


def _variances(columns: Sequence[Column], rows: Ints, sizes: Floats, log: Collection[str], fit_offset: bool) -> Floats:
    """After evening out and logs, and before scaling, which would make them all the same."""
    logged = np.array([column.name in log for column in columns])
    lowest = _by_column(columns, rows, lambda block, _: np.fmin.reduce(block, axis=1)) if log else np.ones(len(logged))
    logged &= lowest >= 0
    offset = float((lowest[logged] == 0).any())
    if offset and fit_offset:  # variances can be compared only under one offset
        offset = shared_offset(one.numbers[rows] for one in compress(columns, logged) if one.numbers is not None)

    def variance(block: Floats, part: slice) -> Floats:
        block /= sizes
        block[logged[part]] = logarithm(block[logged[part]], offset)
        return np.nanvar(block, axis=1, ddof=1) if np.isnan(block).any() else block.var(axis=1, ddof=1)

    with warnings.catch_warnings(action="ignore"):  # of a column with one value, which has no variance
        return np.nan_to_num(_by_column(columns, rows, variance), nan=-1)


def _by_column(columns: Sequence[Column], rows: Ints, measure: Callable[[Floats, slice], Floats]) -> Floats:
    """`measure` is given a block of shape (columns, rows) at a time, and which of the columns those are."""
    width, results = max(1, BLOCK_CELLS // max(len(rows), 1)), np.empty(len(columns))
    for start in range(0, len(columns), width):
        part = slice(start, start + width)
        results[part] = measure(np.array([one.numbers[rows] for one in columns[part] if one.numbers is not None]), part)
    return results
