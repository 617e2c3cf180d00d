"""Which cluster a name was given to: told by the rows themselves on the same table, and by the means on another."""

import numpy as np

from ..analysis import Analysis
from ..base import Floats, Ints
from ..base.marks import ClusterRows, Match, Name
from ..cluster.method import NOISE
from ..pipeline import clustering, prepared, table_identity
from .profiles import profiles

SAMPLED_ROWS = 200  # of a cluster, and of the rest: a share of them is right to about three points in a hundred
SAME_ROWS = 0.8  # rows in both over rows in either (Jaccard)
SAME_CLUSTER_DISTANCE = 0.35  # as a share of the distance to the nearest other cluster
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
    if much_is_new and _nearest(analysis, name) != number:
        return None
    return Match(name, number, float(overlap))


def _by_means(analysis: Analysis, name: Name) -> Match[Name] | None:
    found = analysis[clustering]
    if name.among != len(found.sizes) or (number := _nearest(analysis, name)) is None:
        return None
    if then := name.rows:
        share_outside = 1 - found.sizes[number - 1] / len(found.labels)
        if share_outside < LEAST_LEFT_OUTSIDE * then.others / (then.size + then.others):
            return None
    return Match(name, number, 0.0)  # any name that knows the rows comes first


def _nearest(analysis: Analysis, name: Name) -> int | None:
    """The cluster whose means are the name's, if there is one."""
    described = analysis[profiles]
    if not (shared := name.among_features({feature: j for j, feature in enumerate(described.features)})):
        return None
    wanted, columns = shared
    if name.total and (now := analysis[prepared].transform.row_totals):  # each file has its own typical total
        wanted = wanted * [now.total / name.total if described.features[j] in now.names else 1 for j in columns]
    means, deviations = described.moments.means[1:, columns], described.moments.overall_deviations[columns]

    def distances(origin: Floats) -> Floats:
        return np.sqrt(np.nansum(((means - origin) / deviations) ** 2, axis=1))

    nearest = int(distances(wanted).argmin())
    next_cluster = np.delete(distances(means[nearest]), nearest).min(initial=np.inf)
    return nearest + 1 if distances(wanted)[nearest] <= SAME_CLUSTER_DISTANCE * next_cluster else None
