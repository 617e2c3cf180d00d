"""Each row's distance within the kept components (T²) against its distance from them."""

import numpy as np

from ..explain.profiles import smallest
from ..explain.stages import outliers
from ..view.scene import Scene
from .parts.base import IN_A_SENTENCE, LEGEND_ABOVE, Drawing, axis, figure, rule, short
from .parts.colouring import colouring
from .parts.keys import MOST_KEYS, STILL_LEGEND
from .parts.points import SVG_POINTS, hover_texts, point_traces
from .parts.thinning import cells, thin
from .parts.timeline import dated_names

NAMED = 12


def draw_outliers(scene: Scene) -> Drawing:
    found, theme = scene[outliers], scene.theme
    excess, shapes = found.t2 / found.t2_limit, [rule(theme, "x", found.t2_limit, theme.mark)]
    height = np.zeros(len(excess)) if found.residual is None else found.residual
    if found.residual is not None and found.residual_limit:
        excess = np.maximum(excess, height / found.residual_limit)
        shapes.append(rule(theme, "y", found.residual_limit, theme.mark))
    farthest = smallest(-excess, NAMED)
    farthest = farthest[excess[farthest] > 1]
    strata = cells(found.t2, height, (0, found.t2.max()), (0, height.max()), 24, 24)
    shown = np.union1d(thin(strata, SVG_POINTS - 200, scene.recipe.seed), farthest)
    names = [short(name, IN_A_SENTENCE) for name in dated_names(scene, farthest)]
    coordinates = {"x": found.t2[shown], "y": height[shown]}
    colours = colouring(scene)
    drawn = figure(
        theme,
        point_traces(scene, colours, shown, coordinates, hover_texts(scene, shown), size=6),
        xaxis=axis(theme, scene.t("chart.outliers.x"), rangemode="tozero"),
        yaxis=axis(theme, scene.t("chart.outliers.y"), rangemode="tozero", visible=found.residual is not None),
        shapes=shapes,
        showlegend=colours.values is None and 1 < len(np.unique(colours.codes[shown])) <= MOST_KEYS,
        legend=LEGEND_ABOVE | STILL_LEGEND,
        meta={
            "selects": "current",
            "labels": [
                {"at": [found.t2[row], height[row]], "text": name} for row, name in zip(farthest, names, strict=True)
            ],
        },
    )
    beyond, expected = int(np.count_nonzero(excess > 1)), len(excess) * (1 - found.level ** len(shapes))
    expected = round(expected) or float(f"{expected:.1g}")  # 0.4, as 0 would mean never
    sentences = [
        scene.t(
            "chart.outliers.sentence",
            n=beyond,
            expected=expected,
            name=names[0],
            level=found.level,
        )
        if beyond
        else scene.t("chart.outliers.none", level=found.level)
    ]
    if len(shown) < len(excess):
        sentences.append(scene.t("chart.map.thinned", rows=len(excess), shown=len(shown)))
    return Drawing(drawn, scene.sentences(sentences), 360)
