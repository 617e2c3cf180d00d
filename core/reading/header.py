"""Where the table starts: which of the first rows are notes, which name the columns, and which are data."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from statistics import median

from .grid import Row
from .spelling import Sort, sort_of, spelling

JUDGED_COLUMNS = 120
MOST_HEADER_ROWS = 10
YEARS = range(1800, 2101)
_BOUND = re.compile(r"[<>≤≥＜＞]=?\s*[\d.,]+")
_UNIT = re.compile(
    r"[(\[{（［【].*|[%‰°℃$€£¥]\w?|[千万億]?[円人個件点歳]|([kmcµμnd]?([gmsLlVWN]|mol|Hz|Pa)|h|min)[23²³]?(/\w+)?"
    r"|pp[mb]|hPa|kcal|USD|EUR|years?|days?|[Uu]nits?|単位"
)


@dataclass(frozen=True)
class Header:
    """Positions count from 0."""

    rows: tuple[int, ...]  # every row of the header, top down
    main: int | None  # the one with the names
    start: int  # the first data row
    doubtful: bool = False  # the names are numbers that could as well be data


def judged(row: Row) -> list[Sort]:
    """What each of a row's first cells is. A detection limit such as <0.5 stands where a number would."""
    cells = [cell.strip() for cell in row[:JUDGED_COLUMNS]]
    sorts: list[Sort] = ["number" if _BOUND.fullmatch(cell) else sort_of(cell) for cell in cells]
    if "number" not in sorts:  # on its own among words, such a mark is a name: an axis, or an element
        for mark in ("x", "X", "Na", "Nd"):
            if cells.count(mark) == 1 or (mark in cells and "y" in cells):
                sorts = ["words" if cell == mark else sort for cell, sort in zip(cells, sorts, strict=True)]
    return sorts


def find_header(head: list[Row], header_row: int | None) -> Header:
    """`header_row` counts from 1; 0 means that there is none, and None that it is to be found."""
    found = _Rows(head).header()
    if header_row is None:
        return found
    if header_row == 0:
        return Header((), None, found.start if found.main is None else found.main)
    main = header_row - 1
    if main in found.rows:
        return replace(found, main=main, doubtful=False)
    below = _Rows([[]] * main + head[main:])
    return Header((main,), main, below.first_data_after(main))


class _Rows:
    """The first rows, judged by the columns that hold values further down."""

    def __init__(self, head: list[Row]) -> None:
        self.head = head
        self.sorts = [judged(row) for row in head]
        self.filled = [len(sorts) - sorts.count("empty") for sorts in self.sorts]
        self.used = [at for at, count in enumerate(self.filled) if count]
        rows = [at for at in self.used if not self.is_comment(at)] or self.used
        wide = [at for at in rows if self.filled[at] > 1] or rows
        valued = [at for at in wide if {"number", "date"} & set(self.sorts[at])]
        if len(valued) < len(wide) / 10:
            valued = wide
        self.usual = median(self.filled[at] for at in valued) if valued else 0
        self.left = min((next(c for c, sort in enumerate(self.sorts[at]) if sort != "empty") for at in wide), default=0)
        tally = Counter((column, sort) for at in valued for column, sort in enumerate(self.sorts[at]))
        self.values: dict[int, Sort] = {}
        for column in range(JUDGED_COLUMNS):
            numbers, dates, words = (tally[column, sort] for sort in ("number", "date", "words"))
            if max(numbers, dates) >= max(words, 1):
                self.values[column] = "number" if numbers >= dates else "date"

    def is_comment(self, at: int) -> bool:
        return bool(self.head[at]) and self.head[at][0].startswith(("#", "//", "% ")) and self.sorts[at][0] == "words"

    def _in_value_columns(self, at: int) -> tuple[int, list[str]]:
        """How many cells hold the value their column expects, and the cells that hold something else."""
        cells = [
            (self.sorts[at][c], sort, self.head[at][c]) for c, sort in self.values.items() if c < len(self.sorts[at])
        ]
        others = [cell for found, sort, cell in cells if found not in (sort, "empty", "missing")]
        return sum(found == sort for found, sort, _ in cells), others

    def is_data(self, at: int) -> bool:
        values, others = self._in_value_columns(at)
        return values > 0 and values >= len(others) and not self.is_comment(at)

    def is_names(self, at: int) -> bool:
        values, others = self._in_value_columns(at)
        return len(others) > max(values, len(self.values) / 2) and self.filled[at] >= min(2, self.usual - 1)

    def header(self) -> Header:
        data = [
            at for at in self.used if self.is_data(at) and self.filled[at] >= max(self.usual / 2, min(self.usual, 2))
        ]
        if not data:
            return self._header_of_words()
        data = self._without_details(data)
        numbered: list[int] = []
        while len(data) > 1 and self._names_are_numbers(data[0], data[1:21]):
            if numbered and (len(numbered) > 2 or not _are_years(self._numbers(data[0]))):
                break
            numbered.append(data.pop(0))
        above = [at for at in self.used if at < data[0]]
        named = [at for at in above if at in numbered or self.is_names(at)]
        named = named or [at for at in above[-3:] if self.filled[at] > 1 and self._in_value_columns(at)[1]]
        named = [at for at in named if not self.is_comment(at)] or named[-1:]
        while len(named) > 1 and self._is_wordy_data(named[-1]):
            named.pop()
        if not named:
            start = data[0]
            while start and self.filled[start - 1] > 1 and not self.is_comment(start - 1):
                start -= 1
            return Header((), None, start)
        top, start = named[-1], self.first_data_after(named[-1])
        while top and named[-1] - top < MOST_HEADER_ROWS and self._heads_columns(top - 1):
            top -= 1
        rows = tuple(at for at in range(top, min(start, len(self.head))) if self.filled[at])
        main = self._main([at for at in rows if at in named] or [named[-1]])
        return Header(rows, main, start, main in numbered and self._could_be_data(main, data))

    def _could_be_data(self, at: int, data: list[int]) -> bool:
        below = {number for row in data[:50] for number in self._numbers(row)}
        numbers = self._numbers(at)
        alike = all(map(float.is_integer, below)) and min(below, default=0) <= min(numbers) <= max(below, default=0)
        return alike and len(numbers) < 8 and not self._in_value_columns(at)[1] and self.filled[at] >= self.usual

    def first_data_after(self, names: int) -> int:
        """Past the rows of units or sub-headings below the names."""
        start = names + 1
        for at in range(start, min(start + MOST_HEADER_ROWS, len(self.head))):
            values, others = self._in_value_columns(at)
            if values or (others and self._is_wordy_data(at)):
                break
            deep = names > 1 and all(self.filled[names - 2 : at + 1])
            if others or (deep and self._is_unlabelled_heading(at)) or self._has_no_units(at):
                start = at + 1
        while start < len(self.head) - 1 and not self.filled[start]:
            start += 1
        return start

    def _has_no_units(self, at: int) -> bool:
        """A row of units that are all dashes, with no name of its own."""
        named = any(sort != "empty" for c, sort in enumerate(self.sorts[at]) if c not in self.values)
        dashes = {cell.strip() for cell in self.head[at]} - {""} == {"-"}
        return dashes and not named and self.sorts[at][self.left : self.left + 1] == ["empty"]

    def _is_unlabelled_heading(self, at: int) -> bool:
        """Words with neither a name to their left nor values to their right, in a table that is mostly values."""
        sorts = self.sorts[at]
        return (
            sorts[self.left : self.left + 1] == ["empty"]
            and "missing" not in sorts
            and 2 * len(self.values) > self.usual
        )

    def _is_wordy_data(self, at: int) -> bool:
        """A named row with one word, such as "absent", in place of each value."""
        others = set(self._in_value_columns(at)[1])
        name = self.head[at][self.left].strip() if self.left < len(self.head[at]) else ""
        if len(others) != 1 or not name or name in others or self.left in self.values:
            return False
        return not any(_UNIT.fullmatch(cell.strip()) for cell in (*others, name) if len(cell) > 1 or cell != name)

    def _heads_columns(self, at: int) -> bool:
        """Whether a row just above the names belongs to the header, as a title in the first column does not."""
        titled = self.filled[at] == 1 and "empty" not in self.sorts[at][self.left : self.left + 1]
        return self.filled[at] > 0 and not titled and not self.is_comment(at)

    def _without_details(self, data: list[int]) -> list[int]:
        """Past lines such as "Sample rate, 100" that stand above the names."""
        for at in self.used:
            count = bisect_left(data, at)
            if not 0 < count < len(data):
                continue
            widest, after = max(self.filled[row] for row in data[:count]), len(data) - count
            if widest > 2 and count > 3:
                break
            years = len(numbers := self._numbers(at)) > 1 and _are_years(numbers)
            apart = not self.filled[at - 1] and widest <= 2 and count < min(after, 40)
            narrower = widest == 2 < self.filled[at] or (widest < self.filled[at] - 1 and not years)
            names = self.is_names(at) or (years and not self.filled[at - 1])
            if names and (apart or (narrower and count <= 2 * after)):
                return data[count:]
        return data

    def _numbers(self, at: int) -> list[float]:
        cells = (
            spelling(self.head[at][c]) for c, sort in enumerate(self.sorts[at]) if c in self.values and sort == "number"
        )
        return [found.value(found.marks[0]) for found in cells if found]

    def _names_are_numbers(self, at: int, below: list[int]) -> bool:
        """Years, wavelengths or 0, 1, 2 as names, which the rows below do not resemble."""
        numbers, later = self._numbers(at), [self._numbers(row) for row in below]
        if not numbers:
            return False
        years = _are_years(numbers) and sum(map(_are_years, later)) <= len(later) / 5
        previous = next((row for row in reversed(self.used) if row < at and not self.is_comment(row)), None)
        if previous is not None and (self.is_names(previous) or self._is_partly_names(previous, at)):
            names = self._in_value_columns(previous)[1]
            if len(set(names)) == len(self.values) or at - previous > 1:  # names enough: more must be plain to see
                unlabelled = self.sorts[at][self.left] == "empty" or self.is_names(min(at + 1, len(self.head) - 1))
                return years and len(numbers) > 1 and unlabelled
            return years
        adjoining = takewhile(self.filled.__getitem__, range(at - 1, -1, -1))
        if not years and any(self.is_names(row) and self.filled[row] >= self.filled[at] - 1 for row in adjoining):
            return False
        if years and (len(numbers) > 1 or len(self.values) == 1 or self._in_value_columns(at)[1]):
            return True
        if self._in_value_columns(at)[1] and not any(self._in_value_columns(row)[1] for row in below):
            return True
        return _is_scale(numbers, later) and sum(_is_scale(row, later) for row in later) <= len(later) / 5

    def _is_partly_names(self, at: int, below: int) -> bool:
        values, others = self._in_value_columns(at)
        return at + 1 == below and self.filled[at] >= self.filled[below] - 1 and bool(others) and not values

    def _main(self, rows: list[int]) -> int:
        """The row that tells most columns apart; of equals the lowest, unless it holds units."""

        def merit(at: int) -> tuple[bool, int, int]:
            cells = [cell.strip() for cell in self.head[at] if cell.strip()]
            units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells[:JUDGED_COLUMNS]) >= self.filled[at] / 2
            return not (units and at != rows[0]), len(set(cells)), at

        return max(rows, key=merit)

    def _header_of_words(self) -> Header:
        """With no values to go by, the first full row names the columns unless its cells recur below."""
        widest = max(self.filled, default=0)
        full = [at for at in self.used if self.filled[at] > widest / 2 and not self.is_comment(at)] or self.used or [0]
        first, below = full[0], [self.head[at] for at in full[1:]]
        cells = self.head[first][:JUDGED_COLUMNS] if self.head else []
        recurring = sum(any(row[c : c + 1] == [cell] for row in below) for c, cell in enumerate(cells) if cell)
        if recurring > len(cells) / 2 and cells not in (row[:JUDGED_COLUMNS] for row in below):
            return Header((), None, first)
        return Header((first,), first, first + 1)


def _are_years(numbers: list[float]) -> bool:
    return bool(numbers) and all(number.is_integer() and int(number) in YEARS for number in numbers)


def _is_scale(numbers: list[float], below: list[list[float]]) -> bool:
    """Rising or falling steadily: evenly, or far above the values, or over too many columns for chance."""
    steps = [after - before for before, after in pairwise(numbers)]
    if not steps or not (min(steps) > 0 or max(steps) < 0):
        return False
    even = max(steps) - min(steps) < 1e-6 * abs(steps[0])
    far = len(numbers) >= 3 and all(10 * abs(value) < min(numbers) for row in below for value in row)
    return len(numbers) >= 10 or far or (even and (len(numbers) >= 4 or (numbers[0] in (0, 1) and steps[0] == 1)))
