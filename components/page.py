"""The whole page from one scene, as the slots that differ from what the browser has."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import orjson

from ..core.analysis import Pending
from ..core.messages import say
from ..core.notices import UserError
from ..core.pipeline import prepared
from . import steps
from .cards import Region, card, error_card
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
from .widgets import div

log = logging.getLogger(__name__)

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


_NOT_PROPS = {"_prop_names", "_valid_wildcard_attributes", "available_properties", "available_wildcard_properties"}


def _plain_component(part: Any) -> dict[str, Any]:
    """What `to_plotly_json` gives, without its search through every prop that the component could have had."""
    props = {name: value for name, value in vars(part).items() if name not in _NOT_PROPS}
    return {"props": props, "type": part._type, "namespace": part._namespace}


@dataclass
class Redrawing:
    """`drawn` has, by slot, the name and fingerprint of what the browser shows; `changes` brings it up to date."""

    scene: Scene
    drawn: dict[str, list[str]]
    changes: dict[str, Any] = field(default_factory=dict)
    dimmed: list[str] = field(default_factory=list)

    def fill(self, regions: Mapping[str, Region | None]) -> None:
        for slot, region in regions.items():
            self._fill(slot, region or Region("", lambda: None))

    def _fill(self, slot: str, region: Region) -> None:
        scene = self.scene
        name = f"{scene.analysis.dataset.id}/{region.name}"
        try:
            content = region.build()
        except Pending as pending:
            scene.wait_for(pending)
            self.dimmed.append(slot)
            if self.drawn.get(slot, [""])[0] == name:
                return
            content = card(region.title, div(scene.t("page.not_ready"), "card-message"), look="placeholder")
        except UserError as error:
            content = error_card(scene, region.title, error)
        except Exception:  # one faulty chart must not take the page with it
            log.exception("Drawing %s failed", region.name)
            content = error_card(scene, region.title, UserError(say("page.fault")))
        text = orjson.dumps(content, default=_plain_component, option=orjson.OPT_SERIALIZE_NUMPY)
        mark = [name, hashlib.blake2b(text, digest_size=8).hexdigest()]
        if self.drawn.get(slot, ["", _EMPTY])[1] != mark[1]:
            self.changes[slot] = orjson.loads(text)  # plain values, which Dash need not walk again
        self.drawn[slot] = mark


_EMPTY = hashlib.blake2b(b"null", digest_size=8).hexdigest()
