"""Choosing what each column is used for."""

from typing import Any, get_args

import numpy as np
from dash import html
from dash.development.base_component import Component

from ...core.actions.setting import matching_columns
from ...core.charts.parts.base import short
from ...core.choose.dormant import suggested_roles
from ...core.choose.roles import column_roles
from ...core.pipeline import table
from ...core.reading.columns.remarks import coding_words
from ...core.table import Column, Role
from ...core.view.scene import Scene
from ...core.view.state import recipe_edits
from ..widgets import button, current_page, div, named, pager, text_input, toggle
from .coding import coding_controls

AT_ONCE = 20


def columns_dialog(scene: Scene) -> list[Any]:
    t, roles, columns = scene.t, column_roles(scene[table], scene.recipe), matching_columns(scene)
    at_once = len(columns) if AT_ONCE < len(columns) <= 1.5 * AT_ONCE else AT_ONCE  # no page for a few more
    start = current_page(scene, len(columns), at_once) * at_once
    title = t("dialogs.columns.search")
    tools = [
        text_input(
            "screen.search",
            scene.screen.search,
            also={"screen.page": None},
            debounce=250,
            placeholder=title,
            **named(title),
        ),
        button(t("dialogs.columns.all"), action={"name": "set_all_features", "chosen": True}, id="select-all"),
        button(t("dialogs.columns.none"), action={"name": "set_all_features", "chosen": False}, id="select-none"),
        button(t("dialogs.columns.suggested"), recipe_edits(suggested_roles(scene[table], scene.recipe))),
        div([], "spacer"),
        pager(scene, len(columns), at_once),
    ]
    lines = [_line(scene, column, roles[column.name]) for column in columns[start : start + at_once]]
    return [
        div(t("dialogs.columns.lead"), "sentence"),
        div(tools, "line wrap"),
        div(lines or [div(t("dialogs.columns.no_match"), "sentence")], "scroll column-list"),
    ]


def _line(scene: Scene, column: Column, current: Role) -> Component:
    name = scene.word(column.name)
    cells = dict.fromkeys(column.brief_texts(np.flatnonzero(~column.absent())[:500]))
    examples = [short(scene.word(text), 24) for text in list(cells)[:3]]
    about = scene.t("dialogs.columns.examples", kind=scene.t(f"dialogs.kind.{column.kind}"), values=examples)
    if column.coding:
        about = scene.t("dialogs.coding.summary", coding=coding_words(column.coding))
    roles = [
        toggle(
            scene.t(f"dialogs.role.{role}"),
            role == current,
            action={"name": "set_role", "column": column.name, "role": role},
        )
        for role in get_args(Role)
    ]
    reasons = [column.reason] if column.reason and current == column.role else []
    notes = [div(scene.text(note), "reason") for note in (*reasons, *column.conventions)]
    return div(
        [
            html.B(name, title=name, className="whole-name"),
            div([div(about, "caption", title=about), *notes, coding_controls(scene, column)], "words"),
            div(roles, "choices", role="group", **named(name)),
        ],
        "entry",
    )
