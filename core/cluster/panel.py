"""Tables with a row for each of several things at each of several times, whose rows are not independent."""

import re
from weakref import WeakKeyDictionary

import numpy as np

from ..base import Floats, Ints, sample_rows
from ..space import Points, coordinates
from ..table import Column, Table
from .separation import draw_sample, fewest_members, has_groups, row_limit

DRAWS = 3
PANEL_ROWS, PANEL_COLUMNS = 6_000, 8  # how much of a table is searched for a panel
_TIME = re.compile(
    r"(?<![a-z])(year|yr|date|time|period|quarter|month|week|day|wave|visit|round|season|semester|jahr|année|año)s?(?![a-z])"
    r"|^(school.?)?term$|^年$|年度|年次|年月|西暦|調査年|時点|時間軸|日付|期間",
    re.IGNORECASE,
)
_PANELS: WeakKeyDictionary[Table, tuple[str, str] | None] = WeakKeyDictionary()


def panel_columns(whole: Table) -> tuple[str, str] | None:
    """Who and when, if the table is a panel."""
    if whole not in _PANELS:
        _PANELS[whole] = _panel(whole)
    return _PANELS[whole]


def panel_things(whole: Table, rows: Ints, points: Points, seed: int) -> Ints | None:
    """Which thing each of these rows is of, if the table is a panel in which a thing's rows make a clump."""
    if (panel := panel_columns(whole)) is None:
        return None
    things = whole.by_name[panel[0]].levels[1][rows] + 1
    return things if _are_alike(coordinates(points), things, seed) else None


def most_kinds(things: Ints) -> int:
    """The most clusters that could each be a group of these things."""
    count = len(np.unique(things))
    return max(2, count // fewest_members(count))


def gaps_need_repeats(points: Floats, labels: Ints, things: Ints, seed: int) -> bool:
    """Whether one row of each thing shows no sign of the clusters. A thing's own rows make a clump in any panel."""
    random, without = np.random.default_rng(seed), 0
    for _ in range(DRAWS):
        order = random.permutation(len(things))
        rows = order[np.unique(things[order], return_index=True)[1]]
        drawn = points[rows], labels[rows], seed
        without += draw_sample(*drawn).testable and not has_groups(*drawn)
    return without > DRAWS / 2


def _are_alike(points: Floats, things: Ints, seed: int) -> bool:
    """Whether two rows of one thing lie under half as far apart, in squares, as any two rows."""
    order = np.argsort(things, kind="stable")
    pairs = np.flatnonzero(np.diff(things[order]) == 0)
    pairs = pairs[sample_rows(len(pairs), row_limit(points), seed)]
    first, second = points[order[pairs]], points[order[pairs + 1]]
    return len(pairs) > 0 and bool(((first - second) ** 2).mean() < first.var(axis=0).mean())


def is_time(column: Column) -> bool:
    return column.kind == "date" or bool(_TIME.search(column.name))


def _panel(whole: Table) -> tuple[str, str] | None:
    rows = np.arange(min(whole.row_count, PANEL_ROWS))
    times = list(filter(is_time, whole.columns))[:PANEL_COLUMNS]
    if not times:
        return None
    others = [one for one in whole.columns if one.role != "feature" and not one.restates and one not in times]
    others.sort(key=lambda column: (column.role != "label", column.kind == "number"))
    ids = [column for column in others[PANEL_COLUMNS:] if column.role == "ignored"]  # behind many categories
    things = others[:PANEL_COLUMNS] + ids[:PANEL_COLUMNS]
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
