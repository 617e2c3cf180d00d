"""What only a touch screen shows. assets/touch.js is the other half."""

from dash import html
from dash.development.base_component import Component

from ..core.charts.parts.base import Json
from ..core.view.scene import Scene
from .widgets import toggle


def drag_toggle(scene: Scene, figure: Json) -> Component | None:
    """A finger scrolls the page, so a chart in which a mouse can drag gets a button that lends it the finger."""
    layout = figure["layout"]
    if not (layout["dragmode"] or "ordered_rows" in layout.get("meta", {})):
        return None
    return toggle(scene.t("touch.turn" if "scene" in layout else "touch.select"), False, look="drag", command="drag")


def gestures(scene: Scene, figure: Json) -> list[Component]:
    """For a chart's help: how to work it by mouse and by finger. assets/phone.css shows what the screen has."""
    layout = figure["layout"]
    kinds = {"space": "scene" in layout, "rows": "ordered_rows" in layout.get("meta", {}), "map": layout["dragmode"]}
    if kind := next((kind for kind, fits in kinds.items() if fits), None):
        return [html.P(scene.t(f"touch.{kind}.{hand}"), className=f"by-{hand}") for hand in ("mouse", "finger")]
    return [html.P(scene.t("touch.tap"), className="by-finger")]
