"""The columns of a Parquet file."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..messages import say
from ..notices import UserError
from ..settings import Limits
from .cells import Cells, from_arrow
from .limits import check_size, check_unpacked


def read_parquet(stream: IO[bytes], limits: Limits) -> tuple[list[str], list[Cells]]:
    try:
        metadata = pq.read_metadata(stream)
        check_size(metadata.num_rows, metadata.num_columns, limits)
        groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
        chunks = [group.column(at) for group in groups for at in range(metadata.num_columns)]
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        # Lists hold more values than the table has cells, and each costs a Python object.
        size += 32 * (sum(chunk.num_values for chunk in chunks) - metadata.num_rows * metadata.num_columns)
        check_unpacked(size, limits)
        # A repeated text is stored once, so its full size is only known from its dictionary.
        texts = [leaf.path for leaf in metadata.schema if leaf.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(stream, metadata=metadata, read_dictionary=texts).read()
        check_unpacked(sum(_expanded(chunk) for column in table.columns for chunk in column.chunks), limits)
        columns = [from_arrow(column) for column in table.columns]
    except (pa.ArrowException, OSError) as error:
        raise UserError(say("reading.damaged")) from error
    return ["" if name.startswith("__index_level_") else name for name in table.column_names], columns


def _expanded(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray) and array.type.value_type in (pa.string(), pa.binary(), pa.large_string()):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_expanded, array.flatten()))
    return _expanded(array.values) if pa.types.is_nested(array.type) else 0
