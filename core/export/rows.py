"""The user's table with the results beside it. Every format of rows is written from this."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..analysis import Analysis
from ..base import Floats, Ints, Mask, arrow, say
from ..dataset import Dataset
from ..explain.names import cluster_names, component_names
from ..explain.scales import scale_code, scale_scores
from ..new_rows import placement
from ..pipeline import clustering, component_codes, embedding, prepared, table, table_identity
from ..prepare.prepared import SetAside
from ..table import Column, Table
from .given import as_given


def result_table(analysis: Analysis, language: str = "en", typed: bool = False, for_csv: bool = False) -> Table:
    """Every data row of the input, in order. For a format that is `typed`, and for CSV, see `as_given`."""
    read, found = analysis[table], analysis[clustering] if analysis.recipe.clustered else None
    labels, certainty = (found.labels, found.certainty) if found else (None, None)
    data = analysis[prepared]
    results = result_columns(analysis, data.set_aside, analysis[embedding].scores, labels, certainty, language)
    results += _scale_columns(analysis, data.set_aside, scale_scores(analysis, data.values))
    for name, members in saved_groups(analysis).items():
        results.append(Column(f"group: {name}", "number", members.astype(float), None))
    beside = {column.name for column in results} if for_csv else None
    return with_results(as_given(analysis, read, analysis.dataset, typed, beside), results)


def saved_groups(analysis: Analysis) -> dict[str, Mask]:
    """Those that were picked in this table, over all its rows."""
    count, identity = analysis[table].row_count, table_identity(analysis)
    groups = analysis.recipe.groups.items()
    return {name: members.mask(count, identity) for name, members in groups if members.belongs_to(identity)}


def result_columns(
    analysis: Analysis,
    set_aside: NDArray[np.uint8],
    scores: Floats,
    labels: Ints | None,
    certainty: Floats | None,
    language: str,
) -> list[Column]:
    """`scores` and `labels` are those of the rows that are not set aside.

    The user's names get columns of their own, so that PC1 and `cluster` mean the same in every file.
    """
    spread = partial(_spread, set_aside)
    codes, clusters = component_codes(analysis), spread(np.nan if labels is None else labels)
    components = [Column(code, "number", spread(values), None) for code, values in zip(codes, scores.T, strict=True)]
    reasons = [say(f"prepare.set_aside.{reason.name}").text(language) if reason else "" for reason in SetAside]
    columns = [*components, Column("cluster", "number", clusters, None), coded_column("set_aside", reasons, set_aside)]
    if certainty is not None:
        columns.append(Column("certainty", "number", spread(certainty), None))
    for position, name in sorted(component_names(analysis).items()):
        columns.append(replace(components[position], name=f"{codes[position]}: {name.text}"))
    if labels is not None and (names := cluster_names(analysis)):
        texts = [names[number].text if number in names else "" for number in range(len(analysis[clustering].sizes) + 1)]
        columns.append(coded_column("cluster_name", texts, np.nan_to_num(clusters).astype(int)))
    return columns


def _scale_columns(analysis: Analysis, set_aside: NDArray[np.uint8], scores: dict[int, Floats]) -> list[Column]:
    """As with the components, a named factor's are given again under its name."""
    plain = {at: Column(scale_code(analysis, at), "number", _spread(set_aside, scores[at]), None) for at in scores}
    names = component_names(analysis) if scores else {}
    named = (replace(one, name=f"{one.name}: {names[at].text}") for at, one in plain.items() if at in names)
    return [*plain.values(), *named]


def _spread(set_aside: NDArray[np.uint8], values: Floats | Ints | float) -> Floats:
    numbers = np.full(len(set_aside), np.nan)
    numbers[set_aside == SetAside.no] = values
    return numbers


def coded_column(name: str, texts: Sequence[str], codes: Ints) -> Column:
    present = np.array([bool(text) for text in texts])[codes]
    return Column(name, "category", None, arrow.take(arrow.strings(texts), codes, present), ~present)


def with_results(read: Table, results: Sequence[Column]) -> Table:
    """An input column that has a result's name, as in an export analysed again, becomes `<name>_input`."""
    wanted = {column.name for column in results}
    taken = wanted | set(read.by_name)

    def making_way(column: Column) -> Column:
        name = column.name
        while name in taken:
            name += "_input"
        taken.add(name)
        return replace(column, name=name)

    inputs = (making_way(column) if column.name in wanted else column for column in read.columns)
    return Table((*inputs, *results), read.row_count)


def placed_table(analysis: Analysis, second: Dataset, language: str = "en", typed: bool = False) -> Table:
    placed = placement(analysis, second)
    columns = result_columns(analysis, placed.set_aside, placed.scores, placed.labels, placed.certainty, language)
    columns += _scale_columns(analysis, placed.set_aside, placed.scale_scores)
    for name, exact in (("placed", placed.exact_scores), ("assigned", placed.exact_labels)):
        if name == "placed" or placed.labels is not None:
            how = say("new_rows.exact" if exact else "new_rows.by_neighbours").text(language)
            columns.append(coded_column(name, [how, ""], (placed.set_aside != SetAside.no).astype(int)))
    return with_results(as_given(analysis, placed.table, second, typed), columns)
