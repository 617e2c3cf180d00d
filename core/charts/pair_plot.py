"""The original columns against each other."""

import re
from itertools import combinations, compress
from textwrap import wrap

import numpy as np

from ..base import UserError, sample_rows, say
from ..explain.components import influences
from ..explain.segments.portraits import source_variables
from ..pipeline import embedding, prepared, table
from ..table import Column
from ..view.scene import Scene
from .parts.base import IN_A_SENTENCE, LEGEND_ABOVE, Drawing, Json, axis, figure, plain, short
from .parts.colouring import colouring
from .parts.paper import on_paper
from .parts.points import point_traces

DEFAULT_COLUMNS = 4
MOST_COLUMNS = 6
MOST_ROWS = 600
GAP = 0.025
FEW_VALUES, SPREAD = 12, 0.3  # so few are spread, each way by this share of the smallest step


def paired_columns(scene: Scene) -> list[Column]:
    """The user's choice, or the features that the first components lean on most."""
    by_name, transform = scene[table].by_name, scene[prepared].transform
    chosen = [by_name[name] for name in scene.view.pair if name in by_name and by_name[name].kind == "number"]
    if chosen:
        return chosen[:MOST_COLUMNS]
    pulls = scene.attempt(lambda: influences(scene[embedding]))
    weight = np.ones(len(transform.levels)) if pulls is None else np.sum(pulls[:2] ** 2, axis=0)
    leading = [j for j in np.argsort(-weight, kind="stable") if transform.levels[j] is None][:DEFAULT_COLUMNS]
    return [by_name[transform.sources[j]] for j in sorted(leading)]


def draw_pair_plot(scene: Scene) -> Drawing:
    columns, theme, used = paired_columns(scene), scene.theme, scene[prepared].rows
    if len(columns) < 2:
        raise UserError(say("chart.pair_plot.needs_two"))
    shown, colours = sample_rows(len(used), MOST_ROWS, scene.recipe.seed), colouring(scene)
    values = np.array([column.numbers[used[shown]] for column in columns if column.numbers is not None])
    totals = scene[prepared].transform.row_totals
    if shares := [at for at, column in enumerate(columns) if totals and column.name in totals.names]:
        of_row = source_variables(scene.analysis)  # counts would all grow with the row's size
        values[shares] = [of_row(columns[at].name).values[shown] for at in shares]
    values[np.isinf(values)] = np.nan
    layout = _axes(scene, [scene.column_title(column) for column in columns])
    places = _spread(values, scene.recipe.seed)
    traces: list[Json] = []
    for across, down in combinations(range(len(columns)), 2):
        panel: Json = {"xaxis": f"x{across + 1 if across else ''}", "yaxis": f"y{down if down > 1 else ''}"}
        coordinates = {"x": places[across], "y": places[down]}
        repeated: Json = {"showlegend": False} if traces else {}
        traces += point_traces(
            scene, colours, shown, coordinates, size=4 if len(columns) > 2 else None, **panel, **repeated
        )
    layout["shapes"] = [
        {
            "type": "rect",
            "xref": f"{x} domain",
            "yref": f"{y} domain",
            "x0": 0,
            "x1": 1,
            "y0": 0,
            "y1": 1,
            "line": {"color": theme.faint, "width": 1},
        }
        for x, y in sorted({(trace["xaxis"], trace["yaxis"]) for trace in traces})
    ]
    sentences = [_strongest_pair(scene, columns, values)]
    sentences += [scene.t("chart.pair_plot.shares")] * bool(shares)
    transform = scene[prepared].transform
    if {column.name for column in columns} & set(compress(transform.sources, transform.logged)):
        sentences.append(scene.t("chart.pair_plot.unlogged"))
    if not np.array_equal(places, values, equal_nan=True):
        sentences.append(scene.t("chart.pair_plot.spread"))
    if len(shown) < len(used):
        sentences.append(scene.t("chart.sampled", rows=len(shown)))
    legend = {"x": 1, "xanchor": "right", "y": 1, "itemsizing": "constant"} if len(columns) > 2 else LEGEND_ABOVE
    drawn = figure(theme, traces, showlegend=True, legend=legend, meta={"selects": "current"}, **layout)
    return Drawing(drawn, scene.sentences(sentences), 440)


def _spread(values: np.ndarray, seed: int) -> np.ndarray:
    """Ratings would make a bare lattice, with each point hiding many others."""
    places, random = values.copy(), np.random.default_rng(seed)
    for column in places:
        levels = np.unique(column[~np.isnan(column)])
        if 1 < len(levels) <= min(FEW_VALUES, len(column) / 4):
            column += np.diff(levels).min() * random.uniform(-SPREAD, SPREAD, len(column))
    return places


def _axes(scene: Scene, names: list[str]) -> Json:
    """One pair has titled axes. More have their names on the diagonal, where there is room to read them."""
    theme, count = scene.theme, len(names)
    if count == 2:
        return {
            "xaxis": axis(theme, short(names[0], 40), zeroline=False),
            "yaxis": axis(theme, short(names[1], 40), zeroline=False),
        }
    starts = np.arange(count) * (1 + GAP) / count
    cells = [(start, min(1.0, start + (1 + GAP) / count - GAP)) for start in starts.tolist()]
    common = {"anchor": "free", "position": 0, "zeroline": False, "nticks": 3, "tickangle": 0}
    layout: Json = {"annotations": []}
    for step in range(count - 1):
        layout[f"xaxis{step + 1 if step else ''}"] = axis(theme, domain=cells[step], **common)
        layout[f"yaxis{step + 1 if step else ''}"] = axis(
            theme, domain=[1 - end for end in cells[step + 1][::-1]], **common
        )
    for name, (start, end) in zip(names, cells, strict=True):
        width = round((40 if scene.screen.narrow else 64) / count / theme.scale**0.5)
        lines = [short(name)] if on_paper() else _lines(name, width)  # the editor measures its own
        place = {"xref": "paper", "yref": "paper", "x": (start + end) / 2, "y": 1 - (start + end) / 2}
        text = "<br>".join(map(plain, lines))
        layout["annotations"].append(
            {"text": text, "showarrow": False, "xanchor": "center", "yanchor": "middle", **place}
        )
    return layout


def _lines(name: str, width: int) -> list[str]:
    """Broken at spaces and before a bracket. A word that is only a little too long sticks out."""
    text = re.sub(r"(?<=\S)(?=[(（])", " ", short(name, 3 * width))
    letters = width if name.isascii() else width // 2 + 1
    return wrap(text, letters, break_long_words=any(len(word) > 1.25 * letters for word in text.split()))


def _strongest_pair(scene: Scene, columns: list[Column], values: np.ndarray) -> str:
    correlations = {pair: _correlation(values[list(pair)]) for pair in combinations(range(len(columns)), 2)}
    correlations = {pair: r for pair, r in correlations.items() if not np.isnan(r)}
    if not correlations:
        return scene.t("chart.pair_plot.undefined")
    first, second = max(correlations, key=lambda pair: abs(correlations[pair]))
    names = [short(scene.word(columns[j].name), IN_A_SENTENCE) for j in (first, second)]
    return scene.t(
        "chart.pair_plot.sentence" if len(columns) > 2 else "chart.pair_plot.one_pair",
        r=correlations[first, second],
        first=names[0],
        second=names[1],
    )


def _correlation(pair: np.ndarray) -> float:
    """Over the rows that have both values; NaN where it is undefined."""
    both = pair[:, np.isfinite(pair).all(axis=0)]
    if both.shape[1] < 2 or not np.ptp(both, axis=1).all():
        return np.nan
    return float(np.corrcoef(both / np.abs(both).max(axis=1, keepdims=True))[0, 1])
