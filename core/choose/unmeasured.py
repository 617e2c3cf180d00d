"""Columns that were not measured at some times, such as a change since the year before, or for some people."""

from collections.abc import Iterable

import numpy as np

from ..base import Floats, Mask, Message, say
from ..cluster.panel import PANEL_COLUMNS, is_time
from ..table import Column, Table

MOST_TIMES, FEWEST_ROWS = 100, 5
MOST_NUMBERS, APART = 60, 0.02


def unmeasured(
    columns: Iterable[Column], table: Table, used: Mask, share: float
) -> tuple[list[Column], Message] | None:
    """Those that whole times lack, in over this `share` of the rows, and what to say of them."""
    if not (gaps := {column: column.absent()[used] for column in columns if column.numbers is not None}):
        return None
    for time in [one for one in table.columns if one.role != "feature" and is_time(one)][:PANEL_COLUMNS]:
        levels, codes = time.levels[0], time.levels[1][used]
        if len(levels) > MOST_TIMES or codes.min() < 0:
            continue
        sizes = np.bincount(codes)
        blank = {one: (np.bincount(codes, its) == sizes) & (sizes >= FEWEST_ROWS) for one, its in gaps.items()}
        if found := [one for one in blank if sizes[blank[one]].sum() > share * len(codes)]:
            times = [levels[at] for at in np.flatnonzero(np.any([blank[one] for one in found], axis=0))]
            return found, say("prepare.unmeasured", names=[one.name for one in found], time=time.name, times=times)
    return None


def not_asked(categories: Iterable[Column], table: Table, used: Mask) -> tuple[list[Column], Message] | None:
    """Those that are blank at one end of some number and nowhere else, as employment is for children."""
    numbers = {one.name: one.numbers for one in table.columns if one.role == "feature" and one.numbers is not None}
    found: dict[Column, str] = {}
    for column in categories if len(numbers) <= MOST_NUMBERS else ():
        blank = column.absent()[used]
        if name := next((name for name in numbers if _parts(numbers[name][used], blank)), None):
            found[column] = name
    if not found:
        return None
    return list(found), say("prepare.not_asked", names=[one.name for one in found], by=[*dict.fromkeys(found.values())])


def _parts(values: Floats, blank: Mask) -> bool:
    if not np.isfinite(values).all():
        return False
    (low, high), (other_low, other_high) = (np.quantile(values[rows], [APART, 1 - APART]) for rows in (blank, ~blank))
    return bool(high < other_low or other_high < low)
