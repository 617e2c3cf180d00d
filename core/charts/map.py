"""The map: rows as points on two or three components, with arrows for the columns."""

import zlib
from dataclasses import dataclass

import numpy as np

from ..base import Floats, Ints, Mask, sample_rows
from ..pipeline import prepared, reducer
from ..view.scene import Scene
from .parts.arrows import arrow_labels, arrow_traces, longest
from .parts.base import LEGEND_ABOVE, Drawing, Json, figure, plain, short
from .parts.colouring import Colouring, colouring, hidden_groups, legend_identity
from .parts.column_points import column_marks
from .parts.density import SAMPLE_POINTS, crowd
from .parts.ellipses import COVERED, ellipse_traces
from .parts.map_axes import extent_trace, plane_layout, room_for_names, space_layout
from .parts.map_labels import labelled_on_paper, shows_labels
from .parts.marks import SIZE_KEY_HEIGHT, size_key
from .parts.new_rows import new_row_marks
from .parts.paper import VECTOR_POINTS, on_paper
from .parts.points import trace_type
from .parts.row_layers import RowLayers
from .parts.supplementary import supplementary_marks
from .parts.timeline import timeline
from .parts.viewpoint import fit_identity, zoom_window

EVERY_POINT_UP_TO = 80_000
DOCUMENT_POINTS = 5_000  # in a report or a notebook, which draw them as SVG
MOVING_POINTS = 20_000  # in 3D, while a fit unfolds, and where each has its own shape or size
POINTS_WITHOUT_WEBGL = 5_000
MOST_ARROWS = 16
FANNED_ROWS = range(20, 61)  # enough for a crowd, and few enough for assets/labels.js to fan out all their names
MOST_ENTRIES_ABOVE = 6  # a longer legend goes beside the map
NOTABLE_CORRELATION = 0.1  # between the axes
FAITHFUL_STRESS = 0.2
FAITHFUL_SHARE = 0.5  # with less of the variance, being near on the map says little


@dataclass(frozen=True, eq=False)
class Alignment:
    """How a pinned map is turned and coloured to match the current one."""

    signs: Floats
    colours: Colouring | None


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
    """A map with fewer points than usual is one for a document or a small card, and has no film."""
    signs = alignment.signs if alignment else np.ones(scene.fit.scores.shape[1])
    colours = (alignment and alignment.colours) or colouring(scene)
    places, time = map_coordinates(scene, signs), timeline(scene)
    rows = RowLayers(scene, places, colours, () if alignment else hidden_groups(scene, colours), time)
    picture = f"{fit_identity(scene.analysis)}{scene.axes}{scene.fit.flipped}{every_point_up_to}{alignment and signs}"
    dimensions, limit = places.shape[1], _most_points(rows, every_point_up_to)
    present = time.on_view() if time else np.ones(len(places), bool)
    on_view, crowded = present & rows.unhidden, np.count_nonzero(present) > limit
    shown, layout, thinned = _thinned(rows, present, picture, limit) if crowded else (np.flatnonzero(present), {}, None)
    sentences = [
        _without_webgl(scene),
        thinned or _reading(scene),
        rows.paths.sentence if rows.paths else None,
        _moment(rows),
    ]

    kind = trace_type(scene, len(shown), dimensions)
    moving = rows.traces(shown, over_image=bool(layout))
    if scene.view.ellipses and dimensions == len(scene.axes) == 2 and colours.values is None:
        moving += ellipse_traces(scene, colours, places, kind, on_view)
        sentences.append(scene.t("chart.map.ellipses", share=COVERED))
    still, labels, told = _beside_the_rows(scene, signs, _arrow_radius(places if time else places[shown]), kind)
    still = [*rows.keys(), *still, *([extent_trace(scene, places)] if time else [])]
    new_traces, new_labels, obstacles = ([], [], []) if alignment else new_row_marks(scene, kind, shows_labels(scene))
    still, labels = still + new_traces, labels + new_labels

    row_labels, unlisted = rows.row_labels(shown, on_view, zoom_window(scene, picture))
    rows_first = scene.fit.column_points is not None and len(row_labels) < len(labels)  # the fewer are named for sure
    meta: Json = {
        "labels": rows.group_labels(np.flatnonzero(on_view))
        + (row_labels + labels if rows_first else labels + row_labels),
        "namesAll": scene.theme.projector,  # an audience can neither point nor zoom
        "obstacles": obstacles,
        "unlisted": unlisted or 0,
        "selects": "pinned" if alignment else "current",
        "refines": bool(crowded or unlisted is not None) and picture,
        "moment": time.values[time.now] if time and time.now is not None else "",
    }
    if time and every_point_up_to == EVERY_POINT_UP_TO and not (on_paper() or scene.draft):
        meta["film"] = rows.film(time) | {"stillTraces": len(still), "stillLabels": labels}
    entries = sum(bool(trace.get("showlegend")) for trace in moving + still)
    short_of_height = scene.theme.projector and scene.screen.tab == "map" and dimensions == 2  # a lesson lacks width
    most_above = 0 if short_of_height else MOST_ENTRIES_ABOVE
    # No room is left beside the map by a colour bar, or on a phone, where a long legend scrolls.
    beside = entries > most_above and colours.values is None and not scene.screen.narrow
    legend: Json = ({"itemsizing": "constant"} if beside else LEGEND_ABOVE) | {"traceorder": "normal"}
    title = {"text": plain(short(colours.title)) if colours.values is None else ""}
    if scene.screen.narrow:
        legend["maxheight"], title["side"] = 0.3, "top"  # beside the entries, it would push the last off the screen
    if alignment:
        legend |= {"itemclick": False, "itemdoubleclick": False}
    else:
        meta["hides"] = legend_identity(scene, colours)
        legend["uirevision"] = f"{meta['hides']}{rows.hidden}"
    layout |= space_layout(scene, picture) if dimensions == 3 else plane_layout(scene)
    if meta["namesAll"] and dimensions == 2 and not time and len(places) in FANNED_ROWS and shows_labels(scene):
        layout["xaxis"] |= room_for_names(places[:, 0])
    drawn = figure(
        scene.theme,
        moving + still,
        showlegend=entries > 0,
        legend={**legend, "title": title},
        uirevision=picture,
        selectionrevision=zlib.crc32(f"{scene.state.selection.model_dump_json()}{rows.now}".encode()),
        meta=meta,
        **layout,
    )
    _annotate(drawn["layout"], rows)
    return Drawing(drawn, scene.sentences(sentences + told), 420)


def _most_points(rows: RowLayers, at_most: int) -> int:
    scene = rows.scene
    slow_to_draw = scene.draft or len(scene.axes) == 3 or rows.marks.shapes or rows.marks.sizes
    limits = {MOVING_POINTS: slow_to_draw, VECTOR_POINTS: on_paper(), POINTS_WITHOUT_WEBGL: not scene.screen.webgl}
    return min([at_most, *(limit for limit, applies in limits.items() if applies)])


def _thinned(rows: RowLayers, present: Mask, picture: str, limit: int) -> tuple[Ints, Json, str | None]:
    """The rows to draw, the layout with an image of them all, and the sentence that says so."""
    scene, places, flat = rows.scene, rows.places, rows.places.shape[1] == 2
    window, sample = zoom_window(scene, picture), SAMPLE_POINTS if flat else limit
    visible = crowd(scene, rows.colours, places[:, 0], places[:, 1], present & rows.unhidden, window, limit, sample)
    # The outermost rows stay, so that resetting the zoom shows everything again; and one of each hidden group,
    # so that the legend can bring it back.
    kept = [end for values in places.T for end in (values.argmin(), values.argmax())]
    kept += [(rows.colours.codes == code).argmax() for code in rows.hidden]
    shown = np.union1d(visible.shown, kept)
    if (asked := labelled_on_paper(scene)) is not None:
        shown = np.union1d(shown, asked)
    shown = shown[present[shown]]
    if not visible.image:
        return shown, {}, None
    if flat:
        return shown, {"images": [visible.image]}, scene.t("chart.map.crowd", rows=visible.in_view, shown=len(shown))
    return shown, {}, scene.t("chart.map.thinned", rows=int(present.sum()), shown=len(shown))


def _beside_the_rows(
    scene: Scene, signs: Floats, radius: float, kind: str
) -> tuple[list[Json], list[Json], list[str | None]]:
    """The traces, labels and sentences of the columns: arrows, points, and supplementary ones."""
    traces, labels, sentences = list[Json](), list[Json](), list[str | None]()
    if shows_arrows(scene):
        assert scene.fit.structure is not None
        loadings = (scene.fit.structure * signs[:, None])[scene.axes].T
        features = longest(loadings, MOST_ARROWS)
        traces += arrow_traces(scene, features, loadings[features], radius, kind)
        labels += arrow_labels(scene, features, loadings[features] * radius)
        key = "chart.map.longest_arrows" if len(features) < len(loadings) else "chart.map.arrows"
        sentences.append(scene.t("chart.map.structure" if scene.fit.oblique else key, n=len(features)))
    if scene.fit.column_points is not None:
        trace, column_labels, sentence = column_marks(scene, scene.fit.column_points * signs[:, None], kind)
        traces, labels, sentences = [*traces, trace], labels + column_labels, [*sentences, sentence]
    if scene.recipe.supplementary:
        added, names, sentence = supplementary_marks(scene, signs, radius, has_arrows(scene), kind)
        traces, labels, sentences = traces + added, names + labels, [*sentences, sentence]
    return traces, labels, sentences


def _annotate(layout: Json, rows: RowLayers) -> None:
    """The moment comes first, where the film expects it."""
    if rows.time:
        layout["annotations"] = [rows.moment_title(rows.now)]
    if rows.marks.sizes:
        layout["shapes"], texts = size_key(rows.scene, rows.marks.sizes, layout["margin"]["b"])
        layout["annotations"] = layout.get("annotations", []) + texts
        layout["margin"]["b"] += round(SIZE_KEY_HEIGHT * rows.scene.theme.scale)


def _without_webgl(scene: Scene) -> str | None:
    return scene.t("map.no_webgl") if scene.view.three_d and not scene.screen.webgl else None


def _moment(rows: RowLayers) -> str | None:
    if rows.time is None:
        return None
    t, title, undated = rows.scene.t, rows.time.title, int(np.count_nonzero(rows.time.steps < 0))
    return rows.scene.sentences(
        [t("map.one_fit", time=title), t("map.undated", n=undated, time=title) if undated else None]
    )


def _reading(scene: Scene) -> str:
    if len(scene.axes) == 1:
        return scene.t("chart.map.one_component")
    if scene.fit.column_rows:
        return scene.t("chart.map.variables")
    between = scene.fit.factor_correlations
    if not reducer(scene.recipe).keeps_distances:
        return scene.t("chart.map.only_near")
    near = scene.t("chart.map.near" if _is_faithful(scene) else "map.near_says_little")
    if _is_stacked(scene):
        near = scene.sentences([near, scene.t("chart.map.stacked")])
    if between is not None and abs(between[*scene.axes[:2]]) >= NOTABLE_CORRELATION:
        return scene.sentences([near, scene.t("chart.map.oblique", r=between[*scene.axes[:2]])])
    return near


def _is_stacked(scene: Scene) -> bool:
    """As the few patterns of a short questionnaire are, where a large cluster can be a handful of points."""
    places = scene.fit.scores[sample_rows(len(scene.fit.scores), 500, seed=0), scene.axes[0]]
    return 2 * len(np.unique(places.round(9))) < len(places)


def _is_faithful(scene: Scene) -> bool:
    fit = scene.fit
    if (between := fit.factor_correlations) is not None and (correlations := fit.structure) is not None:
        structure = correlations[scene.axes]  # correlated axes also hold some of what the others explain
        held = structure * np.linalg.lstsq(between[np.ix_(scene.axes, scene.axes)], structure)[0]
        return bool(held.sum(axis=0).mean() >= FAITHFUL_SHARE)
    if fit.shares is not None:
        return bool(fit.shares[scene.axes].sum() >= FAITHFUL_SHARE)
    if fit.stress is not None:
        return fit.stress < FAITHFUL_STRESS
    if fit.weights is None:
        return True
    # Parts overlap and have no shares of their own, so regress a sample of the table on those that are shown.
    values = scene[prepared].values
    rows, columns = (sample_rows(length, 1_000, seed=0) for length in values.shape)
    places, cells = (one - one.mean(axis=0) for one in (fit.scores[rows][:, scene.axes], values[np.ix_(rows, columns)]))
    return bool(np.linalg.norm(places @ (np.linalg.pinv(places) @ cells)) ** 2 >= FAITHFUL_SHARE * np.sum(cells**2))


def _arrow_radius(places: Floats) -> float:
    """About as far as the points reach on the shorter axis, so that the circle does not shrink the map."""
    reach = np.abs(places).max(axis=0)
    return float(max(reach.min(), 0.45 * reach.max()))
