"""Components and clusters as pictures, where the columns are pixels."""

import numpy as np

from ..base import Floats, sample_rows
from ..explain.moments import group_moments
from ..explain.pixels import Pixels, pixels_of
from ..pipeline import clustering, embedding, prepared, table
from ..view.scene import Scene
from .parts.base import Drawing, Json, axis, binary, colour_scale, figure, plain, short

PER_LINE = 4
MOST_PICTURES = 12
EXAMPLES = 8


def _pixels(scene: Scene) -> Pixels:
    found = pixels_of(scene[table])
    assert found is not None
    return found


def mosaic(scene: Scene, lines: list[Floats], signed: bool, gap_above: float = 0.15) -> tuple[Json, float, float]:
    """Lines of square pictures as one figure, and the distance from one picture to the next, across and down."""
    theme, side = scene.theme, lines[0].shape[-1]
    across, down = side + max(1, side // 8), side + max(1, round(side * gap_above))
    sheet = np.full((len(lines) * down, max(map(len, lines)) * across), np.nan)
    for row, pictures in enumerate(lines):
        for column, picture in enumerate(pictures):
            sheet[(row + 1) * down - side : (row + 1) * down, column * across : column * across + side] = picture
    limit = float(np.nanmax(np.abs(sheet))) or 1.0
    trace = {
        "type": "heatmap",
        "z": binary(sheet) | {"shape": f"{sheet.shape[0]},{sheet.shape[1]}"},
        "colorscale": colour_scale(("#0072B2", theme.grid, "#D55E00") if signed else (theme.grid, theme.ink)),
        "zmin": -limit if signed else 0,
        "zmax": limit,
        "showscale": False,
        "hoverinfo": "skip",
    }
    bare = {"showgrid": False, "zeroline": False, "tickvals": [], "ticks": "", "constrain": "domain"}
    sides = {"xaxis": axis(theme, **bare), "yaxis": axis(theme, autorange="reversed", scaleanchor="x", **bare)}
    return figure(theme, [trace], **sides), across, down


def name_lines(drawn: Json, names: list[str], down: float, side: int) -> None:
    middles = [(row + 1) * down - (side + 1) / 2 for row in range(len(names))]
    drawn["layout"]["yaxis"] |= {"tickvals": middles, "ticktext": [plain(short(name, 16)) for name in names]}


def draw_component_images(scene: Scene) -> Drawing:
    fit, pixels = scene[embedding], _pixels(scene)
    assert fit.weights is not None
    pictures = pixels.of_features(scene[prepared].features, fit.weights[:MOST_PICTURES])
    signed = fit.signed_axes
    lines = [pictures[start : start + PER_LINE] for start in range(0, len(pictures), PER_LINE)]
    drawn, across, down = mosaic(scene, lines, signed, gap_above=0.4)
    drawn["layout"]["annotations"] = [
        {
            "text": plain(short(scene.component(number), 12)),
            "x": number % PER_LINE * across + (pixels.side - 1) / 2,
            "y": (number // PER_LINE + 1) * down - pixels.side - 0.5,
            "yanchor": "bottom",
            "showarrow": False,
        }
        for number in range(len(pictures))
    ]
    count = len(fit.weights)
    sentences = [scene.t("chart.component_images.signed" if signed else "chart.component_images.parts", n=count)]
    if len(pictures) < count:
        sentences.append(scene.t("chart.weights.first_only", n=len(pictures)))
    return Drawing(drawn, scene.sentences(sentences), 100 + 100 * len(lines))


def draw_cluster_images(scene: Scene) -> Drawing:
    found, rows, pixels = scene[clustering], scene[prepared].rows, _pixels(scene)
    means = np.nan_to_num(group_moments(pixels.columns, rows, found.labels, len(found.sizes) + 1).means)
    numbers = list(range(1, min(len(found.sizes), MOST_PICTURES) + 1)) or [0]
    lines = []
    for number in numbers:
        members = rows[found.labels == number]
        examples = pixels.of_rows(members[sample_rows(len(members), EXAMPLES, scene.recipe.seed)])
        lines.append(np.concatenate([means[number].reshape(1, pixels.side, pixels.side), examples]))
    drawn, across, down = mosaic(scene, lines, signed=False)
    middle = (pixels.side - 1) / 2
    name_lines(drawn, [scene.cluster(number) for number in numbers], down, pixels.side)
    heads = [scene.t("chart.cluster_images.mean"), scene.t("chart.cluster_images.examples")]
    drawn["layout"]["xaxis"] |= {
        "tickvals": [middle, middle + across * (1 + EXAMPLES) / 2],
        "ticktext": heads,
        "side": "top",
        "tickangle": 0,
    }
    return Drawing(drawn, scene.t("chart.cluster_images.sentence", n=EXAMPLES), 50 + 48 * len(numbers))
