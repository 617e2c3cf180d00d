"""The user's own columns, made ready to be handed back as they came."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..analysis import Analysis
from ..base import arrow
from ..base.reading_options import Mark
from ..choose.roles import column_roles
from ..dataset import Dataset
from ..reading.cells.raw import EXACT_BELOW, Cells
from ..reading.cells.spelling import typed_number
from ..reading.columns.roles import names_identifier
from ..reading.given import in_stretches, with_given_cells
from ..shape.divide import with_ratios_beside
from ..table import Column, Role, Table


def as_given(
    analysis: Analysis, read: Table, dataset: Dataset, typed: bool = False, csv_beside: Collection[str] | None = None
) -> Table:
    """`read` with each cell's own text, and with `stored` saying what a format that has types should write.

    A `typed` format writes the analysed columns as numbers, so a large file is not read again for their text.
    With the names of the results as `csv_beside`, the table is fit only for `csv_chunks`.
    """
    read, ratios = with_ratios_beside(read)
    roles = column_roles(read, analysis.recipe)
    names = {name for name, role in roles.items() if not typed or role != "feature" or names_identifier(name)}
    path, spelled = dataset.unchanged_file(), None
    if csv_beside is not None:  # a column that may have to make way for a result must keep a name of its own
        making_way = {name for name in names if name in csv_beside or name.endswith("_input")}
        spelled = in_stretches(read, making_way, path, analysis.limits)
    spelled = spelled or with_given_cells(read, names, path, analysis.limits)
    mark = read.reading.decimal or "."
    columns = (
        column if column.numbers is None else _with_type(_with_codes(column, mark), roles[column.name])
        for column in spelled.columns
    )
    return replace(spelled, columns=(*(columns if typed else map(_shortened, columns)), *ratios))


def _with_codes(column: Column, mark: Mark) -> Column:
    """A 99 that counts as missing was given as a number all the same."""
    if column.missing is None or column.numbers is None:
        return column
    texts, places = arrow.distinct(arrow.take(column.cells, np.flatnonzero(column.missing)))
    numbers = column.numbers.copy()
    numbers[column.missing] = np.array([typed_number(text, mark) for text in texts], float)[places]
    return replace(column, numbers=numbers)


def _shortened(column: Column) -> Column:
    """Widened for the analysis, a float32's 5.1 has become 5.099999904632568."""
    if column.numbers is None or column.stored != pa.float32():
        return column
    texts = arrow.from_numpy(column.numbers.astype(np.float32)).cast(pa.string())
    return replace(column, numbers=arrow.to_floats(texts.cast(pa.float64())), cells=None)


def _with_type(column: Column, role: Role) -> Column:
    """Digits that name something stay text, unless a number would be written the same. Measurements are numbers."""
    assert column.numbers is not None
    named = names_identifier(column.name)
    if column.stored is not None or (role == "feature" and not named):
        return column
    known = np.flatnonzero(~np.isnan(column.numbers))
    numbers = column.numbers[known]
    texts = None if column.cells is None else arrow.trimmed(arrow.take(column.cells, known))
    if column.role == "feature" and role == "ignored" and not named:  # only left out: is 1.10 told from 1.1?
        apart = texts is not None and len(pc.unique(texts)) > len(np.unique(numbers))
        return replace(column, stored=pa.string()) if apart else column
    if texts is not None and not texts.equals(Cells(numbers).written()):
        return replace(column, stored=pa.string())
    whole = (numbers == np.rint(numbers)).all() and (np.abs(numbers) < EXACT_BELOW).all()
    return replace(column, stored=pa.int64()) if whole and len(known) else column
