"""k-means one move at a time, from centres that the user places."""

import numpy as np

from ..base import Floats, Ints
from ..charts.parts.base import Drawing, figure, line
from ..charts.parts.colouring import Colouring, Group, cluster_group
from ..cluster.method import NOISE
from ..pipeline import clustering
from ..view.scene import Scene
from ..view.state import Lesson
from .plane import plane, plane_traces

MOST_CENTRES = 10
MOST_MOVES = 200


def play(points: Floats, start: Floats, moves: int) -> tuple[list[Floats], Ints | None, bool]:
    """Odd moves assign, even moves update. Returns the centres' path, the assignment, and whether it has settled."""
    path, groups = [start], None
    for move in range(min(moves, MOST_MOVES)):
        if move % 2 and groups is not None:
            path.append(
                np.array([points[groups == j].mean(axis=0) if j in groups else old for j, old in enumerate(path[-1])])
            )
            continue
        before, groups = groups, np.linalg.norm(points[:, None] - path[-1], axis=2).argmin(axis=1)
        if np.array_equal(before, groups):  # type: ignore[arg-type]
            return path, groups, True
    return path, groups, False


def position(scene: Scene) -> tuple[Floats, int]:
    place = scene.state.lesson or Lesson()
    return np.array(place.centres[:MOST_CENTRES]).reshape(-1, 2), place.moves if place.centres else 0


def is_stuck(scene: Scene) -> bool:
    start, moves = position(scene)
    return not len(start) or play(plane(scene)[0], start, moves)[2]


def draw_board(scene: Scene) -> Drawing:
    (points, axes), (start, moves), theme = plane(scene), position(scene), scene.theme
    path, groups, settled = play(points, start, moves)
    teams = [cluster_group(scene, number + 1) for number in range(len(start))]
    colours = Colouring("", [Group("", cluster_group(scene, NOISE).colour)], np.zeros(len(points), int))
    if groups is not None:
        colours = Colouring("", teams, groups)
    traces = plane_traces(scene, colours, hoverinfo="skip", hovertemplate=None)
    for team, (x, y) in zip(teams, np.transpose(path, (1, 2, 0)), strict=True):
        star = {
            "symbol": "star",
            "size": 22 * theme.scale,
            "color": team.colour,
            "line": {"color": theme.ink, "width": 2},
        }
        traces += [
            line(theme, x, y, theme.ink),
            line(theme, x[-1:], y[-1:], team.colour, mode="markers", marker=star),
        ]
    if groups is None:
        sentence = scene.t("lessons.board.placing", n=len(start))
    else:
        inertia, best = float(np.sum((points - path[-1][groups]) ** 2)), scene.analysis.get(clustering)
        key = "settled" if settled else "assigned" if moves % 2 else "updated"
        against = (
            scene.t("lessons.board.best", k=len(best.sizes), inertia=best.inertia)
            if settled and best and best.inertia
            else None
        )
        sentence = scene.sentences([scene.t(f"lessons.board.{key}", inertia=inertia), against])
    return Drawing(figure(theme, traces, meta={"place": {"action": "place_centre"}}, **axes), sentence)
