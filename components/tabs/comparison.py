"""A pinned result beside the current one."""

from functools import cache
from typing import Any

from dash.development.base_component import Component

from ...core.charts.parts.base import Drawing
from ...core.charts.pinned import comparison_of, draw_pinned
from ...core.explain.compare import Comparison
from ...core.recipe import WORK
from ...core.view.scene import Scene
from ...core.view.setting_words import setting_title, setting_value
from ..cards import Region, card, chart_region
from ..widgets import button, div, help_mark, plain_table


def comparison_regions(scene: Scene, brief: bool) -> dict[str, Region | None]:
    """`brief` leaves room for the panel of a selection."""
    compared = cache(lambda: comparison_of(scene))

    def draw(_: Scene) -> Drawing:
        return draw_pinned(scene, compared())

    t = scene.t
    return {
        "pinned": chart_region(scene, "map", draw, graph_id="pinned-map", fills=True, title=t("compare.pinned")),
        "map-card": chart_region(scene, "map", fills=True, title=t("compare.current")),
        "side-2": Region("comparison", lambda: (_ways_out if brief else _panel)(scene, compared()), t("compare.title")),
    }


def _panel(scene: Scene, match: Comparison) -> Component:
    t = scene.t
    # Each method has its own word for them.
    titles = (
        {"reduce.components": t("compare.axes")} if any(one[0] == "reduce.method" for one in match.settings) else {}
    )
    settings = [
        [titles.get(path) or setting_title(scene, path), *(setting_value(scene, path, one) for one in values)]
        for path, *values in match.settings
    ]
    heads = ["", t("compare.pinned"), t("compare.current")]
    changes = plain_table(heads, settings) if settings else div(t("compare.same"), "sentence")
    body: list[Any] = []
    if match.moved is not None:
        body.append(div(t("compare.moved", moved=len(match.moved), rows=match.shared_rows, ari=match.ari), "sentence"))
        if len(match.moved):
            body.append(button(t("compare.select_moved"), action={"name": "select_moved"}, id="select-moved"))
    if any(sign < 0 for at, sign in enumerate(match.signs) if at in scene.axes):
        body.append(div(t("compare.flipped"), "sentence"))
    content = [div([changes, div(body, "stack")], "scroll", tabIndex=0), div(_ways_out(scene, match))]
    return card(t("compare.title"), content, [help_mark(scene, t("compare.help"))], "panel", id="comparison")


def _ways_out(scene: Scene, match: Comparison) -> Component:
    t, back = scene.t, {"name": "back_to_pinned"}
    actions = [button(t("compare.go_back"), action=back, id="back-to-pinned")]
    if any(path in WORK for path, *_ in match.settings):
        whole = back | {"columns_and_rows": True}
        actions.append(button(t("compare.go_back_whole"), action=whole, id="back-to-pinned-whole"))
    return div([*actions, button(t("compare.unpin"), {"pinned": None})], "line tight wrap")
