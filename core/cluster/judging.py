"""Which of Auto's trials to believe."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from ..base import Floats, Ints, Mask, Notice, say, unwatched
from ..space import Points, coordinates, has_means, values_of
from . import agglomerative, graph, hdbscan, kmeans, mixture
from .likeness import same_groups
from .method import Choice, Clustering, ClusterOptions, Trial, by_falling_size
from .separation import (
    are_fragments,
    draw_sample,
    filled_clusters,
    follows_gaps,
    has_groups,
    judges_complete_rows,
    members_by_cluster,
)
from .silhouette import silhouettes
from .stability import STABLE, stability

METHODS = {
    "kmeans": kmeans.METHOD,
    "mixture": mixture.METHOD,
    "graph": graph.METHOD,
    "hdbscan": hdbscan.METHOD,
    "agglomerative": agglomerative.METHOD,
}
APART, FILLED_ROWS = 0.25, 1_000  # the least silhouette of a cluster of filled rows, and the rows that measure it
SEGMENTS = range(3, 7)
HANDFUL, HANDFUL_SHARE = 20, 0.025  # a cluster below both is a few outliers
WIDE_NEIGHBOURS = 50  # so that most links of a handful lead out of it
RUNNERS_UP = 3
DIVIDED_SHARE = 0.5  # the parts that gaps make, over the clusters
RESAMPLES, RECURRING_SHARE = 4, 0.6  # of the rows, in clusters that come back


@dataclass(frozen=True, eq=False)
class Search:
    rows: Ints  # on which the trials are compared
    ranked: tuple[Trial, ...]  # the best first
    segments: Trial
    spares: tuple[Trial, ...]  # further runners-up, for where the methods all agree
    sweeps: dict[str, Any]  # by method, where it was made on every row


def handfuls(labels: Ints, total: int, things: Ints | None = None) -> Mask:
    """Which labels mark only a few outliers, in a table of `total` rows. Noise is none."""
    members = members_by_cluster(labels, things)
    few = (members * total / len(labels) < HANDFUL) & (members < HANDFUL_SHARE * members.sum())
    return few & (np.arange(len(few)) > 0)


def come_back(points: Points, trial: Trial, seed: int) -> bool:
    sample, method = draw_sample(coordinates(points), trial.labels, seed), METHODS[trial.options.method]
    if not sample.testable:
        return False
    overlaps = stability(points[sample.rows], sample.groups, method, trial.options, seed, unwatched, None, RESAMPLES)
    return bool(np.mean(overlaps[sample.groups[sample.groups >= 0]] >= STABLE) >= RECURRING_SHARE)


def choose(
    points: Points, features: Points, gaps: Ints, search: Search, seed: int, things: Ints | None = None
) -> Clustering:
    """The best trial that gaps speak for, or else segments. It judges the rows that the verdict will."""
    complete = gaps == 0
    whole, search = len(search.rows) == len(points), _with_unfilled_segments(search, complete[search.rows], len(points))
    things = None if things is None else things[search.rows]

    @cache
    def applied(options: ClusterOptions) -> Clustering:
        method = METHODS[options.method]
        usual = getattr(options, "neighbours", None) != WIDE_NEIGHBOURS
        swept = (usual and search.sweeps.get(options.method)) or method.sweep(points, options, seed, unwatched)
        return method.cut(points, swept, options, seed)

    def judged(trial: Trial) -> tuple[Floats, Ints]:
        return _as_judged(features, complete, trial.labels if whole else applied(trial.options).labels)

    def fragmented(trial: Trial) -> bool:
        """Single far rows, and a panel's things, stand apart whether or not there are groups."""
        return are_fragments(trial.labels, things)

    def rests_on_outliers(trial: Trial) -> bool:
        """Whether its handfuls are its only sign of groups, or another trial finds the rest without them."""
        if not (few := handfuls(trial.labels, len(points), things)).any():
            return False
        whole_groups = (one for one in search.ranked if not handfuls(one.labels, len(points), things).any())
        rest = ~few[trial.labels]
        labels = by_falling_size(trial.labels[rest] - 1)[0]
        if any(same_groups(labels, one.labels[rest]) for one in whole_groups):
            return True
        return not has_groups(*_as_judged(features[search.rows[rest]], complete[search.rows[rest]], labels), seed)

    def may_be_slices(trial: Trial) -> bool:
        """Many clusters that no second method finds. They need gaps of their own, and must come back."""
        others = (one for one in search.ranked if one.options.method != trial.options.method)
        many = trial.count > SEGMENTS[-1] and not METHODS[trial.options.method].by_density
        return many and not any(same_groups(trial.labels, one.labels) for one in others)

    def made_by_filling(trial: Trial) -> bool:
        """Estimates lie on a plane, which a mixture takes for a cluster although its rows lie among the others."""
        if not len(filled := filled_clusters(complete[search.rows], trial.labels)) or trial.count < 2:
            return False
        widths = silhouettes(points[search.rows], trial.labels, seed, FILLED_ROWS)
        own = (widths.values[trial.labels[widths.rows] == cluster] for cluster in filled)
        return any(len(values) and values.mean() < APART for values in own)

    def promising(trial: Trial) -> bool:
        """Labelling every row is slow, so the sample has the first word."""
        if fragmented(trial) or made_by_filling(trial) or rests_on_outliers(trial):
            return False
        return whole or has_groups(*_as_judged(features[search.rows], complete[search.rows], trial.labels), seed)

    def holds(trial: Trial) -> bool:
        if trial is search.segments:
            return has_groups(*judged(trial), seed)
        if not may_be_slices(trial):
            return follows_gaps(*judged(trial), seed, SEGMENTS[-1])
        divided = follows_gaps(*judged(trial), seed, SEGMENTS[-1], DIVIDED_SHARE)
        return divided and come_back(points[search.rows], trial, seed)

    def despite_filling(leader: Trial) -> list[Trial]:
        """k-means, if it finds the leader's groups without the further clusters that filled gaps made."""
        filled = filled_clusters(complete[search.rows], leader.labels)
        if not (len(filled) and leader.count - len(filled) > 1 and has_means(points)):
            return []
        options = kmeans.KmeansOptions(k=leader.count - len(filled), on=leader.options.on)
        labels = applied(options).labels[search.rows]
        kept = complete[search.rows] & ~np.isin(leader.labels, filled)
        same = same_groups(labels[kept], by_falling_size(leader.labels[kept] - 1)[0])
        values, counts = values_of(features)[search.rows], gaps[search.rows]
        same = same and all(_joins(values, counts, labels, leader.labels == cluster) for cluster in filled)
        return [Trial(options, labels, say("auto.why.despite_filling", other=leader.title))] if same else []

    trials = _distinct([*search.ranked, search.segments])
    trials = [*despite_filling(trials[0]), *trials]
    candidates = chain(filter(promising, (one for one in trials if one is not search.segments)), [search.segments])
    passing = next(filter(holds, candidates), None)
    best = passing or search.segments
    outcome = "chose" if passing else "no_groups" if draw_sample(*judged(best), seed).testable else "too_few"
    found = applied(best.options)
    if passing and passing is not trials[0]:
        best = replace(best, reason=say("auto.why.only"))
    values = {"method": best.title, "n": len(found.sizes), "reason": best.reason}
    sentence = say(f"auto.{outcome}", **values)
    notices = [Notice(sentence, "cluster.method")]
    if len(search.rows) < len(points):
        notices.append(Notice(say("auto.sampled", rows=len(search.rows)), "cluster.method"))
    rest = sorted([*search.ranked, search.segments, *search.spares], key=fragmented)
    if not passing:  # a dozen slices are no use as segments
        rest.sort(key=lambda trial: trial.count > SEGMENTS[-1])
    others = _distinct([best, *rest])[1 : 1 + RUNNERS_UP]
    choice = Choice(sentence, passing is None, outcome != "too_few", search.rows, tuple(others))
    return replace(found, notices=(*notices, *found.notices), choice=choice)


def _joins(values: Floats, gaps: Ints, labels: Ints, rows: Mask) -> bool:
    """Whether most `rows` lie outside the complete rows of their clusters in no more columns than they had gaps."""
    joining = 0
    for cluster in np.unique(labels[rows]):
        guests, hosts = rows & (labels == cluster), values[(gaps == 0) & ~rows & (labels == cluster)]
        middle = np.median(values[guests], axis=0)
        outside = (middle < hosts.min(axis=0, initial=np.inf)) | (middle > hosts.max(axis=0, initial=-np.inf))
        joining += int(np.count_nonzero(gaps[guests] >= outside.sum()))
    return bool(2 * joining > rows.sum())


def _with_unfilled_segments(search: Search, complete: Mask, total: int) -> Search:
    """Rows that share only their filled gaps are no segment."""
    spares = (one for one in search.spares if one.count in SEGMENTS and not handfuls(one.labels, total).any())
    divisions = [search.segments, *spares]
    unfilled = (trial for trial in divisions if not len(filled_clusters(complete, trial.labels)))
    return replace(search, segments=next(unfilled, search.segments))


def _as_judged(features: Points, complete: Mask, labels: Ints) -> tuple[Floats, Ints]:
    rows = complete if judges_complete_rows(complete, labels) else slice(None)
    return coordinates(features[rows]), labels[rows]


def _distinct(trials: list[Trial]) -> list[Trial]:
    kept: list[Trial] = []
    for trial in trials:
        if not any(trial.options == other.options or same_groups(trial.labels, other.labels) for other in kept):
            kept.append(trial)
    return kept
