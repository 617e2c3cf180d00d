"""The rows by their top columns, each in the order of its tree.

All of it is drawn in one frame, whose units are cells: the trees and the strips lie beyond their ends.
"""

from collections.abc import Callable

import numpy as np

from ..base import Floats, Ints, say
from ..explain.row_order import Link, RowOrder, has_own_tree, leaves_and_links, row_order, ward_tree
from ..explain.stages import parallel_analysis, verdict
from ..pipeline import clustered_distance, clustering, embedding, prepared
from ..view.scene import Scene
from ..view.state import Ranking
from ..view.theme import NOISE_COLOUR
from .parts.arrows import leading
from .parts.base import NUMBERS, Drawing, Json, axis, binary, colour_scale, figure, line, plain
from .parts.colouring import Colouring, Group
from .parts.keys import STILL_LEGEND
from .parts.names import axis_holder, name_keys, thinning_axis
from .parts.paper import on_paper
from .parts.strips import line_shares, strip_colourings, strip_traces
from .parts.timeline import dated_names

USUAL_COLUMNS, PROJECTED_COLUMNS, PHONE_COLUMNS, MOST_COLUMNS = 40, 20, 12, 500
NAMED_COLUMNS, NAMED_ROWS, FEW_NAMES = 120, 80, 20
WIDE = 200  # columns
FULL_COLOUR = 2  # standard deviations
TREE, STRIP, GUTTER = 0.13, 0.024, 0.012  # shares of the frame's width
LEAST_PIXELS, NAMED_LINE_PIXELS = 270, 13  # of the cells
TREE_PIXELS, BRIEF_NAME_PIXELS, USUAL_NAME_PIXELS, LONGEST_NAME_PIXELS = 56, 95, 110, 170
PAPER_PIXELS, PAPER_COLUMNS, LEAST_SHRINK = 700, 30, 0.65  # past these, names on paper shrink so that all are written
MOST_FRAMES = 12
KEY_LINE_PIXELS, MOST_KEY_LINES = 20, 12  # under the cells, on a phone
LIGHT = ("#2166ac", "#67a9cf", "#f7f7f7", "#ef8a62", "#b2182b")  # ColorBrewer's RdBu
DARK = ("#7cc4ee", "#2f74ad", "#262a31", "#b2541c", "#ffb27a")

Branch = tuple[list[float], list[float], int, int]  # the heights and places of a line's corners, and the rows under it


def rankings(scene: Scene) -> list[Ranking]:
    """The ways to choose columns that this analysis allows."""
    fit = scene.ready(embedding)
    possible: dict[Ranking, bool] = {
        "clusters": scene.recipe.clustered and len(scene[clustering].sizes) > 1,
        "map": fit is not None and fit.loadings is not None,
        "variance": True,
    }
    return [way for way, allowed in possible.items() if allowed]


def ranking(scene: Scene) -> Ranking:
    """Columns picked for a pattern show it even in noise. So unless the user asks, it has to pass its test first."""
    possible, data, tested = rankings(scene), scene[prepared], scene.analysis.get
    if scene.view.heat_ranking in possible:
        return scene.view.heat_ranking
    if "clusters" in possible and (judged := tested(verdict)) and judged.verdict == "clear":
        return "clusters"
    # Variances compare only in like units, which logs, a choice not to scale and a wide table each imply.
    like_units = data.scaling == "none" or data.transform.logged.all() or len(data.features) > WIDE
    if "map" not in possible or (like_units and not data.transform.categories):
        return "variance"
    return "map" if (against_chance := tested(parallel_analysis)) and against_chance.suggested else "variance"


def asked_count(scene: Scene) -> int | None:
    """None also where what was typed cannot be drawn."""
    asked = scene.view.heat_columns
    return int(asked) if asked and asked in range(1, MOST_COLUMNS + 1) else None


def column_count(scene: Scene) -> int:
    usual = PHONE_COLUMNS if scene.screen.narrow else PROJECTED_COLUMNS if scene.theme.projector else USUAL_COLUMNS
    return min(asked_count(scene) or usual, len(scene[prepared].features))


def top_columns(scene: Scene) -> Ints:
    order, count = scene[row_order], column_count(scene)
    if count == len(order.spreads):
        return np.arange(count)
    if (by := ranking(scene)) == "map":
        return np.sort(leading(scene, scene.axes, count))
    ranks = -order.spreads
    if by == "clusters":  # each takes its next column in turn, or the one largest contrast would take them all
        clusters = scene[clustering].labels[order.rows[order.lines[:-1]]]
        weights = (clusters == np.unique(clusters[clusters > 0])[:, None]) * np.diff(order.lines)
        means = weights @ np.nan_to_num(order.scores) / weights.sum(axis=1, keepdims=True)
        ranks = np.argsort(np.argsort(-np.abs(means), axis=1, kind="stable"), axis=1).min(axis=0)
    return np.sort(np.argsort(ranks, kind="stable")[:count])


def draw_heat_map(scene: Scene) -> Drawing:
    order, theme, chosen = scene[row_order], scene.theme, top_columns(scene)
    across, column_links = leaves_and_links(ward_tree(np.nan_to_num(order.scores[:, chosen].T)), None, len(chosen))
    features = chosen[across]
    scores = order.scores[:, features]
    lines, columns = scores.shape
    named, narrow = len(order.rows) <= NAMED_ROWS, scene.screen.narrow
    pixels = max(LEAST_PIXELS / theme.scale, NAMED_LINE_PIXELS * lines * _names_every_row(scene, order))
    row_shrink = column_shrink = 1.0
    if on_paper():
        row_shrink, column_shrink = min(1, PAPER_PIXELS / pixels), max(LEAST_SHRINK, min(1, PAPER_COLUMNS / columns))
        pixels *= row_shrink
    strips = strip_colourings(scene)

    share = STRIP * (2 if narrow else theme.scale)
    whole = columns / (1 - TREE - GUTTER - share * len(strips))
    left, strip = columns - 0.5 - whole, share * whole
    foot = left + TREE * whole
    # Where the page has to scroll, the columns' names and their tree change places, so that the names come first.
    names_above = _names_every_row(scene, order) and lines > FEW_NAMES and not on_paper()
    depth = lines * TREE_PIXELS / pixels
    edge, rise = (lines - 0.5, depth) if names_above else (-0.5, -depth)
    top, bottom = min(-0.5, edge + rise), max(lines - 0.5, edge + rise)
    side = "top" if names_above else "bottom"
    ranges = {"x": [left, columns - 0.5], "y": [bottom, top]}

    def line_at(place: float) -> float:
        return float(np.interp(place, order.lines, np.arange(lines + 1))) - 0.5

    row_tree = _branches(order.links, line_at, foot - 0.004 * whole, left + 0.004 * whole)
    column_tree = _branches(column_links, lambda place: place - 0.5, edge + 0.04 * rise, edge + 0.96 * rise)
    drawn_over = [_tree_trace(scene, row_tree, sideways=True), _tree_trace(scene, column_tree, sideways=False)]
    for place, colours in enumerate(strips):
        shares = line_shares(colours.codes[order.rows], len(colours.groups), order.lines)
        drawn_over += strip_traces(colours, shares, foot + place * strip, 0.88 * strip, str(place))
    parting = 1.5 if on_paper() else 3  # it lies over the rows, which a low figure makes thin
    shapes = [_box(foot, columns - 0.5, y, y, theme.paper, parting) for y in map(line_at, order.blocks[1:-1])]
    if np.isnan(scores).any():
        shapes.append(
            _box(-0.5, columns - 0.5, -0.5, lines - 0.5, theme.paper, 0, fillcolor=NOISE_COLOUR, layer="below")
        )
    if scene.selected is not None:
        marked = np.logical_or.reduceat(scene.selected[order.rows], order.lines[:-1])
        marks = Colouring("", [Group(scene.t("heat_map.selected"), theme.ink)], np.empty(0, int))
        drawn_over += strip_traces(
            marks, marked[:, None].astype(float), -0.5 - GUTTER * whole, 0.7 * GUTTER * whole, "selected"
        )
        runs = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2) - 0.5
        if len(runs) <= MOST_FRAMES:
            shapes += [_box(-0.5, columns - 0.5, upper, lower, theme.ink, 2) for upper, lower in runs.tolist()]

    size = 10 * theme.scale
    layout = {
        "xaxis": thinning_axis(
            theme,
            [scene.feature(j) for j in features],
            size * column_shrink + (columns <= FEW_NAMES),
            width=16 if theme.projector else 24,
            range=ranges["x"],
            showticklabels=columns <= NAMED_COLUMNS,
            autotickangles=[0, -90],
            side=side,
        ),
        "yaxis": thinning_axis(
            theme,
            _line_names(scene, order),
            size * (1.2 if lines <= FEW_NAMES else row_shrink),
            width=48 if not named else 16 if narrow else 24,
            range=ranges["y"],
            side="right",
            showticklabels=named,
        ),
        "xaxis2": axis(theme, overlaying="x", range=ranges["x"], visible=False),
        "yaxis2": axis(theme, overlaying="y", range=ranges["y"], visible=False),
        "xaxis3": thinning_axis(
            theme,
            [colours.title for colours in strips],
            size,
            width=20,
            overlaying="x",
            range=[(end - foot) / strip - 0.44 for end in ranges["x"]],
            tickfont={"size": size, "weight": 700},
            visible=bool(strips),
            tickangle=-90,
            anchor="y",
            side=side,
        ),
    }
    # The key has the corner beside the columns' tree or, if there is room, the one beside their names.
    key: Json = {"len": TREE + share * narrow * bool(strips), "y": 1, "yanchor": "top"}
    if on_paper() or not (names_above or narrow):  # the tree's corner shrinks with the chart's height
        key = {"len": TREE - GUTTER, "y": 0, "yanchor": "top", "ypad": 4}
    elif names_above:
        key |= {"y": 0, "yanchor": "bottom"} if narrow else {"len": TREE - GUTTER, "yanchor": "bottom"}
    traces = [
        _cells(scene, scores, key),
        *(one | {"xaxis": "x2", "yaxis": "y2"} for one in drawn_over),
        axis_holder(xaxis="x3"),
    ]
    legend = {"xref": "container", "x": 1, "xanchor": "right", "y": (bottom + 0.5) / (bottom - top), "yanchor": "top"}
    margins = LONGEST_NAME_PIXELS if named and lines > FEW_NAMES else USUAL_NAME_PIXELS  # so that every row is named
    if theme.projector:
        margins = BRIEF_NAME_PIXELS
    if narrow and strips:
        legend = {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom"}
        margins += KEY_LINE_PIXELS * (1 + min(MOST_KEY_LINES, max(len(colours.groups) for colours in strips)))
    legend |= STILL_LEGEND | {"font": {"size": 1.1 * size}}
    legend["grouptitlefont"] = {"size": 1.1 * size, "weight": 700}
    meta = {"ordered_rows": {"edges": order.lines.tolist(), "foot": foot, "branches": row_tree}}
    drawn = figure(theme, traces, **layout, shapes=shapes, showlegend=True, legend=legend, meta=meta)
    return Drawing(drawn, _sentence(scene, order, features), round(pixels + TREE_PIXELS + margins))


def _names_every_row(scene: Scene, order: RowOrder) -> bool:
    """A class cannot scroll, so on a projector the whole pattern comes before the names."""
    return len(order.rows) <= (FEW_NAMES if scene.theme.projector else NAMED_ROWS)


def _cells(scene: Scene, scores: Floats, key_place: Json) -> Json:
    theme, (lines, columns) = scene.theme, scores.shape
    gap = int(_names_every_row(scene, scene[row_order]) and columns <= 60)
    small = {"size": 10 * theme.scale}
    key = {"orientation": "h", "x": 0, "xanchor": "left", "xpad": 6, "ypad": 0, **key_place}
    key |= {"thickness": 9 * theme.scale, "outlinewidth": 0, "tickfont": small, "tickangle": 0}
    key |= {"tickvals": [-FULL_COLOUR, 0, FULL_COLOUR]}
    return {
        "type": "heatmap",
        "x": name_keys(columns),
        "y": name_keys(lines),
        "z": binary(scores) | {"shape": f"{lines},{columns}"},
        "zmin": -FULL_COLOUR,
        "zmax": FULL_COLOUR,
        "colorscale": colour_scale(DARK if theme.dark else LIGHT),
        "colorbar": key | NUMBERS | {"title": {"text": plain(scene.t("heat_map.key")), "side": "top", "font": small}},
        "xgap": gap,
        "ygap": gap,
        "hoverongaps": False,
        "hovertemplate": f"<b>%{{y}}</b><br>%{{x}}<br>{plain(scene.t('heat_map.key'))} %{{z:.2f}}<extra></extra>",
    }


def _branches(links: list[Link], at: Callable[[float], float], foot: float, crown: float) -> list[Branch]:
    """Each merge's crossbar, and the stem of either child, with heights from `foot` to `crown`."""
    tallest = max((link.height for link in links), default=0) or 1.0
    nodes: dict[tuple[int, int], tuple[float, float]] = {}
    branches: list[Branch] = []
    for link in links:
        height, places = round(foot + (crown - foot) * link.height / tallest, 4), []
        for first, last in ((link.first, link.middle), (link.middle, link.last)):
            start, place = nodes.get((first, last)) or (round(foot, 4), round((at(first) + at(last)) / 2, 3))
            branches.append(([start, height], [place, place], first, last))
            places.append(place)
        branches.append(([height, height], places, link.first, link.last))
        nodes[link.first, link.last] = height, round(sum(places) / 2, 3)
    return branches


def _tree_trace(scene: Scene, branches: list[Branch], sideways: bool) -> Json:
    heights: list = [end for ends, *_ in branches for end in (*ends, None)]
    places: list = [end for _, ends, *_ in branches for end in (*ends, None)]
    x, y = (heights, places) if sideways else (places, heights)
    pen = {"color": scene.theme.ink, "width": scene.theme.scale}
    return line(scene.theme, x, y, scene.theme.ink, mode="lines", line=pen, showlegend=False)


def _box(left: float, right: float, top: float, bottom: float, colour: str, width: float, **settings: str) -> Json:
    corners = {"x0": left, "x1": right, "y0": top, "y1": bottom}
    return {"type": "rect", **corners, "line": {"color": colour, "width": width}, **settings}


def _line_names(scene: Scene, order: RowOrder) -> list[str]:
    return [
        name if size == 1 else scene.t("chart.dendrogram.leaf", name=name, more=size - 1)
        for name, size in zip(
            dated_names(scene, order.rows[order.lines[:-1]]), np.diff(order.lines).tolist(), strict=True
        )
    ]


def _sentence(scene: Scene, order: RowOrder, features: Ints) -> str:
    t, clustered, columns = scene.t, scene.recipe.clustered, len(order.spreads)
    distance = clustered_distance(scene.analysis) if clustered else scene[prepared].distance
    tree = "own" if has_own_tree(scene.analysis) else "within" if clustered else "whole"
    of_profiles = scene[prepared].totals is not None and not (clustered and scene.recipe.cluster.on != "features")
    phrase = say("distance.chi_squared.phrase") if of_profiles else distance.phrase
    shown, per_line = len(features), int(np.diff(order.lines).max())
    crowded = shown > USUAL_COLUMNS or not _names_every_row(scene, order)
    logged = int(scene[prepared].transform.logged[features].sum())
    return scene.sentences(
        [
            t(f"heat_map.chosen.{ranking(scene)}", n=shown, columns=columns) if shown < columns else None,
            t("heat_map.shares") if scene[prepared].transform.row_totals else None,
            t("heat_map.logged", n=logged, shown=shown) if logged else None,
            t(f"heat_map.tree.{tree}", distance=phrase),
            t("heat_map.sampled") if order.sampled else None,
            t("heat_map.averaged", n=per_line, rows=len(order.rows)) if per_line > 1 else None,
            t("heat_map.gaps") if np.isnan(order.scores[:, features]).any() else None,
            t("heat_map.unnamed") if crowded and not on_paper() else None,
        ]
    )
