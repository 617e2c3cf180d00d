"""A map as the user has zoomed or turned it. assets/viewpoint.js records that."""

from ...view.scene import Scene
from ...view.state import Viewpoint
from .base import Json
from .thinning import Range


def _viewpoint(scene: Scene, picture: str | None) -> Viewpoint:
    return next((one for one in scene.view.viewpoints if one.of == picture), Viewpoint())


def zoom_window(scene: Scene, picture: str | None) -> tuple[Range, Range] | None:
    seen = _viewpoint(scene, picture)
    return (seen.x, seen.y) if seen.x and seen.y else None


def as_viewed(scene: Scene, figure: Json) -> Json:
    layout = dict(figure["layout"])
    picture = layout.get("uirevision")
    if "scene" in layout:
        if camera := _viewpoint(scene, picture).camera:
            layout["scene"] = layout["scene"] | {"camera": camera}
    elif window := zoom_window(scene, picture):
        for name, ends in zip(("xaxis", "yaxis"), window, strict=True):
            layout[name] = layout[name] | {"range": list(ends), "autorange": False}
    return figure | {"layout": layout}
