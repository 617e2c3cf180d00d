"""Columns by components, as a heat map with the numbers written in."""

from collections.abc import Sequence

import numpy as np

from ..base import Floats, Ints
from ..explain.components import contributions, squared_cosines
from ..pipeline import embedding
from ..view.scene import Scene
from .parts.arrows import leading
from .parts.base import IN_A_SENTENCE, Drawing, Json, colour_scale, figure, named_axis, short
from .parts.cells import keyed_cells

MOST_FEATURES = 30
MOST_COMPONENTS = 10


def draw_weights(scene: Scene) -> Drawing:
    fit = scene[embedding]
    assert fit.loadings is not None and fit.weights is not None
    if fit.oblique:
        return _grid(scene, fit.loadings, ".2f", "chart.weights.pattern_are")
    measure = scene.view.measure if fit.uncorrelated else "loadings"
    if measure in ("loadings", "weights"):
        return _grid(
            scene, fit.loadings if measure == "loadings" else fit.weights, ".2f", f"chart.weights.{measure}_are"
        )
    shares = contributions(fit) if measure == "contributions" else squared_cosines(fit)
    return _grid(scene, shares, ".0%", f"chart.weights.{measure}_are")


def draw_leading_loadings(scene: Scene) -> Drawing:
    """Small enough to stand beside the map."""
    loadings = scene[embedding].loadings
    assert loadings is not None
    shown = leading(scene, scene.axes, 4 if scene.theme.projector else 7)
    shown = shown[np.argsort(np.abs(loadings[scene.axes][:, shown]).argmax(axis=0), kind="stable")]
    drawn = _figure(scene, loadings, scene.axes, shown, ".2f", small=True)
    some = len(shown) < loadings.shape[1]
    whole = "chart.weights.all_pattern" if scene[embedding].oblique else "chart.weights.all"
    return Drawing(drawn, scene.t("chart.weights.leading" if some else whole, n=len(shown)))


def draw_parts(scene: Scene) -> Drawing:
    parts = scene[embedding].weights
    assert parts is not None
    return _grid(scene, parts, ".2f", "chart.parts.sentence")


def _grid(scene: Scene, values: Floats, number_format: str, sentence_key: str) -> Drawing:
    all_components = len(values)
    values = values[:MOST_COMPONENTS]
    features = np.sort(leading(scene, list(range(len(values))), MOST_FEATURES))
    drawn = _figure(scene, values, range(len(values)), features, number_format)
    sentences = [
        scene.t(
            sentence_key,
            name=short(scene.feature(np.abs(values[0]).argmax()), IN_A_SENTENCE),
            component=scene.component(0),
        )
    ]
    if len(features) < values.shape[1]:
        sentences.append(scene.t("chart.strongest_only", shown=len(features), columns=values.shape[1]))
    if len(values) < all_components:
        sentences.append(scene.t("chart.weights.first_only", n=len(values)))
    return Drawing(drawn, scene.sentences(sentences), max(200, 50 + 22 * len(features)))


def _figure(
    scene: Scene, values: Floats, components: Sequence[int], features: Ints, number_format: str, small: bool = False
) -> Json:
    theme, cells = scene.theme, values[list(components)][:, features].T
    texts = [[format(cell, f"z{number_format}") for cell in row] for row in cells]
    heads = [scene.component(j) if not small and len(components) < 5 else scene.component_code(j) for j in components]
    trace = keyed_cells(theme, cells, texts, float(np.abs(cells).max()), "", tickformat=number_format)
    if cells.min() >= 0:
        trace |= {"zmin": 0, "colorscale": colour_scale(theme.diverging[1:])}
    trace["showscale"] = not small
    return figure(
        theme,
        [trace],
        xaxis=named_axis(theme, heads, width=18, side="top"),
        yaxis=named_axis(theme, [scene.feature(j) for j in features], width=18 if small else 36, autorange="reversed"),
    )
