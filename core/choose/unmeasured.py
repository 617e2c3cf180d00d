"""Columns that were not measured at some times, such as a change since the year before."""

from collections.abc import Iterable

import numpy as np

from ..base import Mask, Message, say
from ..cluster.panel import PANEL_COLUMNS, is_time
from ..table import Column, Table

MOST_TIMES, FEWEST_ROWS = 100, 5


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
