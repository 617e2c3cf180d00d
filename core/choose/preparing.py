"""The matrix for a method: scaled measurements, the profiles of counts, correlations or distances."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ..base import Fix, Floats, Notice, UserError, say
from ..prepare.codes import are_codes
from ..prepare.distance_matrix import distance_matrix
from ..prepare.kinds import ROUNDING, correlation_cells, square_columns
from ..prepare.prepared import Prepared, SetAside, unchanged
from ..prepare.scaling import LARGEST_TO_SQUARE
from ..prepare.totals import RowTotals
from ..recipe import Recipe
from ..reduce import REDUCERS
from ..reduce.conventions import USE_PCA
from ..table import Column, Table
from .given_distances import AS_ROWS, TAKEN_AS_ROWS, prepare_distances
from .measuring import prepare_measured
from .roles import columns_with, feature_edits, is_coded_group
from .rows import TOLERATED_LOSS, chosen_rows, kept_though_sparse
from .thinning import thinned

INCONSISTENT = -0.05  # an eigenvalue that rounding does not explain


def preparation(table: Table, recipe: Recipe) -> tuple[Any, ...]:
    """What `prepare_for_method` depends on, beyond what `prepare` does."""
    method = REDUCERS[recipe.reduce.method]
    refuses_matrix = bool(square_columns(table)) and not method.takes_correlations
    measuring = recipe.distance, recipe.average_halves
    coded = method.takes_categories and any(is_coded_group(one, recipe) for one in table.columns)
    taking = method.takes_counts, method.takes_numbers, refuses_matrix, coded
    return recipe.as_rows, recipe.sample_size, measuring, taking, sorted(kept_though_sparse(recipe))


def prepare_for_method(table: Table, recipe: Recipe, identity: str) -> Prepared:
    method, features = REDUCERS[recipe.reduce.method], columns_with("feature", table, recipe)
    if (distances := distance_matrix(table)) and not recipe.as_rows:
        return prepare_distances(table, recipe, identity, distances)
    cells, numbers = correlation_cells(table), [column.name for column in features if column.numbers is not None]
    if cells is not None and not recipe.as_rows:
        if not method.takes_correlations:
            raise UserError(say("kinds.matrix.other_method"), "reduce.method", [USE_PCA, AS_ROWS])
        return _correlations(table, recipe, identity, cells, set(numbers))
    if not method.takes_numbers:
        _refuse_measurements(features)
    counting = method.takes_counts and features and len(numbers) == len(features)
    data = _profiles(table, recipe, identity, features) if counting else prepare_measured(table, recipe, identity)
    if distances:
        return replace(data, notices=(*data.notices, TAKEN_AS_ROWS))
    if cells is None:
        return data
    as_matrix = Fix(say("kinds.matrix.as_matrix"), {"as_rows": None})
    warning = Notice(say("kinds.matrix.taken_as_rows"), "features", [as_matrix], warning=True)
    return replace(data, notices=(*data.notices, warning))


def _refuse_measurements(features: list[Column]) -> None:
    if not (numbers := [one.name for one in features if one.numbers is not None and not are_codes(one)]):
        return
    if not (rest := [column.name for column in features if column.name not in numbers]):
        raise UserError(say("mca.no_categories"), "reduce.method", [USE_PCA])
    mixed = any(column.numbers is None for column in features)
    other = Fix(say("prepare.use_famd"), {"reduce": {"method": "famd"}}) if mixed else USE_PCA
    fixes = [other, Fix(say("prepare.leave_out"), {"features": rest})]
    raise UserError(say("mca.has_numbers", names=numbers), "reduce.method", fixes)


def _profiles(table: Table, recipe: Recipe, identity: str, columns: list[Column]) -> Prepared:
    """Each row's shares, less the average row's, scaled so that Euclidean distance is the chi-squared distance."""
    notices: list[Notice] = []
    reasons = chosen_rows(table, recipe, identity, notices)
    used = np.flatnonzero(reasons == SetAside.no)
    sparse = {one for one in columns if 2 * np.count_nonzero(one.absent()[used]) > len(used)}
    if 0 < len(sparse) < len(columns) / 4:  # they would cost most of the rows
        notices.append(
            Notice(say("prepare.sparse_columns", names=[one.name for one in columns if one in sparse]), "features")
        )
        columns = [one for one in columns if one not in sparse]
    columns = thinned(columns, used, recipe, (), None, notices)
    counts = np.array([column.numbers for column in columns])  # columns by rows
    names, chosen = [column.name for column in columns], reasons == SetAside.no
    if negative := list(compress(names, ((counts < 0) & chosen).any(axis=1))):
        leave_out = Fix(say("prepare.leave_out"), feature_edits(table, recipe, without=negative))
        fixes = [USE_PCA, leave_out] if len(names) - len(negative) > 1 else [USE_PCA]
        raise UserError(say("ca.negative", names=negative), "features", fixes)
    with np.errstate(over="ignore", invalid="ignore"):
        totals = counts.sum(axis=0)
    zeros = dict.fromkeys(compress(names, (np.isnan(counts) & chosen).any(axis=1)), "zero")
    as_zero = [Fix(say("ca.blanks_as_zero"), {"reading.blanks": recipe.reading.blanks | zeros})] if zeros else []
    for why, key, found, mend in (
        (SetAside.incomplete, "ca.incomplete", np.isnan(totals), as_zero),
        (SetAside.infinite, "ca.infinite", totals > LARGEST_TO_SQUARE, []),
        (SetAside.zero_total, "prepare.zero_totals", totals == 0, []),
    ):
        if lost := int(np.count_nonzero(found & chosen)):
            reasons[found & chosen] = why
            notices.append(Notice(say(key, rows=lost), "features", mend, warning=lost > TOLERATED_LOSS * chosen.sum()))
    rows = np.flatnonzero(reasons == SetAside.no)
    if len(rows) < len(totals):
        counts, totals = counts[:, rows], totals[rows]
    sums = counts.sum(axis=1)
    if len(rows) < 2 or np.count_nonzero(sums) < 2:
        raise UserError(say("ca.too_small"), "features", [*as_zero, USE_PCA])
    if not sums.all():
        notices.append(Notice(say("ca.empty_columns", names=list(compress(names, sums == 0))), "features"))
        counts, names, sums = counts[sums > 0], list(compress(names, sums)), sums[sums > 0]
    masses, typical = sums / sums.sum(), float(np.median(totals))
    counts /= totals
    counts -= masses[:, None]
    counts /= np.sqrt(masses)[:, None]
    row_totals = RowTotals(tuple(names), sums / len(rows), typical)
    transform = replace(
        unchanged(names), centre=masses * typical, scale=np.sqrt(masses) * typical, row_totals=row_totals
    )
    return Prepared(
        counts.T,
        tuple(names),
        rows,
        reasons,
        "chi_squared",
        transform,
        tuple(notices),
        no_sample=say("ca.no_sample"),
        totals=totals,
    )


def _correlations(table: Table, recipe: Recipe, identity: str, cells: Floats, features: set[str]) -> Prepared:
    """A variable counts if both its row and its column do. As points, two lie the square root of 2(1 - r) apart."""
    notices = [Notice(say("kinds.matrix.found"), "features", [AS_ROWS])]
    reasons, names = chosen_rows(table, recipe, identity, notices), [column.name for column in square_columns(table)]
    reasons[(reasons == SetAside.no) & np.array([name not in features for name in names])] = SetAside.by_hand
    rows = np.flatnonzero(reasons == SetAside.no)
    if len(rows) < 2:
        raise UserError(say("diagnostics.needs_two_columns"), "features")
    if recipe.sample_size and recipe.sample_size <= len(rows):
        forget = Fix(say("kinds.matrix.without_n"), {"sample_size": None})
        raise UserError(say("kinds.matrix.small_n", n=recipe.sample_size, features=len(rows)), "scaling", [forget])
    names = [names[row] for row in rows]
    values, vectors = np.linalg.eigh(_symmetric(cells[np.ix_(rows, rows)], names))
    if values[0] < -1e-8:
        notices.append(
            Notice(say("kinds.matrix.smoothed", least=values[0]), "features", warning=values[0] < INCONSISTENT)
        )
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    root /= np.linalg.norm(root, axis=0)
    return Prepared(
        root.T,
        tuple(names),
        rows,
        reasons,
        "correlations",
        unchanged(names),
        tuple(notices),
        no_sample=say("kinds.matrix.needs_n"),
        correlations=root.T @ root,
        sample_size=recipe.sample_size,
    )


def _symmetric(cells: Floats, names: list[str]) -> Floats:
    """Either triangle may be blank."""
    cells = np.where(np.isnan(cells), cells.T, cells)
    for key, faulty in (("gap", np.isnan(cells)), ("asymmetric", np.abs(cells - cells.T) > ROUNDING)):
        if faulty.any():
            i, j = np.argwhere(faulty)[0]
            message = say(f"kinds.matrix.{key}", first=names[i], second=names[j], one=cells[i, j], other=cells[j, i])
            rest = {"features": [name for name in names if name != names[j]]}
            raise UserError(message, "features", [Fix(say("scaling.leave_out", names=[names[j]]), rest), AS_ROWS])
    return (cells + cells.T) / 2
