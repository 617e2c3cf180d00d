"""A data frame as a file, for a server in another process."""

from typing import TYPE_CHECKING

import pyarrow as pa

from ...base import UserError, say

if TYPE_CHECKING:
    import pandas as pd


def parquet_bytes(frame: "pd.DataFrame") -> bytes:
    """Parquet that is read as `table_from_frame` reads the frame, whatever its labels and types."""
    import pandas as pd

    if frame.empty:
        raise UserError(say("reading.empty_frame"))
    levels = (frame.index.get_level_values(at) for at in range(frame.index.nlevels))
    named = [(level.name, level) for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    columns: dict[str, pd.Series] = {}
    for label, values in [*named, *frame.items()]:
        name = " ".join(str(part) for part in (label if isinstance(label, tuple) else (label,)) if part is not None)
        while name in columns:
            name += " "  # pandas writes no repeated name. Reading trims the blank, and numbers the repeat.
        columns[name] = _storable(pd.Series(values.array))
    return pd.DataFrame(columns, copy=False).to_parquet(index=False)


def _storable(values: "pd.Series") -> "pd.Series":
    import pandas as pd

    if isinstance(values.dtype, pd.SparseDtype):
        return values.sparse.to_dense()
    if isinstance(values.dtype, pd.CategoricalDtype):  # Parquet keeps the categories' order only for text
        return values.cat.rename_categories(str)
    try:
        kind = pa.array(values, from_pandas=True).type
    except (pa.ArrowException, OverflowError, TypeError):  # objects of mixed types
        return values.astype("str")
    return values.astype("str") if isinstance(kind, pa.BaseExtensionType) or pa.types.is_struct(kind) else values
