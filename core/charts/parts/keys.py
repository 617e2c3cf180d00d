"""Legends that only explain colours, in charts whose traces are not a group each."""

from .base import Json, plain, short
from .colouring import Group

MOST_KEYS = 8  # above a small chart
STILL_LEGEND = {"itemclick": False, "itemdoubleclick": False, "itemsizing": "constant"}


def key_entry(group: Group) -> Json:
    square = {"mode": "markers", "marker": {"symbol": "square", "color": group.colour}, "hoverinfo": "skip"}
    return {"type": "scatter", "x": [None], "y": [None], "name": plain(short(group.name, 20)), **square}
