"""A pinned result beside the current one."""

from dataclasses import replace
from functools import cache
from typing import Any

from dash.development.base_component import Component

from ..core.explain.compare import Comparison, compare
from ..core.messages import say
from ..core.notices import UserError
from ..core.pipeline import clustering, table, table_identity
from ..core.recipe import parse_recipe
from .cards import Region, card, chart_region
from .figures.base import Drawing
from .figures.colouring import by_cluster, colour_choice, colouring
from .figures.map import Alignment, draw_map
from .scene import Scene
from .setting_words import setting_title, setting_value
from .widgets import button, div, help_mark, plain_table


def pinned_scene(scene: Scene) -> Scene:
    pinned = replace(
        scene, analysis=scene.analysis.with_recipe(parse_recipe(scene.state.pinned)), draft_of=lambda _: None
    )
    if (
        table_identity(pinned.analysis) != table_identity(scene.analysis)
        or pinned[table].row_count != scene[table].row_count
    ):
        raise UserError(say("compare.another_table"))
    return pinned


def comparison_of(scene: Scene) -> Comparison:
    return compare(pinned_scene(scene).analysis, scene.analysis)


def comparison_regions(scene: Scene) -> dict[str, Region | None]:
    compared = cache(lambda: comparison_of(scene))

    def draw(_: Scene) -> Drawing:
        pinned, match = pinned_scene(scene), compared()
        colours = colouring(pinned)
        if match.numbers is not None and colour_choice(pinned) == "cluster":
            colours = by_cluster(scene, match.numbers[pinned[clustering].labels])
        return draw_map(pinned, Alignment(match.signs, colours))

    t = scene.t
    return {
        "pinned": chart_region(scene, "map", draw, graph_id="pinned-map", fills=True, title=t("compare.pinned")),
        "map-card": chart_region(scene, "map", fills=True, title=t("compare.current")),
        "side-1": Region("comparison", lambda: _panel(scene, compared()), t("compare.title")),
    }


def _panel(scene: Scene, match: Comparison) -> Component:
    t = scene.t
    settings = [
        [setting_title(scene, path), *(setting_value(scene, path, one) for one in values)]
        for path, *values in match.settings
    ]
    body: list[Any] = [
        plain_table(["", t("compare.pinned"), t("compare.current")], settings)
        if settings
        else div(t("compare.same"), "sentence")
    ]
    if match.moved is None:
        body.append(div(t("compare.needs_clusters"), "sentence"))
    else:
        body.append(div(t("compare.moved", moved=len(match.moved), rows=match.shared_rows, ari=match.ari), "sentence"))
        if len(match.moved):
            body.append(button(t("compare.select_moved"), action={"name": "select_moved"}, id="select-moved"))
    if (match.signs < 0).any():
        body.append(div(t("compare.flipped"), "sentence"))
    actions = [
        button(t("compare.go_back"), {"recipe": scene.state.pinned, "pinned": None}),
        button(t("compare.unpin"), {"pinned": None}),
    ]
    content = [div(body, "scroll", tabIndex=0), div(actions, "line tight wrap")]
    return card(t("compare.title"), content, [help_mark(scene, t("compare.help"))], "panel", id="comparison")
