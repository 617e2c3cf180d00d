"""Tables from data frames."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice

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
    table = assemble(names, chain((_cells(level) for _, level in named), _columns(frame)), reading)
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


def _columns(frame: pd.DataFrame) -> Iterator[Cells]:
    """Plain numbers are copied a type at a time: pandas takes longer to hand out a column than NumPy to copy it."""
    places: dict[str | None, list[int]] = defaultdict(list)
    runs, start = [], 0
    for _, (dtype, *more) in groupby(frame.dtypes.tolist(), id):
        plain = dtype.str if isinstance(dtype, np.dtype) and dtype.kind in "iuf" and dtype.itemsize <= 8 else None
        runs.append((plain, count := 1 + len(more)))
        places[plain] += range(start, start := start + count)
    sources = {plain: (_plain_numbers if plain else _one_by_one)(frame, some) for plain, some in places.items()}
    return chain.from_iterable(islice(sources[plain], count) for plain, count in runs)


def _one_by_one(frame: pd.DataFrame, places: list[int]) -> Iterator[Cells]:
    return (_cells(frame.iloc[:, at]) for at in places)


def _plain_numbers(frame: pd.DataFrame, places: list[int]) -> Iterator[Cells]:
    side_by_side = places[-1] - places[0] == len(places) - 1  # pandas then makes no copy of its own
    given = frame.iloc[:, slice(places[0], places[-1] + 1) if side_by_side else places].to_numpy()
    block, stored = _copied(given.T), pa.from_numpy_dtype(given.dtype)
    all_exact = given.dtype.kind == "f" or _is_exact(block)
    for at, numbers in zip(places, block, strict=True):
        yield Cells(numbers, stored=stored) if all_exact or _is_exact(numbers) else _cells(frame.iloc[:, at])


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
