"""A table in typed columns, for Parquet and pandas."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Mask
from ..reading import arrow
from ..reading.spelling import sort_of
from ..table import Column, Table
from .spool import spooled

# A leading zero, or more digits than a float or a spreadsheet keeps.
CODE = r'^\s*(="|\+?0\d+\s*$|-?\d{16,}\s*$)'


def numbers_in_full(column: Column) -> Mask:
    """The cells whose number says all that their text does."""
    if column.numbers is None:
        return np.zeros(len(column.absent()), bool)
    known = ~np.isnan(column.numbers)
    if column.cells is None:
        return known
    return known & ~arrow.to_mask(pc.match_substring_regex(arrow.joined(column.cells), CODE))


def arrow_table(table: Table) -> pa.Table:
    return pa.Table.from_arrays([_typed(column) for column in table.columns], list(table.by_name))


def _typed(column: Column) -> pa.Array:
    """Numbers, unless that would lose a code such as 007, or a cell such as "<5"."""
    numbers, known = column.numbers, numbers_in_full(column)
    if numbers is None:
        return column.cells
    if column.cells is not None:
        others = pc.unique(arrow.take(column.cells, np.flatnonzero(~known))).drop_null()
        if any(sort_of(text.as_py()) not in ("empty", "missing") for text in others):
            return column.cells
    if column.name == "cluster":
        return arrow.from_numpy(np.nan_to_num(numbers).astype(np.int32), known)
    return arrow.from_numpy(numbers, None if known.all() else known)


def parquet_chunks(table: Table) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    typed = arrow_table(table)
    return spooled(lambda file: pq.write_table(typed, file))
