"""The rows as the verdict sees them, and cluster-free data of the same shape to compare them with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import Floats

AXES = 50
GAP_AXES = 12
SCALE_LEVELS = 12  # a column with no more values than this is taken for a scale with steps


@dataclass(frozen=True, eq=False)
class Shape:
    """What cluster-free data takes over from the rows: their spread along each principal axis, and their ties."""

    centred: Floats  # rows by columns
    axes: Floats  # columns by leading principal axes
    tied: dict[int, Floats]  # the distinct values of each column that repeats some

    def smoothed(self, random: np.random.Generator) -> Floats:
        """The rows on their first axes, with ties spread."""
        return self._smoothed(self.centred @ self.axes, self.centred[:, list(self.tied)], random)

    def cluster_free(self, rows: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Uniform rows rounded to the steps of the data's scales: to cluster, and smoothed as the data is.

        Of the shapes with one mode, a uniform one is the most easily taken for clusters.
        """
        scores = random.uniform(-1, 1, (rows, len(self.deviations))) * self.deviations * 3**0.5
        weights = self.axes[list(self.tied)]
        exact = scores @ weights.T
        rounded = exact.copy()
        for column, levels in zip(rounded.T, self.tied.values(), strict=True):
            if len(levels) <= SCALE_LEVELS:
                step = np.diff(levels).min()
                column[:] = np.clip(levels[0] + np.round((column - levels[0]) / step) * step, levels[0], levels[-1])
        scores += (rounded - exact) @ weights
        return scores[:, :GAP_AXES], self._smoothed(scores, rounded, random)

    @cached_property
    def deviations(self) -> Floats:
        return (self.centred @ self.axes).std(0)

    def _smoothed(self, scores: Floats, columns: Floats, random: np.random.Generator) -> Floats:
        moves = np.zeros(columns.shape)
        for move, column in zip(moves.T, columns.T, strict=True):
            move[:] = spread_ties(column, random) - column
        return scores[:, :GAP_AXES] + moves @ self.axes[list(self.tied), :GAP_AXES]


def has_absences(points: Floats) -> bool:
    return bool(points.shape[1] >= AXES and np.allclose(np.linalg.norm(points[:AXES], axis=1), 1) and points.min() == 0)


def spread_absences(points: Floats, random: np.random.Generator) -> Floats:
    """In rows of sparse counts at unit length, zeros spread up to the row's least value, which stands for once.

    Or the step from never to once would divide short texts into those with a common word and those without.
    """
    if not has_absences(points):
        return points
    once = points.min(axis=1, where=points > 0, initial=1, keepdims=True)
    leading, spread = np.argsort(-points.var(0))[:AXES], points.copy()
    spread[:, leading] += (points[:, leading] == 0) * once * random.random((len(points), AXES))
    return spread


def shape_of(points: Floats, random: np.random.Generator) -> Shape:
    centred = points - points.mean(0)
    centred /= np.abs(centred).max() or 1.0
    levels = {int(column): np.unique(centred[:, column]) for column in np.argsort(-centred.var(0))[:AXES]}
    tied = {column: values for column, values in levels.items() if 1 < len(values) < len(points)}
    return Shape(centred, leading_axes(centred, random), tied)


def leading_axes(centred: Floats, random: np.random.Generator) -> Floats:
    """Principal axes; of a wide table, those within a few rounds of subspace iteration."""
    if centred.shape[1] <= AXES:
        basis = np.eye(centred.shape[1])
    else:
        sketch = random.normal(size=(len(centred), AXES))
        for _ in range(2):
            sketch = np.linalg.qr(centred @ (centred.T @ sketch))[0]
        basis = np.linalg.qr(centred.T @ sketch)[0]
    scores = centred @ basis
    return basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1]


def spread_ties(column: Floats, random: np.random.Generator) -> Floats:
    """Repeated values spread evenly halfway to their neighbours, so that the steps of a scale are not gaps."""
    values, level, repeats = np.unique(column, return_inverse=True, return_counts=True)
    if len(values) == 1:
        return column
    steps = np.diff(values)
    down, up = np.append(steps[0], steps), np.append(steps, steps[-1])
    # A step much longer than the one on the other side is a real gap, and stays one.
    down, up = np.minimum(down, 2 * up) / 2, np.minimum(up, 2 * down) / 2
    spread = column + random.uniform(-down[level], up[level]) * (repeats[level] > 1)
    # The step to a rare value is many standard deviations long, and would drown the other columns.
    return spread * (column.std() / spread.std())
