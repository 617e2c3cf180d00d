"""Lines that connect the rows which agree in one column, in the order of another."""

from dataclasses import dataclass

import numpy as np

from ...base import Floats, Ints, Mask, sample_rows
from ...pipeline import prepared
from ...view.scene import Scene
from .base import Json, binary
from .colouring import Colouring, chosen_column
from .paper import on_paper
from .timeline import MOST_MOMENTS, Timeline

ONE_PATH = "all"
MOST_PATHS = 250
MOST_CORNERS = 20_000
FEW_PATHS = 15  # which can be drawn boldly


@dataclass(frozen=True, eq=False)
class Paths:
    """The arrays but `rows` are over the corners, path by path and in order."""

    rows: Ints  # the analysed rows that the paths pass
    places: Floats
    owners: Ints
    steps: Ints
    after_gap: Mask
    groups: Ints  # that of all the path's rows in the colouring, or -1
    selected: Mask  # whether any row of the path is
    sentence: str


def path_owners(scene: Scene) -> Ints | None:
    """The path of each analysed row; -1 where it has none."""
    rows = scene[prepared].rows
    if column := chosen_column(scene, scene.view.path):
        return column.levels[1][rows]
    return np.zeros(len(rows), np.int32) if scene.view.path == ONE_PATH else None


def last_rows(owners: Ints, time: Timeline | None, rows: Ints) -> Ints:
    """Among `rows`, the last of each path."""
    backward = (rows if time is None else rows[np.argsort(time.ranks[rows], kind="stable")])[::-1]
    return backward[np.unique(owners[backward], return_index=True)[1]]


def find_paths(scene: Scene, places: Floats, colours: Colouring, time: Timeline | None, unhidden: Mask) -> Paths | None:
    if (owners := path_owners(scene)) is None:
        return None
    ranks = np.arange(len(owners)) if time is None else time.ranks
    steps = ranks * MOST_MOMENTS // len(ranks) if time is None else time.steps
    usable = unhidden & (owners >= 0) & (ranks >= 0)
    possible = np.flatnonzero(np.bincount(owners[usable]) > 1)
    wanted = possible[:0] if scene.selected is None else np.intersect1d(owners[scene.selected], possible)
    drawn = np.union1d(*(some[sample_rows(len(some), MOST_PATHS, scene.recipe.seed)] for some in (wanted, possible)))
    rows = np.flatnonzero(usable & np.isin(owners, drawn))

    # Rows that tie share a corner, at their mean. Where there would be too many corners, so do those of a step.
    along = (ranks if len(rows) <= MOST_CORNERS else steps)[rows]
    keys = owners[rows].astype(np.int64) * (along.max(initial=0) + 1) + along
    _, firsts, corner_of, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    corners = np.column_stack([np.bincount(corner_of, values) / sizes for values in places[rows].T])
    corner_owners, corner_steps = owners[rows[firsts]], steps[rows[firsts]]

    goes_on = np.diff(corner_owners, prepend=-1) == 0
    after_gap = goes_on & (np.diff(np.searchsorted(np.unique(corner_steps), corner_steps), prepend=0) > 1)
    # Where each path keeps times of its own, skipping another's is no gap.
    after_gap &= time is not None and 2 * after_gap.sum() <= goes_on.sum()
    group_of = np.full(owners.max() + 1, -1)
    group_of[owners[rows]] = colours.codes[rows]
    group_of[owners[rows[group_of[owners[rows]] != colours.codes[rows]]]] = -1
    groups = group_of[corner_owners] if colours.values is None else np.full(len(corners), -1)

    t = scene.t
    sentences = [
        _what_connects(scene, time) if goes_on.any() else t("map.paths.nothing"),
        t("map.paths.sampled", shown=len(drawn), n=len(possible)) if len(drawn) < len(possible) else None,
        t("map.paths.select_one") if len(drawn) < len(possible) and not on_paper() else None,
        t("map.paths.ties" if len(rows) <= MOST_CORNERS else "map.paths.averaged")
        if len(corners) < len(rows) and goes_on.any()
        else None,
        t("map.paths.gaps") if after_gap.any() else None,
    ]
    selected = np.isin(corner_owners, wanted)
    return Paths(rows, corners, corner_owners, corner_steps, after_gap, groups, selected, scene.sentences(sentences))


def _what_connects(scene: Scene, time: Timeline | None) -> str:
    order = scene.t("map.paths.in_file_order")
    if time and (stops := time.stops()):
        order = scene.t(
            "map.paths.in_order", time=time.title, first=time.spans[stops[0]][0], last=time.spans[stops[-1]][1]
        )
    if column := chosen_column(scene, scene.view.path):
        return scene.t("map.paths.each", name=scene.word(column.name), order=order)
    return scene.t("map.paths.one", order=order)


def path_traces(scene: Scene, paths: Paths, colours: Colouring, until: int | None, filmed: bool = False) -> list[Json]:
    """As far as the step `until`. With no such end they have arrowheads, unless they are `filmed`."""
    theme, solid = scene.theme, paths.places.shape[1] == 3
    few = len(np.unique(paths.owners)) <= FEW_PATHS
    goes_on = np.diff(paths.owners, prepend=-1) == 0
    is_last = np.diff(paths.owners, append=-1) != 0
    moves = (
        np.abs(np.diff(paths.places, axis=0, prepend=paths.places[:1])) > 1e-9 * np.abs(paths.places).max(initial=0)
    ).any(axis=1)
    reached = np.ones(len(goes_on), bool) if until is None else paths.steps <= until
    traces = []
    for selected, code in sorted(set(zip(paths.selected.tolist(), paths.groups.tolist(), strict=True))):
        own = reached & (paths.selected == selected) & (paths.groups == code)
        colour = colours.groups[code].colour if code >= 0 else theme.ink
        width = theme.scale * (2.5 if selected else 1.5 if few else 1) * (2 if solid else 1)
        opacity = 1 if selected else 0.12 if scene.selected is not None else 0.7 if few else 0.45
        look: Json = {"type": "scatter3d" if solid else "scatter", "mode": "lines", "opacity": opacity}
        look |= {"hoverinfo": "skip", "showlegend": False, "line": {"color": colour, "width": width}}
        corners = np.flatnonzero(own)
        corners = np.insert(corners, np.flatnonzero((paths.after_gap | ~goes_on)[corners]), -1)
        strokes: list[tuple[Ints, Ints, Json]] = [(corners, corners, {})]
        gaps, ends = np.flatnonzero(own & paths.after_gap), np.flatnonzero(own & is_last & goes_on & moves)
        strokes.append((_legs(gaps), gaps.repeat(3), {"line": {"color": colour, "width": width, "dash": "dot"}}))
        if until is None and not (filmed or solid):
            sizes = [0, 0, 6 * theme.scale + 3 * width] * len(ends)
            head = {"symbol": "arrow", "angleref": "previous", "size": sizes, "color": colour, "line": {"width": 0}}
            heads = {"mode": "markers", "marker": head | {"opacity": 1, "standoff": 3}, "opacity": min(1, 2 * opacity)}
            strokes.append((_legs(ends), ends.repeat(3), heads))
        for through, timed_by, settings in strokes:
            if len(through):
                places = np.where(through[:, None] < 0, np.nan, paths.places[through])
                trace = look | dict(zip("xyz", map(binary, places.T), strict=False)) | settings
                since = np.where(through < 0, -1, paths.steps[timed_by])
                traces.append(trace | {"since": binary(since, "i2")} if filmed else trace)
    return traces


def _legs(ends: Ints) -> Ints:
    """For each of these corners a break in the line, the corner before it, and itself."""
    return np.column_stack([np.full(len(ends), -1), ends - 1, ends]).ravel()
