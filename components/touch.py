"""What only a touch screen shows. assets/touch.js is the other half."""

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
