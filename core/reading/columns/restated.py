"""Columns that say again what another says: its logarithm or square, a dummy for each level, a code's description."""

from collections.abc import Iterator

import numpy as np

from ...base import Floats, Ints, Message, say
from ...base.arrays import division
from ...table import Column, Table
from .copies import standardised

MOST_FEATURES, FEWEST_ROWS = 200, 15
FEWEST_VALUES = 5  # a curve through fewer is soon matched by chance
PROBES, ROWS_A_LEVEL = 8, 8
CHANCE_OVERLAPS = 10
MARKED_SKEW = 1.5  # then the file has the logarithm for a reason
ROUNDED = 0.006  # as to two decimals


def restated(table: Table, rows: Ints) -> tuple[dict[str, Message], list[str]]:
    """Each with the reason; and the columns that hold a code for each of some dummies. Two features remain."""
    features = {one.name: one.numbers for one in table.columns if one.role == "feature" and one.numbers is not None}
    if not 2 < len(features) <= MOST_FEATURES or len(rows) < FEWEST_ROWS:
        return {}, []
    names, cells = list(features), np.array([numbers[rows] for numbers in features.values()])
    found, codes = dict(_curves(cells, names)), list[str]()
    flags = np.flatnonzero(np.isin(cells, (0, 1)).all(axis=1) & cells.any(axis=1))
    for column in table.columns if len(flags) else ():
        if column.role != "feature" and not column.outcome and column.kind in ("number", "category"):
            found |= {
                names[flags[at]]: say("reading.reason.copy", name=column.name)
                for at in _dummies(cells[flags], column, rows)
            }
    for first, last in _one_hot(cells, [at for at in flags.tolist() if names[at] not in found]):
        reason = say("reading.reason.one_hot", first=names[first], last=names[last])
        if len(features.keys() - found - set(codes)) - (last + 1 - first) > 1:
            found |= dict.fromkeys(names[first : last + 1], reason)
            codes += [names[at] for at in _codes_of(cells, cells[first : last + 1])]
    return (found, codes) if len(features.keys() - found - set(codes)) > 1 else ({}, [])


def _codes_of(cells: Floats, flags: Floats) -> Iterator[int]:
    """The columns that have a whole number of their own for each of the flags, and for none of them."""
    levels = np.where(flags.any(axis=0), flags.argmax(axis=0), -1)
    _, first, places = np.unique(levels, return_index=True, return_inverse=True)
    for at in np.flatnonzero((cells == cells[:, first[places]]).all(axis=1)).tolist():
        if (np.diff(np.sort(cells[at, first])) == 1).all():
            yield at


def _one_hot(cells: Floats, flags: list[int]) -> Iterator[tuple[int, int]]:
    """The ends of each run of flags that never mark the same row, though chance would have it often."""
    last, are_flags = -1, set(flags)
    for first in flags:
        if first <= last:
            continue
        end, marked = first, cells[first]
        while end + 1 in are_flags and not (marked @ cells[end + 1]):
            end, marked = end + 1, marked + cells[end + 1]
        counts = cells[first : end + 1].sum(axis=1)
        overlaps = (counts.sum() ** 2 - counts @ counts) / 2 / len(marked)
        if end - first >= 2 and marked.mean() >= 0.5 and overlaps >= CHANCE_OVERLAPS:
            yield first, (last := end)


def described_twice(table: Table, rows: Ints) -> Iterator[tuple[str, Message]]:
    """Categories that divide the rows exactly as another does. The one with the fewest blanks stays."""
    groups = [one for one in table.columns if one.role == "group" and one.numbers is None and not one.outcome]
    divisions: dict[bytes, Column] = {}
    for column in sorted(groups[:MOST_FEATURES], key=lambda one: np.count_nonzero(one.absent()[rows])):
        codes = column.levels[1][rows]
        if not 2 < len(np.unique(codes)) <= len(rows) / ROWS_A_LEVEL:  # two flags that agree are a finding
            continue
        first = divisions.setdefault(division(codes), column)
        if first is not column and _pair_off(first.levels[1], column.levels[1]):
            yield column.name, say("reading.reason.copy", name=first.name)


def outcomes_again(table: Table) -> set[str]:
    """Flags that say just what an outcome says, or its opposite, and would carry it into the clusters."""
    outcomes = [one for one in table.columns if one.outcome and len(one.levels[0]) == 2]
    if not outcomes or table.row_count < 2 * FEWEST_ROWS or len(table.columns) > MOST_FEATURES:
        return set()
    others = (one for one in table.columns if one.role in ("feature", "group") and not one.outcome)
    start = np.arange(2 * FEWEST_ROWS)

    def is_again(column: Column, outcome: Column) -> bool:
        alike = len(set(zip(column.texts(start), outcome.texts(start), strict=True))) <= 3  # with the blank
        return alike and len(column.levels[0]) == 2 and _pair_off(column.levels[1], outcome.levels[1])

    return {one.name for one in others if any(is_again(one, outcome) for outcome in outcomes)}


def _pair_off(first: Ints, second: Ints) -> bool:
    width = int(second.max()) + 2
    pairs = np.bincount((first.astype(np.intp) + 1) * width + second + 1, minlength=(int(first.max()) + 2) * width)
    met = pairs.reshape(-1, width) > 0
    return bool(met.sum(axis=0).max() == met.sum(axis=1).max() == 1)


def _curves(cells: Floats, names: list[str]) -> Iterator[tuple[str, Message]]:
    """A few rows and the highest value rule out nearly every pair."""

    def probes(of: Floats) -> Floats:
        return np.column_stack([of[:, :PROBES], np.fmax.reduce(of, axis=1)])

    varied = (
        np.count_nonzero(np.diff(np.sort(cells, axis=1).clip(-1e300, 1e300), axis=1) > 0, axis=1) >= FEWEST_VALUES - 1
    )
    with np.errstate(all="ignore"):
        curves = [("log", np.log(cells)), ("log", np.log10(cells)), ("log", np.log1p(cells)), ("square", cells**2)]
        probed = probes(cells)
        for word, curved in curves:
            apart = probes(curved)[:, None] - probed
            shifts = apart[:, :, -1:] * (word == "log")  # as of a value in another unit
            off = np.abs(apart - shifts) > (1 + (word == "log")) * _slack(probed)
            for source, at in np.argwhere(~off.any(axis=2) & varied):
                both = np.isfinite(curved[source]) & np.isfinite(cells[at])
                made, given = curved[source, both], cells[at, both]
                if both.sum() < FEWEST_ROWS or source == at:
                    continue
                errors = np.abs(made - given - (np.median(made - given) if word == "log" else 0))
                bend = np.ptp(cells[source, both] - given)
                if (errors <= _slack(given)).all() and errors.max() < min(bend / 10, given.std() / 20):
                    whole = word == "log" and both.sum() == np.isfinite(cells[source]).sum()  # zeros have no logarithm
                    if whole and _skew(cells[source, both]) > max(MARKED_SKEW, 2 * _skew(given)):
                        yield names[source], say("reading.reason.unlogged", name=names[at])
                    else:
                        yield names[at], say(f"reading.reason.{word}", name=names[source])


def _skew(values: Floats) -> float:
    return float(abs(np.mean(standardised(values) ** 3)))


def _slack(values: Floats) -> Floats:
    return ROUNDED + 1e-5 * np.abs(values)  # single precision, as Stata stores them


def _dummies(flags: Floats, column: Column, rows: Ints) -> Ints:
    """The flags that each mark one of its values, if nearly every value has one. A lone one may be a finding, as
    that only mammals give milk, unless it marks a year or a code."""
    values = column.levels[1][rows] if column.numbers is None else np.nan_to_num(column.numbers[rows], nan=-1)
    marked = values[flags.argmax(axis=1)]
    found = np.flatnonzero((flags == (values == marked[:, None])).all(axis=1))
    is_code = (
        column.holds_years or column.name.lower() == "year" or (column.role == "group" and column.kind == "number")
    )
    least = max(len(np.unique(values)) - 1, 1 if is_code else 2)
    return found if len(np.unique(marked[found])) >= least else found[:0]
