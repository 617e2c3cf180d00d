"""The matrix under a distance: which one it is, the values that it must see, and the rows that it cannot measure."""

from dataclasses import replace
from itertools import compress

import numpy as np

from ..base import Fix, Floats, Notice, UserError, say
from ..base.distances import COSINE, DISTANCES, EUCLIDEAN
from ..embeddings import are_embeddings
from ..prepare.by_row import ROW_SCALINGS, RowStep, step_for
from ..prepare.kinds import are_sparse_counts
from ..prepare.prepared import ByRow, Prepared, SetAside, Transform
from ..prepare.scaling import WHOLE
from ..prepare.totals import SAME_SHARE
from ..recipe import Recipe, Scaling
from ..space.measured import Amounts, Differences, Measured, Presences, UnitRows
from ..table import Table
from .roles import columns_with, feature_edits
from .rows import TOLERATED_LOSS, prepare

USE_EUCLIDEAN = Fix(say("distance.use", distance=EUCLIDEAN.phrase), {"distance": "euclidean"})
USE_GOWER = Fix(say("distance.use", distance=DISTANCES["gower"].phrase), {"distance": "gower"})
STANDARDISE = Fix(say("scaling.standardise"), {"scaling": "standard"})


def scaling_for(table: Table, recipe: Recipe) -> Scaling:
    """Standardised, a rare word weighs as much as a common one, and each long text lies far from all the rest."""
    if recipe.scaling:
        return recipe.scaling
    settled = recipe.keeps_format_1 or recipe.log or recipe.even_totals or recipe.distance not in (None, EUCLIDEAN.name)
    sparse = not settled and are_sparse_counts(table, columns_with("feature", table, recipe))
    return "hellinger" if sparse else "standard"


def prepare_measured(table: Table, recipe: Recipe, identity: str) -> Prepared:
    may_be_cosine = recipe.distance == COSINE.name or (recipe.distance is None and not recipe.keeps_format_1)
    embeddings = may_be_cosine and are_embeddings(columns_with("feature", table, recipe))
    distance = COSINE if embeddings else DISTANCES[recipe.distance or EUCLIDEAN.name]
    scaling: str = scaling_for(table, recipe)
    if scaling not in ROW_SCALINGS:
        scaling = "none" if embeddings or distance.of_amounts else "minmax" if distance.by_range else scaling
    by_row = scaling in ROW_SCALINGS or step_for(distance) is not None
    of_columns = WHOLE if by_row and scaling in ("none", *ROW_SCALINGS) else scaling
    data = prepare(table, recipe.model_copy(update={"scaling": of_columns}), identity)
    if distance == EUCLIDEAN and not by_row:
        return data
    data, common = replace(data, scaling=scaling, distance=distance), np.empty(0)
    _refuse_categories(data, table, recipe)
    if by_row:
        data, common = _along_rows(data, table, recipe)
    notices = list(data.notices)
    if embeddings and recipe.distance is None:
        notices.append(Notice(say("distance.embeddings"), "distance", [USE_EUCLIDEAN]))
    if scaling == "hellinger" and recipe.scaling is None:
        notices.append(Notice(say("distance.sparse_counts"), "scaling"))  # under the switch that undoes it
    return replace(data, measured=_measured(data, common), notices=tuple(notices))


def _refuse_categories(data: Prepared, table: Table, recipe: Recipe) -> None:
    transformed = data.scaling in ROW_SCALINGS
    if (names := data.transform.categories) and (transformed or not data.distance.by_range):
        what, at, fix = _blame(data, transformed, USE_GOWER)
        leave_out = Fix(say("prepare.leave_out"), feature_edits(table, recipe, without=names))
        fixes = [fix, leave_out] if None in data.transform.levels else [fix]
        raise UserError(say("distance.needs_numbers", what=what, names=names), at, fixes)


def _blame(data: Prepared, transformed: bool, other_distance: Fix = USE_EUCLIDEAN) -> tuple[object, str, Fix]:
    """The setting that cannot take the data: its words, its place, and how to be rid of it."""
    if transformed:
        return say(f"distance.transform.{data.scaling}"), "scaling", STANDARDISE
    return data.distance.phrase, "distance", other_distance


def _along_rows(data: Prepared, table: Table, recipe: Recipe) -> tuple[Prepared, Floats]:
    """Also gives the value of each column that is left out, as it does not vary once the steps are taken."""
    transforms = [ROW_SCALINGS[data.scaling](data.values)] if data.scaling in ROW_SCALINGS else []
    steps = (*transforms, *filter(None, [step_for(data.distance)]))
    for step in steps:
        data = _stepped(data, step, step in transforms, table, recipe)
    low, high = data.values.min(axis=0), data.values.max(axis=0)
    kept = high - low > SAME_SHARE * np.maximum(np.abs(low), np.abs(high))
    if not kept.any() or (data.distance.of_presence and not ((low == 0) & kept).any()):
        what, at, fix = _blame(data, data.distance == EUCLIDEAN)
        raise UserError(say("distance.all_alike", what=what), at, [fix])
    names, notices = tuple(compress(data.features, kept)), data.notices
    if not kept.all():
        notices += (Notice(say("distance.constant", names=list(compress(data.features, ~kept))), "features"),)
    before = data.transform
    transform = Transform(
        sources=names,
        levels=(None,) * len(names),
        logged=before.logged[kept],
        log_offset=before.log_offset,
        own_offsets=before.own_offsets,
        fill=None if before.fill is None else before.fill[kept],
        centre=np.zeros(len(names)),
        scale=np.ones(len(names)),
        row_totals=before.row_totals,
        gap_model=before.gap_model,
        by_row=ByRow(before, steps, kept),
    )
    values = np.asfortranarray(data.values if kept.all() else data.values[:, kept])
    return replace(data, values=values, features=names, transform=transform, notices=notices), high[~kept]


def _stepped(data: Prepared, step: RowStep, is_transform: bool, table: Table, recipe: Recipe) -> Prepared:
    what, at, fix = _blame(data, is_transform)
    if step.needs_amounts and (negative := list(compress(data.features, data.values.min(axis=0) < 0))):
        fixes = [fix]
        if made_by := _source_of_negatives(data, table, negative):
            fixes.insert(0, Fix(say(f"distance.without.{made_by}"), {made_by: None}))
        elif len(data.features) - len(negative) > 1:
            fixes.append(Fix(say("prepare.leave_out"), feature_edits(table, recipe, without=negative)))
        raise UserError(say("distance.negative", what=what, names=negative), at, fixes)
    with np.errstate(all="ignore"):
        values = step.apply(data.values)
    usable = np.isfinite(values).all(axis=1)
    notices = data.notices
    if step.offset:
        notices += (Notice(say("distance.offset", offset=step.offset), at),)
    if usable.all():
        return replace(data, values=values, notices=notices)
    if np.count_nonzero(usable) < 2:
        raise UserError(say("distance.too_few_rows", what=what), at, [fix])
    reasons, lost = data.set_aside.copy(), int(np.count_nonzero(~usable))
    reasons[data.rows[~usable]] = SetAside.zero_total if step.needs_amounts else SetAside.no_direction
    message = say(step.lost, what=what, rows=lost)
    notices += (Notice(message, at, [fix], warning=lost > TOLERATED_LOSS * len(values)),)
    return replace(data, values=values[usable], rows=data.rows[usable], set_aside=reasons, notices=notices)


def _source_of_negatives(data: Prepared, table: Table, names: list[str]) -> str | None:
    """The setting that made them, where the table has none."""
    columns = (table.by_name[name].numbers for name in names)
    if any(numbers is not None and (numbers[data.rows] < 0).any() for numbers in columns):
        return None
    return "log" if data.transform.logged.any() else "scaling"


def _measured(data: Prepared, common: Floats) -> Measured | None:
    distance, values = data.distance, data.values
    if distance == EUCLIDEAN:
        return None
    if distance.unit_rows:
        return UnitRows(values)
    if distance.of_presence:
        return Presences(values, common=float(np.count_nonzero(common)))
    if distance.of_amounts:
        return Amounts(values, common=float(common.sum()))
    if not distance.by_range:
        return Differences(values)
    # Two rows of different categories differ in two indicators.
    counted = np.array([1 if level is None else 2 for level in data.transform.levels])
    return Differences(values, 1 / (np.ptp(values, axis=0) * counted * len(set(data.transform.sources))))
