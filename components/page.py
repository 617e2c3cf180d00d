"""The whole page from one scene: what goes in each slot."""

from functools import partial

from ..core.pipeline import prepared
from . import steps
from .cards import Region
from .clusters_tab import cluster_regions
from .components_tab import component_regions
from .dialogs import dialog
from .header import header, tabs
from .headline import headline
from .layout import CARDS
from .lessons.tab import lesson_regions
from .map_tab import map_regions
from .new_rows import new_rows_line
from .notices import warnings_banner
from .scene import Scene
from .table_tab import table_regions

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
    "headline": headline,
    "banner": warnings_banner,
    "new-rows": new_rows_line,
    "dialog": dialog,
}
_TAB_CARDS = {
    "components": component_regions,
    "clusters": cluster_regions,
    "table": table_regions,
    "learn": lesson_regions,
}


def page_regions(scene: Scene) -> dict[str, Region | None]:
    """None empties a slot. The map's slots are left as they are while another tab hides them."""
    regions: dict[str, Region | None] = {slot: Region(slot, partial(build, scene)) for slot, build in _FRAME.items()}
    regions |= dict.fromkeys(CARDS)
    if scene.screen.tab == "map":
        return regions | map_regions(scene)
    cards = _TAB_CARDS[scene.screen.tab](scene)
    if scene.ready(prepared) is None and not scene.waiting:
        cards = cards[:1]  # every card would give the same explanation
    return regions | dict(zip(CARDS[: len(cards)], cards, strict=True))
