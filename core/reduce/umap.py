"""UMAP, by umap-learn, on our own exact neighbours."""

import io
import warnings
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..base import Fix, Floats, Progress, UserError, parameter, say, unwatched
from ..base.distances import ANY_DISTANCE
from ..prepare.prepared import Prepared
from ..space import Points, coordinates, nearest_neighbours, neighbour_seconds
from .method import Embedding, ReduceOptions, Reducer
from .neighbour_maps import phases, require_rows
from .placement import draw_sample, placement_seconds

USUAL_NEIGHBOURS = 15
FITTED_AT_MOST = 100_000
ROWS_TIMES_NEIGHBOURS_AT_MOST = 6_000_000  # memory grows with this product
SECONDS_PER_EDGE = 1e-5

Graph = tuple[NDArray[np.int32], NDArray[np.float32]]


class UmapOptions(ReduceOptions):
    method: Literal["umap"] = "umap"
    components: int = parameter(2, 2, 3)
    neighbours: int | None = parameter(None, 3, 200)
    min_dist: float = parameter(0.1, 0, 1)


def fit_umap(data: Prepared, options: UmapOptions, seed: int, progress: Progress) -> Embedding:
    check_umap(data, options)
    neighbours = options.neighbours or _suggested(len(data.values))
    phase = phases(progress, _phase_seconds(data, options))
    sample = draw_sample(data.points, FITTED_AT_MOST, seed, phase[0])
    graph = _graph(sample.points, neighbours, phase[1])
    scores = sample.complete(_lay_out(coordinates(sample.points, options.components), graph, options, seed, phase[2]))
    return Embedding(scores, options.model_copy(update={"neighbours": neighbours}), notices=sample.notices)


def warm() -> None:
    """Compile or load umap-learn's kernels. It has separate paths for small and large tables, so both are run.

    This starts numba's thread pool. A process that forks afterwards needs NUMBA_THREADING_LAYER=workqueue.
    """
    values = np.random.default_rng(0).normal(size=(4_500, 3))
    for rows, components in ((50, 3), (4_500, 2)):
        _lay_out(values[:rows], _graph(values[:rows], 5, unwatched), UmapOptions(components=components), 0, unwatched)


def _graph(values: Points, neighbours: int, progress: Progress) -> Graph:
    """Neighbours as umap-learn counts them: each row is its own first one."""
    indices, distances = nearest_neighbours(values, neighbours - 1, progress=progress)
    # UMAP works in float32 with absolute tolerances, so it is given distances of about 1.
    apart = distances[distances > 0]
    distances = np.minimum(distances / (np.median(apart) if len(apart) else 1), 1e15)
    itself = np.arange(len(values), dtype=np.int32)
    return np.column_stack([itself, indices]), np.pad(distances, ((0, 0), (1, 0))).astype(np.float32)


def _lay_out(values: Floats, graph: Graph, options: UmapOptions, seed: int, progress: Progress) -> NDArray[np.float32]:
    from umap import UMAP

    from ..kernels.first_layout import first_layout

    model = UMAP(
        n_neighbors=graph[0].shape[1],
        n_components=options.components,
        min_dist=options.min_dist,
        random_state=seed % 2**32,
        precomputed_knn=graph,
        force_approximation_algorithm=True,  # or a small table's neighbours are searched again
        compatibility_layout=False,  # the newer optimiser repeats for a seed and still runs in parallel
        tqdm_kwds={"disable": False, "file": _ProgressBar(progress), "bar_format": "{percentage}"},
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "precomputed_knn.*transform")
        # Given the neighbours, UMAP reads the rows only for their leading components, to start from.
        return model.fit_transform(first_layout(values, options.components, seed))


class _ProgressBar(io.StringIO):
    """umap-learn reports progress only by writing a tqdm bar."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def write(self, text: str) -> int:
        if text.strip():
            self._progress(float(text) / 100)
        return len(text)


def _suggested(rows: int) -> int:
    return min(USUAL_NEIGHBOURS, max(rows // 3, 3))


def check_umap(data: Prepared, options: UmapOptions) -> None:
    require_rows(rows := len(data.values))
    most = min(rows - 1, ROWS_TIMES_NEIGHBOURS_AT_MOST // min(rows, FITTED_AT_MOST))
    if options.neighbours and options.neighbours > most:
        fix = Fix(say("umap.use_neighbours", value=_suggested(rows)), {"reduce.neighbours": None})
        message = say("umap.too_many_neighbours", value=options.neighbours, rows=rows, most=most)
        raise UserError(message, "reduce.neighbours", (fix,))


def _phase_seconds(data: Prepared, options: UmapOptions) -> tuple[float, float, float]:
    """For placing the rows outside the sample, for the neighbours, and for the layout."""
    rows, columns = data.points.shape
    fitted, neighbours = min(rows, FITTED_AT_MOST), options.neighbours or _suggested(rows)
    return (
        placement_seconds(rows, columns, FITTED_AT_MOST),
        neighbour_seconds(fitted, columns, neighbours, fitted),
        # Never under a second, so that umap-learn's thread pool is never started in the web server.
        1 + SECONDS_PER_EDGE * fitted * neighbours,
    )


SCRIPT = """\
{% do packages.append('"umap-learn>=0.6"') %}
from umap import UMAP
# {{ t("umap_differs") }}
umap = UMAP(
    n_components={{ options.components }}, n_neighbors={{ options.neighbours }}, min_dist={{ options.min_dist }}, random_state={{ recipe.seed }},
    compatibility_layout=False,
)
scores = {{ "umap.fit_transform(values.to_numpy())" if distance.metric == "euclidean" else "umap.set_params(metric=METRIC).fit_transform(measured)" }}
"""  # noqa: E501

METHOD = Reducer(
    options=UmapOptions,
    prefix="UMAP",
    fit=fit_umap,
    check=check_umap,
    seconds=lambda data, options: sum(_phase_seconds(data, options)),
    script=SCRIPT,
    warm=warm,
    takes_categories=True,
    distances=ANY_DISTANCE,
    keeps_distances=False,
    wording=("maps",),
)
