"""The columns of a Parquet file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base import UserError, arrow, say
from ...base.settings import Limits
from ..cells.raw import from_typed
from ..limits import check_size, check_unpacked
from .typed import Loaded, Request, Variable

if TYPE_CHECKING:
    import pyarrow.parquet as pq

MEASURED_FIRST = 20_000_000  # cells, from which a table is too large to hold only to refuse it
BATCH_CELLS = 2_000_000


def load_parquet(stream: IO[bytes], request: Request) -> Loaded:
    with _checked(stream, request.limits) as file:
        if file.metadata.num_rows * file.metadata.num_columns > MEASURED_FIRST:
            _text_size(_text_batches(file), request.limits)
        table = file.read()
        _text_size(table.to_batches(), request.limits)
    variables = [
        Variable("" if name.startswith("__index_level_") else name, values)
        for name, values in zip(table.column_names, table.columns, strict=True)
    ]
    variables.sort(key=lambda variable: bool(variable.name))  # pandas stores its index last
    if request.todays_rules:
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # notes that do not fit the table
            variables = _as_pandas_meant(variables, table.schema.pandas_metadata)
    return Loaded(variables)


def _as_pandas_meant(variables: list[Variable], notes: dict[str, Any] | None) -> list[Variable]:
    """pandas notes beside the table what Parquet has no type for, and an index that only counts."""
    if notes is None:
        return variables
    count, about = len(variables[0].values), {column["field_name"]: column for column in notes["columns"]}
    counters = [
        Variable(str(index["name"]), arrow.from_numpy(index["start"] + index["step"] * np.arange(count)))
        for index in notes["index_columns"]
        if isinstance(index, dict)
        and index["name"] is not None
        and len(range(index["start"], index["stop"], index["step"])) == count
    ]
    return [*counters, *(_noted(one, about[one.name]) if one.name in about else one for one in variables)]


def _noted(variable: Variable, note: dict[str, Any]) -> Variable:
    if note["pandas_type"] == "categorical":
        values = arrow.joined(variable.values)
        levels = values.dictionary if isinstance(values, pa.DictionaryArray) else pc.unique(values).drop_null().sort()
        return replace(variable, levels=from_typed(levels).written().to_pylist(), ordered=note["metadata"]["ordered"])
    if note["numpy_type"].startswith("period["):
        import pandas as pd

        values = arrow.joined(variable.values)
        counts = getattr(values, "storage", values)  # Arrow wraps them only once pandas has registered its types
        ordinals = arrow.view(counts.fill_null(0), np.int64)
        periods = pd.PeriodIndex.from_ordinals(ordinals, freq=note["numpy_type"][len("period[") : -1])
        return replace(variable, values=pa.array(list(periods.astype("str")), mask=~arrow.valid(counts)))
    return variable


def parquet_size(stream: IO[bytes], limits: Limits) -> int:
    """The bytes that the table takes in memory."""
    with _checked(stream, limits) as file:
        return 8 * file.metadata.num_rows * file.metadata.num_columns + _text_size(_text_batches(file), limits)


@contextmanager
def _checked(stream: IO[bytes], limits: Limits) -> Iterator["pq.ParquetFile"]:
    """The file, unless the sizes that it declares are over the limits."""
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(stream)
        check_size(metadata.num_rows, metadata.num_columns, limits)
        groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
        chunks = [group.column(at) for group in groups for at in range(metadata.num_columns)]
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        # Lists hold more values than the table has cells, and each costs a Python object.
        size += 32 * (sum(chunk.num_values for chunk in chunks) - metadata.num_rows * metadata.num_columns)
        check_unpacked(size, limits)
        # In nanoseconds, Spark's and Hive's times would overflow beyond the year 2262.
        texts = _text_columns(metadata)
        yield pq.ParquetFile(stream, metadata=metadata, read_dictionary=texts, coerce_int96_timestamp_unit="us")
    except (pa.ArrowException, OSError) as error:
        raise UserError(say("reading.damaged")) from error


def _text_columns(metadata: "pq.FileMetaData") -> list[str]:
    return [leaf.path for leaf in metadata.schema if leaf.physical_type == "BYTE_ARRAY"]


def _text_batches(file: "pq.ParquetFile") -> Iterator[pa.RecordBatch]:
    for name in _text_columns(file.metadata):
        yield from file.iter_batches(BATCH_CELLS, columns=[name])


def _text_size(batches: Iterable[pa.RecordBatch], limits: Limits) -> int:
    """A repeated text is stored once, so its full size is only known from its dictionary."""
    size = 0
    for batch in batches:
        size += sum(map(_expanded, batch.columns))
        check_unpacked(size, limits)
    return size


def _expanded(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray) and array.type.value_type in (pa.string(), pa.binary(), pa.large_string()):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_expanded, array.flatten()))
    return _expanded(array.values) if pa.types.is_nested(array.type) else 0
