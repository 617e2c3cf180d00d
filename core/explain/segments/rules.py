"""Short rules that put a row in a cluster by hand: a shallow tree, with its thresholds rounded.

The tree only proposes. Rows are assigned, in the cross-validation too, by the rules as they are printed.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from math import ceil, floor, inf, log2, log10
from typing import Any

import numpy as np

from ...analysis import Analysis, stage
from ...base import Floats, Ints, Mask, Message, Progress, UserError, sample_rows, say
from ...base.distances import GIVEN
from ...pipeline import clustering, prepared
from .portraits import portraits, source_variables
from .traits import YES_NO, answers_text
from .variables import Variable

SAMPLE_ROWS, LEAST_ROWS, FOLDS = 5_000, 10, 5
MOST_FEATURES = 30
SPARE_RULES = 20  # beyond one for each cluster
LEAST_GAIN = 0.01  # bits a row, for which a further condition is worth reading
MOVED_SHARE = 0.02  # of the smaller side's rows, which a rounder threshold may move across


@dataclass(frozen=True)
class Condition:
    """`low` < value <= `high`, and for a variable with levels, one of `among`."""

    low: float = -inf
    high: float = inf
    among: frozenset[float] | None = None
    blank: bool = True  # whether a blank meets it

    def __and__(self, other: "Condition") -> "Condition":
        sets = [among for among in (self.among, other.among) if among is not None]
        among = frozenset.intersection(*sets) if sets else None
        return Condition(max(self.low, other.low), min(self.high, other.high), among, self.blank and other.blank)

    def joined(self, other: "Condition") -> "Condition | None":
        """The one that holds wherever either does, if there is such."""
        if self.among is not None and other.among is not None:
            return Condition(among=self.among | other.among, blank=self.blank or other.blank)
        if self.among is other.among is None and (self.high == other.low or self.low == other.high):
            return Condition(min(self.low, other.low), max(self.high, other.high), None, self.blank or other.blank)
        return None

    def met(self, values: Floats) -> Mask:
        met = (values > self.low) & (values <= self.high) if self.among is None else np.isin(values, list(self.among))
        return met | np.isnan(values) if self.blank else met


Leaf = tuple[dict[str, Condition], int]  # by column, and the cluster


@dataclass(frozen=True)
class Rule:
    number: int  # of the cluster; 0 for noise
    conditions: list[Message]
    rows: int  # that meet them
    right: float  # the share of those that are in the cluster


@dataclass(frozen=True)
class Rules:
    each: list[Rule]
    accuracy: float  # cross-validated
    notes: list[Message]


def _check(analysis: Analysis) -> None:
    found = analysis[clustering]
    if analysis[portraits].by_text or analysis[prepared].distance == GIVEN:
        raise UserError(say("segments.rules.no_columns"))
    if len(found.labels) < LEAST_ROWS or len(found.sizes) + bool(found.noise) < 2:
        raise UserError(say("segments.rules.too_few", rows=LEAST_ROWS))


def _seconds(analysis: Analysis) -> float:
    rows, features = analysis[prepared].values.shape
    depth = log2(len(analysis[portraits].each) + 2)
    return min(features, MOST_FEATURES) * depth * (min(rows, SAMPLE_ROWS) * 2e-6 + rows * 1e-8)


@stage(lambda _: (portraits,), _seconds, _check)
def rules(analysis: Analysis, progress: Progress) -> Rules:
    data, seed, described = analysis[prepared], analysis.recipe.seed, len(analysis[portraits].each)
    labels = analysis[clustering].labels
    sample = sample_rows(len(labels), SAMPLE_ROWS, seed)
    known, whole = labels[sample], source_variables(analysis)

    @cache
    def sampled(name: str) -> Variable:
        """Of the kind that it has among all the rows."""
        of = whole(name)
        return replace(of, values=of.values[sample])

    def learn(places: Ints) -> list[Leaf]:
        places = places[known[places] <= described]
        names = dict.fromkeys(data.transform.sources[j] for j in _telling(data.values, sample[places], known[places]))
        return grow([replace(of, values=of.values[places]) for of in map(sampled, names)], known[places], seed)

    order, right = np.random.default_rng(seed).permutation(len(sample)), np.zeros(len(sample), bool)
    for fold, held in enumerate(np.array_split(order, FOLDS)):
        progress(fold / (FOLDS + 1))
        for conditions, number in learn(np.setdiff1d(order, held)):
            met = _meeting(conditions, {name: sampled(name) for name in conditions}, len(sample))
            right[held] |= (met & (known == number))[held]
    if len(leaves := learn(np.arange(len(sample)))) < 2:
        raise UserError(say("segments.rules.none"))
    used = {name: whole(name) for name in {name for conditions, _ in leaves for name in conditions}}
    masks = (_meeting(conditions, used, len(labels)) for conditions, _ in leaves)
    each = [
        Rule(
            number,
            [_worded(used[name], condition) for name, condition in conditions.items()],
            int(met.sum()),
            float(np.mean(labels[met] == number)),
        )
        for (conditions, number), met in zip(leaves, masks, strict=True)
    ]
    each.sort(key=lambda rule: (rule.number or inf, -rule.rows))
    accuracy = float(right.mean())
    return Rules(each, accuracy, _notes(each, accuracy, labels, len(sample)))


def _notes(each: list[Rule], accuracy: float, labels: Ints, sampled: int) -> list[Message]:
    sizes = np.bincount(labels)
    notes = [say("segments.rules.accuracy", accuracy=accuracy, folds=FOLDS, guess=sizes.max() / len(labels))]
    if sampled < len(labels):
        notes.append(say("segments.rules.sampled", rows=sampled))
    if missed := sorted(set(np.flatnonzero(sizes).tolist()) - {rule.number for rule in each}):
        notes.append(say("segments.rules.missed", share=sizes[missed].sum() / len(labels)))
    return [*notes, say("segments.rules.blanks")]


def _telling(values: Floats, rows: Ints, labels: Ints) -> Ints:
    """The features with the largest share of their variance between the clusters."""
    if values.shape[1] <= MOST_FEATURES:
        return np.arange(values.shape[1])
    members = (labels == np.unique(labels)[:, None]).astype(float)
    members /= np.sqrt(members.sum(axis=1, keepdims=True))
    shares = []
    for start in range(0, values.shape[1], 500):
        block = values.T[start : start + 500].take(rows, axis=1).T
        block -= block.mean(axis=0)
        with np.errstate(all="ignore"):
            shares.append(((members @ block) ** 2).sum(axis=0) / np.einsum("ij,ij->j", block, block))
    return np.sort(np.argsort(-np.nan_to_num(np.concatenate(shares)), kind="stable")[:MOST_FEATURES])


def _meeting(conditions: dict[str, Condition], variables: dict[str, Variable], count: int) -> Mask:
    met = np.ones(count, bool)
    for name, condition in conditions.items():
        met &= condition.met(variables[name].values)
    return met


def grow(variables: list[Variable], labels: Ints, seed: int) -> list[Leaf]:
    """Every row meets the conditions of exactly one leaf."""
    from sklearn.tree import DecisionTreeClassifier

    distinct: dict[bytes, tuple[Variable, float | None, Any]] = {}
    for one in (one for of in variables for one in _inputs(of)):
        distinct.setdefault(one[2].tobytes(), one)  # among equal columns the tree would pick at random
    inputs = list(distinct.values())
    matrix, groups = np.column_stack([values for _, _, values in inputs]), len(np.unique(labels))
    tree = DecisionTreeClassifier(
        criterion="entropy",
        max_depth=max(4, ceil(log2(groups)) + 2),
        max_leaf_nodes=groups + min(2 * groups, SPARE_RULES),
        min_samples_leaf=2,
        min_impurity_decrease=LEAST_GAIN,
        random_state=seed,
    )
    weights = np.bincount(labels)[labels] ** -0.5  # so that a small cluster gets a rule too, at little cost in accuracy
    nodes = tree.fit(matrix, labels, sample_weight=weights).tree_

    def leaves(node: int, rows: Ints, conditions: dict[str, Condition]) -> list[Leaf]:
        whole = [(conditions, int(np.bincount(labels[rows], weights[rows]).argmax()))]
        if nodes.children_left[node] < 0:
            return whole
        of, level, ranks = inputs[nodes.feature[node]]
        sides = _sides(of, level, rows, ranks[rows] <= nodes.threshold[node], bool(nodes.missing_go_to_left[node]))
        found = []
        for child, side in zip((nodes.children_left[node], nodes.children_right[node]), sides, strict=True):
            if not (met := side.met(of.values[rows])).any():
                return whole
            found += leaves(child, rows[met], conditions | {of.name: conditions.get(of.name, Condition()) & side})
        return found if len({number for _, number in found}) > 1 else whole

    return _merged(leaves(0, np.arange(len(labels)), {}), {of.name: of for of in variables})


def _merged(leaves: list[Leaf], variables: Mapping[str, Variable]) -> list[Leaf]:
    """Two rules for one cluster that differ in one column are one rule."""
    for (first, (one, number)), (second, (other, its_number)) in combinations(enumerate(leaves), 2):
        differing = [name for name in one.keys() | other.keys() if one.get(name) != other.get(name)]
        if number != its_number or len(differing) != 1 or one.keys() != other.keys():
            continue
        if both := one[name := differing[0]].joined(other[name]):
            idle = both.met(variables[name].values).all()
            conditions = {key: both if key == name else its for key, its in one.items() if not (idle and key == name)}
            rest = [(conditions, number) if at == first else leaf for at, leaf in enumerate(leaves) if at != second]
            return _merged(rest, variables)
    return leaves


def _inputs(of: Variable) -> Iterator[tuple[Variable, float | None, Any]]:
    """The tree's columns: one for each common level, or else ranks, as its float32 cannot hold every number."""
    if of.ordered:
        ranks = np.unique(of.values, return_inverse=True)[1]
        yield of, None, np.where(np.isnan(of.values), np.nan, ranks).astype(np.float32)
        return
    levels, counts = np.unique(of.values, return_counts=True)
    for level in levels[np.argsort(-counts, kind="stable")[:MOST_FEATURES]].tolist():
        yield of, level, (of.values == level).astype(np.float32)


def _sides(of: Variable, level: float | None, rows: Ints, left: Mask, blank_left: bool) -> tuple[Condition, Condition]:
    if level is not None:
        return Condition(among=frozenset(of.levels) - {level}), Condition(among=frozenset({level}), blank=False)
    values = of.values[rows]
    below, above = values[left], values[~left & ~np.isnan(values)]
    if len(below) and len(above):
        cut = below.max() if of.levels else round_threshold(below, above)
    else:  # it parts the blanks from the rest
        cut = inf if len(below) else -inf
    sides = Condition(high=cut, blank=blank_left), Condition(low=cut, blank=not blank_left)
    if not of.levels:
        return sides
    lower = frozenset(value for value in of.levels if value <= cut)
    return replace(sides[0], among=lower), replace(sides[1], among=frozenset(of.levels) - lower)


def round_threshold(below: Floats, above: Floats) -> float:
    """The roundest number that leaves nearly all of `below` at or under it, and of `above` over it."""
    middle, allowed = below.max() / 2 + above.min() / 2, MOVED_SHARE * min(len(below), len(above))
    coarsest = floor(log10(max(abs(below.max()), abs(above.min()))))
    for exponent in range(coarsest, coarsest - 14, -1):
        for step in (10, 5):
            unit = float(f"{step}e{exponent - 1}")
            near = [float(f"{step * whole(middle / unit)}e{exponent - 1}") for whole in (round, floor, ceil)]
            moved = [np.count_nonzero(below > cut) + np.count_nonzero(above <= cut) for cut in near]
            if min(moved) <= allowed:
                return near[int(np.argmin(moved))]
    return float(below.max())


def _worded(of: Variable, condition: Condition) -> Message:
    """Blanks are mentioned only for a column that has some."""
    low, high = (of.amount(f"{end:,.15g}") for end in (condition.low, condition.high))
    inside = [name for value, name in of.levels.items() if value in (condition.among or ())]
    outside = [name for value, name in of.levels.items() if value not in (condition.among or ())]
    if condition.low >= condition.high or (of.levels and not inside):
        return say("segments.rules.blank", name=of.title)
    if not outside and (of.levels or (condition.low, condition.high) == (-inf, inf)):
        return say("segments.rules.not_blank", name=of.title)
    if of.levels:
        negative = len(outside) < len(inside) and not of.ordered
        if of.yes_no:
            test = say("segments.rules.is", name=of.title, levels=YES_NO[inside == ["1"]])
        elif negative:
            test = say("segments.rules.is_not", name=of.title, levels=answers_text(outside, ordered=False))
        else:
            test = say("segments.rules.is", name=of.title, levels=answers_text(inside, of.ordered))
    else:
        key = "at_most" if condition.low == -inf else "over" if condition.high == inf else "between"
        subject = say("segments.rules.share_of", name=of.title) if of.of_row else of.title
        test = say(f"segments.rules.{key}", name=subject, low=low, high=high)
        met = of.values[(of.values > condition.low) & (of.values <= condition.high)]
        if len(met) and met.min() == met.max() == condition.high and (of.values[~np.isnan(of.values)] % 1 == 0).all():
            only = condition.high - condition.low <= 1 or condition.high == 0  # no other count would meet it
            test = say("segments.rules.equals", name=subject, high=high) if only else test
    return say("segments.rules.or_blank", test=test) if condition.blank and np.isnan(of.values).any() else test
