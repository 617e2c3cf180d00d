"""t-SNE's gradient descent: momentum, a gain for each coordinate, and early exaggeration."""

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from ..arrays import Floats
from .kdtree import Singles
from .tsne_affinities import affinities
from .tsne_forces import forces_on, springs_of, tree_of

EXAGGERATION = 12.0
EXAGGERATED_ITERATIONS = 250
MOMENTUM = 0.8
LONGEST_STEP = 5.0
START_SCALE = 1e-4
TREE_LIFETIME = 10


def descend(joint: csr_array, start: Floats, seed: int) -> Iterator[Singles]:
    """The layout after each iteration, without end. It is one array, changed in place."""
    layout = np.ascontiguousarray(start * START_SCALE, np.float32)
    springs = springs_of(joint, layout.shape[1])
    del joint
    velocity, gains = np.zeros_like(layout), np.ones_like(layout)
    iteration = 0
    while True:
        if iteration == EXAGGERATED_ITERATIONS:
            # Exaggeration can squeeze a cluster onto one float32 point, which no force could part again.
            layout += np.random.default_rng(seed).normal(0, START_SCALE * layout.std(), layout.shape)
        if iteration % TREE_LIFETIME == 0:
            tree = tree_of(layout)
        exaggeration = EXAGGERATION if iteration < EXAGGERATED_ITERATIONS else 1.0
        _step(layout, velocity, gains, *forces_on(layout, springs, tree), exaggeration)
        iteration += 1
        yield layout


@njit(cache=True, nogil=True)
def _step(
    layout: Singles,
    velocity: Singles,
    gains: Singles,
    attraction: Singles,
    repulsion: Singles,
    closeness: Singles,
    exaggeration: float,
) -> None:
    count, dimensions = layout.shape
    normaliser = 1e-12
    for point in range(count):
        normaliser += closeness[point]
    rate, share = count / exaggeration, 1 / normaliser
    for point in range(count):
        squared_step = 0.0
        for axis in range(dimensions):
            slope = exaggeration * attraction[point, axis] - share * repulsion[point, axis]
            downhill = slope * velocity[point, axis] < 0
            gains[point, axis] = gains[point, axis] * (0.8 + 0.2 * downhill) + (0.01 + 0.19 * downhill)
            velocity[point, axis] = MOMENTUM * velocity[point, axis] - rate * gains[point, axis] * slope
            squared_step += velocity[point, axis] ** 2
        if squared_step > LONGEST_STEP**2:
            for axis in range(dimensions):
                velocity[point, axis] *= LONGEST_STEP / np.sqrt(squared_step)
    for axis in range(dimensions):
        centre = 0.0
        for point in range(count):
            centre += layout[point, axis] + velocity[point, axis]
        for point in range(count):
            layout[point, axis] += velocity[point, axis] - centre / count


def warm() -> None:
    next(descend(affinities(np.eye(4), 1.0), np.eye(4, 2), 0))
