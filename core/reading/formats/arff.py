"""Weka's ARFF. SciPy's reader knows neither strings nor sparse rows, and liac-arff has no wheel."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

import pyarrow as pa

from ...base import UserError, say
from ..limits import check_size
from .text.decoding import Decoded
from .typed import Loaded, Request, Variable

BATCH_CELLS = 500_000
_QUOTED = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_VALUE = rf"""{_QUOTED}|[^,\s"'{{}}]*+"""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_DENSE_CELL = re.compile(rf"\s*+({_VALUE})\s*+,|(.+)")  # the second group is what is not a cell
_SPARSE_CELL = re.compile(rf"\s*+(\d+)\s++({_VALUE})\s*+,|(.+)")
_NOT_PLAIN = re.compile(r"""["'{}\s]""")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_ESCAPE = re.compile(r"\\([0-7]{1,3}|u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool = False
    levels: dict[str, None] | None = None  # in their order

    @property
    def arrow_type(self) -> pa.DataType:
        return pa.float64() if self.numeric else pa.string()

    @property
    def zero(self) -> str:
        """What a sparse row leaves out."""
        return next(iter(self.levels)) if self.levels else "0"

    def value(self, cell: str | None) -> float | str | None:
        if cell is not None and self.levels is not None and cell not in self.levels:
            raise ValueError
        return float(cell) if self.numeric and cell is not None else cell


def load_arff(stream: IO[bytes], request: Request) -> Loaded:
    stream.seek(0)
    encoding = Decoded(stream, request.encoding).encoding
    stream.seek(0)
    text, number = io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, "replace"), 0

    def without_comments() -> Iterator[str]:
        nonlocal number
        for line in map(str.strip, text):
            number += 1
            if line and not line.startswith("%"):
                yield line

    lines, count = without_comments(), 0
    try:
        attributes = _header(lines)
        zeros = [attribute.zero for attribute in attributes]
        rows = (list(map(_Attribute.value, attributes, _row(line, zeros))) for line in lines)
        pieces: list[list[pa.Array]] = [[] for _ in attributes]
        while batch := list(islice(rows, 1 + BATCH_CELLS // len(attributes))):
            check_size(count := count + len(batch), len(attributes), request.limits)
            for column, values, attribute in zip(pieces, zip(*batch, strict=True), attributes, strict=True):
                column.append(pa.array(values, attribute.arrow_type))
    except UserError:  # which is a ValueError too
        raise
    except (ValueError, IndexError) as error:
        raise UserError(say("reading.broken_line", line=str(number))) from error
    return Loaded(
        [
            Variable(
                one.name, pa.chunked_array(column, one.arrow_type), levels=list(one.levels) if one.levels else None
            )
            for one, column in zip(attributes, pieces, strict=True)
        ]
    )


def _header(lines: Iterator[str]) -> list[_Attribute]:
    attributes = []
    for line in lines:
        if found := _ATTRIBUTE.fullmatch(line):
            attributes.append(_attribute(*found.groups()))
        elif attributes and line.lower().startswith("@data"):
            return attributes
        elif attributes and line.lower().startswith(("@relation", "@attribute")):
            break
    raise ValueError


def _attribute(written_name: str, kind: str) -> _Attribute:
    name = re.sub(r"""\\(['"])""", r"\1", written_name[1:-1]) if written_name[0] in "'\"" else written_name
    if kind.startswith("{") and kind.endswith("}"):
        return _Attribute(name, levels=dict.fromkeys(level for level in _cells(kind[1:-1]) if level is not None))
    if not (known := re.match(r"(?i)(?:(integer|real|numeric)|string|date)\b", kind)):
        raise ValueError
    return _Attribute(name, numeric=bool(known[1]))


def _row(line: str, zeros: list[str]) -> list[str | None]:
    line = _WEIGHT.sub("", line).rstrip() if line.endswith("}") else line
    if not (line.startswith("{") and line.endswith("}")):
        if len(cells := _cells(line)) != len(zeros):
            raise ValueError
        return cells
    cells, listed = [*zeros], line[1:-1].strip()
    for place, value, rest in _SPARSE_CELL.findall(f"{listed},") if listed else ():
        if rest:
            raise ValueError
        cells[int(place)] = _unquoted(value)
    return cells


def _cells(line: str) -> list[str | None]:
    if not _NOT_PLAIN.search(line):
        return [None if cell in ("?", "") else cell for cell in line.split(",")]
    found = _DENSE_CELL.findall(f"{line},")
    if found[-1][1]:
        raise ValueError
    return [_unquoted(value) for value, _ in found]


def _unquoted(value: str) -> str | None:
    if value in ("?", ""):
        return None
    return _ESCAPE.sub(_unescaped, value[1:-1]) if value[0] in "'\"" else value


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
