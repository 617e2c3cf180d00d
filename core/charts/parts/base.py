"""What the charts share. Figures are plain dictionaries: validating them takes longer than the analysis does."""

import base64
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from os.path import commonprefix
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...view.theme import FONT, Theme
from .paper import on_paper

Json = dict[str, Any]

CONFIG: Any = {
    "showSendToCloud": False,  # plotly.js otherwise offers a button that uploads the data
    "displaylogo": False,
    "displayModeBar": False,
    "showTips": False,
    "showAxisDragHandles": False,
    "showAxisRangeEntryBoxes": False,
}
LEGEND_ABOVE = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "itemsizing": "constant",
    "bgcolor": "rgba(0,0,0,0)",
}
NUMBERS = {"exponentformat": "power", "minexponent": 5}  # Plotly would write 0.0005 as 500μ
IN_A_SENTENCE = 80  # the width for a name there, as a sentence wraps
PROSE, PROSE_ON_PAPER = 140, 60  # widths: past the first a text is no name
LEAST_STEM, LONGEST_STEM = 8, 300  # characters
LEAST_COLUMN = 6  # characters of its name before a category's answer


@dataclass(frozen=True)
class Drawing:
    figure: Json
    sentence: str
    height: int = 300  # in pixels at normal size, where the card does not decide it
    narrow: bool = False  # it would be stretched by a card as wide as the page


def plain(text: str) -> str:
    """Text that Plotly shows as it is, whatever tags or templates it holds."""
    return (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("%", "&#37;").replace("$", "&#36;")
    )


def _is_wide(sign: str) -> bool:
    return unicodedata.east_asian_width(sign) in "WF"


def short(text: str, width: int = 24) -> str:
    """One line of at most `width` half-width characters. The middle goes, as long names often differ at the end.

    Words stay whole where that leaves enough of the start. A saved figure has all of it, unless it is prose.
    """
    text = " ".join(text.split())
    if on_paper():
        if len(text) + sum(map(_is_wide, text[:PROSE])) <= PROSE:
            return text
        width = PROSE_ON_PAPER
    if 2 * len(text) <= width or (text.isascii() and len(text) <= width):
        return text
    widths = np.array([1 + _is_wide(sign) for sign in text])
    if widths.sum() <= width:
        return text
    column, sign, level = text.rpartition("=")
    if column and (room := width - int(widths[len(column) :].sum())) >= LEAST_COLUMN:  # a category keeps its answer
        return f"{short(column, room)}{sign}{level}"
    if column and " " not in column and width > LEAST_COLUMN:
        return f"…{sign}{short(level, width - 2)}"
    head = int(np.count_nonzero(widths.cumsum() <= 0.6 * width))
    tail = int(np.count_nonzero(widths[::-1].cumsum() <= 0.4 * width - 1))
    if re.fullmatch("[ぁ-ん。？]+", text[len(text) - tail :]):  # a Japanese sentence ends in grammar alone
        return f"{text[: np.count_nonzero(widths.cumsum() <= 0.8 * width)]}…"
    last_words = text[-tail - 1 :].partition(" ")[2]
    room = head + tail - len(last_words)
    first_words = text[: room + 1].rpartition(" ")[0]
    drops_a_number = text[len(first_words) : len(text) - len(last_words)].strip().isdigit()
    drops_its_end = not last_words and len(text) < 2 * width  # of a short name, where the difference often lies
    if widths.max() == 1 and 2 * len(first_words) >= room and not (drops_a_number or drops_its_end):
        return f"{first_words}…{last_words}"
    number = re.search(r"[0-9]+$", text[: len(text) - tail])
    if number and text[len(text) - tail :][:1].isdigit() and 2 * len(number[0]) <= head:  # 180 must not read as 0
        head, tail = head - len(number[0]), tail + len(number[0])
    return f"{text[:head]}…{text[len(text) - tail :]}"


def short_names(names: Sequence[str], width: int) -> list[str]:
    """The names of one chart. Words that most begin with go first, and those that would look alike get more room."""
    cut = [short(name, width) for name in names]
    if on_paper() or not any("…" in name for name in cut):
        return cut
    if stem := _shared_stem(names):
        names = [f"…{rest}" if name.startswith(stem) and (rest := name[len(stem) :]) else name for name in names]
        cut = [short(name, width) for name in names]
    for wider in (width * 4 // 3, 2 * width):
        meanings = Counter(brief for brief, _ in set(zip(cut, names, strict=True)))
        cut = [short(name, wider) if meanings[brief] > 1 else brief for brief, name in zip(cut, names, strict=True)]
    return cut


def _shared_stem(names: Sequence[str]) -> str:
    """The words that over half of the names begin with, as the questions of a survey's grid do."""
    ordered = sorted(set(names))
    majorities = zip(ordered, ordered[max(1, len(ordered) // 2) :], strict=False)
    stems = [re.sub(r"[^\W_]*$", "", commonprefix(ends)[:LONGEST_STEM]) for ends in majorities]  # noqa: RUF071
    return min((stem for stem in stems if len(stem) >= LEAST_STEM), key=len, default="")


def binary(values: ArrayLike, dtype: str = "f4") -> Json:
    array = np.asarray(values)
    if dtype == "f4" and len(known := array[np.isfinite(array)]):
        size = np.abs(known).max()
        dtype = "f4" if 1e-30 < size < 1e30 and np.ptp(known) > 1e-3 * size else "f8"
    return {"dtype": dtype, "bdata": base64.b64encode(array.astype(f"<{dtype}").tobytes()).decode()}


def axis(theme: Theme, title: str = "", /, **settings: Any) -> Json:
    return {
        "title": {"text": plain(title), "standoff": 6, "font": {"size": 12.5 * theme.scale}},
        "ticklabelstandoff": 6 if theme.projector else 3,
        "gridcolor": theme.grid,
        "zerolinecolor": theme.faint,
        "automargin": True,
        "ticklabeloverflow": "allow",  # checking costs a layout for each label
        "fixedrange": True,
        **NUMBERS,
        **settings,
    }


def named_axis(theme: Theme, names: Sequence[str], title: str = "", width: int = 24, **settings: Any) -> Json:
    """Names at 0, 1, 2 and so on. Plotly's category axes would merge equal names and parse numeric ones."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [*map(plain, short_names(names, width))]}
    return axis(theme, title, **{"showgrid": False, "zeroline": False, "ticks": "", **ticks, **settings})


def figure(theme: Theme, traces: list[Json], **layout: Any) -> Json:
    font = {"family": FONT, "size": 12 * theme.scale, "color": theme.ink}
    return {
        "data": traces,
        "layout": {
            "font": font,
            "paper_bgcolor": theme.paper,
            "plot_bgcolor": theme.paper,
            "showlegend": False,
            "legend": LEGEND_ABOVE,
            "hoverlabel": {"font": font, "bgcolor": theme.paper, "align": "left"},
            "hovermode": "closest",
            "dragmode": False,
            **layout,
            "margin": _margins(theme, layout) | layout.get("margin", {}),
        },
    }


def _margins(theme: Theme, layout: Json) -> Json:
    """Room for the usual titles and legend. Plotly widens a margin that is too narrow, but only by drawing twice."""
    titled = {side: bool(layout.get(side, {}).get("title", {}).get("text")) for side in ("xaxis", "yaxis", "yaxis2")}
    legend_above = layout.get("showlegend") and layout.get("legend", LEGEND_ABOVE).get("orientation") == "h"
    sizes = {
        "l": 62 if titled["yaxis"] else 46 if titled["xaxis"] else 10,
        "r": 56 if titled["yaxis2"] else 14,
        "t": 18 + 26 / theme.scale if legend_above else 8,  # its padding does not grow with the type
        "b": 46 if titled["xaxis"] and layout["xaxis"].get("side") != "top" else 10,
    }
    return {side: round(size * theme.scale) for side, size in sizes.items()}


def line(theme: Theme, x: ArrayLike, y: ArrayLike, colour: str, hover: str = "", /, **settings: Any) -> Json:
    """`hover` is a Plotly template, so any user text in it must be `plain` already."""
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": np.asarray(x).tolist(),
        "y": np.asarray(y).tolist(),
        "line": {"color": colour, "width": 2 * theme.scale},
        "marker": {"color": colour, "size": 6 * theme.scale},
        **({"hovertemplate": f"{hover}<extra></extra>"} if hover else {"hoverinfo": "skip"}),
        **settings,
    }


def rule(theme: Theme, along: str, at: float, colour: str, text: str = "", **settings: Any) -> Json:
    """A dashed line across the plot where the axis `along` has the value `at`."""
    across = "y" if along == "x" else "x"
    shape = {f"{along}0": at, f"{along}1": at, f"{across}0": 0, f"{across}1": 1, f"{across}ref": f"{across} domain"}
    if text:
        shape["label"] = {"text": plain(text), "textposition": "start", "yanchor": "bottom", "font": {"color": colour}}
    return {
        "type": "line",
        "line": {"color": colour, "width": 1.5 * theme.scale, "dash": "5px,4px"},
        **shape,
        **settings,
    }


def colour_scale(colours: Sequence[str]) -> list[list[Any]]:
    return [[step / (len(colours) - 1), colour] for step, colour in enumerate(colours)]


def pick(path: str, along: str, values: Sequence[Any], edges: Sequence[float] | None = None) -> Json:
    """Layout `meta` by which a click sets the recipe's `path`. `edges` part the values along the axis, rising."""
    if edges is None:
        edges = [(low + high) / 2 for low, high in pairwise(values)]
    return {"pick": {"path": f"recipe.{path}", "axis": along, "values": list(values), "edges": list(edges)}}


def heat_map(theme: Theme, shades: ArrayLike, texts: list[list[str]], limit: float, **settings: Any) -> Json:
    """Cells with their numbers written in them, on a scale pale enough for the theme's ink."""
    return {
        "type": "heatmap",
        "z": np.asarray(shades).tolist(),
        "text": texts,
        "texttemplate": "%{text}",
        "textfont": {"color": theme.ink},  # with no size, numbers shrink to fit their cells
        "colorscale": colour_scale(theme.diverging),
        "zmin": -limit,
        "zmax": limit,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
        **settings,
    }
