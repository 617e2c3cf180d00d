"""UMAP: a map that keeps each row near its nearest neighbours, in tighter groups than t-SNE's."""

from typing import Literal

from ..base import Fix, Floats, Progress, UserError, parameter, say
from ..base.distances import ANY_DISTANCE
from ..prepare.prepared import Prepared
from ..space import Points, nearest_neighbours
from .method import Embedding, Reducer
from .neighbour_maps import (
    FITTED_AT_MOST,
    STEPS,
    Distinct,
    Layouts,
    MapOptions,
    draw_map,
    lowered,
    phase_seconds,
    require_rows,
)

USUAL_NEIGHBOURS = 15
ROWS_TIMES_NEIGHBOURS_AT_MOST = 6_000_000  # memory grows with this product


class UmapOptions(MapOptions):
    method: Literal["umap"] = "umap"
    neighbours: int | None = parameter(None, 3, 200)
    min_dist: float = parameter(0.1, 0, 1, place="more")


def fit_umap(data: Prepared, options: UmapOptions, seed: int, progress: Progress) -> Embedding:
    from ..kernels import umap_descent
    from ..kernels.umap_graph import fuzzy_graph

    check_umap(data, options)
    rows, asked = Distinct.of(data.points), options.neighbours
    neighbours = asked if asked and asked < len(rows) else _suggested(len(rows))

    def descend(fitted: Points, start: Floats, searching: Progress) -> Layouts:
        # As in other programs, a row counts as its own first neighbour.
        graph = fuzzy_graph(*nearest_neighbours(fitted, neighbours - 1, progress=searching))
        return umap_descent.descend(graph, start, options.min_dist, seed, STEPS)

    return draw_map(
        rows,
        options.model_copy(update={"neighbours": neighbours}),
        seed,
        progress,
        descend=descend,
        seconds=_phase_seconds(rows.points, options),
        notices=lowered("reduce.neighbours", asked, neighbours, rows),
    )


def _suggested(rows: int) -> int:
    return min(USUAL_NEIGHBOURS, max(rows // 3, 3))


def check_umap(data: Prepared, options: UmapOptions) -> None:
    require_rows(rows := len(data.values))
    most = min(rows - 1, ROWS_TIMES_NEIGHBOURS_AT_MOST // min(rows, FITTED_AT_MOST))
    if options.neighbours and options.neighbours > most:
        fix = Fix(say("umap.use_neighbours", value=_suggested(rows)), {"reduce.neighbours": None})
        message = say("umap.too_many_neighbours", value=options.neighbours, rows=rows, most=most)
        raise UserError(message, "reduce.neighbours", (fix,))


def _phase_seconds(points: Points, options: UmapOptions) -> tuple[float, float, float]:
    neighbours = options.neighbours or _suggested(len(points))
    pushing, per_neighbour = 2e-8, 1.5e-9
    return phase_seconds(points, neighbours, options.steps, options.steps * (pushing + per_neighbour * neighbours))


SCRIPT = """\
{% do packages.append('"umap-learn>=0.6"') %}
from umap import UMAP
# {{ t("umap_differs") }}
{% if options.stop_at is not none %}
# {{ t("tsne_stopped") }}
{% endif %}
umap = UMAP(
    n_components={{ options.components }}, n_neighbors={{ options.neighbours }}, min_dist={{ options.min_dist }}, random_state={{ recipe.seed }},
    compatibility_layout=False,
)
scores = {{ "umap.fit_transform(values.to_numpy())" if distance.metric == "euclidean" else "umap.set_params(metric=METRIC).fit_transform(measured)" }}
{% include "facing.py.jinja" %}
"""  # noqa: E501

METHOD = Reducer(
    options=UmapOptions,
    prefix="UMAP",
    fit=fit_umap,
    check=check_umap,
    seconds=lambda data, options: sum(_phase_seconds(data.points, options)),
    script=SCRIPT,
    wording=("maps",),
    takes_categories=True,
    distances=ANY_DISTANCE,
    keeps_distances=False,
)
