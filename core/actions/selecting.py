"""The actions that select rows, and those that do something with a selection."""

from typing import Any

import numpy as np

from ..base import Ints, Mask, UserError, say
from ..base.marks import LONGEST_NAME
from ..base.rowset import RowSet
from ..charts.map import map_coordinates
from ..charts.parts.colouring import colouring, hidden_groups
from ..charts.parts.map_labels import label_column
from ..charts.parts.timeline import timeline
from ..charts.pinned import comparison_of, pinned_scene
from ..explain.row_order import row_order
from ..pipeline import clustering, prepared, table, table_identity
from ..view.scene import Scene
from ..view.state import Edits
from .finding import inside_polygon, rows_called
from .naming import holding_names


def _row_set(scene: Scene, rows: Ints | Mask) -> dict[str, Any] | None:
    chosen = np.zeros(scene[table].row_count, bool)
    chosen[rows] = True
    return RowSet.of(chosen, table_identity(scene.analysis)).as_json() if chosen.any() else None


def select_rows(scene: Scene, rows: list[int], add: bool = False) -> Edits:
    chosen = RowSet(rows=tuple(rows)).mask(scene[table].row_count, "")
    return {"selection": _row_set(scene, chosen ^ scene.selected_rows if add else chosen)}


def select_area(
    scene: Scene, corners: list[tuple[float, float]], on: str, add: bool = False, moment: str | None = None
) -> Edits:
    """All the rows in a lasso or box, also where only a sample is drawn, but none that the legend or the slider hides.

    `moment` is the picture's own, which runs ahead of the state while time plays.
    """
    if on == "pinned" and scene.state.pinned is None:
        return {}
    scene = scene if moment is None else scene.with_view(moment=moment)
    shown, signs = (pinned_scene(scene), comparison_of(scene).signs) if on == "pinned" else (scene, None)
    x, y = map_coordinates(shown, signs).T[:2]
    inside = inside_polygon(x, y, np.array(corners))
    if time := timeline(shown):
        inside &= time.on_view()
    if on != "pinned" and scene.screen.hidden:
        colours = colouring(scene)
        inside &= ~np.isin(colours.codes, hidden_groups(scene, colours))
    chosen = scene.selected_rows & add
    chosen[shown[prepared].rows[inside]] = True
    return {"selection": _row_set(scene, chosen)}


def select_ordered(scene: Scene, first: int, last: int, add: bool = False) -> Edits:
    """The rows at the places `first:last`, counted from the top of the heat map."""
    chosen = scene.selected_rows & add
    chosen[scene[prepared].rows[scene[row_order].rows[first:last]]] = True
    return {"selection": _row_set(scene, chosen)}


def select_cluster(scene: Scene, number: int) -> Edits:
    return {"selection": _row_set(scene, scene[prepared].rows[scene[clustering].labels == number]), "screen.tab": "map"}


def select_moved(scene: Scene) -> Edits:
    moved = None if scene.state.pinned is None else comparison_of(scene).moved
    return {} if moved is None else {"selection": _row_set(scene, moved)}


def find(scene: Scene, value: str) -> Edits:
    if not value.strip():
        return {}
    return {"selection": _row_set(scene, rows_called(scene[table], scene.recipe, value, label_column(scene)))}


def set_aside(scene: Scene, keep: bool) -> Edits:
    """Sets the selection aside, or with `keep` all the other rows."""
    if not scene.selected_rows.any():
        return {}
    before, identity, selected = scene.recipe.set_aside, table_identity(scene.analysis), scene.selected_rows
    rows = ~selected if keep else selected | before.mask(len(selected), identity)
    return {"recipe.set_aside": before.replaced(rows, identity), "selection": None, **holding_names(scene, rows)}


def _groups(scene: Scene) -> dict[str, Any]:
    return {name: rows.as_json() for name, rows in scene.recipe.groups.items()}


def _unused_name(text: str, taken: dict[str, Any]) -> str:
    name = wanted = text.strip()[:LONGEST_NAME]
    count = 1
    while name in taken:
        count += 1
        name = f"{wanted} ({count})"
    return name


def save_group(scene: Scene, value: str) -> Edits:
    """The selection stays, for whatever the user does with it next."""
    groups, rows = _groups(scene), scene.state.selection.as_json()
    if not value.strip() or groups.get(value.strip()) == rows:
        return {}
    if not scene.selected_rows.any():
        raise UserError(say("selection.nothing_to_save"))
    return {"recipe.groups": groups | {_unused_name(value, groups): rows}, "view.colour": "groups"}


def rename_group(scene: Scene, group: str, value: str) -> Edits:
    groups = _groups(scene)
    if value.strip() in ("", group):
        return {}
    renamed = _unused_name(value, groups)
    return {"recipe.groups": {renamed if name == group else name: rows for name, rows in groups.items()}}


def delete_group(scene: Scene, group: str, position: int, among: int) -> Edits:
    """By its place in the list if it has been renamed since that was drawn."""
    groups = _groups(scene)
    if group not in groups and len(groups) == among:
        group = list(groups)[position]
    return {"recipe.groups": {name: rows for name, rows in groups.items() if name != group} or None}


ON_WHAT_IS_SEEN = (select_rows, select_area, select_ordered, select_cluster, select_moved, find)
ON_THE_STATE = (set_aside, save_group, rename_group, delete_group)
