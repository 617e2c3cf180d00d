"""A block of text rows to columns: by Arrow where the rows are regular, and row by row where they are not."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyarrow import csv

from . import arrow
from .cells import Cells
from .decoding import line_ends
from .dialect import BLANKS, Dialect
from .grid import Row
from .numbers import Evidence, whole_numbers
from .options import Mark
from .spelling import MARKS, MISSING_TEXT, sort_of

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
        self.typed = fractions[mark] if proven[mark] and not (proven["."] and proven[","]) else proven[mark]
        self.evidence = [Evidence(mark)] * len(proven[mark])
        self.names = [str(at) for at in range(width)]
        as_text = dict.fromkeys(self.names, pa.string())
        as_typed = as_text | {self.names[at]: pa.float64() for at in self.typed}
        self.attempts = [
            csv.ConvertOptions(column_types=types, null_values=MISSING_TEXT, decimal_point=mark, check_utf8=False)
            for types in ([as_typed, as_text] if self.typed else [as_text])
        ]

    def parse(self, data: bytes) -> Block:
        block = self._by_arrow(data) or self._by_rows(data)
        for at in self.whole:
            texts = block.columns[at].texts
            if texts is not None and (numbers := whole_numbers(texts)) is not None:
                block.columns[at] = Cells(numbers)
        return block

    def _by_arrow(self, data: bytes) -> Block | None:
        separator, quoted = self.dialect.separator, b'"' in data
        if separator == BLANKS and not quoted and b"#" not in data:
            data = _squeezed(data)
        elif self.dialect.runs and (b"\t" in data or b"  " in data or b"#" in data or not data.isascii()):
            return None
        elif quoted and f'{separator} "'.encode() in data:
            return None
        reading = csv.ReadOptions(column_names=self.names, use_threads=False, block_size=len(data) + 1)
        parsing = csv.ParseOptions(delimiter=separator, ignore_empty_lines=False)
        for converting in self.attempts:
            try:
                table = csv.read_csv(pa.py_buffer(data), reading, parsing, converting)
            except pa.ArrowInvalid:
                continue
            # Arrow lets a stray quote join rows, so line breaks within cells are left to the stricter reader.
            if quoted and table.num_rows != line_ends(data) + (data[-1] not in b"\r\n"):
                return None
            arrays = map(arrow.joined, table.columns)
            columns = [Cells(texts=one) if one.type == pa.string() else Cells(arrow.to_floats(one)) for one in arrays]
            return Block([*columns, Cells(texts=pa.nulls(table.num_rows, pa.string()))])
        return None

    def _by_rows(self, data: bytes) -> Block:
        width = self.width
        rows = [row for row, _ in self.dialect.records(io.StringIO(data.decode(), newline="").readlines())]
        cut_short = data[-1] not in b"\r\n" and len(rows) > 1 and 1 < len(rows[-1]) < width == len(rows[-2])
        cut_short = cut_short and any(sort_of(cell) == "number" for cell in rows[-1])
        misfits = []
        for at, row in enumerate(rows):
            surplus = self.dialect.separator.join(row[width:]).strip(self.dialect.separator + " ")
            # Words after the last value are a note in the margin. Anything else means that cells have moved.
            noted = surplus and sort_of(surplus) == "words" and sort_of(row[width - 1]) == "number"
            if (surplus and not noted) or (self.dialect.runs and 1 < len(row) < width):
                misfits.append(at)
            row[width:] = [""] * (width - len(row)) + [surplus]
        return Block([Cells(texts=arrow.strings(cells)) for cells in zip(*rows, strict=True)], misfits, cut_short)


def _squeezed(data: bytes) -> bytes:
    """One space between cells and none around them."""
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    codes = codes[(codes != 32) | np.append(codes[1:] > 32, False)]
    return codes[(codes != 32) | np.append(False, codes[:-1] > 32)].tobytes() or b"\n"
