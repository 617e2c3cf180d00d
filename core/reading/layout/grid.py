"""What a text file and a worksheet have in common: rows of cells, in which the table has yet to be found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ...base import Ints, Notice
from ..cells.numbers import Evidence
from ..cells.raw import Cells

Row = list[str]
HEAD_ROWS = 300  # how far the header is looked for


@dataclass(frozen=True)
class Body:
    """Every row from the first data row on."""

    columns: list[Cells]
    misfits: Ints = field(default_factory=lambda: np.empty(0, int))  # rows whose cells do not line up with the columns
    evidence: Sequence[Evidence] = ()  # of the decimal mark, from cells that arrive as numbers
    notices: Sequence[Notice] = ()
    beyond: int = 0  # how many rows of data follow these
    # In a text too large to keep the spelling of plain numbers: the columns that lost it on the way here.
    abridged: Collection[int] | None = None
    even: bool = False  # as in `Source`
    marked: Sequence[int] = ()  # rows that look empty only because their marks, such as NA, were lost with the spelling

    def __len__(self) -> int:
        return len(self.columns[0])

    def rows(self, positions: Sequence[int], columns: int | None = None) -> list[Row]:
        rows = np.array(positions, int)
        texts = (cells[rows].written().to_pylist() for cells in self.columns[:columns])
        return [[cell or "" for cell in row] for row in zip(*texts, strict=True)]


class Grid(Protocol):
    head: list[Row]  # the first rows

    def body(self, start: int, width: int, stop: int | None) -> Body:
        """The rows from position `start`, and at least those before `stop`, as `width` columns or more."""
