"""A mixture's BIC by number of clusters, a line for each shape."""

from ..pipeline import clustering, sweep
from ..view.scene import Scene
from .elbow import count_axis
from .parts.base import Drawing, axis, figure, line, pick, rule


def draw_bic(scene: Scene) -> Drawing:
    mixtures, theme, used = scene[sweep], scene.theme, scene[clustering].options.model_dump()
    ks, traces = list(range(1, 1 + max(map(len, mixtures.fits.values())))), []
    for shape, fits in sorted(mixtures.fits.items(), key=lambda item: item[0] == used["covariance"]):
        colour = theme.accent if shape == used["covariance"] else theme.faint
        hover = f"{scene.t(f'mixture.covariance.{shape}')} %{{y:,.0f}}"
        traces.append(line(theme, ks[: len(fits)], [fit.bic for fit in fits], colour, hover))
    drawn = figure(
        theme,
        traces,
        xaxis=count_axis(scene, ks[-1]),
        yaxis=axis(theme, "BIC", nticks=5, zeroline=False, separatethousands=True),
        shapes=[rule(theme, "x", used["k"], theme.mark)] if used["k"] in ks else [],
        hovermode="x",
        meta=pick("cluster.k", "x", ks),
    )
    sentences = [
        scene.t("chart.bic.at_edge" if mixtures.at_edge else "chart.bic.sentence", k=mixtures.suggested),
        scene.t("chart.bic.shape", shape=scene.t(f"mixture.covariance.{used['covariance']}"))
        if len(traces) > 1
        else None,
    ]
    return Drawing(drawn, scene.sentences(sentences), 340)
