"""Every chart by name, and which of them suit an analysis. Titles and help are at `chart.<name>` in the catalogue."""

from collections.abc import Callable
from functools import partial

from ..base.distances import GIVEN
from ..explain.pixels import pixels_of
from ..explain.segments.portraits import of_an_embedding
from ..pipeline import clusterer, prepared, reducer, table
from ..view.scene import Scene
from .bic import draw_bic
from .dendrogram import draw_dendrogram
from .elbow import draw_elbow
from .faithfulness import draw_faithfulness
from .heat_map import draw_heat_map
from .images import draw_cluster_images, draw_component_images
from .k_distances import draw_k_distances
from .loading_plot import draw_loading_plot
from .map import draw_map
from .outliers import draw_outliers
from .pair_plot import draw_pair_plot
from .parts.base import Drawing
from .parts.slim import slim
from .profile import draw_profile
from .rank_errors import draw_rank_errors
from .resolutions import draw_resolutions
from .score_bars import draw_score_bars
from .score_boxes import draw_score_boxes, has_score_boxes
from .scree import draw_scree
from .shepard import draw_shepard
from .silhouettes import draw_silhouettes
from .truth import draw_cluster_map, draw_cross_table, draw_truth_map
from .weights import draw_leading_loadings, draw_parts, draw_weights

Draw = Callable[[Scene], Drawing]

CHARTS: dict[str, Draw] = {
    "map": draw_map,
    "scree": partial(draw_scree, detailed=True),
    "loading_plot": draw_loading_plot,
    "weights": draw_weights,
    "parts": draw_parts,
    "rank_errors": draw_rank_errors,
    "component_images": draw_component_images,
    "score_bars": draw_score_bars,
    "score_boxes": draw_score_boxes,
    "pair_plot": draw_pair_plot,
    "outliers": draw_outliers,
    "shepard": draw_shepard,
    "faithfulness": draw_faithfulness,
    "profile": draw_profile,
    "cluster_images": draw_cluster_images,
    "elbow": draw_elbow,
    "bic": draw_bic,
    "resolutions": draw_resolutions,
    "k_distances": draw_k_distances,
    "dendrogram": partial(draw_dendrogram, detailed=True),
    "silhouettes": draw_silhouettes,
    "heat_map": draw_heat_map,
    "cluster_map": draw_cluster_map,
    "truth_map": draw_truth_map,
    "cross_table": draw_cross_table,
}
_BRIEFER: dict[str, Draw] = {"scree": draw_scree, "dendrogram": draw_dendrogram, "weights": draw_leading_loadings}
BESIDE_THE_MAP = {name: slim(draw) for name, draw in (CHARTS | _BRIEFER).items()}

_OF_COLUMNS = ("loading_plot", "weights")  # which a table of distances does not have
_OF_IMAGES = ("component_images", "cluster_images")


def _suiting_the_options(scene: Scene, charts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in charts if name not in scene.recipe.reduce.without_charts)


def side_charts(scene: Scene) -> list[str]:
    own = _suiting_the_options(scene, reducer(scene.recipe).side_charts)
    if scene.ready(of_an_embedding):
        own = tuple("faithfulness" if name in _OF_COLUMNS else name for name in own)  # no column means anything alone
    if scene.recipe.clustered:
        charts = [own[0], clusterer(scene.recipe).side_chart]
        return charts[1:] if scene.theme.projector else charts  # in large type there is room for one
    return list(own[: 1 if scene.theme.projector else 2])


def _suiting_the_table(scene: Scene, charts: tuple[str, ...]) -> list[str]:
    read = scene.ready(table)
    return [name for name in charts if name not in _OF_IMAGES or (read and pixels_of(read))]


def component_charts(scene: Scene) -> list[str]:
    own = _suiting_the_table(scene, _suiting_the_options(scene, reducer(scene.recipe).charts))
    if (data := scene.ready(prepared)) and data.distance == GIVEN:
        return [*(name for name in own if name not in _OF_COLUMNS), "faithfulness"]
    pairs = [] if data and data.correlations is not None else ["pair_plot"]
    return [*own, *pairs, "faithfulness"]


def cluster_charts(scene: Scene) -> list[str]:
    if not scene.recipe.clustered:
        return []
    read = scene.ready(table)
    truth = ["cluster_map", "truth_map", "cross_table"] if read and scene.recipe.applied_to(read).truth else []
    return [*_suiting_the_table(scene, clusterer(scene.recipe).charts), *truth]


def suiting_charts(scene: Scene) -> list[str]:
    """Every one that can be drawn of the analysis, whichever tab it is on."""
    boxes = ["score_boxes"] if has_score_boxes(scene) else []
    names = ["map", *side_charts(scene), *component_charts(scene), *boxes, *cluster_charts(scene), "heat_map"]
    return list(dict.fromkeys(names))
