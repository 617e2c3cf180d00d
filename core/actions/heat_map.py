"""Selecting in the heat map, and setting how many columns it shows."""

import unicodedata

from ..base import UserError, say
from ..base.rowset import RowSet
from ..explain.row_order import row_order
from ..pipeline import prepared, table_identity
from ..view.scene import Scene
from ..view.state import MOST_HEAT_COLUMNS, Edits


def select_ordered(scene: Scene, first: int, last: int, add: bool = False) -> Edits:
    """The rows at the places `first:last`, counted from the top."""
    chosen = scene.selected_rows & add
    chosen[scene[prepared].rows[scene[row_order].rows[first:last]]] = True
    return {"selection": RowSet.of(chosen, table_identity(scene.analysis)).as_json() if chosen.any() else None}


def count_heat_columns(_: Scene, value: str) -> Edits:
    typed = unicodedata.normalize("NFKC", value).strip()
    if typed and not (typed.isdecimal() and 1 <= float(typed) <= MOST_HEAT_COLUMNS):
        raise UserError(say("heat_map.bad_count", most=MOST_HEAT_COLUMNS))
    return {"view.heat_columns": int(typed) if typed else None}


ON_WHAT_IS_SEEN = (select_ordered,)
ON_THE_STATE = (count_heat_columns,)
