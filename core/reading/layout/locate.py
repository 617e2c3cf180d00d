"""Finding the table in a grid."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from ...base import Fix, Notice, UserError, say
from ...base.reading_options import Preview, Reading, Source
from ...base.settings import Limits
from ...table import Table
from ..cells.raw import Cells
from ..cells.spelling import tidy
from ..columns.assemble import Origin, assemble
from ..limits import check_size
from .ending import Ending
from .filler import filler_rows
from .grid import HEAD_ROWS, Body, Grid, Row
from .head import Header
from .header import find_header
from .names import first_language, fitted_names, header_names
from .unread import count_data, unread_above, unread_below

PREVIEW_FIRST, PREVIEW_LAST, PREVIEW_COLUMNS = 40, 8, 60


def locate(grid: Grid, reading: Reading, limits: Limits) -> Table:
    """The table, with where it lies. `grid.head` reaches past `reading.header_row`, if the file does."""
    header = _header(grid.head, reading)
    headings = [grid.head[at] for at in header.rows]
    sample = list(takewhile(any, grid.head[header.start : header.start + 100]))
    named, remarks = 0, list[Notice]()
    if header.main is not None:
        at = header.rows.index(header.main)
        if reading.todays_rules and reading.separator:
            headings[at], remarks = fitted_names(headings[at], sample, reading.separator)
        named = len(headings[at])
    width = max(named, _width(sample, named))
    body = grid.body(header.start, width, reading.last_row)
    rows = np.flatnonzero(~filler_rows(body, headings))
    notices = [
        *body.notices,
        *remarks,
        *(unread_above(grid.head, header, reading.todays_rules) if reading.header_row else ()),
    ]
    if reading.last_row is not None:
        end = reading.last_row - header.start
        rows = rows[rows < end]
        notices += unread_below(count_data(body.columns, end) + body.beyond, reading.last_row)
    if not len(rows):
        raise _no_rows(reading)
    if header.doubtful and header.main is not None:
        notices.append(_doubtful_names(header.main + 1))
    if header.index_names:
        notices.append(Notice(say("reading.index_names", row=str(header.rows[-1] + 1)), "reading.header_row"))
    if reading.last_row is None:
        ending = Ending(body, rows)
        second = ending.second_table()
        if second is not None:
            unread = count_data(body.columns, int(rows[second]))
            notices.append(_second_table(header.start + int(rows[second]) + 1, header.start + len(body), unread))
        rows = rows[: ending.without_notes(second or len(rows))]
    kept = slice(int(rows[0]), int(rows[-1]) + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows
    columns = body.columns if len(rows) == len(body) else [cells[kept] for cells in body.columns]
    names = _names(headings, header, columns, sample, reading.todays_rules)
    positions = [at for at, name in enumerate(names) if _is_column(name, columns[at], headings, at)]
    numbers = rows + header.start + 1
    misfits = np.flatnonzero(np.isin(rows, body.misfits)).tolist() if len(body.misfits) else []
    if misfits:
        message = say("reading.misfits", n=len(misfits), rows=[str(number) for number in numbers[misfits[:100]]])
        notices.append(Notice(message, "reading.separator", warning=True))
    found = {"header_row": 0 if header.main is None else header.main + 1, "last_row": int(numbers[-1])}
    used = reading.model_copy(update=found)
    origin = Origin(positions, numbers, body.evidence, misfits, body.abridged)
    check_size(len(rows), len(positions), limits)
    table = assemble([names[at] for at in positions], [columns[at] for at in positions], used, origin)
    places, lost = dict(zip(table.by_name, positions, strict=True)), body.abridged
    abridged = [] if lost is None else [c.name for c in table.columns if c.cells is None or places[c.name] in lost]
    gaps = np.flatnonzero(np.diff(numbers) > 1)
    source = Source(
        header_rows=tuple(at + 1 for at in header.rows),
        first_row=int(numbers[0]),
        preview=preview(grid.head, body, header.start, int(rows[-1])),
        positions=places,
        skipped_rows=tuple(map(range, (numbers[gaps] + 1).tolist(), numbers[gaps + 1].tolist())),
        abridged=frozenset(abridged),
        start=header.start,
        width=width,
        even=body.even,
    )
    return replace(table, source=source, notices=(*notices, *table.notices))


def _header(head: list[Row], reading: Reading) -> Header:
    if (reading.header_row or 0) > len(head):
        raise _no_rows(reading)
    if not any(cell.strip() for row in head for cell in row) and len(head) < HEAD_ROWS:
        raise UserError(say("reading.empty"))
    header = find_header(head, reading.header_row, reading.todays_rules)
    if reading.transpose and header.main is not None:  # a row of classes below the names is to become a column
        above = tuple(at for at in header.rows if at <= header.main)
        header = replace(header, rows=above, start=header.main + 1, index_names=0)
    if reading.last_row is not None and reading.last_row <= header.start:
        raise _no_rows(reading)
    return header


def _width(sample: list[Row], named: int) -> int:
    """The longest that rows commonly are; without names to go by, ragged rows may be any length."""
    lengths = sorted(len(row) for row in sample if len(row) > 1) or [1]
    uneven = len(set(lengths)) > 3 and not named
    return lengths[-1] if uneven else lengths[(len(lengths) - 1) // 2 if named else len(lengths) * 3 // 4]


def _names(
    headings: list[Row], header: Header, columns: list[Cells], sample: list[Row], todays_rules: bool
) -> list[str]:
    if header.main is None:
        return [""] * len(columns)
    main = header.rows.index(header.main)
    named = len(headings[main])
    longer = [row for row in sample if len(row) == named + 1]
    # R writes no name above its row names. A separator at the end of each row looks alike, but adds no values.
    if len(longer) > len(sample) / 2 and any(row[-1].strip() for row in longer):
        headings = [["", *row] for row in headings]
    if todays_rules and (count := first_language(headings)) < len(headings):
        headings, main = headings[:count], main % count
    index = [tidy(name) for name in headings[-1][: header.index_names]]
    return index + header_names(headings, main, len(columns))[len(index) :]


def _is_column(name: str, cells: Cells, headings: list[Row], at: int) -> bool:
    """Not so the margins and spacers, which have neither values nor a heading of their own."""
    if name and any(row[at].strip() for row in headings if at < len(row)):
        return True
    if cells.numbers is None and cells.texts is not None and cells.texts.null_count == len(cells):
        return False
    return not cells[:100].empty().all() or not cells.empty().all()


def preview(head: list[Row], body: Body, start: int, last: int) -> Preview:
    """The first rows, those around the start and the end of the table, and the last of the file."""
    shown = dict(enumerate(head[:PREVIEW_FIRST]))
    shown |= {at: head[at] for at in range(max(0, start - 5), min(len(head), start + 5))}
    wanted = {*range(PREVIEW_FIRST - start), *range(last - 3, last + 3), *range(len(body) - PREVIEW_LAST, len(body))}
    rows = sorted(at for at in wanted if 0 <= at < len(body))
    shown |= {start + at: row for at, row in zip(rows, body.rows(rows, PREVIEW_COLUMNS), strict=True)}
    shown |= {at: head[at] for at in shown if at < len(head)}
    width = max((at + 1 for row in shown.values() for at, cell in enumerate(row[:PREVIEW_COLUMNS]) if cell), default=0)
    return tuple((at + 1, tuple(cell[:200] for cell in (shown[at] + [""] * width)[:width])) for at in sorted(shown))


def _doubtful_names(row: int) -> Notice:
    fixes = [
        Fix(say("reading.fix.as_names"), {"reading.header_row": row}),
        Fix(say("reading.fix.no_header"), {"reading.header_row": 0}),
    ]
    return Notice(say("reading.doubtful_names", row=str(row)), "reading.header_row", fixes, warning=True)


def _second_table(row: int, end: int, unread: int) -> Notice:
    fix = Fix(say("reading.fix.end_at", row=str(end)), {"reading.last_row": end})
    return Notice(say("reading.second_table", row=str(row), n=unread), "reading.last_row", [fix], warning=True)


def _no_rows(reading: Reading) -> UserError:
    if reading.header_row is None and reading.last_row is None:
        fix = Fix(say("reading.fix.no_header"), {"reading.header_row": 0})
        return UserError(say("reading.header_only"), "reading.header_row", [fix])
    fix = Fix(say("reading.fix.automatic"), {"reading.header_row": None, "reading.last_row": None})
    return UserError(say("reading.no_rows"), "reading.last_row" if reading.last_row else "reading.header_row", [fix])
