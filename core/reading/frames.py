"""Tables from data frames."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ..table import Column, Role, Table


def table_from_frame(frame: pd.DataFrame) -> Table:
    if frame.index.name or not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.reset_index()
    columns: list[Column] = []
    for name, values in frame.items():
        role: Role
        if pd.api.types.is_numeric_dtype(values):
            role = "feature" if values.nunique() > 1 and name not in ("year", "rownames") else "ignored"
            columns.append(Column(str(name), "number", np.array(values, dtype=float), None, role=role))
            continue
        small = values.nunique() <= min(20, len(values) // 2)
        role = "group" if small else "ignored" if any(c.role == "label" for c in columns) else "label"
        cells = pa.array(values.astype("str"), pa.string())
        columns.append(Column(str(name), "category" if small else "text", None, cells, values.isna().to_numpy(), role))
    return Table(tuple(columns), len(frame))
