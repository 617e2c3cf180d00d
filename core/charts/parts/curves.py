"""Components as curves, where the columns are points along a scale, such as a spectrum's wavelengths."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...base import Floats
from ...pipeline import embedding, prepared
from ...view.scene import Scene
from ...view.theme import PALETTE
from .base import Json, axis, figure, line, plain

FEWEST_COLUMNS = 31  # fewer all fit in the grid of numbers
LEAST_SHARE = 0.9  # of the features; spectra often come with a few measured properties
MOST_CURVES = 4
ROUGHEST = 0.1  # the variance of the steps between neighbouring loadings, over that of the loadings; 2 for noise
NUMBER = re.compile(r"\d+(?:\.\d+)?")

Spectrum = dict[int, float]  # by feature, its place along the scale


def spectrum_of(scene: Scene) -> Spectrum | None:
    """The features whose names differ only in a number, if they are most, are in order, and neighbours load alike.

    The last tells wavelengths or years from numbered genes or questions.
    """
    names, loadings = scene[prepared].features, scene[embedding].loadings
    if len(names) < FEWEST_COLUMNS or loadings is None:
        return None
    series: dict[str, Spectrum] = defaultdict(dict)
    for feature, name in enumerate(names):
        if number := NUMBER.search(name):
            series[name[: number.start()] + name[number.end() :]][feature] = float(number[0])
    spectrum = max(series.values(), key=len, default={})
    if len(spectrum) < max(FEWEST_COLUMNS, LEAST_SHARE * len(names)):
        return None
    steps, first = np.diff(list(spectrum.values())), loadings[0, list(spectrum)]
    in_order = (steps > 0).all() or (steps < 0).all()
    return spectrum if in_order and np.diff(first).var() < ROUGHEST * first.var() else None


def curves(
    scene: Scene,
    spectrum: Spectrum,
    values: Floats,
    components: Sequence[int],
    shares: bool = False,
    small: bool = False,
) -> Json:
    """`values` is components by features."""
    theme, traces = scene.theme, []
    places, values = list(spectrum.values()), values[:, list(spectrum)]
    hover = ".2%" if shares else ".3f"  # among so many columns, each has little weight
    for j, colour in zip(components, PALETTE, strict=False):
        name = plain(scene.component_code(j) if small else scene.component(j))
        traces.append(line(theme, places, values[j], colour, f"{name} %{{y:{hover}}}", name=name, mode="lines"))
    xaxis = axis(theme, scene.t("chart.weights.along"), zeroline=False)
    yaxis = axis(theme, tickformat="~%" if shares else "")
    return figure(theme, traces, xaxis=xaxis, yaxis=yaxis, showlegend=True, hovermode="x")
