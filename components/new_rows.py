from typing import Any

from .scene import Scene


def new_rows_line(scene: Scene) -> Any:
    return None
