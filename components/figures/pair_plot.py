"""The original columns against each other."""

from itertools import combinations

import numpy as np

from ...core.arrays import sample_rows
from ...core.messages import say
from ...core.notices import UserError
from ...core.pipeline import embedding, prepared, table
from ...core.table import Column
from ..scene import Scene
from .base import Drawing, Json, axis, figure, short
from .colouring import colouring
from .points import point_traces

DEFAULT_COLUMNS = 4
MOST_COLUMNS = 6
MOST_ROWS = 600
GAP = 0.025


def paired_columns(scene: Scene) -> list[Column]:
    """The user's choice, or the features that the first components lean on most."""
    by_name, transform = scene[table].by_name, scene[prepared].transform
    chosen = [by_name[name] for name in scene.view.pair if name in by_name and by_name[name].kind == "number"]
    if chosen:
        return chosen[:MOST_COLUMNS]
    fit = scene.ready(embedding)
    weight = (
        np.sum(fit.loadings[:2] ** 2, axis=0) if fit and fit.loadings is not None else np.ones(len(transform.levels))
    )
    leading = [j for j in np.argsort(-weight, kind="stable") if transform.levels[j] is None][:DEFAULT_COLUMNS]
    return [by_name[transform.sources[j]] for j in sorted(leading)]


def draw_pair_plot(scene: Scene) -> Drawing:
    columns, theme, used = paired_columns(scene), scene.theme, scene[prepared].rows
    if len(columns) < 2:
        raise UserError(say("chart.pair_plot.needs_two"))
    shown, colours = sample_rows(len(used), MOST_ROWS, scene.recipe.seed), colouring(scene)
    values = np.array([column.numbers[used[shown]] for column in columns if column.numbers is not None])
    values[np.isinf(values)] = np.nan
    side, frame = len(columns) - 1, {"color": theme.faint, "width": 1}
    layout: Json = {}
    traces: list[Json] = []
    for step in range(side):
        suffix, start, end = step + 1 if step else "", step * (1 + GAP) / side, (step + 1) * (1 + GAP) / side - GAP
        titles = [short(scene.word(columns[j].name), 48 // side) for j in (step, step + 1)]
        common = {"anchor": "free", "position": 0, "zeroline": False, "nticks": 4}
        layout[f"xaxis{suffix}"] = axis(theme, titles[0], domain=[start, min(end, 1)], tickangle=0, **common)
        layout[f"yaxis{suffix}"] = axis(theme, titles[1], domain=[max(0, 1 - end), 1 - start], **common)
    for across, down in combinations(range(len(columns)), 2):
        panel: Json = {"xaxis": f"x{across + 1 if across else ''}", "yaxis": f"y{down if down > 1 else ''}"}
        coordinates = {"x": values[across], "y": values[down]}
        repeated: Json = {"showlegend": False} if traces else {}
        traces += point_traces(scene, colours, shown, coordinates, size=4, **panel, **repeated)
    layout["shapes"] = [
        {
            "type": "rect",
            "xref": f"{x} domain",
            "yref": f"{y} domain",
            "x0": 0,
            "x1": 1,
            "y0": 0,
            "y1": 1,
            "line": frame,
        }
        for x, y in sorted({(trace["xaxis"], trace["yaxis"]) for trace in traces})
    ]
    sentences = [_strongest_pair(scene, columns, values)]
    if len(shown) < len(used):
        sentences.append(scene.t("chart.sampled", rows=len(shown)))
    legend = {"x": 1, "xanchor": "right", "y": 1, "itemsizing": "constant"} if side > 1 else {"itemsizing": "constant"}
    drawn = figure(theme, traces, showlegend=True, legend=legend, meta={"selects": "current"}, **layout)
    return Drawing(drawn, scene.sentences(sentences), 440)


def _strongest_pair(scene: Scene, columns: list[Column], values: np.ndarray) -> str:
    with np.errstate(all="ignore"):
        correlations = np.ma.corrcoef(np.ma.masked_invalid(values)).filled(0)
    first, second = max(combinations(range(len(columns)), 2), key=lambda pair: abs(correlations[pair]))
    names = {"first": short(scene.word(columns[first].name)), "second": short(scene.word(columns[second].name))}
    return scene.t("chart.pair_plot.sentence", r=correlations[first, second], **names)
