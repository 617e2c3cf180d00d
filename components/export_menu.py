from typing import Any

from .scene import Scene


def export_menu(scene: Scene) -> Any:
    return None


def save_chart_menu(scene: Scene) -> Any:
    return None
