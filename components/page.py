"""The whole page from one scene: what goes in each slot."""

from functools import partial

from ..core.hosting.visitor import Visitor
from ..core.pipeline import embedding, prepared
from ..core.view.scene import Scene
from .cards import Region
from .dialogs import dialog
from .header import header, tabs
from .headline import headline_lines
from .layout import CARDS
from .lessons.tab import lesson_regions
from .notices import warnings_banner
from .sidebar import steps
from .tabs.clusters import cluster_regions
from .tabs.components import component_regions
from .tabs.heat_map import heat_map_regions
from .tabs.map import map_regions
from .tabs.new_rows import new_rows_line
from .tabs.table import table_regions

_FRAME = {
    "header": header,
    "data-title": lambda scene: steps.step_title(scene, 1, "data"),
    "drop-text": lambda scene: scene.t("steps.data.drop"),
    "step-data": steps.data_step,
    "step-columns": steps.columns_step,
    "step-prepare": steps.prepare_step,
    "step-reduce": steps.reduce_step,
    "step-cluster": steps.cluster_step,
    "tabs": tabs,
    "headline": headline_lines,
    "banner": warnings_banner,
    "new-rows": new_rows_line,
}
_TAB_CARDS = {
    "components": component_regions,
    "clusters": cluster_regions,
    "heat_map": heat_map_regions,
    "table": table_regions,
    "learn": lesson_regions,
}


def page_regions(scene: Scene, visitor: Visitor | None = None) -> dict[str, Region | None]:
    """None empties a slot. The map's slots are left as they are while another tab hides them."""
    regions: dict[str, Region | None] = {slot: Region(slot, partial(build, scene)) for slot, build in _FRAME.items()}
    regions |= {"dialog": Region("dialog", lambda: dialog(scene, visitor)), **dict.fromkeys(CARDS)}
    if scene.screen.tab == "map":
        return regions | map_regions(scene)
    cards = _TAB_CARDS[scene.screen.tab](scene)
    if scene.refuses(embedding if scene.screen.tab == "components" else prepared):
        cards = cards[:1]  # every card would give the same explanation
    return regions | dict(zip(CARDS[: len(cards)], cards, strict=True))
