"""One component's scores as sorted bars."""

import numpy as np

from ..explain.profiles import smallest
from ..pipeline import embedding, prepared
from ..view.scene import Scene
from .parts.base import IN_A_SENTENCE, LEGEND_ABOVE, Drawing, axis, figure, named_axis, rule, short
from .parts.colouring import colouring
from .parts.keys import MOST_KEYS, STILL_LEGEND, key_entry
from .parts.timeline import dated_names

EVERY_ROW_UP_TO = 50
EACH_END = 10
FOR_NUMBERS = 0.25  # of the bars' span, beyond each end


def chosen_component(scene: Scene) -> int:
    return min(scene.view.component, scene[embedding].scores.shape[1]) - 1


def draw_score_bars(scene: Scene) -> Drawing:
    position, theme, colours = chosen_component(scene), scene.theme, colouring(scene)
    scores = scene[embedding].scores[:, position]
    whole = len(scores) <= EVERY_ROW_UP_TO
    rows = smallest(-scores, len(scores) if whole else EACH_END)
    if not whole:
        rows = np.concatenate([rows, smallest(scores, EACH_END)[::-1]])
    names = dated_names(scene, rows)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": scores[rows].tolist(),
        "y": list(range(len(rows))),
        "customdata": (scene[prepared].rows[rows] + 1).tolist(),
        "marker": {"color": [colours.groups[code].colour for code in colours.codes[rows]]},
        "texttemplate": "%{x:.2f}" if 0.1 < np.abs(scores).max() < 1000 else "%{x:.3s}",
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,  # a number cut short could lose its sign
        "hoverinfo": "none",
        "showlegend": False,
    }
    groups = [colours.groups[code] for code in np.unique(colours.codes[rows])]
    keyed = colours.values is None and len(colours.groups) > 1 and len(groups) <= MOST_KEYS
    keys = [key_entry(group) for group in groups if keyed]
    if scene.selected is not None:
        bars["selectedpoints"] = np.flatnonzero(scene.selected[rows]).tolist()
    low, high = min(scores.min(), 0), max(scores.max(), 0)
    drawn = figure(
        theme,
        [bars, *keys],
        xaxis=axis(
            theme,
            scene.axis_title(position),
            range=[low - FOR_NUMBERS * (high - low) * (low < 0), high + FOR_NUMBERS * (high - low)],
        ),
        yaxis=named_axis(theme, names, range=[len(rows) - 0.5, -0.5]),
        shapes=[] if whole else [rule(theme, "y", EACH_END - 0.5, theme.faint)],
        showlegend=keyed,
        legend=LEGEND_ABOVE | STILL_LEGEND,
        meta={"selects": "current"},
    )
    first, second = (
        scene.t("chart.score_bars.row", name=short(names[j], IN_A_SENTENCE), score=scores[rows[j]]) for j in (0, 1)
    )
    sentences = [scene.t("chart.score_bars.sentence", component=scene.component(position), first=first, second=second)]
    if not whole:
        sentences.append(scene.t("chart.score_bars.ends", n=EACH_END, rows=len(scores)))
    return Drawing(drawn, scene.sentences(sentences), max(200, 60 + 40 * keyed + 17 * len(rows)))
