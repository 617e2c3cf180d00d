"""The first screen: the map, the charts beside it, and its menus."""

from ...core.charts.registry import BESIDE_THE_MAP, side_charts
from ...core.pipeline import embedding, prepared
from ...core.view.scene import Scene
from ..cards import Region, chart_region
from .choice import choice_region
from .comparison import comparison_regions
from .map_menus import map_controls
from .selection_panel import selection_panel


def map_regions(scene: Scene) -> dict[str, Region | None]:
    regions: dict[str, Region | None] = dict.fromkeys(("pinned", "side-1", "side-2"))
    regions["map-card"] = chart_region(scene, "map", fills=True)
    regions["map-controls"] = Region("map-controls", lambda: scene.attempt(lambda: map_controls(scene)))
    if scene.refuses(embedding if scene.state.pinned is None else prepared):
        return regions  # the map's card explains why; two more copies of that would not help
    selecting = scene.attempt(lambda: scene.selected) is not None
    if scene.state.pinned is not None:
        regions |= comparison_regions(scene, brief=selecting)
    elif not selecting:
        for slot, name in zip(("side-1", "side-2"), side_charts(scene), strict=False):
            regions[slot] = chart_region(scene, name, BESIDE_THE_MAP[name], graph_id=f"side-{name}", fills=True)
        if choice := choice_region(scene):
            regions["side-1" if regions["side-2"] is None else "side-2"] = choice
    if selecting:
        regions["side-1"] = Region("selection", lambda: selection_panel(scene))
    return regions
