"""Exact neighbours among rows of ratings or yes/no answers, by looking in the cells of the grid around each.

The more rows there are, the sooner each has its neighbours, whereas a tree's search gets longer.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit

from ..base import Floats, Ints
from .threads import in_parallel

LEVELS_AT_MOST = 12
MOVES, USUAL_MOVES = 4_096, 3_000  # where a row needs more, or the average row would, a tree is quicker
GLIMPSE_ROWS = 200
ROUNDING = 1e-10  # of a step


class Moves(NamedTuple):
    """The shortest first. Each leads from a cell's key to `(key ^ flip) + shift`, unless it steps off a scale."""

    flips: Ints  # of the yes/no answers, which are the lowest bits
    shifts: Ints
    steps: Ints  # (moves, columns), along the scales


def grid_of(points: Floats, k: int) -> tuple[Ints, Floats, Ints] | None:
    """Each point's cell, and by column the step and the levels.

    None unless every value lies on an even step, and the cells are few enough to find `k` neighbours in.
    """
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    gaps = np.diff(np.sort(points[:: len(points) // GLIMPSE_ROWS + 1], axis=0), axis=0)
    step = np.where(gaps > 0, gaps, np.where(span, span, 1)).min(axis=0)
    if (span >= LEVELS_AT_MOST * step).any():
        return None
    levels = np.rint(span / step).astype(np.int64) + 1
    if np.log(levels).sum() > np.log(len(points) * USUAL_MOVES / k):
        return None
    cells = np.empty(points.shape, np.int8)
    return (cells, step, levels) if _place(points, low, step, cells) else None


@njit(cache=True, nogil=True)
def _place(points: Floats, low: Floats, step: Floats, cells: Ints) -> bool:
    """Stops at the first value between two steps, such as a filled gap."""
    for row in range(len(points)):
        for column in range(len(step)):
            place = (points[row, column] - low[column]) / step[column]
            cells[row, column] = whole = int(place + 0.5)
            if abs(place - whole) > ROUNDING:
                return False
    return True


def grid_neighbours(points: Floats, k: int) -> Ints:
    """The positions of each point's `k` nearest others. A list that could not be filled ends in -1.

    No list is filled unless the points all differ, and lie on a grid with even steps that is full enough.
    """
    found = np.full((len(points), k), -1, np.int32)
    if (grid := grid_of(points, k)) is None:
        return found
    cells, step, levels = grid
    order, strides = np.argsort(levels), np.empty_like(levels)
    strides[order] = np.cumprod(levels[order]) // levels[order]
    keys = np.einsum("ij,j->i", cells, strides)
    rows = np.argsort(keys)
    if np.diff(keys := keys[rows]).all():
        marks = np.zeros(levels.prod() // 64 + 1, np.int64)
        np.bitwise_or.at(marks, keys >> 6, 1 << (keys & 63))
        ends, moves = np.cumsum(np.bincount(keys >> 6)), _moves(levels, strides, step / step.max())
        in_parallel(partial(_look_around, keys, rows, cells, levels, marks, ends, moves, found), len(points), 500)
    return found


def _moves(levels: Ints, strides: Ints, step: Floats) -> Moves:
    squares, steps, scale = np.zeros(1), np.zeros((1, len(levels)), np.int8), levels > 2
    for column, count in enumerate(levels):
        tried = np.arange((1 - count) * scale[column], count)
        sums = np.add.outer((tried * step[column]) ** 2, squares)
        which, earlier = np.divmod(np.argsort(sums, axis=None, kind="stable")[:MOVES], len(squares))
        squares, steps = sums[which, earlier], steps.take(earlier, axis=0)
        steps[:, column] = tried[which]
    steps = steps[steps.any(axis=1)]
    return Moves(steps @ (strides * ~scale), steps @ (strides * scale), steps * scale)


@njit(cache=True, nogil=True)
def _look_around(
    keys: Ints, rows: Ints, cells: Ints, levels: Ints, marks: Ints, ends: Ints, moves: Moves, found: Ints,
    first: int, last: int,
) -> None:  # fmt: skip
    """`marks` has a bit for each cell that holds a row, and `ends` says where each word's end among the rising keys."""
    flips, shifts, steps = moves
    for place in range(first, last):
        own, row, count = keys[place], rows[place], 0
        for move in range(len(flips)):
            key = (own ^ flips[move]) + shifts[move]
            word = min(np.uint64(key >> 6), np.uint64(len(marks) - 1))
            if marks[word] >> (key & 63) & 1:
                off = False
                for column in range(len(levels)):
                    level = cells[row, column] + steps[move, column]
                    off |= (level < 0) | (level >= levels[column])
                if not off:
                    other = ends[word] - 1
                    while keys[other] != key:
                        other -= 1
                    found[row, count], count = rows[other], count + 1
                    if count == found.shape[1]:
                        break


def warm() -> None:
    for points in (np.eye(3), np.eye(3).T):
        grid_neighbours(points, 1)
