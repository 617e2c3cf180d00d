"""Gaussian mixtures from scikit-learn, with BIC by k and shape as the sweep."""

import warnings
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal

import numpy as np

from ..base import Floats, Ints, Mask, Message, Notice, Progress, parameter, say
from ..base.distances import WITH_COORDINATES
from ..kernels.threads import one_blas_thread
from ..space import Points, count_distinct, find_centres, values_of
from .count import K_AT_MOST, USUAL_REACH, most_to_suggest, require_rows
from .method import Assignment, Clusterer, Clustering, ClusterOptions, by_falling_size
from .rare import rare_columns, without
from .sampling import Frame, frame, stand_ins

SHAPES = ("spherical", "diag", "tied", "full")
SAMPLE_ROWS = 4_000
AXES_AT_MOST = 30
STARTS = 3  # of the k-means that EM starts from
PATIENCE = 3  # values of k without a better BIC, after which the search ends
EVERY_SHAPE_UP_TO = 6  # with more clusters, only the two best shapes go on
QUICK_ROUNDS = 10  # of EM, which real groups rarely need
SLOW_WORK_AT_MOST = 300_000_000  # about a second and a half
ROWS_A_COLUMN = 2
LEAST_RIDGE = 1e-4
BLOCK_ROWS = 20_000


class MixtureOptions(ClusterOptions):
    method: Literal["mixture"] = "mixture"
    k: int | None = parameter(None, 1, K_AT_MOST)
    covariance: Literal["best", "full", "tied", "diag", "spherical"] = parameter("best", place="more")

    def sentences(self, **words: Message) -> Iterator[Message]:
        return super().sentences(**words, covariance=say(f"mixture.described.{self.covariance}"))


@dataclass(frozen=True, eq=False)
class Fit:
    model: Any  # scikit-learn's GaussianMixture
    bic: float  # lower is better
    icl: float  # BIC, plus a penalty for rows that the clusters share


@dataclass(frozen=True, eq=False)
class Mixtures:
    sample: Floats  # the rows that were fitted, in the frame
    sampled: bool
    rare: Mask  # the columns that were left out
    frame: Frame
    fits: dict[str, list[Fit]]  # by shape, from k = 1
    suggested: int
    at_edge: bool  # BIC was still falling at the last k


@dataclass(frozen=True, eq=False)
class Model:
    frame: Frame
    mixture: Any
    numbers: Ints  # of each component's cluster
    rows: int  # that it was fitted to


def _ridge(points: Floats) -> float:
    """The variance that rounding hides. Without it a component collapses onto one step of a scale."""
    steps = [np.median(np.diff(values)) for values in map(np.unique, points.T) if len(values) > 1]
    return max(LEAST_RIDGE, float(np.median(steps or [0])) ** 2 / 12)


def _start(points: Floats, k: int, seed: int) -> Ints:
    return np.unique(find_centres(points, k, STARTS, seed)[1], return_inverse=True)[1]


def _fit(points: Floats, start: Ints, shape: str, ridge: float) -> Fit:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    sizes = np.bincount(start)
    means = np.array([points[start == group].mean(0) for group in range(len(sizes))])
    precision = 1 / ((points - means[start]).var() + ridge)
    k, unit = len(sizes), np.eye(points.shape[1])
    round_ones = {"spherical": np.ones(k), "diag": np.ones(means.shape), "tied": unit, "full": np.array([unit] * k)}
    model = GaussianMixture(
        k,
        covariance_type=shape,
        reg_covar=ridge,
        weights_init=sizes / len(points),
        means_init=means,
        precisions_init=precision * round_ones[shape],
    )
    # On so few columns, waking BLAS's threads takes up to twenty times the work.
    with one_blas_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        bic = float(model.fit(points).bic(points))
        return Fit(model, bic, bic - 2 * float(np.log(model.predict_proba(points).max(1)).sum()))


def sweep(points: Points, options: MixtureOptions, seed: int, progress: Progress) -> Mixtures:
    rare = rare_columns(points)
    points = values_of(without(points, rare))
    rows = stand_ins(points, SAMPLE_ROWS, seed)
    placed = frame(points[rows], AXES_AT_MOST, seed)
    sample = placed(points[rows])
    ridge, reach = _ridge(sample), count_distinct(sample, most_to_suggest(len(rows)))
    fits: dict[str, list[Fit]] = {shape: [] for shape in SHAPES if options.covariance in (shape, "best")}
    for k in range(1, reach + 1):
        progress(k / (k + 8))
        leading = list(fits) if k <= EVERY_SHAPE_UP_TO else sorted(fits, key=lambda shape: _lowest(fits[shape]))[:2]
        if not (
            improving := [shape for shape in leading if len(fits[shape]) + 1 == k <= _best_k(fits[shape]) + PATIENCE]
        ):
            break
        start = _start(sample, k, seed)
        for shape in improving:
            fits[shape].append(_fit(sample, start, shape, ridge))
        # On skewed columns BIC falls for ever, by fits that are slow to settle.
        if k >= USUAL_REACH and sum(_slow_work(sample, fit) for fit in chain(*fits.values())) > SLOW_WORK_AT_MOST:
            reach = k
            break
    suggested = _best_k(min(fits.values(), key=_lowest))
    at_edge = suggested == reach < count_distinct(sample, reach + 1)
    return Mixtures(sample, len(rows) < len(points), rare, placed, fits, suggested, at_edge)


def _round_work(points: Points, k: int) -> int:
    return min(len(points), SAMPLE_ROWS) * k * (min(points.shape[1], AXES_AT_MOST) + 10)


def _slow_work(sample: Floats, fit: Fit) -> int:
    return max(fit.model.n_iter_ - QUICK_ROUNDS, 0) * _round_work(sample, fit.model.n_components)


def _lowest(fits: list[Fit]) -> float:
    return min(fit.bic for fit in fits)


def _best_k(fits: list[Fit]) -> int:
    return 1 + int(np.argmin([fit.bic for fit in fits] or [0]))


def _suggesting_at_most(mixtures: Mixtures, most: int) -> Mixtures:
    if mixtures.suggested <= most:
        return mixtures
    suggested = _best_k(min((fits[:most] for fits in mixtures.fits.values()), key=_lowest))
    return replace(mixtures, suggested=suggested, at_edge=False)


def cut(points: Points, mixtures: Mixtures, options: MixtureOptions, seed: int) -> Clustering:
    k, placed = options.k or mixtures.suggested, mixtures.frame
    shapes = [shape for shape in mixtures.fits if options.covariance in (shape, "best")]
    fits = {shape: mixtures.fits[shape][k - 1] for shape in shapes if k <= len(mixtures.fits[shape])}
    if options.k and len(fits) < len(shapes):
        require_rows(points, k)
        sample = mixtures.sample
        start, ridge = _start(sample, count_distinct(sample, k), seed), _ridge(sample)
        fits |= {shape: _fit(sample, start, shape, ridge) for shape in shapes if shape not in fits}
    shape = min(fits, key=lambda shape: fits[shape].bic)
    groups, certainty = _likeliest(placed, fits[shape].model, values_of(without(points, mixtures.rare)))
    labels, order = by_falling_size(groups)
    numbers = np.zeros(k, np.int32)
    numbers[order] = np.arange(1, len(order) + 1)
    remarks = [
        mixtures.sampled and say("mixture.sampled", rows=len(mixtures.sample)),
        placed.axes is not None and say("mixture.narrowed", n=placed.axes.shape[1]),
        len(order) < k and say("mixture.empty", n=k - len(order)),
    ]
    return Clustering(
        labels,
        options.model_copy(update={"k": k, "covariance": shape}),
        notices=tuple(Notice(remark, "cluster.k") for remark in remarks if remark),
        sampled=mixtures.sampled,
        rare=mixtures.rare,
        certainty=certainty,
        model=Model(placed, fits[shape].model, numbers, len(mixtures.sample)),
    )


def _likeliest(placed: Frame, mixture: Any, points: Floats) -> tuple[Ints, Floats]:
    """Each row's likeliest component and its probability, a block at a time to spare memory."""
    groups, certainty = np.empty(len(points), np.int64), np.empty(len(points))
    for start in range(0, len(points), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        chances = mixture.predict_proba(placed(points[block]))
        groups[block], certainty[block] = chances.argmax(1), chances.max(1)
    return groups, certainty


def _for_new_rows(model: Model) -> Any:
    """A bell with hardly more rows than columns lies flat on them, and would give a row just beside them no chance.

    So it takes on some of the clusters' average shape.
    """
    fitted, width = model.mixture, model.mixture.means_.shape[1]
    sizes = fitted.weights_ * model.rows
    if fitted.covariance_type != "full" or sizes.min() >= ROWS_A_COLUMN * width:
        return fitted
    borrowed = np.where(sizes < ROWS_A_COLUMN * width, width / (sizes + width), 0)[:, None, None]
    shapes = (1 - borrowed) * fitted.covariances_ + borrowed * np.tensordot(fitted.weights_, fitted.covariances_, 1)
    rounder = copy(fitted)
    rounder.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(shapes)).mT
    return rounder


def _place(found: Clustering, new: Floats) -> tuple[Ints, Floats]:
    assert found.rare is not None
    groups, certainty = _likeliest(found.model.frame, _for_new_rows(found.model), values_of(without(new, found.rare)))
    return found.model.numbers[groups], certainty


def refit(points: Points, options: MixtureOptions, seed: int) -> Ints:
    sample = frame(values_of(points), AXES_AT_MOST, seed)(values_of(points))
    start = _start(sample, count_distinct(sample, options.k or 1), seed)
    return by_falling_size(_fit(sample, start, options.covariance, _ridge(sample)).model.predict(sample))[0]


def _fit_seconds(points: Points, k: int) -> float:
    return 0.005 + _round_work(points, k) * 2e-7


def cut_seconds(points: Points, options: MixtureOptions) -> float:
    fitting = len(SHAPES) * _fit_seconds(points, options.k) if options.k and options.k > 1 + PATIENCE else 0
    return fitting + points.size * (options.k or 5) * 1e-8


def _summary(mixtures: Mixtures) -> dict[str, Any]:
    return {"bic": {shape: [fit.bic for fit in fits] for shape, fits in mixtures.fits.items()}}


SCRIPT = """\
from sklearn.mixture import GaussianMixture
{% set placed, fitted = found.model.frame, found.model.mixture %}
{% if placed.axes is not none %}
from sklearn.decomposition import PCA
points = PCA(min({{ placed.axes.shape[1] }}, *points.shape), random_state={{ recipe.seed }}).fit_transform(points)
{% endif %}
mixture = GaussianMixture({{ options.k }}, covariance_type={{ options.covariance | py }}, random_state={{ recipe.seed }})
mixture.set_params(reg_covar={{ fitted.reg_covar * placed.unit ** 2 }}, n_init=5)
{% if placed.axes is none and same_points and fitted.precisions_.size <= listed_numbers %}
if same_file:
    # {{ t("mixture_start") }}
    mixture.weights_ = np.array({{ fitted.weights_ | py("    ") }})
    mixture.means_ = np.array({{ (fitted.means_ * placed.unit + placed.origin) | py("    ") }})
    mixture.precisions_cholesky_ = np.array({{ (fitted.precisions_cholesky_ / placed.unit) | py("    ") }})
else:
    mixture.fit(points)
{% else %}
# {{ t("mixture_differs") }}
mixture.fit(points)
{% endif %}
labels = mixture.predict(points)
certainty = mixture.predict_proba(points).max(axis=1)
"""  # noqa: E501

METHOD = Clusterer(
    options=MixtureOptions,
    tuned="k",
    sweep=sweep,
    cut=cut,
    suggesting_at_most=_suggesting_at_most,
    sweep_seconds=lambda points, _: 20 * _fit_seconds(points, 4) + points.size * 1e-8,
    cut_seconds=cut_seconds,
    script=SCRIPT,
    refit=refit,
    distances=WITH_COORDINATES,
    assignment=Assignment(
        lambda _points, found, new: _place(found, new)[0],
        "new_rows.by_probability",
        exact=True,
        certainty=lambda found, new: _place(found, new)[1],
    ),
    side_chart="bic",
    charts=("profile", "cluster_images", "bic", "silhouettes"),
    summary=_summary,
)
