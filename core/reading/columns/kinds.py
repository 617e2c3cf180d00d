"""From cells to columns of a kind."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base import Floats, Ints, Mask, arrow, sample_rows
from ...base.reading_options import Mark
from ...base.records import record
from ...table import Column, Kind
from ..cells.numbers import Evidence, Shapes, evidence
from ..cells.raw import Cells
from ..cells.spelling import MISSING_TEXT, currencies, sort_of, spelling

SAMPLE = 5_000
MOST_CATEGORIES = 50
EXACT_DIGITS = 15
NO_ROWS, NO_EVIDENCE = np.empty(0, int), Evidence()


@record
class Typed:
    """A column, with what its spelling showed."""

    column: Column
    unreadable: Ints = field(default_factory=lambda: NO_ROWS)
    code: bool = False  # digits that name something: they have leading zeros, or too many to count with
    spelled: Mark | None = None  # the decimal mark, where `float` could not read the cells
    distinct: float = 1.0  # the share of its texts that differ
    currencies: tuple[str, ...] = ()
    respelled: tuple[tuple[str, str], ...] = ()  # each text, and the one that it is read as


class Draft:
    """A column read as far as it can be without the file's decimal mark."""

    def __init__(self, name: str, cells: Cells, missing_codes: Sequence[str] = ()) -> None:
        self.name, self.cells = name, cells
        self.missing_codes = tuple(map(str.strip, missing_codes))
        self.shapes: Shapes | None = None
        self.evidence = NO_EVIDENCE
        self.code = False
        self.coding: Mapping[str, float | None] | None = None
        self.looks_measured = self.looks_ordered = False  # and yet could not be read so
        self.is_number = cells.kind is None and (cells.texts is None or self._read_texts(cells.texts))

    @property
    def has_words(self) -> bool:
        """Whether any cell is neither a number nor empty."""
        if self.cells.kind or self.cells.texts is None:
            return False
        return self.shapes is None or any(sort_of(shape) not in ("number", "empty") for shape in self.shapes.shapes)

    def _read_texts(self, texts: pa.Array) -> bool:
        """Whether the column is one of numbers: at least half of what it holds can be read as such."""
        known = np.zeros(len(texts), bool) if self.cells.numbers is None else ~np.isnan(self.cells.numbers)
        pending = arrow.valid(texts) & ~known
        if self.missing_codes:
            pending &= ~arrow.among(texts, self.missing_codes)
        self.rows = np.flatnonzero(pending)
        self.added = len(self.rows) < len(texts) - texts.null_count  # some texts say more than their numbers
        texts = texts if pending.all() else arrow.take(texts, self.rows)
        if len(texts) > SAMPLE + 10 * known.sum():  # a sample spares a long column of names the work below
            sorts = _sorts(texts)
            if sorts["words"] + sorts["date"] > 80:
                return False
        self.shapes = shapes = Shapes(texts)
        numbers = shapes.numbers()
        self.words = shapes.where([sort_of(shape) not in ("empty", "missing") for shape in shapes.shapes])
        readable = sum(count for _, count in numbers)
        if readable + known.sum() < self.words.sum() - readable:
            return False
        if not readable and not known.any():  # nothing but marks: ticks such as "x" are a category
            return all(shape.strip().lower() not in ("x", "×", "*") for shape in shapes.shapes)
        if numbers and all(found.digits.isdigit() and not found.exponent for found, _ in numbers):
            self.code = any(found.digits[0] == "0" and len(found.digits) > 1 for found, _ in numbers)
            lengths = [len(found.digits) for found, _ in numbers]
            if max(lengths) > EXACT_DIGITS and min(lengths) >= EXACT_DIGITS and not known.any():
                self.code = True
                return False
        self.evidence = evidence(numbers)
        return True

    def finish(self, mark: Mark, keep_given: bool) -> Typed:
        """With `keep_given`, texts that are plain numbers are kept as well."""
        typed = self._numbers(self.evidence.proven or mark) if self.is_number else self._texts()
        given = self.cells.given
        if given is None and keep_given and typed.column.cells is None and self.cells.texts is not None:
            given = self.cells.written()
        if given is None and self.cells.stored is typed.column.stored and self.coding is None:
            return typed
        return replace(typed, column=replace(typed.column, given=given, stored=self.cells.stored, coding=self.coding))

    def _numbers(self, mark: Mark) -> Typed:
        numbers, shapes = self.cells.numbers, self.shapes
        if shapes is None and not self.missing_codes:
            return Typed(bare_column(self.name, self.cells))
        numbers = np.full(len(self.cells), np.nan) if numbers is None else numbers.copy()
        unreadable, plain, lossless = np.empty(0, int), True, True
        money = currencies(shape for shape in shapes.shapes if spelling(shape)) if shapes else ()
        if shapes is not None:
            numbers[self.rows] = values = shapes.values(mark)
            unreadable = self.rows[self.words & np.isnan(values)]
            forms = list(zip(shapes.shapes, shapes.spellings, strict=True))
            plain = all(_is_plain(shape, mark) for shape, found in forms if found)
            exact = all(_is_exact(found.digits) if found else not shape.strip() for shape, found in forms)
            lossless = plain and exact and not self.code and not self.added
        if (coded := self._coded(numbers, mark)) is not None:
            numbers[coded], lossless = np.nan, False
        column = Column(self.name, "number", numbers, None if lossless else self.cells.written(), coded)
        return Typed(column, unreadable, self.code, None if plain else mark, currencies=money)

    def _coded(self, numbers: Floats, mark: Mark) -> Mask | None:
        """The cells that hold a missing code, by its value or by its text; None if none does."""
        if not self.missing_codes:
            return None
        codes = filter(None, map(spelling, self.missing_codes))
        coded = np.isin(numbers, [code.value(code.mark_given(mark)) for code in codes])
        if self.cells.texts is not None:
            coded |= arrow.among(self.cells.texts, self.missing_codes)
        return coded if coded.any() else None

    def _texts(self) -> Typed:
        texts = self.cells.written()
        missing = ~arrow.valid(texts) | arrow.among(texts, [*MISSING_TEXT, *self.missing_codes])
        present = np.flatnonzero(~missing)
        sample = arrow.take(texts, present[sample_rows(len(present), SAMPLE, seed=0)])
        distinct = len(pc.unique(arrow.trimmed(sample)))
        sorts = _sorts(sample)
        kind: Kind = "text"
        repeats = distinct <= 0.6 * len(sample)
        few_kinds = distinct <= max(MOST_CATEGORIES, len(sample) / 20)
        if sorts["date"] > 4 * (sorts["words"] + sorts["number"]):
            kind = "date"
        elif repeats and few_kinds:
            kind = "category"
        column = Column(self.name, self.cells.kind or kind, None, texts, missing if missing.any() else None)
        return Typed(column, code=self.code, distinct=distinct / max(len(sample), 1))


def bare_column(name: str, cells: Cells) -> Column:
    """Of nothing but numbers, with the role that it will most likely keep."""
    return Column(name, "number", cells.numbers, None, role="feature", stored=cells.stored)


def _sorts(texts: pa.Array) -> Counter[str]:
    return Counter(map(sort_of, arrow.take(texts, sample_rows(len(texts), 100, seed=0)).to_pylist()))


def _is_exact(digits: str) -> bool:
    return len(digits) <= EXACT_DIGITS or "." in digits


def _is_plain(shape: str, mark: Mark) -> bool:
    try:
        float(shape)
    except ValueError:
        return False
    return shape.isascii() and (mark == "." or "." not in shape)
