"""The page's skeleton: empty slots, which components/page.py fills from the state."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from ..core.base import say
from ..core.base.marks import Marks
from ..core.base.messages import LANGUAGES, catalogue
from ..core.base.settings import MEGABYTE, Settings
from ..core.charts.parts.base import CONFIG
from ..core.recipe import LEAVE_THE_FIT, WORK, Recipe
from ..core.samples import PREFIX
from ..core.view.keeping import KEPT
from ..core.view.theme import FONT
from .widgets import div

STEPS = ("step-data", "step-columns", "step-prepare", "step-reduce", "step-cluster")
CARDS = tuple(f"card-{number}" for number in range(14))

_BLUES = ["#e6f3fa", "#cce5f3", "#9ccbe6", "#66afd8", "#3d98cc", "#1f86c1", "#0072B2", "#00659f", "#00588b", "#004a75"]


def _slot(name: str, kind: type[Component] = html.Div, **props: Any) -> Component:
    return kind(id=name, **{"data-slot": name, "disable_n_clicks": True, **props})


def for_scripts(settings: Settings) -> dict[str, str]:
    """A meta tag with what the scripts need even before the server has answered them."""
    keys, limit = [key for key in catalogue("en") if key.startswith("browser.")], settings.max_upload_mb
    words = {language: {key: say(key, limit=limit).text(language) for key in keys} for language in LANGUAGES}
    given = {
        "words": words,
        "prefix": settings.url_prefix,
        "uploadLimit": limit * MEGABYTE,
        "samplePrefix": PREFIX,
        "kept": sorted(KEPT),
        "work": WORK,
        "marks": list(Marks.model_fields),
        "collections": [
            key for key in WORK if Recipe.model_fields[key].get_default(call_default_factory=True) in ((), {})
        ],
        "leaveTheFit": LEAVE_THE_FIT,
    }
    return {"name": "dimlens", "content": json.dumps(given)}


def layout() -> Component:
    # assets/upload.js puts the file input in the empty span: Dash has no component for one.
    upload = html.Label([html.Span(id="file-input"), _slot("drop-text", html.Span)], id="upload")
    first, *others = STEPS
    steps = [
        div([_slot("data-title"), upload, div([], id="upload-status", role="status"), _slot(first)], "step"),
        *(_slot(name, className="step") for name in others),
    ]
    side = div([_slot("side-1"), _slot("side-2")], id="side")
    # Dash fetches a chart's code on first use, and React then holds that chart back for 0.3 s. This one, which the
    # first drawing replaces, takes the wait in place of the map.
    map_card = _slot("map-card", children=dcc.Graph(config=CONFIG, style={"display": "none"}))
    # The menus have a slot of their own, so that they answer while the map is being computed.
    map_frame = div([_slot("map-controls"), map_card], id="map-frame")
    workspace = [
        _slot("tabs", html.Nav),
        div([_slot("headline", role="status"), _slot("progress")], id="status-line"),
        _slot("banner"),
        _slot("new-rows"),
        div(div([_slot("pinned"), map_frame, side], id="pictures"), id="map-tab"),
        div([_slot(name) for name in CARDS], id="cards"),
    ]
    return dmc.MantineProvider(
        [
            div([_slot("header", html.Header), html.Aside(steps, id="steps"), html.Main(workspace)], id="page"),
            _slot("dialog"),
            dcc.Store(id="asked"),
            dcc.Store(id="answer"),
            div([], id="toast", role="alert"),
        ],
        id="mantine",
        forceColorScheme="light",
        theme={"fontFamily": FONT, "colors": {"blue": _BLUES}, "primaryShade": 6, "defaultRadius": "sm"},
    )
