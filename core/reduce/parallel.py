"""Parallel analysis: how many components hold more variance than they would if the columns were unrelated."""

from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np

from ..base import Floats, Progress, sample_rows, unwatched
from ..kernels.moments import deviations, moments
from ..kernels.permutation import shuffled_screes
from ..kernels.spectrum import spectrum_seconds
from ..prepare.prepared import Prepared

SHUFFLED_ROWS = 1_000
MOST_MADE_UP_CELLS = 1_000_000
FEWEST_SHUFFLES, RANKED_SHUFFLES, MOST_SHUFFLES = 5, 20, 200
# The first map waits for the result, so beyond the longer time a formula stands in for the shuffles.
USUAL_SECONDS, LONGEST_SECONDS = 0.01, 0.25
FORMULA_COMPONENTS = 60
NEWTON_STEPS = 4
TRACY_WIDOM_95 = 0.9793
ROUNDING_MARGIN = 1 + 1e-9  # so that rounding does not decide between equals


@dataclass(frozen=True, eq=False)
class ParallelAnalysis:
    thresholds: Floats  # one for each of the variances
    suggested: int  # the leading components above their threshold; 0 where none is
    rows_used: int


def parallel_analysis(data: Prepared, variances: Floats, seed: int, progress: Progress = unwatched) -> ParallelAnalysis:
    thresholds, row_count = chance_variances(data, len(variances), seed)
    progress(1.0)
    return ParallelAnalysis(thresholds, count_above(variances, thresholds), row_count)


def chance_variances(data: Prepared, count: int, seed: int) -> tuple[Floats, int]:
    """The 95th percentile of the first eigenvalues when every column is shuffled on its own, and the rows used."""
    if size := data.sample_size:  # a correlation matrix has no rows to shuffle, so normal ones stand in, as in Horn's
        if size * (features := len(data.features)) > MOST_MADE_UP_CELLS:
            return _edges(np.ones(features), size - 1, count), size
        data = replace(data, values=np.random.default_rng(seed).normal(size=(features, size)).T, scaling="standard")
    values, blocks = data.values, category_blocks(data)
    spread = np.ones(values.shape[1]) if data.scaling == "standard" and not blocks else deviations(values)
    within = [(block, moments(values[:, block])[1]) for block in blocks]
    row_count, shuffles, each = _shuffle_plan(data)
    if shuffles * each > LONGEST_SECONDS:
        unrelated = spread**2
        for block, covariance in within:
            unrelated[block] = np.linalg.eigvalsh(covariance)
        return _edges(unrelated, len(values) - 1, count), len(values)
    screes = shuffled_screes(values, sample_rows(len(values), row_count, seed), spread, within, seed)
    return _seldom_exceeded(np.array(list(islice(screes, shuffles))))[:count], row_count


def _seldom_exceeded(screes: Floats) -> Floats:
    """What one further shuffle has a 5% chance of exceeding: by rank, or by Student's t where they are too few."""
    if (count := len(screes)) >= RANKED_SHUFFLES:
        return np.quantile(screes, 0.95, axis=0, method="weibull")
    from scipy.special import stdtrit

    return screes.mean(0) + stdtrit(count - 1, 0.95) * screes.std(0, ddof=1) * np.sqrt(1 + 1 / count)


def count_above(variances: Floats, thresholds: Floats) -> int:
    return int(np.cumprod(variances > thresholds * ROUNDING_MARGIN).sum())


def parallel_analysis_seconds(data: Prepared) -> float:
    _, shuffles, each = _shuffle_plan(data)
    return (shuffles * each if shuffles * each <= LONGEST_SECONDS else USUAL_SECONDS) + 2e-9 * data.values.size


def category_blocks(data: Prepared) -> list[slice]:
    """Where the indicators of each category lie among the features."""
    coded = [j for j, level in enumerate(data.transform.levels) if level is not None]
    runs = (list(run) for _, run in groupby(coded, data.transform.sources.__getitem__))
    return [slice(run[0], run[-1] + 1) for run in runs]


def _shuffle_plan(data: Prepared) -> tuple[int, int, float]:
    """The rows to shuffle, how many times, and the seconds each time takes."""
    features = len(data.features)
    rows = min(len(data.values), max(5 * features, SHUFFLED_ROWS))
    per_shuffle, per_cell = 5e-5, 1e-8
    each = per_shuffle + rows * features * per_cell + spectrum_seconds(rows, features) / 2
    wanted = np.clip(USUAL_SECONDS / each, RANKED_SHUFFLES, MOST_SHUFFLES)
    return rows, int(np.clip(LONGEST_SECONDS // each, FEWEST_SHUFFLES, wanted)), each


def _edges(variances: Floats, freedom: int, count: int) -> Floats:
    """What shuffling gives in a large table whose columns have these variances (Dobriban and Owen 2019).

    That is the upper edge of the Marchenko-Pastur law, with the Tracy-Widom margin of El Karoui (2007). A shuffle
    keeps each variance as it is, so the widest column is no part of the noise: where it stands beyond the edge of the
    others, they only add to it. Each later threshold is that without one more row and the widest column left.
    """
    # Variances that agree to two or three digits are taken together, so that many columns cost little.
    fractions, powers = np.frexp(variances)
    levels, left = np.unique(np.ldexp(np.round(fractions * 1024) / 1024, powers), return_counts=True)
    edges = []
    for rows in range(freedom, freedom - min(count, FORMULA_COMPONENTS), -1):
        widest = levels[-1]
        left[-1] -= 1
        if not left[-1] and len(left) > 1:
            levels, left = levels[:-1], left[:-1]
        if not (left[-1] and levels[-1]):
            edges.append(widest)
            continue
        rest, weights = levels / levels[-1], left / rows
        # Newton's method for the x at which the weighted squares sum to 1. On this root of the sum it is near linear.
        x = 1 + weights[-1] ** 0.5
        for _ in range(NEWTON_STEPS):
            squares = weights * (rest / (x - rest)) ** 2
            x += squares.sum() * (squares.sum() ** 0.5 - 1) / (squares / (x - rest)).sum()
        x = max(x, widest / levels[-1])
        pulls = rest / (x - rest)
        margin = TRACY_WIDOM_95 * np.cbrt((1 + weights @ pulls**3) / rows**2)
        edges.append(levels[-1] * x * (1 + weights @ pulls + margin) * rows / freedom)
    return np.pad(edges, (0, count - len(edges)), mode="edge")
