"""How to read a file, and what was found in it."""

from dataclasses import dataclass
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from ..options import Options


class Pivot(Options):
    """Long to wide: one row for each combination of `rows`, one column for each combination of `names`."""

    rows: tuple[str, ...]
    names: tuple[str, ...]
    values: str


class Reading(Options):
    """None means "decide from the file". Row numbers count the file's rows from 1, as a spreadsheet shows them."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character; " " stands for runs of blanks
    decimal: Literal[".", ","] | None = None
    header_row: NonNegativeInt | None = None  # the row with the names; 0 where there is none
    last_row: PositiveInt | None = None
    missing_codes: tuple[str, ...] = ()
    transpose: bool = False
    pivot: Pivot | None = None


@dataclass(frozen=True)
class Source:
    """The file around the table, for the preview."""

    format: Literal["text", "workbook", "parquet"]
    sheets: tuple[str, ...]
    header_rows: tuple[int, ...]
    first_row: int  # the first data row
    preview: tuple[tuple[int, tuple[str, ...]], ...]  # row number and raw cells, of the first and last rows
