"""What a column's numbers give away by themselves: that they are ids, codes, places or a schedule."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from ...base import Floats
from ...table import Column

GRID_METRES = 100_000  # a national grid's origin lies at least this far from the sites
MOST_CODES = 12
PREFIXED_ROWS = 5_000
GLIMPSE = 200  # rows, which clear most columns at once
FEWEST_RECODED = 4  # three people may well give the ratings 1, 2 and 3
FEWEST_NUMBERED, FEWEST_SERIAL = 30, 50
LONGEST_SORTED = 120  # a sorted measurement, such as months of tenure, may take every value up to here


def recoded(columns: Mapping[str, Floats], identifiers: Sequence[Floats]) -> Iterator[str]:
    """Those that number again what an identifier numbers, as shops 1, 2, 7 and 9 become 0 to 3."""
    for known in identifiers:
        rows = np.flatnonzero(np.isfinite(known))
        kinds, first, places = np.unique(known[rows], return_index=True, return_inverse=True)
        if not FEWEST_RECODED <= len(kinds) <= min(MOST_CODES, len(rows) / 2):
            continue
        for name, numbers in columns.items():
            codes = numbers[rows[first]]
            counted = codes.min() in (0, 1) and (np.diff(np.sort(codes)) == 1).all()
            if counted and (numbers[rows] == codes[places]).all():
                yield name


def fill_their_range(kinds: Floats) -> bool:
    """Whether these distinct numbers are more than a scale has, and were handed out with few left over."""
    return len(kinds) > MOST_CODES and bool(len(kinds) > np.ptp(kinds) / 2 and kinds.min() >= 0)


def number_names(numbers: Floats, names: Column) -> bool:
    """Whether each of many recurring names has a number of its own, as a state has its code."""
    if len(names.levels[0]) <= MOST_CODES:
        return False
    start, codes = numbers[:GLIMPSE].tolist(), names.levels[1][:GLIMPSE].tolist()
    if not len(set(start)) == len(set(codes)) == len(set(zip(start, codes, strict=True))):
        return False
    kinds, first, places = np.unique(names.levels[1], return_index=True, return_inverse=True)
    own = np.unique(numbers[first])
    dense = len(own) == len(kinds) and np.isfinite(own).all() and are_whole(own) and fill_their_range(own)
    return bool(dense) and np.array_equal(numbers, numbers[first][places])


def within(numbers: Floats, low: float, high: float) -> bool:
    return bool(low <= np.fmin.reduce(numbers) and np.fmax.reduce(numbers) <= high)


def are_whole(numbers: Floats) -> bool:
    return np.array_equal(numbers, numbers.round(), equal_nan=True)


def are_places(numbers: Floats) -> bool:
    """Few rows share one, as many do a grade of staff or a party."""
    return are_whole(numbers) and len(np.unique(numbers)) > min(MOST_CODES, len(numbers) / 2)


def is_flag(numbers: Floats) -> bool:
    return len(np.unique(numbers[~np.isnan(numbers)])) == 2


def number_units(numbers: Floats) -> bool:
    """Whole numbers that all differ, or whose rows stand together, as the pupils of each school do."""
    known = numbers[~np.isnan(numbers)]
    if len(known) < 20 or known.min() < 1 or not are_whole(known):
        return False
    if (np.diff(known) > 0).all():  # as the cases that are left of a numbered list
        return True
    runs, values = np.count_nonzero(np.diff(known)) + 1, np.unique(known)
    together = runs <= 1.5 * len(values) and runs <= len(known) / 2
    # Numbers that were handed out are spread evenly, while most towns have few households and some have many.
    evenly = np.median(values) > 0.4 * np.quantile(values, 0.9)
    return bool(together or (len(values) == len(known) > 100 and evenly))


def are_balanced(numbers: Floats) -> bool:
    """Five or more whole numbers that each come just as often, as a design's do and no count's."""
    sizes = np.unique(numbers, return_counts=True)[1]
    return len(sizes) > FEWEST_RECODED and 2 < sizes.min() == sizes.max() and are_whole(numbers)


def spans_a_grid(numbers: Floats) -> bool:
    """Every age in every year: many consecutive numbers, in order and each as often."""
    if not numbers[0] <= numbers[1] <= numbers[0] + 1 or not within(numbers, 0, 3_000) or np.ptp(numbers) < MOST_CODES:
        return False
    return are_balanced(numbers) and len(np.unique(numbers)) == np.ptp(numbers) + 1 and follow_a_schedule(numbers)


def _rise_in_equal_blocks(numbers: Floats) -> bool:
    """410032, 410032, 410440, 410440: a panel's things in the order of their codes."""
    if len(numbers) <= 2 * MOST_CODES or numbers[0] != numbers[1] or not (numbers[1:] >= numbers[:-1]).all():
        return False
    sizes = np.unique(numbers, return_counts=True)[1]
    return len(sizes) > MOST_CODES and np.mean(sizes == sizes[0]) > 0.9 and are_whole(numbers) and bool(numbers[0] > 0)


def were_handed_out(numbers: Floats) -> bool:
    """Ids that their numbers give away, whatever their name."""
    tests = (
        _rise_in_equal_blocks,
        _rise_by_one,
        _count_newcomers,
        _are_long_keys,
        _are_serial,
        _are_prefixed,
        _count_afresh,
    )
    return any(test(numbers) for test in tests)


def _rise_by_one(numbers: Floats) -> bool:
    """1505, 1505, 1506, 1507, 1507: a sorted score may do that too, but has few rows at either end."""
    if (
        not numbers[0] + LONGEST_SORTED < numbers[-1] < numbers[0] + len(numbers)
        or not (numbers[1:] >= numbers[:-1]).all()
    ):
        return False
    steps, fifths = np.diff(numbers), np.histogram(numbers.clip(-1e15, 1e15), 5)[0]
    return bool(np.mean(steps[steps > 0] == 1) > 0.9 and fifths.max() < 3 * fifths.min())


def _count_newcomers(numbers: Floats) -> bool:
    """1, 2, 1, 3, 4, 2: whoever is new gets the next number."""
    if numbers[0] != 1 or not MOST_CODES < numbers.max() < len(numbers):
        return False
    if numbers.max() <= LONGEST_SORTED and (np.diff(numbers) >= 0).all():
        return False
    return are_whole(numbers) and numbers.min() == 1 and bool(np.diff(np.maximum.accumulate(numbers)).max() == 1)


def _count_afresh(numbers: Floats) -> bool:
    """1, 2, ... 55, 1, 2, ... 61: the chapters of each book, perhaps without a few."""
    if not numbers[0] < numbers[1] <= numbers[0] + 2 or not MOST_CODES < numbers.max() <= len(numbers):
        return False
    steps = np.diff(numbers)
    afresh = numbers.min() == 1 and (numbers[1:][steps <= 0] <= 3).all()
    return bool(afresh and np.mean(steps == 1) > 0.75 and np.mean(steps > 0) > 0.9) and are_whole(numbers)


def _are_serial(numbers: Floats) -> bool:
    """11001, 11002, 11004, 12002: measurements that lay so close together would have ties."""
    if len(numbers) < FEWEST_SERIAL or np.mean(numbers[1:] > numbers[:-1]) < 0.9 or not np.isfinite(numbers).all():
        return False
    return (
        bool(np.median(np.diff(numbers)) <= 3)
        and are_whole(numbers)
        and numbers.min() >= 0
        and len(np.unique(numbers)) == len(numbers)
    )


def _are_prefixed(numbers: Floats) -> bool:
    """11001, 11057, 12002, 23104: a district's number and then a place's. Amounts fill each thousand evenly."""
    if not numbers[0] >= 1_000 or not within(numbers, 1_000, 1e9) or not are_whole(numbers):
        return False
    kinds = np.unique(numbers[:PREFIXED_ROWS][~np.isnan(numbers[:PREFIXED_ROWS])]).astype(int)
    if len(kinds) < FEWEST_NUMBERED or np.mean(kinds % 10 == 0) > 0.3:  # prices are round
        return False
    districts = np.unique(kinds // 1_000, return_counts=True)[1]
    return bool(districts.max() < len(kinds) / 2 and np.mean(kinds % 1_000 < 400) >= 0.9)


def prefixes(columns: Mapping[str, Floats], identifiers: Sequence[Floats]) -> Iterator[str]:
    """Those that are the first digits of an identifier, as a district's code is of its towns'."""
    for known, unit in product(identifiers, (100, 1_000, 10_000)):
        for name, numbers in columns.items():
            if numbers[0] == known[0] // unit > 0 and np.array_equal(numbers, known // unit, equal_nan=True):
                yield name


def _are_long_keys(numbers: Floats) -> bool:
    """Such as census tracts. Amounts of ten digits do not all lie within a few per cent of each other."""
    if numbers[0] < 1e9 or len(numbers) < FEWEST_NUMBERED or not within(numbers, 0.95 * numbers[0], 1.05 * numbers[0]):
        return False
    return are_whole(numbers) and len(np.unique(numbers)) == len(numbers)


def heads_blocks(name: str, columns: Mapping[str, Floats]) -> bool:
    """1, 1, 1, 2, 3, 3 before the measurements, unless they are ratings, by one of which the table may be sorted."""
    numbers = columns[name]
    if name != next(iter(columns)) or numbers[0] != 1 or not 2 < numbers[-1] <= len(numbers) / 2:
        return False
    others = (one for one in columns.values() if one is not numbers)
    alike = (within(one, 1, MOST_CODES) and are_whole(one) and not is_flag(one) for one in others)
    return bool(np.isin(np.diff(numbers), (0, 1)).all()) and not any(alike)


def are_scores(numbers: Floats) -> bool:
    """They fill their range and thin out towards both ends, as no numbers do that were handed out."""
    known = numbers[~np.isnan(numbers)]
    if len(known) < 50 or not (within(known, 2, 999) and len(np.unique(known)) > max(20, np.ptp(known) / 2)):
        return False
    fifths = np.histogram(known, 5)[0] / len(known)
    return bool(fifths[[0, 4]].max() < min(0.1, fifths[1:4].min()))


def on_a_grid(numbers: Floats) -> bool:
    """Far from zero and close together, as the metres of a map are."""
    low = np.fmin.reduce(numbers)
    return bool(low > GRID_METRES) and within(numbers, low, 1.5 * low)


def follow_a_schedule(numbers: Floats) -> bool:
    """Values that recur and only rise, but for starting afresh, as the occasions of a panel do."""
    falls = np.flatnonzero(numbers[1:] < numbers[:-1]) + 1
    afresh = np.count_nonzero(numbers[falls] == np.fmin.reduce(numbers)) >= 0.9 * len(falls)
    return bool(afresh and 2 < len(np.unique(numbers)) <= len(numbers) / (2 if len(falls) else 5))


def are_codes(numbers: Floats, most: int) -> bool:
    """Small whole numbers that repeat, and perhaps a 99 for no answer."""
    values = np.setdiff1d(numbers[~np.isnan(numbers)], (98, 99, -9, -99, 999))
    return bool(np.isin(values, range(most + 1)).all()) and 1 < len(values) <= len(numbers) / 2
