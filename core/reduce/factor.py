"""Exploratory factor analysis, after R's factanal and psych."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np

from ..base import Fix, Floats, Ints, Message, Notice, Progress, UserError, parameter, say, unwatched
from ..kernels import factors
from ..kernels.moments import centred_product, moments
from ..kernels.spectrum import spectrum_seconds
from ..kernels.threads import one_blas_thread
from ..prepare.prepared import Prepared
from .conventions import USE_PCA, keep, p_value
from .famd import standardised
from .linear import AT
from .method import Embedding, ReduceOptions, Reducer
from .parallel import parallel_analysis, parallel_analysis_seconds
from .rotation import ARRAY_TYPES, ROTATE_SCRIPT, Rotation, kernel_script, rotate, rotation_seconds, unit_rows

EXTRACTIONS = {"ml": factors.ml, "principal_axis": factors.principal_axis}
MOST_FEATURES = 1_000
SINGULAR = 1e-10  # the smallest eigenvalue, as a share of the largest
EMPTY = 1e-6  # a factor's sum of squared loadings
POOR_FIT = 0.1  # RMSEA


class FactorOptions(ReduceOptions):
    method: Literal["factor"] = "factor"
    components: int | None = parameter(None, low=1)
    rotation: Rotation = parameter("oblimin")
    extraction: Literal["ml", "principal_axis"] = parameter("ml", place="more")

    @property
    def rotated(self) -> bool:
        return self.rotation != "none" and self.components != 1

    def sentences(self, **words: Message) -> Iterator[Message]:
        yield from super().sentences(extraction=say(f"factor.by.{self.extraction}"), **words)
        if self.rotated:
            yield say("factor.rotated", how=say(f"factor.by.{self.rotation}"))


def fit_factors(data: Prepared, options: FactorOptions, seed: int = 0, progress: Progress = unwatched) -> Embedding:
    """The loadings are the pattern, and the scores Thurstone's regression estimates."""
    check_factors(data, options)
    mean, covariance = moments(data.values)
    spreads = np.sqrt(covariance.diagonal())
    correlations = covariance / np.outer(spreads, spreads)
    eigenvalues = _eigenvalues(correlations, data)
    count, notices = (options.components, []) if options.components else _suggest(data, eigenvalues, seed, progress)
    unrotated = _extract(correlations, count, options.extraction)
    turn, between, variances = rotate(unrotated, options.rotation, np.ones(len(spreads)))
    pattern, communalities = turn @ unrotated, np.sum(unrotated**2, axis=0)
    coefficients = np.linalg.solve(correlations, (between @ pattern).T).T / spreads
    if data.scaling in ("robust", "minmax", "none"):
        notices.append(Notice(say("factor.standardised"), "scaling"))
    findings, misfit = _fit_statistics(data, correlations, unrotated, options.extraction)
    if names := [data.features[j] for j in _heywood_cases(unrotated)]:
        fixes = [*_fewer(correlations, count, options.extraction), USE_PCA]
        record = say("factor.heywood_found", names=names)
        notices.append(Notice(say("factor.heywood", names=names), AT, fixes, warning=True, for_the_record=record))
    elif misfit:
        notices.append(_poor_fit(correlations, count, misfit))
    return Embedding(
        scores=centred_product(data.values, mean, coefficients),
        options=options.model_copy(update={"components": count}),
        weights=unit_rows(pattern),
        loadings=pattern,
        variances=eigenvalues,
        shares=variances / len(spreads),
        project=partial(centred_product, mean=mean, coefficients=coefficients),
        notices=tuple(notices),
        scaling="standard" if data.correlations is None else None,
        as_fitted=standardised,
        signed_axes=True,
        factor_correlations=between,
        communalities=communalities,
        findings=tuple(findings),
    )


def degrees_of_freedom(features: int, count: int) -> int:
    return ((features - count) ** 2 - features - count) // 2


def most_factors(features: int) -> int:
    """With more, the model has more unknowns than there are correlations (Ledermann's bound)."""
    return int((2 * features + 1 - np.sqrt(8 * features + 1)) / 2)


def check_factors(data: Prepared, options: FactorOptions) -> None:
    rows, features = data.values.shape
    if not 3 <= features <= MOST_FEATURES:
        raise UserError(say("factor.needs_columns", n=features, most=MOST_FEATURES), "features", [USE_PCA])
    if rows <= features:
        raise UserError(say("factor.needs_rows", rows=rows, features=features), "features", [USE_PCA])
    if (options.components or 1) > (most := most_factors(features)):
        raise UserError(say("factor.too_many", features=features, n=most), AT, [keep(most)])


def _eigenvalues(correlations: Floats, data: Prepared) -> Floats:
    features, (values, vectors) = data.features, np.linalg.eigh(correlations)
    if values[0] < SINGULAR * values[-1]:
        if data.correlations is not None:  # which may be inconsistent, with no column that follows from others
            raise UserError(say("factor.not_definite"), "features", [USE_PCA])
        involved = [features[j] for j in np.flatnonzero(np.abs(vectors[:, 0]) > 1e-4)]
        spare = [features[j] for j in _last_dependent(vectors[:, values < SINGULAR * values[-1]])]
        rest = [name for name in features if name not in spare]
        leave_out = Fix(say("scaling.leave_out", names=spare), {"features": rest})
        raise UserError(say("factor.singular", names=involved), "features", [leave_out, USE_PCA])
    return values[::-1]


def _last_dependent(null: Floats) -> list[int]:
    """A column for each dependence in the `null` space: the last, since totals come after their parts."""
    found = []
    for _ in range(null.shape[1]):
        lengths = np.linalg.norm(null, axis=1)
        found.append(at := int(np.flatnonzero(lengths > 1e-4)[-1]))
        null = null - np.outer(null @ null[at], null[at]) / lengths[at] ** 2
    return sorted(found)


def _suggest(data: Prepared, eigenvalues: Floats, seed: int, progress: Progress) -> tuple[int, list[Notice]]:
    if not data.observations:
        rule, found = "kaiser", int(np.count_nonzero(eigenvalues > 1))
    else:
        rule, found = "parallel", parallel_analysis(standardised(data), eigenvalues, seed, progress).suggested
    count = min(found, most_factors(len(eigenvalues)))
    if not count:
        return 1, [Notice(say("factor.count.none"), AT, warning=True)]
    notices = [Notice(say(f"factor.count.{rule}", n=found), AT)]
    if count < found:
        notices.append(Notice(say("factor.too_many", features=len(eigenvalues), n=count), AT))
    return count, notices


def _extract(correlations: Floats, count: int, extraction: str) -> Floats:
    loadings = _settled(correlations, count, extraction)
    if loadings is None:
        other = next(name for name in EXTRACTIONS if name != extraction)
        switch = Fix(say(f"factor.use_{other}"), {"reduce.extraction": other})
        raise UserError(say("factor.unsettled", n=count), AT, [*_fewer(correlations, count, extraction), switch])
    if _has_empty_factor(loadings):
        raise UserError(say("factor.empty", n=count), AT, [*_fewer(correlations, count, extraction), USE_PCA])
    return loadings


def _settled(correlations: Floats, count: int, extraction: str) -> Floats | None:
    try:
        with one_blas_thread():
            return EXTRACTIONS[extraction](correlations, count)
    except ArithmeticError:
        return None


def _has_empty_factor(loadings: Floats) -> bool:
    return bool(np.sum(loadings**2, axis=1).min() < EMPTY)


def _heywood_cases(loadings: Floats) -> Ints:
    return np.flatnonzero(1 - np.sum(loadings**2, axis=0) < 1.02 * factors.LEAST_UNIQUENESS)


def _fewer(correlations: Floats, count: int, extraction: str) -> list[Fix]:
    """A smaller number that was tried and gave a sound fit, if there is one. One less often fails alike."""

    def fails(tried: int) -> bool:
        loadings = _settled(correlations, tried, extraction)
        return loadings is None or _has_empty_factor(loadings) or len(_heywood_cases(loadings)) > 0

    sound = bisect_left(range(1, count), True, key=fails)
    return [keep(sound)] if sound else []


def _fit_statistics(
    data: Prepared, correlations: Floats, loadings: Floats, extraction: str
) -> tuple[list[Message], float | None]:
    """And the RMSEA, if it shows a poor fit."""
    from scipy.special import chdtrc

    (count, features), rows = loadings.shape, data.observations
    model = loadings.T @ loadings
    np.fill_diagonal(model, 1)
    if not (freedom := degrees_of_freedom(features, count)):
        return [say("factor.fit.saturated")], None
    residuals = say(
        "factor.fit.residuals", rmsr=np.sqrt(np.sum((correlations - model) ** 2) / (features**2 - features))
    )
    if not rows:
        return [residuals, say("factor.fit.needs_n")], None
    if extraction != "ml":  # only its discrepancy follows the chi-squared distribution
        return [residuals], None
    ratio = np.linalg.solve(model, correlations)
    discrepancy = np.trace(ratio) - np.linalg.slogdet(ratio)[1] - features
    chi2 = max(0.0, (rows - 1 - (2 * features + 5) / 6 - 2 * count / 3) * discrepancy)  # Bartlett's correction
    rmsea, chance = np.sqrt(max(chi2 / freedom - 1, 0) / (rows - 1)), chdtrc(freedom, chi2)
    test = say("factor.fit.test", n=count, chi2=chi2, df=freedom, p=p_value(chance), rmsea=rmsea)
    return [residuals, test], rmsea if rmsea > POOR_FIT and chance < 0.01 else None


def _poor_fit(correlations: Floats, count: int, rmsea: float) -> Notice:
    fix = USE_PCA
    with suppress(UserError):
        if count < most_factors(len(correlations)) and not len(_heywood_cases(_extract(correlations, count + 1, "ml"))):
            fix = Fix(say("factor.fit.more", n=count + 1), {AT: count + 1})
    poor, record = (say(f"factor.fit.{key}", n=count, rmsea=rmsea) for key in ("poor", "poor_found"))
    return Notice(poor, AT, [fix], warning=True, for_the_record=record)


def _seconds(data: Prepared, options: FactorOptions) -> float:
    rows, features = data.values.shape
    counting = 0 if options.components or data.no_sample else parallel_analysis_seconds(data)
    extracting = 60 * (features**3 * 1.5e-10 + features**2 * 1e-7)
    rotating = rotation_seconds(options.rotation, options.components or 5, features)
    return 2 * spectrum_seconds(rows, features) + counting + extracting + rotating


SCRIPT = (
    ARRAY_TYPES
    + kernel_script("factors")
    + """\
correlations, spreads = values.corr().to_numpy(), np.ones(values.shape[1])
loadings = {{ options.extraction }}(correlations, {{ options.components }})
"""
    + ROTATE_SCRIPT
    + """\
# {{ t("factor_scores") }}
structure = np.linalg.solve(turn @ turn.T, pattern)
scores = ((values - values.mean()) / values.std()).to_numpy() @ np.linalg.solve(correlations, structure.T)
"""
)

METHOD = Reducer(
    options=FactorOptions,
    prefix="F",
    rotated_prefix="F",
    fit=fit_factors,
    check=check_factors,
    seconds=_seconds,
    script=SCRIPT,
    wording=("factors",),
    side_charts=("scree", "weights"),
    charts=("scree", "loading_plot", "score_bars"),
    suits=("ratings",),
    needs_correlations=True,
    builds_scales=True,
)
