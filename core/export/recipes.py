"""A recipe on its way to another file."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..applying import given, without_layout
from ..base import UserError
from ..base.reading_options import Reading
from ..base.rowset import LISTED_AT_MOST
from ..base.shape_options import Join
from ..choose.measuring import scaling_for
from ..choose.roles import columns_with
from ..choose.rows import PATCHY, judges_gaps
from ..cluster.panel import panel_columns
from ..explain.names import named_clustering, named_component_count, renewed_cluster_names
from ..pipeline import prepared, resolved_recipe, table, table_identity
from ..reading.columns.assemble import unnamed
from ..reading.columns.roles import UNIQUE, names_identifier
from ..reading.columns.settle import decided_scales
from ..recipe import LAYOUT, Origin, Recipe
from ..shape.shaped import shaped, undivided
from ..table import Column


def portable_recipe(analysis: Analysis) -> dict[str, Any]:
    """The user's settings, with the features and their scaling spelled out: another file could suggest others."""
    recipe = analysis.recipe.applied_to(analysis[table])
    changes = {
        "features": tuple(column.name for column in columns_with("feature", analysis[table], recipe)) or None,
        "reading": without_layout(recipe.reading).model_copy(update=_meanings(analysis)),
        "scaling": scaling_for(analysis[table], recipe),
        "made_on": _origin(analysis, recipe.reading),
        "new_rows_sheet": None,
        "join": _with_keys(analysis),
        "set_aside": recipe.set_aside.model_copy(update={"labels": _labels_set_aside(analysis)}),
    }
    portable = recipe.model_copy(update=changes | _as_named(analysis) | _despite_gaps(analysis, recipe))
    return portable.model_copy(update=_with_unseen_parts(analysis, portable)).as_json()


def _with_unseen_parts(analysis: Analysis, portable: Recipe) -> dict[str, Any]:
    """A species that this file lists but never counts may turn up in the next."""
    constant = (one for one in analysis[table].columns if one.constant and one.name not in portable.roles)
    unseen = [one.name for one in constant if one.numbers is not None and not one.numbers.any()]
    if unseen and portable.features and (data := analysis.get(prepared)) and data.of_shares and data.scaling != "clr":
        return {"features": tuple(dict.fromkeys([*portable.features, *unseen]))}
    return {}


def _labels_set_aside(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    """The labels, or a panel's things, that stand for just the rows set aside by hand, where there are such.

    Row numbers mean other rows in another file, and so does what is left over from keeping a few.
    """
    read = analysis[table]
    aside = analysis.recipe.set_aside.mask(read.row_count, table_identity(analysis))
    if not 0 < np.count_nonzero(aside) <= read.row_count / 2:
        return {}
    things = [read.by_name[name] for name in (panel_columns(read) or ())[:1]]
    ids = [column for column in read.columns if column.role == "ignored" and names_identifier(column.name)]
    for column in columns_with("label", read, analysis.recipe)[:1] + things + ids:
        levels, codes = column.levels
        theirs = np.unique(codes[aside])
        shared = np.isin(codes[~aside], theirs).any()
        has_namesakes = column not in things and len(levels) < UNIQUE * np.count_nonzero(codes >= 0)
        shared |= has_namesakes and len(theirs) == aside.sum()  # then the next file's Irene is another storm
        if theirs[0] >= 0 and len(theirs) <= LISTED_AT_MOST and not _gives_places(column) and not shared:
            return {column.name: tuple(levels[at] for at in theirs)}
    return {}


def _gives_places(column: Column) -> bool:
    """It counts the rows, or has no name, like the numbers that R and pandas leave on a subset."""
    if column.numbers is None:
        return column.name == unnamed(0) and all(map(str.isdecimal, column.levels[0]))
    return column.name == unnamed(0) or bool(column.numbers[0] <= 1 and (np.diff(column.numbers) == 1).all())


def _despite_gaps(analysis: Analysis, recipe: Recipe) -> dict[str, Any]:
    """A column near the limit for gaps is in or out as it was here, on whichever side the next file falls."""
    features = columns_with("feature", analysis[table], recipe) if judges_gaps(recipe) else []
    gappy = {column.name for column in features if column.absent().mean() > PATCHY / 2}
    with suppress(UserError):
        if gappy:
            used = set(analysis[prepared].transform.by_column.sources)
            return {
                "features": tuple(one.name for one in features if one.name in used or one.name not in gappy),
                "roles": recipe.roles | dict.fromkeys(sorted(gappy & used), "feature"),
            }
    return {}


def _as_named(analysis: Analysis) -> dict[str, Any]:
    """Names are for so many axes or clusters, made in such a way. Another file's suggestions would leave them idle."""
    recipe, held = analysis.recipe, dict[str, Any]()
    with suppress(UserError):  # settings that fail on this file can still be saved
        if count := named_component_count(analysis):
            held["reduce"] = recipe.reduce.model_copy(update={"components": count})
        if options := named_clustering(analysis):
            held["cluster"] = options
        held["cluster_names"] = renewed_cluster_names(analysis)
    return held


def settings(analysis: Analysis) -> dict[str, Any]:
    """Every automatic choice spelled out, except where the table ends."""
    recipe = resolved_recipe(analysis).applied_to(analysis[table])
    reading = recipe.reading.model_copy(update={"last_row": analysis.recipe.reading.last_row, **_meanings(analysis)})
    changes = {"reading": reading, "made_on": _origin(analysis, reading), "join": _with_keys(analysis)}
    return recipe.model_copy(update=changes).as_json()


def _meanings(analysis: Analysis) -> dict[str, Any]:
    """What this file showed its cells to mean. The next may have too few to show it, or suggest another scale."""
    read, asked = undivided(analysis[table]), analysis.recipe.applied_to(analysis[table]).reading
    features = (read.by_name[column.name] for column in columns_with("feature", analysis[table], analysis.recipe))
    decided = decided_scales(tuple(features))
    return {
        "column_missing_codes": asked.column_missing_codes | analysis[table].reading.column_missing_codes,
        "codings": decided.codings | asked.codings,
        "as_numbers": tuple(dict.fromkeys((*asked.as_numbers, *decided.units))),
        "units": decided.units | asked.units,
        "cases": analysis[table].reading.cases,
    }


def _with_keys(analysis: Analysis) -> tuple[Join, ...]:
    """The joins that added something, with any guess spelled out."""
    pairs = zip(analysis.recipe.join, shaped(analysis[table]).joins, strict=True)
    return tuple(asked.model_copy(update={"on": done.on, "key": done.key}) for asked, done in pairs if not done.problem)


def _origin(analysis: Analysis, reading: Reading) -> Origin | None:
    layout = given(reading, LAYOUT)
    return Origin(file=analysis.dataset.digest, reading=Reading(**layout)) if layout else None
