"""How to read a file, and what was found in it."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from .messages import Message, say
from .options import Options

Mark = Literal[".", ","]
Preview = tuple[tuple[int, tuple[str, ...]], ...]  # row number and raw cells, of the first and last rows
# What the user has said that cells mean. It is their own work, which no change of settings may touch.
READING_WORK = ("codings", "reversed", "blanks", "as_numbers", "zero_words")


class Pivot(Options):
    """Long to wide: one row for each combination of `rows`, one column for each combination of `names`."""

    rows: tuple[str, ...]
    names: tuple[str, ...]
    values: str
    combine: Literal["sum", "mean"] | None = None  # the values of rows that share a cell

    @property
    def filling(self) -> str | Message:
        return say(f"reading.pivot_{self.combine}", name=self.values) if self.combine else self.values


class Reading(Options):
    """None means "decide from the file". Row numbers count the file's rows from 1, as a spreadsheet shows them."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character; " " stands for runs of blanks
    decimal: Mark | None = None  # for the columns whose own cells do not settle it
    header_row: NonNegativeInt | None = None  # the row with the names; 0 where there is none
    last_row: PositiveInt | None = None
    missing_codes: tuple[str, ...] = ()  # in every column
    # By column name. A name may hold dots, so an edit replaces the whole mapping.
    column_missing_codes: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    keep_codes: tuple[str, ...] = ()  # columns in which a far 99 or -999 is a value
    as_written: tuple[str, ...] = ()  # columns whose answers, limits and units are not made numbers
    as_numbers: tuple[str, ...] = ()  # columns whose cells are measurements, where that is in doubt
    units: dict[str, str] = Field(default_factory=dict)  # by column, the unit that its cells are converted to
    undetected: dict[str, float] = Field(default_factory=dict)  # by column, the number for "not detected"
    codings: dict[str, dict[str, float | None]] = Field(default_factory=dict)  # by column, each answer's number
    reversed: dict[str, tuple[float, float]] = Field(default_factory=dict)  # by column, the ends of its scale
    blanks: dict[str, Literal["zero", "unknown"]] = Field(default_factory=dict)
    zero_words: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # by column of numbers, words that mean 0
    rules: Literal[1, 2] = 2  # 1 reads a file as recipes of format 1 expect
    labels: bool = True  # a variable's label names its column
    transpose: bool | None = None
    pivot: Pivot | None = None
    cases: str | Literal[False] | None = None  # the column that says how many cases each row stands for

    @property
    def reshapes(self) -> bool:
        """Whether the table's rows are other than the file's."""
        return bool(self.transpose or self.pivot or self.cases)

    @property
    def todays_rules(self) -> bool:
        """A stored analysis keeps format 1's defaults for as long as it keeps that format's way of reading."""
        return self.rules > 1

    def back_to_automatic(self) -> dict[str, None]:
        """The recipe edits that leave to the file all but the user's own work and a stored analysis's rules."""
        given, kept = self.model_dump(exclude_defaults=True), {*READING_WORK, "rules"}
        if given.keys() & kept:
            return {f"reading.{key}": None for key in given if key not in kept}
        return {"reading": None} if given else {}

    def codes_for(self, name: str) -> tuple[str, ...]:
        """Every code that means missing in this column."""
        return *self.missing_codes, *self.column_missing_codes.get(name, ())

    def adding_codes(self, names: Iterable[str], codes: Sequence[str]) -> dict[str, Any]:
        """The recipe edit that makes `codes` mean missing in these columns alone."""
        known = {name: list(its_codes) for name, its_codes in self.column_missing_codes.items()}
        return {"reading.column_missing_codes": known | {name: [*known.get(name, ()), *codes] for name in names}}


@dataclass(frozen=True)
class Source:
    """The file around the table: what the preview shows, and what a script needs to read it again.

    The data rows are `first_row` to `Reading.last_row` without `skipped_rows`. Everything here describes the table
    before it is transposed or pivoted.
    """

    header_rows: tuple[int, ...]
    first_row: int  # the first data row
    preview: Preview
    format: str = "text"  # a key of the reader's `FORMATS`
    typed: bool = False  # its columns have names and types, so there is no header to find
    labelled: bool = False  # some of its variables have labels
    sheets: tuple[str, ...] = ()
    by_sample: bool = False  # its rows are genes or taxa, and became the columns
    part: str | None = None  # tells the file's tables apart in `table_identity`, so it must never change
    descriptions: Mapping[str, Mapping[int, str]] = field(default_factory=dict)  # of columns, by their place
    positions: Mapping[str, int] = field(default_factory=dict)  # each column's place in a file row, from 0
    skipped_rows: tuple[range, ...] = ()  # blank rows, comments and repeated headers among the data
    compression: str | None = None
    member: str | None = None  # the file that was read from a zip archive
    # What it takes to fetch the spelling of the `abridged` columns, which a large text does not keep in memory.
    abridged: frozenset[str] = frozenset()
    asked: Reading = field(default_factory=Reading)
    start: int = 0  # the rows above the body
    width: int = 0  # the cells in each of its rows
    even: bool = False  # no row of a text's body has more cells than that, or fewer

    def skips(self, row: int) -> bool:
        before = bisect_right(self.skipped_rows, row, key=lambda run: run.start)
        return before > 0 and row in self.skipped_rows[before - 1]
