"""The tree that holds DBSCAN's clusters at every radius, by Borůvka's minimum spanning tree in linear memory.

Two rows link at the largest of their distance and their two core distances (the mutual reachability distance). With
`min_samples` 1 that is single linkage. See Campello, Moulavi and Sander (2013).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from ..base import Floats, Ints, Progress, unwatched
from .boxes import DEPTH_AT_MOST, LEAF, Boxes, build_boxes, next_leaf
from .distances import squared_distances
from .grid import grid_neighbours
from .merges import merges_from_edges, root_of
from .neighbours import nearest_neighbours
from .threads import in_parallel

SPARE_NEIGHBOURS = 6  # with these most links are found in the lists of neighbours, without a search


@dataclass(frozen=True, eq=False)
class DensityTree:
    merges: Floats  # (rows - 1, 4), as in merges.py
    neighbours: Ints  # (rows, min_samples): each row's nearest rows, itself included; or rows equal to those
    distances: Floats  # to those, rising; the last is the row's core distance


class Links(NamedTuple):
    """A `DensityTree` as the edges of a spanning tree."""

    pairs: Ints
    heights: Floats
    neighbours: Ints
    distances: Floats

    def tree(self) -> DensityTree:
        return DensityTree(merges_from_edges(self.pairs, self.heights), self.neighbours, self.distances)


def counted(neighbours: Ints, distances: Floats, counts: Ints | None, min_samples: int) -> tuple[Ints, Floats]:
    """The first `min_samples` of each list, where a point is listed as often as it has rows."""
    if counts is None:
        return neighbours[:, :min_samples], distances[:, :min_samples]
    times = np.diff(np.minimum(counts[neighbours].cumsum(axis=1), min_samples), prepend=0).ravel()
    return np.repeat(neighbours, times).reshape(-1, min_samples), np.repeat(distances, times).reshape(-1, min_samples)


@njit(cache=True, nogil=True)
def _measure_lists(points: Floats, found: Ints, rows: Ints, squares: Floats) -> None:
    """List each row and then those `found` for it, by squared distances that are added in column order.

    The order of addition decides pairs exactly eps apart, which rounded data is full of. This is scikit-learn's.
    """
    for row in range(len(points)):
        rows[row, 0], squares[row, 0] = row, 0.0
        for listed in range(found.shape[1]):
            other, square, place = found[row, listed], 0.0, listed + 1
            for j in range(points.shape[1]):
                gap = points[row, j] - points[other, j]
                square += gap * gap
            while squares[row, place - 1] > square:
                rows[row, place], squares[row, place] = rows[row, place - 1], squares[row, place - 1]
                place -= 1
            rows[row, place], squares[row, place] = other, square


def _nearest_others(points: Floats, count: int, progress: Progress, between_ties: bool) -> Ints:
    if between_ties and not (missed := (found := grid_neighbours(points, count))[:, -1] < 0).all():
        if missed.any():  # each is the nearest to itself
            found[missed] = nearest_neighbours(points, count + 1, points[missed], progress, between_ties)[0][:, 1:]
        return found
    return nearest_neighbours(points, count, None, progress, between_ties)[0]


def _lists(points: Floats, others: int, progress: Progress, between_ties: bool) -> tuple[Ints, Floats]:
    rows, squares = np.zeros((len(points), others + 1), np.int32), np.zeros((len(points), others + 1))
    if others:
        found = _nearest_others(points, others, progress, between_ties)
        _measure_lists(np.ascontiguousarray(points), found, rows, squares)
    return rows, squares


@njit(cache=True, nogil=True)
def _any_below(values: Floats, count: int, bound: float) -> bool:
    """Counts instead of stopping at the first, which vectorises."""
    below = 0
    for i in range(np.uint64(count)):
        below += values[i] < bound
    return below > 0


@njit(cache=True, nogil=True)
def _listed_links(rows: Ints, squares: Floats, cores: Floats, parts: Ints, lengths: Floats, ends: Ints) -> None:
    for row in range(len(rows)):
        part = parts[row]
        for place in range(rows.shape[1]):
            other = rows[row, place]
            length = max(squares[row, place], cores[row], cores[other])
            if length < lengths[part] and parts[other] != part:
                lengths[part], ends[part, 0], ends[part, 1] = length, row, other


@njit(cache=True, nogil=True)
def _owners(boxes: Boxes, parts: Ints) -> Ints:
    """The part that holds all of a node's rows, or -1."""
    owners = np.empty(len(boxes.after), np.int64)
    for node in range(len(owners) - 1, -1, -1):
        if boxes.after[node] > node + 1:
            owners[node] = owners[node + 1] if owners[node + 1] == owners[boxes.after[node + 1]] else -1
        else:
            owners[node] = parts[boxes.starts[node]]
            for row in range(boxes.starts[node], boxes.stops[node]):
                if parts[row] != owners[node]:
                    owners[node] = -1
    return owners


@njit(cache=True, nogil=True)
def _searched_links(
    boxes: Boxes, queries: Ints, owners: Ints, floors: Floats, cores: Floats, parts: Ints, lengths: Floats, ends: Ints
) -> None:
    """Shorten each part's link where a row has a shorter one outside its list, which is at least its floor."""
    columns = boxes.columns
    stack, gaps, scratch = np.empty(DEPTH_AT_MOST, np.int64), np.empty(LEAF), np.empty(LEAF)
    for query in queries:
        first, last = boxes.starts[query], boxes.stops[query]
        stack[0], stack[1] = 1, 0
        while True:
            bound = 0.0
            for row in range(first, last):
                if floors[row] < lengths[parts[row]]:
                    bound = max(bound, lengths[parts[row]])
            leaf = next_leaf(boxes, query, bound, owners, stack, gaps)
            if leaf < 0:
                break
            start, stop = boxes.starts[leaf], boxes.stops[leaf]
            for row in range(first, last):
                part = parts[row]
                if owners[leaf] != part and max(floors[row], gaps[row - first]) < lengths[part]:
                    squared_distances(columns, start, stop, columns[:, row], scratch)
                    if not _any_below(scratch, stop - start, lengths[part]):
                        continue
                    for other in range(start, stop):
                        length = max(scratch[other - start], cores[row], cores[other])
                        if length < lengths[part] and parts[other] != part:
                            lengths[part], ends[part, 0], ends[part, 1] = length, row, other


@njit(cache=True, nogil=True)
def _join(parts: Ints, ends: Ints, taken: Ints) -> int:
    """Join parts along their links, mark those `taken` (ties can close a loop), and renumber the parts."""
    parents, numbers, count = np.arange(len(ends)), np.empty(len(ends), np.int64), 0
    for part in range(len(ends)):
        if ends[part, 0] >= 0:
            a, b = root_of(parents, part), root_of(parents, parts[ends[part, 1]])
            parents[a], taken[part] = b, a != b
    for part in range(len(ends)):
        if parents[part] == part:
            numbers[part] = count
            count += 1
    for row in range(len(parts)):
        parts[row] = numbers[root_of(parents, parts[row])]
    return count


def _shortest_links(boxes: Boxes, rows: Ints, squares: Floats, cores: Floats, parts: Ints) -> tuple[Floats, Ints]:
    """The squared length and the ends of each part's shortest link to another."""
    sizes = np.bincount(parts)
    lengths, ends = np.full(len(sizes), np.inf), np.full((len(sizes), 2), -1)
    _listed_links(rows, squares, cores, parts, lengths, ends)
    # The largest part is the dearest to search from, and the others will reach it.
    lengths[sizes.argmax()], ends[sizes.argmax()] = 0.0, -1
    leaves = np.flatnonzero(boxes.stops - boxes.starts <= LEAF)
    owners, floors = _owners(boxes, parts), squares[:, -1].copy()

    def search(start: int, stop: int) -> tuple[Floats, Ints]:
        found = lengths.copy(), ends.copy()
        _searched_links(boxes, leaves[start:stop], owners, floors, cores, parts, *found)
        return found

    for found_lengths, found_ends in in_parallel(search, len(leaves), 16):
        shorter = found_lengths < lengths
        lengths[shorter], ends[shorter] = found_lengths[shorter], found_ends[shorter]
    return lengths, ends


def density_links(
    points: Floats, counts: Ints | None, min_samples: int, progress: Progress, between_ties: bool = False
) -> Links:
    """A point may stand for `counts` equal rows."""
    boxes, order = build_boxes(points, between_ties)
    others = min(min_samples + SPARE_NEIGHBOURS, len(points)) - 1
    rows, squares = _lists(
        boxes.columns.T, others, lambda fraction, draft=None: progress(0.6 * fraction, draft), between_ties
    )
    nearest, near_squares = counted(rows, squares, None if counts is None else counts[order], min_samples)
    cores = near_squares[:, -1].copy()
    parts, count = np.arange(len(points)), len(points)
    pairs: list[Ints] = [np.empty((0, 2), np.int64)]
    heights = [np.empty(0)]
    while count > 1:
        progress(1 - 0.4 * np.log(count) / np.log(len(points)))
        lengths, ends = _shortest_links(boxes, rows, squares, cores, parts)
        taken = np.zeros(count, np.int64)
        count = _join(parts, ends, taken)
        if not taken.any():
            raise OverflowError("squared distances between the rows are not finite")
        pairs.append(order[ends[taken > 0]])
        heights.append(np.sqrt(lengths[taken > 0]))
    neighbours, distances = np.empty((len(points), min_samples), np.int32), np.empty((len(points), min_samples))
    neighbours[order] = order.astype(np.int32)[nearest]
    distances[order] = near_squares
    return Links(np.concatenate(pairs), np.concatenate(heights), neighbours, np.sqrt(distances, out=distances))


def warm() -> None:
    density_links(np.eye(3), None, 2, unwatched).tree()
