"""A chart in large type for the tall, narrow card beside the map."""

from collections.abc import Callable

from ...view.scene import Scene
from .base import Drawing

LINE, TICKS = 18, 26  # in pixels at normal size: the height of a title, and the width of an axis's numbers


def slim(draw: Callable[[Scene], Drawing]) -> Callable[[Scene], Drawing]:
    """On a projector the upright axes' titles, which would take half of the width, are written above their axes."""

    def drawn(scene: Scene) -> Drawing:
        drawing, scale = draw(scene), scene.theme.scale
        if not scene.theme.projector or scene.screen.tab != "map":  # a lesson gives it half of the page
            return drawing
        layout = drawing.figure["layout"]
        small = {"size": 10.5 * scale}
        layout["xaxis"].setdefault("tickfont", small)
        sides = {"yaxis": "left", "yaxis2": "right"}
        titled = [name for name in sides if layout.get(name, {}).get("title", {}).get("text")]
        for name in titled:
            title, side = layout[name].pop("title"), sides[name]
            outward = 1 if side == "right" else -1
            place = {"xref": "paper", "yref": "paper", "x": max(outward, 0), "y": 1, "xshift": outward * TICKS * scale}
            place |= {"xanchor": side, "yanchor": "bottom", "yshift": 6 * scale}
            note = {"text": title["text"], "font": title["font"] | small, "showarrow": False, **place}
            layout["annotations"] = [*layout.get("annotations", ()), note]
            layout["margin"][side[0]] = round(TICKS * scale)
        if titled:
            layout["margin"]["t"] += round(LINE * scale)
        return drawing

    return drawn
