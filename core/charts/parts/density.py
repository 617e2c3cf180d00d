"""A crowd of points as an image of all of them, under a sample that can be hovered."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor

from ...base import Floats, Ints, Mask
from ...view.scene import Scene
from ...view.theme import VIRIDIS
from .base import Json
from .colouring import Colouring
from .points import shading_range
from .thinning import Range, cells, thin

SAMPLE_POINTS = 1_000  # few enough for SVG: starting WebGL takes longer than all the rest
PIXELS = 400
ROWS_A_PIXEL = 0.6  # with fewer, the shading would be a faint speckle
SMALL_GROUP = 0.02
STRATA = 16


@dataclass(frozen=True, eq=False)
class Crowd:
    shown: Ints
    image: Json | None  # None once zooming has left few enough to draw them all
    in_view: int


def crowd(
    scene: Scene,
    colours: Colouring,
    x: Floats,
    y: Floats,
    visible: Mask,
    window: tuple[Range, Range] | None,
    at_most: int,
    sample: int,
) -> Crowd:
    if window:
        (left, right), (bottom, top) = window
        visible = visible & (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
    rows = np.flatnonzero(visible)
    if len(rows) < len(x):
        x, y = x[rows], y[rows]
    if len(rows) <= at_most:
        return Crowd(rows, None, len(rows))
    ranges = (float(x.min()), float(x.max())), (float(y.min()), float(y.max()))
    side = min(PIXELS, int(np.sqrt(len(rows) / ROWS_A_PIXEL)))
    pixels, codes = cells(x, y, *ranges, side, side), colours.codes[rows]
    selected = None if scene.selected is None else scene.selected[rows]
    down, across = np.divmod(np.arange(side**2, dtype=np.int32), side)
    blocks = down * STRATA // side * STRATA + across * STRATA // side
    # A share for each large group in each block would draw walls along their borders.
    small = np.bincount(codes) < SMALL_GROUP * len(rows)
    kinds = (small * np.arange(1, len(small) + 1))[codes]
    strata = (blocks[pixels] * (len(small) + 1) + kinds) * 2 + (0 if selected is None else selected)
    shown = rows[thin(strata, sample, scene.recipe.seed)]
    return Crowd(shown, _image(_pixel_colours(colours, rows, pixels, selected, side), *ranges), len(rows))


def _pixel_colours(colours: Colouring, rows: Ints, pixels: Ints, selected: Mask | None, side: int) -> np.ndarray:
    """Red, green, blue and opacity: the mean colour of each pixel's rows, more opaque the more there are."""
    group_count = len(colours.groups)
    by_group = np.bincount(pixels * group_count + colours.codes[rows], minlength=side**2 * group_count)
    by_group = by_group.reshape(-1, group_count).astype(np.float32)
    counts = by_group.sum(axis=1)
    rgb = by_group @ np.array([ImageColor.getrgb(group.colour) for group in colours.groups], np.float32)
    rgb = rgb / np.maximum(counts, 1)[:, None]
    if colours.values is not None:
        sums = np.bincount(pixels, np.nan_to_num(colours.values[rows], posinf=0, neginf=0), side**2)
        valued, steps = by_group[:, 0] > 0, np.linspace(*shading_range(colours.values), len(VIRIDIS))
        for channel, levels in enumerate(zip(*map(ImageColor.getrgb, VIRIDIS), strict=True)):
            rgb[valued, channel] = np.interp(sums[valued] / by_group[valued, 0], steps, levels)
    rgb[counts == 0] = 255  # a PDF viewer blends even clear pixels into their neighbours
    opacity = (counts > 0) * (40 + 215 * np.log1p(counts) / np.log1p(counts.max()))
    if selected is not None:
        opacity *= np.where(np.bincount(pixels[selected], minlength=side**2), 1, 0.2)
    return np.column_stack([rgb, opacity]).astype(np.uint8).reshape(side, side, 4)


def png_address(pixels: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _image(pixels: np.ndarray, x_range: Range, y_range: Range) -> Json:
    place = {"x": x_range[0], "y": y_range[1], "sizex": x_range[1] - x_range[0], "sizey": y_range[1] - y_range[0]}
    return {"source": png_address(pixels), "xref": "x", "yref": "y", "sizing": "stretch", "layer": "below", **place}
