"""Ids that the rest of the table gives away, whatever they are called.

A measurement that takes neighbouring whole numbers also takes some twice, and its equal values say no more about a row
than its near ones do. Numbers that were handed out differ in both.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...base import Floats, Ints
from ...table import Column
from .numbering import MOST_CODES, are_whole

MOST_COLUMNS = 200
GLIMPSE = 2_000  # rows, which clear most columns at once
UNTIED_NEIGHBOURS = 24  # chance would give half as many ties
FEWEST_REPEATS, FEWEST_TURNS = 20, 6
_RANKED = re.compile(r"rank|place|position|order|順位")


def unnamed_ids(candidates: Mapping[str, Floats], table: Sequence[Column]) -> Iterator[str]:
    if len(table) > MOST_COLUMNS:
        return
    whole = {name: numbers for name, numbers in candidates.items() if _may_be_ids(numbers[:GLIMPSE])}
    untied = [name for name, numbers in whole.items() if _never_tie(numbers)]
    if len(untied) == 1 and not _RANKED.search(untied[0]):  # several are rankings
        yield untied[0]
    if whole:
        traits = [_values(one) for one in table if one.numbers is not None or one.kind == "category"]
        yield from (name for name, numbers in whole.items() if _fix_a_trait(numbers, traits))


def _may_be_ids(start: Floats) -> bool:
    return bool(start.min() >= 0 and start.max() < np.inf and np.ptp(start) >= MOST_CODES) and are_whole(start)


def _values(column: Column) -> Floats | Ints:
    return column.levels[1] if column.numbers is None else column.numbers


def _runs(numbers: Floats) -> Floats:
    return numbers[np.diff(numbers, prepend=-1) != 0]


def _never_tie(numbers: Floats) -> bool:
    """Each comes in one run of rows, though they lie close together. But so does a sorted measurement."""
    start = _runs(numbers[:GLIMPSE])
    if len(np.unique(start)) < len(start):
        return False
    runs = _runs(numbers)
    if abs(np.sign(np.diff(runs)).mean()) > 0.9:
        return False
    steps = np.diff(np.sort(runs))
    return bool(steps.all() and np.count_nonzero(steps == 1) >= UNTIED_NEIGHBOURS) and are_whole(runs)


def _ties(numbers: Floats) -> tuple[Ints, Ints]:
    """The first row with each value, in their order; and for every row, the first with its value."""
    _, first, places = np.unique(numbers, return_index=True, return_inverse=True)
    return first, first[places]


def _fix_a_trait(numbers: Floats, traits: Sequence[Floats | Ints]) -> bool:
    """A customer has one sex in all their rows, and it goes up and down from one customer to the next.

    An age fixes its band too, but that only rises.
    """
    start = _ties(numbers[:GLIMPSE])[1]
    others = (one for one in traits if one is not numbers)
    fixed = [one for one in others if np.array_equal(one[:GLIMPSE], one[start], equal_nan=True)]
    if not fixed:
        return False
    first, alike = _ties(numbers)
    if len(first) <= MOST_CODES or len(numbers) - len(first) < max(FEWEST_REPEATS, len(numbers) / 5):
        return False
    # A school's size fixes its town too, while no two schools happen to have the same.
    in_turn = np.count_nonzero(np.diff(numbers[first]) == 1) >= max(MOST_CODES, len(first) / 5)
    return bool(in_turn or (np.diff(numbers) >= 0).all()) and any(
        _turns(one[first]) >= max(FEWEST_TURNS, len(first) / 10) and np.array_equal(one, one[alike], equal_nan=True)
        for one in fixed
    )


def _turns(values: Floats | Ints) -> int:
    steps = np.diff(values[np.isfinite(values)])
    return int(np.count_nonzero(np.diff(steps[steps != 0] > 0)))
