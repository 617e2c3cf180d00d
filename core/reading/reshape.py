"""Transposing, and long to wide."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..base import Fix, Floats, Ints, UserError, arrow, say
from ..base.reading_options import Pivot
from ..base.settings import Limits
from ..table import Column, Table
from .cells.raw import Cells
from .cells.spelling import tidy
from .limits import check_size

FREQUENCIES = re.compile(r"counts?|freq(uency)?|n|度数|件数|人数", re.IGNORECASE)
FEW_HEADINGS = 20  # more numbers are a spectrum's, which is known by them
Reshaped = tuple[list[str], list[Cells]]


def heading_column(table: Table) -> Column | None:
    """The column whose cells become the names when the table is transposed."""
    first = table.columns[0]
    labels = [column for column in table.columns if column.role == "label"]
    return labels[0] if labels else first if first.role != "feature" else None


def transposed(table: Table, heading: Column | None, limits: Limits) -> Reshaped:
    """A row for each column of numbers, and a column for each row that is not a total."""
    columns = [column for column in table.columns if column.numbers is not None and column is not heading]
    undo = [Fix(say("reading.fix.undo_transpose"), {"reading.transpose": False})]
    if not columns:
        raise UserError(say("reading.nothing_to_transpose"), "reading.transpose", undo)
    if table.row_count >= limits.max_columns:
        raise UserError(say("reading.too_long_to_transpose", limit=limits.max_columns), "reading.transpose", undo)
    rows = np.delete(np.arange(table.row_count), table.total_rows)
    numbers = np.array([column.numbers for column in columns]).T[rows].ravel()
    texts = _across([_counting(column) for column in columns], rows)
    given = _across([_given(column) for column in columns], rows) if _has_given(columns) else None
    names = [tidy(name) for name in heading.texts(rows)] if heading else [""] * len(rows)
    labels = Cells(texts=arrow.strings([column.name for column in columns]))
    return ["", *names], [labels, *_divided(Cells(numbers, texts, given=given), len(columns))]


def _across(columns: list[pa.Array | None], rows: Ints) -> pa.Array | None:
    """The texts of `rows`, one row after another."""
    length = next((len(texts) for texts in columns if texts is not None), 0)
    if not length:
        return None
    stacked = pa.concat_arrays([pa.nulls(length, pa.string()) if texts is None else texts for texts in columns])
    return arrow.take(stacked, (rows[:, None] + length * np.arange(len(columns))).ravel())


def combinations(columns: Sequence[Column]) -> tuple[Ints, Ints]:
    """The first row of each combination of values, in order of appearance, and each row's combination."""
    codes = np.zeros(len(columns[0].absent()), np.int64)
    for column in columns:
        names, levels = column.levels
        _, first, codes = np.unique(codes * (len(names) + 1) + levels + 1, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[codes]


def pivoted(table: Table, pivot: Pivot, limits: Limits) -> Reshaped:
    undo = [Fix(say("reading.fix.undo_pivot"), {"reading.pivot": None})]
    chosen = [*pivot.rows, *pivot.names, pivot.values]
    if not pivot.rows or not pivot.names or len(set(chosen)) < len(chosen):
        raise UserError(say("reading.pivot_incomplete"), "reading.pivot", undo)
    try:
        *keys, values = table.require(chosen, "reading.pivot")
        row_keys, name_keys = keys[: len(pivot.rows)], keys[len(pivot.rows) :]
        (first_rows, rows), (first_names, names) = combinations(row_keys), combinations(name_keys)
        check_size(len(first_rows), len(first_names) + len(row_keys), limits)
    except UserError as error:
        raise UserError(error.notice.message, "reading.pivot", undo) from error
    places, size = names * len(first_rows) + rows, len(first_names) * len(first_rows)
    if pivot.combine and values.numbers is not None:
        cells = _combined(values.numbers, places, size, pivot.combine)
    else:
        source = np.full(size, -1, np.int32)
        source[places] = np.arange(table.row_count)
        if len(clashes := np.flatnonzero(source[places] != np.arange(table.row_count))):
            example = [key.texts(clashes[:1])[0] for key in keys]
            ways = () if values.numbers is None else ("sum", "mean")
            fixes = [Fix(say(f"reading.fix.{way}", name=values.name), {"reading.pivot.combine": way}) for way in ways]
            raise UserError(say("reading.pivot_repeats", example=example), "reading.pivot", [*fixes, *undo])
        cells = _taken(
            values, source, 0 if table.reading.todays_rules and FREQUENCIES.fullmatch(values.name) else np.nan
        )
    words = [key.texts(first_names) for key in name_keys]
    words = _told_apart(name_keys, words) if table.reading.todays_rules else words
    headings = [tidy(" ".join(parts)) for parts in zip(*words, strict=True)]
    others = (one for one in table.columns if one.name not in (*chosen, *headings))
    firsts = first_rows[rows]
    fixed = [one for one in others if _is_fixed(one, firsts)] if table.reading.todays_rules else []
    labels = [
        Cells(None if key.cells is not None else key.numbers, key.cells, given=key.given, stored=key.stored)[first_rows]
        for key in (*row_keys, *fixed)
    ]
    return [*pivot.rows, *(one.name for one in fixed), *headings], [*labels, *_divided(cells, len(first_rows))]


def _is_fixed(column: Column, first_of_its_kind: Ints) -> bool:
    """It tells some of the new rows from others, as a treatment does, and comes along."""
    levels, codes = column.levels
    return len(levels) > 1 and np.array_equal(codes, codes[first_of_its_kind])


def _taken(values: Column, source: Ints, lacking: float) -> Cells:
    return Cells(
        None if values.numbers is None else np.where(source >= 0, values.numbers[source], lacking),
        None if values.cells is None else arrow.take(_counting(values), source, source >= 0),
        given=arrow.take(_given(values), source, source >= 0) if _has_given([values]) else None,
    )


def _combined(numbers: Floats, places: Ints, size: int, way: str) -> Cells:
    """No rows add up to zero, but rows that are all blank to a blank."""
    known = ~np.isnan(numbers)
    sums, counts = (np.bincount(places[known], weights, size) for weights in (numbers[known], None))
    if way == "mean":
        return Cells(sums / np.where(counts, counts, np.nan))
    return Cells(np.where((counts == 0) & (np.bincount(places, minlength=size) > 0), np.nan, sums))


def _told_apart(keys: Sequence[Column], words: list[list[str]]) -> list[list[str]]:
    """A heading such as "High Low" does not say which is of which key, nor "496" that it is a day."""
    shared = Counter(word for its in words for word in set(its))

    def needs_name(key: Column, its: list[str]) -> bool:
        bare = key.numbers is not None and not key.holds_years and len(keys) == 1 and len(its) <= FEW_HEADINGS
        return bare or any(shared[word] > 1 for word in its)

    return [
        [f"{key.name}={word}" for word in its] if needs_name(key, its) else its
        for key, its in zip(keys, words, strict=True)
    ]


def _counting(column: Column) -> pa.Array | None:
    """Its cells without those that count as missing, which another column would read as numbers again."""
    if column.missing is None:
        return column.cells
    return arrow.take(column.cells, np.arange(len(column.missing)), ~column.missing)


def _has_given(columns: Sequence[Column]) -> bool:
    return any(column.given is not None or column.missing is not None for column in columns)


def _given(column: Column) -> pa.Array:
    return Cells(column.numbers, column.cells).written() if column.given is None else column.given


def _divided(cells: Cells, length: int) -> list[Cells]:
    columns = [cells[start : start + length] for start in range(0, len(cells), length)]
    if cells.numbers is None or cells.texts is None:
        return columns
    return [replace(one, texts=None) if one.texts and one.texts.null_count == length else one for one in columns]
