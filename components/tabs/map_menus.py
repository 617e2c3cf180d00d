"""The menus at the top of the map's card, and the slider through time."""

import json
from typing import Any

from dash.development.base_component import Component

from ...core.base.options import parameters
from ...core.charts.map import has_arrows, shows_arrows
from ...core.charts.parts.base import short
from ...core.charts.parts.colouring import COLUMN, chosen_column, colour_choice, has_certainty
from ...core.charts.parts.map_labels import ROW_NUMBER, label_column, shows_group_names, shows_labels
from ...core.charts.parts.paths import ONE_PATH
from ...core.charts.parts.timeline import timeline
from ...core.choose.roles import column_roles
from ...core.cluster.panel import panel_columns
from ...core.pipeline import prepared, table
from ...core.view.scene import Scene
from ...core.view.state import Edits
from ..widgets import button, choices, div, field, icon_button, menu, named, select, text_input, toggle

OFFERED_COLUMNS = 2_000
OFFERED_COMPONENTS = 10
NONE = "none"


def column_options(scene: Scene, prefix: str = "") -> dict[str, str]:
    """Columns for a menu, the groups first."""
    roles = column_roles(scene[table], scene.recipe)
    names = sorted(roles, key=lambda name: roles[name] != "group")[:OFFERED_COLUMNS]
    return {prefix + name: scene.word(name) for name in names}


def map_controls(scene: Scene) -> list[Any]:
    t, columns = scene.t, column_options(scene, COLUMN)
    find = text_input(
        "find", "", action={"name": "find"}, placeholder=t("page.find"), className="find", **named(t("page.find"))
    )
    return [
        menu(t("page.colour.label"), _colour_controls(scene, columns), "colour-menu"),
        menu(t("map.show"), _show_controls(scene, columns), "show-menu"),
        menu(t("page.axes"), _axis_controls(scene), "axes-menu"),
        find,
        _slider(scene) or _paths_offer(scene),
    ]


def _choice(label: str, part: str, chosen: str | None, options: dict[str, str], **props: Any) -> Component:
    """A list for one field of the view. A choice that has lapsed shows as the first option."""
    value = chosen if chosen in options else next(iter(options))
    return field(label, select(f"view.{part}", value, options, **named(label), **props))


def _colour_controls(scene: Scene, columns: dict[str, str]) -> list[Any]:
    t, recipe, view = scene.t, scene.recipe, scene.view
    special = {
        "none": True,
        "cluster": recipe.clustered,
        "certainty": has_certainty(scene),
        "groups": recipe.groups,
        "faithfulness": True,
    }
    colours = {name: t(f"page.colour.{name}") for name, offered in special.items() if offered}
    return [
        _choice(t("page.colour.label"), "colour", colour_choice(scene), colours | columns),
        _choice(t("map.shape"), "shape", view.shape, {NONE: t("map.as_colour")} | columns),
        _choice(t("map.size"), "size", view.size, {NONE: t("map.one_size")} | columns),
    ]


def _show_controls(scene: Scene, columns: dict[str, str]) -> list[Any]:
    t, view, label = scene.t, scene.view, label_column(scene)
    switches = [
        ("labels", t("page.labels"), shows_labels(scene), True),
        ("group_names", t("map.group_names"), shows_group_names(scene), colour_choice(scene) != "none"),
        ("arrows", t("page.arrows"), shows_arrows(scene), has_arrows(scene)),
        ("ellipses", t("page.ellipses"), view.ellipses, len(scene.axes) < 3),
    ]
    toggles = [toggle(text, on, {f"view.{part}": not on}, id=part) for part, text, on, applies in switches if applies]
    labels, paths = {ROW_NUMBER: t("map.row_number")}, {NONE: t("map.none"), ONE_PATH: t("map.one_path")}
    return [
        div(toggles, "line tight"),
        _choice(
            t("map.label"),
            "label",
            COLUMN + label.name if label else None,
            labels | columns,
            also={"view.labels": True},
        ),
        _choice(t("map.path"), "path", view.path, paths | columns),
        _choice(t("map.time"), "time", view.time, {NONE: t("map.none")} | columns, also={"view.moment": None}),
    ]


def _paths_offer(scene: Scene) -> Component | None:
    if chosen_column(scene, scene.view.path) or (panel := panel_columns(scene[table])) is None:
        return None
    thing, time = (scene.word(name) for name in panel)
    return button(
        scene.t("map.offer", time=short(time, 16)),
        {"view.path": COLUMN + panel[0], "view.time": COLUMN + panel[1], "view.moment": None},
        look="link",
        id="offer-paths",
        title=scene.t("map.offer_reason", name=thing, time=time),
    )


def _slider(scene: Scene) -> Component | None:
    """assets/timeline.js puts a range input in the track, since Dash has no plain one, and runs it."""
    if (time := timeline(scene)) is None or not (stops := time.stops()):
        return None
    t = scene.t
    track = {
        "title": time.title,
        "moments": [time.values[step] for step in stops],
        "names": [time.name(scene, step) for step in stops],
        "at": None if time.now is None else stops.index(time.now),
    }
    wiring: Any = {"data-track": json.dumps(track)}
    return div(
        [
            button(
                "", command="play", look="play", id="play", title=t("map.play"), repeats=True, **named(t("map.play"))
            ),
            div([], id="time-track", **wiring),
            toggle(t("map.all_times"), time.now is None, {"view.moment": None}, id="all-times"),
            icon_button("close", t("map.end_time"), dict.fromkeys(("view.path", "view.time", "view.moment"))),
        ],
        id="time",
    )


def _axis_controls(scene: Scene) -> list[Any]:
    """Where the number of components has no control of its own, the fit has just those on view."""
    fit, t = scene.fit, scene.t
    declared = next(one for one in parameters(type(fit.options)) if one.name == "components")
    follows_view = declared.place == "hidden"
    menus = [] if follows_view and fit.scores.shape[1] == len(scene.axes) else _axis_menus(scene)
    if (fit.available or declared.high or len(scene[prepared].features)) < 3:
        return menus
    if not scene.screen.webgl:
        return [*menus, div(t("map.no_webgl"), "caption")]
    flat = ("view.three_d", "recipe.reduce.components") if follows_view else ("view.three_d",)
    spaces: list[tuple[int, str, Edits]] = [
        (2, t("page.flat"), dict.fromkeys(flat)),
        (3, t("page.solid"), {"view.three_d": True, **_keeping(scene, 3)}),
    ]
    title = t("page.dimensions")
    return [*menus, field(title, choices(title, max(2, len(scene.axes)), spaces, "dimensions"))]


def _keeping(scene: Scene, count: int) -> dict[str, int]:
    return {"recipe.reduce.components": count} if count > scene.fit.scores.shape[1] else {}


def _axis_menus(scene: Scene) -> list[Component]:
    """Choosing a component that is not kept yet keeps it."""
    offered = range(max(scene.fit.scores.shape[1], min(scene.fit.available, OFFERED_COMPONENTS)))
    options, menus = {str(position): scene.component_code(position) for position in offered}, []
    for letter, current in zip("xyz", scene.axes, strict=False):
        edits = {}
        for position in offered:
            swapped = [position if one == current else current if one == position else one for one in scene.axes]
            on_view = {f"view.{name}": one + 1 for name, one in zip("xyz", swapped, strict=False)}
            edits[str(position)] = on_view | _keeping(scene, position + 1)
        title = scene.t("page.axis", letter=letter.upper())
        chosen = select(f"axis.{letter}", str(current), options, edits=edits, searchable=False, **named(title))
        menus.append(field(title, chosen))
    return menus
