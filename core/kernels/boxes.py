"""Nested boxes in double precision, searched a leaf at a time for the nearest row of another owner.

With few columns the boxes rule out most rows; with many, the search becomes a cache-friendly scan of all pairs.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..arrays import Floats, Ints

LEAF = 64
DEPTH_AT_MOST = 64


class Boxes(NamedTuple):
    """Node 0 is the root. Rows are renumbered so that each node holds a range of them."""

    columns: Floats
    starts: Ints
    stops: Ints
    children: Ints  # the first of two consecutive nodes, or -1 at a leaf
    lows: Floats
    highs: Floats


def build_boxes(points: Floats) -> tuple[Boxes, Ints]:
    """The tree, and the position in `points` of each of its rows."""
    columns, order = np.array(points.T, np.float64, order="C"), np.arange(len(points))
    ranges, children, lows, highs = [(0, len(points))], [], [], []
    for start, stop in ranges:
        block = columns[:, start:stop]
        lows.append(block.min(1))
        highs.append(block.max(1))
        children.append(len(ranges) if stop - start > LEAF else -1)
        if stop - start > LEAF:
            half = (stop - start + LEAF - 1) // LEAF // 2 * LEAF
            moved = np.argpartition(block[np.argmax(highs[-1] - lows[-1])], half)
            block[:], order[start:stop] = block.take(moved, axis=1), order[start:stop][moved]
            ranges += [(start, start + half), (start + half, stop)]
    starts, stops = np.array(ranges).T.copy()
    return Boxes(columns, starts, stops, np.array(children), np.array(lows), np.array(highs)), order


@njit(cache=True, nogil=True)
def _between(boxes: Boxes, a: int, b: int) -> float:
    total = 0.0
    for j in range(len(boxes.columns)):
        gap = max(boxes.lows[a, j] - boxes.highs[b, j], boxes.lows[b, j] - boxes.highs[a, j], 0.0)
        total += gap * gap
    return total


@njit(cache=True, nogil=True)
def next_leaf(boxes: Boxes, query: int, bound: float, owners: Ints, stack: Ints, gaps: Floats) -> int:
    """The next leaf within squared distance `bound` of leaf `query`, near ones first, or -1.

    `stack` holds its height and then the nodes still to visit. Nodes with the same owner as the query are passed
    over, unless that owner is -1. `gaps` receives the squared distance from each query row to the leaf's box.
    """
    while stack[0]:
        node = stack[stack[0]]
        stack[0] -= 1
        if (owners[node] >= 0 and owners[node] == owners[query]) or _between(boxes, query, node) >= bound:
            continue
        near, far = boxes.children[node], boxes.children[node] + 1
        if near < 0:
            first, count = np.uint64(boxes.starts[query]), np.uint64(boxes.stops[query] - boxes.starts[query])
            gaps[:] = 0.0
            for j in range(len(boxes.columns)):
                low, high = boxes.lows[node, j], boxes.highs[node, j]
                for i in range(count):
                    value = boxes.columns[j, first + np.uint64(i)]
                    gap = value - (low if value < low else high if value > high else value)
                    gaps[i] += gap * gap
            return node
        lead = _between(boxes, query, far) - _between(boxes, query, near)
        if lead < 0 or (lead == 0 and boxes.starts[query] >= boxes.starts[far]):
            near, far = far, near
        stack[stack[0] + 1], stack[stack[0] + 2] = far, near
        stack[0] += 2
    return -1
