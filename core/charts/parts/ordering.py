"""The order in which a column's values follow each other."""

import re
import unicodedata
import warnings
from weakref import WeakKeyDictionary

import numpy as np

from ...base import Ints
from ...table import Column

_MONTH = re.compile(
    r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|o?e?m?ber)?\b"
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ERA = re.compile(r"^(明治|大正|昭和|平成|令和|[shr](?= ?\d\d?[年.])) ?(\d+|元)")
_BEFORE_ERA = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018, "s": 1925, "h": 1988, "r": 2018}
_DAY_FIRST = re.compile(r"(1[3-9]|[23]\d)[-/]\d\d?[-/]|\d\d?\.\d\d?\.")
_EITHER_WAY = re.compile(r"((0?\d|1[0-2])[-/]){2}")
_ORDERED: WeakKeyDictionary[Column, tuple[list[str], Ints]] = WeakKeyDictionary()


def ordered_levels(column: Column) -> tuple[list[str], Ints]:
    """As `Column.levels`, but with dates by the calendar, "wave 2" before "wave 10", and words as the file has them."""
    if column.numbers is not None:
        return column.levels
    if column not in _ORDERED:
        names, codes = column.levels
        order = _by_calendar(names, codes) if column.kind == "date" else None
        if order is None:
            order = by_numbers(names) or _by_first_row(codes)
        ranks = np.append(np.argsort(order), -1).astype(np.int32)
        _ORDERED[column] = [names[level] for level in order], ranks[codes]
    return _ORDERED[column]


def _by_calendar(names: list[str], codes: Ints) -> list[int] | None:
    """Where no date shows whether the day comes first, it does if the file is then in order."""
    if any(map(_DAY_FIRST.match, names)):
        return _by_dates(names, day_first=True)
    if all(map(_EITHER_WAY.match, names)) and (order := _by_first_row(codes)) == _by_dates(names, day_first=True):
        return order
    return _by_dates(names, day_first=False)


def _by_dates(names: list[str], day_first: bool) -> list[int] | None:
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):  # of spellings that it has to guess at
        dates = pd.to_datetime(names, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
    return None if dates.isna().mean() > 0.2 else np.argsort(dates.to_numpy("datetime64[us]"), kind="stable").tolist()


def _numbers_in(name: str) -> list[float]:
    """A year comes first, wherever it stands."""
    text = unicodedata.normalize("NFKC", name).lower()
    text = _ERA.sub(lambda era: str(_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), text)
    text = _MONTH.sub(lambda month: str(_MONTHS.index(month[1]) + 1), text)
    found = re.findall(r"(?:(?<![^ t])-)?\d+(?:\.\d+(?![.\d]))?", text)
    return [float(number) for number in sorted(found, key=lambda number: len(number) != len("2000"))]


def by_numbers(names: list[str]) -> list[int] | None:
    """Only where the numbers tell all the names apart: "day 3" and "week 1" are in no order by theirs."""
    keys = [_numbers_in(name) for name in names]
    told_apart = all(keys) and len(set(map(tuple, keys))) == len(keys)
    one_wording = len({re.sub(r"[\d\W]|s\b|st|nd|rd|th", "", _MONTH.sub("", name.lower())) for name in names}) == 1
    dated = all(key and key[0] > 1000 for key in keys)
    return sorted(range(len(names)), key=keys.__getitem__) if told_apart and (one_wording or dated) else None


def _by_first_row(codes: Ints) -> list[int]:
    return np.argsort(np.unique(codes[codes >= 0], return_index=True)[1]).tolist()
