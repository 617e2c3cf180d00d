"""A header is found by where numbers and words stand. This checks it against what the words say."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

from ..cells.answers import answer
from ..cells.conventions import is_decorated
from .head import JUDGED_COLUMNS, UNIT, Head, Header
from .numeric_names import are_years

COMPARED_ROWS = 100
_NO_VALUE = re.compile(
    r"abs(ent)?|ill|sick|excused|exempt|withdrawn?|pending|tb[adc]|dn[fsq]|dq|error|fail(ed)?|lost|broken|closed|refused"
    r"|(not|no) (tested|measured|done|taken|available|data|sample|result|show)"
    r"|欠席|欠測|未受験|未測定|未実施|棄権|失格|病欠|休み?",
    re.IGNORECASE,
)
_CODE = re.compile(r"[#A-Za-z_]{1,6}\d[\w.\[\]]*", re.ASCII)


def reconsidered(head: Head, header: Header) -> Header:
    if header.start >= len(head.rows) - 1:
        return header
    if header.main is None:
        if not _names_words(head, header.start):
            return header
        header = Header((header.start,), header.start, header.start + 1)
    while len(header.rows) > 1 and not header.index_names and _is_data(head, header.rows[-1], header):
        *rows, start = header.rows
        header = Header(tuple(rows), min(header.main or 0, rows[-1]), start)
    while header.start < len(head.rows) - 1 and (
        _heads_answers(head, header.start) or _has_only_dashes(head, header.start)
    ):
        header = replace(header, rows=(*header.rows, header.start), start=header.start + 1)
    if _is_import_ids(head, header.rows[0]):  # a blank row has cut it off from the names
        above = [at for at in head.used if at < header.rows[0] and head.filled[at] == head.filled[header.rows[0]]]
        header = replace(header, rows=(*above, *header.rows))
    return replace(header, main=_most_readable(head, header))


def _cells(head: Head, at: int) -> list[str]:
    return [cell.strip() for cell in head.rows[at][:JUDGED_COLUMNS]]


def _below(head: Head, at: int, column: int) -> list[str]:
    rows = head.rows[at + 1 : at + 1 + COMPARED_ROWS]
    return [cell for row in rows if column < len(row) and (cell := row[column].strip())]


def _has_only_dashes(head: Head, at: int) -> bool:
    """For units, under numbers and not under words. Among numbers alone they may as well be a row of gaps."""
    filled = {column: cell for column, cell in enumerate(_cells(head, at)) if cell}
    return set(filled.values()) == {"-"} and filled.keys() <= head.values.keys() and len(head.values) < head.usual


def _names_words(head: Head, at: int) -> bool:
    """Whether a first row with no words over numbers is names all the same."""
    if head.value_count(at) or not head.filled[at]:
        return False
    if head.values:  # pandas leaves its index unnamed
        return set(head.values) == {0} and head.sorts[at][0] == "empty" and "empty" not in head.sorts[at][1:]
    columns = [(cell, _below(head, at, column)) for column, cell in enumerate(_cells(head, at))]
    strangers = sum(cell not in below and len(set(below)) < len(below) / 10 for cell, below in columns)
    return strangers > max(1, len(columns) / 5)


def _is_data(head: Head, at: int, header: Header) -> bool:
    """Whether the header's last row is in truth the first of the data."""
    cells, others = _cells(head, at), [cell.strip() for cell in head.non_values(at)]
    if (
        head.is_unlabelled(at)
        or head.filled[at] < 2
        or (not head.is_names(header.rows[0]) and not head.numbers(header.rows[0]))
    ):
        return False
    if any(UNIT.fullmatch(cell) and not is_decorated(cell) for cell in others):
        return False
    names = _below(head, at, head.left)[:10]
    if (
        _pattern(cells[head.left])
        and sum(_pattern(name) == _pattern(cells[head.left]) for name in names) > len(names) / 2
    ):
        return True
    if numbers := head.numbers(at):  # years below years, in no order
        return (
            not others and are_years(numbers) and are_years(head.numbers(header.rows[0])) and numbers != sorted(numbers)
        )
    words = {cell for column in head.values for cell in _below(head, at, column)}
    no_values = (
        cell in words or _NO_VALUE.fullmatch(cell) or is_decorated(cell) or answer(cell).absent for cell in others
    )
    return (
        bool(others)
        and all(no_values)
        and not any(re.fullmatch(r"\d+[-–~〜年月].*|.*[歳代]\w*", cell) for cell in others)
    )


def _pattern(name: str) -> str:
    """P00 and P01 have one in common, as do Site A and Site B."""
    pattern = re.sub(r"\d+|(?<=[ _-])[A-Z]$", "#", name)
    return pattern if pattern != name else ""


def _is_import_ids(head: Head, at: int) -> bool:
    """The last of Qualtrics's header rows."""
    return head.filled[at] > 0 and all(cell.startswith('{"ImportId"') for cell in _cells(head, at) if cell)


def _heads_answers(head: Head, at: int) -> bool:
    """Survey tools put the questions, and their own codes, below the names."""
    if _is_import_ids(head, at):
        return True
    read, votes = cache(answer), Counter[bool]()
    for column, cell in enumerate(_cells(head, at)):
        below = _below(head, at, column) if head.sorts[at][column] == "words" else []
        if 0 < len(set(below)) <= min(15, len(below) / 2) and cell not in below:
            on_scale = sum(bool(read(one).ranks) for one in below) > len(below) / 2
            votes[
                on_scale
                and not (read(cell).ranks or read(cell).absent or (read(cell).number in range(12) and len(cell) < 3))
            ] += 1
        elif below and cell in below:
            votes[False] += 1
    return votes[True] >= max(2, votes[False])


def _most_readable(head: Head, header: Header) -> int | None:
    """Words name a column better than codes do, even where a few of them repeat."""

    def coded(at: int) -> bool:
        cells = [cell for cell in _cells(head, at) if cell]
        return sum(bool(_CODE.fullmatch(cell)) or cell.startswith('{"') for cell in cells) > len(cells) / 3

    def readable(at: int) -> bool:
        cells = [cell for cell, sort in zip(_cells(head, at), head.sorts[at], strict=True) if sort == "words"]
        names = {cell for cell in cells if not UNIT.fullmatch(cell)}
        return not coded(at) and len(names) > 0.7 * head.filled[header.main or 0]

    if header.main is None or not coded(header.main):
        return header.main
    return next((at for at in reversed(header.rows) if readable(at)), header.main)
