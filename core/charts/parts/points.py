"""Rows as points: a trace for each group, with hover text and the selection."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...base import Floats, Ints
from ...choose.roles import columns_with
from ...pipeline import clustering, prepared, table
from ...view.scene import Scene
from ...view.theme import VIRIDIS
from .base import NUMBERS, Json, binary, colour_scale, plain, short
from .colouring import Colouring, chosen_column, has_certainty, ordered_groups
from .marks import Marks, legend_entry

SVG_POINTS = 2_000  # above this, WebGL draws faster than SVG
DETAILED_HOVER_POINTS = 2_000
NAMED_HOVER_POINTS = 30_000
HOVER_COLUMNS = 6


def trace_type(scene: Scene, count: float, dimensions: int = 2) -> str:
    return "scatter3d" if dimensions == 3 else "scattergl" if count > SVG_POINTS and scene.screen.webgl else "scatter"


def as_svg(traces: list[Json]) -> list[Json]:
    """For a document: WebGL does not print reliably, and a browser has few contexts for a notebook's many results."""
    return [trace | {"type": "scatter"} if trace["type"] == "scattergl" else trace for trace in traces]


def point_size(count: float) -> float:
    return float(np.interp(np.log10(count + 1), [1.5, 2.7, 4, 5], [10, 7, 4, 2.5]))


def point_traces(
    scene: Scene,
    colours: Colouring,
    shown: Ints,
    coordinates: Mapping[str, Floats],
    texts: list[str] | None = None,
    size: float | None = None,
    marks: Marks | None = None,
    steps: Ints | None = None,
    **settings: Any,
) -> list[Json]:
    """`coordinates` and `texts` are those of the `shown` rows. `customdata` is the row number that a click selects.

    With the `steps` of the analysed rows, the traces are for a film, and say when each point is on view.
    """
    kind, codes = trace_type(scene, len(shown), len(coordinates)), colours.codes[shown]
    size = (size or point_size(len(shown))) * scene.theme.scale
    shapes, sizes = (marks.shapes, marks.sizes) if marks else (None, None)
    numbers, selected = scene[prepared].rows[shown] + 1, scene.selected
    traces = []
    for code, group in ordered_groups(scene, colours.groups):
        if not len(members := np.flatnonzero(codes == code)):
            continue
        marker: Json = {"color": group.colour, "symbol": group.symbol, "size": size, "opacity": 0.85}
        if kind == "scatter3d":
            marker["size"] = size * (0.3 if group.symbol == "x" else 0.6)
        if sizes:  # the small ones on top, and all of one shape, or their areas could not be compared
            members = members[np.argsort(-sizes.diameters[shown[members]], kind="stable")]
            marker |= {"size": binary(sizes.diameters[shown[members]]), "symbol": "circle", "opacity": 0.7}
            marker["line"] = {"width": 0.5 if len(shown) <= SVG_POINTS else 0, "color": scene.theme.paper}
        if shapes:
            marker["symbol"] = [shapes.symbols[shape] for shape in shapes.codes[shown[members]].tolist()]
            marker["line"] = {"width": 0}
        shaded = colours.values is not None and code == 0
        if colours.values is not None and shaded:
            marker |= _shading(colours.title, colours.values, shown[members])
        name = plain(short(group.name, 30))
        trace = {
            "type": kind,
            "mode": "markers",
            "name": name,
            "showlegend": bool(name) and not shaded,
            "meta": {"group": code},
            "marker": marker,
            **{letter: binary(values[members]) for letter, values in coordinates.items()},
            "customdata": binary(numbers[members], "u4"),
            "hovertemplate": ("%{text}" if texts else "#%{customdata}")
            + (f"<br>{name}: %{{marker.color:,.4~g}}" if shaded else f"<br>{name}" if name else "")
            + "<extra></extra>",
            **({"text": [texts[member] for member in members]} if texts else {}),
            **settings,
        }
        if steps is not None:
            trace["during"] = binary(steps[shown[members]], "i2")
        if kind == "scatter3d":
            marker["opacity"] = 0.9 if selected is None else 0.25
        elif selected is not None:
            trace["selectedpoints"] = np.flatnonzero(selected[shown[members]]).tolist()
            larger = {} if sizes else {"size": max(size * 1.25, 10 * (selected.sum() <= 10))}
            trace["selected"] = {"marker": {"opacity": 1, **larger}}
            trace["unselected"] = {"marker": {"opacity": 0.18}}
        traces.append(trace)
    if kind == "scatter3d" and selected is not None:  # 3D traces have no selected points
        ringed = {letter: binary(values[selected[shown]]) for letter, values in coordinates.items()}
        ring = {"color": scene.theme.ink, "symbol": "circle-open", "size": size * 0.8}
        if steps is not None:
            ringed["during"] = binary(steps[shown[selected[shown]]], "i2")
        traces.append(
            {"type": kind, "mode": "markers", "marker": ring, "showlegend": False, "hoverinfo": "skip", **ringed}
        )
    return traces


def colour_key(scene: Scene, colours: Colouring, marks: Marks, dimensions: int) -> list[Json]:
    """Legend entries of their own, for points that come and go or have many shapes. They join by `legendgroup`."""
    counts = np.bincount(colours.codes, minlength=len(colours.groups))
    return [
        legend_entry(
            short(group.name, 30),
            {"color": group.colour, "symbol": "circle" if marks.shapes or marks.sizes else group.symbol},
            dimensions,
            meta={"group": code},
        )
        for code, group in ordered_groups(scene, colours.groups)
        if counts[code] and group.name and (code or colours.values is None)
    ]


def shading_range(values: Floats) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)


def _shading(title: str, values: Floats, rows: Ints) -> Json:
    low, high = shading_range(values)
    bar = {"title": {"text": plain(short(title, 30)), "side": "right"}, "thickness": 10, "outlinewidth": 0, "len": 0.7}
    shades = {"color": binary(values[rows], "f8"), "cmin": low, "cmax": high}
    return {**shades, "colorscale": colour_scale(VIRIDIS), "colorbar": bar | NUMBERS}


def hover_texts(scene: Scene, shown: Ints) -> list[str] | None:
    """Each row's name, and its first few values where the rows are few."""
    naming = columns_with("label", scene[table], scene.recipe)
    if scene.draft or len(shown) > (NAMED_HOVER_POINTS if naming else DETAILED_HOVER_POINTS):
        return None
    lines = [[f"<b>{plain(name[:60])}</b>" for name in scene.row_names(shown)]]
    sources, view = list(dict.fromkeys(scene[prepared].transform.sources)), scene.view
    drawn_by = (chosen_column(scene, choice) for choice in (view.label, view.path, view.time, view.shape, view.size))
    told = [column.name for column in drawn_by if column and column not in naming[:1]]
    if len(shown) <= DETAILED_HOVER_POINTS:
        for source in dict.fromkeys(told + (sources[:HOVER_COLUMNS] if len(sources) <= 4 * HOVER_COLUMNS else [])):
            column = scene[table].by_name[source]
            title = plain(short(scene.column_title(column)))
            cells = column.texts(scene[prepared].rows[shown])
            cells = cells if column.cells is None else [plain(cell[:20]) for cell in cells]
            lines.append([f"{title}: {cell}" for cell in cells])
    if has_certainty(scene) and (certainty := scene[clustering].certainty) is not None:
        lines.append([plain(scene.t("mixture.certainty", share=share)) for share in certainty[shown].tolist()])
    return ["<br>".join(parts) for parts in zip(*lines, strict=True)]
