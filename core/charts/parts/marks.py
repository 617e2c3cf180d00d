"""The shape and the size of each row's point, where a column sets them, and their keys."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...base import Floats, Ints
from ...base.messages import number_text
from ...pipeline import prepared
from ...table import Column
from ...view.scene import Scene
from ...view.theme import SYMBOLS
from .base import Json, plain, short
from .colouring import Colouring, chosen_column, colour_choice, commonest_levels
from .ordering import ordered_levels
from .paper import on_paper

SIZE_KEY_HEIGHT = 52
NO_VALUE, SMALLEST, LARGEST = 2.5, 5.0, 28.0  # diameters in pixels


@dataclass(frozen=True, eq=False)
class Shapes:
    title: str
    names: list[str]
    symbols: list[str]
    codes: Ints  # over the analysed rows


@dataclass(frozen=True, eq=False)
class Sizes:
    title: str
    diameters: Floats  # over the analysed rows
    key: list[tuple[str, float]]  # some values, with their diameters


@dataclass(frozen=True)
class Marks:
    shapes: Shapes | None = None
    sizes: Sizes | None = None


def point_marks(scene: Scene, colours: Colouring, at_once: float) -> Marks:
    """`at_once` is about how many rows are on view."""
    shape, size = chosen_column(scene, scene.view.shape), chosen_column(scene, scene.view.size)
    if scene.view.shape == colour_choice(scene) and colours.values is None:
        shape = None  # each colour has a shape of its own already
    return Marks(_shapes(scene, shape) if shape else None, _sizes(scene, size, at_once) if size else None)


def _shapes(scene: Scene, column: Column) -> Shapes:
    """The eye tells few shapes apart, so many numbers go by quarters, and many names by the commonest."""
    numbers = column.numbers
    known = np.empty(0) if numbers is None else numbers[np.isfinite(numbers)]
    if numbers is not None and len(np.unique(known)) > len(SYMBOLS):
        edges = np.unique(np.quantile(known, np.linspace(0, 1, 5), method="lower"))
        names = [scene.t("map.range", low=_number(low), high=_number(high)) for low, high in pairwise(edges)]
        codes = np.where(np.isnan(numbers), len(names) + 1, np.searchsorted(edges[1:-1], numbers))
    else:
        levels, codes = commonest_levels(column, len(SYMBOLS) - (len(column.levels[0]) > len(SYMBOLS)))
        names = [scene.word(level) for level in levels]
    symbols = [*SYMBOLS[: len(names)], SYMBOLS[-1], "x"]
    names += [scene.t("chart.others"), scene.t("chart.missing")]
    return Shapes(scene.column_title(column), names, symbols, codes[scene[prepared].rows])


def _number(value: float) -> str:
    return number_text(value, 4)


def _sizes(scene: Scene, column: Column, at_once: float) -> Sizes:
    """Area grows evenly from the lowest value to the highest, which suits negative ones too. Text goes by its order."""
    rows, levels = scene[prepared].rows, None
    if column.numbers is None:
        levels, ranks = ordered_levels(column)
        values = np.where(ranks < 0, np.nan, ranks)[rows]
    else:
        values = column.numbers[rows]
    known = np.isfinite(values)
    low, high = (values[known].min(), values[known].max()) if known.any() else (0.0, 0.0)
    largest = np.interp(np.log10(at_once + 1), [2, 2.6, 3.3], [LARGEST, 17, 12])

    def diameter(of: Floats) -> Floats:
        return scene.theme.scale * np.sqrt(np.interp(of, [low, high], [SMALLEST**2, largest**2]))

    between = low + (high - low) / 3
    between = round(between) if (values[known] % 1 == 0).all() and high - low < 100 else float(f"{between:.2g}")
    shown = np.unique([low, np.clip(between, low, high), high] if known.any() else [])
    names = [_number(value) if levels is None else scene.word(levels[int(value)]) for value in shown.tolist()]
    key = list(zip(names, diameter(shown).tolist(), strict=True))
    if not known.all():
        key.append((scene.t("chart.missing"), NO_VALUE * scene.theme.scale))
    return Sizes(scene.column_title(column), np.where(known, diameter(values), NO_VALUE * scene.theme.scale), key)


def legend_entry(name: str, marker: Json, dimensions: int, **settings: object) -> Json:
    """A trace that is only in the legend."""
    kind, nowhere = "scatter3d" if dimensions == 3 else "scatter", {letter: [None] for letter in "xyz"[:dimensions]}
    return {"type": kind, "mode": "markers", "name": plain(name), "marker": marker, "showlegend": True} | (
        nowhere | settings
    )


def shape_key(scene: Scene, shapes: Shapes, dimensions: int) -> list[Json]:
    """On paper they go under a heading. The page's legend cannot be in sections, as it hides rows by `legendgroup`."""
    entries = []
    for code in np.flatnonzero(np.bincount(shapes.codes)):
        name, title = short(shapes.names[code], 20), short(shapes.title, 16)
        marker = {"color": scene.theme.ink, "symbol": shapes.symbols[code]}
        section = {"legendgroup": "shapes", "legendgrouptitle": {"text": plain(title)}} if on_paper() else {}
        name = name if section else scene.t("chart.named", code=title, name=name)
        entries.append(legend_entry(name, marker, dimensions, meta={"key": True}, **section))
    return entries


def size_key(scene: Scene, sizes: Sizes, below: float) -> tuple[list[Json], list[Json]]:
    """Shapes and annotations for a strip `below` pixels under the plot. Plotly's legend would shrink large circles."""
    theme, corner = scene.theme, {"xref": "paper", "yref": "paper", "name": "size key"}
    words = corner | {"x": 0, "y": 0, "xanchor": "left", "yanchor": "middle", "showarrow": False}
    title = plain(scene.t("chart.named", code=scene.t("map.size"), name=short(sizes.title, 40)))
    circles, texts = [], [words | {"text": title, "yshift": -below - 8 * theme.scale}]
    left, middle = 0.0, -below - 34 * theme.scale
    for whole_name, diameter in sizes.key:
        name = short(whole_name, 16)
        box = {"x0": left, "x1": left + diameter, "y0": middle - diameter / 2, "y1": middle + diameter / 2}
        pinned = {"xsizemode": "pixel", "ysizemode": "pixel", "xanchor": 0, "yanchor": 0}
        circles.append({"type": "circle", "line": {"color": theme.ink, "width": 1}} | corner | pinned | box)
        texts.append(words | {"text": plain(name), "xshift": left + diameter + 2, "yshift": middle})
        left += diameter + theme.scale * (20 + sum(7 if sign.isascii() else 12 for sign in name))
    return circles, texts
