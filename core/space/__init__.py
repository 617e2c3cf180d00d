"""The one door to distances, neighbours, nearest centres and trees. Points are rows by columns.

A plain array is measured by the Euclidean distance, and a `Measured` by its own. An import contract keeps all other
code from the kernels, which are imported on first use because numba takes longer to load than the rest of Dimlens.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..base import Floats, Ints, Progress, unwatched
from . import all_pairs
from .measured import Measured, Points, UnitRows, distances_to, paired, values_of
from .principal import coordinates as coordinates
from .repeats import FEWEST_ROWS, repeats_in

if TYPE_CHECKING:
    from ..kernels.spanning import DensityTree


def nearest_neighbours(
    points: Points, k: int, queries: Points | None = None, progress: Progress = unwatched
) -> tuple[Ints, Floats]:
    """Positions of the `k` points nearest each query, or else each other point, and the rising distances to them."""
    from ..kernels import neighbours

    asked = None if queries is None else values_of(queries)
    if isinstance(points, UnitRows):
        positions, distances = neighbours.nearest_neighbours(points.values, k, asked, progress)
        return positions, points.from_euclidean(distances)
    if isinstance(points, Measured):
        return all_pairs.nearest_neighbours(points, k, asked, progress)
    return neighbours.nearest_neighbours(points, k, asked, progress)


def neighbour_seconds(points: int, columns: int, k: int, queries: int) -> float:
    from ..kernels import neighbours

    return neighbours.neighbour_seconds(points, columns, k, queries)


def neighbours_and_distances(
    points: Points, k: int, rows: Ints, others: Ints, progress: Progress = unwatched
) -> tuple[Ints, Floats, Floats]:
    """`nearest_neighbours` of the points of `rows`, and from each the distances to those in its line of `others`."""
    from ..kernels import neighbours

    if isinstance(points, UnitRows):
        positions, nearest, apart = neighbours_and_distances(points.values, k, rows, others, progress)
        return positions, points.from_euclidean(nearest), points.from_euclidean(apart)
    if isinstance(points, Measured):
        return all_pairs.neighbours_and_distances(points, k, rows, others, progress)
    return *nearest_neighbours(points, k, points[rows], progress), neighbours.distances_between(points, rows, others)


def distances_from(points: Points, row: int) -> Floats:
    """To every point, a few columns at a time so that the points are not copied."""
    if isinstance(points, UnitRows):
        return points.from_euclidean(distances_from(points.values, row))
    if isinstance(points, Measured):
        return distances_to(points, points[[row]])[0]
    squares, step = np.zeros(len(points)), max(1, 200_000 // len(points))
    for start in range(0, points.shape[1], step):
        gaps = points[:, start : start + step] - points[row, start : start + step]
        squares += np.einsum("ij,ij->i", gaps, gaps)
    return np.sqrt(squares)


def nearest_centres(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """For each point, the position of its nearest centre and the squared distance to it."""
    from ..kernels import distances

    return distances.nearest_centres(points, centres)


def nearest_rows(points: Points, known: Points) -> Ints:
    """For each point, the position of the nearest of those `known`."""
    if has_means(known):
        return nearest_centres(values_of(points), values_of(known))[0]
    return nearest_neighbours(known, 1, points)[0][:, 0]


def compared(points: Points) -> Floats:
    """Values whose rows are equal where the points are no distance apart."""
    return points.compared if isinstance(points, Measured) else points


def mean_distances(points: Points, labels: Ints, members: Points, member_labels: Ints) -> tuple[Floats, Floats]:
    """From each point to the other `members` of its own cluster, and to those of the nearest other one."""
    from ..kernels import distances

    if isinstance(members, Measured):
        return all_pairs.mean_distances(values_of(points), labels, members, member_labels)
    return distances.mean_distances(values_of(points), labels, members, member_labels)


def count_distinct(points: Points, at_most: int) -> int:
    from ..kernels import distances

    return len(distances.distinct_rows(compared(points), at_most))


def find_centres(points: Floats, k: int, restarts: int, seed: int) -> tuple[Floats, Ints]:
    """The best of some runs of plain k-means: its centres, and each point's position among them."""
    from ..kernels.lloyd import best_start, unweighted

    fit = best_start(unweighted(points), k, restarts, seed)
    return fit.centres, fit.groups


def density_tree(
    points: Points, min_samples: int, progress: Progress = unwatched, shortcuts: bool = True
) -> "DensityTree":
    """DBSCAN's clusters at every radius. The `shortcuts` for equal values change just the order of tied merges."""
    from ..kernels import spanning

    repeats = repeats_in(compared(points)) if shortcuts else None
    between_ties = shortcuts and len(points) >= FEWEST_ROWS
    kinds, counts = (points[repeats.firsts], repeats.counts) if repeats else (points, None)
    kinds = paired(kinds) if shortcuts else kinds
    if isinstance(kinds, Measured) and not isinstance(kinds, UnitRows):
        links = all_pairs.density_links(kinds, counts, min_samples, progress)
    else:
        links = spanning.density_links(values_of(kinds), counts, min_samples, progress, between_ties)
    if isinstance(kinds, UnitRows):
        links = links._replace(
            heights=kinds.from_euclidean(links.heights), distances=kinds.from_euclidean(links.distances)
        )
    return (repeats.spread(links) if repeats else links).tree()


def fills_a_grid(points: Points, min_samples: int) -> bool:
    """Whether these are ratings or yes/no answers, so many that the `shortcuts` link them in about linear time."""
    from ..kernels.grid import grid_of
    from ..kernels.spanning import SPARE_NEIGHBOURS

    return not isinstance(points, Measured) and grid_of(points, min_samples + SPARE_NEIGHBOURS - 1) is not None


def without_repeats(points: Points) -> Points:
    """Those that `density_tree` searches."""
    return points[repeats.firsts] if (repeats := repeats_in(compared(points))) else points


def has_means(points: Points) -> bool:
    """Whether a mean can stand for a group of these points."""
    return not isinstance(points, Measured) or isinstance(points, UnitRows)


def linkage_tree(
    points: Points, weights: Floats, radii: Floats, linkage: str, progress: Progress, shortcuts: bool = True
) -> Floats:
    """SciPy's linkage matrix. With `has_means`, a point may stand for `weights` rows, with mean squared `radii`."""
    from ..kernels.linkage import pairwise_merges, ward_merges

    if linkage == "single":
        return density_tree(points, 1, progress, shortcuts).merges
    if shortcuts and (weights == 1).all():
        points = paired(points)
    if isinstance(points, Measured) and not has_means(points):
        return all_pairs.linkage_tree(points, linkage, progress)
    if linkage == "ward":
        return ward_merges(values_of(points), weights, progress)
    from_squares = (lambda squares: squares / 2) if isinstance(points, UnitRows) else np.sqrt
    return pairwise_merges(values_of(points), weights, radii, linkage == "average", progress, from_squares)
