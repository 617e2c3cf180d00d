"""The table as it was read, with each row's result and each column's distribution."""

import hashlib
import math
from collections.abc import Callable
from typing import Any

import dash_ag_grid as dag
import numpy as np
from dash import dcc
from dash.development.base_component import Component

from ...core.base import Floats, Ints, sample_rows
from ...core.base.messages import number_text
from ...core.charts.sparklines import histogram_address
from ...core.choose.filters import days
from ...core.choose.roles import column_roles
from ...core.explain.contrast import BINS, HISTOGRAM_ROWS, bin_shares
from ...core.pipeline import clustering, embedding, prepared, table
from ...core.prepare.prepared import SetAside
from ...core.table import Column
from ...core.view.scene import Scene
from ..cards import Region, card
from ..widgets import ONE_TAB_STOP, div, named, select, toggle

COLUMNS_AT_ONCE = 100
SCORE_COLUMNS = 5
BLOCK_ROWS = 100


def table_regions(scene: Scene) -> list[Region]:
    return [Region("table", lambda: _table(scene), scene.t("page.tab.table"))]


def _first_column(scene: Scene) -> int:
    return min(scene.screen.first_column, len(scene[table].columns) - 1) // COLUMNS_AT_ONCE * COLUMNS_AT_ONCE


def _shown_columns(scene: Scene) -> dict[str, Column]:
    """By position, as AG Grid reads a dot in a field's name as a path."""
    columns = scene[table].columns
    start = _first_column(scene)
    return {f"c{start + step}": column for step, column in enumerate(columns[start : start + COLUMNS_AT_ONCE])}


def _listed_rows(scene: Scene) -> Ints:
    listed: Ints = np.arange(scene[table].row_count)
    if scene.screen.analysed_only and (data := scene.ready(prepared)):
        listed = data.rows
    return listed[scene.selected_rows[listed]] if scene.screen.selected_only and scene.selected_rows.any() else listed


def _as_left(scene: Scene, definitions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With the sort, widths and order that the user gave them. Columns that are new since then keep their places."""
    present = {one["field"]: one for one in definitions}
    left = {one.field: one for one in scene.screen.grid if one.field in present}
    moved = (present[field] | one.model_dump(exclude_none=True) for field, one in left.items())
    return [next(moved) if one["field"] in left else one for one in definitions]


def _tools(scene: Scene) -> list[Any]:
    t, screen, read, data = scene.t, scene.screen, scene[table], scene.ready(prepared)
    offered = {"selected": scene.selected_rows.any(), "analysed": data and len(data.rows) < read.row_count}
    on = {"selected": screen.selected_only, "analysed": screen.analysed_only}
    tools: list[Any] = [
        toggle(t(f"table.{rows}_only"), on[rows], {f"screen.{rows}_only": not on[rows]}, id=f"{rows}-only")
        for rows in offered
        if offered[rows]
    ]
    if (count := len(read.columns)) > COLUMNS_AT_ONCE:
        pages = {
            str(first): t("table.columns", first=first + 1, last=min(count, first + COLUMNS_AT_ONCE), count=count)
            for first in range(0, count, COLUMNS_AT_ONCE)
        }
        title = t("table.which_columns")
        tools.append(select("screen.first_column", str(_first_column(scene)), pages, w="16rem", **named(title)))
    return tools


def _table(scene: Scene) -> Component:
    t, read, columns = scene.t, scene[table], _shown_columns(scene)
    roles, fit = column_roles(read, scene.recipe), scene.ready(embedding)
    number = {"type": "rightAligned"}
    results: list[dict[str, Any]] = (
        [{"field": "cluster", "headerName": t("table.cluster"), "width": 170 if scene.cluster_names else 100}]
        if scene.ready(clustering)
        else []
    )
    for position in range(min(fit.scores.shape[1], SCORE_COLUMNS) if fit else 0):
        results.append({"field": f"s{position}", "headerName": scene.component(position), "width": 85, **number})
    if (data := scene.ready(prepared)) and len(data.rows) < read.row_count:
        results.append({"field": "aside", "headerName": t("table.set_aside"), "width": 150})
    given = [
        {"field": field, "headerName": scene.column_title(column), **(number if column.kind == "number" else {})}
        for field, column in columns.items()
    ]
    # The rows' names come first, or a narrow screen would show results without saying whose they are.
    names = [one for one, column in zip(given, columns.values(), strict=True) if roles[column.name] == "label"]
    definitions: list[dict[str, Any]] = [
        {"field": "row", "headerName": "#", "pinned": "left", "width": 60 + 5 * len(str(read.row_count)), **number},
        *names,
        *({**result, "cellStyle": {"color": "var(--accent)"}} for result in results),
        *(one for one in given if one not in names),
    ]
    for definition in definitions:  # larger type needs wider columns
        definition["width"] = round(definition.get("width", 140) * scene.theme.scale)
    overview = {field: _overview(scene, column, roles[column.name]) for field, column in columns.items()}
    # The grid keeps the rows it has fetched, so any change gives it a new id.
    version = hashlib.sha256(f"{scene.state.model_dump_json()}{results}".encode()).hexdigest()[:12]
    grid = dag.AgGrid(
        id={"grid": version, "part": "rows"},
        rowModelType="infinite",
        columnDefs=_as_left(scene, definitions),
        eventListeners={event: ["keepColumns(params)"] for event in ("sortChanged", "columnMoved", "columnResized")},
        defaultColDef={"cellRenderer": "Cell", "wrapHeaderText": True, "autoHeaderHeight": True},
        rowClassRules={"chosen": "params.data && params.data.chosen", "aside": "params.data && params.data.aside"},
        dashGridOptions={
            **ONE_TAB_STOP,
            "pinnedTopRowData": [overview],
            "cacheBlockSize": BLOCK_ROWS,
            "maxBlocksInCache": 20,
            "maxConcurrentDatasourceRequests": 1,  # the Dash component remembers only the last request
            "blockLoadDebounceMillis": 30,  # so blocks that a fast scroll passes are not fetched
            "rowHeight": 30 * scene.theme.scale,
            "enableCellTextSelection": True,
            "getRowHeight": {"function": f"params.node.rowPinned ? {74 * scene.theme.scale} : undefined"},
            "localeText": {
                "noRowsToShow": t("table.no_rows"),
                "loadingOoo": t("page.working"),
                "ariaSortableColumn": t("table.sort"),
            },
        },
        style={"height": "100%"},
    )
    title = t("table.title", rows=len(_listed_rows(scene)), columns=len(read.columns))
    state = dcc.Store(
        id={"grid": version, "part": "state"}, data=scene.state.model_dump(mode="json") | {"version": version}
    )
    return card(
        title, [div(grid, "graph-frame"), state], _tools(scene), "wide table", id="table", **{"data-version": version}
    )


def _overview(scene: Scene, column: Column, role: str) -> dict[str, Any]:
    absent = column.absent()
    rows = sample_rows(len(absent), HISTOGRAM_ROWS, 0)
    heights: Floats = np.zeros(0)
    if column.numbers is not None:
        known = column.numbers[rows][np.isfinite(column.numbers[rows])]
        heights = bin_shares(known)[0] if len(known) else heights
    elif column.kind == "category":
        heights = np.sort(np.bincount(column.levels[1][~absent]))[::-1][:BINS].astype(float)
    share = float(absent.mean())
    missing = scene.t("table.missing", share=max(share, 0.001)) if share else scene.t("table.complete")
    image = histogram_address([(heights, scene.theme.accent)]) if heights.any() else None
    return {"image": image, "lines": [scene.t(f"dialogs.role.{role}"), missing]}


def _result_values(scene: Scene) -> dict[str, Any]:
    """By field, over the analysed rows."""
    fit, found = scene.ready(embedding), scene.ready(clustering)
    scores = {f"s{position}": values for position, values in enumerate(fit.scores.T[:SCORE_COLUMNS])} if fit else {}
    return scores | ({"cluster": found.labels} if found else {})


def _aligned(scores: Floats) -> Callable[[float], str]:
    """The same decimals all the way down a column, unless its units are extreme."""
    digits = math.ceil(math.log10(np.abs(scores).max() or 1))
    return f"{{:z,.{max(4 - digits, 0)}f}}".format if -4 < digits < 10 else number_text


def _order_of(column: Column) -> Floats:
    if column.numbers is not None:
        return column.numbers
    levels, codes = column.levels
    ranks = np.arange(float(len(levels)))
    if column.kind == "date":
        # Within a day, the order of the texts is that of the times.
        dates = days(column)
        return np.where(
            np.isnat(dates) & (codes < 0),
            np.nan,
            np.where(np.isnat(dates), 1e7, dates.view(np.int64)) + codes / (len(levels) + 1),
        )
    return np.append(ranks, np.nan)[codes]


def _sort_key(scene: Scene, field: str) -> Floats:
    """Over the table's rows; NaN sorts last."""
    read, data = scene[table], scene.ready(prepared)
    if column := _shown_columns(scene).get(field):
        return _order_of(column)
    if data and field in (results := _result_values(scene)):
        key = np.full(read.row_count, np.nan)
        key[data.rows] = results[field]
        return key
    return (
        np.where(data.set_aside, data.set_aside, np.nan)
        if data and field == "aside"
        else np.arange(float(read.row_count))
    )


def table_block(scene: Scene, request: dict[str, Any]) -> dict[str, Any]:
    """The rows that the grid asks for as it scrolls."""
    listed = _listed_rows(scene)
    for order in request.get("sortModel", [])[:1]:
        key = _sort_key(scene, order["colId"])[listed]
        listed = listed[np.argsort(key if order["sort"] == "asc" else -key, kind="stable")]
    rows = listed[request["startRow"] : request["startRow"] + BLOCK_ROWS]
    cells: dict[str, list[Any]] = {"row": (rows + 1).tolist(), "chosen": scene.selected_rows[rows].tolist()}
    cells |= {
        field: [scene.word(text) for text in column.texts(rows)] for field, column in _shown_columns(scene).items()
    }
    if data := scene.ready(prepared):
        reasons, positions = data.set_aside[rows].tolist(), np.searchsorted(data.rows, rows).tolist()
        cells["aside"] = [scene.t(f"prepare.set_aside.{SetAside(reason).name}") if reason else "" for reason in reasons]
        for field, values in _result_values(scene).items():
            text: Any = scene.cluster if field == "cluster" else _aligned(values)
            cells[field] = [
                "" if reason else text(values[at].item()) for reason, at in zip(reasons, positions, strict=True)
            ]
    return {
        "rowData": [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)],
        "rowCount": len(listed),
    }
