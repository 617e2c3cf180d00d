"""The map: rows as points on two or three components, with arrows for the columns."""

import zlib
from dataclasses import dataclass

import numpy as np

from ..base import Floats, Ints
from ..choose.roles import columns_with
from ..pipeline import fitted, prepared, reducer, table
from ..view.scene import Scene
from .parts.arrows import arrow_labels, arrow_traces, longest
from .parts.base import LEGEND_ABOVE, Drawing, Json, axis, figure, plain, short
from .parts.colouring import Colouring, colouring, hidden_groups, legend_identity
from .parts.column_points import column_marks
from .parts.density import SAMPLE_POINTS, crowd
from .parts.ellipses import COVERED, ellipse_traces
from .parts.new_rows import new_row_marks
from .parts.paper import VECTOR_POINTS, on_paper
from .parts.points import hover_texts, point_traces, trace_type
from .parts.supplementary import supplementary_marks
from .parts.viewpoint import zoom_window

EVERY_POINT_UP_TO = 80_000
MOVING_POINTS = 20_000  # in 3D, and while a fit unfolds
MOST_ARROWS = 16
MOST_ENTRIES_ABOVE = 6  # a longer legend goes beside the map
LABELLED_UP_TO = 200  # rows; above it labels are off until asked for
LABEL_CANDIDATES = 300
NOTABLE_CORRELATION = 0.1  # between the axes


@dataclass(frozen=True, eq=False)
class Alignment:
    """How a pinned map is turned and coloured to match the current one."""

    signs: Floats
    colours: Colouring | None


def shows_labels(scene: Scene) -> bool:
    if scene.view.labels is not None:
        return scene.view.labels
    return len(scene[prepared].rows) <= LABELLED_UP_TO and bool(columns_with("label", scene[table], scene.recipe))


def has_arrows(scene: Scene) -> bool:
    fit = scene.fit
    columns_are_points = fit.column_points is not None or bool(fit.column_rows) or fit.of_points
    return fit.signed_axes and len(scene.axes) > 1 and not columns_are_points


def shows_arrows(scene: Scene) -> bool:
    wanted = len(scene[prepared].features) <= MOST_ARROWS if scene.view.arrows is None else scene.view.arrows
    return wanted and has_arrows(scene)


def map_coordinates(scene: Scene, signs: Floats | None = None) -> Floats:
    """Analysed rows by the axes on view. A single component is spread upward, so that its points can be told apart."""
    axes = scene.axes
    coordinates = scene.fit.scores.T[axes] * (1 if signs is None else signs[axes, None])
    if len(axes) == 1:
        spread = np.random.default_rng(0).uniform(-0.03, 0.03, coordinates.shape) * np.ptp(coordinates)
        coordinates = np.vstack([coordinates, spread])
    return coordinates.T


def draw_map(scene: Scene, alignment: Alignment | None = None, every_point_up_to: int = EVERY_POINT_UP_TO) -> Drawing:
    signs = alignment.signs if alignment else np.ones(scene.fit.scores.shape[1])
    colours = (alignment and alignment.colours) or colouring(scene)
    places, theme = map_coordinates(scene, signs), scene.theme
    count, dimensions = places.shape
    picture = (
        f"{scene.analysis.key(fitted)[-12:]}{scene.axes}{scene.fit.flipped}{every_point_up_to}{alignment and signs}"
    )
    sentences, layout, labels = [_reading(scene)], {}, []

    hidden = () if alignment else hidden_groups(scene, colours)
    unhidden = ~np.isin(colours.codes, hidden)

    shown: Ints = np.arange(count)
    limit = min(every_point_up_to, MOVING_POINTS) if scene.draft or dimensions == 3 else every_point_up_to
    if on_paper():
        limit = min(limit, VECTOR_POINTS)
    if count > limit:
        window = zoom_window(scene, picture)
        sample = limit if dimensions == 3 else SAMPLE_POINTS
        visible = crowd(scene, colours, places[:, 0], places[:, 1], unhidden, window, limit, sample)
        # The outermost rows stay, so that resetting the zoom shows everything again; and one of each hidden group,
        # so that the legend can bring it back.
        kept = [*places.argmin(axis=0), *places.argmax(axis=0), *((colours.codes == code).argmax() for code in hidden)]
        shown = np.union1d(visible.shown, kept)
        if (asked := _labelled_on_paper(scene)) is not None:
            shown = np.union1d(shown, asked)
        if visible.image and dimensions == 2:
            layout["images"] = [visible.image]
            sentences = [scene.t("chart.map.crowd", rows=visible.in_view, shown=len(shown))]
        elif visible.image:
            sentences = [scene.t("chart.map.thinned", rows=count, shown=len(shown))]

    kind = trace_type(len(shown), dimensions)
    coordinates = dict(zip("xyz", places[shown].T, strict=False))
    traces = point_traces(scene, colours, shown, coordinates, hover_texts(scene, shown), 3 if layout else None)
    for trace in traces:
        if trace.get("meta", {}).get("group") in hidden:
            trace["visible"] = "legendonly"
    if scene.view.ellipses and dimensions == len(scene.axes) == 2 and colours.values is None:
        traces += ellipse_traces(scene, colours, places, kind, hidden)
        sentences.append(scene.t("chart.map.ellipses", share=COVERED))
    if shows_arrows(scene):
        assert scene.fit.structure is not None
        loadings = (scene.fit.structure * signs[:, None])[scene.axes].T
        features, radius = longest(loadings, MOST_ARROWS), _arrow_radius(places[shown])
        traces += arrow_traces(scene, features, loadings[features], radius, kind)
        labels += arrow_labels(scene, features, loadings[features] * radius)
        some = len(features) < len(loadings)
        key = "chart.map.longest_arrows" if some else "chart.map.arrows"
        sentences.append(scene.t("chart.map.structure" if scene.fit.oblique else key, n=len(features)))
    if scene.fit.column_points is not None:
        trace, column_labels, sentence = column_marks(scene, scene.fit.column_points * signs[:, None], kind)
        traces, labels, sentences = [*traces, trace], labels + column_labels, [*sentences, sentence]
    if scene.recipe.supplementary:
        added, names, sentence = supplementary_marks(
            scene, signs, _arrow_radius(places[shown]), has_arrows(scene), kind
        )
        traces, labels, sentences = traces + added, names + labels, [*sentences, sentence]
    if not alignment:
        new_traces, new_labels = new_row_marks(scene, kind, shows_labels(scene))
        traces, labels = traces + new_traces, labels + new_labels
    labels += _row_labels(scene, places, shown[unhidden[shown]])

    meta = {"labels": labels, "selects": "pinned" if alignment else "current", "refines": count > limit and picture}
    entries = sum(bool(trace.get("showlegend")) for trace in traces)
    legend: Json = LEGEND_ABOVE if entries <= MOST_ENTRIES_ABOVE else {"itemsizing": "constant"}
    if alignment:
        legend = legend | {"itemclick": False, "itemdoubleclick": False}
    else:
        meta["hides"] = legend_identity(scene, colours)
        legend = legend | {"uirevision": f"{meta['hides']}{hidden}"}
    layout |= _space(scene, picture) if dimensions == 3 else _plane(scene)
    drawn = figure(
        theme,
        traces,
        showlegend=entries > 0,
        legend={**legend, "title": {"text": plain(short(colours.title)) if colours.values is None else ""}},
        uirevision=picture,
        selectionrevision=zlib.crc32(scene.state.selection.model_dump_json().encode()),
        meta=meta,
        **layout,
    )
    return Drawing(drawn, scene.sentences(sentences), 420)


def _reading(scene: Scene) -> str:
    if len(scene.axes) == 1:
        return scene.t("chart.map.one_component")
    if scene.fit.column_rows:
        return scene.t("chart.map.variables")
    between = scene.fit.factor_correlations
    if between is not None and abs(between[*scene.axes[:2]]) >= NOTABLE_CORRELATION:
        return scene.sentences([scene.t("chart.map.near"), scene.t("chart.map.oblique", r=between[*scene.axes[:2]])])
    return scene.t("chart.map.near" if reducer(scene.recipe).keeps_distances else "chart.map.only_near")


def _arrow_radius(places: Floats) -> float:
    """About as far as the points reach on the shorter axis, so that the circle does not shrink the map."""
    reach = np.abs(places).max(axis=0)
    return float(max(reach.min(), 0.45 * reach.max()))


def _labelled_on_paper(scene: Scene) -> Ints | None:
    paper = on_paper()
    if paper is None or paper.labelled is None:
        return None
    return np.flatnonzero(paper.labelled[scene[prepared].rows])[:LABEL_CANDIDATES]


def _row_labels(scene: Scene, places: Floats, shown: Ints) -> list[Json]:
    """Selected rows first, then the outermost, which are the ones people ask about."""
    chosen = shown[:0] if scene.selected is None else shown[scene.selected[shown]]
    candidates = chosen[:LABEL_CANDIDATES] if len(chosen) <= 10 or shows_labels(scene) else chosen[:0]
    if shows_labels(scene) and len(shown) and not scene.draft:
        outermost = shown[longest(places[shown] - places[shown].mean(axis=0), LABEL_CANDIDATES)]
        candidates = np.concatenate([candidates, outermost[~np.isin(outermost, candidates)]])[:LABEL_CANDIDATES]
    few = set(chosen.tolist()) if len(chosen) <= 10 else set()
    if (asked := _labelled_on_paper(scene)) is not None:
        candidates, few = np.intersect1d(asked, shown), set(asked.tolist())
    names, numbers = scene.row_names(candidates), scene[prepared].rows[candidates] + 1
    return [
        {"at": places[row].tolist(), "text": short(name, 20), "selected": row in few, "row": number}
        for row, name, number in zip(candidates.tolist(), names, numbers.tolist(), strict=True)
    ]


def _plane(scene: Scene) -> Json:
    theme, flat = scene.theme, len(scene.axes) == 1
    x_title, y_title = (short(scene.axis_title(position), 50) for position in (scene.axes[0], scene.axes[-1]))
    return {
        "xaxis": axis(theme, x_title, fixedrange=False),
        "yaxis": axis(theme, y_title, fixedrange=False, scaleanchor="x", visible=not flat),
        "dragmode": "lasso",
        "margin": {"l": 14 if flat else round(78 * theme.scale)},  # unscaled data has wide ticks
    }


def _space(scene: Scene, picture: str) -> Json:
    theme = scene.theme
    sides = {
        f"{letter}axis": {
            # WebGL text decodes no entities, so the one sign that starts markup is replaced by its wide twin.
            "title": {
                "text": short(scene.axis_title(position), 30).replace("<", "＜"),
                "font": {"size": 12 * theme.scale},
            },
            "tickfont": {"size": 10 * theme.scale},
            "gridcolor": theme.faint,
            "zerolinecolor": theme.faint,
            "showspikes": False,
            "nticks": 5,
        }
        for letter, position in zip("xyz", scene.axes, strict=True)
    }
    camera = {"eye": {"x": 1.25, "y": -1.95, "z": 1.0}, "center": {"x": 0, "y": 0, "z": -0.15}}
    return {"scene": {**sides, "aspectmode": "data", "camera": camera, "uirevision": picture}, "dragmode": "turntable"}
