"""A table as CSV that Excel opens, a block of rows at a time."""

import codecs
import io
import re
import secrets
import string
from collections.abc import Iterator
from itertools import chain, groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..base import Floats, Ints, arrow
from ..kernels.threads import in_parallel, thread_count
from ..reading.cells.raw import Cells
from ..reading.given import FEWEST_A_STRETCH, Stretch
from ..table import Column, Table

BLOCK_CELLS = 200_000
NARROW_BLOCK_ROWS = 1_000  # in shorter blocks the time goes to Python, column by column
WIDE_BLOCK_CELLS = 4_000_000  # a wide table's blocks may grow to this, to come nearer that
EXPONENT_FROM = 1e10  # from here Arrow would write even a whole number with an exponent
SIGNS = r"=+\-@＝＋－＠"  # Japanese Excel starts a formula with the full-width ones too
FORMULA = rf"^([\t\r]|[\s\pZ]*[{SIGNS}])"
NEGATIVE = r"\s*[-－]([0-9０-９.,]+([eE][-+]?[0-9]+)?|inf)?\s*"  # or the dash that marks a gap
# Where lists are separated by semicolons or tabs, Excel overlooks our quotes and starts a new cell at each of these.
SPLITS = r";\t\r\n"
_DASHED_WORDS = r"""--[\w ,.:'"?!’“”-]*"""  # prose, without what a call or a link to another program needs
_HARMLESS = rf"(?:{NEGATIVE}|{_DASHED_WORDS})(?:[{SPLITS}]|$)"
_FORMULA_WITHIN = re.compile(rf'(?<=[{SPLITS}])(?!{_HARMLESS})(?=(?:[^\S{SPLITS}]|")*[{SIGNS}])')
_PLAIN = (string.ascii_letters + string.digits + ".-+").encode()


def csv_chunks(table: Table, rows: Ints | None = None) -> Iterator[bytes]:
    """UTF-8 with the byte-order mark, without which Excel garbles Japanese."""
    rows = np.arange(table.row_count) if rows is None else rows
    further = (column.further_names if isinstance(column, Stretch) else () for column in table.columns)
    names = _defused(
        arrow.strings([name for one, rest in zip(table.columns, further, strict=True) for name in (one.name, *rest)])
    )
    mark = secrets.token_hex(16)  # the names are written as one column, since each column costs Arrow time
    yield codecs.BOM_UTF8 + _lines([names], end=mark).replace(mark.encode(), b",")[:-1] + b"\r\n"
    step = max(50, BLOCK_CELLS // len(names), min(NARROW_BLOCK_ROWS, WIDE_BLOCK_CELLS // len(names)))
    blocks = [rows[start : start + step] for start in range(0, len(rows), step)]
    # Printing floats is most of the time, and Arrow does it outside the interpreter's lock.
    threads = thread_count() if step > NARROW_BLOCK_ROWS else 1
    for done in range(0, len(blocks), threads):
        yield from _blocks(table, blocks[done : done + threads])


def _blocks(table: Table, blocks: list[Ints]) -> list[bytes]:
    def write(first: int, last: int) -> bytes:
        return b"".join(_block(table, rows) for rows in blocks[first:last])

    return in_parallel(write, len(blocks))


def _block(table: Table, rows: Ints) -> bytes:
    """Arrow writes a mark that no text holds in place of each stretch, whose commas it would put in quotes."""
    stretches: dict[Column, list[bytes]] = {}  # by their first column
    columns: list[Column] = []
    for bare, group in groupby(table.columns, _is_bare):
        run = list(group)
        if bare and len(run) >= max(len(rows), FEWEST_A_STRETCH):  # then a call for each column outweighs its cells
            stretches[run[0]], run = _as_lines(_stacked(run, rows)), run[:1]
        stretches |= {one: [one.lines[row] for row in rows.tolist()] for one in run if isinstance(one, Stretch)}
        columns += run
    mark = secrets.token_hex(16)
    plain = [one for one in columns if _is_bare(one) and one not in stretches]
    cells = dict(zip(plain, _numbers(_stacked(plain, rows)), strict=True))
    cells |= {one: _texts(one, rows) for one in columns if one.cells is not None}
    cells |= {one: arrow.strings([mark] * len(rows)) for one in stretches}
    lines = _lines([cells[column] for column in columns])
    texts = chain.from_iterable(zip(*stretches.values(), strict=True))
    return re.sub(f'"{mark}"|{mark}'.encode(), lambda _: next(texts), lines) if stretches else lines


def _is_bare(column: Column) -> bool:
    return column.cells is None and column.numbers is not None


def _stacked(columns: list[Column], rows: Ints) -> Floats:
    return np.reshape([one.numbers[rows] for one in columns if one.numbers is not None], (len(columns), len(rows)))


def _as_lines(block: Floats) -> list[bytes]:
    """The numbers are spelled as one long column, which is then joined row by row."""
    comma, nothing = arrow.strings([",", ""])
    texts = pc.coalesce(next(_numbers(block.T.reshape(1, -1))).cast(pa.string()), nothing)
    starts = arrow.from_numpy(np.arange(0, block.size + 1, len(block), dtype=np.int32))
    return pc.binary_join(pa.ListArray.from_arrays(starts, texts), comma).cast(pa.binary()).to_pylist()


def _lines(columns: list[pa.Array], end: str = "\r\n") -> bytes:
    def written(quoting: str) -> bytes:
        file, options = io.BytesIO(), csv.WriteOptions(include_header=False, eol=end, quoting_style=quoting)
        csv.write_csv(pa.table(columns, [""] * len(columns)), file, options)
        return file.getvalue()

    # Arrow quotes every text or none, and numbers that keep their spelling are texts.
    try:
        return written("none")
    except pa.ArrowInvalid:
        return written("needed")


def _texts(column: Column, rows: Ints) -> pa.Array:
    numbers = None if column.numbers is None else column.numbers[rows]
    return _defused(arrow.joined(arrow.take(column.cells, rows)), numbers)


def _numbers(block: Floats) -> Iterator[pa.Array]:
    """Of a column in each row. Arrow writes an integer as it would the same float, and several times sooner."""
    with np.errstate(invalid="ignore"):
        integers, known = block.astype(np.int64), ~np.isnan(block)
    whole = ((integers == block) & (np.signbit(block) == (integers < 0)) | ~known).all(axis=1)
    large, complete = np.any(np.abs(block) >= EXPONENT_FROM, axis=1), np.all(known, axis=1)
    for at in range(len(block)):
        if large[at]:
            yield Cells(block[at]).written()
        else:
            yield arrow.from_numpy(integers[at] if whole[at] else block[at], None if complete[at] else known[at])


def _defused(texts: pa.Array, numbers: Floats | None = None) -> pa.Array:
    """Behind an apostrophe where a spreadsheet would run the text as a formula."""
    if numbers is not None and _are_plain(texts, numbers):
        return texts
    formulas = _matching(texts, FORMULA)
    if formulas.any():
        formulas &= ~_matching(texts, rf"^{NEGATIVE}$")
        if numbers is not None:  # -$5 and +3 were read as numbers, and so will a spreadsheet
            formulas &= np.isnan(numbers) | _matching(texts, "[=＝]")
        escaped = pc.utf8_replace_slice(texts, 0, 0, "'")
        texts = pc.if_else(arrow.from_numpy(formulas.view(np.uint8)).cast(pa.bool_()), escaped, texts)
    within = pc.match_substring_regex(texts, rf'[{SPLITS}][\s\pZ"]*[{SIGNS}]')
    if arrow.to_mask(within).any():
        defused = [_FORMULA_WITHIN.sub("'", text) for text in texts.filter(within).to_pylist()]
        texts = pc.replace_with_mask(texts, within, arrow.strings(defused))
    return texts


def _are_plain(texts: pa.Array, numbers: Floats) -> bool:
    """Bare numbers and marks such as NA, which this tells far sooner than the patterns would."""
    if arrow.to_bytes(texts)[1].tobytes().translate(None, _PLAIN):
        return False
    others = np.flatnonzero(np.isnan(numbers))
    return not len(others) or not _matching(arrow.take(texts, others), FORMULA).any()


def _matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return arrow.to_mask(pc.match_substring_regex(texts, pattern))
