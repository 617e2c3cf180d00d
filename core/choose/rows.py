"""Which rows and columns are analysed, and why the others are not."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..base import Fix, Mask, Message, Notice, UserError, say
from ..base.rowset import RowSets
from ..kernels.columns import by_column
from ..prepare.codes import as_category
from ..prepare.matrix import UnusableColumns, build_matrix
from ..prepare.prepared import Prepared, SetAside
from ..prepare.totals import LEAVE_UNEVEN, RowTotals, fit_row_totals
from ..recipe import Recipe
from ..reduce import REDUCERS
from ..shape.shaped import undivided
from ..table import Column, Table
from .dormant import without_filters
from .filters import passes
from .no_features import no_features, unanalysed_texts
from .roles import columns_with, feature_edits, is_coded_group
from .thinning import thinned
from .unmeasured import not_asked, unmeasured

Reasons = NDArray[np.uint8]
TOLERATED_LOSS, HARMLESS_LOSS, FEW_ROWS = 0.1, 0.05, 5
PATCHY = 0.25
COMPLETE_ROWS = Fix(say("prepare.complete_rows_only"), {"missing": "set_aside"})


def prepare(table: Table, recipe: Recipe, table_identity: str) -> Prepared:
    columns = columns_with("feature", table, recipe)
    if not columns:
        raise no_features(table, recipe)
    notices = unanalysed_texts(table, columns) if recipe.features is None else []
    all_codes = not REDUCERS[recipe.reduce.method].takes_numbers
    if codes := [c.name for c in columns if c.numbers is not None and (all_codes or is_coded_group(c, recipe))]:
        columns = [as_category(column) if column.name in codes else column for column in columns]
        notices.append(Notice(say("mca.codes", names=codes), "features"))
    reasons = chosen_rows(table, recipe, table_identity, notices)
    _require_two_rows(reasons, table, recipe, table_identity)
    gappy = _with_gaps_or_infinities(columns)
    # A column that is left out anyway must not cost rows.
    constant = [column for column in gappy if _is_constant(column, reasons == SetAside.no)]
    if constant and len(constant) < len(columns):
        notices.append(Notice(say("scaling.constant", names=[column.name for column in constant]), "features"))
        dropped = set(constant)
        columns, gappy = ([column for column in some if column not in dropped] for some in (columns, gappy))
    left_out, filled = _settle_gaps(table, gappy, len(columns), recipe, reasons, notices)
    _set_aside_infinite([column for column in gappy if column not in left_out], reasons, notices)
    _require_two_rows(reasons, table, recipe, table_identity)

    columns = [column for column in columns if column not in left_out] if left_out else columns
    numeric = (column.name for column in columns if column.kind == "number")
    log = set(numeric if recipe.log is True else recipe.log or ())
    row_totals = _even_totals(columns, reasons, notices) if recipe.even_totals else None
    rows = np.flatnonzero(reasons == SetAside.no)
    kept = thinned(columns, rows, recipe, log, row_totals, notices)
    impute = len(filled) > 0 or recipe.missing == "impute"  # new rows may have gaps where these have none
    estimate, scaling = impute and recipe.estimates_gaps, recipe.scaling or "standard"
    try:
        matrix = build_matrix(kept, rows, scaling, log, impute, row_totals, columns, recipe.fits_log_offsets, estimate)
    except UnusableColumns as error:
        fix = Fix(say("scaling.leave_out", names=error.names), feature_edits(table, recipe, without=error.names))
        raise UserError(error.notice.message, "features", [fix]) from None
    if len(filled):
        key = "prepare.estimated" if matrix.transform.estimated_cells(table, rows) else "prepare.imputed"
        # The columns that were too empty would come back, and cost most of the rows.
        leaving = feature_edits(table, recipe, without=[column.name for column in left_out]) if left_out else {}
        fix = Fix(COMPLETE_ROWS.label, {**COMPLETE_ROWS.edits, **leaving})
        notices.append(Notice(say(key, cells=int(filled.sum()), rows=len(filled)), "missing", [fix], assumed=True))
    return Prepared(
        matrix.values, matrix.features, rows, reasons, scaling, matrix.transform, (*notices, *matrix.notices)
    )


def chosen_rows(table: Table, recipe: Recipe, table_identity: str, notices: list[Notice]) -> Reasons:
    """The reasons that do not depend on the features: totals, filters and the user's own choice."""
    reasons = np.zeros(table.row_count, np.uint8)
    by_hand = recipe.set_aside.mask(table.row_count, table_identity)
    reasons[by_hand] = SetAside.by_hand
    if recipe.set_aside.outside(table_identity):
        forget = Fix(say("prepare.forget"), {"set_aside": RowSets().replaced(by_hand, table_identity)})
        notices.append(Notice(say("prepare.rows_of_another_table"), "set_aside", [forget]))
    for rule in recipe.applied_to(table).filters:
        reasons[~passes(undivided(table).by_name[rule.column], rule)] = SetAside.filtered
    if count := int(np.count_nonzero(by_hand)):
        notices.append(Notice(say("prepare.by_hand", rows=count), "set_aside", [_bring_back(recipe, table_identity)]))
    if len(table.total_rows) and recipe.keep_totals:
        undo = Fix(say("prepare.set_totals_aside"), {"keep_totals": None})
        notices.append(Notice(say("prepare.totals_kept", rows=len(table.total_rows)), "keep_totals", [undo]))
    elif len(table.total_rows):
        reasons[table.total_rows] = SetAside.total
        undo = Fix(say("prepare.keep_totals"), {"keep_totals": True})
        notices.append(Notice(say("prepare.totals", rows=len(table.total_rows)), "keep_totals", [undo]))
    return reasons


def _bring_back(recipe: Recipe, table_identity: str) -> Fix:
    return Fix(say("prepare.bring_back"), {"set_aside": recipe.set_aside.replaced(np.zeros(0, bool), table_identity)})


def _with_gaps_or_infinities(columns: list[Column]) -> list[Column]:
    numbers = [column.numbers for column in columns if column.numbers is not None]
    finite = iter(by_column(lambda block: np.all(np.isfinite(block), axis=1), numbers).tolist())
    return [column for column in columns if (column.absent().any() if column.numbers is None else not next(finite))]


def _is_constant(column: Column, used: Mask) -> bool:
    known = np.empty(0) if column.numbers is None else column.numbers[used & np.isfinite(column.numbers)]
    return len(known) > 0 and bool(known.min() == known.max())


def _set_aside_infinite(columns: list[Column], reasons: Reasons, notices: list[Notice]) -> None:
    names, used = [], reasons == SetAside.no
    for column in columns:
        if column.numbers is not None and (infinite := np.isinf(column.numbers) & used).any():
            reasons[infinite] = SetAside.infinite
            names.append(column.name)
    if names:
        count = np.count_nonzero(reasons == SetAside.infinite)
        notices.append(Notice(say("prepare.infinite", rows=count, names=names), "features", warning=True))


def _even_totals(columns: list[Column], reasons: Reasons, notices: list[Notice]) -> RowTotals:
    """Marks the rows that add up to zero in `reasons`."""
    rows = np.flatnonzero(reasons == SetAside.no)
    row_totals, empty = fit_row_totals([column for column in columns if column.numbers is not None], rows)
    if np.count_nonzero(~empty) < 2:
        raise UserError(say("prepare.too_few_totals"), "even_totals", [LEAVE_UNEVEN])
    reasons[rows[empty]] = SetAside.zero_total
    notices.append(Notice(say("scaling.evened", total=row_totals.total), "even_totals"))
    if empty.any():
        notices.append(Notice(say("prepare.zero_totals", rows=int(empty.sum())), "even_totals"))
    return row_totals


def kept_though_sparse(recipe: Recipe) -> set[str]:
    """The columns that `roles` insists on."""
    return {name for name, role in recipe.roles.items() if role == "feature" and recipe.estimates_gaps}


def _fill_gaps(recipe: Recipe) -> Fix:
    return Fix(say("prepare.fill_gaps"), {"missing": "impute" if recipe.keeps_format_1 else "auto"})


def _keep_and_fill(sparse: list[Column], recipe: Recipe) -> Fix:
    insisting = {} if recipe.keeps_format_1 else {"roles": recipe.roles | {one.name: "feature" for one in sparse}}
    return Fix(say("prepare.keep_sparse"), {**_fill_gaps(recipe).edits, **insisting})


def gaps_by_row(columns: Iterable[Column], row_count: int) -> NDArray[np.int32]:
    counts = np.zeros(row_count, np.int32)
    for column in columns:
        counts += column.absent()
    return counts


def judges_gaps(recipe: Recipe) -> bool:
    """Whether how much a row or a column lacks decides if it is analysed."""
    return recipe.missing == "auto" and recipe.estimates_gaps


def too_gappy(gaps: NDArray[np.int32], column_count: int, filling: bool, recipe: Recipe) -> Mask:
    """Filled, a row with few values would be an invented point. Where most rows have few, that is the design."""
    thin = 2 * gaps > column_count
    if filling and judges_gaps(recipe) and 2 * np.count_nonzero(thin) < len(gaps):
        return thin
    return gaps >= (column_count if filling else 1)


def _settle_gaps(
    table: Table, gappy: list[Column], column_count: int, recipe: Recipe, reasons: Reasons, notices: list[Notice]
) -> tuple[set[Column], NDArray[np.int32]]:
    """Marks incomplete rows in `reasons`. Returns the columns to leave out, and the gaps in each row to be filled."""
    if not gappy:
        return set(), np.zeros(0, np.int32)
    used = reasons == SetAside.no
    row_count = int(used.sum())
    gaps = {column: np.count_nonzero(column.absent() & used) for column in gappy}
    left_out = {column for column, count in gaps.items() if count == row_count > 0}

    would_lose = int(np.count_nonzero(gaps_by_row(gaps.keys() - left_out, len(used))[used]))
    harmless = min(TOLERATED_LOSS * row_count, max(HARMLESS_LOSS * row_count, FEW_ROWS))
    tolerated = TOLERATED_LOSS * row_count if recipe.keeps_format_1 else harmless
    impute = recipe.missing == "impute" or (recipe.missing == "auto" and would_lose > tolerated)
    keep, fuller = [], {}
    if impute and recipe.missing == "auto":
        kept = kept_though_sparse(recipe)
        sparse = [one for one, count in gaps.items() if row_count / 2 < count < row_count and one.name not in kept]
        left_out.update(sparse)
        keep = [_keep_and_fill(sparse, recipe)] if sparse else []
        fuller = {
            one: int(count) / row_count for one, count in gaps.items() if one not in left_out and one.name not in kept
        }
    if len(left_out) == column_count:
        raise UserError(say("prepare.all_sparse"), "missing", [COMPLETE_ROWS, *keep] if would_lose else [])
    if left_out:
        names = [column.name for column in gappy if column in left_out]
        notices.append(Notice(say("prepare.sparse_columns", names=names), "missing", keep, assumed=True))
    unfillable = () if recipe.keeps_format_1 else _unfillable(fuller, column_count - len(left_out), table, used)
    for patchy, message in unfillable:
        notices.append(Notice(message, "missing", [_keep_and_fill(patchy, recipe)], assumed=True))
        left_out.update(patchy)

    counts = gaps_by_row(gaps.keys() - left_out, len(used)) * used
    if judges_gaps(recipe) and np.count_nonzero(counts) <= tolerated:
        impute = False  # as it would be had the user left those columns out, or a recipe did
    incomplete = np.zeros_like(used)
    incomplete[used] = too_gappy(counts[used], column_count - len(left_out), impute, recipe)
    reasons[incomplete] = SetAside.incomplete
    if lost := int(incomplete.sum()):
        many = not impute and lost > harmless
        empty = counts[incomplete].min() == column_count - len(left_out)
        key = ("empty_rows" if empty else "thin_rows") if impute else "many_incomplete" if many else "incomplete"
        message = say(f"prepare.{key}", rows=lost, share=lost / row_count)
        notices.append(Notice(message, "missing", [_fill_gaps(recipe)] if many else [], warning=lost > harmless))
    return left_out, counts[~incomplete & (counts > 0)]


def _unfillable(
    blank_shares: dict[Column, float], column_count: int, table: Table, used: Mask
) -> Iterator[tuple[list[Column], Message]]:
    """Many blanks in a category mostly mean "none", and the commonest level would be false of all of them."""
    patchy = [column for column, share in blank_shares.items() if share > PATCHY]
    categories = [column for column in patchy if column.numbers is None]
    if 0 < len(categories) <= column_count / 2:
        column_count -= len(categories)
        yield categories, say("prepare.patchy_categories", names=[column.name for column in categories])
    others = (one for one, share in blank_shares.items() if PATCHY / 2 < share <= PATCHY and one.numbers is None)
    if (unasked := not_asked(others, table, used)) and len(unasked[0]) <= column_count / 2:
        column_count -= len(unasked[0])
        yield unasked
    if (found := unmeasured(patchy, table, used, PATCHY)) and column_count - len(found[0]) >= max(2, column_count / 3):
        yield found


def _require_two_rows(reasons: Reasons, table: Table, recipe: Recipe, table_identity: str) -> None:
    left = np.count_nonzero(reasons == SetAside.no)
    if left >= 2:
        return
    if (reasons == SetAside.incomplete).any() and recipe.missing == "set_aside":
        raise UserError(say("prepare.too_few_complete", rows=left), "missing", [_fill_gaps(recipe)])
    if (reasons == SetAside.filtered).any():
        fix = Fix(say("prepare.clear_filters"), without_filters(table, recipe))
        raise UserError(say("prepare.too_few_filtered", rows=left), "filters", [fix])
    if (reasons == SetAside.by_hand).any():
        raise UserError(say("prepare.too_few_left", rows=left), "set_aside", [_bring_back(recipe, table_identity)])
    raise UserError(say("prepare.too_few_rows", rows=left), "reading")
