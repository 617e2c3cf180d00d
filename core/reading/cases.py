"""A table of frequencies, as one row for each case that it counts."""

from dataclasses import replace
from math import prod

import numpy as np
import pyarrow as pa

from ..base import Fix, Ints, Notice, UserError, arrow, say
from ..base.settings import Limits
from ..table import Column, Table
from .columns.numbering import are_whole
from .columns.roles import MOST_GROUPS
from .limits import check_size, fits
from .reshape import FREQUENCIES, combinations

FEWEST_KEYS = 3  # two make a cross-table
FILLED_CELLS = 0.2
MOST_COLUMNS, MOST_CASES = 40, 200_000
ONCE_EACH = Fix(say("reading.fix.once_each"), {"reading.cases": False})


def frequencies(table: Table) -> Column | None:
    """Counts beside nothing but categories, of which each combination comes once."""
    if len(table.columns) > MOST_COLUMNS or table.row_count > MOST_CASES or len(table.total_rows):
        return None
    counts = [one for one in table.columns if one.role == "feature" and FREQUENCIES.fullmatch(one.name)]
    if len(counts) != 1 or not _are_counts(counts[0]):
        return None
    keys = [
        one for one in table.columns if (one.role in ("feature", "group") or one.holds_years) and one is not counts[0]
    ]
    if len(keys) < FEWEST_KEYS or any(len(one.levels[0]) > min(MOST_GROUPS, table.row_count / 2) for one in keys):
        return None
    # Measurements on short scales never repeat a combination either, but fill next to none of those possible.
    measured = 2 * sum(one.role == "feature" for one in keys) > len(keys)
    if measured and table.row_count < FILLED_CELLS * prod(len(one.levels[0]) for one in keys):
        return None
    return counts[0] if len(combinations(keys)[0]) == table.row_count else None


def _are_counts(column: Column) -> bool:
    numbers = column.numbers
    return numbers is not None and bool(((numbers >= 0) & (numbers < 1e15)).all()) and are_whole(numbers)


def by_case(table: Table, limits: Limits) -> Table:
    """`reading.cases` then says what was done. A file that lacks the column already has a row for each case."""
    asked = table.reading
    automatic = asked.cases is None and asked.todays_rules and not asked.reshapes
    counts = frequencies(table) if automatic else table.by_name.get(asked.cases or "")
    if counts is None:
        return replace(table, reading=asked.model_copy(update={"cases": None})) if asked.cases else table
    if counts.numbers is None or not _are_counts(counts) or len(table.columns) < 2:
        raise UserError(say("reading.not_frequencies", name=counts.name), "reading.cases", [ONCE_EACH])
    times = np.where(np.isin(np.arange(table.row_count), table.total_rows), 0, counts.numbers).astype(np.int64)
    if automatic and not (times.sum() <= MOST_CASES and fits(int(times.sum()), len(table.columns), limits)):
        return table
    check_size(int(times.sum()), len(table.columns), limits, "reading.cases")
    rows = np.repeat(np.arange(table.row_count), times)
    notice = Notice(say("reading.cases", name=counts.name, rows=len(rows)), "reading.cases", [ONCE_EACH])
    return replace(
        table,
        columns=tuple(_repeated(one, rows) for one in table.columns if one is not counts),
        row_count=len(rows),
        total_rows=rows[:0],
        reading=asked.model_copy(update={"cases": counts.name}),
        notices=(*table.notices, notice),
    )


def _repeated(column: Column, rows: Ints) -> Column:
    def texts(cells: pa.Array | None) -> pa.Array | None:
        return None if cells is None else arrow.take(cells, rows)

    numbers = None if column.numbers is None else column.numbers[rows]
    missing = None if column.missing is None else column.missing[rows]
    return replace(column, numbers=numbers, missing=missing, cells=texts(column.cells), given=texts(column.given))
