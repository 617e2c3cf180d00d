"""The buttons of the k-means board."""

import json
from typing import Any

from dash.development.base_component import Component

from ...core.lessons.kmeans_board import is_stuck, position
from ...core.view.scene import Scene
from ..widgets import button, div


def board_controls(scene: Scene) -> Component:
    t, move = scene.t, {"name": "move_centres"}
    # Only dimmed, since a click that is still on its way may have freed the board.
    stuck: dict[str, Any] = {"aria-disabled": json.dumps(is_stuck(scene))}
    label = t("lessons.board.update" if position(scene)[1] % 2 else "lessons.board.assign")
    buttons = [
        button(label, action=move, look="primary", repeats=True, id="board-move", **stuck),
        button(t("lessons.board.finish"), action=move | {"to_the_end": True}, id="board-finish", **stuck),
        button(t("lessons.board.random"), action={"name": "scatter_centres"}, repeats=True, id="board-random"),
        button(t("lessons.board.clear"), {"lesson.centres": None, "lesson.moves": 0}, id="board-clear"),
    ]
    return div(buttons, "line tight wrap")
