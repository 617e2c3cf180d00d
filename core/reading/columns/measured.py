"""Columns of measurements whose cells are more than a number."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...base import Floats, arrow, sample_rows, say
from ...base.reading_options import Mark, Reading
from ..cells.conventions import Decorated, is_decorated, says_undetected, undecorate
from ..cells.numbers import Shapes
from ..cells.raw import Cells
from ..cells.spelling import currencies, sort_of, to_ascii, typed_number
from .kinds import Draft, Typed
from .ordered import MOST_ANSWERS

READABLE = 0.8  # of its filled cells, for a column of words to become one of numbers
FEW_DOSES = 4  # so few values with a unit name the groups of an experiment
MOST_UNITS = 6
_LETTERED = re.compile(r"[A-Z]{0,3}\d+[A-Z]{0,3}")
_PREFIXED = re.compile(r"[A-Z]{1,2}\d{4,}")  # licence S149153 beside 830506
_WITH_A_UNIT = re.compile(r"\W{0,3}\d[\d.,]*(?![A-Z]{2}) ?[^\d]{1,10}\d?")
_NAMING = re.compile(r"\d+[BT]|(1\d|20)\d0s|\dS?L?D?K")  # seats, decades, screens and flats, if all cells are such
_NAMED_BY_K = re.compile(r"resolution|解像度|画質|間取", re.IGNORECASE)  # where 4K is no 4,000
_BAND = re.compile(r"\D{0,3}(\d[\d,.]*)\D{0,2}? ?(?:[-~〜]|to) ?\D?(\d[\d,.]*)\D{0,10}")
_CLOCK = re.compile(r"\d+(:\d\d){1,2}([.,]\d+)?")
_DATED = re.compile(r"date|day|日", re.IGNORECASE)
_TIMED = re.compile(
    r"duration|elapsed|\b(lap|pace|split|length|runtime|marathon)|(finish|chip|gun|net|race|total) ?time"
    r"|time (taken|spent)|\d ?(m|k|km)\b|タイム(?!スタンプ)|所要|記録$|走$",
    re.IGNORECASE,
)


class Measured(Draft):
    """Reads the bare numbers as any others, so that they share the file's decimal mark, and then scales them."""

    def __init__(self, draft: Draft, found: Decorated, encoded: pa.DictionaryArray, low: float | None) -> None:
        """`low` is the number for "not detected", unless that follows from the other cells."""
        self.written, self.found, self.low = draft.cells, found, low
        self.places = arrow.view(encoded.indices, np.int32)
        self.currencies = currencies(Shapes(encoded.dictionary.drop_null()).shapes)
        super().__init__(
            draft.name, Cells(draft.cells.numbers, arrow.take(found.bare, self.places)), draft.missing_codes
        )

    def finish(self, mark: Mark, _: bool) -> Typed:
        typed, found = super().finish(mark, False), self.found
        assert typed.column.numbers is not None
        numbers, texts = typed.column.numbers * found.factors[self.places], self.written.written()
        if self.written.numbers is not None:
            numbers = np.where(np.isnan(self.written.numbers), numbers, typed.column.numbers)
        undetected, limits = found.undetected[self.places], found.factors[self.places] == 0.5
        low = below_all(numbers[~undetected & ~limits], numbers[limits]) if self.low is None else self.low
        numbers[undetected] = low
        coded = arrow.among(texts, self.missing_codes)
        numbers[coded] = np.nan
        missing = coded if typed.column.missing is None else coded | typed.column.missing
        column = replace(
            typed.column,
            numbers=numbers,
            cells=texts,
            missing=missing if missing.any() else None,
            given=self.written.given,
            stored=pa.string(),
            unit=found.unit,
            undetected=low if undetected.any() else None,
            conventions=tuple(say(f"reading.convention.{one}", unit=found.unit) for one in sorted(found.conventions)),
        )
        return replace(typed, column=column, code=False, spelled=None, currencies=self.currencies)


def below_all(measured: Floats, halved_limits: Floats) -> float:
    lowest = np.fmin.reduce(measured, initial=np.inf)
    value = np.fmin.reduce(halved_limits, initial=min(lowest, lowest / 2))
    return float(value) if np.isfinite(value) else 0.0


def with_measurements(drafts: Sequence[Draft], reading: Reading) -> list[Draft]:
    samples = {draft: _odd_cells(draft) for draft in drafts if draft.has_words and draft.name not in reading.as_written}
    lab = any(says_undetected(cell) or re.match(r"[<＜] ?0[.,]", cell) for cells in samples.values() for cell in cells)
    dated = bool(samples) and any(_DATED.search(draft.name) for draft in samples)  # then 4:32 is a time of day
    return [_measured(draft, samples[draft], reading, lab, dated) if draft in samples else draft for draft in drafts]


def _odd_cells(draft: Draft) -> list[str]:
    """Some of those that are no numbers. Among numbers they may be rare, so there each of their shapes is given."""
    if draft.is_number and draft.shapes:
        return [shape.strip() for shape in draft.shapes.shapes if sort_of(shape) not in ("number", "empty")][:200]
    texts = draft.cells.written()
    filled = np.flatnonzero(~draft.cells.empty())
    cells = arrow.take(texts, filled[sample_rows(len(filled), 60, seed=0)]).to_pylist()
    return [cell.strip() for cell in cells if sort_of(cell) != "missing"]


def _measured(draft: Draft, sample: list[str], reading: Reading, lab: bool, dated: bool) -> Draft:
    insist, unit = draft.name in reading.as_numbers, reading.units.get(draft.name, "")
    if draft.is_number and not insist and any(_BAND.fullmatch(to_ascii(cell)) for cell in sample) and _are_bands(draft):
        return _as_category(draft)
    decorated = sum(map(is_decorated, sample))
    if draft.is_number:
        hopeful = decorated or (lab and sample) or any(cell.startswith(":") for cell in sample)
    else:
        dates = sum(sort_of(cell) == "date" and not re.fullmatch(r"[\d:.,]+", cell) for cell in sample)
        hopeful = decorated - dates > len(sample) / 2 and not draft.code
    if not insist and (not hopeful or (_NAMED_BY_K.search(draft.name) and any(map(_NAMING.fullmatch, sample)))):
        return _as_category(draft) if draft.is_number and _are_lettered_codes(draft, sample) else draft
    encoded = draft.cells.written().dictionary_encode(null_encoding="encode")
    counts = np.bincount(arrow.view(encoded.indices, np.int32))
    found = undecorate(encoded.dictionary, counts, bool(_TIMED.search(draft.name)), insist, lab, unit)
    readable = found.conventions and (insist or draft.is_number or not all(map(_NAMING.fullmatch, sample)))
    measured = Measured(draft, found, encoded, reading.undetected.get(draft.name)) if readable else None
    if draft.is_number and not insist and _are_lettered_codes(measured or draft, sample):
        return _as_category(draft)
    if measured and measured.is_number and (draft.is_number or insist or _convinces(measured, len(counts))):
        return measured
    if not draft.is_number and len(set(sample)) > max(FEW_DOSES, 0.6 * len(sample)):
        alike = sum(bool(_WITH_A_UNIT.fullmatch(cell) or (not dated and _CLOCK.fullmatch(cell))) for cell in sample)
        units = {re.sub(r"[\d.,:\s]", "", cell) for cell in sample}  # those of addresses are all different
        draft.looks_measured = alike > len(sample) / 2 and len(units) <= MOST_UNITS
    return draft


def _are_lettered_codes(draft: Draft, odd: list[str]) -> bool:
    """Such as courses 1, 1A and M20, of which too many are no number with any unit."""
    prefixed = bool(odd) and all(map(_PREFIXED.fullmatch, odd))
    if draft.shapes is None or not (
        prefixed or sum(map(bool, map(_LETTERED.fullmatch, odd))) > max(MOST_UNITS, len(odd) / 2)
    ):
        return False
    return sum(count for _, count in draft.shapes.numbers()) < READABLE * draft.words.sum()


def _as_category(draft: Draft) -> Draft:
    return Draft(draft.name, replace(draft.cells, kind="category"), draft.missing_codes)


def _are_bands(draft: Draft) -> bool:
    """0, 1-10 and 11-20 are categories, however common 0 is. A "2-3" among twos and threes is an undecided answer."""
    texts, places = arrow.distinct(draft.cells.written())
    if len(texts) > MOST_ANSWERS:
        return False
    numbers = {number for text in texts if (number := typed_number(text, ".")) is not None}
    banded = 0
    for text, count in zip(texts, np.bincount(places), strict=True):
        found = _BAND.fullmatch(to_ascii(text))
        low, high = (typed_number(end, ".") for end in found.groups()) if found else (None, None)
        if low is not None and high is not None and low < high:
            if {low, high} <= numbers or any(low < number < high for number in numbers):
                return False
            banded += count
    return banded > 1


def _convinces(measured: Measured, distinct: int) -> bool:
    """Bands such as "<=50K" and ">50K", and doses, are categories."""
    assert measured.shapes is not None
    readable = sum(count for _, count in measured.shapes.numbers())
    few = distinct <= min(FEW_DOSES, len(measured.cells) / 2)
    conventions = measured.found.conventions
    censored = "undetected" in conventions or ("below" in conventions and "above" not in conventions)
    return readable >= READABLE * measured.words.sum() and (censored or not few)
