"""Components as curves, where the columns are points along a scale, such as a spectrum's wavelengths."""

import re
from collections.abc import Sequence

import numpy as np

from ...base import Floats
from ...pipeline import embedding, prepared
from ...view.scene import Scene
from ...view.theme import PALETTE
from .base import Json, axis, figure, line, plain

FEWEST_COLUMNS = 31  # fewer all fit in the grid of numbers
MOST_CURVES = 4
ROUGHEST = 0.1  # the variance of the steps between neighbouring loadings, over that of the loadings; 2 for noise
NUMBER = re.compile(r"\d+(?:\.\d+)?")


def spectrum_places(scene: Scene) -> list[float] | None:
    """The numbers in the columns' names, if only those differ, they are in order, and neighbours load alike.

    The last tells wavelengths or years from numbered genes or questions.
    """
    names, loadings = scene[prepared].features, scene[embedding].loadings
    if len(names) < FEWEST_COLUMNS or loadings is None or np.diff(loadings[0]).var() >= ROUGHEST * loadings[0].var():
        return None
    found = [number for name in names if (number := NUMBER.search(name))]
    if len(found) < len(names) or len({NUMBER.sub("", name, count=1) for name in names}) > 1:
        return None
    places = [float(number[0]) for number in found]
    steps = np.diff(places)
    return places if (steps > 0).all() or (steps < 0).all() else None


def curves(
    scene: Scene,
    places: list[float],
    values: Floats,
    components: Sequence[int],
    shares: bool = False,
    small: bool = False,
) -> Json:
    """`values` is components by features."""
    theme, traces = scene.theme, []
    hover = ".2%" if shares else ".3f"  # among so many columns, each has little weight
    for j, colour in zip(components, PALETTE, strict=False):
        name = plain(scene.component_code(j) if small else scene.component(j))
        traces.append(line(theme, places, values[j], colour, f"{name} %{{y:{hover}}}", name=name, mode="lines"))
    xaxis = axis(theme, scene.t("chart.weights.along"), zeroline=False)
    yaxis = axis(theme, tickformat="~%" if shares else "")
    return figure(theme, traces, xaxis=xaxis, yaxis=yaxis, showlegend=True, hovermode="x")
