"""What the formats whose columns have types have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...base import UserError, arrow, say
from ...base.reading_options import Reading, Source
from ...base.settings import Limits
from ...table import Table
from ..cells.raw import Cells, from_typed
from ..cells.spelling import tidy
from ..columns.assemble import assemble
from ..columns.roles import names_identifier
from ..layout.grid import Body
from ..layout.locate import preview

NAMES_FROM = 0.9  # the share of distinct words from which a factor holds the rows' names


@dataclass(frozen=True)
class Request:
    """What a loader is told."""

    limits: Limits
    sheet: str | None = None
    encoding: str | None = None
    todays_rules: bool = True


@dataclass(frozen=True)
class Variable:
    """A column, with what the file declares of it."""

    name: str
    values: pa.Array | pa.ChunkedArray
    label: str = ""
    levels: Sequence[str] | None = None  # of a factor
    ordered: bool = False
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing: Sequence[tuple[Any, Any]] = ()  # ranges, with both ends


@dataclass(frozen=True)
class Loaded:
    variables: list[Variable]
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


def typed_table(loaded: Loaded, reading: Reading) -> Table:
    variables = loaded.variables
    if not variables or not len(variables[0].values):
        raise UserError(say("reading.header_only"))
    columns = [cells_of(variable) for variable in variables]
    names = _names(variables, reading)
    unused = dict.fromkeys(("encoding", "separator", "header_row", "last_row"))
    table = assemble(names, columns, reading.model_copy(update={**unused, "sheet": loaded.sheet}))
    own_names = [variable.name for variable in variables]
    source = Source(
        header_rows=(1,),
        first_row=2,
        preview=preview([own_names], Body(columns), 1, table.row_count - 1),
        typed=True,
        labelled=_names(variables, reading.model_copy(update={"labels": True})) != list(map(tidy, own_names)),
        sheets=loaded.sheets,
        positions=dict(zip(table.by_name, range(len(names)), strict=True)),
    )
    return replace(table, source=source)


def _names(variables: list[Variable], reading: Reading) -> list[str]:
    """A variable's label, unless its name says that it is an identifier. A label that two have gets the name too."""
    own = [tidy(variable.name) for variable in variables]
    wanted = [tidy(one.label) if reading.labels and not names_identifier(one.name) else "" for one in variables]
    uses = Counter([*own, *wanted])

    def called(name: str, label: str) -> str:
        if label and uses[label] == 1:
            return label
        return f"{label} ({name})" if label and label not in own and uses[label] == 2 and reading.todays_rules else name

    return list(map(called, own, wanted))


def cells_of(variable: Variable) -> Cells:
    cells = from_typed(variable.values)
    if cells.numbers is not None and cells.given is not None:  # Arrow's own cast makes 19.990000000000002 of a decimal
        cells = replace(cells, numbers=arrow.to_floats(cells.given.cast(pa.float64())))
    if variable.levels is not None:
        return _factor(cells, variable)
    if not (variable.value_labels or variable.missing):
        return cells
    if cells.numbers is not None:
        labels = {float(code): label for code, label in variable.value_labels.items()}
        ranges = [(float(low), float(high)) for low, high in variable.missing]
        return replace(cells, labels=labels or None, missing_ranges=ranges)
    meanings = {**variable.value_labels, **{code: "" for code, _ in variable.missing}}
    codes, places = arrow.distinct(cells.written())
    texts = arrow.take(arrow.strings([meanings.get(code, code) for code in codes]), places)
    return replace(cells, texts=texts, given=cells.texts)


def _factor(cells: Cells, variable: Variable) -> Cells:
    texts = cells.written()
    if variable.ordered:
        return Cells(texts=texts, kind="category", order=variable.levels or (), stored=cells.stored)
    distinct = pc.unique(texts).drop_null()
    are_names = len(distinct) > NAMES_FROM * len(texts) and arrow.matching(distinct, r"\pL").any()
    return Cells(texts=texts, kind=None if are_names else "category", stored=cells.stored)
