"""A file to a table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..base import Notice, UserError, arrow, say
from ..base.reading_options import Reading
from ..base.settings import Limits
from ..table import Column, Role, Table
from .cases import by_case
from .columns.assemble import assemble
from .columns.roles import MOST_GROUPS
from .columns.settle import settled
from .formats.files import File, offering_others, opened
from .formats.genes import known_header, sample_descriptions
from .formats.isolation import load_isolated
from .formats.registry import FORMATS
from .formats.sheets import require_sheet, sheet_fixes
from .formats.text.grid import TextGrid
from .formats.typed import Request, typed_table
from .formats.workbook import SheetGrid
from .layout.grid import Grid
from .layout.locate import locate
from .offers import offers
from .orientation import oriented
from .reshape import pivoted

AUTOMATIC = Reading()


def read_table(path: Path, reading: Reading = AUTOMATIC, limits: Limits | None = None) -> Table:
    """Read a file of any supported format, which its content decides."""
    limits = limits or Limits()
    unshaped = read_unshaped(path, reading, limits)
    table = settled(reshaped(unshaped, limits), limits)
    codes = table.reading.column_missing_codes.items()
    applied = {name: its_codes for name, its_codes in codes if name in table.by_name or name in unshaped.by_name}
    used = table.reading.model_copy(update={"column_missing_codes": applied})
    return replace(table, reading=used, notices=(*table.notices, *offers(table)))


def read_unshaped(path: Path, reading: Reading, limits: Limits) -> Table:
    """The table as the file lays it out, before any pivot or transposing."""
    with opened(path, limits, reading.sheet) as file:
        table = _from_archive(file, reading, limits) if len(file.members) > 1 else _from_file(file, reading, limits)
    assert table.source is not None
    if reading.sheet is None and (others := tuple(name for name in table.source.sheets if name != table.reading.sheet)):
        in_workbook = FORMATS[file.format].kind == "workbook" and len(file.members) < 2
        message = say("reading.other_sheets" if in_workbook else "reading.other_tables", sheets=others)
        table = replace(table, notices=(*table.notices, Notice(message, "reading.sheet", sheet_fixes(others))))
    return _noting(table, compression=file.compression, member=file.member, asked=reading)


def reshaped(table: Table, limits: Limits) -> Table:
    if table.reading.pivot is not None:
        wide = assemble(*pivoted(table, table.reading.pivot, limits), table.reading)
        # Advice on putting answers in order was about columns that are now names.
        notices = tuple(one for one in table.notices if one.at != "reading.codings")
        keys = table.reading.pivot.rows if table.reading.todays_rules else ()
        told = table.by_name.keys() - {*table.reading.pivot.names, table.reading.pivot.values} if keys else set()
        columns = (_as_key(one, keys) if one.name in told else one for one in wide.columns)
        table = replace(wide, columns=_labelled(tuple(columns), keys), source=table.source, notices=notices)
    return oriented(by_case(table, limits), limits)


def _as_key(column: Column, keys: Sequence[str]) -> Column:
    """An age or a dose that says which row this is, or came along with it, and is not one of its values."""
    if list(keys) == [column.name]:
        return replace(column, role="label", reason=say("reading.reason.label"), counter=False)
    if len(keys) == 1 and column.role == "label":
        return replace(column, role="ignored", reason=say("reading.reason.key"))
    role: Role = "group" if len(column.levels[0]) <= MOST_GROUPS else "ignored"
    return replace(column, role=role, reason=say("reading.reason.key")) if column.role == "feature" else column


def _labelled(columns: tuple[Column, ...], keys: Sequence[str]) -> tuple[Column, ...]:
    """Where only several keys together say which row this is."""
    name = " · ".join(keys)
    if len(keys) < 2 or any(one.role == "label" or one.name == name for one in columns):
        return columns
    rows = np.arange(len(columns[0].absent()))
    texts = [" · ".join(parts) for parts in zip(*(one.texts(rows) for one in columns if one.name in keys), strict=True)]
    return Column(name, "text", None, arrow.strings(texts), role="label", reason=say("reading.reason.label")), *columns


def _noting(table: Table, **facts: Any) -> Table:
    """With more that is known of its source."""
    assert table.source is not None
    return replace(table, source=replace(table.source, **facts))


def _from_archive(file: File, reading: Reading, limits: Limits) -> Table:
    """Its files are its sheets, and a workbook's sheets are "file/sheet". Those of the largest need no prefix."""
    assert file.member is not None
    others = tuple(name for name in file.members if name != file.member)
    within = None if reading.sheet in (None, file.member) else (reading.sheet or "").removeprefix(f"{file.member}/")
    with offering_others(file):
        table = _from_file(file, reading.model_copy(update={"sheet": within}), limits)
    assert table.source is not None
    inner = table.source.sheets
    if within is not None and within not in inner:
        require_sheet(within, file.members)
    own = tuple(f"{file.member}/{name}" for name in inner) if len(inner) > 1 else (file.member,)
    sheet = f"{file.member}/{table.reading.sheet}" if len(inner) > 1 else file.member
    part = table.source.part if file.member == file.members[0] else sheet
    table = replace(table, reading=table.reading.model_copy(update={"sheet": sheet}))
    return _noting(table, sheets=tuple(sorted((*own, *others))), part=part)


def _from_file(file: File, reading: Reading, limits: Limits) -> Table:
    key = "text" if file.format == "arff" and not reading.todays_rules else file.format
    read = {"text": _from_text, "workbook": _from_workbook, "typed": _from_typed}[FORMATS[key].kind]
    table = read(file, reading, limits)
    return _noting(table, format=key, part=table.reading.sheet)


def _from_text(file: File, reading: Reading, limits: Limits) -> Table:
    grid = TextGrid(file.stream, reading, limits)
    chosen = {"sheet": None, "encoding": grid.text.encoding, "separator": grid.dialect.separator}
    return _from_grid(grid, reading.model_copy(update=chosen), limits)


def _from_workbook(file: File, reading: Reading, limits: Limits) -> Table:
    book = SheetGrid(file, reading, limits)
    chosen = {"sheet": book.name, "encoding": None, "separator": None}
    return _noting(_from_grid(book, reading.model_copy(update=chosen), limits), sheets=book.sheets)


def _from_grid(grid: Grid, reading: Reading, limits: Limits) -> Table:
    if not reading.todays_rules or (row := known_header(grid.head)) is None or reading.header_row not in (None, row):
        return locate(grid, reading, limits)
    table = locate(grid, reading.model_copy(update={"header_row": row}), limits)
    notices = tuple(notice for notice in table.notices if notice.at != "reading.header_row")  # notes are no lost data
    return _noting(replace(table, notices=notices), descriptions=sample_descriptions(grid.head[:row]))


def _from_typed(file: File, reading: Reading, limits: Limits) -> Table:
    known, request = FORMATS[file.format], Request(limits, reading.sheet, reading.encoding, reading.todays_rules)
    assert known.load is not None
    loaded = load_isolated(file.format, file.stream, request) if known.isolated else known.load(file.stream, request)
    try:
        return typed_table(loaded, reading)
    except (pa.ArrowException, UnicodeError) as error:  # values that do not fit their type
        raise UserError(say("reading.damaged")) from error
