"""Counting the rows of data that a reading leaves out."""

from collections.abc import Sequence

import numpy as np

from ...base import Fix, Notice, arrow, say
from ..cells.raw import Cells
from .grid import Row
from .head import Head, Header
from .header import find_header

_NUMBER = r"^[^\pL\pN]*\pN[^\pL]*$"


def count_data(columns: Sequence[Cells], start: int = 0) -> int:
    """How many rows from position `start` are more than a blank or a note: mostly filled, or with a number."""
    if start >= len(columns[0]):
        return 0
    columns = [cells[start:] for cells in columns]
    filled = [~empty for cells in columns if not (empty := cells.empty()).all()]
    data = sum(filled, np.zeros(len(columns[0]), np.int32)) > max(len(filled), len(columns) - 1) / 2
    doubtful = np.flatnonzero(~data)
    for cells in (cells[doubtful] for cells in columns) if len(doubtful) else ():
        if cells.numbers is not None:
            data[doubtful] |= ~np.isnan(cells.numbers)
        if cells.texts is not None:
            data[doubtful] |= arrow.matching(cells.texts, _NUMBER)
    return int(data.sum())


def unread_below(count: int, last_row: int) -> list[Notice]:
    fix = Fix(say("reading.fix.to_the_end"), {"reading.last_row": None})
    message = say("reading.unread_below", n=count, row=str(last_row))
    return [Notice(message, "reading.last_row", [fix], warning=True)] if count else []


def unread_above(head: list[Row], chosen: Header, todays_rules: bool) -> list[Notice]:
    """The rows that would be data but for the chosen header row."""
    found, judged = find_header(head, None, todays_rules), Head(head)
    passed = range(found.start, min(chosen.start, len(head)))
    rows = [at for at in passed if judged.is_data(at) or judged.filled[at] >= judged.usual > 0]
    # Names that were taken for data are what a header row is chosen to correct.
    if chosen.main in rows and (found.main is None or not judged.is_data(chosen.main)):
        rows.remove(chosen.main)
    fix = Fix(say("reading.fix.find_header"), {"reading.header_row": None})
    message = say("reading.unread_above", n=len(rows), row=str(chosen.start + 1))
    return [Notice(message, "reading.header_row", [fix], warning=True)] if rows else []
