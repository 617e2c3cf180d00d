"""What sets the selected rows apart, and what can be done with them."""

import math
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ...core.actions.finding import nearest_rows
from ...core.base import UserError
from ...core.base.messages import number_text
from ...core.charts.parts.timeline import dated_names
from ...core.charts.sparklines import histogram_address
from ...core.choose.roles import column_roles
from ...core.explain.contrast import Difference, contrast, telling_columns
from ...core.explain.segments.variables import WELL_KNOWN
from ...core.pipeline import prepared, table
from ...core.view.scene import Scene
from ..cards import card
from ..widgets import button, div, fold, help_mark, icon_button, named, notice_line, plain_table, text_input

NEIGHBOURS = 5
LISTED_VALUES = 60


def selection_panel(scene: Scene) -> Component:
    t, selected = scene.t, scene.selected
    assert selected is not None
    positions, count = np.flatnonzero(selected), int(scene.selected_rows.sum())
    title = dated_names(scene, positions)[0] if len(positions) == count == 1 else t("selection.title", rows=count)
    if saved_as := [name for name, rows in scene.recipe.groups.items() if rows == scene.state.selection]:
        title = t("selection.saved_as", name=saved_as[-1], rows=count)
    try:
        findings = _one_row(scene, int(positions[0])) if len(positions) == 1 else _differences(scene)
    except UserError as error:
        findings = [notice_line(scene, error.notice, "note")]
    if 0 < len(positions) < count:
        findings.append(div(t("selection.off_map", rows=count - len(positions)), "notice note"))
    actions = [
        button(t("selection.set_aside"), action={"name": "set_aside", "keep": False}, id="set-aside"),
        button(t("selection.keep_only"), action={"name": "set_aside", "keep": True}, id="keep-only")
        if count > 1
        else None,
        button(t("selection.download"), id="download-selection", command="download", value="selection"),
    ]
    group = text_input(
        "group",
        "",
        action={"name": "save_group"},
        placeholder=t("selection.save_group"),
        **named(t("selection.save_group")),
    )
    tools = [help_mark(scene, t("selection.help")), icon_button("close", t("selection.clear"), {"selection": None})]
    body = [div(findings, "scroll", tabIndex=0), div([div(actions, "line tight wrap"), group], "panel-actions")]
    return card(title, body, tools, "panel", id="selection")


def _differences(scene: Scene) -> list[Any]:
    assert scene.selected is not None
    roles = column_roles(scene[table], scene.recipe)
    found = contrast(telling_columns(scene[table].columns, roles), scene[prepared].rows, scene.selected, roles)
    lead = scene.t("selection.lead" if found else "selection.no_difference", rows=int((~scene.selected).sum()))
    return [div(lead, "sentence"), *(_difference(scene, one) for one in found)]


def _difference(scene: Scene, found: Difference) -> Component:
    t, theme, name = scene.t, scene.theme, scene.column_title(scene[table].by_name[found.column])
    assert scene.selected is not None
    values: dict[str, Any] = {"inside": found.inside, "outside": found.outside}
    if found.level is None:
        if scene[table].by_name[found.column].holds_years:
            values = {side: f"{mean:.1f}" for side, mean in values.items()}
        text = t("selection.higher" if found.effect > 0 else "selection.lower", **values)
        size = (
            t("selection.d", d=found.effect)
            if abs(found.effect) < 1000 and math.isfinite(found.effect)
            else t("selection.apart")
        )
    else:
        name, text, size = (
            f"{name} = {scene.word(found.level)}",
            t("selection.share", **values),
            t("selection.h", h=found.effect),
        )
    known = np.count_nonzero(~scene[table].by_name[found.column].absent()[scene[prepared].rows[scene.selected]])
    if known < WELL_KNOWN * np.count_nonzero(scene.selected):
        text = t("segments.trait.of_known", figures=text, known=known)
    picture = None
    if found.histograms:
        layers = [(found.histograms[1], theme.faint), (found.histograms[0], theme.mark)]
        picture = html.Img(src=histogram_address(layers), alt="", className="sparkline")
    words = div([html.B(name), div(text)], "words")
    return div([words, div([picture, div(size, "caption")], "effect")], "difference")


def _one_row(scene: Scene, position: int) -> list[Any]:
    data, t, columns = scene[prepared], scene.t, scene[table].columns
    rows, distances = nearest_rows(data.points, position, NEIGHBOURS)
    row = data.rows[[position]]
    neighbours = [
        [
            button(name, action={"name": "select_rows", "rows": [int(data.rows[row]) + 1]}, look="link"),
            number_text(distance),
        ]
        for name, row, distance in zip(dated_names(scene, rows), rows, distances, strict=True)
    ]
    values = [
        div([html.Dt(scene.column_title(column)), html.Dd(scene.word(column.texts(row)[0]))])
        for column in columns[:LISTED_VALUES]
    ]
    return [
        html.Dl(values[:8], className="values"),
        fold(t("selection.more_values", n=len(values) - 8), html.Dl(values[8:], className="values"))
        if len(values) > 8
        else None,
        div(t("selection.rest_in_table", n=len(columns) - len(values)), "caption")
        if len(columns) > len(values)
        else None,
        plain_table([t("selection.neighbours"), t("selection.distance")], neighbours),
    ]
