"""Put rows on a map that was fitted without them, beside the rows they resemble."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Ints, Notice, Progress, sample_rows, say, unwatched
from ..space import Points, nearest_neighbours, neighbour_seconds, values_of

NEIGHBOURS = 8
CELLS_AT_ONCE = 4_000_000
REMOTE_SHARE = 0.05  # of a wide sample


def phases(progress: Progress, lengths: Sequence[float], standing: Callable[[], Any] | None = None) -> list[Progress]:
    """A progress from 0 to 1 for each of some consecutive phases. `standing` is the draft of those that have none."""

    def phase(before: float, length: float) -> Progress:
        return lambda fraction, draft=None: progress((before + fraction * length) / sum(lengths), draft or standing)

    return [phase(sum(lengths[:position]), length) for position, length in enumerate(lengths)]


def place_by_neighbours(known: Points, scores: Floats, new: Floats) -> Floats:
    """Scores for the rows `new`, on the map that gives the rows `known` their `scores`."""
    from ..kernels.settling import settle

    return settle(scores, *_resemblances(known, new, np.arange(len(new)), unwatched))


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that a map is fitted to, and how the others relate to them."""

    points: Points
    rows: Ints
    others: Ints
    neighbours: NDArray[np.int32]
    weights: NDArray[np.float32]
    notices: tuple[Notice, ...]

    def complete(self, scores: Floats | NDArray[np.float32]) -> Floats:
        """Scores for every row, from those of the sample."""
        from ..kernels.settling import settle

        everything = np.empty((len(self.rows) + len(self.others), scores.shape[1]))
        everything[self.rows] = scores
        if len(self.others):
            everything[self.others] = settle(everything[self.rows], self.neighbours, self.weights)
        return everything


def draw_sample(points: Points, at_most: int, seed: int, progress: Progress) -> Sample:
    """A seeded random sample, or every row where they all fit."""
    return _sample_of(points, sample_rows(len(points), at_most, seed), "tsne.sampled", progress)


def draw_wide_sample(points: Points, at_most: int, seed: int, progress: Progress) -> Sample:
    """The same, but with the rows that lie farthest from the rest, so that a rare group is in it whole."""
    if len(points) <= at_most:
        return draw_sample(points, at_most, seed, progress)
    remote, random = int(REMOTE_SHARE * at_most), np.random.default_rng(seed)
    scouting, placing = phases(progress, [len(points) * remote, (len(points) - at_most) * at_most])
    # A rare group may have a row or two among the scouts, but not as many as are asked for.
    scouts, remoteness = points[sample_rows(len(points), remote, seed)], np.empty(len(points))
    for part, _, distances in _searches(scouts, values_of(points), np.arange(len(points)), scouting):
        remoteness[part] = distances[:, -1]
    turns = random.random(len(points))
    turns[np.argsort(-remoteness, kind="stable")[:remote]] = -1
    return _sample_of(points, np.sort(np.argsort(turns)[:at_most]), "tsne.sampled_widely", placing)


def _sample_of(points: Points, rows: Ints, words: str, progress: Progress) -> Sample:
    others = np.delete(np.arange(len(points)), rows)
    known = points[rows] if len(others) else points
    notices = (Notice(say(words, fitted=len(rows), placed=len(others)), "reduce.method"),) if len(others) else ()
    return Sample(known, rows, others, *_resemblances(known, values_of(points), others, progress), notices)


def placement_seconds(rows: int, columns: int, at_most: int) -> float:
    if rows <= at_most:
        return 0.0
    scouting = neighbour_seconds(int(REMOTE_SHARE * at_most), columns, NEIGHBOURS, rows)
    return scouting + neighbour_seconds(at_most, columns, NEIGHBOURS, rows - at_most)


def _resemblances(
    known: Points, values: Floats, rows: Ints, progress: Progress
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """For some rows of `values`, the nearest known rows and weights that sum to 1. An exact match takes them all."""
    k = min(NEIGHBOURS, len(known))
    neighbours, weights = np.empty((len(rows), k), np.int32), np.empty((len(rows), k), np.float32)
    for part, nearest, distances in _searches(known, values, rows, progress):
        neighbours[part] = nearest
        closeness = np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0) ** 2
        weights[part] = closeness / closeness.sum(axis=1, keepdims=True)
    return neighbours, weights


def _searches(known: Points, values: Floats, rows: Ints, progress: Progress) -> Iterator[tuple[slice, Ints, Floats]]:
    """For a part of `rows` at a time, the nearest known rows and the distances to them."""
    batch = max(CELLS_AT_ONCE // values.shape[1], len(known) // 2)
    parts = [slice(start, start + batch) for start in range(0, len(rows), batch)]
    for part, report in zip(parts, phases(progress, [len(rows[part]) for part in parts]), strict=True):
        yield part, *nearest_neighbours(known, min(NEIGHBOURS, len(known)), values[rows[part]], report)
