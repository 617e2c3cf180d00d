"""Playing on the k-means board as it is now, so that every click counts however slow the answers."""

import numpy as np

from ..lessons.kmeans_board import MOST_CENTRES, MOST_MOVES, is_stuck, position
from ..lessons.plane import plane
from ..view.scene import Scene
from ..view.state import Edits


def place_centre(scene: Scene, x: float, y: float) -> Edits:
    start, moves = position(scene)
    if not scene.state.lesson or moves or len(start) == MOST_CENTRES or [x, y] in start.tolist():
        return {}
    return {"lesson.centres": [*start.tolist(), [x, y]]}


def scatter_centres(scene: Scene) -> Edits:
    if not scene.state.lesson:
        return {}
    points, random = plane(scene)[0], np.random.default_rng(abs(hash(position(scene)[0].tobytes())))
    return {"lesson.centres": random.choice(points, 4, replace=len(points) < 4).round(2).tolist(), "lesson.moves": 0}


def move_centres(scene: Scene, to_the_end: bool = False) -> Edits:
    return {} if is_stuck(scene) else {"lesson.moves": MOST_MOVES if to_the_end else position(scene)[1] + 1}


ON_THE_STATE = (place_centre, scatter_centres, move_centres)
