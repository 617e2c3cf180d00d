"""How a script gets from the user's file to the table, with pandas alone."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..pipeline import table
from ..reading.options import Reading
from ..reading.reshape import heading_column
from ..reading.spelling import MISSING_TEXT, spelling
from ..table import Column, Table


@dataclass(frozen=True)
class Conversions:
    """What turns the cells of some columns into numbers and categories."""

    plain: list[str]
    spelled: dict[str, list[str]]  # by decimal mark
    unreadable: list[str]  # cells of spelled columns that have digits, but are not numbers
    texts: list[str]
    marks: list[str]  # that mean "missing" among the texts
    accented: bool
    merged: list[str]  # texts of a workbook that may have come from cells merged downwards

    @property
    def numbers(self) -> list[str]:
        return [*self.plain, *(name for names in self.spelled.values() for name in names)]


def reading_steps(analysis: Analysis, wanted: Collection[str]) -> dict[str, Any]:
    """The template's values. `wanted` are the columns that the rest of the script uses."""
    final, chosen = analysis[table], analysis.recipe.reading

    def read_with(**changes: Any) -> Table:
        recipe = analysis.recipe.model_copy(update={"reading": chosen.model_copy(update=changes)})
        return analysis.with_recipe(recipe)[table]

    upright = read_with(transpose=False) if chosen.transpose else final
    raw = read_with(transpose=False, pivot=None) if chosen.pivot else upright
    steps: dict[str, Any] = {"reading": raw.reading, "source": raw.source, "pivot": chosen.pivot}
    steps |= {"turn": None, "late_numbers": []}
    if chosen.transpose:
        steps["turn"] = turn = _transposing(upright, final)
        wanted = [*turn["numbers"], *filter(None, [turn["heading"]])]
    if chosen.pivot:
        wanted = [*chosen.pivot.rows, *chosen.pivot.names, chosen.pivot.values]
        steps["wide_names"] = list(upright.by_name)
        as_text = raw.by_name[chosen.pivot.values].numbers is None
        spread = upright.columns[len(chosen.pivot.rows) :]
        steps["late_numbers"] = [at for at, column in enumerate(spread) if as_text and column.numbers is not None]
    columns = [raw.by_name[name] for name in dict.fromkeys(wanted)]
    return steps | _file(raw, columns) | {"convert": _conversions(raw, columns), **_missing_codes(raw.reading)}


def _transposing(upright: Table, turned: Table) -> dict[str, Any]:
    heading, names = heading_column(upright), list(turned.by_name)
    rows = np.delete(np.arange(upright.row_count), upright.total_rows)
    headed = heading is not None and heading.numbers is None and heading.texts(rows) == names[1:]
    return {
        "numbers": [column.name for column in upright.columns if column.numbers is not None and column is not heading],
        "totals": upright.total_rows.tolist(),
        "heading": heading.name if heading and headed and not heading.absent()[rows].any() else None,
        "label": names[0],
        "names": names[1:],
    }


def _file(raw: Table, columns: list[Column]) -> dict[str, Any]:
    source, last_row = raw.source, raw.reading.last_row
    assert source is not None
    places = dict(sorted((source.positions[column.name], column.name) for column in columns))
    shown = dict(source.preview)
    header = list(shown.get(source.first_row - 1, ()))
    skipped = [row for run in source.skipped_rows for row in run]
    # By name where the header is plain, so that the script also suits a file with its columns in another order.
    by_name = (
        source.format == "text"
        and source.header_rows == (1,)
        and source.first_row == 2
        and raw.reading.separator != " "
        and not (source.runs or source.misfit_rows)
        and all(header[at : at + 1] == [name] and header.count(name) == 1 for at, name in places.items())
    )
    ends_early = last_row is not None and last_row < max(shown, default=0)
    return {
        "places": places,
        "by_name": by_name,
        "garbled": any(notice.message.key == "reading.garbled" for notice in raw.notices),
        "width": max(source.positions.values()) + 1,
        "row_count": last_row - source.first_row + 1 if last_row and ends_early else None,
        "skipped": [row - source.first_row for row in skipped],
        "misfits": [row - source.first_row for row in source.misfit_rows],
    }


def _conversions(raw: Table, columns: list[Column]) -> Conversions:
    assert raw.source is not None
    numbers = [column for column in columns if column.numbers is not None]
    texts = [column for column in columns if column.numbers is None]
    spelled: dict[str, list[str]] = {}
    unreadable: set[str] = set()
    for column in numbers:
        if mark := raw.source.spelled.get(column.name):
            spelled.setdefault(mark, []).append(column.name)
            unreadable |= {text for text in _absent_texts(column) if re.search(r"\d", text)}
    marks = {text for column in texts for text in _absent_texts(column)}
    return Conversions(
        plain=[column.name for column in numbers if column.name not in raw.source.spelled],
        spelled=spelled,
        unreadable=sorted(unreadable),
        texts=[column.name for column in texts],
        marks=[mark for mark in (*MISSING_TEXT, *raw.reading.missing_codes) if mark in marks or not mark],
        merged=[column.name for column in texts if raw.source.format == "workbook" and _repeats(column)],
        accented=any(
            not level.isascii() for column in texts if column.kind == "category" for level in column.levels[0]
        ),
    )


def _repeats(column: Column) -> bool:
    return not column.absent().any() and bool((np.diff(column.levels[1]) == 0).any())


def _absent_texts(column: Column) -> set[str]:
    return set(column.texts(np.flatnonzero(column.absent())))


def _missing_codes(reading: Reading) -> dict[str, list[float]]:
    found = filter(None, map(spelling, reading.missing_codes))
    mark = reading.decimal or "."
    return {"missing_numbers": [code.value(mark if mark in code.marks else code.marks[0]) for code in found]}
