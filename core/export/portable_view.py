"""How the charts are drawn, on its way to another file in a recipe."""

from collections.abc import Mapping
from typing import Any

from ..charts.parts.own_colours import cluster_key, name_key
from ..charts.parts.paper import Paper, drawing_on
from ..charts.registry import CHARTS
from ..recipe import with_edits
from ..view.scene import Scene
from ..view.state import View

# These are about one table's rows or one fit's coordinates. A title may well state its month or its finding.
_OF_ONE_RESULT: dict[str, Any] = {
    "moment": True,
    "viewpoints": True,
    "figures": {"__all__": {"title", "limits", "labelled", "moved", "highlight"}},
}
_KEYS_OF_ONE_RESULT = ("cluster:", "saved:", "axis:")


def portable_view(scene: Scene) -> dict[str, Any]:
    """What is kept under a cluster's rows goes under its name, which follows it to the next file."""
    view = scene.view
    has_keys = view.group_colours or view.group_order or any(edits.words for edits in view.figures.values())
    names = scene.cluster_names if has_keys else {}
    with drawing_on(Paper()):  # where every cluster has a key
        by_name = {cluster_key(scene, number): name_key(name) for number, name in names.items()}

    def lasting(by_key: Mapping[str, Any]) -> dict[str, Any]:
        renamed = {by_name.get(key, key): value for key, value in by_key.items()}
        return {key: value for key, value in renamed.items() if not key.startswith(_KEYS_OF_ONE_RESULT)}

    figures = {
        name: edits.model_copy(
            update={"words": lasting(edits.words), "labels": None if edits.labels == "chosen" else edits.labels}
        )
        for name, edits in view.figures.items()
    }
    order = tuple(lasting(dict.fromkeys(view.group_order)))
    changes = {"figures": figures, "group_colours": lasting(view.group_colours), "group_order": order}
    return _as_json(view.model_copy(update=changes))


def view_edits(carried: Mapping[str, Any]) -> dict[str, Any]:
    """By dotted path in the view, so that what a recipe says nothing of stays as it is."""
    edits = _as_json(View.model_validate(carried))
    figures = edits.pop("figures", {})
    return edits | {f"figures.{name}.{key}": value for name in figures for key, value in figures[name].items()}


def with_carried(view: View, carried: Mapping[str, Any]) -> View:
    return View.model_validate(with_edits(view.model_dump(mode="json"), view_edits(carried)))


def _as_json(view: View) -> dict[str, Any]:
    values = view.model_dump(mode="json", exclude_defaults=True, exclude=_OF_ONE_RESULT)
    figures = {name: edits for name, edits in values.pop("figures", {}).items() if edits and name in CHARTS}
    return values | {"figures": figures} if figures else values
