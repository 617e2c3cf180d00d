"""Which cluster a name was given to: told by the rows themselves on the same table, and by the means on another."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..analysis import Analysis, stage
from ..base import Floats, Ints, Progress, sample_rows
from ..base.marks import ClusterRows, Match, Name
from ..cluster.method import NOISE
from ..pipeline import cell_count, clustering, prepared, table, table_identity
from .profiles import CELLS_A_SECOND, feature_columns, profiles

SAMPLED_ROWS = 200  # of a cluster, and of the rest: a share of them is right to about three points in a hundred
SAME_ROWS = 0.8  # rows in both over rows in either (Jaccard)
SAME_CLUSTER_DISTANCE = 0.35  # as a share of the distance to the nearest other cluster
HARDLY_MOVED = 0.15  # in its place, for a name that knows its rivals and so can ask the rows beyond it
# A small file's clusters move further than that by chance, so there each row goes to the nearest of the earlier means.
LEAST_AGREEING = 2 / 3  # of a cluster's rows, that go to the name's
FURTHEST_MOVE = 0.7  # beyond chance, as a share of the distance to the name's nearest rival
CHANCE_VARIANCES, LEAST_TRAIT = 2, 0.5
PLAIN_TRAIT = 0.4  # standard deviations. What has grown rare in this file makes the earlier mean look extreme
MOST_RIVALS = 11  # that a name remembers. With only some of them, the others' rows would pass for its own
# A large cluster that swallows the rest of the table changes little by either measure, yet means something else.
LEAST_LEFT_OUTSIDE = 0.25  # of what was outside it
LEAST_STILL_ANALYSED = 0.1  # of its rows, for those to speak for it


def cluster_rows(analysis: Analysis, number: int) -> ClusterRows:
    rows, inside = analysis[prepared].rows, analysis[clustering].labels == number

    def sample(of: Ints) -> tuple[int, ...]:
        # At random, since every n-th row of a panel is the same year.
        chosen = np.random.default_rng(0).choice(of, min(len(of), SAMPLED_ROWS), replace=False)
        return tuple(sorted((chosen + 1).tolist()))

    members, others = rows[inside], rows[~inside]
    return ClusterRows(
        table=table_identity(analysis),
        size=len(members),
        others=len(others),
        inside=sample(members),
        outside=sample(others),
    )


def rival_means(analysis: Analysis, number: int, own: Mapping[str, float]) -> dict[str, tuple[float, ...]]:
    """The other clusters' means on the features of `own`, which also stands in where one has none."""
    described = analysis[profiles]
    others = np.delete(described.moments.means, [NOISE, number], axis=0)
    return {
        feature: tuple(np.where(np.isfinite(means), means, own[feature]).tolist())
        for feature, means in zip(described.features, others.T, strict=True)
        if feature in own and 0 < len(others) <= MOST_RIVALS
    }


def cluster_matches(analysis: Analysis) -> list[Match[Name]]:
    if not analysis.recipe.clustered:
        return []
    return [match for name in analysis.recipe.cluster_names if (match := _match(analysis, name))]


def _match(analysis: Analysis, name: Name) -> Match[Name] | None:
    if not len(analysis[clustering].sizes):
        return None
    if name.rows and name.rows.table == table_identity(analysis):
        inside = _counts(analysis, name.rows.inside, name.rows.size)
        if inside.sum() >= LEAST_STILL_ANALYSED * name.rows.size:
            return _by_rows(analysis, name, inside, _counts(analysis, name.rows.outside, name.rows.others))
    return _by_means(analysis, name)


def _counts(analysis: Analysis, sample: tuple[int, ...], population: int) -> Floats:
    """How many of the rows that `sample` stands for are now in each cluster, noise first."""
    rows, found = analysis[prepared].rows, analysis[clustering]
    wanted = np.array(sample, np.int64) - 1
    places = np.minimum(np.searchsorted(rows, wanted), len(rows) - 1)
    labels = found.labels[places[rows[places] == wanted]]
    return np.bincount(labels, minlength=len(found.sizes) + 1).astype(np.float64) * (population / max(len(sample), 1))


def _by_rows(analysis: Analysis, name: Name, inside: Floats, outside: Floats) -> Match[Name] | None:
    """Only rows that were analysed both then and now count, so that a filter does not cost a cluster its name."""
    found, number = analysis[clustering], int(inside.argmax())
    if number == NOISE:
        return None
    size = found.sizes[number - 1]
    kept = min(inside[number], size)
    newly_analysed = max(len(found.labels) - inside.sum() - outside.sum(), 0)
    # A sample of a million others misses the hundred that joined a small cluster, but its size tells of them.
    joined = np.clip(outside[number], size - kept - newly_analysed, size - kept)
    overlap = kept / (inside.sum() + joined)
    if overlap < SAME_ROWS or outside.sum() - joined < LEAST_LEFT_OUTSIDE * outside.sum() - 0.5:
        return None
    much_is_new = kept + joined < SAME_ROWS * size
    if much_is_new and not ((nearest := _nearest(analysis, name)) and nearest.place == number):
        return None
    return Match(name, number, float(overlap))


def _by_means(analysis: Analysis, name: Name) -> Match[Name] | None:
    found = analysis[clustering]
    if _lacks_its_mark(analysis, name) or (nearest := _nearest(analysis, name, strictly=True)) is None:
        return None
    if then := name.rows:
        share_outside = 1 - found.sizes[nearest.place - 1] / len(found.labels)
        if share_outside < LEAST_LEFT_OUTSIDE * then.others / (then.size + then.others):
            return None
    return nearest


def _lacks_its_mark(analysis: Analysis, name: Name) -> bool:
    """Most of its rows had a flag or a level that no row has now, and which is therefore no feature any more."""
    data, columns = analysis[prepared], analysis[table].by_name
    for feature in name.looks_like.keys() - set(data.features):
        then, rivals = name.looks_like[feature], name.rivals.get(feature, ())
        if not (0.5 < then <= 1 and min(rivals, default=1) < 0.5):
            continue
        if feature not in columns and feature.partition("=")[0] in data.transform.sources:
            return True
        if (
            feature in columns
            and (numbers := columns[feature].numbers) is not None
            and not (numbers[data.rows] > 0).any()
        ):
            return True
    return False


def _nearest(analysis: Analysis, name: Name, strictly: bool = False) -> Match[Name] | None:
    """The cluster nearest the name's means, if it has hardly moved or else holds the rows that the name would get.

    `strictly`, the means alone are enough only among as many clusters as there were.
    """
    if (placed := _earlier_means(analysis, name)) is None:
        return None
    (earlier, columns), moments = placed, analysis[profiles].moments
    means, deviations = moments.means[1:, columns], moments.overall_deviations[columns]
    deviations = np.where(deviations > 0, deviations, np.inf)

    def distances(points: Floats, origin: Floats) -> Floats:
        return np.sqrt(np.nansum(((points - origin) / deviations) ** 2, axis=1))

    nearest = int(distances(means, earlier[0]).argmin())
    moved, number = distances(means, earlier[0])[nearest], nearest + 1
    match = Match(name, number, SAME_ROWS / (2 + float(moved)))  # any name that knows the rows comes first
    if distances(earlier, means[nearest]).argmin() != 0:
        return None
    next_cluster = np.delete(distances(means, means[nearest]), nearest).min(initial=np.inf)
    enough = HARDLY_MOVED if len(earlier) > 1 else SAME_CLUSTER_DISTANCE
    if moved <= enough * next_cluster and (name.among == len(means) or not strictly):
        return match
    then, now = ((one - moments.overall_means[columns]) / deviations for one in (earlier[0], means[nearest]))
    if len(earlier) == 1 or not _keeps_its_trait(then, now):
        return None
    spread = np.sqrt(moments.squares[number, columns]) * (moments.units[columns] / deviations)
    chance = np.sum((spread / np.maximum(moments.counts[number, columns], 1)) ** 2)  # the variance of its means
    if moved**2 - CHANCE_VARIANCES * chance > (FURTHEST_MOVE * distances(earlier[1:], earlier[0]).min()) ** 2:
        return None
    shares, sizes = _shares_of_the_name(analysis, earlier, columns, deviations), analysis[clustering].sizes
    holds_most = 2 * shares[nearest] * sizes[nearest] > shares @ sizes
    return match if shares[nearest] >= LEAST_AGREEING and holds_most else None


def _keeps_its_trait(then: Floats, now: Floats) -> bool:
    """By standard scores. What most set the named cluster apart must still do so, since that is what the name says."""
    trait = np.abs(np.nan_to_num(then)).argmax()
    if not abs(then[trait]) > PLAIN_TRAIT:  # it was in the middle
        return True
    return not now[trait] * np.sign(then[trait]) < min(LEAST_TRAIT * abs(then[trait]), PLAIN_TRAIT)


def log_offsets(analysis: Analysis) -> dict[str, float]:
    """Of the features that are logged."""
    transform = analysis[prepared].transform
    return {name: transform.offset_of(name) for name in compress(transform.sources, transform.logged)}


def _shares_of_the_name(analysis: Analysis, earlier: Floats, columns: list[int], deviations: Floats) -> Floats:
    """By cluster, the share of rows nearest the first of the `earlier` means; in logs, where those are analysed."""
    sample, offsets = analysis[named_features], log_offsets(analysis)
    squares = np.zeros((len(sample.labels), len(earlier)))
    for j, means, deviation in zip(columns, earlier.T, deviations, strict=True):
        values, offset = sample.values[j], offsets.get(analysis[profiles].features[j])
        with np.errstate(all="ignore"):
            if offset is not None:
                values, means = np.log(values + offset), np.log(means + offset)
                means -= _skew_of_means(values, sample.labels)
            steps = (values[:, None] - means) / (deviation if offset is None else np.nanstd(values))
        squares += np.where(np.isfinite(steps).all(axis=1, keepdims=True), steps**2, 0)
    return np.bincount(sample.labels, squares.argmin(axis=1) == 0)[1:] / np.bincount(sample.labels)[1:]


def _skew_of_means(logs: Floats, labels: Ints) -> float:
    """How far the log of a cluster's mean lies above the mean of its logs, on average."""
    known = np.isfinite(logs)
    sizes, sums, plain = (np.bincount(labels[known], of) for of in (None, logs[known], np.exp(logs[known])))
    return float(np.mean((np.log(plain / sizes) - sums / sizes)[sizes > 0])) if known.any() else 0.0


def _earlier_means(analysis: Analysis, name: Name) -> tuple[Floats, list[int]] | None:
    """Of the name's cluster and then its rivals, on the features that are still there; and those features' places."""
    features = analysis[profiles].features
    if not (shared := name.among_features({feature: j for j, feature in enumerate(features)})):
        return None
    own, columns = shared
    earlier = np.array([own, *zip(*(name.rivals.get(features[j], ()) for j in columns), strict=False)])
    if name.total and (now := analysis[prepared].transform.row_totals):  # each file has its own typical total
        earlier *= [now.total / name.total if features[j] in now.names else 1 for j in columns]
    return earlier, columns


@dataclass(frozen=True, eq=False)
class Sample:
    labels: Ints
    values: dict[int, Floats]  # by the feature's place, in original units


def _remembered(analysis: Analysis) -> set[str]:
    return {feature for name in analysis.recipe.cluster_names for feature in name.looks_like}


@stage(lambda a: (clustering, sorted(_remembered(a))), lambda a: cell_count(a) / CELLS_A_SECOND)
def named_features(analysis: Analysis, _: Progress) -> Sample:
    """Some rows of every cluster, on the features that the names remember."""
    found, wanted = analysis[clustering], _remembered(analysis)
    members = np.split(np.argsort(found.labels, kind="stable")[found.noise :], np.cumsum(found.sizes[:-1]))
    chosen = np.concatenate([rows[sample_rows(len(rows), SAMPLED_ROWS, seed=0)] for rows in members])
    rows, columns = analysis[prepared].rows[chosen], enumerate(feature_columns(analysis))
    values = {j: one.numbers[rows] for j, one in columns if one.name in wanted and one.numbers is not None}
    return Sample(found.labels[chosen], values)
