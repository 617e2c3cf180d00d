"""A map as the user has zoomed or turned it. assets/viewpoint.js records that."""

import json

from ...analysis import Analysis
from ...pipeline import fitted
from ...view.scene import Scene
from ...view.state import Edits, Viewpoint
from .base import Json
from .thinning import Range


def fit_identity(analysis: Analysis) -> str:
    """How the name of a map's picture starts."""
    return analysis.key(fitted)[-12:]


def carried_over(scene: Scene, analysis: Analysis) -> Edits:
    """Moves zooms and figures' limits to an `analysis` whose fit is the same in all but name."""
    kept = scene.view.model_dump(mode="json", include={"viewpoints", "figures"}, exclude_defaults=True)
    if not kept:
        return {}
    moved = json.loads(json.dumps(kept).replace(fit_identity(scene.analysis), fit_identity(analysis)))
    return {f"view.{part}": value for part, value in moved.items() if value != kept[part]}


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
