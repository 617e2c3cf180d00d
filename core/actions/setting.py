"""The actions that change a setting: typed and stepped numbers, roles and filters."""

from contextlib import suppress
from typing import Any

from ..base import UserError, say
from ..base.options import neighbour, parameters
from ..base.reading_options import Mark
from ..choose.filters import day_of, passes
from ..choose.roles import column_roles, role_edits
from ..pipeline import table
from ..reading.cells.spelling import typed_number
from ..shape.shaped import undivided
from ..table import Column, Role, Table
from ..view.scene import Scene
from ..view.state import Edits, recipe_edits
from .naming import holding_names


def _number(text: str, mark: Mark) -> float | None:
    """None where the box was emptied."""
    if not text.strip():
        return None
    if (number := typed_number(text, mark)) is None:
        raise UserError(say("page.not_a_number", text=text.strip()[:40]))
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _day(text: str, last: bool) -> str | None:
    if not text.strip():
        return None
    # 01/02/2024 can be read in two ways.
    if (day := day_of(text, last=last)) is None or day != day_of(text, day_first=True, last=last):
        raise UserError(say("shape.filter.not_a_date", text=text.strip()[:40]))
    return day.isoformat()


def type_number(_: Scene, path: str, value: str) -> Edits:
    return {path: _number(value, ".")}


def step_number(scene: Scene, step: str, parameter: str, sign: int, suggested: float) -> Edits:
    """From the value as it is now, so that every click counts however slow the answers."""
    options = getattr(scene.recipe, step)
    declared = next((one for one in parameters(type(options)) if one.name == parameter), None)
    given = getattr(options, parameter, None)
    target = declared and neighbour(declared, suggested if given is None else given, sign)
    return {} if target is None else {f"recipe.{step}.{parameter}": target}


def set_role(scene: Scene, column: str, role: Role) -> Edits:
    scene[table].require([column], "features")
    return recipe_edits(role_edits(scene[table], scene.recipe, {column}, role))


def set_all_features(scene: Scene, chosen: bool) -> Edits:
    """Of the columns that the search shows: every number column becomes a feature, or no column is one."""
    roles, columns = column_roles(scene[table], scene.recipe), matching_columns(scene)
    changed = {c.name for c in columns if (c.kind == "number" if chosen else roles[c.name] == "feature")}
    return recipe_edits(role_edits(scene[table], scene.recipe, changed, "feature" if chosen else "ignored"))


def _filters(scene: Scene) -> list[dict[str, Any]]:
    return scene.recipe.as_json().get("filters", [])


def add_filter(scene: Scene, value: str) -> Edits:
    return {} if {"column": value} in _filters(scene) else {"recipe.filters": [*_filters(scene), {"column": value}]}


def change_filter(scene: Scene, column: str, nth: int, among: int, part: str | None, value: Any = None) -> Edits:
    """Sets a part of a column's `nth` filter, or with no part removes it. If that filter has gone, nothing happens."""
    places = [place for place, rule in enumerate(scene.recipe.filters) if rule.column == column]
    if len(places) != among:
        return {}
    path = f"recipe.filters.{places[nth]}"
    if part in ("low", "high"):
        value = _number(value, decimal_mark(scene[table]))
    elif part in ("since", "until"):
        value = _day(value, last=part == "until")
    elif part == "values":
        value = [one.strip() for one in value] or None  # a menu cannot hold an empty value, so there a blank is a space
    elif part == "exclude":
        value = value or None  # a recipe holds no defaults
    if part is None:
        return {path: None}
    edits = {f"{path}.{part}": value}
    with suppress(UserError):  # the page shows what is wrong with the filter
        rule = scene.recipe.edited({f"filters.{places[nth]}.{part}": value}).filters[places[nth]]
        (filtered,) = undivided(scene[table]).require([column], "filters")
        edits |= holding_names(scene, ~passes(filtered, rule))
    return edits


def matching_columns(scene: Scene) -> list[Column]:
    wanted = scene.screen.search.strip().casefold()
    return [c for c in scene[table].columns if wanted in c.name.casefold() or wanted in scene.word(c.name).casefold()]


def decimal_mark(read: Table) -> Mark:
    """That of the file, so that a limit is written as its cells are."""
    return read.reading.decimal or "."


ON_THE_STATE = (type_number, step_number, set_role, set_all_features, add_filter, change_filter)
