"""UMAP's layout (McInnes, Healy and Melville 2018, section 3.2), by Adam (Kingma and Ba 2015).

The paper moves one pair of points at a time. Here every point follows the mean of those moves, worked out from the
layout as it last was, so that no result depends on the threads. WIDTH points move together, one in each lane.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..base import Floats, Ints
from .kdtree import Singles
from .simd import WIDTH, load, load_pairs, repeat, store
from .simd_power import power
from .threads import in_parallel

MOVES_PER_STEP = 2
START_SIZE, FIRST_RATE = 6.0, 2.0  # long moves at first, or what the start has torn apart stays so
EXAGGERATION, EXAGGERATED = 4.0, 0.25  # of attraction at first, and the share of the moves over which it fades
MOMENTUM, MEMORY = 0.5, 0.9  # Adam's, of the force and of its square
# The usual 5 pushes for each edge that is drawn, against a pull on both of its ends.
REPULSION = 5 / 2
STRANGERS = 32  # random points that push each point in a move
SOFTENING = 0.002  # added to a squared distance; it limits a push as other programs do by clipping
TINY = 1e-12
SORTED_TOGETHER = 32 * WIDTH


class Edges(NamedTuple):
    """For each packet of WIDTH points, every point's first edge, then every point's second, padded with zeros."""

    starts: NDArray[np.int64]
    offsets: NDArray[np.uint32]  # of the other end's first coordinate in the flat (points, 3) layout
    weights: Singles
    degrees: Singles  # each point's sum of weights


def descend(graph: csr_array, start: Floats, min_dist: float, seed: int, steps: int) -> Iterator[Callable[[], Floats]]:
    """After each step, a function that gives the layout (rows, dimensions) until the next step is taken."""
    (count, dimensions), random = start.shape, np.random.default_rng(seed)
    # Shuffled, so that any run of points is a random sample; but with similar numbers of edges in a packet.
    order = np.lexsort((np.diff(graph.indptr), random.permutation(count) // SORTED_TOGETHER))
    position = np.argsort(order)
    edges, (a, b), packets = _packed(graph, order, position), curve(min_dist), -(-count // WIDTH)
    # A line for each axis. Past its end it begins again, so that a run can start at any point.
    axes, moved = np.zeros((2, 3, count + WIDTH), np.float32)
    axes[:dimensions, :count] = START_SIZE * start[order].T
    points, moments = np.empty((count, 3), np.float32), np.zeros((4, count + WIDTH), np.float32)

    def layout() -> Floats:
        return axes[:dimensions, position].T.astype(float)

    for shares in np.linspace(0, 1, steps * MOVES_PER_STEP, endpoint=False).reshape(steps, -1):
        for done in shares:
            _spread(axes, points)
            repulsion, rate = REPULSION / EXAGGERATION ** max(1 - done / EXAGGERATED, 0), FIRST_RATE * (1 - done) ** 3
            strangers = random.integers(count, size=(packets, STRANGERS))
            move = partial(
                _move, axes, points, edges, strangers, a, b, repulsion, rate, dimensions == 3, moments, moved
            )
            in_parallel(move, packets, at_least=100)
            axes, moved = moved, axes
        yield layout


def curve(min_dist: float) -> tuple[float, float]:
    """The a and b with which 1 / (1 + a·distance^2b) is nearest to being 1 up to `min_dist`, and then decaying."""
    distances, fit = np.linspace(0.01, 3, 300), np.ones(2)
    wanted = np.minimum(np.exp(min_dist - distances), 1)
    for _ in range(20):  # Gauss-Newton, as importing scipy.optimize takes longer than a small map
        powers = distances ** (2 * fit[1])
        closeness = 1 / (1 + fit[0] * powers)
        slopes = -(closeness**2) * powers * np.array([np.ones(300), 2 * fit[0] * np.log(distances)])
        change = np.linalg.lstsq(slopes.T, wanted - closeness)[0]
        fit = np.maximum(fit + change, fit / 2)
    return float(fit[0]), float(fit[1])


def _packed(graph: csr_array, order: Ints, position: Ints) -> Edges:
    lengths = np.diff(graph.indptr)
    longest = np.maximum.reduceat(lengths[order], np.arange(0, len(order), WIDTH)).astype(np.int64)
    starts = np.cumulative_sum(WIDTH * longest, include_initial=True)
    firsts = starts[position // WIDTH] + position % WIDTH
    places = np.repeat(firsts - WIDTH * graph.indptr[:-1], lengths) + WIDTH * np.arange(graph.nnz)
    offsets, weights = np.zeros(starts[-1], np.uint32), np.zeros(starts[-1], np.float32)
    offsets[places], weights[places] = 3 * position[graph.indices], graph.data
    return Edges(starts, offsets, weights, np.pad(graph.sum(axis=1)[order], (0, WIDTH)).astype(np.float32))


@njit(cache=True, nogil=True)
def _spread(axes: Singles, points: Singles) -> None:
    """Copies the layout to the end of its lines, and to `points`, where one fetch gets two coordinates."""
    count = len(points)
    for axis in range(3):
        for lane in range(WIDTH):
            axes[axis, count + lane] = axes[axis, lane]
    for point in range(count):
        points[point, 0], points[point, 1], points[point, 2] = axes[0, point], axes[1, point], axes[2, point]


@njit(cache=True, nogil=True)
def _move(
    axes: Singles,
    points: Singles,
    edges: Edges,
    strangers: Ints,
    a: float,
    b: float,
    repulsion: float,
    rate: float,
    deep: bool,
    moments: Singles,
    moved: Singles,
    first_packet: int,
    last_packet: int,
) -> None:
    """An axis that the map does not have is all zeros, and stays so. Both forces leave out their factor of 2b."""
    starts, offsets, weights, degrees = edges
    line, from_y, one = axes.shape[1], points.ravel()[1:], repeat(1)
    for packet in range(first_packet, last_packet):
        first = packet * WIDTH
        x, y, z = load(axes, first), load(axes, line + first), load(axes, 2 * line + first)
        force_x = force_y = force_z = dz = repeat(0)
        for at in range(starts[packet], starts[packet + 1], WIDTH):
            other_x, other_y = load_pairs(points, offsets, at)
            dx, dy = other_x - x, other_y - y
            if deep:
                dz = load_pairs(from_y, offsets, at)[1] - z
            square = repeat(TINY) + dx * dx + dy * dy + dz * dz
            remoteness = repeat(a) * power(square, repeat(b))
            pull = load(weights, at) * remoteness / (square * (one + remoteness))
            force_x, force_y, force_z = force_x + pull * dx, force_y + pull * dy, force_z + pull * dz
        share = load(degrees, first) * repeat(repulsion / STRANGERS)
        for at in strangers[packet]:
            dx, dy, dz = x - load(axes, at), y - load(axes, line + at), z - load(axes, 2 * line + at)
            square = repeat(TINY) + dx * dx + dy * dy + dz * dz
            push = share / ((square + repeat(SOFTENING)) * (one + repeat(a) * power(square, repeat(b))))
            force_x, force_y, force_z = force_x + push * dx, force_y + push * dy, force_z + push * dz
        # One size for all axes, or groups would come out square.
        size = _blend(moments, 3 * line + first, force_x * force_x + force_y * force_y + force_z * force_z, MEMORY)
        pace = repeat(rate) * power(size + repeat(TINY), repeat(-0.5))
        store(moved, first, x + pace * _blend(moments, first, force_x, MOMENTUM))
        store(moved, line + first, y + pace * _blend(moments, line + first, force_y, MOMENTUM))
        store(moved, 2 * line + first, z + pace * _blend(moments, 2 * line + first, force_z, MOMENTUM))


@njit(forceinline=True)
def _blend(means: Singles, at: int, latest: Any, kept: float) -> Any:
    """Updates a running mean."""
    mean = repeat(kept) * load(means, at) + repeat(1 - kept) * latest
    store(means, at, mean)
    return mean


def warm() -> None:
    next(descend(csr_array(1 - np.eye(2)), np.eye(2), 0.1, 0, 1))
