"""An axis of names that cannot overlap, at whatever size the chart is drawn."""

from collections.abc import Sequence
from typing import Any

from ...view.theme import Theme
from .base import Json, axis, plain, short_names


def name_keys(count: int) -> list[str]:
    """What a trace calls the places of a `thinning_axis`."""
    return [f"n{place}" for place in range(count)]


def thinning_axis(theme: Theme, names: Sequence[str], size: float, width: int = 24, **settings: Any) -> Json:
    """Names at 0, 1, 2 and so on, of which Plotly writes every second or third where there is no room for all.

    It does that only for categories, which would merge equal names; so those are keys, with the names as aliases.
    """
    keys = name_keys(len(names))
    aliases = dict(zip(keys, map(plain, short_names(names, width)), strict=True))
    bare = {"showgrid": False, "zeroline": False, "ticks": "", "tickfont": {"size": size}}
    return axis(theme, type="category", categoryarray=keys, labelalias=aliases, **bare | settings)


def axis_holder(**axes: str) -> Json:
    """An axis without a trace is not drawn."""
    return {"type": "scatter", "x": [None], "y": [None], "showlegend": False, "hoverinfo": "skip", **axes}
