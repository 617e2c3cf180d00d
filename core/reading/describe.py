"""How a table was read, for people and for scripts."""

from typing import Any

import numpy as np

from ..messages import Message, say
from ..table import Column, Table

ENCODINGS: dict[str, Message] = {"utf-8": say("reading.encodings.utf-8")}


def describe_reading(table: Table) -> Message:
    return say("reading.size", rows=table.row_count, columns=len(table.columns))


def inspection(table: Table) -> dict[str, Any]:
    """What `dimlens inspect` prints."""
    return {
        "rows": table.row_count,
        "set_aside_rows": len(table.total_rows),
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "role": column.role,
                "count": int((~column.absent()).sum()),
                "sum": _sum(column),
            }
            for column in table.columns
        ],
    }


def _sum(column: Column) -> float | None:
    """None where there is no finite sum, which JSON could not hold."""
    if column.numbers is None:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(np.nansum(column.numbers))
    return total if np.isfinite(total) else None
