"""The two halves of t-SNE's gradient, for maps of two or three dimensions.

With w = 1 / (1 + distance²), a quarter of the gradient at a point is `attraction - repulsion / Z`: attraction sums
p·w·offset over its neighbours, repulsion sums w²·offset over all points, and Z sums w over all pairs.
Repulsion is Barnes-Hut: a far node of a k-d tree counts as one mass. WIDTH nearby points walk the tree together.
See van der Maaten (2014). The layout and both forces are (points, dimensions).
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .kdtree import Singles, Tree, bounding_boxes, build_tree
from .simd import WIDTH, below, load, load_pairs, repeat, store, total
from .threads import in_parallel

LEAF_SIZE = 8
# A node is one mass where its radius is under OPENING_ANGLE * sqrt(SOFTENING + distance²).
OPENING_ANGLE = 0.4
SOFTENING = 0.2  # w is flat near 0, so a small node can be one mass even from within


class PaddedAffinities(NamedTuple):
    """The rows of P, each padded with zeros to a multiple of WIDTH."""

    starts: NDArray[np.int64]
    offsets: NDArray[np.uint32]  # of the neighbour's first coordinate in the flat layout
    probabilities: Singles


class Forces(NamedTuple):
    attraction: Singles
    repulsion: Singles
    closeness: Singles  # each point's part of Z


def padded_affinities(affinities: csr_array, dimensions: int) -> PaddedAffinities:
    lengths = np.diff(affinities.indptr).astype(np.int64)
    padding = -lengths % WIDTH
    real = np.repeat(np.tile([True, False], len(lengths)), np.column_stack([lengths, padding]).ravel())
    offsets, probabilities = np.zeros(len(real), np.uint32), np.zeros(len(real), np.float32)
    offsets[real], probabilities[real] = affinities.indices * dimensions, affinities.data
    return PaddedAffinities(np.cumulative_sum(lengths + padding, include_initial=True), offsets, probabilities)


def tree_of(layout: Singles) -> Tree:
    """It stays correct as the points move, since nodes are measured afresh for each use. It only gets slower."""
    return build_tree(layout, LEAF_SIZE, between_ties=False)


def forces_on(layout: Singles, padded: PaddedAffinities, tree: Tree) -> Forces:
    forces = Forces(np.empty_like(layout), np.empty_like(layout), np.empty(len(layout), np.float32))
    ordered, masses = _summarise(layout, tree)

    def work(first: int, last: int) -> None:
        _attract(layout, padded, forces.attraction, first * WIDTH, min(last * WIDTH, len(layout)))
        _repel(ordered, masses, *tree[:4], forces.repulsion, forces.closeness, first * WIDTH, last * WIDTH)

    in_parallel(work, -(-len(layout) // WIDTH), at_least=20)
    return forces


@njit(cache=True, nogil=True)
def _summarise(layout: Singles, tree: Tree) -> tuple[Singles, Singles]:
    """The points in the tree's order, and for each node its centre, its size and the least 1 / w it is one mass at.

    A flat map gets a third coordinate of zero.
    """
    ordered = np.empty((len(layout), 3), np.float32)
    running = np.zeros((len(layout) + 1, 3))
    x = y = z = np.float64(0)
    for position, point in enumerate(tree.order):
        depth = layout[point, 2] if layout.shape[1] == 3 else np.float32(0)
        ordered[position, 0], ordered[position, 1], ordered[position, 2] = layout[point, 0], layout[point, 1], depth
        x, y, z = x + layout[point, 0], y + layout[point, 1], z + depth
        running[position + 1, 0], running[position + 1, 1], running[position + 1, 2] = x, y, z
    low, high = bounding_boxes(tree, ordered)
    masses = np.empty((len(low), 5), np.float32)
    for node in range(len(low)):
        size, squared_radius = tree.stop[node] - tree.start[node], 0.0
        for axis in range(3):
            centre = (running[tree.stop[node], axis] - running[tree.start[node], axis]) / size
            masses[node, axis] = centre
            squared_radius += max(centre - low[node, axis], high[node, axis] - centre) ** 2
        masses[node, 3], masses[node, 4] = size, squared_radius / OPENING_ANGLE**2 + 1 - SOFTENING
    return ordered, masses


@njit(cache=True, nogil=True)
def _attract(layout: Singles, padded: PaddedAffinities, attraction: Singles, first: int, last: int) -> None:
    # Two inlined copies, because a test for the third axis inside the loop nearly doubles its time.
    if layout.shape[1] == 3:
        _pull(layout, padded, attraction, first, last, True)
    else:
        _pull(layout, padded, attraction, first, last, False)


@njit(inline="always")
def _pull(layout: Singles, padded: PaddedAffinities, attraction: Singles, first: int, last: int, deep: bool) -> None:
    starts, offsets, probabilities = padded
    from_y = layout.ravel()[1:]
    for point in range(first, last):
        x, y, z = repeat(layout[point, 0]), repeat(layout[point, 1]), repeat(layout[point, -1])
        pull_x = pull_y = pull_z = dz = repeat(0)
        for at in range(starts[point], starts[point + 1], WIDTH):
            other_x, other_y = load_pairs(layout, offsets, at)
            dx, dy = x - other_x, y - other_y
            if deep:
                dz = z - load_pairs(from_y, offsets, at)[1]
            pull = load(probabilities, at) / (repeat(1) + dx * dx + dy * dy + dz * dz)
            pull_x, pull_y, pull_z = pull_x + pull * dx, pull_y + pull * dy, pull_z + pull * dz
        attraction[point, 0], attraction[point, 1] = total(pull_x), total(pull_y)
        if deep:
            attraction[point, 2] = total(pull_z)


@njit(cache=True, nogil=True)
def _repel(
    ordered: Singles,
    masses: Singles,
    order: NDArray[np.int64],
    start: NDArray[np.int64],
    stop: NDArray[np.int64],
    after: NDArray[np.int64],
    repulsion: Singles,
    closeness: Singles,
    first_point: int,
    last_point: int,
) -> None:
    packet = np.empty((4, WIDTH), np.float32)
    one = repeat(1)
    for first in range(first_point, last_point, WIDTH):
        used = min(WIDTH, len(ordered) - first)
        for lane in range(WIDTH):
            for axis in range(3):
                packet[axis, lane] = ordered[first + min(lane, used - 1), axis]
        x, y, z = load(packet, 0), load(packet, WIDTH), load(packet, 2 * WIDTH)
        push_x = push_y = push_z = near = repeat(0)
        node = np.uint64(0)
        while node < np.uint64(len(masses)):
            dx, dy, dz = x - repeat(masses[node, 0]), y - repeat(masses[node, 1]), z - repeat(masses[node, 2])
            softened = one + dx * dx + dy * dy + dz * dz
            following = np.uint64(after[node])
            if not below(softened, repeat(masses[node, 4])):
                w = one / softened
                mass = w * repeat(masses[node, 3])
                near, push = near + mass, mass * w
                push_x, push_y, push_z = push_x + push * dx, push_y + push * dy, push_z + push * dz
            elif following == node + np.uint64(1):
                for at in range(np.uint64(start[node]), np.uint64(stop[node])):
                    dx, dy, dz = x - repeat(ordered[at, 0]), y - repeat(ordered[at, 1]), z - repeat(ordered[at, 2])
                    w = one / (one + dx * dx + dy * dy + dz * dz)
                    near, push = near + w, w * w
                    push_x, push_y, push_z = push_x + push * dx, push_y + push * dy, push_z + push * dz
            else:
                following = node + np.uint64(1)
            node = following
        store(packet, 0, push_x)
        store(packet, WIDTH, push_y)
        store(packet, 2 * WIDTH, push_z)
        store(packet, 3 * WIDTH, near - one)  # each point met itself
        for lane in range(used):
            closeness[order[first + lane]] = packet[3, lane]
            for axis in range(repulsion.shape[1]):
                repulsion[order[first + lane], axis] = packet[axis, lane]
