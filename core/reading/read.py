"""A file to a table."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..settings import Limits
from ..table import Table
from .frames import table_from_frame
from .options import Reading, Source

AUTOMATIC = Reading()


def read_table(path: Path, reading: Reading = AUTOMATIC, limits: Limits | None = None) -> Table:
    table = table_from_frame(pd.read_csv(path, sep=reading.separator or ",", nrows=(limits or Limits()).max_rows))
    found = Reading(encoding="utf-8", separator=",", decimal=".", header_row=1, last_row=table.row_count + 1)
    return replace(table, reading=found, source=Source("text", (), (1,), 2, ((1, tuple(table.by_name)),)))
