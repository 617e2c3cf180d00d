"""A second table placed on an existing fit: the first table's scaling, components and clusters, with no refit."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .analysis import Analysis, Stage
from .applying import suitable_reading, without_layout
from .base import Floats, Ints, Mask, Message, UserError, say
from .base.cache import ABSENT
from .base.reading_options import Reading
from .choose.filters import passes
from .choose.rows import gaps_by_row, too_gappy
from .cluster.panel import is_time
from .dataset import Dataset
from .explain.scales import scale_scores
from .pipeline import clustering, embedding, fitted, points, prepared, table, used_clusterer
from .prepare.matrix import apply_transform, with_filling
from .prepare.prepared import ByRow, SetAside, Transform, exclusions
from .prepare.scaling import LARGEST_TO_SQUARE
from .reading.columns.settle import decided_alike
from .recipe import Recipe
from .reduce.placement import NEIGHBOURS, place_by_neighbours
from .shape.shaped import undivided
from .shaping import file_reading, file_table, shaped_alike
from .space import neighbour_seconds
from .table import Table

MOST_SECONDS_IN_A_REQUEST = 20


@dataclass(frozen=True, eq=False)
class Placement:
    table: Table
    set_aside: NDArray[np.uint8]  # a SetAside for each row of the table
    scores: Floats  # of the rows that are placed
    labels: Ints | None
    exact_scores: bool
    exact_labels: bool
    remarks: tuple[Message, ...]
    certainty: Floats | None
    scale_scores: dict[int, Floats]

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(self.set_aside == SetAside.no)


def placement(analysis: Analysis, second: Dataset) -> Placement:
    """Cached like a stage, under the second table, so that it goes when that does."""
    stages: list[Stage[Any]] = [embedding, clustering] if analysis.recipe.clustered else [embedding]
    parts = [analysis.key(stage)[-24:] for stage in stages]
    if sheet := chosen_sheet(analysis, second):
        parts.append(str(sheets(analysis, second).index(sheet)))
    key = f"{second.id}/placed-{second.digest}-{'-'.join(parts)}"
    with analysis.cache.lock(key):
        if (placed := analysis.cache.get(key)) is ABSENT:
            analysis.cache.remember(key, placed := _place(analysis, _read(analysis, second)))
    return placed


def sheets(analysis: Analysis, second: Dataset) -> tuple[str, ...]:
    try:
        source = _table(analysis, second, Reading()).source
    except UserError:
        return ()
    return source.sheets if source else ()


def chosen_sheet(analysis: Analysis, second: Dataset) -> str | None:
    wanted = analysis.recipe.new_rows_sheet
    return wanted if wanted and wanted in sheets(analysis, second) else None


def sheet_remark(analysis: Analysis, second: Dataset) -> Message | None:
    """Which sheet the rows come from, where there was a choice and nobody made it."""
    read = placement(analysis, second).table
    if read.source is None or len(read.source.sheets) < 2 or chosen_sheet(analysis, second):
        return None
    return say("new_rows.from_sheet", sheet=read.reading.sheet, sheets=read.source.sheets)


def _table(analysis: Analysis, second: Dataset, reading: Reading) -> Table:
    # Away from a server all files have one id, and a large file's corrected copy can have its digest too.
    apart = replace(second, digest=f"new-rows-{second.digest}") if second.id == analysis.dataset.id else second
    return Analysis(apart, Recipe(reading=reading), analysis.cache, analysis.limits)[table]


def _read(analysis: Analysis, second: Dataset) -> Table:
    """In its own layout, with the first table's missing codes and, unless it has the columns as it is, its shape."""
    recipe, transform = analysis.recipe, analysis[prepared].transform.by_column
    sources = list(dict.fromkeys([*transform.sources, *(transform.row_totals.names if transform.row_totals else ())]))

    def read(reading: Reading) -> Table:
        return shaped_alike(analysis, _table(analysis, second, reading))

    alike = decided_alike(without_layout(file_reading(analysis)), analysis[file_table])
    shaped = alike.model_copy(update={"sheet": chosen_sheet(analysis, second)})
    unshaped = shaped.model_copy(update={"transpose": False, "pivot": None})
    try:
        return read(suitable_reading(read, [shaped, unshaped], recipe.reading, sources))
    except UserError as error:
        raise UserError(say("new_rows.unusable", name=second.name, problem=error.notice.message)) from None


def _place(analysis: Analysis, read: Table) -> Placement:
    data, fit = analysis[prepared], analysis[embedding]
    _require_time(analysis, read.row_count)
    transform = _filling_gaps(analysis, read)
    values = apply_transform(transform, read.columns, np.arange(read.row_count))
    set_aside, remarks = _reasons(read, values, transform, analysis.recipe)
    if not (usable := set_aside == SetAside.no).any():
        empty = [name for name in dict.fromkeys(transform.sources) if read.by_name[name].absent().all()]
        raise UserError(say("new_rows.empty_columns", names=empty) if empty else say("new_rows.none_usable"))
    values = values if usable.all() else values[usable]
    unflipped = analysis[fitted]
    if unflipped.project is None or fit.project is None:
        scores = on_fit = place_by_neighbours(data.points, fit.scores, values)
    else:
        scores = fit.project(values)
        on_fit = scores if fit is unflipped else unflipped.project(values)
    exact, labels, certainty, exact_labels = fit.project is not None, None, None, False
    if analysis.recipe.clustered:
        on_features, assignment = analysis.recipe.cluster.on == "features", used_clusterer(analysis).assignment
        labels = assignment.labels(points(analysis), analysis[clustering], values if on_features else on_fit)
        if assignment.certainty:
            certainty = assignment.certainty(analysis[clustering], values if on_features else on_fit)
        exact_labels = assignment.exact and (exact or on_features)
    used = {*transform.by_column.sources, None}  # and None for what is about no one column
    warnings = [one.message for one in read.notices if one.warning and one.message.values.get("name") in used]
    return Placement(
        read,
        set_aside,
        scores,
        labels,
        exact,
        exact_labels,
        (*remarks, *_unfitted_counts(analysis, read, usable), *warnings),
        certainty,
        scale_scores(analysis, values),
    )


def _unfitted_counts(analysis: Analysis, read: Table, placed: Mask) -> list[Message]:
    """Such as a species that was first seen later. A map of profiles has no place for it."""
    if not (data := analysis[prepared]).of_shares:
        return []
    first, fitted_names = analysis[table].by_name, set(data.transform.sources)
    names = [
        name
        for name, column in read.by_name.items()
        if name not in fitted_names and name in first and (before := first[name].numbers) is not None
        if column.numbers is not None and not (before[data.rows] > 0).any() and (column.numbers[placed] > 0).any()
    ]
    return [say("new_rows.unfitted", names=names)] if names else []


def _filling_gaps(analysis: Analysis, read: Table) -> Transform:
    """The fit's transform. Under "auto" it fills the new rows' gaps too, though the first table needed none filled."""
    data, transform = analysis[prepared], analysis[prepared].transform
    if transform.fill is not None or analysis.recipe.missing != "auto" or data.no_sample:
        return transform
    if not any(column.absent().any() for column in read.require(transform.by_column.sources, "features")):
        return transform
    return with_filling(transform, analysis[table].columns, data.rows, analysis.recipe.estimates_gaps)


def _require_time(analysis: Analysis, rows: int) -> None:
    searches = int(analysis[embedding].project is None)
    searches += analysis.recipe.clustered and not used_clusterer(analysis).assignment.exact
    if searches and isfinite(analysis.patience):
        known, columns = analysis[prepared].points.shape
        seconds = searches * neighbour_seconds(known, columns, NEIGHBOURS, rows)
        if seconds > MOST_SECONDS_IN_A_REQUEST:
            raise UserError(say("new_rows.too_many", rows=rows))


def _filtered(read: Table, recipe: Recipe) -> tuple[Mask, list[str]]:
    """The rows of another kind than those that were fitted, and the columns whose filters cannot tell.

    New rows are meant to be from another time, and a filter that none of them meets was about the first file.
    """
    gone, unmet = np.zeros(read.row_count, bool), []
    for rule in () if recipe.keeps_format_1 else recipe.filters:
        column, failing = undivided(read).by_name.get(rule.column), np.ones_like(gone)
        if column and not is_time(column):
            with suppress(UserError):
                failing = ~passes(column, rule)
        if (gone | failing).all():
            unmet.append(rule.column)
        else:
            gone |= failing
    return gone, list(dict.fromkeys(unmet))


def _mark_level_rows(read: Table, by_row: ByRow, reasons: NDArray[np.uint8]) -> None:
    """A row of zeros, or of one value, comes out of a step along the rows as undefined although its cells are fine."""
    lost = np.flatnonzero(reasons)
    given = apply_transform(by_row.columns, read.columns, lost)
    if any(step.needs_amounts for step in by_row.steps):
        reasons[lost[(given == 0).all(axis=1)]] = SetAside.zero_total
    else:
        reasons[lost[(np.isfinite(given) & (given == given[:, :1])).all(axis=1)]] = SetAside.no_direction


def _reasons(
    read: Table, values: Floats, transform: Transform, recipe: Recipe
) -> tuple[NDArray[np.uint8], list[Message]]:
    columns = [read.by_name[name] for name in dict.fromkeys(transform.sources)]
    gaps = gaps_by_row(columns, read.row_count)
    reasons = np.zeros(read.row_count, np.uint8)
    reasons[~(np.abs(values) < LARGEST_TO_SQUARE).all(axis=1)] = SetAside.infinite
    if transform.by_row and reasons.any():
        _mark_level_rows(read, transform.by_row, reasons)
    if row_totals := transform.row_totals:
        sizes = row_totals.sizes(read.require(row_totals.names, ""), np.arange(read.row_count))
        reasons[sizes == 0] = SetAside.zero_total
    reasons[too_gappy(gaps, len(columns), transform.fill is not None, recipe)] = SetAside.incomplete
    filtered, unmet = _filtered(read, recipe)
    reasons[filtered] = SetAside.filtered
    if not recipe.keep_totals:
        reasons[read.total_rows] = SetAside.total
    why = exclusions(reasons)
    remarks = [say("new_rows.set_aside", reasons=why)] if why else []
    times = [name for name in unmet if name in read.by_name and is_time(read.by_name[name])]
    for key, names in (("other_time", times), ("unfiltered", [name for name in unmet if name not in times])):
        remarks += [say(f"new_rows.{key}", names=names)] if names else []
    placed = np.flatnonzero(reasons == SetAside.no)
    if filled := int(gaps[placed].sum()):
        remarks.append(
            say("new_rows.estimated" if transform.estimated_cells(read, placed) else "new_rows.filled", n=filled)
        )
        if empty := [column.name for column in columns if column.absent()[placed].all()]:
            remarks.append(say("new_rows.wholly_filled", names=empty))
    known = set(zip(transform.sources, transform.levels, strict=True))
    for column in columns:
        if (column.name, None) not in known:
            unseen = [level for level in column.levels[0] if (column.name, level) not in known]
            remarks += [say("new_rows.unseen", name=column.name, values=unseen)] if unseen else []
    return reasons, remarks
