"""A table's cells as the file spells them, which the analysis does without."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..base.reading_options import Source
from ..base.records import record
from ..base.settings import Limits
from ..table import Column, Table
from .formats.files import opened
from .formats.text.grid import TextGrid
from .formats.text.shelf import Shelf
from .read import read_unshaped, reshaped

FEWEST_A_STRETCH = 50  # columns, on average


@record
class Stretch(Column):
    """Columns of bare numbers that lie side by side, as one. A wide table is written far sooner so."""

    further_names: tuple[str, ...] = ()
    lines: Shelf = field(default_factory=Shelf)  # by row: its cells, with commas between them


def in_stretches(table: Table, firsts: Collection[str], path: Path | None, limits: Limits) -> Table | None:
    """As `with_given_cells` for all columns, where the file allows it. Those of `firsts` start a stretch."""
    source, reading = table.source, table.reading
    if not (source and path and source.abridged) or reading.reshapes:
        return None
    if source.skipped_rows or source.first_row != source.start + 1:
        return None
    groups: list[list[Column]] = []
    following = None  # the place in the file at which the last stretch would go on
    for column in table.columns:
        place = source.positions[column.name] if column.name in source.abridged else None
        if place is not None and (column.original or column).cells is not None:
            return None
        if place is None or place != following or column.name in firsts:
            groups.append([])
        groups[-1].append(column)
        following = None if place is None else place + 1
    spans = {
        group[0].name: range(source.positions[group[0].name], source.positions[group[-1].name] + 1)
        for group in groups
        if group[0].name in source.abridged
    }
    if not 0 < FEWEST_A_STRETCH * len(spans) <= len(source.abridged):
        return None
    with _grid(table, source, path, limits) as grid:
        found = grid.stretches(source.start, source.width, table.row_count, list(spans.values()))
    if found is None:
        return None
    lines = dict(zip(spans, found, strict=True))
    columns = (
        Stretch(one.name, "text", None, None, further_names=tuple(c.name for c in rest), lines=lines[one.name])
        if one.name in lines
        else one
        for one, *rest in groups
    )
    return with_given_cells(replace(table, columns=tuple(columns)), (), None, limits)


def with_given_cells(table: Table, names: Collection[str], path: Path | None, limits: Limits) -> Table:
    """The table with its texts in `cells`. Those that reading did not keep come from `path`, for the named columns."""
    unchanged = (replace(one.original, name=one.name, role=one.role) if one.original else one for one in table.columns)
    source, texts = table.source, {}
    if source and path and source.abridged:
        if table.reading.reshapes:
            texts = _reshaped_texts(source, path, limits)
        elif wanted := [name for name in names if name in source.abridged]:
            texts = _file_texts(table, source, wanted, path, limits)
    return replace(table, columns=tuple(_with_cells(one, texts.get(one.name, _kept(one))) for one in unchanged))


def _with_cells(column: Column, cells: pa.Array | None) -> Column:
    return column if cells is column.cells else replace(column, cells=cells)


def _kept(column: Column) -> pa.Array | None:
    return column.cells if column.given is None else column.given


@contextmanager
def _grid(table: Table, source: Source, path: Path, limits: Limits) -> Iterator[TextGrid]:
    with opened(path, limits, source.asked.sheet) as file:
        yield TextGrid(file.stream, source.asked.model_copy(update={"encoding": table.reading.encoding}), limits)


def _file_texts(table: Table, source: Source, names: list[str], path: Path, limits: Limits) -> dict[str, pa.Array]:
    numbers = np.arange(source.first_row, (table.reading.last_row or 0) + 1)
    skipped = [row - source.first_row for run in source.skipped_rows for row in run]
    with _grid(table, source, path, limits) as grid:
        places = [source.positions[name] for name in names]
        texts = grid.texts(source.start, source.width, np.delete(numbers, skipped) - 1 - source.start, places)
    return dict(zip(names, texts, strict=True))


def _reshaped_texts(source: Source, path: Path, limits: Limits) -> dict[str, pa.Array | None]:
    """The file's own table is reshaped again, this time with every text."""
    unshaped = read_unshaped(path, source.asked, limits)
    texts = _file_texts(unshaped, source, list(source.abridged), path, limits)
    columns = tuple(replace(column, given=texts.get(column.name)) for column in unshaped.columns)
    return {column.name: _kept(column) for column in reshaped(replace(unshaped, columns=columns), limits).columns}
