"""A table as it was read: every data row of the file, in order."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from .base import Floats, Ints, Mask, Message, Notice, UserError, say
from .base.arrow import distinct, take
from .base.messages import number_text
from .base.reading_options import Reading, Source
from .base.records import record

Kind = Literal["number", "category", "text", "date"]
Role = Literal["feature", "label", "group", "ignored"]
AGE = re.compile(r"([a-z]{1,2}\d+ )?(age( in years)?|年齢)( ?\(.*\))?", re.IGNORECASE)  # as a column's name
_LONG_FRACTION = re.compile(r"-?\d+\.\d{7,}")
_YEAR = re.compile(r"year|yr|jahr|année|año|年|西暦", re.IGNORECASE)


@record
class Column:
    name: str
    kind: Kind
    numbers: Floats | None  # for kind "number": NaN where missing or unreadable; may hold infinities
    cells: pa.Array | pa.ChunkedArray | None  # strings as the file has them; None where `numbers` says it all
    # For kind "number", the cells that count as missing whatever they say: codes, and rows that have shifted.
    # For the other kinds, those that are empty or a missing mark. None if there are none.
    missing: Mask | None = None
    role: Role = "ignored"  # the safe default, which a recipe can override
    reason: Message | None = None  # why that is the default, where it is not plain
    # These two are for handing the cells back.
    given: pa.Array | None = None  # their text, where it is kept although `cells` does not need it
    stored: pa.DataType | None = None  # their type, where the source has types
    original: "Column | None" = None  # as it was before its numbers were reversed or its blanks filled
    coding: Mapping[str, float | None] | None = None  # each ordered answer's number, lowest first; None is no answer
    conventions: tuple[Message, ...] = ()  # how cells that are no plain numbers became numbers
    unit: str = ""  # that of the numbers, where the cells name one
    undetected: float | None = None  # the number that its "not detected" cells got
    outcome: bool = False  # such as churn: it is compared between clusters, and no method takes it by default
    counter: bool = False  # it only numbers the rows
    restates: bool = False  # another column, as its logarithm or its description does
    constant: bool = False  # it is left out for having one value
    ratio: Message | None = None  # where its numbers were divided: its name and its divisor

    @property
    def title(self) -> str | Message:
        """What to call it beside its numbers."""
        return self.ratio or self.name

    @cached_property
    def holds_years(self) -> bool:
        """Then its means take no thousands separator."""
        if self.numbers is None:
            return False
        first, last = (1000, 2999) if _YEAR.search(self.name) else (1800, 2100)
        return bool(np.fmin.reduce(self.numbers) >= first and np.fmax.reduce(self.numbers) <= last)

    @cached_property
    def holds_flags(self) -> bool:
        """Then its means are shares."""
        return self.numbers is not None and bool(((self.numbers == 0) | (self.numbers == 1) | self.absent()).all())

    def brief_texts(self, rows: Ints) -> list[str]:
        """A ratio's fifteen digits tell a reader nothing. Codes and amounts stay as they are."""
        texts = self.texts(rows)
        if self.numbers is None:
            return texts
        pairs = zip(texts, self.numbers[rows].tolist(), strict=True)
        return [
            number_text(value, 4 if self.ratio else 6)
            if (self.ratio and text) or _LONG_FRACTION.fullmatch(text)
            else text
            for text, value in pairs
        ]

    def absent(self) -> Mask:
        if self.numbers is not None:
            return np.isnan(self.numbers)
        assert self.cells is not None
        return np.zeros(len(self.cells), bool) if self.missing is None else self.missing

    def texts(self, rows: Ints) -> list[str]:
        """Some cells as the user would expect to read them."""
        if self.cells is not None:
            return [(cell or "").strip() for cell in take(self.cells, rows).to_pylist()]
        assert self.numbers is not None
        values = self.numbers[rows].tolist()
        return [_plain(float(f"{value:.7g}") if self.ratio else value) for value in values]  # a ratio has no last digit

    @cached_property
    def levels(self) -> tuple[list[str], Ints]:
        """The distinct values in order, and each row's position among them (-1 where missing)."""
        present = np.flatnonzero(~self.absent())
        if self.numbers is not None:
            found: Ints
            _, first, found = np.unique(self.numbers[present], return_index=True, return_inverse=True)
            names = self.texts(present[first])
        else:
            names, found = distinct(take(self.cells, present))
        codes = np.full(len(self.absent()), -1, np.int32)
        codes[present] = found
        return names, codes


def _plain(value: float) -> str:
    return "" if value != value else f"{value:.15g}"


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]  # names are unique and never empty
    row_count: int
    total_rows: Ints = field(default_factory=lambda: np.empty(0, int))  # positions of rows that sum up the others
    reading: Reading = field(default_factory=Reading)  # the options with every automatic choice filled in
    source: Source | None = None  # None for a table that came from memory
    notices: tuple[Notice, ...] = ()

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def default_roles(self) -> Mapping[str, Role]:
        return {column.name: column.role for column in self.columns}

    @cached_property
    def number_count(self) -> int:
        """Of its columns."""
        return sum(column.numbers is not None for column in self.columns)

    def require(self, names: list[str] | tuple[str, ...], at: str) -> list[Column]:
        """The named columns, or an error that names every one the table lacks."""
        if lacking := [name for name in names if name not in self.by_name]:
            near = get_close_matches(lacking[0], list(self.by_name)[:2000], n=3)
            if near and len(lacking) <= 3:  # many more are no slip of the hand
                raise UserError(say("prepare.unknown_columns_near", names=lacking, near=near), at)
            raise UserError(say("prepare.unknown_columns", names=lacking, known=list(self.by_name)), at)
        return [self.by_name[name] for name in names]
