"""The rows among the data that are none: blank rows, comments, and the header again where files were joined."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc

from ...base import Ints, Mask, arrow
from ..cells.raw import Cells
from ..cells.spelling import sort_of
from .grid import Body, Row
from .head import judged


def _rows_where(count: int, tests: Iterable[tuple[Cells, Callable[[Cells], Mask]]]) -> Ints:
    """The rows that pass every test. Few pass the first, so the rest cost little."""
    rows = np.arange(count)
    for cells, test in tests:
        rows = rows[test(cells if len(rows) == count else cells[rows])]
        if not len(rows):
            break
    return rows


def _is_comment(cells: Cells) -> Mask:
    if cells.texts is None:
        return np.zeros(len(cells), bool)
    return arrow.to_mask(pc.starts_with(cells.texts, "# ")) | arrow.to_mask(pc.starts_with(cells.texts, "```"))


def _equals(text: str, cells: Cells) -> Mask:
    if not text.strip():
        return cells.empty()
    texts = cells.written() if sort_of(text) == "number" or cells.texts is None else cells.texts
    return arrow.among(texts, [text.strip()])


def empty_rows(columns: Sequence[Cells]) -> Ints:
    numbers_first = sorted(columns, key=lambda cells: cells.texts is not None)
    return _rows_where(len(columns[0]), ((cells, Cells.empty) for cells in numbers_first))


def filler_rows(body: Body, header: list[Row]) -> Mask:
    filler = np.zeros(len(body), bool)
    first, *others = body.columns
    filler[empty_rows(body.columns)] = True
    filler[list(body.marked)] = False
    filler[_rows_where(len(body), [(first, _is_comment), *((cells, Cells.empty) for cells in others)])] = True
    for row in header:
        pairs = list(zip(body.columns, row, strict=False))
        worded = [(cells, name) for (cells, name), sort in zip(pairs, judged(row), strict=False) if sort == "words"]
        if worded and all(cells.texts is not None for cells, _ in worded):
            tests = ((cells, partial(_equals, name)) for cells, name in worded[:1] + pairs)
            filler[_rows_where(len(body), tests)] = True
    return filler
