"""The rows, the tables that describe the result, and the settings, as an Excel workbook."""

import io
import json
import re
from collections.abc import Iterator
from functools import cache
from math import isfinite
from typing import Any

import numpy as np
import pyarrow as pa

from ..analysis import Analysis, Stage, stage
from ..base import Ints, Message, Progress, UserError, arrow, say
from ..base.marks import Marks
from ..charts.segment_tables import segment_sheets
from ..charts.supplementary_tables import supplementary_sheets
from ..choose.roles import column_roles
from ..explain.segments.portraits import portraits
from ..explain.supplementary import first_axes
from ..pipeline import cell_count, embedding, idle_settings, reducer, table
from ..reading.cells.raw import EXACT_BELOW
from ..reading.cells.spelling import spelling
from ..reduce.method import Reducer
from ..table import Column, Table
from .dates import excel_date, iso_texts
from .frames import numbers_in_full
from .methods import methods_paragraph
from .recipes import settings
from .rows import result_table
from .tables import Sheet, profile_sheet, result_sheets

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767  # Excel's limits, less the header row
BLOCK_CELLS = 50_000
LONG_NUMBER = 1e11  # from which Excel shows an exponent
MOST_DECIMALS = 30
# A recipe keeps these in a form that only Dimlens reads. The rows, the headings and the methods show them.
_TOLD_ELSEWHERE = {"version", "made_on", "set_aside", *Marks.model_fields}
_FINAL_ZERO = re.compile(r"[.,]\d*0\D*$")
_UNITS = re.compile(r"[-+(▲△−\s]*([^-+(\d.,\s]*)[-+(\s]*[\d.,][\d.,'\s]*-?\s*([^-)\d\s]*)\)?\s*")


def require_fit(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise UserError(say("export.too_many_rows", rows=rows, limit=MOST_ROWS))
    if columns > MOST_COLUMNS:
        raise UserError(say("export.too_many_columns", columns=columns, limit=MOST_COLUMNS))


def _uses(analysis: Analysis) -> tuple[Any, ...]:
    require_fit(analysis[table].row_count, 0)
    return embedding, *[portraits] * analysis.recipe.clustered, analysis.recipe


def _seconds(analysis: Analysis) -> float:
    return (cell_count(analysis) + analysis[embedding].scores.size) * 5e-6


# Stages, so that a large workbook is written by a job that can be cancelled. A stage knows no language, hence two.
@stage(lambda a: (*_uses(a), "en"), _seconds)
def english_workbook(analysis: Analysis, progress: Progress) -> np.ndarray:
    return _workbook(analysis, "en", progress)


@stage(lambda a: (*_uses(a), "ja"), _seconds)
def japanese_workbook(analysis: Analysis, progress: Progress) -> np.ndarray:
    return _workbook(analysis, "ja", progress)


WORKBOOKS: dict[str, Stage[np.ndarray]] = {"en": english_workbook, "ja": japanese_workbook}


def _workbook(analysis: Analysis, language: str, progress: Progress) -> np.ndarray:
    """The file's bytes, as an array so that the cache can weigh them."""
    whole = result_table(analysis, language)
    rows = whole if len(whole.columns) <= MOST_COLUMNS else _without_measurements(analysis, whole)
    left_out = len(whole.columns) - len(rows.columns)
    require_fit(rows.row_count, len(rows.columns))
    # A cancelled job cannot tidy up, so its scratch files go where they are deleted with the table.
    scratch = analysis.cache.folder and analysis.cache.folder / analysis.dataset.id
    if scratch:
        scratch.mkdir(parents=True, exist_ok=True)
    writer = _Writer(language, reducer(analysis.recipe), str(scratch) if scratch else None)
    with writer.book:
        writer.rows("results" if left_out else "rows", rows, progress)
        for sheet in [
            *result_sheets(analysis),
            *([*segment_sheets(analysis), profile_sheet(analysis)] if analysis.recipe.clustered else []),
            *supplementary_sheets(analysis, first_axes(analysis)),
            _settings(analysis, language, left_out),
        ]:
            writer.sheet(sheet)
    return np.frombuffer(writer.file.getbuffer(), np.uint8)


def _without_measurements(analysis: Analysis, whole: Table) -> Table:
    """The label and the groups, and the results, which follow the input's columns."""
    roles = column_roles(analysis[table], analysis.recipe).values()
    kept = (column for column, role in zip(whole.columns, roles, strict=False) if role in ("label", "group"))
    return Table((*kept, *whole.columns[len(roles) :]), whole.row_count)


def _settings(analysis: Analysis, language: str, left_out: int) -> Sheet:
    def flat(path: str, value: Any) -> Iterator[list[Any]]:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from flat(f"{path}.{key}" if path else key, inner)
        elif isinstance(value, list):
            for inner in value:
                yield from flat(path, inner)
        else:
            text = value if isinstance(value, str) and value.strip() else json.dumps(value, ensure_ascii=False)
            yield [path, text[:LONGEST_TEXT]]

    unlisted = _TOLD_ELSEWHERE | idle_settings(analysis.recipe)
    rows: list[list[Any]] = [
        [say("export.head.file"), analysis.dataset.name],
        *[[say("export.head.left_out"), say("export.columns_left_out", n=left_out, limit=MOST_COLUMNS)]]
        * bool(left_out),
        [say("report.methods"), methods_paragraph(analysis, language)[:LONGEST_TEXT]],
        *flat("", {key: value for key, value in settings(analysis).items() if key not in unlisted}),
    ]
    return Sheet("settings", [say("export.head.setting"), say("export.head.value")], rows)


class _Writer:
    """Text only ever goes through `write_string`, so it cannot become a formula or a link."""

    def __init__(self, language: str, method: Reducer, scratch: str | None) -> None:
        from xlsxwriter import Workbook

        self.language, self.method, self.file = language, method, io.BytesIO()
        self.book = Workbook(self.file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        self.number_format = cache(lambda pattern: self.book.add_format({"num_format": pattern}))
        self.bold = self.book.add_format({"bold": True, "bottom": 1})
        self.wrapped = self.book.add_format({"text_wrap": True, "valign": "top"})

    def _start(self, name: str, head: list[Any]) -> Any:
        page = self.book.add_worksheet(self._worded(say(f"export.sheet.{name}")))
        page.freeze_panes(1, 0)
        for j, title in enumerate(map(self._worded, head)):
            page.set_column(j, j, min(max(len(title.encode()) + 2, 12), 40))
            self._text(page, 0, j, title, self.bold)
        return page

    def _worded(self, value: Any) -> Any:
        return self.method.worded(value).text(self.language) if isinstance(value, Message) else value

    def _text(self, page: Any, row: int, column: int, text: str, look: Any = None) -> None:
        if len(text) > LONGEST_TEXT:
            raise UserError(say("export.text_too_long", row=row, limit=LONGEST_TEXT))
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            page.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            page.write_string(row, column, text, look)

    def sheet(self, sheet: Sheet) -> None:
        require_fit(len(sheet.rows), len(sheet.head))
        page, rows = self._start(sheet.name, sheet.head), [list(map(self._worded, line)) for line in sheet.rows]
        page.set_column(0, 0, 26)
        wordy = {j for line in rows for j, cell in enumerate(line) if j and isinstance(cell, str) and len(cell) > 20}
        for j in wordy:
            page.set_column(j, j, max(40, 100 // len(wordy)))
        for i, line in enumerate(rows, 1):
            for j, value in enumerate(line):
                if isinstance(value, str):
                    self._text(page, i, j, value[:LONGEST_TEXT], self.wrapped if wordy else None)
                elif value is not None:
                    page.write_number(i, j, value, self.number_format("0.0%") if j in sheet.shares else None)
        if sheet.note:
            self._text(page, len(rows) + 2, 0, self._worded(sheet.note))

    def rows(self, name: str, rows: Table, progress: Progress) -> None:
        page = self._start(name, list(rows.by_name))
        page.autofilter(0, 0, rows.row_count, len(rows.columns) - 1)
        numeric = [numbers_in_full(column) for column in rows.columns]
        step = max(20, BLOCK_CELLS // len(rows.columns))
        for start in range(0, rows.row_count, step):
            progress(0.8 * start / rows.row_count)
            block = np.arange(start, min(start + step, rows.row_count))
            cells = [self._cells(column, block, known) for column, known in zip(rows.columns, numeric, strict=True)]
            for i, line in enumerate(zip(*cells, strict=True), start + 1):
                for j, cell in enumerate(line):
                    if isinstance(cell, float):
                        page.write_number(i, j, cell)
                    elif isinstance(cell, tuple):
                        page.write(i, j, *cell)
                    elif cell:
                        self._text(page, i, j, cell)

    def _cells(self, column: Column, rows: Ints, numeric: np.ndarray) -> list[Any]:
        """Each is a text, a number, a number or a date with the format that shows it as it was given, or None."""
        cells = None if column.cells is None else arrow.take(column.cells, rows)
        texts = [None] * len(rows) if cells is None else cells.to_pylist()
        if column.kind == "date" and column.stored != pa.string():
            dates = map(excel_date, iso_texts(cells).to_pylist())
            return [
                (date[0], self.number_format(date[1])) if date else text
                for date, text in zip(dates, texts, strict=True)
            ]
        if column.numbers is None:
            return texts
        return [
            text if not known else self._as_written(number, text) if isfinite(number) else text or str(number)
            for number, text, known in zip(column.numbers[rows].tolist(), texts, numeric[rows].tolist(), strict=True)
        ]

    def _as_written(self, number: float, text: str | None) -> Any:
        """With its unit, its final zeros, and all the digits of a long whole number."""
        digits = "0" if LONG_NUMBER <= abs(number) < EXACT_BELOW and number.is_integer() else "General"
        before = after = ""
        if text and text.strip("-.0123456789") and (units := _UNITS.fullmatch(text)):
            before, after = ("".join(f"\\{sign}" for sign in unit) for unit in units.groups())
        if text and (decimals := _decimals_to_final_zero(number, text)):
            digits = "0." + "0" * min(decimals, MOST_DECIMALS)
        pattern = before + digits + after
        return number if pattern == "General" else (number, self.number_format(pattern))


def _decimals_to_final_zero(number: float, text: str) -> int:
    """2 for 1.10; 0 for 1.1, and for 1,200 where that is over a thousand."""
    found = spelling(text) if _FINAL_ZERO.search(text) else None
    if found is None or found.exponent:
        return 0
    return next((len(found.digits.partition(mark)[2]) for mark in found.marks if found.value(mark) == number), 0)
