"""Stability: whether clusters come back when the method is repeated on parts of the rows (Hennig 2007)."""

from collections.abc import Callable

import numpy as np

from ..base import Floats, Ints, Progress
from ..space import Measured, Points
from .likeness import cross_table
from .method import RESAMPLED_SHARE, Clusterer, ClusterOptions
from .reference import AXES, leading_axes

RESAMPLES = 12
STABLE = 0.75  # mean Jaccard overlap

Redraw = Callable[[Points], Floats]  # the map of some rows, drawn afresh


def stability(
    points: Points,
    groups: Ints,
    clusterer: Clusterer,
    options: ClusterOptions,
    seed: int,
    progress: Progress,
    redraw: Redraw | None = None,
    resamples: int = RESAMPLES,
) -> Floats:
    """For each group, numbered from 0, its mean Jaccard overlap with the best match among the new clusters.

    With `redraw`, what is clustered is a map of the points. Its islands may be chance, so each part gets its own.
    """
    random, count = np.random.default_rng(seed), int(groups.max()) + 1
    if not isinstance(points, Measured) and points.shape[1] > AXES:
        centred = points - points.mean(0)
        points = centred @ leading_axes(centred / np.abs(centred).max(), random)
    overlaps, present = np.zeros(count), np.zeros(count)
    for done in range(resamples):
        progress(done / resamples)
        part = random.choice(len(points), round(RESAMPLED_SHARE * len(points)), replace=False)
        clustered = redraw(points[part]) if redraw else points[part]
        overlaps += _best_matches(clustered, groups[part], count, clusterer, options, seed)
        present += np.bincount(groups[part] + 1, minlength=count + 1)[1:] > 0
    return overlaps / np.maximum(present, 1)


def _best_matches(
    points: Points, groups: Ints, count: int, clusterer: Clusterer, options: ClusterOptions, seed: int
) -> Floats:
    """Cluster these rows afresh, and give each of `count` groups its highest Jaccard overlap with a new cluster.

    A radius does not carry over to fewer rows, so for a density method the clusters at every radius compete, and rows
    of no group (-1) are not held against them.
    """
    from ..kernels.merges import node_counts

    refitted = clusterer.refit(points, options, seed)
    if clusterer.by_density:
        table = node_counts(refitted, groups + 1, count + 1)
        # A sparse cluster may never form before it joins a dense one, and is then what that one leaves over.
        table = np.vstack((table, np.bincount(groups + 1, minlength=count + 1) - table))
        sizes = table[:, 1:].sum(1)
    else:
        table = cross_table(refitted, groups + 1, count + 1).astype(float)
        sizes = table.sum(1)
    shared = table[:, 1:]
    either = sizes[:, None] + np.bincount(groups + 1, minlength=count + 1)[1:] - shared
    return (shared / np.maximum(either, 1)).max(0)
