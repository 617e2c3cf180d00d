"""A grid of numbers, shaded, with its colour key."""

from numpy.typing import ArrayLike

from ...view.theme import Theme
from .base import NUMBERS, Json, heat_map, plain

KEY_PIXELS = 120


def keyed_cells(
    theme: Theme, shades: ArrayLike, texts: list[list[str]], limit: float, title: str, **key: object
) -> Json:
    small = {"size": 11 * theme.scale}
    bar = {"thickness": 10 * theme.scale, "outlinewidth": 0, "tickfont": small, "y": 1, "yanchor": "top", "ypad": 0}
    bar |= {"lenmode": "pixels", "len": KEY_PIXELS * theme.scale, "x": 1, "nticks": 5}
    bar["title"] = {"text": plain(title), "side": "right", "font": small}
    return heat_map(theme, shades, texts, limit, showscale=True, colorbar=bar | NUMBERS | key)
