"""t-SNE's gradient descent: bundles of rows find the broad layout under exaggeration, then the rows find the detail.

Left to its gradient, a map spends hundreds of steps just growing. So each step also enlarges the whole of it, for as
long as repulsion outweighs attraction.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from ..base import Floats
from .kdtree import Singles
from .tsne_affinities import Affinities, affinities
from .tsne_bundles import SIZE, between_bundles, bundles_of
from .tsne_forces import forces_on, padded_affinities, tree_of


class Phase(NamedTuple):
    exaggerations: Floats  # one for each step
    rate: float  # of learning, in units of points / exaggeration
    # Over the phase, the map is enlarged by at most points ** this. Unconnected groups would drift apart for ever.
    growth_power: float


BROAD = Phase(np.concatenate([np.full(120, 12.0), np.geomspace(12, 2.5, 30)]), rate=1, growth_power=0)
DETAILED = Phase(np.concatenate([np.geomspace(2.5, 1, 30), np.ones(70)]), rate=3, growth_power=0.2)
MOMENTUM = 0.8
LONGEST_STEP = 5.0
GROWTH = 0.3  # of the map in a step, as a share of the excess of repulsion over attraction
SMALLEST = 1e-3  # the map's deviation. Far below 1 only its shape matters, and exaggeration would shrink it to nothing
LOOSENESS = 0.01  # of a bundle, as a share of the map
TREE_LIFETIME = 15
MOVES_PER_STEP, MOST_ROUNDS = 1_600, 6  # a small table, where they cost nothing, gets several rounds in each step


def descend(given: Affinities, start: Floats) -> Iterator[Callable[[], Floats]]:
    """After each step, a function that gives the layout (rows, dimensions) until the next step is taken."""
    joint, bundle = given.joint, bundles_of(given.nearest)
    del given  # its lists of neighbours can take 100 MB
    dimensions = start.shape[1]
    start = np.pad(start, ((0, 0), (0, int(dimensions == 1))))  # a line is a flat map that nothing pushes sideways
    sizes = np.bincount(bundle)
    sums = np.column_stack([np.bincount(bundle, along) for along in start.T])
    broad = (SMALLEST * sums / sizes[:, None]).astype(np.float32)
    rounds = min(-(-MOVES_PER_STEP // len(start)), MOST_ROUNDS)

    def untied() -> Floats:
        return broad[bundle] + LOOSENESS * broad.std() * start

    for _ in _steps(broad, between_bundles(joint, bundle), sizes / sizes.mean(), BROAD, rounds):
        yield lambda: untied()[:, :dimensions]
    layout = np.ascontiguousarray(untied(), np.float32)
    for _ in _steps(layout, joint, np.ones(len(layout)), DETAILED, rounds):
        yield lambda: layout[:, :dimensions].astype(float)


def effort(steps: int) -> float:
    """Of the first `steps`, counted in steps over every row."""
    broad = min(steps, len(BROAD.exaggerations))
    return broad / SIZE + steps - broad


def _steps(layout: Singles, joint: csr_array, masses: Floats, phase: Phase, rounds: int) -> Iterator[None]:
    """Moves `layout` in place."""
    padded = padded_affinities(joint, layout.shape[1])
    velocity, gains = np.zeros_like(layout), np.ones_like(layout)
    exaggerations = phase.exaggerations.repeat(rounds)
    rate, most_growth = float(phase.rate * len(layout)), len(layout) ** (phase.growth_power / len(exaggerations))
    for done, exaggeration in enumerate(exaggerations):
        if done % TREE_LIFETIME == 0:
            _recentre(layout)
            tree = tree_of(layout)
        attraction, repulsion, closeness = forces_on(layout, padded, tree)
        # Weakening the repulsion equals exaggerating the attraction at a lower learning rate.
        share = 1 / (exaggeration * closeness.sum(dtype=np.float64))
        excess = _accelerate(layout, velocity, gains, attraction, repulsion, masses, share, rate)
        _move(layout, velocity, min(1 + GROWTH * max(excess, 0), most_growth))
        if (done + 1) % rounds == 0:
            yield


@njit(cache=True, nogil=True)
def _recentre(layout: Singles) -> None:
    """float32 is finest around 0."""
    squares = 0.0
    for axis in range(layout.shape[1]):
        mean = 0.0
        for point in range(len(layout)):
            mean += layout[point, axis] / len(layout)
        for point in range(len(layout)):
            layout[point, axis] -= mean
            squares += np.float64(layout[point, axis]) ** 2
    if 0 < squares < SMALLEST**2 * layout.size:
        _move(layout, np.zeros_like(layout), SMALLEST * np.sqrt(layout.size / squares))


@njit(cache=True, nogil=True, fastmath=True)
def _accelerate(
    layout: Singles,
    velocity: Singles,
    gains: Singles,
    attraction: Singles,
    repulsion: Singles,
    masses: Floats,
    share: float,
    rate: float,
) -> float:
    """Returns by what share the push away from the centre exceeds the pull towards it."""
    inward, outward = 1e-300, 0.0
    for point in range(len(layout)):
        for axis in range(layout.shape[1]):
            at = point, axis
            push = share * masses[point] * repulsion[at]
            slope = attraction[at] - push
            steady = slope * velocity[at] < 0
            gains[at] += steady * 0.2 + (1 - steady) * (0.01 - 0.2 * gains[at])
            velocity[at] = MOMENTUM * velocity[at] - rate * gains[at] * slope
            inward, outward = inward + attraction[at] * layout[at], outward + push * layout[at]
    return outward / inward - 1


@njit(cache=True, nogil=True)
def _move(layout: Singles, velocity: Singles, growth: float) -> None:
    for point in range(len(layout)):
        squared_step = np.float32(0)
        for axis in range(layout.shape[1]):
            squared_step += velocity[point, axis] ** 2
        if squared_step > LONGEST_STEP**2:
            for axis in range(layout.shape[1]):
                velocity[point, axis] *= LONGEST_STEP / np.sqrt(squared_step)
    places, steps = layout.ravel(), velocity.ravel()
    for at in range(len(places)):
        places[at] = growth * (places[at] + steps[at])


def warm() -> None:
    next(descend(affinities(np.eye(4), 1.0), np.eye(4, 2)))
