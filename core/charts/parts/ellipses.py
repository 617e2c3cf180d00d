"""An outline around most of each group."""

import numpy as np

from ...base import Floats, Mask
from ...view.scene import Scene
from ...view.theme import NOISE_COLOUR
from .base import Json, line
from .colouring import Colouring

COVERED = 0.9
FEWEST_ROWS = 5


def ellipse_traces(scene: Scene, colours: Colouring, plane: Floats, kind: str, on_view: Mask) -> list[Json]:
    """Shaped by each group's covariance and sized by counting, so they cover their share of any distribution."""
    turn = np.linspace(0, 2 * np.pi, 73)
    traces = []
    for code, group in enumerate(colours.groups):
        members = plane[on_view & (colours.codes == code)]
        if len(members) < FEWEST_ROWS or group.colour == NOISE_COLOUR:
            continue
        centre = members.mean(axis=0)
        variances, directions = np.linalg.eigh(np.cov(members.T))
        spreads = np.sqrt(np.maximum(variances, max(1e-12 * variances.max(), 1e-300)))
        radius = np.quantile(np.hypot(*((members - centre) @ directions / spreads).T), COVERED, method="higher")
        x, y = (centre + (radius * spreads * np.column_stack([np.cos(turn), np.sin(turn)])) @ directions.T).T
        traces.append(line(scene.theme, x, y, group.colour, type=kind, mode="lines", showlegend=False))
    return traces
