"""The parts of the browser's state that the server keeps for an upload or a link, and how long it keeps them."""

import time
from collections.abc import Mapping
from typing import Any

from ..core.messages import Message, say
from .state import State, opening

SHARED = {"recipe", "view", "selection", "pinned"}
KEPT = SHARED | {"new_rows"}
_UNITS = (("days", 24 * 3600), ("hours", 3600), ("minutes", 60))


def snapshot(state: State, parts: set[str]) -> dict[str, Any]:
    return state.model_dump(mode="json", include=parts, exclude_defaults=True)


def reopening(dataset_id: str, kept: Mapping[str, Any]) -> dict[str, Any]:
    """The state edits that open a table as it was."""
    return opening(dataset_id) | {"recipe": {}, "screen.tab": "map"} | {part: kept[part] for part in KEPT & set(kept)}


def span(moment: float) -> Message:
    """How far a moment is from now, which needs no time zone."""
    seconds = abs(moment - time.time())
    unit, length = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return say(f"hosting.span.{unit}", n=max(1, round(seconds / length)))


def ago(moment: float) -> Message:
    return say("hosting.span.just_now") if time.time() - moment < 60 else say("hosting.span.ago", span=span(moment))
