"""Weighted k-means: greedy k-means++ starts, Lloyd's iterations, and a sample that stands in for many rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

from ..arrays import Floats, Ints, sample_rows
from ..progress import Progress
from .distances import (
    BLOCK,
    WORTH_A_THREAD,
    by_column,
    distinct_rows,
    nearest_centres,
    nearest_in_block,
    squared_distances,
)
from .threads import in_parallel, thread_count

ROUNDS_AT_MOST = 300
TOLERANCE = 1e-4  # stop once a round lowers the inertia by less than this share
CONVERGED_ROWS = 20_000  # up to here the final fit runs until no row moves
STRATA = 24
MICRO_SAMPLE_PER_CLUSTER = 20
MICRO_TOLERANCE = 1e-2


@dataclass(frozen=True, eq=False)
class Sample:
    points: Floats
    weights: Floats  # how many rows each point stands for


@dataclass(frozen=True, eq=False)
class Fit:
    centres: Floats
    groups: Ints  # the nearest centre to each row
    inertia: float


@njit(cache=True, nogil=True)
def _draw(cumulative: Floats, uniform: float) -> int:
    low, high = 0, len(cumulative) - 1
    while low < high:
        middle = (low + high) // 2
        if cumulative[middle] > uniform * cumulative[-1]:
            high = middle
        else:
            low = middle + 1
    return low


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _potential(weights: Floats, squares: Floats, others: Floats) -> float:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i] * (squares[i] if squares[i] < others[i] else others[i])
    return total


@njit(cache=True, nogil=True)
def _seed(columns: Floats, weights: Floats, centres: Floats, given: int, uniforms: Floats) -> None:
    """Fill `centres` from `given` on, each with the best of a few rows drawn by squared distance to the earlier."""
    rows = len(weights)
    squares, tried, kept, cumulative = np.full(rows, np.inf), np.empty(rows), np.empty(rows), np.empty(rows)
    for centre in range(len(centres)):
        if centre < given:
            squared_distances(columns, 0, rows, centres[centre], kept)
        else:
            total, lowest = 0.0, np.inf
            for i in range(rows):
                total += weights[i] * (squares[i] if centre else 1.0)
                cumulative[i] = total
            for trial in range(uniforms.shape[1] if centre else 1):
                row = _draw(cumulative, uniforms[centre, trial])
                squared_distances(columns, 0, rows, columns[:, row], tried)
                potential = _potential(weights, squares, tried)
                if potential < lowest or trial == 0:
                    lowest, tried, kept = potential, kept, tried
                    for j in range(len(columns)):
                        centres[centre, j] = columns[j, row]
        for i in range(rows):
            squares[i] = min(squares[i], kept[i])


@njit(cache=True, nogil=True)
def _lloyd(columns: Floats, weights: Floats, centres: Floats, groups: Ints, tolerance: float) -> float:
    """Move `centres` in place, leave each row's nearest in `groups`, and return the inertia."""
    # Sums run from each centre's starting place, so a large offset costs no digits, and only moved rows touch them.
    origins, sums = centres.copy(), np.zeros(centres.shape)
    masses, members = np.zeros(len(centres)), np.zeros(len(centres), np.int64)
    which, squares = np.empty(BLOCK, np.int64), np.empty(BLOCK)
    groups[:] = -1
    inertia = np.inf
    for rounds in range(1, ROUNDS_AT_MOST + 1):
        before, inertia, moved, farthest, farthest_square = inertia, 0.0, False, 0, 0.0
        for start in range(0, len(weights), BLOCK):
            stop = min(start + BLOCK, len(weights))
            nearest_in_block(columns, start, stop, centres, which, squares)
            for i in range(np.uint64(stop - start)):
                row = np.uint64(start) + np.uint64(i)
                weight, old, new = weights[row], groups[row], which[i]
                inertia += weight * squares[i]
                if squares[i] > farthest_square:
                    farthest, farthest_square = start + int(np.int64(i)), squares[i]
                if old != new:
                    groups[row], moved = new, True
                    for group, sign in ((new, 1), (old, -1)):
                        if group >= 0:
                            members[group] += sign
                            masses[group] += sign * weight
                            for j in range(len(columns)):
                                sums[group, j] += sign * weight * (columns[j, row] - origins[group, j])
        empty = -1
        for group in range(len(centres)):
            if members[group] == 0 and farthest_square > 0:
                empty = group
        if rounds == ROUNDS_AT_MOST or (empty < 0 and (not moved or before - inertia < tolerance * inertia)):
            break
        for group in range(len(centres)):
            for j in range(len(columns)):
                if members[group]:
                    centres[group, j] = origins[group, j] + sums[group, j] / masses[group]
                elif group == empty:
                    centres[group, j] = origins[group, j] = columns[j, farthest]
                    sums[group, j] = masses[group] = 0.0
    return inertia


def best_start(
    sample: Sample, k: int, starts: int, seed: int, smaller: Floats | None = None, tolerance: float = TOLERANCE
) -> Fit:
    """The best of several fits. The centres of a `smaller` fit give one more start, so that inertia falls with k."""
    columns = by_column(sample.points)
    uniforms = np.random.default_rng([seed, k]).random((starts + 1, k, 2 + int(np.log(k))))

    def fit(start: int) -> Fit:
        centres, groups, given = np.empty((k, len(columns))), np.empty(len(sample.weights), np.int64), 0
        if smaller is not None and start == starts:
            given = len(smaller)
            centres[:given] = smaller
        _seed(columns, sample.weights, centres, given, uniforms[start])
        return Fit(centres, groups, _lloyd(columns, sample.weights, centres, groups, tolerance))

    parts = in_parallel(
        lambda first, last: [fit(start) for start in range(first, last)],
        starts + (smaller is not None),
        WORTH_A_THREAD // (10 * k * columns.size),
    )
    return min((found for part in parts for found in part), key=lambda found: found.inertia)


def refine(points: Floats, centres: Floats) -> Fit:
    """Lloyd's iterations on every row, from the given centres."""
    centres, groups = centres.copy(), np.empty(len(points), np.int64)
    tolerance = TOLERANCE if len(points) > CONVERGED_ROWS else 0.0
    return Fit(centres, groups, _lloyd(by_column(points), np.ones(len(points)), centres, groups, tolerance))


def refine_each(points: Floats, starts: list[Floats]) -> Iterator[Fit]:
    """A thread a fit, and no more fits in memory than threads."""
    for done in range(0, len(starts), thread_count()):
        yield from _refine_together(points, starts[done : done + thread_count()])


def _refine_together(points: Floats, starts: list[Floats]) -> list[Fit]:
    parts = in_parallel(
        lambda first, last: [refine(points, centres) for centres in starts[first:last]],
        len(starts),
        WORTH_A_THREAD // (20 * points.size),
    )
    return [fit for part in parts for fit in part]


def unweighted(points: Floats) -> Sample:
    return Sample(by_column(points).T, np.ones(len(points)))


def weighted_sample(points: Floats, size: int, distinct: int, seed: int) -> Sample:
    """About `size` random rows whose weighted inertia estimates that of all rows, `distinct` of them different.

    A plain sample misses small distant clusters. Here a row is likelier to be drawn when it is far from a rough set
    of centres or shares its centre with few others, and weighs less in proportion.
    """
    if len(points) <= size:
        return unweighted(points)
    rough = best_start(unweighted(points[sample_rows(len(points), 2_000, seed)]), STRATA, 1, seed, tolerance=1.0)
    strata, squares = nearest_centres(points, rough.centres)
    sizes = np.bincount(strata)
    shares = 1 / len(points) + 1 / (sizes[strata] * np.count_nonzero(sizes)) + squares / (squares.sum() or 1.0)
    chances = np.minimum(shares * size / 3, 1.0)
    chances[distinct_rows(points, distinct)] = 1.0
    rows = np.flatnonzero(np.random.default_rng(seed).random(len(points)) < chances)
    weights, strata = 1 / chances[rows], strata[rows]
    weights *= sizes[strata] / np.bincount(strata, weights)[strata]
    return Sample(by_column(points[rows]).T, weights)


def micro_clusters(points: Floats, count: int, seed: int, progress: Progress) -> tuple[Ints, Sample, Floats]:
    """At most `count` small groups: each row's group, their means and sizes, and their mean squared radii."""
    count = len(distinct_rows(points, count))
    sample = weighted_sample(points, MICRO_SAMPLE_PER_CLUSTER * count, count, seed)
    progress(0.1)
    centres = best_start(sample, count, 1, seed, tolerance=MICRO_TOLERANCE).centres
    progress(0.4)
    groups, squares = nearest_centres(points, centres)
    progress(0.9)
    used = np.bincount(groups, minlength=count) > 0
    groups, centres = (np.cumsum(used) - 1)[groups], centres[used]
    sizes = np.bincount(groups).astype(float)
    offsets = [np.bincount(groups, column - centre[groups]) for column, centre in zip(points.T, centres.T, strict=True)]
    shifts = np.column_stack(offsets) / sizes[:, None]
    radii = np.maximum(np.bincount(groups, squares) / sizes - (shifts**2).sum(1), 0.0)
    return groups, Sample(centres + shifts, sizes), radii


def warm() -> None:
    refine(np.eye(3), best_start(unweighted(np.eye(3)), 2, 1, 0).centres)
