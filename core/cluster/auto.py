"""Auto: try the methods that suit the table, and keep the groups that unrelated methods agree on.

Its result is another method's, with that method's options, so ordinary settings give the same clusters.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, starmap
from typing import Any, Literal

import numpy as np

from ..base import Floats, Ints, Mask, Message, Progress, say, unwatched
from ..base.distances import ANY_DISTANCE
from ..space import Points, coordinates, count_distinct, has_means, nearest_centres, values_of
from . import agglomerative, graph, hdbscan, kmeans, mixture
from .count import SUGGESTED_AT_MOST, most_to_suggest
from .density import FEW_COLUMNS, MIN_SAMPLES, tree_seconds
from .judging import METHODS, RUNNERS_UP, SEGMENTS, WIDE_NEIGHBOURS, Search, choose, come_back, handfuls
from .likeness import adjusted_rand, best_overlaps, same_groups
from .method import Clusterer, Clustering, ClusterOptions, Trial, by_falling_size
from .rare import without
from .sampling import stand_ins
from .separation import (
    MEMBERS_AT_LEAST,
    NOISE_AT_MOST,
    are_fragments,
    draw_sample,
    separation,
)
from .silhouette import silhouettes

COMPARED_ROWS = 10_000
DENSITY_SECONDS = 10
AGREEING = 0.8  # both the adjusted Rand index and the mean overlap of a cluster with its match
SEGMENT_SHARE = 0.05
SEGMENTS_APART = 2  # standard deviations, below which two equal bells make one peak
AT_HOME = 0.85  # of a segment's rows, nearest its own mean: that is all that its card can show


class AutoOptions(ClusterOptions):
    method: Literal["auto"] = "auto"


def _trial(found: Clustering, rows: Ints | slice, reason: Message) -> Trial:
    return Trial(found.options, found.labels[rows], reason)


def _follows_density(points: Points) -> bool:
    affordable = tree_seconds(points, MIN_SAMPLES) <= DENSITY_SECONDS
    return points.shape[1] <= FEW_COLUMNS and len(points) > 2 * MIN_SAMPLES and affordable


def sweep(points: Points, options: AutoOptions, seed: int, progress: Progress) -> Search:
    def part(start: float, end: float) -> Progress:
        return lambda fraction, draft=None: progress(start + (end - start) * fraction)  # noqa: ARG005

    rows = stand_ins(points, COMPARED_ROWS, seed)
    if not has_means(points):
        return _without_means(points, rows, options, seed, progress)
    sample, whole = points[rows], len(rows) == len(points)
    sweeps: dict[str, Any] = {
        "graph": graph.sweep(points, graph.GraphOptions(), seed, part(0.05, 0.45)),
        "mixture": mixture.sweep(points, mixture.MixtureOptions(), seed, part(0.45, 0.8)),
    }
    bells, communities, confirmed = _bells_and_communities(sample, rows, sweeps["mixture"], sweeps["graph"], seed)
    ranked = [bells, communities] if confirmed else [communities, bells]
    if _follows_density(points):
        sweeps["hdbscan"] = hdbscan.sweep(points, hdbscan.HdbscanOptions(), seed, part(0.8, 0.9))
        ranked = _among_shapes(points, rows, sweeps["hdbscan"], bells, communities, confirmed, seed)

    elbow = kmeans.sweep(sample, kmeans.KmeansOptions(), seed, part(0.9, 1))

    def round_groups(k: int, reason: Message) -> Trial:
        return _trial(kmeans.cut(sample, elbow, kmeans.KmeansOptions(k=k), seed), slice(None), reason)

    ranked, agreed = [trial for trial in ranked if trial.count > 1], False
    # The simplest method that finds the same groups is the easiest to explain, and to apply to new rows.
    if whole:
        sweeps["kmeans"] = elbow
    if whole and ranked and ranked[0].count <= SUGGESTED_AT_MOST:
        simple = round_groups(ranked[0].count, say("auto.why.simplest", other=ranked[0].title))
        if agreed := same_groups(simple.labels, ranked[0].labels):
            ranked = [simple, *ranked]
    if elbow.suggested > 1:
        ranked.append(round_groups(elbow.suggested, say("auto.why.only")))
    scores = {k: score for k, score in zip(elbow.k, elbow.silhouette, strict=True) if k in SEGMENTS and score}
    divisions = [round_groups(k, say("auto.why.only")) for k in sorted(scores, key=lambda k: -scores[k])]
    divisions = divisions or [round_groups(elbow.suggested, say("auto.why.only"))]
    usual = values_of(without(sample, sweeps["mixture"].rare))
    divisions.sort(key=lambda trial: _restate_levels(usual, trial.labels))
    segments = max(divisions, key=lambda trial: min(np.bincount(trial.labels)[1:].min(), _segment_rows(len(rows))))
    if not _are_sizeable(segments.labels - 1):  # k-means spent its centres on a few far rows
        segments = _sizeable_communities(sweeps["graph"], rows, graph.GraphOptions(), usual) or segments
    if handfuls(segments.labels, len(points)).any():
        wide = graph.GraphOptions(neighbours=WIDE_NEIGHBOURS)
        segments = _sizeable_communities(graph.sweep(points, wide, seed, unwatched), rows, wide, usual) or segments
    if handfuls(segments.labels, len(points)).any():
        others = [round_groups(2, segments.reason), *_communities(sweeps["graph"], rows, graph.GraphOptions())]
        usable = (
            one for one in others if 1 < one.count <= SEGMENTS[-1] and not handfuls(one.labels, len(points)).any()
        )
        segments = min(usable, key=lambda one: _restate_levels(usual, one.labels), default=segments)
    # Groups that overlap too much to show a gap are still the most useful way to divide the rows.
    if agreed and _are_sizeable(ranked[0].labels - 1) and not _restate_levels(usual, ranked[0].labels):
        segments = ranked[0]
    elif (
        _are_segments(sweeps["mixture"].frame(usual), bells.labels - 1)
        and not _restate_levels(usual, bells.labels)
        and not _rest_on_ties(usual, bells.labels)
        and come_back(sample, bells, seed)
    ):
        segments = bells
    leading = ranked[0].count if ranked else 1
    nearby = sorted(elbow.k[1:], key=lambda k: abs(k - leading))[: 1 + RUNNERS_UP]
    spares = [*(round_groups(k, segments.reason) for k in nearby), *divisions]

    def placed(trial: Trial) -> Trial:
        return replace(trial, options=trial.options.model_copy(update={"on": options.on}))

    return Search(rows, tuple(map(placed, ranked)), placed(segments), tuple(map(placed, spares)), sweeps)


def _without_means(points: Points, rows: Ints, options: AutoOptions, seed: int, progress: Progress) -> Search:
    """Where neither k-means nor a mixture can go: communities and cuts of Ward's tree, by their silhouettes."""
    linked, ward = graph.GraphOptions(on=options.on), agglomerative.AgglomerativeOptions(on=options.on)
    sweeps: dict[str, Any] = {"graph": graph.sweep(points, linked, seed, progress)}
    found = [graph.cut(points, sweeps["graph"], linked, seed)]
    if len(points) <= agglomerative.ALL_PAIRS_ROWS:
        tree = sweeps["agglomerative"] = agglomerative.sweep(points, ward, seed, unwatched)
        counts = range(2, count_distinct(points, most_to_suggest(len(points))) + 1)
        found = [*(agglomerative.cut(points, tree, ward.model_copy(update={"k": k}), seed) for k in counts), *found]
    sample, trials = points[rows], [_trial(one, rows, say("auto.why.silhouette")) for one in found]

    def apart(trial: Trial) -> float:
        defined = 1 < len(np.unique(trial.labels)) < len(rows)
        return silhouettes(sample, trial.labels, seed, kmeans.SILHOUETTE_ROWS).mean if defined else -1

    trials.sort(key=apart, reverse=True)
    # A copy, because the segments are judged last and the trial itself must keep its rank.
    fitting = [trial for trial in trials if trial.count in SEGMENTS]
    whole = (trial for trial in (*fitting, *trials) if trial.count <= SEGMENTS[-1] and not are_fragments(trial.labels))
    segments = replace(next((trial for trial in whole if trial.count > 1), (*fitting, *trials)[0]))
    return Search(rows, tuple(trials[:RUNNERS_UP]), segments=segments, spares=tuple(trials[RUNNERS_UP:]), sweeps=sweeps)


def _segment_rows(rows: int) -> float:
    """The fewest that make a useful segment."""
    return max(MEMBERS_AT_LEAST, SEGMENT_SHARE * rows)


def _are_sizeable(groups: Ints) -> bool:
    """Whether there are a few groups, each large enough for a segment."""
    sizes = np.bincount(groups)
    return bool(1 < len(sizes) <= SEGMENTS[-1] and sizes.min() >= _segment_rows(len(groups)))


def _communities(found: graph.Communities, rows: Ints, options: graph.GraphOptions) -> Iterator[Trial]:
    """The steadiest first. A far row joins its nearest neighbours, however far they are."""
    nodes = rows if found.node_of_row is None else found.node_of_row[rows]
    for at in np.argsort(found.merits)[::-1]:
        labels = by_falling_size(found.groups[at][nodes])[0]
        yield Trial(options.model_copy(update={"resolution": graph.RESOLUTIONS[at]}), labels, say("auto.why.only"))


def _sizeable_communities(
    found: graph.Communities, rows: Ints, options: graph.GraphOptions, usual: Floats
) -> Trial | None:
    sizeable = (one for one in _communities(found, rows, options) if _are_sizeable(one.labels - 1))
    return next((one for one in sizeable if not _restate_levels(usual, one.labels)), None)


def _are_segments(points: Floats, groups: Ints) -> bool:
    """Whether there are a few sizeable groups that differ in their means, and not only in their spread."""
    if not _are_sizeable(groups):
        return False
    members = [points[groups == group] for group in range(groups.max() + 1)]
    ridge = mixture.LEAST_RIDGE * np.eye(points.shape[1])

    def apart(one: Floats, other: Floats) -> float:
        """Each counts alike: pooled by size, a tight core would put its own halo far away."""
        step, within = one.mean(0) - other.mean(0), (np.cov(one.T) + np.cov(other.T)) / 2 + ridge
        return float(step @ np.linalg.solve(within, step)) ** 0.5

    nearest = nearest_centres(points, np.array([one.mean(0) for one in members]))[0]
    at_home = np.bincount(groups, nearest == groups) / np.bincount(groups)
    return min(starmap(apart, combinations(members, 2))) >= SEGMENTS_APART and bool(at_home.min() >= AT_HOME)


def _restate_levels(points: Floats, labels: Ints) -> bool:
    """Whether each cluster, but for one of the rest, is a level of a category. Such segments tell nothing new.

    Beside as many amounts, neither do the cells of crossed categories.
    """
    high = points == points.max(axis=0)
    marks = high[:, (high | (points == points.min(axis=0))).all(axis=0)]

    def is_level(member: Mask) -> bool:
        alike = marks == marks[member.argmax()]
        alike = alike[:, alike[member].all(axis=0)]
        crossed = 0 < 2 * marks.shape[1] <= points.shape[1] and np.array_equal(alike.all(axis=1), member)
        return crossed or bool((alike == member[:, None]).all(axis=0).any())

    return sum(not is_level(labels == label) for label in np.unique(labels)) <= 1


def _rest_on_ties(points: Floats, labels: Ints) -> bool:
    """Whether some cluster has one value of an amount. A bell shrinks on to such rows, wherever else they lie."""
    amounts = points[:, ((points > points.min(axis=0)) & (points < points.max(axis=0))).any(axis=0)]
    return any((np.ptp(amounts[labels == label], axis=0) == 0).any() for label in np.unique(labels))


def _bells_and_communities(
    sample: Points, rows: Ints, mixtures: mixture.Mixtures, found: graph.Communities, seed: int
) -> tuple[Trial, Trial, bool]:
    """The best mixture, the best communities, and whether those confirm it at more than one resolution.

    BIC spends several Gaussians on one skewed group. ICL, which also asks that they stand apart, counts groups.
    """
    fits = [(fit.icl, k, shape) for shape, by_k in mixtures.fits.items() for k, fit in enumerate(by_k, 1)]
    _, k, shape = min(fits)
    bells = mixture.cut(sample, mixtures, mixture.MixtureOptions.model_validate({"k": k, "covariance": shape}), seed)
    nodes = rows if found.node_of_row is None else found.node_of_row[rows]
    agreements = np.array([adjusted_rand(bells.labels, groups[nodes]) for groups in found.groups])
    overlaps = [best_overlaps(bells.labels, groups[nodes]).mean() for groups in found.groups]
    confirmed = len(bells.sizes) > 1 and np.count_nonzero(np.minimum(agreements, overlaps) >= AGREEING) > 1
    best = int(np.argmax(np.array(found.merits) + np.where(agreements >= AGREEING, agreements / 2, 0)))
    options = graph.GraphOptions(resolution=graph.RESOLUTIONS[best])
    reason = say("auto.why.confirmed", agreement=float(agreements.max())) if confirmed else say("auto.why.overlapping")
    communities = Trial(options, by_falling_size(found.groups[best][nodes])[0], say("auto.why.steady"))
    return _trial(bells, slice(None), reason), communities, bool(confirmed)


def _among_shapes(
    points: Points, rows: Ints, tree: hdbscan.Hierarchy, bells: Trial, communities: Trial, confirmed: bool, seed: int
) -> list[Trial]:
    """In few columns, dense regions lead, unless they overlap or a confirmed mixture tells more groups apart."""
    noise = hdbscan.cut(points, tree, hdbscan.HdbscanOptions(), 0).noise / len(points)
    dense = _trial(hdbscan.cut(points, tree, hdbscan.HdbscanOptions(noise="join"), 0), rows, say("auto.why.dense"))
    # Both the mixture and the graph cut a long curve into pieces, and now and then at the same places.
    more = bells.count - dense.count
    finer = confirmed and more > 0 and _parts(coordinates(points[rows]), bells.labels, seed) - dense.count >= more / 2
    if finer or (confirmed and same_groups(bells.labels, dense.labels)) or noise > NOISE_AT_MOST:
        return [bells, dense, communities]
    return [dense, bells, communities]


def _parts(points: Floats, labels: Ints, seed: int) -> int:
    """How many sets of clusters have gaps between them."""
    sample = draw_sample(points, labels, seed)
    return len(np.unique(separation(points[sample.rows], sample.groups, seed).islands)) if sample.testable else 1


def sweep_seconds(points: Points, _options: AutoOptions) -> float:
    tried = [graph.METHOD, mixture.METHOD, *[hdbscan.METHOD] * _follows_density(points)]
    if not has_means(points):
        tried = [graph.METHOD, *[agglomerative.METHOD] * (len(points) <= agglomerative.ALL_PAIRS_ROWS)]
    return sum(method.sweep_seconds(points, method.options()) for method in tried) + 0.2


def _summary(search: Search) -> dict[str, Any]:
    return {"tried": [{**trial.options.model_dump(), "clusters": trial.count} for trial in search.ranked]}


METHOD = Clusterer(
    options=AutoOptions,
    tuned="",
    sweep=sweep,
    cut=lambda points, search, _options, seed: choose(points, points, np.zeros(len(points), int), search, seed),
    choose=choose,
    sweep_seconds=sweep_seconds,
    cut_seconds=lambda points, _: 0.25 + points.size * 2e-7,
    script="",  # the script, the refit and new rows are those of the method that it chose
    refit=lambda points, options, seed: METHODS[options.method].refit(points, options, seed),
    distances=ANY_DISTANCE,
    summary=_summary,
)
