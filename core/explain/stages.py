"""The stages that judge a result. Each raises a UserError that says why, where its statistic is undefined."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..analysis import Analysis, stage
from ..base import Floats, Notice, Progress, UserError, say, unwatched
from ..cluster import CLUSTERERS
from ..cluster.levels import lone_categories
from ..cluster.method import RESAMPLED_SHARE
from ..cluster.panel import gaps_need_repeats, panel_columns
from ..cluster.rare import without
from ..cluster.separation import are_fragments, filled_clusters, judges_complete_rows, row_limit
from ..cluster.silhouette import Silhouettes, silhouettes, silhouettes_seconds
from ..cluster.stability import RESAMPLES
from ..kernels.spectrum import cross_products, principal_variances, spectrum_seconds
from ..pipeline import (
    clustering,
    clusters_a_map,
    filled_gaps,
    fitted,
    points,
    prepared,
    reducer,
    table,
    table_identity,
    things_of_rows,
)
from ..prepare.prepared import Prepared
from ..reduce import nmf, parallel
from ..space import Measured, Points, coordinates, values_of
from . import components
from .agreement import Agreement, agreement
from .checks import clusters_unscaled, data_checks
from .faithfulness import Faithfulness, faithfulness, faithfulness_seconds
from .structure import Finding, Structure, remark, structure, structure_seconds

MOST_TRUTH_LEVELS = 200


def _checking(analysis: Analysis) -> tuple[Any, ...]:
    parts = analysis.recipe.model_dump(include={"features", "roles", "log", "truth"})  # the fixes edit these
    return fitted, parts, clusters_unscaled(analysis.recipe)


@stage(_checking)
def checks(analysis: Analysis, _: Progress) -> list[Notice]:
    return data_checks(analysis[table], analysis[prepared], analysis[fitted], analysis.recipe, table_identity(analysis))


def _ranks(analysis: Analysis) -> int:
    return max(10, analysis.recipe.reduce.components or 0)


@stage(
    lambda a: (prepared, _ranks(a), a.recipe.seed),
    lambda a: nmf.rank_errors_seconds(a[prepared], _ranks(a)),
    lambda a: nmf.check_rank_errors(a[prepared], _ranks(a)),
)
def rank_errors(analysis: Analysis, progress: Progress) -> nmf.RankErrors:
    return nmf.rank_errors(analysis[prepared], _ranks(analysis), analysis.recipe.seed, progress)


@stage(lambda _: (fitted,), lambda a: faithfulness_seconds(a[prepared].points))
def neighbours_kept(analysis: Analysis, progress: Progress) -> Faithfulness:
    return faithfulness(analysis[prepared].points, analysis[fitted].scores, analysis.recipe.seed, progress)


@stage(
    lambda _: (prepared,),
    lambda a: spectrum_seconds(*a[prepared].values.shape),
    lambda a: components.check_sampling_adequacy(a[prepared]),
)
def adequacy(analysis: Analysis, _: Progress) -> components.Adequacy:
    data = analysis[prepared]
    return components.sampling_adequacy(data, analysis[products] if data.correlations is None else None)


@stage(lambda _: (prepared,), lambda a: spectrum_seconds(*a[prepared].values.shape))
def products(analysis: Analysis, _: Progress) -> Floats:
    return cross_products(analysis[prepared].values)


@stage(lambda _: (prepared,), lambda a: spectrum_seconds(*a[prepared].values.shape))
def whole_spectrum(analysis: Analysis, _: Progress) -> Floats:
    data = analysis[prepared]
    return principal_variances(data.values, analysis[products], data.transform.origin)


@stage(lambda _: (fitted,), instead=lambda a: whole_spectrum if a[fitted].scree_follows else None)
def scree(analysis: Analysis, _: Progress) -> Floats:
    """The variance of every component, kept or not. A large table's map does not wait for it."""
    if (variances := analysis[fitted].variances) is None:
        raise components.not_principal()
    return variances


@stage(
    lambda a: (prepared, a.recipe.reduce.method, a.recipe.seed),
    lambda a: parallel.parallel_analysis_seconds(a[prepared]),
    lambda a: components.check_parallel_analysis(a[prepared]),
)
def parallel_analysis(analysis: Analysis, progress: Progress) -> parallel.ParallelAnalysis:
    fit = replace(analysis[fitted], variances=analysis[scree])
    return components.parallel_analysis(analysis[prepared], fit, analysis.recipe.seed, progress)


@stage(lambda _: (fitted,), lambda a: components.outlier_distances_seconds(a[prepared]))
def outliers(analysis: Analysis, _: Progress) -> components.OutlierDistances:
    return components.outlier_distances(analysis[prepared], analysis[fitted])


@stage(lambda _: (clustering,), lambda a: silhouettes_seconds(points(a)))
def silhouette(analysis: Analysis, _: Progress) -> Silhouettes:
    found = analysis[clustering]
    clustered = points(analysis) if found.rare is None else without(points(analysis), found.rare)
    return silhouettes(clustered, found.labels, analysis.recipe.seed)


def _only(data: Prepared, rows: Points) -> Prepared:
    """For a map, which reads nothing else."""
    return replace(
        data, values=np.asfortranarray(values_of(rows)), measured=rows if isinstance(rows, Measured) else None
    )


def _verdict_seconds(analysis: Analysis) -> float:
    data, recipe = analysis[prepared], analysis.recipe
    seconds = structure_seconds(data.points)
    if clusters_a_map(recipe):
        part = _only(data, data.points[: int(RESAMPLED_SHARE * row_limit(data.points))])
        seconds += RESAMPLES * reducer(recipe).seconds(part, recipe.reduce)
    return seconds


def _redrawn(analysis: Analysis, rows: Points) -> Floats:
    recipe, part = analysis.recipe, _only(analysis[prepared], rows)
    method, options = reducer(recipe), recipe.reduce
    try:
        method.check(part, options)
    except UserError:  # the chosen neighbourhood is too large for so few rows
        options = method.options.model_validate({"components": options.components})
    return method.fit(part, options, recipe.seed, unwatched).scores


@stage(lambda _: (clustering,), _verdict_seconds)
def verdict(analysis: Analysis, progress: Progress) -> Structure:
    values, found = points(analysis), analysis[clustering]
    features: Points | None = analysis[prepared].points
    method, seed, complete = CLUSTERERS[found.options.method], analysis.recipe.seed, filled_gaps(analysis) == 0
    filled = filled_clusters(complete, found.labels).tolist()
    notices = [Notice(say("explain.filled_clusters", clusters=filled), warning=True)] if filled else []
    if judges_complete_rows(complete, found.labels):
        values, features = values[complete], None if features is values else analysis[prepared].points[complete]
        found = replace(found, labels=found.labels[complete])
        notices.append(remark("complete_only"))
    redraw = partial(_redrawn, analysis) if clusters_a_map(analysis.recipe) else None
    judged = structure(values, method, found, seed, progress, features, redraw)
    return _beyond_levels(analysis, _as_panel(analysis, replace(judged, notices=(*notices, *judged.notices))))


def _beyond_levels(analysis: Analysis, judged: Structure) -> Structure:
    """Clusters that follow a category pass for separated only if they also show without it."""
    apart = judged.evidence and judged.evidence.separation
    shallow = (
        apart and judged.verdict == "weak" and not (apart.islands.any() or apart.misplaced or judged.failed_retest)
    )
    if not (judged.separated or shallow):
        return judged
    data, labels = analysis[prepared], analysis[clustering].labels
    names = lone_categories(
        data.values, data.transform.sources, data.transform.categories, labels, analysis.recipe.seed
    )
    return _weakened(judged, "only_levels", names) if names else judged


def _as_panel(analysis: Analysis, judged: Structure) -> Structure:
    """In a panel, clusters are clear only if they also show among the things."""
    if judged.verdict not in ("clear", "weak") or (panel := panel_columns(analysis[table])) is None:
        return judged
    data, labels, seed = analysis[prepared], analysis[clustering].labels, analysis.recipe.seed
    if (things := things_of_rows(analysis)) is None:
        return judged
    if are_fragments(labels, things):
        reason = "only_things"
    elif judged.separated and gaps_need_repeats(coordinates(data.points), labels, things, seed):
        reason = "repeats"
    else:
        return judged
    return _weakened(judged, reason, panel[0])


def _weakened(judged: Structure, reason: str, columns: str | list[str]) -> Structure:
    findings = Finding(False, say(f"structure.{reason}", name=columns)), *judged.findings[1:]
    return replace(judged, verdict="weak", sentence=say("structure.weak"), findings=findings, failed_retest=True)


@stage(lambda a: (clustering, a.recipe.truth))
def truth_agreement(analysis: Analysis, _: Progress) -> Agreement:
    name = analysis.recipe.truth
    if name is None:
        raise UserError(say("pipeline.no_truth"), "truth")
    levels, codes = analysis[table].require([name], "truth")[0].levels
    if len(levels) > MOST_TRUTH_LEVELS:
        raise UserError(say("pipeline.too_many_labels", name=name, levels=len(levels), most=MOST_TRUTH_LEVELS), "truth")
    return agreement(analysis[clustering].labels, codes[analysis[prepared].rows])
