"""The correlation circle: each column's loadings on the two components of the map."""

import numpy as np

from ..base import Floats
from ..pipeline import embedding
from ..reduce.method import Embedding
from ..view.scene import Scene
from .parts.arrows import arrow_labels, arrow_traces, leading
from .parts.base import IN_A_SENTENCE, Drawing, axis, figure, short

MOST_ARROWS = 24


def draw_loading_plot(scene: Scene) -> Drawing:
    all_loadings, axes, theme = scene[embedding].loadings, scene.axes[:2], scene.theme
    assert all_loadings is not None
    loadings = np.zeros((all_loadings.shape[1], 2))
    loadings[:, : len(axes)] = all_loadings[axes].T
    features = leading(scene, axes, MOST_ARROWS)
    titles = [*(short(scene.axis_title(position), 30) for position in axes), ""]
    reach = 1.12 * max(1.0, float(np.abs(loadings).max()))  # a pattern can pass 1
    ticks = {"tickvals": [-1, -0.5, 0, 0.5, 1], "showgrid": False}
    drawn = figure(
        theme,
        arrow_traces(scene, features, loadings[features], 1.0, "scatter"),
        xaxis=axis(theme, titles[0], range=[-reach, reach], **ticks),
        yaxis=axis(theme, titles[1], range=[-reach, reach], scaleanchor="x", **ticks),
        meta={"labels": arrow_labels(scene, features, loadings[features])},
    )
    held = _held(scene[embedding], axes)[features]
    best = short(scene.feature(features[held.argmax()]), IN_A_SENTENCE)
    sentences = [scene.t("chart.loading_plot.sentence", name=best, share=held.max())]
    if scene[embedding].oblique:
        sentences.append(scene.t("chart.loading_plot.pattern"))
    if len(features) < len(loadings):
        sentences.insert(0, scene.t("chart.loading_plot.leading", shown=len(features), columns=len(loadings)))
    return Drawing(drawn, scene.sentences(sentences), 400)


def _held(fit: Embedding, axes: list[int]) -> Floats:
    """The share of each feature's variance that the axes explain together, counting once what they have in common."""
    assert fit.structure is not None
    if fit.factor_correlations is not None:
        between = fit.factor_correlations[np.ix_(axes, axes)]
    else:
        between = np.eye(len(axes)) if fit.uncorrelated else np.atleast_2d(np.corrcoef(fit.scores.T[axes]))
    return np.sum(fit.structure[axes] * (np.linalg.pinv(between) @ fit.structure[axes]), axis=0)
