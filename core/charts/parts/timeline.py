"""The moments that the map can be moved through, and the tables that ask for it."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ...base import Ints, Mask
from ...pipeline import prepared, table
from ...table import Column, Table
from ...view.scene import Scene
from .colouring import chosen_column
from .ordering import ordered_levels

MOST_MOMENTS = 240  # more values than this are taken several at a time
LONGEST_DECIMAL = 9  # in the name of a moment
PANEL_ROWS, PANEL_COLUMNS = 6_000, 8  # how much of a table is searched for a panel
_TIME = re.compile(
    r"(?<![a-z])(year|yr|date|time|period|quarter|month|week|day|wave|visit|round|season|jahr|année|año)s?(?![a-z])"
    r"|^年$|年度|年次|年月|西暦|調査年|時点|時間軸|日付|期間",
    re.IGNORECASE,
)
_PANELS: WeakKeyDictionary[Table, tuple[str, str] | None] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Timeline:
    title: str
    values: list[str]  # by step, the first value in it, which is how the view names a moment
    spans: list[tuple[str, str]]  # by step, its first and last value as they are written
    ranks: Ints  # of each analysed row's value among all the values; -1 where it has none
    steps: Ints  # of each analysed row, likewise
    now: int | None  # None shows every step

    def on_view(self) -> Mask:
        return np.ones(len(self.steps), bool) if self.now is None else self.steps == self.now

    def name(self, scene: Scene, step: int) -> str:
        first, last = self.spans[step]
        return first if first == last else scene.t("map.range", low=first, high=last)

    def stops(self) -> list[int]:
        """The steps that have rows, and the one on view."""
        counts = np.bincount(self.steps + 1, minlength=len(self.values) + 1)[1:]
        return [step for step, count in enumerate(counts) if count or step == self.now]


def timeline(scene: Scene) -> Timeline | None:
    column = chosen_column(scene, scene.view.time)
    if column is None or column.absent().all():
        return None
    levels, ranks = ordered_levels(column)
    ranks, at_a_time = ranks[scene[prepared].rows], -(-len(levels) // MOST_MOMENTS)
    values = levels[::at_a_time]
    lasts = [levels[min(first + at_a_time, len(levels)) - 1] for first in range(0, len(levels), at_a_time)]

    def written(level: str) -> str:
        is_long_decimal = column.cells is None and "." in level and len(level) > LONGEST_DECIMAL
        return f"{float(level):.{LONGEST_DECIMAL - 2}g}" if is_long_decimal else scene.word(level)

    spans = [(written(first), written(last)) for first, last in zip(values, lasts, strict=True)]
    now = values.index(scene.view.moment) if scene.view.moment in values else None
    return Timeline(scene.word(column.name), values, spans, ranks, ranks // at_a_time, now)


def panel_columns(scene: Scene) -> tuple[str, str] | None:
    """Who and when, if the table has a row for each of several things at each of several times."""
    if (whole := scene[table]) not in _PANELS:
        _PANELS[whole] = _panel(whole)
    return _PANELS[whole]


def dated_names(scene: Scene, positions: Ints) -> list[str]:
    """The names of analysed rows. In a panel each comes again at every time, so the time is added."""
    names, panel = scene.row_names(positions), panel_columns(scene)
    if panel is None:
        return names
    times = scene[table].by_name[panel[1]].texts(scene[prepared].rows[positions])
    return [name if time == name else f"{name} {time}" for name, time in zip(names, times, strict=True)]


def _panel(whole: Table) -> tuple[str, str] | None:
    rows = np.arange(min(whole.row_count, PANEL_ROWS))
    times = [column for column in whole.columns if column.kind == "date" or _TIME.search(column.name)][:PANEL_COLUMNS]
    if not times:
        return None
    others = [column for column in whole.columns if column.role != "feature" and column not in times]
    things = sorted(others, key=lambda column: (column.role != "label", column.kind == "number"))[:PANEL_COLUMNS]
    codes: dict[Column, Ints] = {
        column: np.unique(column.texts(rows), return_inverse=True)[1] for column in (*things, *times)
    }
    for thing in things:
        for time in times:
            sizes = codes[thing].max() + 1, codes[time].max() + 1
            pairs = len(np.unique(codes[thing] * sizes[1] + codes[time]))
            once_each, mostly_filled = pairs >= 0.95 * len(rows), pairs >= 0.4 * sizes[0] * sizes[1]
            if once_each and mostly_filled and min(sizes) > 1 and 1.5 * max(sizes) <= len(rows):
                return thing.name, time.name
    return None
