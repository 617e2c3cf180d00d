"""k-means on a table that is both long and wide: search on its leading axes, then settle in all its columns.

Those axes hold nearly all that any few centres can explain (Cohen and others 2015).
"""

from collections.abc import Callable

import numpy as np

from ..base import Floats
from ..kernels.lloyd import ROUNDS_AT_MOST, TOLERANCE, Fit, Sample, refine
from ..space import nearest_centres
from .reference import leading_axes

CONVERGED_CELLS = 20_000_000  # up to here the fits run until no row moves
# Shares of a row's squared length, beside which the rounding of matrix products is nothing.
CLEAR_MARGIN, CLEAR_INERTIA = 1e-11, 1e-3


def sketched(sample: Sample, seed: int) -> tuple[Sample, Callable[[Floats], Floats], float]:
    """The points on their leading axes, the way back for centres, and the inertia that those axes leave out."""
    origin, roots = sample.weights @ sample.points / sample.weights.sum(), np.sqrt(sample.weights)[:, None]
    weighed = sample.points - origin
    weighed *= roots
    unit = max(weighed.max(), -weighed.min()) or 1.0
    weighed /= unit
    axes = leading_axes(weighed, np.random.default_rng(seed))
    scores = weighed @ axes
    left_out = max(np.einsum("ij,ij->", weighed, weighed) - np.sum(scores**2), 0.0) * unit**2
    return (
        Sample(np.asfortranarray(scores * unit / roots), sample.weights),
        lambda centres: origin + centres @ axes.T,
        left_out,
    )


def settled(points: Floats, starts: list[Floats]) -> list[Fit]:
    """Lloyd's iterations from each set of centres. They go in step, so that a round reads the table only twice."""
    origin = starts[0].mean(axis=0)
    from_origin = nearest_centres(points, origin[None])[1]
    total, size = from_origin.sum(), origin @ origin + from_origin.max()
    tolerance = TOLERANCE if points.size > CONVERGED_CELLS else 0.0
    edges = np.cumsum([0, *map(len, starts)])
    centres = np.vstack(starts) - origin
    # By centre and row: the squared distance, less the row's own from the origin; and whether the row is a member.
    costs, members = np.empty((len(centres), len(points))), np.zeros((len(centres), len(points)), bool)
    moved, inertias = np.ones(len(centres), bool), np.full(len(starts), np.inf)
    for _ in range(ROUNDS_AT_MOST):
        some = centres[moved]
        costs[moved] = (some * (some + 2 * origin)).sum(axis=1, keepdims=True) - 2 * some @ points.T
        for at, fit in enumerate(map(slice, edges, edges[1:])):
            if moved[fit].any():
                nearest = costs[fit].argmin(axis=0) == np.arange(len(starts[at]))[:, None]
                before, inertias[at] = inertias[at], total + costs[fit].min(axis=0).sum()
                gains = before - inertias[at] > tolerance * max(inertias[at], 0)
                moved[fit] = gains & (nearest != members[fit]).any(axis=1) & nearest.any(axis=1)
                members[fit] = nearest
        if not moved.any():
            break
        centres[moved] = members[moved] / members[moved].sum(axis=1, keepdims=True) @ points - origin
    return [
        Fit(centres[fit] + origin, costs[fit].argmin(axis=0), float(inertia))
        if not moved[fit].any() and inertia > CLEAR_INERTIA * size * len(points) and _is_clear(costs[fit], size)
        else _measured(points, centres[fit] + origin)
        for fit, inertia in zip(map(slice, edges, edges[1:]), inertias, strict=True)
    ]


def _is_clear(costs: Floats, size: float) -> bool:
    """Whether every centre has rows, and no row is so nearly tied that exact distances could place it otherwise."""
    near = costs < costs.min(axis=0) + CLEAR_MARGIN * size
    return bool(np.count_nonzero(near) == costs.shape[1] and near.any(axis=1).all())


def _measured(points: Floats, centres: Floats) -> Fit:
    """By exact distances, as new rows will be. The exact iterations find a place for a centre that has no rows."""
    groups, squares = nearest_centres(points, centres)
    return (
        Fit(centres, groups, float(squares.sum()))
        if len(np.unique(groups)) == len(centres)
        else refine(points, centres)
    )
