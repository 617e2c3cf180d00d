"""How the file was read, and how to read it otherwise."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
from dash.development.base_component import Component

from ...core.base import Fix, Notice, UserError, say
from ...core.base.reading_options import Reading
from ...core.reading.describe import ENCODINGS, SEPARATORS, columns_by_codes, describe_reading
from ...core.reading.formats.sheets import sheet_edits
from ...core.samples import sample_name
from ...core.shaping import file_table
from ...core.table import Table
from ...core.view.scene import Scene
from ...core.view.state import recipe_edits
from ..widgets import (
    ONE_TAB_STOP,
    bound,
    button,
    div,
    fold,
    icon_button,
    multi_select,
    notice_line,
    number_input,
    select,
    switch,
)

PATH = "recipe.reading"


def reading_dialog(scene: Scene) -> list[Any]:
    asked, t = scene.recipe.reading, scene.t
    try:
        read = scene[file_table]
        lines = [
            div(scene.text(describe_reading(read)), "lead", id="how-read"),
            *(notice_line(scene, n) for n in read.notices),
        ]
        shown: Table | None = read
    except UserError as error:
        # The file as it reads with fewer options, so that the user can see what to choose.
        lines = [notice_line(scene, error.notice, "error")]
        shown = _read_as(scene, Reading(sheet=asked.sheet, encoding=asked.encoding)) or _read_as(scene, Reading())
    if not asked.todays_rules:
        fix = Fix(say("reading.fix.todays_rules"), {"reading.rules": None})
        lines.append(notice_line(scene, Notice(say("reading.earlier_rules"), "reading.rules", [fix])))
    if name := sample_name(scene.analysis.dataset.id):
        lines.insert(0, div(t(f"samples.{name}.about"), "lead"))
    found = (shown.reading if shown else Reading()).model_copy(
        update={key: getattr(asked, key) for key in asked.model_fields_set}
    )
    automatic = asked.back_to_automatic()
    reset = button(t("dialogs.reading.automatic"), recipe_edits(automatic)) if automatic else None
    shape = [switch(f"{PATH}.transpose", bool(found.transpose), t("dialogs.reading.transpose")), reset]
    if shown and shown.source and shown.source.labelled:
        shape.insert(1, switch(f"{PATH}.labels", asked.labels, t("reading.use_labels")))
    return [
        div(lines, "stack"),
        div(_controls(scene, shown, found), "line wrap reading-controls"),
        *_column_codes(scene),
        div(shape, "line spread"),
        fold(t("dialogs.reading.pivot"), _pivot(scene)),
        _preview(scene, shown) if shown else None,
    ]


def _read_as(scene: Scene, reading: Reading) -> Table | None:
    return scene.attempt(
        lambda: scene.analysis.with_recipe(scene.recipe.model_copy(update={"reading": reading}))[file_table]
    )


def _controls(scene: Scene, shown: Table | None, found: Reading) -> list[Any]:
    t, source = scene.t, shown and shown.source
    kind = source.format if source else "text"

    def control(widget: Callable[..., Component], name: str, *options: Any, **props: Any) -> Component:
        """For the reading option of this name."""
        return widget(f"{PATH}.{name}", getattr(found, name), *options, label=t(f"dialogs.reading.{name}"), **props)

    controls = []
    if source and source.sheets:
        edits = {sheet: recipe_edits(sheet_edits(sheet)) for sheet in source.sheets}
        controls.append(control(select, "sheet", {sheet: sheet for sheet in edits}, edits=edits))
    if kind == "text":
        encodings = {codec: scene.text(title) for codec, title in ENCODINGS.items()}
        separators = {sign: scene.text(title).capitalize() for sign, title in SEPARATORS.items()}
        for name, options in (("encoding", encodings), ("separator", separators)):
            value = getattr(found, name)
            controls.append(control(select, name, ({value: value} if value else {}) | options))
    if not (source and source.typed):
        marks = {".": t("dialogs.reading.point"), ",": t("dialogs.reading.decimal_comma")}
        controls.append(control(select, "decimal", marks))
        controls += [control(number_input, name) for name in ("header_row", "last_row")]
    tags = partial(bound, dmc.TagsInput, size="xs", splitChars=[])
    return [*controls, control(tags, "missing_codes", placeholder=t("dialogs.reading.codes_hint"))]


def _column_codes(scene: Scene) -> list[Component]:
    asked = scene.recipe.reading
    lines = []
    for codes, names in columns_by_codes(asked).items():
        kept = {name: others for name, others in asked.column_missing_codes.items() if others != codes}
        title = scene.t("reading.remove_codes", names=names)
        remove = icon_button("close", title, {f"{PATH}.column_missing_codes": kept or None})
        text = div(scene.t("reading.column_codes", names=names, codes=codes), "sentence")
        lines.append(div([text, remove], "line tight column-codes"))
    return lines


def _pivot(scene: Scene) -> list[Any]:
    """The three choices wait in the screen's state until they are applied together."""
    t, asked = scene.t, scene.recipe.reading
    if asked.pivot:
        undo = button(t("dialogs.reading.unpivot"), {f"{PATH}.pivot": None})
        done = t("dialogs.reading.pivoted", rows=asked.pivot.rows, names=asked.pivot.names, values=asked.pivot.filling)
        return [div([div(done, "sentence"), undo], "line")]
    read = scene.ready(file_table)
    options = {column.name: scene.word(column.name) for column in (read.columns if read else ())[:500]}
    if read and (counts := read.reading.cases):  # the file has it, though the table of cases has not
        options[counts] = counts
    draft = scene.screen.pivot

    def menu(widget: Callable[..., Component], part: str, value: Any) -> Component:
        return widget(f"screen.pivot.{part}", value, options, label=t(f"dialogs.reading.pivot_{part}"))

    menus = [
        menu(multi_select, "rows", [name for name in draft.rows if name in options]),
        menu(multi_select, "names", [name for name in draft.names if name in options]),
        menu(select, "values", draft.values if draft.values in options else None),
    ]
    edits = {f"{PATH}.pivot": draft.model_dump(), "screen.pivot": None}
    complete = draft.rows and draft.names and draft.values
    apply = button(t("dialogs.reading.apply"), edits, disabled=not complete, id="apply-pivot")
    return [div([*menus, apply], "line wrap reading-controls")]


def _preview(scene: Scene, read: Table) -> Component | None:
    """The file's own rows, marked as header, data or left out."""
    source, last = read.source, read.reading.last_row
    if source is None:
        return None

    def look(number: int) -> str:
        if number in source.header_rows:
            return "header"
        return "data" if source.first_row <= number <= (last or number) and not source.skips(number) else "aside"

    width = max((len(cells) for _, cells in source.preview), default=0)
    rows = [
        {"row": number, look(number): True, **{f"c{j}": cell for j, cell in enumerate(cells)}}
        for number, cells in source.preview
    ]
    grid = dag.AgGrid(
        id="preview",
        rowData=rows,
        columnDefs=[
            {"field": "row", "headerName": "#", "pinned": "left", "width": 80},
            *({"field": f"c{j}", "headerName": str(j + 1)} for j in range(width)),
        ],
        defaultColDef={"width": 130, "sortable": False, "cellDataType": False},
        rowClassRules={"header": "params.data.header", "aside": "params.data.aside"},
        dashGridOptions={"rowHeight": 26, "headerHeight": 26, "animateRows": False, **ONE_TAB_STOP},
        style={"height": "16rem"},
    )
    return div([grid, div(scene.t("dialogs.reading.legend"), "sentence")])
