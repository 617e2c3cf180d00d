"""The actions that shape the table. Joining a file needs the server's uploads, and is in hosting/actions.py."""

from typing import Any

from ..base import UserError, say
from ..base.shape_options import LONGEST_COLUMN_NAME
from ..charts.parts.colouring import COLUMN
from ..charts.parts.viewpoint import carried_over
from ..choose.roles import role_edits
from ..pipeline import table
from ..recipe import Recipe, parse_leniently
from ..shape.rename import renamed_recipe
from ..shape.shaped import shaped
from ..shaping import joined
from ..view.scene import Scene
from ..view.state import BY_COLUMN, Edits, recipe_edits


def rename_column(scene: Scene, column: str, value: str) -> Edits:
    """`column` is the name in the file, which an empty `value` brings back."""
    names, in_file = scene.recipe.rename, scene[joined].by_name
    old, new = names.get(column, column), " ".join(value.split())[:LONGEST_COLUMN_NAME] or column
    if new == old:
        return {}
    if new != column and (new in in_file or new in names.values()):
        raise UserError(say("shape.rename.taken", old=old, new=new))
    if old != column and old in in_file:  # the name was never given, so the settings under it are another column's
        return {"recipe.rename": {key: name for key, name in (names | {column: new}).items() if key != name} or None}
    edits, view = (
        recipe_edits({key: part or None for key, part in _changes(scene.recipe, old, new).items()}),
        scene.view,
    )
    if stop := scene.recipe.as_json()["reduce"].get("stop_at"):
        edits["recipe.reduce.stop_at"] = stop
    edits |= {f"view.{part}": COLUMN + new for part in BY_COLUMN if getattr(view, part) == COLUMN + old}
    if view.strips and COLUMN + old in view.strips:
        edits["view.strips"] = [COLUMN + new if strip == COLUMN + old else strip for strip in view.strips]
    if view.boxes == old:
        edits["view.boxes"] = new
    if old in view.pair:
        edits["view.pair"] = [new if name == old else name for name in view.pair]
    renamed = parse_leniently(scene.recipe.as_json() | _changes(scene.recipe, old, new))[0]
    edits |= scene.attempt(lambda: carried_over(scene, scene.analysis.with_recipe(renamed))) or {}
    if scene.state.pinned is not None:
        pinned = parse_leniently(scene.state.pinned)[0]
        edits["pinned"] = scene.state.pinned | _changes(pinned, pinned.rename.get(column, column), new)
    return edits | {"screen.renaming": None}


def _changes(recipe: Recipe, old: str, new: str) -> dict[str, Any]:
    before = recipe.as_json()
    return {key: part for key, part in renamed_recipe(before, old, new).items() if part != before.get(key)}


def divide_by(scene: Scene, value: str | None) -> Edits:
    """The divisor leaves the features, since its size is what is being taken out."""
    if not value:
        return {"recipe.divide": None}
    recipe, edits = scene.recipe, dict[str, Any]()
    if recipe.features and value in recipe.features:
        edits["features"] = [name for name in recipe.features if name != value] or None
    return recipe_edits(edits | {"divide": recipe.as_json().get("divide", {}) | {"by": value}})


def change_division(scene: Scene, part: str, value: Any) -> Edits:
    """The part `only` switches between listing the columns to divide and those to skip."""
    if (asked := scene.recipe.divide) is None or (part == "only" and value == (asked.columns is not None)):
        return {}
    if part == "only":
        return {"recipe.divide.columns": list(shaped(scene[table]).divided) if value else None}
    return {f"recipe.divide.{part}": float(value) if part == "per" else value}


def _place_of(scene: Scene, digest: str) -> int | None:
    return next((place for place, asked in enumerate(scene.recipe.join) if asked.digest == digest), None)


def change_join(scene: Scene, digest: str, part: str | None, value: str | None = None) -> Edits:
    """Sets a key or the sheet, or with no part removes the join. If that has gone, nothing happens."""
    if (place := _place_of(scene, digest)) is None:
        return {}
    path = f"recipe.join.{place}"
    if part == "sheet":
        return {f"{path}.reading": {"sheet": value}, f"{path}.on": None, f"{path}.key": None}
    return {f"{path}.{part}": value} if part else {path: None}


def added_numbers(scene: Scene, digest: str) -> list[str]:
    read, place = shaped(scene[table]), _place_of(scene, digest)
    names = (scene.recipe.rename.get(name, name) for name in (() if place is None else read.joins[place].added))
    return [name for name in names if name in read.by_name and read.by_name[name].numbers is not None]


def analyse_added(scene: Scene, digest: str) -> Edits:
    return recipe_edits(role_edits(scene[table], scene.recipe, added_numbers(scene, digest), "feature"))


ON_THE_STATE = (rename_column, divide_by, change_division, change_join, analyse_added)
