"""t-SNE: a map that keeps each row near the rows it most resembles."""

from typing import Literal

import numpy as np

from ..base import Fix, Floats, Progress, UserError, parameter, say
from ..base.distances import ANY_DISTANCE
from ..prepare.prepared import Prepared
from ..space import Points, nearest_neighbours
from .method import Embedding, Reducer
from .neighbour_maps import (
    FITTED_AT_MOST,
    Distinct,
    Layouts,
    MapOptions,
    draw_map,
    lowered,
    phase_seconds,
    require_rows,
)

USUAL_PERPLEXITY = 30
ROWS_TIMES_PERPLEXITY_AT_MOST = 8_000_000  # memory grows with this product


class TsneOptions(MapOptions):
    method: Literal["tsne"] = "tsne"
    perplexity: float | None = parameter(None, 2, 500)
    copies_once: bool = parameter(True, place="hidden")  # in format 1, each of several identical rows had its own place


def fit_tsne(data: Prepared, options: TsneOptions, seed: int, progress: Progress) -> Embedding:
    check_tsne(data, options)
    return tsne_of(data.points, options, seed, progress)


def tsne_of(points: Points, options: TsneOptions, seed: int, progress: Progress) -> Embedding:
    from ..kernels import tsne_descent
    from ..kernels.tsne_affinities import affinities

    rows = Distinct.of(points) if options.copies_once else Distinct(points, np.arange(len(points)), points)
    asked = options.perplexity
    perplexity = asked if asked and asked <= len(rows) - 2 else float(_suggested(len(rows)))

    def descend(fitted: Points, start: Floats, searching: Progress) -> Layouts:
        return tsne_descent.descend(affinities(fitted, perplexity, searching, nearest_neighbours), start)

    return draw_map(
        rows,
        options.model_copy(update={"perplexity": perplexity}),
        seed,
        progress,
        descend=descend,
        seconds=_phase_seconds(rows.points, options),
        effort=tsne_descent.effort,
        notices=lowered("reduce.perplexity", asked, perplexity, rows),
    )


def _suggested(rows: int) -> int:
    return min(USUAL_PERPLEXITY, max((rows - 1) // 3, 2))


def check_tsne(data: Prepared, options: TsneOptions) -> None:
    require_rows(rows := len(data.values))
    affordable = ROWS_TIMES_PERPLEXITY_AT_MOST // min(rows, FITTED_AT_MOST)
    # At rows - 1 every row is equally a neighbour of every other, and the map says nothing.
    most = min(rows - 2, affordable)
    if options.perplexity and options.perplexity > most:
        fix = Fix(say("tsne.use_perplexity", value=_suggested(rows)), {"reduce.perplexity": None})
        message = say("tsne.perplexity_too_large", value=options.perplexity, rows=rows, most=most)
        raise UserError(message, "reduce.perplexity", (fix,))


def _phase_seconds(points: Points, options: TsneOptions) -> tuple[float, float, float]:
    from ..kernels.tsne_descent import effort

    perplexity = options.perplexity or _suggested(len(points))
    per_coordinate, per_neighbour = 5e-8, 1.5e-9
    per_row = effort(options.steps) * (per_coordinate * options.components + per_neighbour * perplexity)
    return phase_seconds(points, int(3 * perplexity), options.steps, per_row)


SCRIPT = """\
from sklearn.manifold import TSNE
# {{ t("tsne_differs") }}
{% if options.stop_at is not none %}
# {{ t("tsne_stopped") }}
{% endif %}
tsne = TSNE({{ options.components }}, perplexity={{ options.perplexity }}, max_iter=750, {{ 'init="random", ' if values_width < options.components or distance.metric == "precomputed" }}random_state={{ recipe.seed }})
scores = {{ "tsne.fit_transform(values.to_numpy())" if distance.metric == "euclidean" else "tsne.set_params(metric=METRIC).fit_transform(measured)" }}
{% include "facing.py.jinja" %}
"""  # noqa: E501

METHOD = Reducer(
    options=TsneOptions,
    prefix="TSNE",
    fit=fit_tsne,
    check=check_tsne,
    seconds=lambda data, options: sum(_phase_seconds(data.points, options)),
    script=SCRIPT,
    wording=("maps",),
    takes_categories=True,
    distances=ANY_DISTANCE,
    keeps_distances=False,
)
