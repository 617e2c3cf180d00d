"""Rows that sum up the others."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...base import Floats, Ints, Mask, arrow
from ..cells.spelling import to_ascii
from .kinds import Typed

# These name nothing but a total. The others may be a firm or a rating, so the numbers have to bear them out.
_CERTAIN = (
    r"grand ?totals?|sub-?totals?|total g[eé]n[eé]ral|gesamtergebnis|insgesamt|合計|総計|総数"
    r"|小計|計|全国|全国計|全国平均|全体|合计|总计|합계|итого|всего"
)
_TOTAL = r"totals?|totale|totaal|sum|summe|gesamt|all|overall|world|ensemble|national|mean|average|avg|平均値?"
TOTAL_WORDS = f"{_CERTAIN}|{_TOTAL}"
_STATISTIC = (
    r"median|min(imum)?|max(imum)?|sd|std|stdev|std\.? dev\.?|standard deviation|variance|count|n"
    r"|中央値|最[大小]値?|標準偏差|分散"
)
_CANDIDATE = (
    rf"(?i)^[\s\pZ\pP]*(({TOTAL_WORDS})([\s\pZ\pP]|$)|[合総小全平][\s\pZ]+[計数国体均])"
    r"|(total|計|平均)[\s\pZ\pP]*$"
)
_HINT = re.compile(rf"(?i){TOTAL_WORDS}|[合総小全平]")  # in every candidate
FEW_TEXTS = 200  # Python searches these sooner than Arrow compiles its pattern
_SUMMARY = r"(?i)^\W*(summary|aggregates?|regional (summar|averag|total|aggregat)\w+|memo(randum)? items?|再掲|地域別)"
LABEL_COLUMNS = 4
CHECKED_COLUMNS = 40
CLOSING_ROWS = 10  # room for a total, a mean and the usual statistics
FEW_ROWS = 3  # more rows named "All" or "Average" than this are likelier a category
ROUNDING = 0.005  # how far a published total may lie from the sum of its rounded parts
NEARLY_ALL = 0.9  # of the others' sum; a total is larger still where the table lists only some of its parts
MOSTLY = 0.6
CENTRAL = 0.5  # standard deviations from the mean, within which a weighted average falls


def total_rows(columns: Sequence[Typed], count: int, todays_rules: bool) -> Ints:
    labels = [typed for typed in columns if typed.column.numbers is None or len(typed.unreadable)][:LABEL_COLUMNS]
    values = [typed.column.numbers for typed in columns if typed.column.numbers is not None and not typed.code]
    if count < 3 or not values:
        return np.empty(0, int)
    values = values[:CHECKED_COLUMNS]
    total = np.zeros(count, bool)
    for typed in labels:
        rows, texts = _candidates(typed)
        closing = _statistics(typed, count)
        if 0 < len(rows) <= max(2, count / 2):
            rare = len(rows) <= max(2, count / 4)
            certain, bare = _spelled(_CERTAIN, texts) & rare, _spelled(_TOTAL, texts)
            borne_out = _borne_out(rows, bare, values, closing) & ~(todays_rules & _are_mostly_zero(rows, values))
            total[rows[certain | borne_out]] = True
        # Medians and extremes count only in a closing block that has a total or a mean.
        if total[closing].any():
            total[closing] = True
    last_is_unnamed = not labels or labels[0].column.absent()[-1]
    if not total.any() and last_is_unnamed and _is_sum(values, bool(labels)):
        total[-1] = True
    return np.empty(0, int) if total.all() else np.flatnonzero(total)


def summary_rows(columns: Sequence[Typed], count: int) -> Ints:
    """A closing block under a heading such as "Summary indicators", which has no values of its own."""
    values = [typed.column.numbers for typed in columns if typed.column.numbers is not None][:CHECKED_COLUMNS]
    label = next((typed.column for typed in columns if typed.column.kind == "text"), None)
    rows = np.arange(max(count * 2 // 3, count - 100), count)
    if label is not None and values:
        for row in rows[arrow.matching(arrow.take(label.cells, rows), _SUMMARY)]:
            if row < count - 1 and all(np.isnan(numbers[row]) for numbers in values):
                return np.arange(row, count)
    return np.empty(0, int)


def _spelled(pattern: str, keys: list[str]) -> Mask:
    return np.array([bool(re.fullmatch(pattern, key)) for key in keys], bool)


def _key(text: str) -> str:
    text = re.sub(r"\s*\(.*\)$", "", to_ascii(text)).strip(" :*.()[]【】").lower()
    return text if text.isascii() else re.sub(r"(?<=[^a-zé]) +", "", text)


def _are_candidates(texts: pa.Array) -> Mask:
    if len(texts) <= FEW_TEXTS and not _HINT.search(" ".join(filter(None, texts.to_pylist()))):
        return np.zeros(len(texts), bool)
    return arrow.matching(texts, _CANDIDATE)


def _candidates(typed: Typed) -> tuple[Ints, list[str]]:
    column = typed.column
    if column.numbers is not None:
        rows = typed.unreadable
        rows = rows[_are_candidates(arrow.take(column.cells, rows))]
    elif column.kind == "category":
        names, codes = column.levels
        rows = np.flatnonzero(np.append(_are_candidates(arrow.strings(names)), False)[codes])
    else:
        rows = np.flatnonzero(_are_candidates(column.cells))
    texts = column.texts(rows)
    keys = {text: _key(text) for text in set(texts)}
    return rows, [keys[text] for text in texts]


def _statistics(typed: Typed, count: int) -> Ints:
    """The closing rows that are named for statistics."""
    rows = np.arange(max(2, count - CLOSING_ROWS), count)
    named = _spelled(f"{TOTAL_WORDS}|{_STATISTIC}", [_key(text) for text in typed.column.texts(rows)])
    return rows[np.logical_and.accumulate(named[::-1])[::-1]]


def _borne_out(rows: Ints, bare: Mask, values: list[Floats], closing: Ints) -> Mask:
    """Which `rows` the numbers show to be totals. Less is asked of a `bare` name, such as "Total" alone."""
    present, sums, large, central = _votes(rows, values, closing)
    adds_up = (sums > 0) & (sums >= present / np.where(bare, 4, 2))  # columns of rates and shares do not add up
    if len(rows) > FEW_ROWS and adds_up.mean() < 0.5:  # among many ratings called "average", one adds up by chance
        adds_up[:] = False
    stands_alone = bare & (len(rows) <= FEW_ROWS) & (present > 0)
    dwarfs_the_rest = large >= present / 2
    at_edge = (rows == 0) | np.isin(rows, closing)
    totals_or_averages = large + central >= 0.8 * present
    return adds_up | (stands_alone & (dwarfs_the_rest | (at_edge & totals_or_averages)))


def _are_mostly_zero(rows: Ints, values: list[Floats]) -> Mask:
    """Among sparse counts, a row's few ones match a sum by chance. A total has something in most columns."""
    return (
        np.mean([numbers[rows] == 0 for numbers in values if (numbers > 0).any()] or [np.zeros(len(rows))], axis=0)
        > MOSTLY
    )


def _votes(rows: Ints, values: list[Floats], closing: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """For each of `rows`, four counts of columns.

    Those where it has a value; where that is the sum of all ordinary rows, or of those up to the next of `rows` on
    either side; where it is nearly the whole sum or more; and where it is near their mean.
    """
    count = len(values[0])
    ordinary = np.ones(count, bool)
    ordinary[rows] = ordinary[closing] = False
    edges = np.concatenate([[0], rows, [count]])
    sizes = np.diff(np.append(0, np.cumsum(ordinary))[edges])
    present, sums, large, central = np.zeros((4, len(rows)))
    with np.errstate(all="ignore"):
        for numbers in values:
            usable = ordinary & np.isfinite(numbers)
            own, others = numbers[rows], numbers[usable]
            if len(others) < 2 or others.min() == others.max():
                continue
            blocks = np.diff(np.append(0, np.cumsum(np.where(usable, numbers, 0)))[edges])
            blocks[sizes < 2] = np.nan
            targets = np.array([blocks[:-1], blocks[1:], np.full(len(rows), others.sum())])
            present += np.isfinite(own) & (own != 0)
            sums += (np.abs(own - targets) < ROUNDING * np.abs(own)).any(axis=0)
            large += (own > NEARLY_ALL * others.sum()) & (others.min() >= 0) & (len(others) > 4)
            central += np.abs(own - others.mean()) < CENTRAL * others.std()
    return present, sums, large, central


def _is_sum(values: list[Floats], has_labels: bool) -> bool:
    """Whether the last row, which has no name, is the sum of the others."""
    filled = [numbers for numbers in values if np.isfinite(numbers[-1]) and numbers[-1] != 0]
    with np.errstate(all="ignore"):
        # The cheap comparison with the row above spares most columns a pass over every row.
        exact = sum(
            abs(numbers[-1]) > abs(np.nan_to_num(numbers[-2]))
            and abs(_sum(numbers[:-1]) - numbers[-1]) < 1e-6 * abs(numbers[-1])
            for numbers in filled
        )
    # A name left blank is a sign in itself. A table without names needs more to rule out chance.
    fewest_columns, fewest_rows = (1, 4) if has_labels else (2, 6)
    return exact >= max(len(filled) / 2, fewest_columns) and len(values[0]) >= fewest_rows


def _sum(numbers: Floats) -> float:
    """`nansum` copies the column, and most have no gaps."""
    return float(np.nansum(numbers) if np.isnan(total := numbers.sum()) else total)
