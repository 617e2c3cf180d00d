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
TREE_LIFETIME = 15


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
            layout -= layout.mean(axis=0, dtype=np.float64)  # float32 is finest around 0
            tree = tree_of(layout)
        exaggeration = EXAGGERATION if iteration < EXAGGERATED_ITERATIONS else 1.0
        attraction, repulsion, closeness = forces_on(layout, springs, tree)
        # Weakening the repulsion equals exaggerating the attraction at a learning rate of rows / exaggeration.
        share = 1 / (exaggeration * float(closeness.sum(dtype=np.float64)))
        _accelerate(velocity.ravel(), gains.ravel(), attraction.ravel(), repulsion.ravel(), share, float(len(layout)))
        _move(layout, velocity)
        iteration += 1
        yield layout


@njit(cache=True, nogil=True)
def _accelerate(
    velocity: Singles, gains: Singles, attraction: Singles, repulsion: Singles, share: float, rate: float
) -> None:
    for at in range(len(velocity)):
        slope = attraction[at] - share * repulsion[at]
        gain = gains[at] + 0.2 if slope * velocity[at] < 0 else gains[at] * 0.8 + 0.01
        gains[at], velocity[at] = gain, MOMENTUM * velocity[at] - rate * gain * slope


@njit(cache=True, nogil=True)
def _move(layout: Singles, velocity: Singles) -> None:
    for point in range(len(layout)):
        squared_step = np.float32(0)
        for axis in range(layout.shape[1]):
            squared_step += velocity[point, axis] ** 2
        if squared_step > LONGEST_STEP**2:
            for axis in range(layout.shape[1]):
                velocity[point, axis] *= LONGEST_STEP / np.sqrt(squared_step)
    places, steps = layout.ravel(), velocity.ravel()
    for at in range(len(places)):
        places[at] += steps[at]


def warm() -> None:
    next(descend(affinities(np.eye(4), 1.0), np.eye(4, 2), 0))
