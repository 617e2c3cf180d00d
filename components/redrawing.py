"""The slots that differ from what the browser has. assets/redraw.js is the other end."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import orjson
from pydantic import BaseModel

from ..core.analysis import Pending
from ..core.base import UserError, say
from ..core.view.scene import Scene
from .cards import Region, card, error_card
from .widgets import div

log = logging.getLogger(__name__)

LONG_BYTES = 2_000


def _fingerprint(text: bytes) -> str:
    return hashlib.blake2b(text, digest_size=8).hexdigest()


class Drawn(BaseModel):
    """What one slot shows."""

    name: str = ""
    mark: str = _fingerprint(b"null")
    holds: list[str] = []  # keys of the long values in its figures, which the browser keeps
    final: str = ""  # a seal on the state and the mark, where no result that was still to come can change it


@dataclass
class Redrawing:
    """`slots` and `values` gather, as JSON, what brings the browser from `drawn` up to date."""

    scene: Scene
    drawn: dict[str, Drawn]
    slots: dict[str, bytes] = field(default_factory=dict)
    values: dict[str, bytes] = field(default_factory=dict)
    current: list[str] = field(default_factory=list)  # the slots that show this scene
    dimmed: list[str] = field(default_factory=list)  # those that wait for a result

    def __post_init__(self) -> None:
        self._held = {key for shown in self.drawn.values() for key in shown.holds}
        self._state = self.scene.state.model_dump_json()

    def _seal(self, mark: str) -> str:
        return _fingerprint(f"{mark}{self._state}".encode())

    def is_final(self, slot: str) -> bool:
        """Whether drawing it again would give what the browser has."""
        shown = self.drawn.get(slot)
        return shown is not None and shown.final == self._seal(shown.mark)

    def fill(self, regions: Mapping[str, Region | None]) -> None:
        for slot, region in regions.items():
            self._fill(slot, region or Region("", lambda: None))

    def _fill(self, slot: str, region: Region) -> None:
        scene, shown = self.scene, self.drawn.get(slot) or Drawn()
        name = f"{scene.analysis.dataset.id}/{region.name}"
        faulty = False
        try:
            text, values = _serialised(region.build())
        except Pending as pending:
            scene.wait_for(pending)
            self.dimmed.append(slot)
            if shown.name == name:
                return
            text, values = _serialised(
                card(region.title, div(scene.t("page.not_ready"), "card-message"), look="placeholder")
            )
        except UserError as error:
            text, values = _serialised(error_card(scene, region.title, error))
        except Exception:  # one faulty chart must not take the page with it
            log.exception("Drawing %s failed", region.name)
            faulty = True
            text, values = _serialised(error_card(scene, region.title, UserError(say("page.fault"))))
        self.current.append(slot)
        mark = _fingerprint(text)
        # The scene remembers what it lacks, so a slot can go without a result that an earlier one asked for.
        final = "" if faulty or scene.waiting else self._seal(mark)
        self.drawn[slot] = Drawn(name=name, mark=mark, holds=list(values), final=final)
        if mark != shown.mark:
            self.slots[slot] = text
            self.values |= {key: value for key, value in values.items() if key not in self._held}


def _lifted(values: dict[str, bytes], value: Any) -> Any:
    if isinstance(value, dict) and "bdata" not in value:
        return {name: _lifted(values, part) for name, part in value.items()}
    if len(text := orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)) < LONG_BYTES:
        return value
    values[key := _fingerprint(text)] = text
    return {"$held": key}


def _serialised(content: Any) -> tuple[bytes, dict[str, bytes]]:
    """The content with a key in place of each long value of a trace or an image, and those values by key."""
    values: dict[str, bytes] = {}
    lifted = partial(_lifted, values)

    def plain_component(part: Any) -> dict[str, Any]:
        plain = part.to_plotly_json()
        props = plain["props"]
        if figure := props.get("figure"):
            images = {"images": [*map(lifted, figure["layout"].get("images", []))]}
            props["figure"] = {"data": [*map(lifted, figure["data"])], "layout": figure["layout"] | images}
        return plain

    return orjson.dumps(content, default=plain_component, option=orjson.OPT_SERIALIZE_NUMPY), values
