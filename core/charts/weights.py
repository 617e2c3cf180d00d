"""Columns by components, as a heat map with the numbers written in, or for spectra as curves."""

from collections.abc import Sequence

import numpy as np

from ..base import Floats, Ints
from ..explain.components import contributions, squared_cosines
from ..pipeline import embedding
from ..view.scene import Scene
from .parts.arrows import in_turn, leading
from .parts.base import IN_A_SENTENCE, Drawing, Json, colour_scale, figure, named_axis, short
from .parts.cells import keyed_cells
from .parts.curves import MOST_CURVES, curves, spectrum_of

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
    whole = "chart.weights.all_pattern" if scene[embedding].oblique else "chart.weights.all"
    if spectrum := spectrum_of(scene):
        return Drawing(curves(scene, spectrum, loadings, scene.axes, small=True), scene.t(whole))
    shown = leading(scene, scene.axes, 4 if scene.theme.projector else 7)
    shown = shown[np.argsort(np.abs(loadings[scene.axes][:, shown]).argmax(axis=0), kind="stable")]
    drawn = _figure(scene, loadings, scene.axes, shown, ".2f", small=True)
    some = len(shown) < loadings.shape[1]
    return Drawing(drawn, scene.t("chart.weights.leading" if some else whole, n=len(shown)))


def draw_parts(scene: Scene) -> Drawing:
    parts = scene[embedding].weights
    assert parts is not None
    return _grid(scene, parts, ".2f", "chart.parts.sentence", by_own_size=True)


def _grid(scene: Scene, values: Floats, number_format: str, sentence_key: str, by_own_size: bool = False) -> Drawing:
    all_components, spectrum = len(values), spectrum_of(scene)
    values = values[: MOST_CURVES if spectrum else MOST_COMPONENTS]
    components, foremost = list(range(len(values))), int(np.abs(values[0]).argmax())
    if spectrum:
        drawn, shown, height = curves(scene, spectrum, values, components, "%" in number_format), len(spectrum), 400
    else:
        strongest = in_turn(values, MOST_FEATURES) if by_own_size else leading(scene, components, MOST_FEATURES)
        features = np.sort(list(dict.fromkeys([foremost, *strongest.tolist()]))[:MOST_FEATURES])
        drawn, shown = _figure(scene, values, components, features, number_format), len(features)
        height = max(200, 50 + 22 * shown)
    sentences = [
        scene.t(
            sentence_key,
            name=short(scene.feature(foremost), IN_A_SENTENCE),
            component=scene.component(0),
        )
    ]
    if shown < values.shape[1]:
        key = "chart.weights.numbered_only" if spectrum else "chart.strongest_only"
        sentences.append(scene.t(key, shown=shown, columns=values.shape[1]))
    if len(values) < all_components:
        sentences.append(scene.t("chart.weights.first_only", n=len(values)))
    return Drawing(drawn, scene.sentences(sentences), height)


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
