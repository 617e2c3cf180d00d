"""How much nearer each row is to its own cluster than to the next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base import Floats, Ints, UserError, sample_rows, say
from ..space import Points, mean_distances
from ..space.all_pairs import own_and_next
from ..space.measured import by_products, distances_to

EXACT_ROWS = 5_000
WORK_AT_MOST = 2e10  # pairs of rows times columns, which lowers the limit above 800 columns
MEMBERS_AT_LEAST = 20


@dataclass(frozen=True, eq=False)
class Silhouettes:
    rows: Ints  # positions of the rows measured, rising; never noise
    values: Floats  # for each of those, from -1 to 1; 0 for a row alone in its cluster
    mean: float
    covered: float  # the share of all rows that are not noise
    sampled: bool


def silhouettes(points: Points, labels: Ints, seed: int, at_most: int = EXACT_ROWS) -> Silhouettes:
    """Silhouettes of the rows that are not noise (label 0), or of a random sample of `at_most` of them."""
    rows, members = _chosen(points, labels, seed, at_most)
    own, other = mean_distances(points[rows], labels[rows], by_products(points[members]), labels[members])
    return _scored(labels, rows, own, other)


def silhouettes_of_each(points: Points, labelings: list[Ints], seed: int, at_most: int) -> Iterator[Silhouettes]:
    """The same for several sets of labels, with the distances measured once and kept."""
    chosen = [_chosen(points, labels, seed, at_most) for labels in labelings]
    used = np.unique(np.concatenate([members for _, members in chosen]))
    near = by_products(points[used])
    distances = distances_to(near, near)
    for labels, (rows, members) in zip(labelings, chosen, strict=True):
        clusters = np.unique(labels[members])
        belongs = (labels[used, None] == clusters) & np.isin(used, members)[:, None]
        sums = (distances @ belongs.astype(float))[np.searchsorted(used, rows)]
        yield _scored(labels, rows, *own_and_next(sums, belongs.sum(axis=0), labels[rows, None] == clusters))


def _chosen(points: Points, labels: Ints, seed: int, at_most: int) -> tuple[Ints, Ints]:
    """The rows to measure from, and those to measure to."""
    sizes = np.bincount(labels)
    sizes[0] = 0
    if not sizes.any():
        raise UserError(say("silhouette.all_noise"), "cluster")
    if np.count_nonzero(sizes) == 1:
        raise UserError(say("silhouette.one_cluster"), "cluster")
    if sizes.max() == 1:
        raise UserError(say("silhouette.all_alone"), "cluster")
    clustered = np.flatnonzero(labels)
    rows = clustered[sample_rows(len(clustered), _row_limit(points, at_most), seed)]
    return rows, np.union1d(rows, _from_small_clusters(labels, sizes, rows, seed))


def _scored(labels: Ints, rows: Ints, own: Floats, other: Floats) -> Silhouettes:
    larger, sizes, clustered = np.maximum(own, other), np.bincount(labels), int(np.count_nonzero(labels))
    values = np.divide(other - own, larger, out=np.zeros(len(rows)), where=(larger > 0) & (sizes[labels[rows]] > 1))
    return Silhouettes(rows, values, float(values.mean()), clustered / len(labels), len(rows) < clustered)


def _row_limit(points: Points, at_most: int) -> int:
    return min(at_most, int((WORK_AT_MOST / points.shape[1]) ** 0.5))


def _from_small_clusters(labels: Ints, sizes: Ints, sample: Ints, seed: int) -> Ints:
    """A few random rows of each cluster that the sample all but misses, so that distances to it can be measured."""
    wanted = int(np.clip(len(sample) // np.count_nonzero(sizes), 2, MEMBERS_AT_LEAST))
    short = np.bincount(labels[sample], minlength=len(sizes)) < np.minimum(sizes, wanted)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(short[labels]))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    return rows[np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows]) < wanted]


def silhouettes_seconds(points: Points, at_most: int = EXACT_ROWS) -> float:
    per_coordinate, per_row, pairs = 6e-11, 2e-8, min(len(points), _row_limit(points, at_most)) ** 2
    return pairs * (points.shape[1] + 10) * per_coordinate + len(points) * per_row
