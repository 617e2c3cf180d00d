"""A gap's estimate from the other numbers of its row: the conditional mean of a normal model, fitted by EM.

scikit-learn's IterativeImputer is as accurate, but takes 4 to 20 times as long and is still experimental.
A block holds one column of the table in each of its rows. The script repeats this in `gaps.py.jinja`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..base import Floats, Ints, Mask
from ..base.arrays import BLOCK_CELLS
from .scaling import LARGEST, ROUNDING

FITTED_ROWS, ROUNDS = 2_000, 15
LEAST_EXPLAINED = 0.25  # of a column's variance; under this ridge, chance alone explains up to about a fifth
FEWEST_KNOWN, ENOUGH_KNOWN = 8, 20  # values in a column
MOST_COLUMNS = 300
MOST_WORK = 2e10  # the cube of a row's gap count, summed over every row that is solved: a few seconds


@dataclass(frozen=True, eq=False)
class GapModel:
    """An entry per number column that varies."""

    names: tuple[str, ...]
    centre: Floats
    spread: Floats
    precision: Floats  # of the columns less `centre`, over `spread`
    low: Floats
    high: Floats
    step: Floats  # 1 or 0.5 where all values are multiples of it, so that ratings stay ratings; otherwise 0
    helped: Mask  # the other columns tell enough about it

    @property
    def estimated(self) -> list[str]:
        return list(compress(self.names, self.helped))

    def fill(self, block: Floats, sources: Sequence[str], gaps: Mask) -> None:
        """In place, in the columns that are helped."""
        own = np.array([sources.index(name) for name in self.names])
        gappy, height = np.flatnonzero(gaps.any(axis=0)), BLOCK_CELLS // len(own)
        for start in range(0, len(gappy), height):
            cells = np.ix_(own, gappy[start : start + height])
            values, absent = block[cells].T, gaps[cells].T
            scores = np.where(absent, 0, (values - self.centre) / self.spread)
            for at, inner, pull in _systems(scores, absent, self.precision):
                scores[at] = np.linalg.solve(inner, pull)[..., 0]
            estimates = np.clip(scores * self.spread + self.centre, self.low, self.high)
            stepped = self.step > 0
            estimates[:, stepped] = np.round(estimates[:, stepped] / self.step[stepped]) * self.step[stepped]
            block[cells] = np.where(absent & self.helped, estimates, values).T


def fit_gap_model(block: Floats, names: Sequence[str]) -> GapModel | None:
    """None where it would help no column, or be slow."""
    if not 1 < len(block) <= MOST_COLUMNS:
        return None
    low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
    size = np.maximum(-low, high)
    own = np.flatnonzero((high / 2 - low / 2 > ROUNDING / 2 * size) & (size <= LARGEST) & (size >= 1 / LARGEST))
    rows = np.random.default_rng(0).permutation(block.shape[1])[:FITTED_ROWS]
    counts = sum((np.isnan(block[at]) for at in own), np.zeros(block.shape[1]))
    if len(own) < 2 or (counts**3).sum() + 3 * ROUNDS * (counts[rows] ** 3).sum() > MOST_WORK:
        return None
    centre, spread, step = np.array([_describe(block[at], size[at]) for at in own]).T
    sample = (block[np.ix_(own, rows)].T - centre) / spread
    mean, covariance = _moments(sample)
    precision = np.linalg.inv(covariance).astype(float)
    helped = 1 - 1 / (precision.diagonal() * covariance.diagonal()) > LEAST_EXPLAINED
    helped &= np.isfinite(sample).sum(axis=0) >= fewest_known(len(sample))
    if not helped.any():
        return None
    varying = tuple(names[at] for at in own.tolist())
    return GapModel(varying, centre + mean * spread, spread, precision, low[own], high[own], step, helped)


def fewest_known(rows: int) -> int:
    """Chance can explain far more of a few values, unless the table is so short that the ridge holds it back."""
    return min(max(rows // 2, FEWEST_KNOWN), ENOUGH_KNOWN)


def _describe(column: Floats, size: float) -> tuple[float, float, float]:
    known = column[~np.isnan(column)]
    step = next((step for step in (1, 0.5) if (np.round(known / step) * step == known).all()), 0)
    known /= size  # so that no square overflows
    return known.mean() * size, known.std() * size, step


def _moments(scores: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of standardised rows with gaps. The ridge weighs as one row for each column."""
    (count, width), absent = scores.shape, np.isnan(scores)
    mean, covariance = np.zeros(width), np.eye(width)
    for _ in range(ROUNDS):
        centred, doubt = np.where(absent, 0, scores - mean), np.zeros(width * width)
        for (rows, columns), inner, pull in _systems(centred, absent, np.linalg.inv(covariance).astype(float)):
            left_over = np.linalg.inv(inner)
            centred[rows, columns] = (left_over @ pull)[..., 0]
            pairs = columns[:, :, None] * width + columns[:, None]
            doubt += np.bincount(pairs.ravel(), left_over.ravel(), len(doubt))
        shift = centred.mean(axis=0)
        centred -= shift
        mean += shift
        covariance = (centred.T @ centred + doubt.reshape(width, width) + width * np.eye(width)) / (count + width)
    return mean, covariance


def _systems(centred: Floats, absent: Mask, precision: Floats) -> Iterator[tuple[tuple[Ints, Ints], Floats, Floats]]:
    """Rows with equally many gaps (zeros in `centred`): where those are, and the equations that their means solve."""
    counts, pulls = absent.sum(axis=1), -centred @ precision
    for count in np.unique(counts[counts > 0]):
        alike, height = np.flatnonzero(counts == count), max(1, BLOCK_CELLS // count**2)
        for start in range(0, len(alike), height):
            rows = alike[start : start + height]
            columns = np.nonzero(absent[rows])[1].reshape(-1, count)
            at = rows[:, None], columns
            yield at, precision[columns[:, :, None], columns[:, None]], pulls[at][..., None]
