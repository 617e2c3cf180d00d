"""Where the table starts: which of the first rows are notes, which name the columns, and which are data."""

from bisect import bisect_left
from dataclasses import replace

from .grid import Row
from .head import JUDGED_COLUMNS, UNIT, Head, Header
from .numeric_names import are_years, could_be_data, names_are_numbers
from .second_look import reconsidered

MOST_HEADER_ROWS = 10
MOST_NUMERIC_ROWS = 3  # years above quarters above months; more rows of years are data
COMPARED_ROWS = 20  # enough to show what a row of data looks like
MOST_WIDE_SETTINGS = 3  # more lines than this, with more than a name and a value, are the table itself
MOST_SETTINGS = 40  # a longer list of names and values is a table of two columns


def find_header(rows: list[Row], header_row: int | None, todays_rules: bool) -> Header:
    """`header_row` counts from 1; 0 means that there is none, and None that it is to be found."""
    head = Head(rows)
    found = reconsidered(head, _likeliest(head)) if todays_rules else _likeliest(head)
    if header_row is None:
        return found
    if header_row == 0:
        return Header((), None, found.start if found.main is None else found.main)
    main = header_row - 1
    if main in found.rows:
        return replace(found, main=main, doubtful=False)
    head = Head([[]] * main + rows[main:])
    start = _first_data_after(head, main)
    if todays_rules:
        start = reconsidered(head, Header(tuple(range(main, start)), main, start)).start
    return Header((main,), main, start)


def _likeliest(head: Head) -> Header:
    half_a_row = max(head.usual / 2, min(head.usual, 2))
    data = [at for at in head.used if head.is_data(at) and head.filled[at] >= half_a_row]
    if not data:
        return _header_of_words(head)
    numeric, data = _split_numeric_names(head, _without_settings(head, data))
    named = _rows_of_names(head, numeric, data[0])
    if not named:
        start = data[0]
        while start and head.filled[start - 1] > 1 and not head.is_comment(start - 1):
            start -= 1
        return Header((), None, start)
    top, start = named[-1], _first_data_after(head, named[-1])
    while top and named[-1] - top < MOST_HEADER_ROWS and _heads_columns(head, top - 1):
        top -= 1
    if index_names := _index_names(head, top, named[-1] + 1):
        start = named[-1] + 2
    rows = tuple(at for at in range(top, min(start, len(head.rows))) if head.filled[at])
    main = _main(head, [at for at in rows if at in named] or [named[-1]])
    return Header(rows, main, start, main in numeric and could_be_data(head, main, data), index_names)


def _split_numeric_names(head: Head, rows: list[int]) -> tuple[list[int], list[int]]:
    """The leading rows whose numbers are names, and the data. Only years may follow the first such row."""
    count = 0
    while count < min(len(rows) - 1, MOST_NUMERIC_ROWS):
        at, below = rows[count], rows[count + 1 :][:COMPARED_ROWS]
        if not names_are_numbers(head, at, below) or (count and not are_years(head.numbers(at))):
            break
        count += 1
    return rows[:count], rows[count:]


def _rows_of_names(head: Head, numeric: list[int], first_data: int) -> list[int]:
    """Failing full rows of names, those just above the data with any word over a value. A comment is a last resort."""
    above = [at for at in head.used if at < first_data]
    named = [at for at in above if at in numeric or head.is_names(at)]
    named = named or [at for at in above[-3:] if head.filled[at] > 1 and head.non_values(at)]
    named = [at for at in named if not head.is_comment(at)] or named[-1:]
    while len(named) > 1 and _is_wordy_data(head, named[-1]):
        named.pop()
    return named


def _index_names(head: Head, top: int, at: int) -> int:
    """How many names row `at` holds, if it is the one that pandas writes for the index below several levels."""
    if top or not 1 < at < len(head.rows) - 1:
        return 0
    count = head.filled[at]
    only_names = set(head.sorts[at][:count]) == {"words"}
    recurs = any(0 < filled <= count for filled in head.filled[at + 1 :])  # as sections or rows without values do
    if not only_names or recurs:
        return 0
    # Above it, every level has a name of its own or none has, and the first level groups the columns.
    level_names = {count - sorts[:count].count("empty") for sorts in head.sorts[:at]}
    groups = head.rows[0][count:]
    grouped = len(set(groups) - {""}) < len(groups)
    return count if level_names in ({0}, {1}) and grouped else 0


def _first_data_after(head: Head, names: int) -> int:
    """Past the rows of units or sub-headings below the names."""
    start = names + 1
    for at in range(start, min(start + MOST_HEADER_ROWS, len(head.rows))):
        others = head.non_values(at)
        if head.value_count(at) or (others and _is_wordy_data(head, at)):
            break
        several_levels = names > 1 and all(head.filled[names - 2 : at + 1])
        if others or (several_levels and _is_unlabelled_heading(head, at)) or _has_no_units(head, at):
            start = at + 1
    while start < len(head.rows) - 1 and not head.filled[start]:
        start += 1
    return start


def _has_no_units(head: Head, at: int) -> bool:
    """A row of units that are all dashes, with no name of its own."""
    named = any(sort != "empty" for c, sort in enumerate(head.sorts[at]) if c not in head.values)
    dashes = {cell.strip() for cell in head.rows[at]} - {""} == {"-"}
    return dashes and not named and head.is_unlabelled(at)


def _is_unlabelled_heading(head: Head, at: int) -> bool:
    """Words with neither a name to their left nor values to their right, in a table that is mostly values."""
    return head.is_unlabelled(at) and "missing" not in head.sorts[at] and len(head.values) > head.usual / 2


def _is_wordy_data(head: Head, at: int) -> bool:
    """A named row with one word, such as "absent", in place of each value."""
    others = set(head.non_values(at))
    name = head.rows[at][head.left].strip() if head.left < len(head.rows[at]) else ""
    if len(others) != 1 or not name or name in others or head.left in head.values:
        return False
    return not any(UNIT.fullmatch(cell.strip()) for cell in (*others, name) if len(cell) > 1 or cell != name)


def _heads_columns(head: Head, at: int) -> bool:
    """Whether a row just above the names belongs to the header, as a title in the first column does not."""
    titled = head.filled[at] == 1 and not head.is_unlabelled(at)
    return head.filled[at] > 0 and not titled and not head.is_comment(at)


def _without_settings(head: Head, data: list[int]) -> list[int]:
    """Past lines such as "Sample rate, 100" that stand above the names."""
    for at in head.used:
        count = bisect_left(data, at)
        if not 0 < count < len(data):
            continue
        widest, after = max(head.filled[row] for row in data[:count]), len(data) - count
        if widest > 2 and count > MOST_WIDE_SETTINGS:
            break
        if _ends_settings(head, at, widest, count, after):
            return data[count:]
    return data


def _ends_settings(head: Head, at: int, widest: int, above: int, below: int) -> bool:
    """Whether row `at` holds names, and the lines of values `above` it are set apart or narrower than its table."""
    years = len(numbers := head.numbers(at)) > 1 and are_years(numbers)
    after_blank = not head.filled[at - 1]
    names = head.is_names(at) or (years and after_blank)
    set_apart = after_blank and widest <= 2 and above < min(below, MOST_SETTINGS)
    narrower = widest == 2 < head.filled[at] or (widest < head.filled[at] - 1 and not years)
    return names and (set_apart or (narrower and above <= 2 * below))


def _main(head: Head, rows: list[int]) -> int:
    """The row that tells most columns apart; of equals the lowest, unless it holds units."""

    def merit(at: int) -> tuple[bool, int, int]:
        cells = [cell.strip() for cell in head.rows[at] if cell.strip()]
        units = sum(bool(UNIT.fullmatch(cell)) for cell in cells[:JUDGED_COLUMNS]) >= head.filled[at] / 2
        return not (units and at != rows[0]), len(set(cells)), at

    return max(rows, key=merit)


def _header_of_words(head: Head) -> Header:
    """With no values to go by, the first full row names the columns unless its cells recur below."""
    widest = max(head.filled, default=0)
    full = [at for at in head.used if head.filled[at] > widest / 2 and not head.is_comment(at)] or head.used or [0]
    first, below = full[0], [head.rows[at] for at in full[1:]]
    cells = head.rows[first][:JUDGED_COLUMNS] if head.rows else []
    recurring = sum(any(row[c : c + 1] == [cell] for row in below) for c, cell in enumerate(cells) if cell)
    if recurring > len(cells) / 2 and cells not in (row[:JUDGED_COLUMNS] for row in below):
        return Header((), None, first)
    return Header((first,), first, first + 1)
