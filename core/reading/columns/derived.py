"""Columns that were computed from others, and would count them twice."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...base import Floats, Ints, Message, sample_rows, say
from ...embeddings import beside_an_embedding
from ...table import Table
from .copies import FEW_COLUMNS, copies, standardised
from .restated import described_twice, outcomes_again, restated

SCANNED_ROWS, FEWEST_ROWS, PROBES = 500, 15, 6
FEWEST_PARTS, FEWEST_TICKS = 3, 6
ROUNDING = 0.02  # in standard deviations of the derived column
NEARLY = 0.2  # likewise, for the usual error of a total that its name announces
MOST_HIDDEN = 0.2  # of the cells of its parts; beyond that a total tells what they do not
MOST_TRIES = 200
_TOTAL = re.compile(
    r"((grand|weighted) ?)?(total|sum|overall|composite)([ _.]?(score|points|marks?))?|final[ _.]?(score|mark|grade)"
    r"|合計(得?点)?|総計|計|総合(得?点|評価)?|総得?点",
    re.IGNORECASE,
)
# A total only after its parts, since it can be one of them.
_SCORE = re.compile(r"points|pts|score|得点", re.IGNORECASE)

Total = tuple[int, Ints, Message]  # a column, its parts, and what to say of it


def without_derived(table: Table) -> Table:
    rows = np.setdiff1d(sample_rows(table.row_count, SCANNED_ROWS, seed=0), table.total_rows)
    table = _as_groups(table, outcomes_again(table), "outcome")
    beside = beside_an_embedding([one for one in table.columns if one.role == "feature"])
    table = _as_groups(table, {one.name for one in beside}, "beside_embedding")
    table = _without(table, dict(described_twice(table, rows)), restates=True)
    again, codes = restated(table, rows)
    table = _without(table, {name: why for name, why in again.items() if name not in codes}, restates=True)
    return _without_sums(_as_groups(table, codes, "coded_group"), rows)


def _as_groups(table: Table, names: Collection[str], why: str) -> Table:
    changes = {"role": "group", "reason": say(f"reading.reason.{why}"), "outcome": why == "outcome"}
    return _changed(table, dict.fromkeys(names, changes))


def _without(table: Table, reasons: Mapping[str, Message], restates: bool = False) -> Table:
    changes = {name: {"role": "ignored", "reason": why, "restates": restates} for name, why in reasons.items()}
    return _changed(table, changes)


def _changed(table: Table, changes: Mapping[str, Mapping[str, Any]]) -> Table:
    columns = (replace(one, **changes[one.name]) if one.name in changes else one for one in table.columns)
    return replace(table, columns=tuple(columns)) if changes else table


def _without_sums(table: Table, rows: Ints) -> Table:
    features = [one for one in table.columns if one.role == "feature" and one.numbers is not None]
    if not 2 < len(features) <= FEW_COLUMNS or table.row_count <= len(features):
        return table
    cells = np.array([one.numbers[rows] for one in features if one.numbers is not None])
    known = np.abs(cells) < 1e100
    full = known.sum(axis=1) > len(rows) / 2
    gappy, cells = np.where(known, cells, np.nan)[full], cells[full][:, known[full].all(axis=0)]
    if cells.shape[1] < FEWEST_ROWS:
        return table
    # Rare events coincide by chance.
    telling = (cells != np.median(cells, axis=1, keepdims=True)).sum(axis=1) >= FEWEST_ROWS / 2
    names = [features[at].name for at in np.flatnonzero(full)]
    spreads = _typical_spread(cells) * telling
    found = dict(_copies(cells, spreads, names, known[full].sum(axis=1)))
    sums = [*_tallies(cells, spreads, names), *_sums(cells, spreads, names)]
    sums += _named_totals(cells, spreads, names, {*found, *(at for at, _, _ in sums)})
    totals = {at: why for at, parts, why in sums if not _tells_more(gappy[at], gappy[parts], ROUNDING * spreads[at])}
    found |= totals
    # Where many columns follow from others, as the years of a slow series do, that is the table's nature.
    if not found or len(found) > min(max(2, len(features) / 3), len(features) - 2):
        return table
    found = dict(_ranks(cells, spreads, names, totals)) | found
    return _without(table, {names[at]: why for at, why in found.items()})


def _typical_spread(cells: Floats) -> Floats:
    """The standard deviation without the extremes: one giant row would make everything else look like rounding."""
    low, high = np.quantile(cells, [0.1, 0.9], axis=1, keepdims=True)
    return cells.clip(low, high).std(axis=1)


def _copies(cells: Floats, spreads: Floats, names: list[str], known: Ints) -> Iterator[tuple[int, Message]]:
    """Those that every row bears out. Of a set, the column with the most `known` cells stays, or else the first."""
    between = (cells > cells.min(axis=1, keepdims=True)) & (cells < cells.max(axis=1, keepdims=True))
    varying = np.flatnonzero(spreads * between.any(axis=1))  # two flags that agree are a finding
    varying = varying[np.argsort(-known[varying], kind="stable")]
    unit = standardised(cells[varying].T)
    for copy, first in copies(unit).items():
        at, correlations = int(varying[copy]), unit[:, copy] @ unit / len(unit)
        rest = (unit[:, copy] - correlations[first] * unit[:, first]) * cells[at].std()
        in_a_series = (np.abs(correlations) > 0.99).sum() > 3
        if np.abs(rest).max() < ROUNDING * spreads[at] and not in_a_series:
            yield at, say("reading.reason.copy", name=names[varying[first]])


def _tells_more(total: Floats, parts: Floats, slack: float) -> bool:
    """It is known where many of its parts are not, and is no mere sum or mean of the rest, as a spreadsheet's is."""
    gaps, rest = np.isnan(parts), np.nansum(parts, axis=0)
    own = (np.abs(total - rest) > slack) & (np.abs(total - rest / np.maximum((~gaps).sum(axis=0), 1)) > slack)
    return bool((gaps & own).mean() > MOST_HIDDEN)


def _named_totals(cells: Floats, spreads: Floats, names: list[str], taken: Collection[int]) -> Iterator[Total]:
    """Named as a total, and nearly a weighted sum of any others, as a decathlon's points are of its results."""
    left = [at for at in np.flatnonzero(spreads).tolist() if at not in taken]
    named = [at for pattern in (_TOTAL, _SCORE) for at in left if pattern.fullmatch(names[at].strip())]
    if not named or (freedom := cells.shape[1] - len(left)) < max(len(left), FEWEST_ROWS / 2):
        return
    unit = standardised(cells.T)
    for at in named:
        others = np.setdiff1d(left, [at]).astype(int)
        slopes = np.linalg.lstsq(unit[:, others], unit[:, at])[0]
        error = np.linalg.norm(unit[:, at] - unit[:, others] @ slopes) / np.sqrt(freedom)
        by_one = 1 - np.square(unit[:, at] @ unit[:, others] / len(unit)).max(initial=0)
        parts = others[np.abs(slopes) >= np.abs(slopes).max(initial=0) / 10]
        follows = error * cells[at].std() < NEARLY * spreads[at] and by_one > max(3 * error, ROUNDING) ** 2
        if follows and not (_SCORE.fullmatch(names[at].strip()) and at < parts.max()):
            left.remove(at)
            yield at, parts, say("reading.reason.computed")


def _sums(cells: Floats, spreads: Floats, names: list[str]) -> Iterator[Total]:
    """The sum or the mean of a run of neighbouring columns. A few rows rule out nearly every run."""
    starts, stops = np.triu_indices(len(cells) + 1, FEWEST_PARTS)
    probes = np.column_stack([cells[:, :PROBES], cells.mean(axis=1)])
    running = np.vstack([np.zeros(probes.shape[1]), probes.cumsum(axis=0)])
    for word, divisors in (("sum", np.ones(len(starts))), ("mean", stops - starts)):
        runs = (running[stops] - running[starts]) / divisors[:, None]
        for at in np.flatnonzero(spreads):
            slack = ROUNDING * spreads[at]
            fitting = (np.abs(runs - probes[at]) < slack).all(axis=1) & ((at < starts) | (at >= stops))
            for run in np.flatnonzero(fitting)[:MOST_TRIES]:
                start, stop = starts[run], stops[run]
                parts = cells[start:stop] / divisors[run]
                each_end_counts = np.ptp(parts[[0, -1]], axis=1).min() > 2 * slack
                differ = np.ptp(parts, axis=0).any()  # or it is one more copy
                if each_end_counts and differ and np.abs(parts.sum(axis=0) - cells[at]).max() < slack:
                    why = say(f"reading.reason.{word}", first=names[start], last=names[stop - 1])
                    yield int(at), np.arange(start, stop), why
                    break


def _tallies(cells: Floats, spreads: Floats, names: list[str]) -> Iterator[Total]:
    """How many of the yes-or-no columns say yes, give or take an item that the table holds in another form."""
    ticks = np.flatnonzero(((cells == 0) | (cells == 1)).all(axis=1))
    if len(ticks) >= FEWEST_TICKS:
        rest = cells - cells[ticks].sum(axis=0)
        for at in np.flatnonzero((np.abs(rest).max(axis=1) <= 1) & (rest.std(axis=1) < spreads / 3)):
            yield int(at), ticks, say("reading.reason.sum", first=names[ticks[0]], last=names[ticks[-1]])


def _ranks(cells: Floats, spreads: Floats, names: list[str], totals: Iterable[int]) -> Iterator[tuple[int, Message]]:
    """Places or grades that were given by a total, whatever they are called."""
    whole = (cells == cells.round()).all(axis=1) & (spreads > 0)
    for total in totals:
        steps = np.diff(cells[:, np.argsort(cells[total])])
        in_order = (steps >= 0).all(axis=1) | (steps <= 0).all(axis=1)
        # Where one part outweighs the others, it is in the total's order too, but is no rank.
        outweighs = (cells - cells[total]).std(axis=1) < cells[total].std() / 2
        for at in np.flatnonzero(whole & in_order & ~outweighs):
            yield int(at), say("reading.reason.copy", name=names[total])
