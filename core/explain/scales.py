"""Each factor's items as a scale: which are reversed, Cronbach's alpha, and the rows' scale scores."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Analysis, stage
from ..base import Floats, Ints, Mask, Progress
from ..kernels.moments import moments
from ..kernels.spectrum import spectrum_seconds
from ..pipeline import component_codes, embedding, prepared, reducer
from ..prepare.kinds import like_ratings
from ..prepare.prepared import Prepared

SALIENT = 0.3  # the usual least loading that counts


@dataclass(frozen=True, eq=False)
class Scale:
    items: Ints  # positions among the features, strongest first
    reversed: Mask  # by item
    alpha: float
    weights: Floats  # by feature: a score is these times the prepared values, plus `offset`
    offset: float


@dataclass(frozen=True, eq=False)
class Scales:
    by_factor: dict[int, Scale]  # those with at least two items
    pivots: dict[int, float] | None  # by factor: a reversed answer is this minus the answer; None where standardised


def sorted_items(loadings: Floats) -> Ints:
    """The features by the factor that they load on most, strongest first. Those that load on none come last."""
    sizes = np.abs(loadings).round(9)
    return np.lexsort((-sizes.max(axis=0), sizes.argmax(axis=0), sizes.max(axis=0) < SALIENT))


@stage(lambda _: (embedding,), lambda a: spectrum_seconds(*a[prepared].values.shape))
def scales(analysis: Analysis, _: Progress) -> Scales:
    data, loadings = analysis[prepared], analysis[embedding].loadings
    assert loadings is not None
    mean, covariance = moments(data.values)
    if data.correlations is not None:
        covariance = data.correlations
    order = sorted_items(loadings)
    home = np.abs(loadings).argmax(axis=0)[order]
    members = {j: order[(home == j) & (np.abs(own[order]) >= SALIENT)] for j, own in enumerate(loadings)}
    members = {factor: items for factor, items in members.items() if len(items) >= 2}
    pivots, found = _pivots(data, members), {}
    units = 1 / np.sqrt(covariance.diagonal()) if pivots is None else data.transform.scale
    answers = mean * data.transform.scale + data.transform.centre  # each item's mean, in its own units
    for factor, items in members.items():
        own, count = loadings[factor], len(items)
        reverse, keys = own[items] < 0, np.zeros(len(own))
        keys[items] = np.sign(own[items]) * units[items]
        alpha = count / (count - 1) * (1 - keys**2 @ covariance.diagonal() / (keys @ covariance @ keys))
        level = 0 if pivots is None else np.where(reverse, pivots[factor] - answers[items], answers[items]).mean()
        found[factor] = Scale(items, reverse, float(alpha), keys / count, float(level - mean @ keys / count))
    return Scales(found, pivots)


def _pivots(data: Prepared, members: dict[int, Ints]) -> dict[int, float] | None:
    """Each scale's lowest answer plus its highest, where the items are ratings. Other columns may have other steps."""
    transform = data.transform
    if data.correlations is not None or transform.logged.any() or transform.by_row:
        return None
    ends = np.array([data.values.min(axis=0), data.values.max(axis=0)])
    answers = np.vstack([ends, data.values[:: max(1, len(data.values) // 500)]]) * transform.scale + transform.centre
    given = {factor: answers[:, items] for factor, items in members.items()}
    if not like_ratings(answers) and not all(map(like_ratings, given.values())):
        return None
    return {factor: round(float(own.min() + own.max()), 6) for factor, own in given.items()}


def has_scale_scores(analysis: Analysis) -> bool:
    return reducer(analysis.recipe).builds_scales and analysis[prepared].correlations is None


def scale_code(analysis: Analysis, factor: int) -> str:
    """The name of its exported column."""
    return f"{component_codes(analysis)[factor]}_scale"


def scale_scores(analysis: Analysis, values: Floats) -> dict[int, Floats]:
    """Of prepared rows, by factor."""
    found = analysis[scales].by_factor if has_scale_scores(analysis) else {}
    return {factor: (values @ one.weights + one.offset).round(10) for factor, one in found.items()}
