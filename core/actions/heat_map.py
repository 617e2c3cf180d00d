"""Selecting in the heat map."""

from ..base.rowset import RowSet
from ..explain.row_order import row_order
from ..pipeline import prepared, table_identity
from ..view.scene import Scene
from ..view.state import Edits


def select_ordered(scene: Scene, first: int, last: int, add: bool = False) -> Edits:
    """The rows at the places `first:last`, counted from the top."""
    chosen = scene.selected_rows & add
    chosen[scene[prepared].rows[scene[row_order].rows[first:last]]] = True
    return {"selection": RowSet.of(chosen, table_identity(scene.analysis)).as_json() if chosen.any() else None}


ON_WHAT_IS_SEEN = (select_ordered,)
