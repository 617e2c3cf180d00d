"""Tables from data frames."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ...base import Floats, UserError, say
from ...base.arrays import BLOCK_CELLS
from ...base.reading_options import Reading
from ...base.settings import Limits
from ...kernels.threads import in_parallel
from ...table import Table
from ..cells.raw import EXACT_BELOW, Cells, from_values
from ..cells.spelling import tidy
from ..columns.assemble import assemble
from ..columns.settle import settled
from .typed import Variable, cells_of

AUTOMATIC = Reading()


def table_from_frame(frame: pd.DataFrame, reading: Reading = AUTOMATIC) -> Table:
    """The frame with the kinds, roles and totals that a file of it would get. A named or text index is a column."""
    named = _index_columns(frame)
    names = [_name(name) for name in (*(name for name, _ in named), *frame.columns.tolist())]
    plain = dict(_plain_numbers(frame))
    columns = [plain[at] if at in plain else _cells(frame.iloc[:, at]) for at in range(frame.shape[1])]
    table = assemble(names, [*(_cells(level) for _, level in named), *columns], reading)
    table = settled(replace(table, reading=table.reading.model_copy(update={"transpose": False})), Limits())
    # A frame is not read again with other options, so a notice has no fix to offer.
    return replace(table, notices=tuple(replace(notice, fixes=()) for notice in table.notices))


def parquet_bytes(frame: pd.DataFrame) -> bytes:
    """For a server in another process: Parquet that is read as the frame would be, whatever its labels and types."""
    columns: dict[str, pd.Series] = {}
    for label, values in [*_index_columns(frame), *frame.items()]:
        name = _name(label)
        while name in columns:
            name += " "  # pandas writes no repeated name. Reading trims the blank, and numbers the repeat.
        columns[name] = _storable(pd.Series(values.array))
    return pd.DataFrame(columns, copy=False).to_parquet(index=False)


def _index_columns(frame: pd.DataFrame) -> list[tuple[Hashable, pd.Index]]:
    """Refuses an empty frame."""
    if frame.empty:
        raise UserError(say("reading.empty_frame"))
    levels = (frame.index.get_level_values(at) for at in range(frame.index.nlevels))
    return [(level.name, level) for level in levels if level.name is not None or level.dtype.kind not in "iu"]


def _plain_numbers(frame: pd.DataFrame) -> Iterator[tuple[int, Cells]]:
    """By position, copied a type at a time: pandas takes longer to hand out a column than NumPy to copy it."""
    places: dict[object, list[int]] = defaultdict(list)
    for at, dtype in enumerate(frame.dtypes.tolist()):
        places[dtype if isinstance(dtype, np.dtype) else None].append(at)
    for dtype, some in places.items():
        if not (isinstance(dtype, np.dtype) and dtype.kind in "iuf" and dtype.itemsize <= 8):
            continue
        part = frame if len(some) == frame.shape[1] else frame.iloc[:, some]
        block, stored = _copied(part.to_numpy().T), pa.from_numpy_dtype(dtype)
        all_exact = dtype.kind == "f" or _is_exact(block)
        for at, numbers in zip(some, block, strict=True):
            if all_exact or _is_exact(numbers):
                yield at, Cells(numbers, stored=stored)


def _is_exact(whole: Floats) -> bool:
    return bool(max(whole.max(), -whole.min()) < EXACT_BELOW)


def _copied(block: np.ndarray) -> Floats:
    copy = np.empty(block.shape)
    at_least = 1 + BLOCK_CELLS // block.shape[1]
    in_parallel(lambda first, last: np.copyto(copy[first:last], block[first:last]), len(block), at_least)
    return copy


def _name(label: object) -> str:
    if isinstance(label, tuple):
        return tidy(" ".join(str(part) for part in label if part is not None))
    return "" if label is None else tidy(str(label))


def _cells(values: pd.Series | pd.Index) -> Cells:
    if isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype):
        values = values.astype("str")
    try:
        cells = cells_of(Variable("", pa.array(values, from_pandas=True)))
    except (pa.ArrowException, OverflowError, TypeError):  # objects of mixed types
        cells = from_values([None if absent else value for value, absent in zip(values, values.isna(), strict=True)])
    if isinstance(values.dtype, pd.CategoricalDtype):
        order = from_values(list(values.dtype.categories)).written().to_pylist() if values.dtype.ordered else ()
        return replace(cells, kind="category", order=order)
    # The table must not change when the caller's frame does.
    return cells if cells.numbers is None else replace(cells, numbers=cells.numbers.copy())


def _storable(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.SparseDtype):
        return values.sparse.to_dense()
    if isinstance(values.dtype, pd.CategoricalDtype):  # Parquet keeps the categories' order only for text
        return values.cat.rename_categories(str)
    try:
        kind = pa.array(values, from_pandas=True).type
    except (pa.ArrowException, OverflowError, TypeError):  # objects of mixed types
        return values.astype("str")
    return values.astype("str") if isinstance(kind, pa.BaseExtensionType) or pa.types.is_struct(kind) else values
