"""Auto: try the methods that suit the table, and keep the groups that unrelated methods agree on.

Its result is another method's, with that method's options, so ordinary settings give the same clusters.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any, Literal

import numpy as np

from ..base import Floats, Ints, Mask, Message, Notice, Progress, say, unwatched
from ..base.distances import ANY_DISTANCE
from ..space import Points, coordinates, count_distinct, has_means, values_of
from . import agglomerative, graph, hdbscan, kmeans, mixture
from .count import SUGGESTED_AT_MOST, most_to_suggest
from .density import FEW_COLUMNS, MIN_SAMPLES, tree_seconds
from .likeness import adjusted_rand, best_overlaps, same_groups
from .method import Choice, Clusterer, Clustering, ClusterOptions, Trial, by_falling_size
from .rare import without
from .sampling import stand_ins
from .separation import (
    MEMBERS_AT_LEAST,
    NOISE_AT_MOST,
    are_fragments,
    draw_sample,
    filled_clusters,
    follows_gaps,
    has_groups,
    judges_complete_rows,
    members_by_cluster,
    separation,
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
COMPARED_ROWS = 10_000
DENSITY_SECONDS = 10
APART, FILLED_ROWS = 0.25, 1_000  # the least silhouette of a cluster of filled rows, and the rows that measure it
AGREEING = 0.8  # both the adjusted Rand index and the mean overlap of a cluster with its match
SEGMENTS = range(3, 7)
SEGMENT_SHARE = 0.05
SEGMENTS_APART = 2  # standard deviations, below which two equal bells make one peak
HANDFUL, HANDFUL_SHARE = 20, 0.025  # a cluster below both is a few outliers
WIDE_NEIGHBOURS = 50  # so that most links of a handful lead out of it
RUNNERS_UP = 3
DIVIDED_SHARE = 0.5  # the parts that gaps make, over the clusters
RESAMPLES, RECURRING_SHARE = 4, 0.6  # of the rows, in clusters that come back


class AutoOptions(ClusterOptions):
    method: Literal["auto"] = "auto"


@dataclass(frozen=True, eq=False)
class Search:
    rows: Ints  # on which the trials are compared
    ranked: tuple[Trial, ...]  # the best first
    segments: Trial
    spares: tuple[Trial, ...]  # further runners-up, for where the methods all agree
    sweeps: dict[str, Any]  # by method, where it was made on every row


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
        segments = _sizeable_communities(sweeps["graph"], rows, graph.GraphOptions()) or segments
    if _handfuls(segments.labels, len(points)).any():
        wide = graph.GraphOptions(neighbours=WIDE_NEIGHBOURS)
        segments = _sizeable_communities(graph.sweep(points, wide, seed, unwatched), rows, wide) or segments
    # Groups that overlap too much to show a gap are still the most useful way to divide the rows.
    if agreed and _are_sizeable(ranked[0].labels - 1) and not _restate_levels(usual, ranked[0].labels):
        segments = ranked[0]
    elif _are_segments(sweeps["mixture"].frame(usual), bells.labels - 1) and not _restate_levels(usual, bells.labels):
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
    segments = replace(next((trial for trial in trials if trial.count in SEGMENTS), trials[0]))
    return Search(rows, tuple(trials[:RUNNERS_UP]), segments=segments, spares=tuple(trials[RUNNERS_UP:]), sweeps=sweeps)


def _segment_rows(rows: int) -> float:
    """The fewest that make a useful segment."""
    return max(MEMBERS_AT_LEAST, SEGMENT_SHARE * rows)


def _are_sizeable(groups: Ints) -> bool:
    """Whether there are a few groups, each large enough for a segment."""
    sizes = np.bincount(groups)
    return bool(1 < len(sizes) <= SEGMENTS[-1] and sizes.min() >= _segment_rows(len(groups)))


def _handfuls(labels: Ints, total: int, things: Ints | None = None) -> Mask:
    """Which labels mark only a few outliers, in a table of `total` rows. Noise is none."""
    members = members_by_cluster(labels, things)
    few = (members * total / len(labels) < HANDFUL) & (members < HANDFUL_SHARE * members.sum())
    return few & (np.arange(len(few)) > 0)


def _sizeable_communities(found: graph.Communities, rows: Ints, options: graph.GraphOptions) -> Trial | None:
    """The steadiest that would do as segments. A far row joins its nearest neighbours, however far they are."""
    nodes = rows if found.node_of_row is None else found.node_of_row[rows]
    for at in np.argsort(found.merits)[::-1]:
        labels = by_falling_size(found.groups[at][nodes])[0]
        if _are_sizeable(labels - 1):
            return Trial(options.model_copy(update={"resolution": graph.RESOLUTIONS[at]}), labels, say("auto.why.only"))
    return None


def _are_segments(points: Floats, groups: Ints) -> bool:
    """Whether there are a few sizeable groups that differ in their means, and not only in their spread."""
    if not _are_sizeable(groups):
        return False
    from scipy.spatial.distance import pdist

    means = np.array([points[groups == group].mean(0) for group in range(groups.max() + 1)])
    within = np.atleast_2d(np.cov((points - means[groups]).T)) + mixture.LEAST_RIDGE * np.eye(points.shape[1])
    return bool(pdist(means, "mahalanobis", VI=np.linalg.inv(within)).min() >= SEGMENTS_APART)


def _restate_levels(points: Floats, labels: Ints) -> bool:
    """Whether each cluster, but for one of the rest, is a level of a category. Such segments tell nothing new."""
    high = points == points.max(axis=0)
    marks = high[:, (high | (points == points.min(axis=0))).all(axis=0)]
    members = (labels[:, None] == label for label in np.unique(labels))
    return sum(not ((marks == one).all(axis=0) | (marks != one).all(axis=0)).any() for one in members) <= 1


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


def _come_back(points: Points, trial: Trial, seed: int) -> bool:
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
    whole, search = len(search.rows) == len(points), _with_unfilled_segments(search, complete[search.rows])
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
        if not (few := _handfuls(trial.labels, len(points), things)).any():
            return False
        whole_groups = (one for one in search.ranked if not _handfuls(one.labels, len(points), things).any())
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
        return divided and _come_back(points[search.rows], trial, seed)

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


def _with_unfilled_segments(search: Search, complete: Mask) -> Search:
    """Rows that share only their filled gaps are no segment."""
    divisions = [search.segments, *(trial for trial in search.spares if trial.count in SEGMENTS)]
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
