"""What a click means where that takes the data to work out. Each action returns edits to the browser's state."""

from collections.abc import Callable
from typing import Any

from ..base.marks import Marks
from ..lessons.script import open_lesson
from ..view.state import Edits, State
from . import coding, kmeans_board, naming, selecting, setting, shaping

# These point at something drawn, such as an area or a cluster's number, so they run on the result that was drawn.
_ON_WHAT_IS_SEEN = (*selecting.ON_WHAT_IS_SEEN, *naming.ON_WHAT_IS_SEEN)
_ON_THE_STATE = (
    *selecting.ON_THE_STATE,
    *naming.ON_THE_STATE,
    *setting.ON_THE_STATE,
    *coding.ON_THE_STATE,
    *shaping.ON_THE_STATE,
    *kmeans_board.ON_THE_STATE,
    open_lesson,
)
ACTIONS: dict[str, Callable[..., Edits]] = {action.__name__: action for action in (*_ON_WHAT_IS_SEEN, *_ON_THE_STATE)}


def acted_on(name: str, now: State, seen: State | None) -> State | None:
    """The state that an action runs on; None if it was meant for a table that is no longer open."""
    if seen is None or ACTIONS[name] is open_lesson:
        return now
    if seen.dataset != now.dataset:
        return None
    if ACTIONS[name] not in _ON_WHAT_IS_SEEN:
        return now
    settings = {key: value for key, value in seen.recipe.items() if key not in Marks.model_fields}
    marks: dict[str, Any] = {key: value for key, value in now.recipe.items() if key in Marks.model_fields}
    return now.model_copy(update={"recipe": settings | marks, "view": seen.view, "pinned": seen.pinned})
