"""A balanced k-d tree (Bentley 1975) of points (rows, columns), whose order puts nearby ones in one packet of WIDTH."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..base import Floats
from .simd import WIDTH

Singles = NDArray[np.float32]
Positions = NDArray[np.int64]
SPREAD_SAMPLE = 48
LOPSIDED = 4  # a moved split leaves at least one in so many points on each side, which bounds the depth


class Tree(NamedTuple):
    """Nodes in preorder: the children of an inner node are `node + 1` and `after[node + 1]`."""

    order: Positions  # a node holds the points order[start[node] : stop[node]]
    start: Positions
    stop: Positions
    after: Positions  # the first node outside this one; `node + 1` for a leaf
    axis: Positions  # along which an inner node is split


class Arranged(NamedTuple):
    tree: Tree
    exact: Floats  # the points, scaled, in the tree's order
    rough: Singles  # those, less the centre


def exponent_of(points: Floats) -> int:
    """Dividing by this power of two loses nothing, and leaves no square that overflows."""
    return int(np.frexp(max(-float(points.min(initial=0)), float(points.max(initial=0)), 1e-300))[1])


def frame_of(points: Floats, *others: Floats) -> tuple[int, Floats]:
    """The exponent and the centre with which float32 holds the points best."""
    exponent = max(map(exponent_of, (points, *others)))
    return exponent, np.median(np.ldexp(points[:: len(points) // 100 + 1], -exponent, dtype=np.float64), axis=0)


def arrange(points: Floats, exponent: int, centre: Floats, leaf_size: int, between_ties: bool = False) -> Arranged:
    exact = np.ldexp(points, -exponent, dtype=np.float64, order="C")
    rough = np.subtract(exact, centre, out=np.empty(exact.shape, np.float32))
    tree = build_tree(rough, leaf_size, between_ties)
    rough = rough.take(tree.order, axis=0)
    return Arranged(tree, exact.take(tree.order, axis=0), rough)


@njit(cache=True, nogil=True)
def build_tree(points: Singles, leaf_size: int, between_ties: bool) -> Tree:
    """`between_ties` keeps equal values on one side of a split: boxes that touch rule nothing out."""
    count = len(points)
    order, keys = np.empty(count, np.int64), np.empty(count, np.float32)
    for point in range(count):
        order[point] = point
    nodes = np.empty((4, 2 * LOPSIDED * (count // leaf_size + 1)), np.int64)
    start, stop, after, axis = nodes[0], nodes[1], nodes[2], nodes[3]
    waiting, size = [(0, count)], 0
    while waiting:
        first, last = waiting.pop()
        start[size], stop[size] = first, last
        if last - first > leaf_size:
            axis[size] = _widest_axis(points, order, first, last)
            for position in range(first, last):
                keys[position] = points[order[position], axis[size]]
            unit = WIDTH if last - first > WIDTH else leaf_size
            middle = first + (last - first + unit - 1) // unit // 2 * unit
            _partition(keys, order, first, last - 1, middle)
            if between_ties:
                middle = _end_of_ties(keys, order, first, last, middle)
            waiting.append((middle, last))
            waiting.append((first, middle))
        size += 1
    for node in range(size - 1, -1, -1):
        after[node] = after[after[node + 1]] if stop[node] - start[node] > leaf_size else node + 1
    return Tree(order, start[:size], stop[:size], after[:size], axis[:size])


@njit(cache=True, nogil=True)
def _widest_axis(points: Singles, order: Positions, first: int, last: int) -> int:
    widest, largest = 0, 0.0
    # Where the sample is all duplicates, look at every point, or the few that differ stay scattered among them.
    for step in ((last - first) // SPREAD_SAMPLE + 1, 1):
        for axis in range(points.shape[1]):
            count, linear, square = 0, 0.0, 0.0
            for position in range(first, last, step):
                value = np.float64(points[order[position], axis] - points[order[first], axis])
                count, linear, square = count + 1, linear + value, square + value * value
            if count * square - linear * linear > largest:
                widest, largest = axis, count * square - linear * linear
        if largest:
            break
    return widest


@njit(cache=True, nogil=True)
def _partition(keys: Singles, order: Positions, low: int, high: int, middle: int) -> None:
    """Quickselect: no key before `middle` ends up larger than one after it."""
    while low < high:
        pivot, left, right = keys[middle], low, high
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        if right < middle:
            low = left
        if middle < left:
            high = right


@njit(cache=True, nogil=True)
def _end_of_ties(keys: Singles, order: Positions, first: int, last: int, middle: int) -> int:
    """Moves a split from `middle` to the better end of the keys equal to that one, unless it would be lopsided."""
    begin = end = first
    for position in range(first, last):
        begin, end = begin + (keys[position] < keys[middle]), end + (keys[position] <= keys[middle])
    split = begin if begin - first >= last - end else end
    if begin == middle or LOPSIDED * min(split - first, last - split) < last - first:
        return middle
    _partition(keys, order, first, last - 1, split)
    return split


@njit(cache=True, nogil=True)
def bounding_boxes(tree: Tree, ordered: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The lowest and highest corner of each node, from the points in the tree's order."""
    shape = len(tree.start), ordered.shape[1]
    low, high = np.empty(shape, ordered.dtype), np.empty(shape, ordered.dtype)
    for node in range(shape[0] - 1, -1, -1):
        for axis in range(shape[1]):
            if tree.after[node] == node + 1:
                least = most = ordered[tree.start[node], axis]
                for position in range(tree.start[node], tree.stop[node]):
                    least, most = min(least, ordered[position, axis]), max(most, ordered[position, axis])
            else:
                left, right = node + 1, tree.after[node + 1]
                least, most = min(low[left, axis], low[right, axis]), max(high[left, axis], high[right, axis])
            low[node, axis], high[node, axis] = least, most
    return low, high
