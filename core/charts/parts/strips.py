"""The strips beside the heat map, which say what each line's rows are: their cluster, group or any column."""

from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from ...base import Floats, Ints
from ...base.messages import number_text
from ...choose.roles import columns_with
from ...pipeline import table
from ...shape.shaped import shaped
from ...view.scene import Scene
from ...view.theme import VIRIDIS
from .base import Json, plain, short
from .colouring import COLUMN, MOST_GROUPS, Colouring, Group, colour_choice, colouring
from .keys import key_entry

MOST_STRIPS = 6
USUAL_COLUMNS = 2


def strip_choices(scene: Scene) -> list[str]:
    """Those of the user's that still exist; else the clusters, saved groups and group columns, joined first."""
    wanted = scene.view.strips
    if wanted is None:
        joined = {scene.recipe.rename.get(name, name) for join in shaped(scene[table]).joins for name in join.added}
        columns = sorted(columns_with("group", scene[table], scene.recipe), key=lambda one: one.name not in joined)
        names = (COLUMN + one.name for one in columns if len(one.levels[0]) <= MOST_GROUPS)
        wanted = ("cluster", "groups", *islice(names, USUAL_COLUMNS))
    return [one for one in dict.fromkeys(wanted) if colour_choice(scene.with_view(colour=one)) == one][:MOST_STRIPS]


def strip_colourings(scene: Scene) -> list[Colouring]:
    """The clusters, or else whatever colours the map, keep their colours. The rest take others."""
    choices, on_map, found, taken = strip_choices(scene), colour_choice(scene), {}, set[str]()
    for choice in sorted(choices, key=lambda one: (one != "cluster", one != on_map)):
        colours = colouring(scene.with_view(colour=choice), taken)
        if not choice.startswith(COLUMN):
            colours = replace(colours, title=scene.t(f"page.colour.{choice}"))
        if colours.values is None:
            taken |= {group.colour for group in colours.groups}
        found[choice] = colours if colours.values is None else _in_classes(colours, colours.values)
    return [found[choice] for choice in choices]


def _in_classes(colours: Colouring, values: Floats) -> Colouring:
    """Numbers in classes of about equal counts, so that every strip has the same kind of key."""
    known = np.isfinite(values)
    steps = np.arange(len(VIRIDIS)) / len(VIRIDIS)
    lows = np.unique(np.quantile(values[known], steps, method="lower")) if known.any() else np.empty(0)
    codes = np.where(known, np.searchsorted(lows, values, side="right") - 1, len(lows))
    digits = next((n for n in range(3, 15) if len({number_text(low, n) for low in lows}) == len(lows)), 15)
    shades = np.linspace(0, len(VIRIDIS) - 1, len(lows)).round().astype(int)
    groups = []
    for code, (low, shade) in enumerate(zip(lows, shades, strict=True)):
        ends = dict.fromkeys(number_text(end, digits) for end in (low, values[codes == code].max()))
        groups.append(Group(" – ".join(ends), VIRIDIS[shade]))
    return Colouring(colours.title, [*groups, colours.groups[-1]], codes)


def line_shares(codes: Ints, groups: int, lines: Ints) -> Floats:
    """Lines by groups. `codes` are in the order of the lines."""
    sizes = np.diff(lines)
    cells = np.repeat(np.arange(len(sizes)) * groups, sizes) + codes
    return np.bincount(cells, minlength=len(sizes) * groups).reshape(-1, groups) / sizes[:, None]


def strip_traces(colours: Colouring, shares: Floats, left: float, width: float, key: str) -> list[Json]:
    """A line of mixed rows is divided among its groups, as the commonest alone would hide the rare ones."""
    ends = left + width * np.column_stack([np.zeros(len(shares)), shares.cumsum(axis=1)])
    traces: list[Json] = []
    for code in np.flatnonzero(shares.any(axis=0)):
        group, x, y, top = colours.groups[code], [], [], -0.5
        for (start, end), run in groupby(ends[:, code : code + 2].round(4).tolist()):
            bottom = top + len(list(run))
            if end > start:
                x += [start, end, end, start, start, None]
                y += [top, top, bottom, bottom, top, None]
            top = bottom
        area = {"mode": "none", "fill": "toself", "fillcolor": group.colour, "hoveron": "fills", "hoverinfo": "text"}
        traces += [
            {"type": "scatter", "x": x, "y": y, "text": plain(group.name), "showlegend": False, **area},
            key_entry(group) | {"legendgroup": key, "legendgrouptitle": {"text": plain(short(colours.title, 20))}},
        ]
    return traces
