"""A block of text rows to columns: by Arrow where the rows are regular, and row by row where they are not."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ....base import arrow
from ....base.reading_options import Mark
from ...cells.numbers import Evidence, plain_numbers
from ...cells.raw import Cells, from_arrow
from ...cells.spelling import MARKS, MISSING_TEXT, sort_of
from ...layout.filler import empty_rows
from ...layout.grid import Row
from .dialect import BLANKS, Dialect
from .quoting import line_ends

_NOTHING = "|".join(map(re.escape, MISSING_TEXT))
_WHOLE = re.compile(rf"(?:(?:-?(?:0|[1-9]\d{{0,14}})|{_NOTHING})\n)*+", re.ASCII)
_FRACTIONS = {
    mark: re.compile(rf"(?:(?:[-+]?\d+(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?|{_NOTHING})\n)*+", re.ASCII) for mark in MARKS
}
_PROOF = {mark: re.compile(rf"[{mark}](?!\d{{3}}\n)|(?<!\d)(?:0|\d{{4,}})[{mark}]") for mark in MARKS}


@dataclass(frozen=True)
class Block:
    columns: list[Cells]  # one more than the width: the last holds whatever a row has beyond it
    misfits: Sequence[int] = ()
    cut_short: bool = False  # the text ends in the middle of a row
    even: bool = False  # every row is known to have just as many cells as the width
    marked: Sequence[int] = ()  # as in `Body`


class BlockParser:
    """With `bulk`, columns that are plain numbers in `sample` become numbers at once, and their text is not kept."""

    def __init__(self, dialect: Dialect, width: int, sample: list[Row], bulk: bool) -> None:
        self.dialect, self.width = dialect, width
        regular = [row for row in sample if len(row) == width] if bulk else []
        samples = ["\n".join(map(str.strip, cells)) + "\n" for cells in zip(*regular, strict=True)]
        self.whole = {at for at, text in enumerate(samples) if _WHOLE.fullmatch(text)}
        fractions = {
            mark: [at for at, text in enumerate(samples) if mark in text and _FRACTIONS[mark].fullmatch(text)]
            for mark in MARKS
        }
        proven = {mark: [at for at in fractions[mark] if _PROOF[mark].search(samples[at])] for mark in MARKS}
        mark: Mark = "," if len(proven[","]) > len(proven["."]) else "."
        # Where nothing speaks for the other mark, one proven column vouches for those with three decimals.
        typed = fractions[mark] if proven[mark] and not (proven["."] and proven[","]) else proven[mark]
        self.evidence = [Evidence(mark)] * len(proven[mark])
        self.plain: dict[int, Mark | None] = {**dict.fromkeys(self.whole), **dict.fromkeys(typed, mark)}
        self.names = [str(at) for at in range(width)]
        as_text = dict.fromkeys(self.names, pa.string())
        with_fractions = as_text | {self.names[at]: pa.float64() for at in typed}
        with_whole = with_fractions | {self.names[at]: pa.int64() for at in self.whole}
        # Arrow builds a search tree of the marks for each column, so the first try is with the likely ones.
        likely = sorted({"", "NA", *(set(MISSING_TEXT).intersection(chain.from_iterable(regular)))})
        options = partial(csv.ConvertOptions, decimal_point=mark, check_utf8=False)
        self.all_typed, self.fractions_typed = (
            [options(column_types=types, null_values=marks) for marks in (likely, MISSING_TEXT)]
            for types in (with_whole, with_fractions)
        )
        self.untyped = options(column_types=as_text)

    def parse(self, data: bytes) -> Block:
        block = self._by_arrow(data) or self._by_rows(data)
        for at, mark in self.plain.items():
            texts = block.columns[at].texts
            if texts is not None and (numbers := plain_numbers(texts, mark)) is not None:
                block.columns[at] = Cells(numbers)
        if not self.plain or not len(empty := empty_rows(block.columns)):
            return block
        written = self._by_arrow(data, as_text=True) or self._by_rows(data)
        return replace(block, marked=np.setdiff1d(empty, empty_rows(written.columns)).tolist())

    def _by_arrow(self, data: bytes, as_text: bool = False) -> Block | None:
        separator, quoted = self.dialect.separator, b'"' in data
        if separator == BLANKS and not quoted and b"#" not in data:
            data = _squeezed(data)
        elif self.dialect.runs and (b"\t" in data or b"  " in data or b"#" in data):
            return None
        # Arrow takes a quote after a blank for part of the text. One byte is far quicker to look for than three.
        doubtful = quoted and not self.dialect.valid
        if doubtful and b" " in data and f'{separator} "'.encode() in data:
            return None
        reading = csv.ReadOptions(column_names=self.names, use_threads=False, block_size=len(data) + 1)
        parsing = csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values=quoted)
        typed = self.fractions_typed if self.whole and _has_leading_zero(data, separator) else self.all_typed
        for converting in (self.untyped,) if as_text else (*typed, self.untyped):
            try:
                table = csv.read_csv(pa.py_buffer(data), reading, parsing, converting)
            except pa.ArrowInvalid:
                continue
            # Arrow lets a stray quote join rows, so in doubt line breaks within cells are left to the stricter reader.
            if doubtful and table.num_rows != line_ends(data) + (data[-1] not in b"\r\n"):
                return None
            columns = [_cells(arrow.joined(column)) for column in table.columns]
            return Block([*columns, Cells(texts=pa.nulls(table.num_rows, pa.string()))], even=True)
        return None

    def _by_rows(self, data: bytes) -> Block:
        width = self.width
        rows = [row for row, _ in self.dialect.records(io.StringIO(data.decode(), newline="").readlines())]
        last_is_short = len(rows) > 1 and 1 < len(rows[-1]) < width == len(rows[-2])
        cut_short = last_is_short and data[-1] not in b"\r\n" and any(sort_of(cell) == "number" for cell in rows[-1])
        misfits, surpluses = [], []
        for at, row in enumerate(rows):
            surplus = self.dialect.separator.join(row[width:]).strip(self.dialect.separator + " ")
            # Words after the last value are a note in the margin. Anything else means that cells have moved.
            noted = surplus and sort_of(surplus) == "words" and sort_of(row[width - 1]) == "number"
            if (surplus and not noted) or (self.dialect.runs and 1 < len(row) < width):
                misfits.append(at)
            surpluses.append(surplus)
        columns = [Cells(texts=arrow.strings(cells)) for cells in islice(zip_longest(*rows, fillvalue=""), width)]
        unreached = [Cells(np.full(len(rows), np.nan))] * (width - len(columns))
        return Block([*columns, *unreached, Cells(texts=arrow.strings(surpluses))], misfits, cut_short)


def _cells(array: pa.Array) -> Cells:
    if isinstance(array, pa.StringArray):
        return Cells(texts=array)
    return Cells(arrow.to_floats(array)) if isinstance(array, pa.DoubleArray) else from_arrow(array)


def _has_leading_zero(data: bytes, separator: str) -> bool:
    """Whether any cell may start like 007, which a typed reading would lose."""
    codes = np.frombuffer(data, np.uint8)
    before, after = codes[:-2], codes[2:]
    starts = (codes[1:-1] == ord("0")) & (after >= ord("0"))
    starts &= (before == ord(separator)) | (before <= ord('"'))
    starts &= after != ord(separator)
    return bool(starts.any()) or re.match(rb"0\w", data) is not None


def _squeezed(data: bytes) -> bytes:
    """One space between cells and none around them."""
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    codes = codes[(codes != 32) | np.append(codes[1:] > 32, False)]
    return codes[(codes != 32) | np.append(False, codes[:-1] > 32)].tobytes() or b"\n"
