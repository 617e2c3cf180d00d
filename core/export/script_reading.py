"""How a script gets the table: by one pandas call on the user's file, or else from the tidy table.

Which it is, is found by making the call and comparing. pandas is imported late, since only this export needs it.
"""

import io
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis import Analysis, stage
from ..base import Progress, arrow
from ..choose.roles import columns_with
from ..pipeline import cell_count, table
from ..reading.cells.spelling import MISSING_TEXT, sort_of
from ..reading.formats.registry import FORMATS
from ..table import Column, Table

if TYPE_CHECKING:
    import pandas as pd

WIDE, TRIED_COLUMNS = 1_000, 50
TOTAL_ROWS = "total_rows"  # in the tidy table's `attrs`, counted from 1


@dataclass(frozen=True)
class Call:
    """`pd.<function>(file, **arguments)`"""

    function: str
    arguments: dict[str, Any]
    one_file: bool  # it relies on something that only this file is known to have, such as where its rows are


def column_types(columns: Sequence[Column]) -> dict[str, str]:
    return {column.name: "str" if column.numbers is None else "float64" for column in columns}


def deciding_columns(analysis: Analysis) -> list[Column]:
    """Those on which the numbers depend."""
    read, filtered = analysis[table], {rule.column for rule in analysis.recipe.filters}
    features = columns_with("feature", read, analysis.recipe)
    return list(dict.fromkeys([*features, *(column for column in read.columns if column.name in filtered)]))


def pandas_call(analysis: Analysis, columns: Sequence[Column]) -> Call | None:
    """The call that gives these columns exactly as Dimlens has them, if there is one."""
    if not analysis.dataset.unchanged_file():
        return None
    # The columns depend on the view, so the stage is that of a recipe which analyses just them.
    names = tuple(column.name for column in columns)
    return analysis.with_recipe(analysis.recipe.model_copy(update={"features": names}))[tried_call]


def _trying_seconds(analysis: Analysis) -> float:
    source = analysis[table].source
    return cell_count(analysis) / (1e6 if source and FORMATS[source.format].kind == "workbook" else 10e6)


@stage(lambda a: (table, a.recipe.features), _trying_seconds)
def tried_call(analysis: Analysis, _: Progress) -> Call | None:
    read, path = analysis[table], analysis.dataset.content
    if not isinstance(path, Path) or read.reading.reshapes:
        return None
    columns = [read.by_name[name] for name in analysis.recipe.features or ()]
    return next((call for call in _calls(read, columns) if _gives(call, path, read, columns)), None)


def _calls(read: Table, columns: list[Column]) -> Iterator[Call]:
    """First one that finds the columns by name and suits other files too, then one that goes by position."""
    source, reading = read.source, read.reading
    assert source is not None
    if source.format == "parquet":
        coded = any(reading.codes_for(column.name) for column in columns)
        yield Call("read_parquet", {"columns": [column.name for column in columns]}, one_file=coded)
        return
    if source.typed:  # pandas reads them otherwise or not at all
        return
    arguments: dict[str, Any]
    if FORMATS[source.format].kind == "workbook":
        function, arguments = "read_excel", {"sheet_name": reading.sheet, "engine": "calamine"}
    else:
        # Never `thousands`, with which pandas would read another file's "1,5" as 15.
        separator = r"\s+" if reading.separator == " " else reading.separator
        function, arguments = "read_csv", {"sep": separator, "decimal": reading.decimal, "encoding": reading.encoding}
        arguments |= {"compression": source.compression, "skipinitialspace": True, "index_col": False}
    marks = {column.name: _missing_marks(read, column) for column in columns}
    # pandas is slow with a list for each of many columns.
    missing = marks[columns[0].name] if len(set(marks.values())) == 1 else marks
    arguments |= {"dtype": column_types(columns), "na_values": missing, "keep_default_na": False}
    if reading.header_row:
        titles = {"skiprows": reading.header_row - 1} if reading.header_row > 1 else {}
        yield Call(function, arguments | titles, one_file=False)
    places = dict(sorted((source.positions[column.name], column.name) for column in columns))
    skipped = [row - 1 for run in source.skipped_rows for row in run]
    arguments |= {"header": None, "usecols": list(places), "names": list(places.values()), "nrows": read.row_count}
    yield Call(function, arguments | {"skiprows": [*range(source.first_row - 1), *skipped]}, one_file=True)


def _missing_marks(read: Table, column: Column) -> tuple[str, ...]:
    seen = set() if column.cells is None else set(column.texts(np.flatnonzero(column.absent())))
    marks = sorted(text for text in seen if sort_of(text) == "missing")
    return tuple(dict.fromkeys([*MISSING_TEXT, *read.reading.codes_for(column.name), *marks]))


def _gives(call: Call, path: Path, read: Table, columns: list[Column]) -> bool:
    import pandas as pd

    tried, arguments = _worth_trying(call, read, columns), call.arguments
    types, unseen = column_types(tried), {column.name for column in columns}

    def is_tried(name: str) -> bool:
        unseen.discard(name)
        return name in types

    if len(tried) == len(columns):
        unseen.clear()
    elif "usecols" in arguments:
        places = {at: name for at, name in zip(arguments["usecols"], arguments["names"], strict=True) if is_tried(name)}
        arguments = arguments | {"usecols": list(places), "names": list(places.values()), "dtype": types}
    else:
        arguments = arguments | {"usecols": is_tried, "dtype": types}
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", pd.errors.ParserWarning)  # as in the script
            theirs = getattr(pd, call.function)(str(path), **arguments)[list(types)]
            theirs = theirs if "dtype" in arguments else theirs.astype(types)
    except Exception:  # each of pandas's engines has errors of its own, and any of them means no
        return False
    return not unseen and theirs.reset_index(drop=True).equals(_frame(tried))


def _worth_trying(call: Call, read: Table, columns: list[Column]) -> list[Column]:
    """Of very many columns that hold nothing but bare numbers and the usual marks, a few speak for all."""
    source = read.source
    # Told which columns to read, pandas overlooks a row that is too long, at which the script would stop.
    if not source or not (source.even or "usecols" in call.arguments):
        return columns
    bare = [one for one in columns if one.name in source.abridged and one.cells is None and one.original is None]
    if len(bare) <= WIDE:
        return columns
    spared = set(bare[:-1]) - set(bare[:: len(bare) // TRIED_COLUMNS])
    return [column for column in columns if column not in spared]


def _frame(columns: Sequence[Column]) -> "pd.DataFrame":
    """The values that Dimlens computes with."""
    import pandas as pd

    def values(column: Column) -> Any:
        if column.numbers is not None:
            return column.numbers
        texts = pd.Series(arrow.trimmed(column.cells), dtype="str")
        return texts.str.normalize("NFC").mask(column.absent())

    return pd.DataFrame({column.name: values(column) for column in columns}, copy=False)


@stage(lambda _: (table,), lambda a: cell_count(a) / 10e6)
def tidy_table(analysis: Analysis, _: Progress) -> np.ndarray:
    """A Parquet file, which keeps every value and name exactly. Its bytes are an array, for the cache to weigh."""
    frame, file = _frame(analysis[table].columns), io.BytesIO()
    frame.attrs[TOTAL_ROWS] = (analysis[table].total_rows + 1).tolist()
    frame.to_parquet(file, index=False)
    return np.frombuffer(file.getbuffer(), np.uint8)
