"""The parts of the browser's state that the server keeps for an upload or a link, and how long it keeps them."""

import time
from collections.abc import Mapping
from typing import Any

from ..base import Message, say
from ..recipe import parse_leniently, stamped, upgraded
from .state import State, opening

SHARED = {"recipe", "view", "selection", "pinned"}
KEPT = SHARED | {"new_rows"}
_UNITS = (("days", 24 * 3600), ("hours", 3600), ("minutes", 60))


def snapshot(state: State, parts: set[str]) -> dict[str, Any]:
    kept = state.model_dump(mode="json", include=parts, exclude_defaults=True)
    return kept | {"recipe": stamped(state.recipe)}  # an empty one too, since the defaults differ by format


def in_todays_format(kept: Mapping[str, Any]) -> dict[str, Any]:
    """Nothing is kept for an upload that has yet to be opened."""
    return {**kept, "recipe": upgraded(kept.get("recipe", {}))} if kept else {}


def linked(state: State) -> dict[str, Any]:
    """What a link carries. Never the analysis that the sender put by for a lesson."""
    lesson = state.lesson and state.lesson.model_copy(update={"own": {}})
    tab = {} if state.screen.tab == "map" else {"tab": state.screen.tab}  # as in links made without one
    return snapshot(state.model_copy(update={"lesson": lesson}), SHARED | {"new_rows", "lesson"}) | tab


def joined_digests(kept: Mapping[str, Any]) -> set[str]:
    """Of the second files that its recipe and its pinned one use."""
    recipes = (parse_leniently(kept.get(part) or {})[0] for part in ("recipe", "pinned"))
    return {asked.digest for recipe in recipes for asked in recipe.join}


def reopening(dataset_id: str, kept: Mapping[str, Any]) -> dict[str, Any]:
    """The state edits that open a table as it was."""
    recipe = in_todays_format(kept).get("recipe", {})
    recipe.pop("version", None)  # only what is stored carries one
    return (
        opening(dataset_id) | {part: kept[part] for part in KEPT & set(kept)} | {"recipe": recipe, "screen.tab": "map"}
    )


def span(moment: float) -> Message:
    """How far a moment is from now, which needs no time zone."""
    seconds = abs(moment - time.time())
    unit, length = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return say(f"hosting.span.{unit}", n=max(1, round(seconds / length)))


def ago(moment: float) -> Message:
    return say("hosting.span.just_now") if time.time() - moment < 60 else say("hosting.span.ago", span=span(moment))
