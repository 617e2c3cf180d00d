"""Giving a column another name, and everything that refers to it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..base import Notice, say
from ..base.reading_options import Reading
from ..table import Table
from .shaped import called, shaped


def rename(table: Table, names: Mapping[str, str]) -> Table:
    """No column takes a name that another has in the file, so a name means one column before and after."""
    taken, done, problems = set(table.by_name), {}, []
    for old, new in names.items():
        if old not in table.by_name or old == new:
            continue
        if new in taken:
            problems.append(say("shape.rename.taken", old=old, new=new))
        else:
            done[old] = new
            taken.add(new)
    notices = [Notice(problem, "rename", warning=True) for problem in problems]
    if lacking := [old for old, new in names.items() if old not in taken and new not in table.by_name]:
        notices.append(Notice(say("shape.rename.lacking", names=lacking), "rename"))
    if source := table.source:
        abridged = frozenset(done.get(name, name) for name in source.abridged)
        source = replace(source, positions=_with_keys(source.positions, done), abridged=abridged)
    return shaped(
        table,
        columns=tuple(called(one, done[one.name]) if one.name in done else one for one in table.columns),
        source=source,
        reading=renamed_reading(table.reading, done),
        notices=(*table.notices, *notices),
        problems=(*shaped(table).problems, *problems),
    )


def file_names(names: Mapping[str, str]) -> dict[str, str]:
    return {new: old for old, new in names.items()}


def by_column(reading: Reading) -> dict[str, Any]:
    """The reading options that are given column by column."""
    return {
        key: value for key, value in reading if isinstance(value, dict | tuple) and value and key != "missing_codes"
    }


def renamed_reading(reading: Reading, names: Mapping[str, str]) -> Reading:
    changes = {
        key: _with_keys(value, names) if isinstance(value, dict) else tuple(names.get(name, name) for name in value)
        for key, value in by_column(reading).items()
    }
    return reading.model_copy(update=changes)


def _with_keys(values: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    return {names.get(key, key): value for key, value in values.items()}


def renamed_recipe(recipe: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
    """A recipe's JSON with the column that is now called `old` called `new`."""

    def name(value: Any) -> Any:
        """A name, a list of names, or a mapping by name."""
        if isinstance(value, dict):
            return _with_keys(value, {old: new})
        return [name(one) for one in value] if isinstance(value, list) else new if value == old else value

    def feature(text: str) -> str:
        """A category's levels are the features `column=level`."""
        return new + text.removeprefix(old) if text == old or text.startswith(f"{old}=") else text

    def marks(listed: list[Any]) -> list[Any]:
        def followed(mark: dict[str, Any]) -> dict[str, Any]:
            parts = mark.keys() & {"looks_like", "rivals"}
            return mark | {part: {feature(key): value for key, value in mark[part].items()} for part in parts}

        return [followed(mark) if isinstance(mark, dict) else mark for mark in listed]

    following: dict[str, Any] = {
        **dict.fromkeys(("features", "roles", "log", "truth", "supplementary"), name),
        **dict.fromkeys(("flip", "component_names", "cluster_names"), marks),
        "filters": lambda rules: [rule | {"column": name(rule["column"])} for rule in rules],
        "reading": lambda parts: parts | {key: name(parts[key]) for key in by_column(Reading.model_validate(parts))},
        "divide": lambda parts: {key: name(value) for key, value in parts.items()},
    }
    changed = {key: follow(recipe[key]) for key, follow in following.items() if key in recipe}
    names = recipe.get("rename", {})
    names = names | {file_names(names).get(old, old): new}
    return {**recipe, **changed, "rename": {first: last for first, last in names.items() if first != last}}
