"""What the density methods share: one tree, its cost and its limits."""

from functools import partial
from typing import Any

from ..base import Fix, Floats, UserError, say
from ..base.distances import ANY_DISTANCE
from ..space import Points, density_tree, fills_a_grid, without_repeats
from .method import Clusterer

FEW_COLUMNS = 3  # in more, rows lie too thinly for density to follow a shape
MIN_SAMPLES = 5
MIN_SAMPLES_AT_MOST = 500
SECONDS_AT_MOST = 600
BRIEF_SECONDS = 1  # of searching, below which a forecast is not worth a look at the values
GRID_ROWS = 1_000  # looking around in a grid takes as long as a search through so many, for each neighbour
NEIGHBOURS_AT_MOST = 25_000_000  # rows times min_samples

USE_KMEANS = Fix(say("dbscan.use_kmeans"), {"cluster.method": "kmeans"})


def tree_seconds(points: Points, min_samples: int, shortcuts: bool = False) -> float:
    """Each further column about doubles the rows that a search must look at, until it looks at them all."""
    rows, columns = points.shape
    looked_at = min(rows, (100 + 2 * min_samples) * 2 ** min(columns, 30))
    per_coordinate, per_neighbour_pair, per_row, per_cell = 8e-11, 1e-9, 3e-6, 5e-8
    if shortcuts and rows * looked_at * columns * per_coordinate > BRIEF_SECONDS and fills_a_grid(points, min_samples):
        looked_at = min(looked_at, GRID_ROWS * min_samples)
    searching = looked_at * (columns + 6) * per_coordinate + min_samples**2 * per_neighbour_pair
    return rows * (searching + per_row + columns * per_cell)


def sweep_seconds(points: Points, options: Any) -> float:
    return tree_seconds(points, options.min_samples, getattr(options, "shortcuts", True))


def check_tree(points: Points, options: Any) -> None:
    (rows, columns), min_samples = points.shape, options.min_samples
    if min_samples > rows or min_samples * rows > NEIGHBOURS_AT_MOST:
        limit = min(rows, NEIGHBOURS_AT_MOST // rows)
        value = min(MIN_SAMPLES, limit) if rows > MIN_SAMPLES else min(2, rows)
        fix = Fix(say("dbscan.use_min_samples", value=value), {"cluster.min_samples": value})
        raise UserError(say("dbscan.min_samples_too_high", rows=rows, limit=limit), "cluster.min_samples", [fix])
    if sweep_seconds(points, options) > SECONDS_AT_MOST < sweep_seconds(without_repeats(points), options):
        edits = {"cluster.on": "components", "reduce.components": 2}
        fixes = [Fix(say("dbscan.use_components"), edits), USE_KMEANS]
        raise UserError(say("dbscan.too_large", rows=rows, columns=columns), "cluster.method", fixes)


def refit_tree(points: Points, min_samples: int = MIN_SAMPLES) -> Floats:
    """The merges of a few rows, which may be too few for the `min_samples` that suited the whole."""
    return density_tree(points, min(min_samples, max(1, len(points) // 10))).merges


# Completed by each method, whose options have `min_samples`.
density_method = partial(
    Clusterer,
    check=check_tree,
    sweep_seconds=sweep_seconds,
    refit=lambda points, options, _seed: refit_tree(points, options.min_samples),
    by_density=True,
    distances=ANY_DISTANCE,
)
