"""Multidimensional scaling: a map that keeps the distances between rows, or only their order."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from ..base import Fix, Floats, Message, Notice, Progress, UserError, parameter, sample_rows, say, unwatched
from ..base.distances import ANY_DISTANCE, GIVEN
from ..kernels.moments import centred_product, deviations, roughly_centred
from ..kernels.spectrum import principal_axes, spectrum_seconds
from ..prepare.prepared import Prepared
from ..space import Measured, Points, compared, distances_to, neighbour_seconds
from ..space.identical import identical_rows
from ..space.measured import paired
from ..space.principal import principal_coordinates
from .conventions import keep, positive_signs
from .method import CategoryOptions, Embedding, Reducer, Shepard
from .neighbour_maps import require_rows
from .ordinal import MOST_STARTS, MOST_STEPS, PAIRS_IN_ALL_STARTS, Ranks, ordinate, start_count
from .placement import draw_sample

FITTED_AT_MOST, ORDINAL_AT_MOST = 4_000, 2_000  # rows, of which every pair is held
MOST_DIMENSIONS = 50
SHOWN_PAIRS = 2_000
POOR_STRESS, NO_STRESS = 0.2, 1e-3
GRADES = {0.05: "excellent", 0.1: "good", POOR_STRESS: "usable", np.inf: "poor"}  # Clarke 1993
NOTABLY_NEGATIVE = 0.01
AT = "reduce.components"


class MdsOptions(CategoryOptions):
    method: Literal["mds"] = "mds"
    components: int = parameter(2, 1, MOST_DIMENSIONS)
    ordinal: bool = parameter(False)

    @property
    def without_charts(self) -> tuple[str, ...]:
        return ("scree",) if self.ordinal else ()

    def sentences(self, **words: Message) -> Iterator[Message]:
        return super().sentences(**words, kind=say("mds.non_metric" if self.ordinal else "mds.classical"))


def fit_mds(data: Prepared, options: MdsOptions, seed: int, progress: Progress) -> Embedding:
    check_mds(data, options)
    progress(0.0)
    fit = (_non_metric if options.ordinal else _classical)(data, options, seed, progress)
    kept = fit.scores.shape[1]
    cut = (Notice(say("pca.cut_to_rank", n=kept), AT),) if kept < options.components else ()
    weights, loadings = _beside_axes(data, fit.scores - fit.scores.mean(axis=0))
    described = replace(
        fit,
        options=options.model_copy(update={"components": kept}),
        weights=weights,
        loadings=loadings,
        of_points=data.distance == GIVEN,
        notices=(*fit.notices, *cut),
        signed_axes=True,
    )
    return replace(described.reversed(tuple(np.flatnonzero(positive_signs(weights) < 0))), flipped=())


def _beside_axes(data: Prepared, centred: Floats) -> tuple[Floats, Floats]:
    """Weights and loadings. The axes are no sums of the columns, which are related to them afterwards."""

    def unit_length(lines: Floats) -> Floats:
        return lines / np.maximum(np.linalg.norm(lines, axis=1, keepdims=True), 1e-300)

    if data.distance == GIVEN:  # a column is a point; its distances would rise towards the opposite end
        return (unit_length(centred.T),) * 2
    unit_scores = centred / np.maximum(deviations(centred), 1e-300)
    covariances = unit_scores.T @ roughly_centred(data.values) / (len(centred) - 1)
    return unit_length(covariances), np.clip(covariances / np.maximum(deviations(data.values), 1e-300), -1, 1)


def _axes(points: Points, count: int) -> tuple[Callable[[Floats], Floats], Floats, float]:
    """How rows get their principal coordinates, the variances of all, and the negative eigenvalues' share of them."""
    if isinstance(points, Measured):
        found = principal_coordinates(points, count)
        return found, found.eigenvalues / (len(points) - 1), found.negative / (found.eigenvalues.sum() or 1.0)
    axes = principal_axes(points, lambda _: count, np.zeros(points.shape[1]))  # the same, without any pairs
    return partial(_projected, axes.mean, axes.directions), axes.variances, 0.0


def _projected(mean: Floats, directions: Floats, values: Floats) -> Floats:
    return centred_product(values, mean, directions)


def _fitted_rows(data: Prepared, options: MdsOptions) -> int:
    rows, columns = data.values.shape
    if options.ordinal:
        return min(rows, ORDINAL_AT_MOST)
    return rows if data.measured is None and columns <= FITTED_AT_MOST else min(rows, FITTED_AT_MOST)


def _classical(data: Prepared, options: MdsOptions, seed: int, progress: Progress) -> Embedding:
    count, fitted = len(data.values), _fitted_rows(data, options)
    known = data.points if fitted == count else data.points[sample_rows(count, fitted, seed)]
    project, variances, negative = _axes(known, options.components)
    _require_spread(variances)
    progress(0.7)
    scores = project(data.values)
    notices = [Notice(say("mds.sampled", fitted=fitted, placed=count - fitted), "reduce.method")] * (fitted < count)
    return Embedding(
        scores,
        options,
        variances=variances,
        shares=variances[: scores.shape[1]] / variances.sum(),
        project=project,
        of_distances=data.measured is not None,
        notices=tuple(notices),
        available=min(len(variances), MOST_DIMENSIONS),
        findings=(say("mds.negative", share=negative),) if negative > NOTABLY_NEGATIVE else (),
        shepard=_some_pairs(data.points, scores, seed),
    )


def _require_spread(variances: Floats) -> None:
    if not len(variances):
        raise UserError(say("mds.no_spread"), "distance", [Fix(say("recipe.use_default"), {"distance": None})])


def _some_pairs(points: Points, scores: Floats, seed: int) -> Shepard:
    """Those among a few rows, which stand for all."""
    rows = sample_rows(len(scores), 300, seed)
    pairs = np.triu_indices(len(rows), 1)
    chosen = points[rows] if len(rows) < len(scores) else points
    given, drawn = (distances_to(some, some)[pairs] for some in (paired(chosen), scores[rows]))
    shown = sample_rows(len(given), SHOWN_PAIRS, seed)
    return Shepard(given[shown], drawn[shown], None)


def _non_metric(data: Prepared, options: MdsOptions, seed: int, progress: Progress) -> Embedding:
    sample = draw_sample(data.points, ORDINAL_AT_MOST, seed, unwatched)
    project, variances, _ = _axes(sample.points, options.components)
    _require_spread(variances)
    start = project(data.values[sample.rows])
    ranks = Ranks(distances_to(sample.points, sample.points))
    found = ordinate(ranks, np.pad(start, ((0, 0), (0, options.components - start.shape[1]))), seed, progress)
    first, kinds = identical_rows(compared(sample.points))
    layout = found.layout[first[kinds]]  # the search brings identical rows together only roughly

    # Turned to its principal axes, and sized so that its distances are on the whole those of the data.
    layout = layout - layout.mean(axis=0)
    layout = layout @ np.linalg.svd(layout, full_matrices=False)[2].T
    lengths, targets = ranks.fit(layout)
    size, shown = np.linalg.norm(ranks.values) / np.linalg.norm(lengths), sample_rows(len(lengths), SHOWN_PAIRS, seed)
    grade = say(f"mds.grade.{next(word for limit, word in GRADES.items() if found.stress < limit)}")
    findings = [say("mds.stress", stress=found.stress, grade=grade)]
    findings.append(say("mds.starts" if found.starts > 1 else "mds.one_start", n=found.starts, repeats=found.repeats))
    return Embedding(
        sample.complete(layout * size),
        options,
        notices=(*sample.notices, *_doubts(found.stress, found.converged, options, len(layout))),
        findings=tuple(findings),
        stress=found.stress,
        shepard=Shepard(ranks.values[shown], lengths[shown] * size, targets[shown] * size),
    )


def _doubts(stress: float, converged: bool, options: MdsOptions, rows: int) -> Iterator[Notice]:
    classical = Fix(say("mds.use_classical"), {"reduce.ordinal": None})
    deeper = [keep(options.components + 1)] * (options.components < min(_most_dimensions(rows), MOST_DIMENSIONS))
    if stress < NO_STRESS:
        yield Notice(say("mds.no_stress"), "reduce.ordinal", [classical], warning=True)
    elif not converged:
        yield Notice(say("mds.not_converged", steps=MOST_STEPS), "reduce.ordinal", [*deeper, classical], warning=True)
    elif stress >= POOR_STRESS:
        yield Notice(say("mds.high_stress", stress=stress), AT, deeper, warning=True)


def _most_dimensions(rows: int) -> int:
    """With more, any order of the pairs can be drawn."""
    return rows - 2


def check_mds(data: Prepared, options: MdsOptions) -> None:
    if options.ordinal:
        require_rows(rows := len(data.values))
        if options.components > (most := _most_dimensions(rows)):
            raise UserError(say("mds.too_many_dimensions", rows=rows, most=most), AT, [keep(most)])


def _seconds(data: Prepared, options: MdsOptions) -> float:
    (rows, columns), fitted = data.points.shape, _fitted_rows(data, options)
    per_pair, per_cube, per_step, per_ranked_pair, usual_steps = 1e-8, 1e-10, 2e-4, 4e-8, 60
    if data.measured is None and not options.ordinal:
        return 2 * spectrum_seconds(fitted, columns)
    seconds = neighbour_seconds(fitted, columns, 1, rows + fitted) + fitted * rows * per_pair + fitted**3 * per_cube
    return seconds + options.ordinal * start_count(fitted) * usual_steps * (per_step + fitted**2 / 2 * per_ranked_pair)


SCRIPT = f"""\
{{% set most = {ORDINAL_AT_MOST} if options.ordinal else {FITTED_AT_MOST} %}}
{{% set most_starts, pairs_in_all, most_steps = {MOST_STARTS}, {PAIRS_IN_ALL_STARTS}, {MOST_STEPS} %}}
{{% include "mds.py.jinja" %}}
"""

METHOD = Reducer(
    options=MdsOptions,
    prefix="MDS",
    fit=fit_mds,
    check=check_mds,
    seconds=_seconds,
    script=SCRIPT,
    wording=("dimensions",),
    side_charts=("scree", "shepard", "faithfulness"),
    charts=("scree", "shepard", "loading_plot", "weights", "score_bars"),
    suits=("distances",),
    distances=ANY_DISTANCE,
    takes_categories=True,
)
