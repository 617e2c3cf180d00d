"""Choosing rows by category or range, and the groups that were saved from selections."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ...core.messages import number_text
from ...core.pipeline import table, table_identity
from ...core.prepare.prepared import SetAside
from ...core.prepare.rows import chosen_rows
from ...core.recipe import Filter
from ..map_tab import column_options
from ..scene import Scene
from ..widgets import button, choices, div, icon_button, multi_select, named, number_input, select

OFFERED_VALUES = 5_000
FEW_NUMBERS = 20


def filters_dialog(scene: Scene) -> list[Any]:
    t, read = scene.t, scene[table]
    title = t("dialogs.filters.add")
    reasons = scene.attempt(lambda: chosen_rows(read, scene.recipe, table_identity(scene.analysis), []))
    passing = 0 if reasons is None else np.count_nonzero(reasons == SetAside.no)
    return [
        div(t("dialogs.filters.lead", n=passing, rows=read.row_count), "sentence"),
        div([_filter(scene, place, rule) for place, rule in enumerate(scene.recipe.filters)]),
        select(
            "add-filter", None, column_options(scene), action={"name": "add_filter"}, placeholder=title, **named(title)
        ),
        div([html.H3(t("page.colour.groups")), *(_group(scene, name) for name in scene.recipe.groups)])
        if scene.recipe.groups
        else None,
    ]


def _filter(scene: Scene, place: int, rule: Filter) -> Component:
    t, path, column, name = (
        scene.t,
        f"recipe.filters.{place}",
        scene[table].by_name.get(rule.column),
        scene.word(rule.column),
    )
    modes = [
        (exclude, t("dialogs.filters.drop" if exclude else "dialogs.filters.keep"), {f"{path}.exclude": exclude})
        for exclude in (False, True)
    ]
    controls: list[Any] = []
    if column is not None:
        numbers = None if column.numbers is None else column.numbers[np.isfinite(column.numbers)]
        ranged = rule.low is not None or rule.high is not None
        if numbers is not None and len(numbers) and (ranged or len(np.unique(numbers[:10_000])) > FEW_NUMBERS):
            for end, value, extreme in (("low", rule.low, numbers.min()), ("high", rule.high, numbers.max())):
                title = t(f"dialogs.filters.{end}", value=number_text(extreme))
                controls.append(number_input(f"{path}.{end}", value, placeholder=title, **named(title)))
        if rule.values or not controls:
            options = {level: scene.word(level) for level in [*column.levels[0][:OFFERED_VALUES], *rule.values]}
            title = t("dialogs.filters.values")
            controls.append(multi_select(f"{path}.values", rule.values, options, placeholder=title, **named(title)))
    remove = icon_button("close", t("dialogs.filters.remove", name=name), {path: None})
    return div(
        [html.B(name, title=name), choices(name, rule.exclude, modes), div(controls, "line words"), remove], "entry"
    )


def _group(scene: Scene, name: str) -> Component:
    others = {other: rows for other, rows in scene.recipe.as_json()["groups"].items() if other != name}
    show = {"selection": scene.recipe.groups[name].as_json(), "screen.dialog": None}
    remove = icon_button("close", scene.t("dialogs.filters.remove", name=name), {"recipe.groups": others})
    here = scene.recipe.groups[name].belongs_to(table_identity(scene.analysis))
    use = button(scene.t("clusters.select"), show) if here else div(scene.t("dialogs.filters.elsewhere"), "caption")
    return div([div(name, "words"), use, remove], "entry")
