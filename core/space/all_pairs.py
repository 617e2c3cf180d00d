"""The door's searches for a distance that must be measured pair by pair. Memory stays linear, except in a linkage."""

from typing import TYPE_CHECKING

import numpy as np

from ..base import Floats, Ints, Mask, Progress
from .measured import Measured

if TYPE_CHECKING:
    from ..kernels.spanning import Links


def nearest_neighbours(points: Measured, k: int, queries: Floats | None, progress: Progress) -> tuple[Ints, Floats]:
    from ..kernels.pairs import least_of_each

    asked = points.values if queries is None else queries
    positions, distances = np.empty((len(asked), k), np.int32), np.empty((len(asked), k))
    for part, block in points.blocks(asked):
        if queries is None:
            np.fill_diagonal(block[:, part], np.inf)
        positions[part], distances[part] = least_of_each(block, k)
        progress(part.stop / len(asked))
    return positions, distances


def neighbours_and_distances(
    points: Measured, k: int, rows: Ints, others: Ints, progress: Progress
) -> tuple[Ints, Floats, Floats]:
    from ..kernels.pairs import least_of_each

    found = []
    for part, block in points.blocks(points.values[rows]):
        found.append((*least_of_each(block, k), np.take_along_axis(block, others[part], axis=1)))
        progress(part.stop / len(rows))
    positions, nearest, apart = map(np.vstack, zip(*found, strict=True))
    return positions, nearest, apart


def mean_distances(points: Floats, labels: Ints, members: Measured, member_labels: Ints) -> tuple[Floats, Floats]:
    clusters, sizes = np.unique(member_labels, return_counts=True)
    in_order, starts = members[np.argsort(member_labels, kind="stable")], sizes.cumsum() - sizes
    own, other = np.empty(len(points)), np.empty(len(points))
    for part, block in in_order.blocks(points):
        sums = np.add.reduceat(block, starts, axis=1)
        own[part], other[part] = own_and_next(sums, sizes, labels[part, None] == clusters)
    return own, other


def own_and_next(sums: Floats, sizes: Ints, is_own: Mask) -> tuple[Floats, Floats]:
    """Mean distances, from their `sums` by point and cluster."""
    return (sums / np.maximum(sizes - 1, 1))[is_own], np.where(is_own, np.inf, sums / sizes).min(axis=1)


def density_links(points: Measured, counts: Ints | None, min_samples: int, progress: Progress) -> "Links":
    """By Prim's algorithm, which measures from each row once as it joins the tree."""
    from ..kernels.spanning import Links, counted

    count = len(points)
    neighbours: Ints
    neighbours, distances = np.arange(count, dtype=np.int32)[:, None], np.zeros((count, 1))
    if others := min(min_samples, count) - 1:
        found = nearest_neighbours(points, others, None, lambda fraction, _=None: progress(0.3 * fraction))
        neighbours, distances = np.hstack([neighbours, found[0]]), np.hstack([distances, found[1]])
    neighbours, distances = counted(neighbours, distances, counts, min_samples)
    floors = distances[:, -1].copy()  # no link is shorter than a core distance; infinite once the row has joined
    reach, sources, row = np.full(count, np.inf), np.zeros(count, np.int64), 0
    pairs, heights = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    for step in range(count - 1):
        floors[row] = reach[row] = np.inf
        links = np.maximum(points.distances(points.values[row : row + 1])[0], floors).clip(distances[row, -1])
        sources[links < reach] = row
        row = int(np.minimum(reach, links, out=reach).argmin())
        pairs[step], heights[step] = (sources[row], row), reach[row]
        if step % 256 == 0:
            progress(0.3 + 0.7 * step / count)
    return Links(pairs, heights, neighbours, distances)


def linkage_tree(points: Measured, linkage: str, progress: Progress) -> Floats:
    """Ward's is that of the distances as they are, which R calls ward.D2."""
    from scipy.cluster import hierarchy

    distances, filled = np.empty(len(points) * (len(points) - 1) // 2), 0
    for part, block in points.blocks(points.values):
        later = block[np.arange(len(points)) > np.arange(part.start, part.stop)[:, None]]
        distances[filled : filled + len(later)] = later
        filled += len(later)
        progress(0.7 * part.stop / len(points))
    return hierarchy.linkage(distances, linkage) if len(points) > 1 else np.empty((0, 4))
