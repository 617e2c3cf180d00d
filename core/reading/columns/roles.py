"""What each column is for unless the user says otherwise."""

import re
import string
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ...base import Floats, Ints, Message, arrow, sample_rows, say
from ...table import Column, Role
from ..cells.conventions import is_decorated
from ..cells.spelling import YEARS, to_ascii
from .background import WIDE, background, is_from_tool, is_outcome, survival
from .blocks import battery_items, beside_counts, beside_ratings, counted_words
from .identifiers import unnamed_ids
from .kinds import NO_ROWS, Typed
from .numbering import are_scores, are_whole, fill_their_range, number_names, prefixes, recoded
from .ordered import BATTERY, HIGHEST_STEP

MOST_GROUPS = 20
MOST_NAMESAKES = 50  # rows to a name, where no time tells them apart
LONGEST_LABEL = 60
LEAST_NUMBERED = 20  # fewer rows may be sorted by a small count that happens not to repeat
UNIQUE = 0.95  # the share of distinct values in an identifier, which allows for a few rows entered twice
LEAST_DATE, LEAST_TIMESTAMP = 1900_00_00, 9e8  # as in 20240131; and 1998 in seconds since 1970
LABEL_SAMPLE = 100_000  # among a few thousand rows, even postcodes hardly repeat
_IDENTIFIER = re.compile(
    r"(^| )(id|uid|uuid|zip|zipcode|postcode|fips|isbn|sku|phone|(?<!of )code)$|^id |(コード|番号|(?<![a-z])id)$"
)
_SERIAL = re.compile(
    r"(^| )(no|nr|num|number|key|serial)$|^(#|№|n°|index|idx|row|rows|row ?names?|obs|case|subject|sample|participant"
    r"|respondent|patient|unnamed \d+|連番|項番)$|^(customer|user|student|order|patient|sample|item|product|emp)id$"
)
_THINGS = re.compile(
    r"client|customer|member|account|user|employee|student|pupil|household|person|applicant|顧客|会員|社員|生徒|学生"
    r"|site|station|plot|quadrat|transect|location|store|shop|firm|farm|school|specimen"
    r"|(調査|観測|測定|採取)?地点|(観測|測)点|調査[地区]|店舗|試料|検体"
)
_YEAR = re.compile(
    r"((fiscal|calendar|survey|census) )?(year|yr|fy)|jahr|année|año|ano|anno|年|年度|年次|西暦|調査年度?"
)
_DATE = re.compile(r"(^| )(date|datetime|timestamp|time|datum|fecha|yyyymm(dd)?)( |$)|日付|年月|日時")
_FLAG = re.compile(r"(^| )(qc|qa|quality) (flag|code)$| qc$|(品質|現象なし)情報$")
_NAME = re.compile(r"name|title|label|名|氏名")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_.:\-]+")

# Reasons that leave a column fit to name the rows, and how fit.
_NAMING = {"text": 5, "row_names": 4, "identifier": 3, "code": 3, "date": 2, "year": 1, "counter": 0}


def assign_roles(
    columns: Sequence[Typed], totals: Ints, row_names: str | None, todays_rules: bool, further: Collection[Column]
) -> tuple[Column, ...]:
    """`row_names` is the column, if any, that the file left unnamed beside named ones.

    The table's `further` columns are already known to be features.
    """
    verdicts = [_verdict(typed, totals, at == 0, typed.column.name == row_names) for at, typed in enumerate(columns)]
    if todays_rules:
        _reconsider(columns, verdicts, bool(row_names), len(columns) + len(further) > WIDE)
    fitness = {
        at: merit
        for at, (typed, (_, why)) in enumerate(zip(columns, verdicts, strict=True))
        if why in _NAMING and (merit := _label_merit(typed, why)) and not (todays_rules and _are_moments(typed.column))
    }
    # Alone, a counter says no more than the row's number, unless it starts elsewhere.
    if any(verdicts[at][1] != "counter" or (todays_rules and _starts_high(columns[at].column)) for at in fitness):
        verdicts[max(fitness, key=fitness.__getitem__)] = ("label", "label")
    if todays_rules:
        _label_by_words(columns, verdicts, further)
    return tuple(
        typed.column
        if role == typed.column.role and not why
        else replace(
            typed.column,
            role=role,
            reason=_reason(typed.column, why),
            outcome=why == "outcome",
            counter=why == "counter",
            constant=why == "constant",
        )
        for typed, (role, why) in zip(columns, verdicts, strict=True)
    )


def _reason(column: Column, why: str) -> Message | None:
    if why == "text" and _are_long(_first_texts(column)):
        why = "prose"
    return say(f"reading.reason.{why}") if why else None


def _reconsider(columns: Sequence[Typed], verdicts: list[tuple[Role, str]], row_names: bool, wide: bool) -> None:
    """By a column's place and company, which format 1 did not look at."""
    if columns and verdicts[0][0] == "feature":
        if row_names and _are_row_names(columns[0].column):
            verdicts[0] = ("ignored", "row_names")
        elif _counts_with_holes(columns[0].column):
            verdicts[0] = ("ignored", "counter")
        elif _numbers_things(columns[0].column):
            verdicts[0] = ("ignored", "identifier")
    for at, typed in enumerate(columns):
        if verdicts[at][1] == "many_groups" and typed.distinct > UNIQUE:  # R stores names and ids as categories too
            verdicts[at] = ("ignored", "text")
    if not wide:
        _set_background_aside(columns, verdicts)
    elif ("ignored", "identifier") in verdicts:
        _keep_words(columns, verdicts)


def other_than_measurements(bare: Mapping[int, Column], totals: Ints) -> list[int]:
    """Among columns of bare numbers, none of them the first. Their names and first two values clear most at once."""
    heads = [column.numbers[: len(totals) + 2] for column in bare.values() if column.numbers is not None]
    doubtful: Iterable[int] = bare
    if heads and len(rows := np.setdiff1d(np.arange(len(heads[0])), totals)) > 1:
        start, second = np.array(heads).T[rows[:2]]
        cleared = ((start < second) | (start > second)) & ~_may_count_or_date(start, second)
        stems = [_stem(column.name) for column in bare.values()]
        if telling := {stem for stem in set(stems) if any(_rules_met(stem))}:
            cleared &= [stem not in telling for stem in stems]
        doubtful = compress(bare, (~cleared).tolist())
    return [at for at in doubtful if _verdict(Typed(bare[at], NO_ROWS), totals, False, False)[0] != "feature"]


def _starts_high(column: Column) -> bool:
    return column.numbers is not None and bool(column.numbers[0] > 1)


def _counts_with_holes(column: Column) -> bool:
    """1, 2, 3, 5, 6, 9: the rows were numbered, and some were then deleted."""
    if column.numbers is None or column.numbers[0] not in range(6):
        return False
    numbers = column.numbers[np.isfinite(column.numbers)]
    if len(numbers) < max(LEAST_NUMBERED, UNIQUE * len(column.numbers)):
        return False
    steps = np.diff(numbers)
    return bool(((steps >= 1) & (steps % 1 == 0)).all() and np.median(steps) == 1)


def _are_row_names(column: Column) -> bool:
    """R and pandas also write fractions there, such as 1962.25."""
    return column.numbers is not None and not column.absent().any() and _distinct(column.numbers) > 0.9


def _numbers_things(column: Column) -> bool:
    """A first column called Client or Site, with another whole number in each row, or most of a run of them."""
    if column.numbers is None or not _THINGS.fullmatch(_words(column.name)):
        return False
    values = column.numbers[np.isfinite(column.numbers)]
    if not len(values) or not are_whole(values):
        return False
    return _distinct(values) > UNIQUE or (fill_their_range(np.unique(values)) and not are_scores(values))


def _numbers(columns: Sequence[Typed], places: Mapping[str, int]) -> dict[str, Floats]:
    return {name: values for name, at in places.items() if (values := columns[at].column.numbers) is not None}


def _keep_words(columns: Sequence[Typed], verdicts: list[tuple[Role, str]]) -> set[str]:
    """Makes features of the columns that count a word, and gives their names."""
    plain = {
        _words(columns[at].column.name): at
        for at, (role, why) in enumerate(verdicts)
        if role == "feature" or why == "identifier"
    }
    words = counted_words(_numbers(columns, plain))
    for word in words:
        verdicts[plain[word]] = ("feature", "")
    return words


def _set_background_aside(columns: Sequence[Typed], verdicts: list[tuple[Role, str]]) -> None:
    """Unless it is nearly all there is, as in a list of places."""
    names = [_words(typed.column.name) for typed in columns]
    words = _keep_words(columns, verdicts)
    features = {names[at]: at for at, (role, _) in enumerate(verdicts) if role == "feature"}
    found = list(background(_numbers(columns, {name: at for name, at in features.items() if name not in words}), names))
    ids = _numbers(columns, {names[at]: at for at, (_, why) in enumerate(verdicts) if why == "identifier"})
    others = _numbers(columns, {name: features[name] for name in features.keys() - {name for name, _, _ in found}})
    found += [(name, "group", "coded_group") for name in set(recoded(others, list(ids.values())))]
    texts = [typed.column for typed in columns if typed.column.numbers is None and typed.distinct < 0.5]
    numbering = (name for name in others if any(number_names(others[name], text) for text in texts))
    every_id = ids | _numbers(columns, {name: features[name] for name, _, why in found if why == "identifier"})
    parts = prefixes(others, list(every_id.values()))
    ids_by_company = {*numbering, *parts, *unnamed_ids(others, [typed.column for typed in columns])}
    found += [(name, "ignored", "identifier") for name in ids_by_company]
    items = battery_items(_numbers(columns, features)) if any(role == "group" for _, role, _ in found) else set()
    found = [one for one in found if not (one[0] in items and one[2] == "coded_group")]
    for name, role, why in found:
        if len(features) - len(found) > 1 or why not in ("coordinate", "coded_group", "rank"):
            verdicts[features[name]] = (role, why)
    left = {name: at for name, at in features.items() if verdicts[at][0] == "feature"}
    for name in beside_counts(measured := _numbers(columns, left)) or beside_ratings(measured):
        if not is_outcome(name, columns[left[name]].column):
            verdicts[left[name]] = ("ignored", "beside_counts")
    used = {names[at]: at for at, (role, _) in enumerate(verdicts) if role != "ignored" and names[at] not in words}
    for name, role, why in survival({name: columns[at].column for name, at in used.items()}):
        verdicts[used[name]] = (role, why)
    for at, typed in enumerate(columns):
        if len(typed.currencies) > 1:
            verdicts[at] = ("ignored", "currencies")
        elif verdicts[at][1] == "identifier" and (numbers := typed.column.numbers) is not None and are_scores(numbers):
            verdicts[at] = ("feature", "")
        elif verdicts[at][0] != "ignored" and names[at] not in words and is_outcome(names[at], typed.column):
            verdicts[at] = ("group", "outcome")
        elif verdicts[at][0] == "group" and typed.column.numbers is None:
            if is_from_tool(names[at], names):
                verdicts[at] = ("ignored", "survey_tool")
            elif re.fullmatch(r"column \d+", names[at]) and typed.column.absent().mean() > 0.5:
                verdicts[at] = ("ignored", "footnote")


def _label_by_words(columns: Sequence[Typed], verdicts: list[tuple[Role, str]], further: Collection[Column]) -> None:
    """Names that repeat, as in a panel, are better than none, and a long text is better than a timestamp.

    That names a reading, but not a respondent.
    """
    label = next((at for at, (role, _) in enumerate(verdicts) if role == "label"), None)
    if label is not None and not (
        columns[label].column.kind == "date" and ":" in columns[label].column.texts(np.arange(1))[0]
    ):
        return
    dated = any(why in ("year", "date") for _, why in verdicts) or label is not None
    for at, typed in sorted(enumerate(columns), key=lambda one: one[1].distinct <= 0.9):
        wordy = verdicts[at][1] in ("text", "many_groups") and typed.column.absent().mean() < 0.1
        wordy = wordy and (dated or typed.distinct > 1 / MOST_NAMESAKES)
        start = typed.column.texts(sample_rows(len(typed.column.absent()), 200, seed=0)) if wordy else []
        wordy = wordy and Counter(start).most_common(1)[0][1] < 0.7 * len(start)  # or it would name none
        first = typed.column.texts(np.arange(1))[0] if wordy else ""
        if wordy and (label is None or typed.distinct > 0.9) and not (is_decorated(first) or first.startswith("[")):
            if label is not None:
                verdicts[label] = ("ignored", "date")
            verdicts[at] = ("label", "label")
            return
    features = [columns[at].column for at, (role, _) in enumerate(verdicts) if role == "feature"]
    if label is not None and _is_survey([*features, *further]):
        verdicts[label] = ("ignored", "date")


def _are_moments(column: Column) -> bool:
    """The times at which things happened to arrive, such as answers or orders. Readings keep to a schedule."""
    if column.kind != "date":
        return False
    clocks = filter(None, map(_CLOCK.search, column.texts(np.flatnonzero(~column.absent()[:50]))))
    seconds = [3600 * int(found[1]) + 60 * int(found[2]) + int(found[3] or 0) for found in clocks]
    steps = np.diff(seconds)
    return len(steps) > 2 and bool(np.mean(np.abs(steps - np.median(steps)) <= 1) < 0.5)


def _is_survey(features: list[Column]) -> bool:
    """Mostly worded answers or ratings."""
    starts = (column.numbers[:1_000] for column in features if column.numbers is not None)
    ratings = sum(np.isin(values[~np.isnan(values)], range(HIGHEST_STEP + 1)).all() for values in starts)
    return bool(ratings >= BATTERY and ratings > len(features) / 2)


def _verdict(typed: Typed, totals: Ints, first: bool, row_names: bool) -> tuple[Role, str]:
    column = typed.column
    if column.numbers is not None:
        numbers = np.delete(column.numbers, totals) if len(totals) else column.numbers
        why = _not_a_measurement(typed, numbers, first, row_names)
        return "ignored" if why else "feature", why
    if column.absent().all():
        return "ignored", "empty"
    if column.kind != "category":
        return "ignored", "date" if column.kind == "date" else "identifier" if typed.code else "text"
    codes = np.delete(column.levels[1], totals)
    groups = np.count_nonzero(np.bincount(codes + 1)[1:])
    if groups <= 1:
        return "ignored", "constant"
    return ("group", "group") if groups <= MOST_GROUPS else ("ignored", "many_groups")


def _not_a_measurement(typed: Typed, numbers: Floats, first: bool, row_names: bool) -> str:
    """The reason why a column of numbers is no feature, or nothing."""
    start, end = numbers.item(0), numbers.item(-1)
    if not (start < end or start > end):  # most columns show at once that they vary
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        if not low < high:
            return "constant" if low == high else "empty"
    if typed.column.coding:  # a question may well end in "phone" or "code"
        return ""
    if typed.code:
        return "code"
    if len(typed.unreadable) > max(2, len(numbers) / 5):
        return "mixed"
    if typed.spelled == "," and _lists_choices(numbers[:1_000]):
        return "choices"
    named, is_year = _rules_met(_stem(typed.column.name))
    if not (named or is_year or first or row_names or _may_count_or_date(start, numbers.item(1))):
        return ""
    if start % 1 > 0 and _DATE not in named:  # and the others are for whole numbers
        return ""
    values = numbers[~np.isnan(numbers)]
    if _DATE in named and values.min() > LEAST_TIMESTAMP:
        return "date"
    if not (np.isfinite(values).all() and (values == np.rint(values)).all()):
        return ""
    if is_year and values.min() >= YEARS.start and values.max() < YEARS.stop:
        return "year"
    if _are_dates(values, _DATE in named) and not row_names:
        return "date"
    if _counts_rows(values, first, bool(named) or row_names):
        return "counter"
    if _FLAG in named:
        return "flag"
    if _IDENTIFIER in named:
        return "identifier"
    if row_names and _distinct(values) > UNIQUE:
        return "row_names"
    if _SERIAL in named and (first or values.min() > 999):
        rising = (np.diff(values) >= 0).all()
        if rising or (_distinct(values) > UNIQUE and typed.column.name != "NO"):  # NO is also a gas
            return "identifier"
    return ""


def _may_count_or_date(start: Any, second: Any) -> Any:
    """By the first two values of a column, or of each of many."""
    return (start + 1 == second) | (start > LEAST_DATE)


def _stem(name: str) -> str:
    """No rule tells v1 from v2, so they are looked at once."""
    stem = name.rstrip(string.digits)
    return stem if stem == name else stem + "0"


@lru_cache
def _rules_met(name: str) -> tuple[tuple[re.Pattern[str], ...], bool]:
    """And whether it is the name of a year."""
    words = _words(name)
    return tuple(one for one in (_IDENTIFIER, _SERIAL, _DATE, _FLAG) if one.search(words)), bool(_YEAR.fullmatch(words))


def names_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(_words(name)))


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", to_ascii(name)).strip().lower()


def _lists_choices(numbers: Floats) -> bool:
    """Answers such as 1,2 and 2,4 look like decimals, but the second digit is always the larger."""
    tenths = np.unique(numbers[numbers % 1 > 0] * 10).round(6) if not np.isinf(numbers).any() else np.empty(0)
    rising = (tenths % 1 == 0) & (tenths > 10) & (tenths // 10 < tenths % 10)
    varied = len(np.unique(tenths // 10)) >= 2 and len(np.unique(tenths % 10)) >= 3
    return len(numbers) >= 20 and varied and bool(rising.all())


def _distinct(values: Floats) -> float:
    sample = values[sample_rows(len(values), 5_000, seed=0)]
    return len(np.unique(sample)) / len(sample)


def _counts_rows(values: Floats, first: bool, named: bool) -> bool:
    """1, 2, 3 and so on. A run from elsewhere, such as ages 20 to 60, needs more to speak for it."""
    if not (np.diff(values) == 1).all():
        return False
    if values[0] in (0, 1):
        return named or len(values) >= (3 if first else 8)
    return named or (first and values[0] > 1000 and len(values) >= 5)


def _are_dates(values: Floats, named: bool) -> bool:
    """20240131; or, under a fitting name, 202401."""
    low, high = values.min(), values.max()
    if low > LEAST_DATE and high < 2100_00_00 and (named or len(values) >= 5):
        months, days = values // 100 % 100, values % 100
        return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())
    return named and low > 1900_00 and high < 2100_00 and bool((values % 100 <= 12).all())


def _first_texts(column: Column) -> list[str]:
    return column.texts(np.flatnonzero(~column.absent()[:10_000])[:50])


def _are_long(texts: list[str]) -> bool:
    return sum(map(len, texts)) > LONGEST_LABEL * len(texts)


def _label_merit(typed: Typed, why: str) -> tuple[bool, float, int, bool, bool] | None:
    """Names are mostly present, short and distinct. Words that seldom repeat come first, then what repeats least."""
    column = typed.column
    absent = column.absent()
    if absent.mean() > 0.5 or typed.distinct < 0.6 or (why == "counter" and not names_identifier(column.name)):
        return None
    if not (texts := _first_texts(column)) or _are_long(texts):
        return None
    present = np.flatnonzero(~absent)
    rows = present[sample_rows(len(present), LABEL_SAMPLE, seed=0)]
    values = pc.unique(arrow.take(column.cells, rows)) if column.numbers is None else np.unique(column.numbers[rows])
    distinct = len(values) / len(rows)
    if why != "text" and distinct < UNIQUE:
        return None
    wordy = sum(any(map(str.isdigit, text)) for text in texts) < len(texts) / 2
    readable = wordy and distinct > 0.9
    return readable, 1 if readable else distinct, _NAMING[why], wordy, bool(_NAME.search(column.name.lower()))
