"""The actions that give a column's answers their numbers."""

from collections import Counter
from typing import Any

import numpy as np

from ..choose.roles import role_edits
from ..pipeline import table
from ..reading.columns.ordered import HIGHEST_STEP, MOST_ANSWERS, likely_order
from ..table import Column, Table
from ..view.scene import Scene
from ..view.state import Edits, recipe_edits
from .setting import type_number

STEPS = range(-HIGHEST_STEP // 2, HIGHEST_STEP)  # a scale may be centred on zero


def can_be_ordered(column: Column) -> bool:
    return column.kind == "category" and 1 < len(column.levels[0]) <= MOST_ANSWERS


def rating_ends(column: Column) -> tuple[float, float] | None:
    """The lowest and highest step, if its numbers are a rating."""
    if column.coding:
        steps = [step for step in column.coding.values() if step is not None]
        return (min(steps), max(steps)) if steps else None
    if column.numbers is None or not np.isin(np.nan_to_num(column.numbers[:200]), STEPS).any():
        return None
    values = column.numbers[~np.isnan(column.numbers)]
    return (float(values.min()), float(values.max())) if len(values) and np.isin(values, STEPS).all() else None


def alike(read: Table, column: Column) -> list[Column]:
    """The other columns that have only this one's answers, and number them otherwise or not at all."""
    coding = column.coding or {}
    others = (one for one in read.columns if (one.coding or can_be_ordered(one)) and one is not column)
    return [
        one
        for one in others
        if set(one.coding or one.levels[0]) <= coding.keys()
        and not (one.coding and one.coding.items() <= coding.items())
    ]


def _coded(scene: Scene, names: list[str], coding: dict[str, float | None]) -> Edits:
    asked, read = scene.recipe.reading, scene[table]
    edits: dict[str, Any] = {
        "reading.codings": asked.codings | dict.fromkeys(names, coding),
        "reading.as_written": [name for name in asked.as_written if name not in names] or None,
    }
    if scene.recipe.features is not None or scene.recipe.roles.keys() & names:
        edits |= role_edits(read, scene.recipe, [name for name in names if not read.by_name[name].coding], "feature")
    return recipe_edits(edits)


def put_in_order(scene: Scene, column: str) -> Edits:
    (found,) = scene[table].require([column], "reading.codings")
    if not can_be_ordered(found):
        return {}
    placed = {text: at for at, text in enumerate(likely_order(found.levels[0]), 1)}
    coding: dict[str, float | None] = {text: placed.get(text) for text in found.levels[0]}
    return {**_coded(scene, [column], coding), "screen.ordering": column}


def number_answer(scene: Scene, column: str, answer: str, value: str) -> Edits:
    (found,) = scene[table].require([column], "reading.codings")
    return _coded(scene, [column], {**found.coding, **type_number(scene, answer, value)}) if found.coding else {}


def code_alike(scene: Scene, column: str) -> Edits:
    (found,) = scene[table].require([column], "reading.codings")
    names = [one.name for one in alike(scene[table], found)]
    return _coded(scene, names, dict(found.coding)) if found.coding and names else {}


def keep_categories(scene: Scene, column: str) -> Edits:
    asked, recipe = scene.recipe.reading, scene.recipe
    edits: dict[str, Any] = {
        "reading.as_written": list(dict.fromkeys([*asked.as_written, column])),
        "reading.codings": {name: coding for name, coding in asked.codings.items() if name != column} or None,
        "reading.reversed": {name: ends for name, ends in asked.reversed.items() if name != column} or None,
    }
    if column in (recipe.features or ()):
        edits["features"] = [name for name in recipe.features or () if name != column]
    return recipe_edits(edits)


def reverse(scene: Scene, column: str, on: bool) -> Edits:
    """About the scale that most items span, since nobody may have given this one's lowest answer."""
    read = scene[table]
    (found,) = read.require([column], "reading.reversed")
    scales = {name: list(ends) for name, ends in scene.recipe.reading.reversed.items() if on or name != column}
    if on and column not in scales and (own := rating_ends(found)):
        spans = Counter(filter(None, (rating_ends(one.original or one) for one in read.columns[:300])))
        scales[column] = next(
            ([low, high] for (low, high), _ in spans.most_common() if low <= own[0] and own[1] <= high), list(own)
        )
    return recipe_edits({"reading.reversed": scales or None})


ON_THE_STATE = (put_in_order, number_answer, code_alike, keep_categories, reverse)
