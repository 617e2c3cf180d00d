"""Words in a column of numbers: those that mean zero, and what is said of the rest."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base import Fix, Ints, Notice, say
from ...base.reading_options import Reading
from ...table import Column
from ..cells.answers import says_none
from .kinds import Typed

LOOKED_AT = 1_000
REPORTED_COLUMNS = 5
REPORTED_CELLS = 3
# Among marks, these say in words that there is none.
_ABSENT = re.compile(
    r"abs(ent)?|excused|missing|not (tested|taken|measured)|欠[席測損]?|[公病]欠|未(受験|提出|測定)", re.I
)


def with_words_for_zero(typed: Typed, reading: Reading) -> Typed:
    column, rows = typed.column, typed.unreadable
    if not len(rows) or column.numbers is None or column.coding or column.name in reading.as_written:
        return typed
    asked, are_amounts = reading.zero_words.get(column.name, ()), np.fmin.reduce(column.numbers) >= 0
    words = [text for text in _first_rows(column, rows) if text in asked or (are_amounts and says_none(text))]
    if not words:
        return typed
    zeros, numbers = np.isin(column.texts(rows), words), column.numbers.copy()
    numbers[rows[zeros]] = 0
    conventions = (*column.conventions, *(say("reading.convention.word_for_zero", text=word) for word in words))
    return replace(typed, column=replace(column, numbers=numbers, conventions=conventions), unreadable=rows[~zeros])


def _starts_near_zero(column: Column) -> bool:
    if column.numbers is None or column.coding:
        return False
    return bool(0 <= np.fmin.reduce(column.numbers) <= np.fmax.reduce(column.numbers) / 4)


def _first_rows(column: Column, rows: Ints) -> dict[str, int]:
    """Each different text of the first few, and where it first stands."""
    found: dict[str, int] = {}
    for text, row in zip(column.texts(rows[:LOOKED_AT]), rows[:LOOKED_AT].tolist(), strict=True):
        found.setdefault(text, row)
    return found


def unreadable_cells(
    columns: list[Typed], totals: Ints, row_numbers: Ints | None, reading: Reading
) -> Iterator[Notice]:
    """The column with the most comes first."""
    found = [(one.column, np.setdiff1d(one.unreadable, totals)) for one in columns if len(one.unreadable)]
    found = [(column, rows) for column, rows in found if not all(map(_ABSENT.fullmatch, _first_rows(column, rows)))]
    found.sort(key=lambda one: -len(one[1]))
    for column, rows in found[:REPORTED_COLUMNS]:
        texts, fixes = _first_rows(column, rows), []
        cells = [
            say(
                "reading.cell",
                row=str(row + 1 if row_numbers is None else row_numbers[row]),
                text=" ".join(text.split())[:40],
            )
            for text, row in list(texts.items())[:REPORTED_CELLS]
        ]
        if len(texts) <= REPORTED_CELLS:
            fixes.append(Fix(say("reading.fix.accept_missing"), reading.adding_codes([column.name], list(texts))))
        if reading.todays_rules and len(rows) > len(texts) == 1 and _starts_near_zero(column):
            zeros = {column.name: [*reading.zero_words.get(column.name, ()), *texts]}
            unwritten = [name for name in reading.as_written if name != column.name] or None
            edits = {"reading.zero_words": reading.zero_words | zeros, "reading.as_written": unwritten}
            fixes.append(Fix(say("reading.fix.as_zero"), edits))
        key = "unreadable" if len(rows) == len(cells) else "unreadable_like"
        message = say(f"reading.{key}", name=column.name, n=len(rows), cells=cells)
        yield Notice(message, "reading.missing_codes", fixes, warning=True, columns=[column.name])
    if others := [column.name for column, _ in found[REPORTED_COLUMNS:]]:
        yield Notice(say("reading.more_unreadable", names=others), "reading.missing_codes", warning=True)
