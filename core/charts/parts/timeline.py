"""The moments that the map can be moved through."""

from dataclasses import dataclass

import numpy as np

from ...base import Ints, Mask
from ...choose.roles import telling_names
from ...pipeline import prepared, table
from ...view.scene import Scene
from .colouring import chosen_column
from .ordering import ordered_levels

MOST_MOMENTS = 240  # more values than this are taken several at a time
LONGEST_DECIMAL = 9  # in the name of a moment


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
    if column is None or len(column.levels[0]) < 2:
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


def dated_names(scene: Scene, positions: Ints) -> list[str]:
    """The names of analysed rows, with their times in a panel."""
    return telling_names(scene[table], scene.recipe, scene[prepared].rows[positions])
