"""Principal component analysis."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Literal

import numpy as np

from ..base import Fix, Floats, Ints, Message, Notice, Progress, UserError, parameter, say, unwatched
from ..base.distances import WITH_COORDINATES
from ..kernels.leading import leading_axes
from ..kernels.moments import centred_product, deviations
from ..kernels.spectrum import Count, principal_axes, spectrum_seconds
from ..kernels.varimax import varimax
from ..prepare.prepared import Prepared
from .conventions import TIE, positive_signs
from .linear import DEFAULT_COMPONENTS, check_components, wanted_components
from .method import Embedding, ReduceOptions, Reducer
from .parallel import chance_variances, count_above
from .rotation import OBLIQUE, OBLIQUE_PCA_SCRIPT, Rotation, obliquely, rotation_seconds

# Cross-products with a longer side take gigabytes to decompose.
MAX_SIDE = 6_000
SUGGESTED_AT_MOST = 50
SECONDS_PER_SCORE, SECONDS_PER_PRODUCT = 2e-9, 4e-11


class PcaOptions(ReduceOptions):
    method: Literal["pca"] = "pca"
    components: int | None = parameter(None, low=1)
    suggest: bool = parameter(True, place="hidden")
    whiten: bool = parameter(False, place="prepare")
    rotation: Rotation = parameter("none", place="more")

    @property
    def rotated(self) -> bool:
        return self.rotation != "none" and self.components != 1

    def sentences(self, **words: Message) -> Iterator[Message]:
        yield from super().sentences(**words)
        if self.rotated:
            yield say("report.done.rotated", how=say(f"factor.by.{self.rotation}"))
        if self.whiten:
            yield say("report.option.whiten")


def fit_pca(
    data: Prepared, options: PcaOptions, seed: int = 0, progress: Progress = unwatched, whole_scree: bool = True
) -> Embedding:
    """Principal components of `data`, with variances on the n-1 divisor."""
    check_pca(data, options)
    if options.rotated and options.rotation in OBLIQUE:
        whitened = fit_pca(data, options.model_copy(update={"rotation": "none", "whiten": True}), seed, progress)
        return obliquely(whitened, data, options.rotation, options.whiten)
    progress(0.0)
    count = _counter(data, options, seed)
    leading = None if whole_scree or data.correlations is not None else leading_axes(data.values, count)
    axes = leading or principal_axes(data.values, count, data.transform.origin)
    progress(0.8)
    kept = len(axes.directions)
    weights, loadings, variances = axes.directions, axes.correlations, axes.variances[:kept]
    coefficients = weights

    if options.rotated and kept > 1:
        # Turning the whitened components keeps them uncorrelated, so loadings are still correlations.
        turn = varimax(loadings)
        turn = turn[_falling(np.sum((turn @ loadings * axes.deviations) ** 2, axis=1))]
        loadings = turn @ loadings
        lengths = np.linalg.norm(loadings * axes.deviations, axis=1, keepdims=True)
        coefficients = lengths * (turn @ (weights / np.sqrt(variances)[:, None]))
        weights, variances = loadings * axes.deviations / lengths, lengths[:, 0] ** 2

    signs = positive_signs(weights)
    coefficients = coefficients * signs
    scores = centred_product(data.values, axes.mean, coefficients)
    offset = scores.mean(axis=0)  # what rounding left of a large mean
    scores -= offset
    # Measured, because the eigenvalue of a nearly null direction has few right digits.
    units = deviations(scores) if options.whiten else np.ones(kept)
    if options.whiten:
        scores /= units
    notices = []
    if kept < (options.components or kept):
        notices.append(Notice(say("pca.cut_to_rank", n=kept), "reduce.components"))
    return Embedding(
        scores=scores,
        options=options.model_copy(update={"components": kept, "suggest": True}),
        weights=weights * signs,
        loadings=np.clip(loadings * signs, -1, 1),
        variances=axes.variances,
        scree_follows=bool(leading),
        shares=variances / (axes.deviations**2 if leading else axes.variances).sum(),
        project=partial(_project, axes.mean, coefficients, offset, units),
        notices=tuple(notices),
        signed_axes=True,
        uncorrelated=True,
        available=min(len(scores) - 1, len(axes.mean)) if leading else len(axes.variances),
    )


def _counter(data: Prepared, options: PcaOptions, seed: int) -> Count:
    """How many components to keep, given the scree. A suggestion is never fewer than a map needs."""
    chance = cache(lambda count: chance_variances(data, count, seed)[0])

    def count(variances: Floats) -> int:
        if options.components or not options.suggest or not data.observations or len(variances) <= DEFAULT_COMPONENTS:
            return wanted_components(data, options.components)
        first = variances[:SUGGESTED_AT_MOST]
        return max(count_above(first, chance(len(first))), DEFAULT_COMPONENTS)

    return count


def check_pca(data: Prepared, options: PcaOptions) -> None:
    rows, features = data.values.shape
    if min(rows, features) > MAX_SIDE:
        use_nmf = Fix(say("pca.use_nmf"), {"reduce.method": "nmf"})
        fixes = [] if any(data.transform.levels) else [use_nmf]
        raise UserError(say("pca.too_square", rows=rows, features=features, limit=MAX_SIDE), "features", fixes)
    check_components(data, options.components, partial(_seconds, data, options))


def _seconds(data: Prepared, options: PcaOptions, components: int) -> float:
    rows, features = data.values.shape
    rotating = rotation_seconds(options.rotation, components, features)
    scoring = rows * components * (SECONDS_PER_SCORE + features * SECONDS_PER_PRODUCT)
    return spectrum_seconds(rows, features) + scoring + rotating


def _project(mean: Floats, coefficients: Floats, offset: Floats, units: Floats, values: Floats) -> Floats:
    return (centred_product(values, mean, coefficients) - offset) / units


def _falling(variances: Floats) -> Ints:
    return np.argsort(-np.round(np.log(variances) / TIE), kind="stable")


SCRIPT = """\
from sklearn.decomposition import PCA
pca = PCA({{ options.components }}, svd_solver="full")
scores = pca.fit_transform({{ matrix | default("values") }}.to_numpy())
weights = pca.components_.T
{% if options.rotated %}

# {{ t("varimax") }}
deviations = values.std().to_numpy()[:, None]
loadings = weights * np.sqrt(pca.explained_variance_) / deviations
lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
normalised, turn = loadings / np.where(lengths > 1e-10, lengths, 1), np.eye({{ options.components }})
pairs = sorted(zip(*np.triu_indices({{ options.components }}, 1)), key=lambda pair: sum(pair) % {{ options.components }})
for _ in range(500):
    before = turn.copy()
    for i, j in pairs:
        squares = (normalised @ turn[:, i] + 1j * (normalised @ turn[:, j])) ** 2
        pull = (squares**2).sum() - squares.sum() ** 2 / len(squares)
        angle = np.angle(pull) / 4 if abs(pull) > 1e-12 else 0
        turn[:, [i, j]] = turn[:, [i, j]] @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    if np.abs(turn - before).max() < 1e-9:
        break
weights = loadings @ turn * deviations
spreads = np.linalg.norm(weights, axis=0)
order = np.argsort(-spreads.round(8), kind="stable")
scores = (scores / np.sqrt(pca.explained_variance_) @ turn * spreads)[:, order]
weights = (weights / spreads)[:, order]
{% endif %}

{% include "signs.py.jinja" %}
print({{ t("shares") | py }}, (scores.var(axis=0, ddof=1) / {{ matrix | default("values") }}.var().sum()).round(4))
{% if options.whiten | default(false) %}
scores /= scores.std(axis=0, ddof=1)  # {{ t("whiten") }}
{% endif %}
"""  # noqa: E501

METHOD = Reducer(
    options=PcaOptions,
    prefix="PC",
    fit=partial(fit_pca, whole_scree=False),
    check=check_pca,
    seconds=lambda data, options: _seconds(data, options, wanted_components(data, options.components)),
    script=f"{{% if fit.factor_correlations is none %}}\n{SCRIPT}{{% else %}}\n{OBLIQUE_PCA_SCRIPT}{{% endif %}}\n",
    side_charts=("scree", "weights"),
    charts=("component_images", "scree", "loading_plot", "weights", "score_bars", "outliers"),
    suits=("correlations",),
    needs_correlations=True,
    distances=WITH_COORDINATES,
)
