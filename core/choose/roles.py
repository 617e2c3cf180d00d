"""What each column is used for: the table's defaults, overridden by the recipe."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..base import Ints, Notice
from ..base.distances import DISTANCES
from ..cluster.panel import panel_columns
from ..prepare.codes import are_codes
from ..prepare.kinds import matrix_columns
from ..reading.columns.ordered import BATTERY
from ..recipe import Recipe
from ..reduce import REDUCERS
from ..table import Column, Role, Table
from .dormant import dormant_features

LABEL_SAMPLE = 1_000


def wants_categories(recipe: Recipe) -> bool:
    """Whether they are features by default."""
    by_distance = recipe.distance is not None and DISTANCES[recipe.distance].by_range
    return by_distance or recipe.needs_categories or recipe.reduce.with_categories


def is_plain_category(column: Column) -> bool:
    """One that a method for categories takes unasked."""
    return column.numbers is None and not column.outcome


def is_coded_group(column: Column, recipe: Recipe) -> bool:
    """Numbers that the reader took for a group's codes. A method that takes categories takes these as one."""
    coded = column.numbers is not None and column.role == "group" and not column.outcome
    return coded and not recipe.keeps_format_1 and REDUCERS[recipe.reduce.method].takes_categories and are_codes(column)


def column_roles(table: Table, recipe: Recipe) -> dict[str, Role]:
    roles = _chosen_roles(table, recipe)
    if recipe.truth in roles and recipe.roles.get(recipe.truth) != "feature":
        # A known answer must not leak into the analysis that it judges, unless `roles` insists.
        roles[recipe.truth] = recipe.roles.get(recipe.truth, "group")
    if any(role == "label" and roles.get(name) == "label" for name, role in recipe.roles.items()):
        roles.update({name: "ignored" for name, role in roles.items() if role == "label" and name not in recipe.roles})
    return roles


def _chosen_roles(table: Table, recipe: Recipe) -> dict[str, Role]:
    """The roles as they would be with no known label."""
    roles = {**table.default_roles}
    roles.update({name: role for name, role in recipe.roles.items() if name in roles})
    # In one triangle of a matrix the last column holds a single value, and would pass for a constant.
    roles.update({column.name: "feature" for column in matrix_columns(table, 1) if column.name not in recipe.roles})
    if (features := recipe.applied_to(table).features) is not None:
        chosen = set(features)
        for name, role in roles.items():
            roles[name] = "feature" if name in chosen else "ignored" if role == "feature" else role
    elif wants_categories(recipe):
        categories = [
            c.name for c in table.columns if c.role == "group" and (is_plain_category(c) or is_coded_group(c, recipe))
        ]
        # Answers that were kept as categories were the features before, and the groups beside them were not.
        kept = set(categories).intersection(table.reading.as_written)
        roles.update(
            {name: "feature" for name in (kept if len(kept) >= BATTERY else categories) if name not in recipe.roles}
        )
    return roles


def columns_with(role: Role, table: Table, recipe: Recipe) -> list[Column]:
    """Features come in the recipe's order."""
    roles = column_roles(table, recipe)
    listed = recipe.applied_to(table).features if role == "feature" else None
    if listed:
        return [table.by_name[name] for name in dict.fromkeys(listed) if roles[name] == role]
    return [column for column, its_role in zip(table.columns, roles.values(), strict=True) if its_role == role]


def unused_columns(table: Table, recipe: Recipe) -> list[Column]:
    """Those that are left out by no choice of the user's."""
    roles = column_roles(table, recipe)
    return [
        column
        for column in table.columns
        if roles[column.name] == column.role not in ("feature", "label")
        and column.name not in (recipe.truth, *recipe.supplementary, recipe.divide and recipe.divide.by)
        and column.name not in recipe.roles
        and not (column.counter or column.absent().all())
    ]


def reading_notices(table: Table, recipe: Recipe) -> list[Notice]:
    """Without the doubts about a column that only names the rows, or that the user has put aside."""
    if not any(notice.columns for notice in table.notices):
        return list(table.notices)
    roles, asked = column_roles(table, recipe), {*recipe.supplementary, *(rule.column for rule in recipe.filters)}

    def matters(name: str) -> bool:
        role = roles.get(name, "feature")  # as before it was renamed or reshaped
        return name in asked or role == "feature" or role == table.by_name[name].role != "label"

    return [notice for notice in table.notices if not notice.columns or any(map(matters, notice.columns))]


def feature_edits(table: Table, recipe: Recipe, without: Collection[str]) -> dict[str, Any]:
    """The recipe edits that leave these columns out of the features, with whatever role they have otherwise."""
    unwanted = set(without)
    features = [name for name, role in _chosen_roles(table, recipe).items() if role == "feature"]
    return _choosing(table, recipe, [name for name in features if name not in unwanted], recipe.roles)


def role_edits(table: Table, recipe: Recipe, names: Collection[str], role: Role) -> dict[str, Any]:
    """The recipe edits that give these columns this role. Only one column can be the label."""
    roles, names = _chosen_roles(table, recipe), dict.fromkeys(names)
    overrides = {
        name: its_role
        for name, its_role in recipe.roles.items()
        if name not in names and not (its_role == role == "label" and name in roles)
    }
    for name in names:
        if role == "feature":
            # The known label is analysed only where it is asked for by itself, not along with all the others.
            needed = name == recipe.truth and (len(names) == 1 or recipe.roles.get(name) == role)
        else:
            # Leaving a feature out of `features` ignores it already; listing thousands here too would be waste.
            implied = role == "ignored" and table.by_name[name].role == "feature" and name != recipe.truth
            needed = not implied
        if needed:
            overrides[name] = role
    features = [name for name in roles if (role if name in names else roles[name]) == "feature"]
    if features != [name for name in roles if roles[name] == "feature"]:
        return _choosing(table, recipe, features, overrides)
    if role == "feature":
        return {"roles": recipe.roles | overrides} if overrides.keys() & names else {}
    return {"roles": overrides | dict.fromkeys(names, role)}


def _choosing(table: Table, recipe: Recipe, features: list[str], roles: dict[str, Role]) -> dict[str, Any]:
    dormant = dormant_features(table, recipe)
    if dormant and not features:  # a list of dormant names alone would bring the defaults back
        defaults = _chosen_roles(table, recipe.model_copy(update={"features": None, "roles": roles}))
        roles = roles | {name: "ignored" for name, role in defaults.items() if role == "feature"}
    return {"features": features + dormant, "roles": roles}


def row_names(table: Table, recipe: Recipe, rows: Ints) -> list[str]:
    """The label of each row, or its number where it has none."""
    labels = columns_with("label", table, recipe)
    texts = labels[0].texts(rows) if labels else [""] * len(rows)
    return [text or f"#{row + 1}" for text, row in zip(texts, rows.tolist(), strict=True)]


def _panel_names(table: Table, recipe: Recipe, rows: Ints) -> list[str] | None:
    """In a panel each label comes again at every time, so the time is added.

    Where things have only numbers: the row's, which alone would pass for a thing's, then who and when.
    """
    if (panel := panel_columns(table)) is None:
        return None
    things, times = (table.by_name[name].texts(rows) for name in panel)
    if labels := columns_with("label", table, recipe):
        dated = zip(row_names(table, recipe, rows), times, strict=True)
        return None if labels[0].name == panel[1] else [f"{name} {time}" for name, time in dated]
    thing = table.by_name[panel[0]]
    if thing.numbers is None and not all(map(str.isdecimal, thing.levels[0])):
        return [f"{who} {when}" for who, when in zip(things, times, strict=True)]
    return [f"#{row + 1} {panel[0]} {who} · {when}" for row, who, when in zip(rows, things, times, strict=True)]


def telling_names(table: Table, recipe: Recipe, rows: Ints) -> list[str]:
    """With the row's number where labels keep coming back: a bare grade or region would be read as all its rows."""
    names = row_names(table, recipe, rows)
    first = row_names(table, recipe, np.arange(min(table.row_count, LABEL_SAMPLE)))
    distinct = len(set(first)) > 0.9 * len(first)
    if distinct and columns_with("label", table, recipe):
        return names
    if dated := _panel_names(table, recipe, rows):
        return dated
    if distinct:
        return names
    numbers = [f"#{row + 1}" for row in rows.tolist()]
    return [name if name == number else f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]
