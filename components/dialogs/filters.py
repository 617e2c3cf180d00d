"""Choosing rows by category or range."""

from collections.abc import Sequence
from functools import partial
from heapq import nsmallest
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ...core.actions.setting import decimal_mark
from ...core.base.reading_options import Mark
from ...core.choose.filters import BLANK, day_of, days, unclear_date
from ...core.choose.filters import choices as choices_of
from ...core.choose.rows import chosen_rows
from ...core.pipeline import table, table_identity
from ...core.prepare.prepared import SetAside
from ...core.recipe import Filter
from ...core.shape.shaped import undivided
from ...core.table import Column
from ...core.view.scene import Scene
from ..tabs.map_menus import column_options
from ..widgets import choices, div, icon_button, multi_select, named, select, text_input

OFFERED_VALUES = 5_000
FOUND_VALUES = 200
FEW_NUMBERS = 20


def filters_dialog(scene: Scene) -> list[Any]:
    t, read = scene.t, scene[table]
    title = t("dialogs.filters.add")
    reasons = scene.attempt(lambda: chosen_rows(read, scene.recipe, table_identity(scene.analysis), []))
    passing = 0 if reasons is None else np.count_nonzero(reasons != SetAside.filtered)
    return [
        div(
            t(
                "dialogs.filters.lead" if passing < read.row_count else "dialogs.filters.all_pass",
                n=passing,
                rows=read.row_count,
            ),
            "sentence",
        ),
        div([_filter(scene, place, rule) for place, rule in enumerate(scene.recipe.filters)]),
        select(
            "add-filter", None, column_options(scene), action={"name": "add_filter"}, placeholder=title, **named(title)
        ),
    ]


def _written(number: float, mark: Mark, years: bool) -> str:
    return format(number, ".15g" if years else ",.15g").translate(str.maketrans(".,", ",.") if mark == "," else {})


def _filter(scene: Scene, place: int, rule: Filter) -> Component:
    t, path, name = scene.t, f"recipe.filters.{place}", scene.word(rule.column)
    alike = [other for other, one in enumerate(scene.recipe.filters) if one.column == rule.column]

    def changing(part: str | None) -> dict[str, Any]:
        """By its column, since its place changes when another filter is removed."""
        which = {"column": rule.column, "nth": alike.index(place), "among": len(alike)}
        return {"name": "change_filter", **which, "part": part}

    controls: list[Any] = []
    if column := undivided(scene[table]).by_name.get(rule.column):
        example = unclear_date(column) if column.kind == "date" else None
        asking = example and rule.day_first is None and not (rule.since or rule.until)
        limits = {} if asking else _limits(scene, column, rule)
        ends = [
            text_input(f"{path}.{end}", shown, changing(end), placeholder=hint, **named(hint))
            for end, (shown, hint) in limits.items()
        ]
        controls = [_date_order(scene, example, rule, changing("day_first"))] if example else []
        controls += [div(ends, "line")] if ends else []
        if rule.values or not limits or _has_few_values(column):
            controls += _values(scene, column, rule.values, f"{path}.values", changing("values"))
        elif column.absent().any() and not any(shown for shown, _ in limits.values()):  # a gap is in no range
            controls.append(_menu(scene, [BLANK], (), f"{path}.values", changing("values")))
        ranged = any(shown for shown, _ in limits.values()) and not rule.exclude
        if ranged and (blanks := int(column.absent().sum())):
            controls.append(div(t("dialogs.filters.blanks_go", n=blanks), "caption"))
    modes: Any = [(False, t("dialogs.filters.keep"), None), (True, t("dialogs.filters.drop"), None)]
    mode = choices(name, rule.exclude, modes, action=changing("exclude"))
    remove = icon_button("close", t("dialogs.filters.remove", name=name), action=changing(None))
    return div([html.B(name, title=name), mode, div(controls, "stack words"), remove], "entry filter")


def _date_order(scene: Scene, example: str, rule: Filter, action: dict[str, Any]) -> Component:
    title = scene.t("shape.filter.date_order", example=example)
    orders: Any = [(first, str(day_of(example, first)), None) for first in (True, False)]
    return div([title, choices(title, rule.day_first, orders, action=action)], "line wrap")


def _limits(scene: Scene, column: Column, rule: Filter) -> dict[str, tuple[str, str]]:
    """The two ends of its range, if it has one: what each box holds, and its hint."""
    known: np.ndarray
    ends: dict[str, Any]
    if column.numbers is not None:
        known, ends = column.numbers[np.isfinite(column.numbers)], {"low": rule.low, "high": rule.high}
        write: Any = partial(_written, mark=decimal_mark(scene[table]), years=column.holds_years)
    elif column.kind == "date" or rule.since or rule.until:
        dates = days(column, rule.day_first)
        known, ends, write = dates[~np.isnat(dates)], {"since": rule.since, "until": rule.until}, str
    else:
        return {}
    hints = {"low": known.min(), "high": known.max()} if len(known) else {}
    return {
        end: ("" if value is None else write(value), scene.t(f"dialogs.filters.{side}", value=write(hints[side])))
        for (end, value), side in zip(ends.items(), hints, strict=False)
    }


def _has_few_values(column: Column) -> bool:
    if column.numbers is None:
        return len(set(column.texts(np.arange(min(len(column.absent()), 10_000))))) <= OFFERED_VALUES
    return len(np.unique(column.numbers[:10_000])) <= FEW_NUMBERS


def _values(scene: Scene, column: Column, chosen: Sequence[str], path: str, action: dict[str, Any]) -> list[Any]:
    """A menu searches what it holds. Where there are too many for that, a box searches the column for the menu."""
    names, _ = choices_of(column)
    if len(names) <= OFFERED_VALUES:
        return [_menu(scene, names, chosen, path, action)]
    typed, title = scene.screen.value_search, scene.t("shape.filter.search", n=len(names))
    wanted = typed.strip().casefold()
    found = nsmallest(FOUND_VALUES, (name for name in names if wanted in name.casefold()), key=len)
    search = text_input("screen.value_search", typed, debounce=250, placeholder=title, **named(title))
    search.id = {"control": f"{path}.search", "prop": "value"}  # type: ignore[attr-defined]  # several filters may have one
    return [search, _menu(scene, found, chosen, path, action)]


def _menu(scene: Scene, names: Sequence[str], chosen: Sequence[str], path: str, action: dict[str, Any]) -> Component:
    title = scene.t("dialogs.filters.values")
    options = {name or " ": scene.word(name) or scene.t("shape.filter.blank") for name in [*names, *chosen]}
    shown = [name or " " for name in chosen]
    return multi_select(path, shown, options, action=action, placeholder=title, **named(title))
