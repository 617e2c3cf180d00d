"""How a table was read, for people and for scripts."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from ..base import Message, say
from ..base.reading_options import Reading
from ..table import Column, Table
from .columns.remarks import by_coding, by_convention, coding_words
from .formats.registry import FORMATS
from .formats.text.decoding import CODECS

LISTED = 30  # the names of more columns than this are only counted
ENCODINGS: dict[str, Message] = {codec: say(f"reading.encodings.{codec}") for codec in CODECS}
SEPARATORS: dict[str, Message] = {
    separator: say(f"reading.separators.{name}")
    for separator, name in {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "blanks"}.items()
}


def describe_reading(table: Table) -> Message:
    """One sentence on how the file was read."""
    size = say("reading.size", rows=table.row_count, columns=len(table.columns))
    reading, source = table.reading, table.source
    if source is None:
        return say("reading.from_memory", size=size)
    details = [say("reading.detail.member", name=source.member)] if source.member else []
    known, sheet = FORMATS[source.format], (reading.sheet or "").removeprefix(source.member or "").removeprefix("/")
    if source.typed:
        details.append(say("reading.detail.format", format=known.title))
    if sheet:
        details.append(say("reading.detail.table" if source.typed else "reading.detail.sheet", sheet=sheet))
    if known.kind == "text":
        encoding = ENCODINGS.get(reading.encoding or "", reading.encoding)
        separator = SEPARATORS.get(reading.separator or "", reading.separator)
        details.append(say("reading.detail.text", encoding=encoding, separator=separator))
    if reading.decimal == ",":
        details.append(say("reading.detail.decimal_comma"))
    if not source.typed:
        names = say("reading.detail.names", row=str(reading.header_row))
        details.append(names if reading.header_row else say("reading.detail.no_names"))
        details.append(say("reading.detail.data", first=str(source.first_row), last=str(reading.last_row)))
    if reading.missing_codes:
        details.append(say("reading.detail.missing", codes=reading.missing_codes))
    for codes, columns in columns_by_codes(reading).items():
        details.append(say("reading.detail.missing_in", codes=codes, names=columns))
    if reading.pivot:
        details.append(say("reading.detail.pivoted"))
    if reading.cases:
        details.append(say("reading.detail.cases", name=reading.cases))
    if reading.transpose:
        details.append(say("reading.detail.transposed"))
    return say("reading.from_file", size=size, details=details)


def columns_by_codes(reading: Reading) -> dict[tuple[str, ...], list[str]]:
    """The columns that have missing codes of their own, with those that have the same ones together."""
    names: dict[tuple[str, ...], list[str]] = {}
    for name, codes in reading.column_missing_codes.items():
        if codes:
            names.setdefault(codes, []).append(name)
    return names


def cell_sentences(table: Table, used: Collection[str]) -> Iterator[Message]:
    """For the methods text: how the cells of the `used` columns became numbers."""
    columns = [column for column in table.columns if column.name in used]
    for names, coding in by_coding(columns):
        yield say("reading.done.coded", names=_listed(names), coding=coding_words(coding))
    for names, how in by_convention(columns):
        yield say("reading.done.convention", names=_listed(names), how=how)
    if table.reading.transpose or table.reading.pivot:  # the columns whose cells were read are gone
        yield from (notice.message for notice in table.notices if notice.at == "reading.as_written")


def _listed(names: list[str]) -> Sequence[str | Message]:
    return names if len(names) <= LISTED else [say("report.done.counted", n=len(names))]


def inspection(table: Table) -> dict[str, Any]:
    """What `dimlens inspect` prints."""
    return {
        "rows": table.row_count,
        "set_aside_rows": len(table.total_rows),
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "role": column.role,
                "count": int((~column.absent()).sum()),
                "sum": _sum(column),
            }
            | ({"coding": column.coding} if column.coding else {})
            for column in table.columns
        ],
    }


def _sum(column: Column) -> float | None:
    """None where there is no finite sum, which JSON could not hold."""
    if column.numbers is None:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(np.nansum(column.numbers))
    return total if np.isfinite(total) else None
