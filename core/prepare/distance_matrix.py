"""Recognising a table of distances: whole, or either triangle with or without its diagonal."""

from dataclasses import dataclass

import numpy as np

from ..base import Floats, sample_rows
from ..table import Column, Table

FEWEST_OBJECTS = 3
ROWS_LOOKED_AT = 200
NEARLY_SYMMETRIC = 0.1  # of the cells' size, by which the halves may differ in all


@dataclass(frozen=True, eq=False)
class DistanceMatrix:
    names: list[str]  # by row of the table
    columns: list[Column | None]  # each row's own; a triangle may lack one

    def cells(self, rows: np.ndarray) -> Floats:
        """Among some of the rows. A half that is all blank or all zero is filled from the other."""
        blank = np.full(len(self.names), np.nan)
        owns = (self.columns[row] for row in rows)
        cells = np.array([(blank if own is None or own.numbers is None else own.numbers)[rows] for own in owns]).T
        below = np.tri(len(rows), k=-1, dtype=bool)
        for half in (cells, cells.T):
            if not np.nan_to_num(half[below]).any():
                half[below] = half.T[below]
        return np.where(np.isnan(cells), cells.T, cells)


def distance_matrix(table: Table) -> DistanceMatrix | None:
    """Rows that are named as the columns are may be less than symmetric, which is then reported."""
    count = table.row_count
    if not FEWEST_OBJECTS <= count <= len(table.columns):
        return None
    if not (named := _by_name(table)) and table.number_count > count:
        return None
    numeric: list[Column | None] = [c for c in table.columns if c.numbers is not None or c.absent().all()]
    if not named and len(numeric) != count:
        return None
    found = named or DistanceMatrix([column.name for column in numeric if column], numeric)
    if any(own and own.numbers is not None and abs(own.numbers[row]) > 1e-7 for row, own in enumerate(found.columns)):
        return None
    cells = found.cells(sample_rows(count, ROWS_LOOKED_AT, 0))
    known = np.nan_to_num(cells, posinf=0, neginf=0)
    # Mostly zeros, or only ones beside them, make a network, where a larger number means nearer.
    if np.mean(known > 0) < 0.5 or len(np.unique(known)) < 3:
        return None
    unevenness = np.abs(known - known.T).sum() / np.abs(known).sum()
    return found if named or unevenness < NEARLY_SYMMETRIC else None


def _by_name(table: Table) -> DistanceMatrix | None:
    for labels in table.columns[:3]:
        names = list(labels.texts(np.arange(table.row_count)))
        columns = [table.by_name.get(name) for name in names]
        usable = [
            one for one in columns if one and one is not labels and (one.numbers is not None or one.absent().all())
        ]
        if len(set(usable)) >= len(names) - 1 and len(set(names)) == len(names):
            return DistanceMatrix(names, columns)
    return None
