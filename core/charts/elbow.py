"""Inertia and silhouette by number of clusters."""

from ..pipeline import prepared, sweep
from ..view.scene import Scene
from .parts.base import Drawing, Json, axis, figure, line, pick, rule


def count_axis(scene: Scene, most: int) -> Json:
    step = 1 if most <= 12 else 2 if most <= 20 else 5
    return axis(scene.theme, scene.t("chart.elbow.x"), dtick=step, range=[0.6, most + 0.4], tickangle=0)


def draw_elbow(scene: Scene) -> Drawing:
    elbow, theme = scene[sweep], scene.theme
    ks, current = [int(k) for k in elbow.k], scene.recipe.cluster.model_dump()["k"] or elbow.suggested
    inertia, silhouette = scene.t("chart.elbow.inertia"), scene.t("chart.elbow.silhouette")
    second, colour = line(theme, ks, elbow.silhouette, theme.ink, f"{silhouette} %{{y:.2f}}", yaxis="y2"), theme.accent
    second["line"] |= {"dash": "dot", "width": 1.3 * theme.scale}
    second["marker"] |= {"symbol": "diamond-open"}
    first_axis = axis(theme, inertia, rangemode="tozero", color=colour, nticks=5, separatethousands=True)
    first_axis["title"]["font"]["color"], first_axis["tickfont"] = colour, {"color": colour}
    drawn = figure(
        theme,
        [line(theme, ks, elbow.inertia, colour, f"{inertia} %{{y:,.5~g}}"), second],
        xaxis=count_axis(scene, ks[-1]),
        yaxis=first_axis,
        yaxis2=axis(
            theme, silhouette, overlaying="y", side="right", range=[0, 1], showgrid=False, tickmode="linear", dtick=0.5
        ),
        shapes=[rule(theme, "x", current, theme.mark)] if current in ks else [],
        hovermode="x",
        meta=pick("cluster.k", "x", ks),
    )
    key = "passed_over" if elbow.passed_over else "at_edge" if elbow.at_edge else "sentence"
    sentences = [scene.t(f"chart.elbow.{key}", k=elbow.suggested, best=elbow.passed_over or elbow.suggested)]
    if 0 < elbow.silhouette_rows < len(scene[prepared].rows):
        sentences.append(scene.t("chart.elbow.sampled", rows=elbow.silhouette_rows))
    return Drawing(drawn, scene.sentences(sentences), 340)
