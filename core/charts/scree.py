"""The share of variance by component, with its running total."""

from ..base.messages import share_text
from ..explain.stages import parallel_analysis, scree
from ..pipeline import fitted
from ..view.scene import Scene
from ..view.theme import PALETTE
from .parts.base import Drawing, axis, figure, line, pick
from .parts.names import axis_holder

TOP_SHARE = 1.04  # leaves room for a point at 100%


def draw_scree(scene: Scene, detailed: bool = False) -> Drawing:
    fit, theme = scene[fitted], scene.theme
    variances = scene[scree]
    shares, kept = variances / variances.sum(), fit.scores.shape[1]
    chance = scene.ready(parallel_analysis)
    needed = chance.suggested if chance else 0
    count = min(len(shares), max(20 if detailed else 10, min(max(kept, needed) + 1, 60)))
    numbers = list(range(1, count + 1))
    bars = {
        "type": "bar",
        "name": scene.t("chart.scree.share"),
        "x": numbers,
        "y": shares[:count].tolist(),
        "customdata": variances[:count].tolist(),
        "marker": {"color": [theme.accent if number <= kept else theme.faint for number in numbers]},
        "hovertemplate": f"%{{y:.1%}}, {scene.t('chart.scree.eigenvalue')} %{{customdata:.4~g}}<extra></extra>",
    }
    if count * theme.scale <= (8 if detailed else 4):
        bars |= {"text": [share_text(share) for share in shares[:count]], "textposition": "auto", "textangle": 0}
        bars |= {"insidetextanchor": "start", "constraintext": "inside", "cliponaxis": False}
    running = scene.t("chart.scree.cumulative")
    total = line(theme, numbers, shares.cumsum()[:count], theme.ink, f"{running} %{{y:.1%}}", name=running, yaxis="y2")
    traces, top = [bars, total | {"cliponaxis": False}], 1.08 * shares[:count].max()
    if needed:
        sentences = [scene.t("chart.scree.parallel", n=needed, share=shares[:needed].sum())]
    elif chance:
        sentences = [scene.t("chart.scree.none")]
    else:
        sentences = [scene.t("chart.scree.sentence", n=kept, share=shares[:kept].sum())]
    if fit.communalities is not None:
        sentences.append(scene.t("factor.scree"))
    elif fit.options.rotated:
        sentences.append(scene.t("chart.scree.before_rotation"))
    if detailed and fit.column_rows and not scene.recipe.sample_size:
        sentences.append(scene.t("kinds.matrix.no_chance_line"))
    if detailed and chance:
        name, limits = scene.t("chart.scree.chance"), chance.thresholds[:count] / variances.sum()
        traces.append(
            line(theme, numbers[: len(limits)], limits, PALETTE[2], f"{name} %{{y:.1%}}", name=name, mode="lines")
        )
        top = max(top, 1.08 * limits.max())
        if chance.rows_used < len(fit.scores):
            sentences.append(scene.t("chart.scree.sampled", rows=chance.rows_used))
    top = min(top, TOP_SHARE)
    # The running total has a scale of its own, as its 100% would flatten the bars.
    scales = {
        "yaxis": axis(
            theme,
            scene.t("chart.scree.y" if detailed else "chart.scree.share"),
            tickformat="~%",
            range=[0, top],
            nticks=6,
        ),
        "yaxis2": axis(theme, running, tickformat=".0%", range=[0, TOP_SHARE], tickmode="linear", dtick=0.5),
    }
    beside = {"overlaying": "y", "side": "right", "showgrid": False, "zeroline": False}
    if detailed:
        scales["yaxis"]["domain"], scales["yaxis2"]["domain"] = [0, 0.68], [0.76, 1]
        eigenvalues = {"range": [0, top * variances.sum()], "tickmode": "auto", "nticks": 6}
        scales["yaxis3"] = axis(theme, scene.t("chart.scree.eigenvalue"), **beside, **eigenvalues)
        traces.append(axis_holder(yaxis="y3"))
    else:
        scales["yaxis2"] |= beside
        scales["yaxis"]["title"]["font"]["color"] = theme.accent  # in place of a legend, which has no room here
        scales["yaxis"]["tickfont"] = {"color": theme.accent}
    step = 1 + int((count - 1) * theme.scale) // (10 if detailed or count <= 10 else 6)
    drawn = figure(
        theme,
        traces,
        xaxis=axis(
            theme,
            scene.t("chart.scree.x"),
            tickvals=list(range(1, count + 1, step)),
            range=[0.4, max(count, 3) + 0.6],
            showgrid=False,
            tickangle=0,
        ),
        **scales,
        showlegend=detailed,
        margin={"t": round((26 if detailed else 10) * theme.scale)},
        hovermode="x",
        meta=pick("reduce.components", "x", numbers),
    )
    return Drawing(drawn, scene.sentences(sentences), 400)
