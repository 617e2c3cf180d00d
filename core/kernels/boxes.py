"""A k-d tree's boxes in double precision, searched a leaf at a time for the nearest row of another owner.

With few columns the boxes rule out most rows; with many, the search becomes a cache-friendly scan of all pairs.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..base import Floats, Ints
from .kdtree import arrange, bounding_boxes, frame_of

LEAF = 96
DEPTH_AT_MOST = 64


class Boxes(NamedTuple):
    """The nodes of a `Tree`. Rows are renumbered so that each node holds a range of them."""

    columns: Floats  # (columns, rows)
    starts: Ints
    stops: Ints
    after: Ints
    lows: Floats  # (nodes, columns), as is `highs`
    highs: Floats


def build_boxes(points: Floats, between_ties: bool) -> tuple[Boxes, Ints]:
    """The tree, and the position in `points` of each of its rows."""
    tree = arrange(points, *frame_of(points), LEAF, between_ties).tree
    ordered = np.array(points[tree.order], np.float64, order="C")
    return Boxes(ordered.T.copy(), tree.start, tree.stop, tree.after, *bounding_boxes(tree, ordered)), tree.order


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
        if boxes.after[node] == node + 1:
            first, count = np.uint64(boxes.starts[query]), np.uint64(boxes.stops[query] - boxes.starts[query])
            gaps[:] = 0.0
            for j in range(len(boxes.columns)):
                low, high = boxes.lows[node, j], boxes.highs[node, j]
                for i in range(count):
                    value = boxes.columns[j, first + np.uint64(i)]
                    gap = value - (low if value < low else high if value > high else value)
                    gaps[i] += gap * gap
            return node
        near, far = node + 1, boxes.after[node + 1]
        lead = _between(boxes, query, far) - _between(boxes, query, near)
        if lead < 0 or (lead == 0 and boxes.starts[query] >= boxes.starts[far]):
            near, far = far, near
        stack[stack[0] + 1], stack[stack[0] + 2] = far, near
        stack[0] += 2
    return -1
