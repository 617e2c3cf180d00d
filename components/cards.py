"""The frame around a chart or a finding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ..core.base import UserError
from ..core.base.messages import catalogue
from ..core.charts.parts.base import CONFIG, Json
from ..core.charts.parts.viewpoint import as_viewed
from ..core.charts.registry import BESIDE_THE_MAP, CHARTS, Draw
from ..core.view.scene import Scene
from .touch import drag_toggle, gestures
from .widgets import button, div, help_mark, icon_button, named, notice_line

MAP_TOOLS = ("lasso2d", "select2d", "zoom2d", "pan2d")
SPACE_TOOLS = ("tableRotation", "pan3d", "resetCameraDefault3d")


@dataclass(frozen=True)
class Region:
    """What fills one slot of the page. While the same `name` is being recomputed, its last picture stays, dimmed."""

    name: str
    build: Callable[[], Any]
    title: str = ""  # for the card that stands in while there is no picture
    figure: str = ""  # a chart's name in the figure editor
    draw: Draw | None = None


def card(title: str, body: Any, tools: list[Any] | None = None, look: str = "", **props: Any) -> Component:
    head = div([html.H3(title, title=title), *(tools or [])], "card-head") if title else None
    return div([head, *(body if isinstance(body, list) else [body])], f"card {look}", **props)


def error_card(scene: Scene, title: str, error: UserError) -> Component:
    return card(title, div(notice_line(scene, error.notice, "explanation"), "card-message"))


def chart_region(
    scene: Scene,
    name: str,
    draw: Draw | None = None,
    *,
    graph_id: str = "",
    fills: bool = False,
    title: str | None = None,
    controls: Callable[[], Any] = lambda: None,
) -> Region:
    """`fills` lets the card decide the chart's height."""
    heading = scene.t(f"chart.{name}.title") if title is None else title
    figure = name if draw in (None, BESIDE_THE_MAP.get(name)) or not graph_id else graph_id

    def build() -> Component:
        about = scene.t(f"chart.{name}.help")
        try:
            drawing = (draw or CHARTS[name])(scene)
        except UserError as error:
            message = div(notice_line(scene, error.notice, "explanation"), "card-message")
            return card(heading, [scene.attempt(controls), message], [help_mark(scene, about)])
        least_height = 0 if fills else round(drawing.height * scene.theme.scale)
        graph = dcc.Graph(
            id=graph_id or name,
            figure=as_viewed(scene, drawing.figure),
            config=_config(scene, drawing.figure, with_tools=name == "map"),
            responsive=True,
            className="graph",
            style={"height": "100%"},
        )
        body = [
            controls(),
            div(graph, "graph-frame", style={"minHeight": least_height}, role="figure", **named(heading)),
            div(drawing.sentence, "sentence"),
        ]
        look = "chart narrow" if drawing.narrow else "chart"
        helping = help_mark(scene, [about, *gestures(scene, drawing.figure)])
        tools = [drag_toggle(scene, drawing.figure), _edit_button(scene, figure), helping]
        return card(heading, body, tools, look, **{"data-chart": name})

    return Region(name, build, heading, figure, draw)


def _edit_button(scene: Scene, figure: str) -> Component:
    """The map's has its words. The others are as small as the help mark beside them."""
    label, edits = scene.t("figure.edit"), {"screen.figure": figure}
    if figure == "map":
        return button(label, edits, look="quiet edit-figure", id="edit-figure")
    return icon_button("figure", label, edits)


def _config(scene: Scene, figure: Json, with_tools: bool) -> Any:
    if not with_tools:
        return CONFIG
    tools = SPACE_TOOLS if "scene" in figure["layout"] else MAP_TOOLS
    # plotly.js looks its own English words up in `locales`.
    words = {catalogue("en")[f"chart.tools.{tool}"]: scene.t(f"chart.tools.{tool}") for tool in tools}
    return CONFIG | {
        "displayModeBar": True,
        "modeBarButtons": [list(tools)],
        "scrollZoom": True,
        "doubleClick": "autosize",
        "locale": scene.screen.language,
        "locales": {scene.screen.language: {"dictionary": words}},
    }
