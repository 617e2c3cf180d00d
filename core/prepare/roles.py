"""What each column is used for: the table's defaults, overridden by the recipe."""

from collections.abc import Collection
from typing import Any

from ..arrays import Ints
from ..recipe import Recipe
from ..table import Column, Role, Table


def column_roles(table: Table, recipe: Recipe) -> dict[str, Role]:
    roles = {column.name: recipe.roles.get(column.name, column.role) for column in table.columns}
    if recipe.truth in roles and recipe.truth not in recipe.roles:
        roles[recipe.truth] = "group"  # a known answer must not leak into the analysis that it judges
    if recipe.features is not None:
        chosen = set(recipe.features)
        for name, role in roles.items():
            roles[name] = "feature" if name in chosen else "ignored" if role == "feature" else role
    if any(role == "label" and roles.get(name) == "label" for name, role in recipe.roles.items()):
        roles.update({name: "ignored" for name, role in roles.items() if role == "label" and name not in recipe.roles})
    return roles


def columns_with(role: Role, table: Table, recipe: Recipe) -> list[Column]:
    if role == "feature" and recipe.features is not None:
        return table.require(tuple(dict.fromkeys(recipe.features)), "features")
    return [table.by_name[name] for name, its_role in column_roles(table, recipe).items() if its_role == role]


def role_edits(table: Table, recipe: Recipe, names: Collection[str], role: Role) -> dict[str, Any]:
    """The recipe edits that give these columns this role. Only one column can be the label."""
    roles = column_roles(table, recipe)
    overrides = {
        name: its_role
        for name, its_role in recipe.roles.items()
        if name not in names and not (its_role == role == "label")
    }
    if role != "feature":
        # Leaving a feature out of `features` ignores it already; listing thousands of them here too would be waste.
        implied = {name for name in names if table.by_name[name].role == "feature" and name != recipe.truth}
        overrides |= {name: role for name in names if role != "ignored" or name not in implied}
    features = [name for name in roles if (role if name in names else roles[name]) == "feature"]
    if features != [name for name in roles if roles[name] == "feature"]:
        return {"features": features, "roles": overrides}
    return {} if role == "feature" else {"roles": overrides | dict.fromkeys(names, role)}


def row_names(table: Table, recipe: Recipe, rows: Ints) -> list[str]:
    """The label of each row, or its number where it has none."""
    labels = columns_with("label", table, recipe)
    texts = labels[0].texts(rows) if labels else [""] * len(rows)
    return [text or f"#{row + 1}" for text, row in zip(texts, rows.tolist(), strict=True)]
