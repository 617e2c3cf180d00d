"""Each row's silhouette, sorted within its cluster."""

import numpy as np

from ..explain.stages import silhouette
from ..pipeline import clustering
from ..view.scene import Scene
from .parts.base import Drawing, axis, figure, line, plain, rule, short
from .parts.colouring import MOST_GROUPS, cluster_group, ordered_clusters

OUTLINE_POINTS = 150
LEAST_BAND = 0.08  # of the rows: room for a name


def draw_silhouettes(scene: Scene) -> Drawing:
    found, theme = scene[silhouette], scene.theme
    labels = scene[clustering].labels[found.rows]
    numbers = ordered_clusters(scene, np.unique(labels)[:MOST_GROUPS].tolist())
    gap, start, traces, ticks = 0.02 * len(labels), 0.0, [], {}
    for number in numbers:
        members = np.flatnonzero(labels == number)
        members = members[np.argsort(-found.values[members])]
        values, group = found.values[members], cluster_group(scene, number)
        padding = max(0, LEAST_BAND * len(labels) - len(values)) / 2
        start += padding
        steps = np.unique(np.linspace(0, len(values) - 1, OUTLINE_POINTS).astype(int))
        x, y = [0, *values[steps], values[-1], 0], start + np.array([0, *steps, len(values), len(values)])
        outline = {"width": 0, "shape": "vh"}
        name = plain(f"{group.name}: {values.mean():.2f}")
        filled = {"fill": "toself", "fillcolor": group.colour, "line": outline, "text": name, "hoverinfo": "text"}
        traces.append(line(theme, x, y, group.colour, mode="lines", **filled))
        if scene.selected is not None:
            marked = np.flatnonzero(scene.selected[found.rows[members]])
            marked = marked[:: 1 + len(marked) // OUTLINE_POINTS]
            traces.append(line(theme, values[marked], start + marked + 0.5, theme.ink, mode="markers"))
        ticks[start + len(values) / 2] = plain(short(group.name, 16))
        start += len(values) + padding + gap
    drawn = figure(
        theme,
        traces,
        xaxis=axis(theme, scene.t("chart.elbow.silhouette"), range=[min(-0.1, float(found.values.min()) - 0.03), 1]),
        yaxis=axis(
            theme,
            range=[start, -gap],
            tickvals=list(ticks),
            ticktext=list(ticks.values()),
            showgrid=False,
            zeroline=False,
        ),
        shapes=[rule(theme, "x", found.mean, theme.mark)],
    )
    sentences = [scene.t("chart.silhouettes.sentence", mean=found.mean, share=np.mean(found.values < 0))]
    if loose := [number for number in numbers if np.mean(found.values[labels == number] < 0) > 0.5]:
        sentences.append(scene.t("chart.silhouettes.loose", names=list(map(scene.cluster, loose))))
    if found.covered < 1:
        sentences.append(scene.t("chart.silhouettes.covered", share=found.covered))
    if found.sampled:
        sentences.append(scene.t("chart.sampled", rows=len(found.rows)))
    if len(numbers) < len(np.unique(labels)):
        sentences.append(scene.t("chart.largest_only", n=len(numbers)))
    return Drawing(drawn, scene.sentences(sentences), max(340, 60 + 26 * len(numbers)))
