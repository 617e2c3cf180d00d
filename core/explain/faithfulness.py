"""Is the map faithful? How many of a row's neighbours in the data are also its neighbours on the map."""

from dataclasses import dataclass

import numpy as np

from ..base import Floats, Ints, Mask, Progress, UserError, sample_rows, say, unwatched
from ..space import Points, nearest_neighbours, neighbour_seconds, neighbours_and_distances
from ..space.measured import by_products, is_long_and_wide, values_of

NEIGHBOURS = 10
SIZES = (1, 2, 3, 5, 10, 20, 50, 100)
FEWEST_ROWS = 4
MEASURED_AT_MOST = 20_000
COMPARED_PAIRS = 2_000_000_000
COMPARED_CELLS = 40_000_000_000  # pairs times columns
STRANGERS = 30
TIE = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Faithfulness:
    neighbours: int
    rows: Ints  # positions of the measured rows; each is compared with all rows
    kept: Floats  # by measured row: the share of its neighbours that the map keeps
    overall: float
    chance: float  # what a random map keeps
    sizes: tuple[int, ...]  # neighbourhood sizes, `neighbours` among them
    by_size: tuple[float, ...]  # `overall` at each size


def faithfulness(features: Points, scores: Floats, seed: int, progress: Progress = unwatched) -> Faithfulness:
    """A neighbour on the map counts if, in the data, it is no farther away than the row's k-th neighbour.

    So the arbitrary order of rows at equal distances, common in survey answers, is not held against the map.
    """
    count = len(features)
    if count < FEWEST_ROWS:
        raise UserError(say("tsne.faithfulness.too_few_rows", rows=count, fewest=FEWEST_ROWS), "features")
    if not np.ptp(scores, axis=0).any():
        raise UserError(say("tsne.faithfulness.one_point"), "reduce.method")
    k = min(NEIGHBOURS, (count - 1) // 3)
    sizes = tuple(sorted({k, *(size for size in SIZES if size <= (count - 1) // 2)}))
    rows = sample_rows(count, _measured(features), seed)
    features = by_products(features, roughly=len(rows) < count)  # a sample's own error is far the larger
    on_map, _ = _without_itself(rows, *nearest_neighbours(scores, sizes[-1] + 1, scores[rows]))
    strangers = (rows[:, None] + np.random.default_rng(seed).integers(1, count, (len(rows), STRANGERS))) % count
    positions, nearest, asked = neighbours_and_distances(
        features, sizes[-1] + 1, rows, np.hstack([on_map, strangers]), lambda done, _=None: progress(0.9 * done)
    )
    in_data, radii = _without_itself(rows, positions, nearest)
    apart, strangers_apart = np.hsplit(asked, [sizes[-1]])

    def within(distances: Floats, size: int) -> Mask:
        return distances <= TIE * radii[:, [size - 1]]

    # A random map is credited with ties too. Their share is estimated from random pairs, and is 0 where none exist.
    tied = within(strangers_apart, k) & (strangers[:, :, None] != in_data[:, None, :k]).all(axis=2)
    chance = min(k / (count - 1) + float(tied.mean()), 1.0)
    by_size = tuple(float(within(apart[:, :size], size).mean()) for size in sizes)
    progress(1.0)
    return Faithfulness(k, rows, within(apart[:, :k], k).mean(axis=1), by_size[sizes.index(k)], chance, sizes, by_size)


def _measured(features: Points) -> int:
    """Fewer on a very large table, where each costs more. 1,000 still give the mean a standard error near 0.01."""
    count = len(features)
    most = max(1_000, COMPARED_CELLS // values_of(features).size) if is_long_and_wide(features) else MEASURED_AT_MOST
    return min(count, most, max(2_000, COMPARED_PAIRS // count))


def faithfulness_seconds(features: Points) -> float:
    count, columns = features.shape
    return sum(neighbour_seconds(count, width, SIZES[-1], _measured(features)) for width in (columns, 2))


def _without_itself(rows: Ints, indices: Ints, distances: Floats) -> tuple[Ints, Floats]:
    itself, k = indices == rows[:, None], indices.shape[1] - 1
    itself[:, -1] |= ~itself.any(axis=1)  # a row can be crowded out by its own duplicates
    return indices[~itself].reshape(-1, k), distances[~itself].reshape(-1, k)
