"""Exact nearest neighbours: points (rows, columns) give indices and distances (queries, k).

Packets of nearby queries walk a k-d tree together. With few columns the tree rules out nearly every point; with many
the walk becomes a vectorised scan. Distances are screened in float32, with a margin for rounding, and whatever passes
is measured in float64.
"""

from functools import partial

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..base import Floats, Ints, Progress, unwatched
from .kdtree import Arranged, Positions, Singles, arrange, bounding_boxes, exponent_of, frame_of
from .simd import WIDTH, below, larger, load, repeat
from .threads import in_parallel

Indices = NDArray[np.int32]
ROUNDING = 2.0**-22  # four times float32's relative error
FARTHEST = 1e30  # beyond any squared distance once the points are scaled
PRODUCTS_PER_REPORT = 4e9
PRODUCTS_PER_SECOND = 8e10


def nearest_neighbours(
    points: Floats, k: int, queries: Floats | None = None, progress: Progress = unwatched, between_ties: bool = False
) -> tuple[Indices, Floats]:
    """Positions in `points` of the `k` nearest to each query, nearest first, and their Euclidean distances.

    Without `queries`, the neighbours of each point among the others. Distances that agree to nine digits
    may count as ties, which are broken arbitrarily but repeatably. `between_ties` is quicker on ratings, and
    breaks them in another way.
    """
    among_themselves = queries is None
    if not 0 < k <= len(points) - among_themselves:
        raise ValueError(f"{len(points)} points do not give {k} neighbours")
    exponent, centre = frame_of(points) if queries is None else frame_of(points, queries)
    # Testing a box costs as much as several points, and rarely pays with many columns.
    known = arrange(points, exponent, centre, WIDTH * min(points.shape[1] // 6 + 1, 8), between_ties)
    asked = known if queries is None else arrange(queries, exponent, centre, WIDTH)
    count = len(asked.exact)
    indices, distances = np.empty((count, k), np.int32), np.empty((count, k))
    if count:
        boxes = bounding_boxes(known.tree, known.rough)
        search = partial(_search, known, *boxes, asked, among_themselves, indices, distances)
        packets = -(-count // WIDTH)
        batch = max(int(PRODUCTS_PER_REPORT / (WIDTH * points.size)), packets // 100, 16)
        for done in range(0, packets, batch):
            in_parallel(partial(search, done), min(batch, packets - done), at_least=4)
            progress(min((done + batch) / packets, 1))
    return indices, np.ldexp(distances, exponent, out=distances)


def distances_between(points: Floats, rows: Ints, others: Ints) -> Floats:
    """The distance from each point of `rows` to the points in the same row of `others` (rows, k)."""
    exponent = exponent_of(points)
    scaled = np.ldexp(points, -exponent, dtype=np.float64, order="C")
    distances = np.empty(others.shape)
    measure = partial(_measure, scaled, rows.astype(np.int32), others.astype(np.int32, order="C"), distances)
    in_parallel(measure, len(rows), at_least=500)
    return np.ldexp(distances, exponent, out=distances)


def neighbour_seconds(points: int, columns: int, k: int, queries: int) -> float:
    """A rough forecast for data without clusters, which the tree helps least."""
    compared = min(points, 100 * 2 ** min(columns, 30))
    return queries * (compared * columns / PRODUCTS_PER_SECOND + k * (1e-7 + columns * 5e-10)) + points * columns * 2e-8


@njit(cache=True, nogil=True)
def _search(
    known: Arranged,
    low: Singles,
    high: Singles,
    asked: Arranged,
    among_themselves: bool,
    indices: Indices,
    distances: Floats,
    done: int,
    first_packet: int,
    last_packet: int,
) -> None:
    tree, rough, exact, asked_exact = known.tree, known.rough, known.exact, asked.exact
    columns, k = rough.shape[1], indices.shape[1]
    packet = np.empty((columns, WIDTH), np.float32)
    limit, slack = np.empty(WIDTH, np.float32), np.empty(WIDTH)
    # The nearest so far, falling, in a row for each lane. An entry has a squared distance's bits, which sort as the
    # number does, with the point's position in the lowest of them.
    best, positions = np.zeros((WIDTH, k + 1), np.int64), 1
    while positions < len(exact):
        positions = 2 * positions + 1
    waiting = np.empty(64, np.int64)
    stretch = 1 + ROUNDING * (columns + 8)
    for first in range((done + first_packet) * WIDTH, (done + last_packet) * WIDTH, WIDTH):
        used = min(WIDTH, len(asked_exact) - first)
        for lane in range(WIDTH):
            length = 0.0
            for column in range(columns):
                packet[column, lane] = asked.rough[first + min(lane, used - 1), column]
                length += np.float64(packet[column, lane]) * packet[column, lane]
            slack[lane] = ROUNDING * np.sqrt(length) + 1e-18
            limit[lane] = FARTHEST if lane < used else 0
            for place in range(k):
                best[lane, place] = np.float64(FARTHEST).view(np.int64)
        waiting[0], depth = 0, 1
        while depth:
            depth -= 1
            node = waiting[depth]
            gaps = repeat(0)
            for column in range(columns):
                at = load(packet, column * WIDTH)
                gap = larger(larger(repeat(low[node, column]) - at, at - repeat(high[node, column])), repeat(0))
                gaps += gap * gap
            if not below(gaps, load(limit, 0)):
                continue
            if tree.after[node] > node + 1:
                near, far, axis = node + 1, tree.after[node + 1], tree.axis[node]
                if first >= tree.stop[near] if among_themselves else packet[axis, used // 2] > high[near, axis]:
                    near, far = far, near
                waiting[depth], waiting[depth + 1] = far, near
                depth += 2
                continue
            stop = tree.stop[node]
            for block in range(tree.start[node], stop, 4):
                passed = _screen(packet, limit, rough, block, stop - 1)
                if not passed[0] | passed[1] | passed[2] | passed[3]:
                    continue
                for point in range(block, min(block + 4, stop)):
                    mask = passed[point - block]
                    while mask:
                        lane = trailing_zeros(mask)  # type: ignore[call-arg]
                        mask &= mask - 1
                        square = np.float64(_squared_distance(asked_exact, first + lane, exact, point))
                        entry = square.view(np.int64) & ~positions | point
                        if entry < best[lane, 0] and not (among_themselves and point == first + lane):
                            _insert(best, lane, entry)
                            farthest = np.int64(best[lane, 0] & ~positions).view(np.float64)
                            reach = np.sqrt(farthest) * stretch + slack[lane]
                            limit[lane] = reach * reach if farthest else 0  # nothing beats k duplicates
        for lane in range(used):
            row = asked.tree.order[first + lane]
            for place in range(k):
                point = best[lane, k - 1 - place] & positions
                indices[row, place] = tree.order[point]
                distances[row, place] = np.sqrt(_squared_distance(asked_exact, first + lane, exact, point))


@njit(inline="always")
def _screen(packet: Singles, limit: Singles, rough: Singles, block: int, last: int) -> tuple[int, int, int, int]:
    """For four points, the lanes they are within the limit of. Four at once keeps the arithmetic units busy."""
    a = b = c = d = repeat(0)
    for column in range(len(packet)):
        at = load(packet, column * WIDTH)
        to_a = at - repeat(rough[np.uint64(block), column])
        to_b = at - repeat(rough[np.uint64(min(block + 1, last)), column])
        to_c = at - repeat(rough[np.uint64(min(block + 2, last)), column])
        to_d = at - repeat(rough[np.uint64(min(block + 3, last)), column])
        a, b, c, d = a + to_a * to_a, b + to_b * to_b, c + to_c * to_c, d + to_d * to_d
    limits = load(limit, 0)
    return below(a, limits), below(b, limits), below(c, limits), below(d, limits)


@njit(cache=True, nogil=True)
def _measure(points: Floats, rows: Indices, others: Indices, distances: Floats, first: int, last: int) -> None:
    for line in range(first, last):
        for place in range(others.shape[1]):
            distances[line, place] = np.sqrt(_squared_distance(points, rows[line], points, others[line, place]))


@njit(fastmath=True, forceinline=True)
def _squared_distance(queries: Floats, query: int, points: Floats, point: int) -> float:
    square = 0.0
    for column in range(points.shape[1]):
        gap = queries[query, column] - points[point, column]
        square += gap * gap
    return square


@njit(forceinline=True)
def _insert(best: Positions, lane: int, entry: int) -> None:
    """Drops the largest. With no branch, this is quicker than a heap."""
    for place in range(best.shape[1] - 1):
        best[lane, place] = min(best[lane, place], max(best[lane, place + 1], entry))


def warm() -> None:
    distances_between(np.eye(3), np.arange(3), nearest_neighbours(np.eye(3), 1)[0])
