"""How many of each row's neighbours are still its neighbours on the map."""

from ..explain.stages import neighbours_kept
from ..pipeline import fitted
from ..view.scene import Scene
from .parts.base import Drawing, axis, figure, line


def draw_faithfulness(scene: Scene) -> Drawing:
    kept, theme, (rows, components) = scene[neighbours_kept], scene.theme, scene[fitted].scores.shape
    sizes = [int(size) for size in kept.sizes]
    ticks = [size for size in sizes if size == kept.neighbours or abs(size / kept.neighbours - 1) > 0.3]  # not 9 by 10
    drawn = figure(
        theme,
        [line(theme, sizes, kept.by_size, theme.accent, "%{y:.0%}")],
        xaxis=axis(theme, scene.t("chart.faithfulness.x"), type="log", tickvals=ticks, tickangle=0),
        yaxis=axis(theme, tickformat=".0%", range=[0, 1.05]),
        hovermode="x",
    )
    sentences = [scene.t("chart.faithfulness.sentence", share=kept.overall, n=kept.neighbours, chance=kept.chance)]
    if components > 2:
        sentences.append(scene.t("chart.faithfulness.on_all", n=components))
    if len(kept.rows) < rows:
        sentences.append(scene.t("chart.sampled", rows=len(kept.rows)))
    return Drawing(drawn, scene.sentences(sentences))
