"""The one round trip: the browser's state in, the slots that changed out."""

import re
from typing import Any

from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, State, no_update

from ..components.cards import Region
from ..components.layout import SLOTS
from ..components.page import Redrawing, page_regions
from ..components.progress import progress_line
from ..components.state import FIRST_SAMPLE, opening
from ..components.table_tab import table_block
from ..core.messages import catalogue
from ..core.notices import UserError
from ..core.recipe import with_edits
from ..core.samples import PREFIX
from ..core.services import Services
from ..core.settings import MEGABYTE
from .visitor import owner, scene_of

_PAGE_ID = re.compile(r"[0-9a-f]{8,32}")


def register(app: Dash, services: Services) -> None:
    limit = services.settings.max_upload_mb

    @app.callback(
        [Output("reply", "data"), Output("drawn", "data"), *(Output(slot, "children") for slot in SLOTS)],
        Input("request", "data"),
        State("drawn", "data"),
        prevent_initial_call=True,
    )
    def render(request: dict[str, Any], drawn: dict[str, list[str]]) -> list[Any]:
        state, reply = request["state"], {"number": request["number"]}
        try:
            scene, gone = scene_of(services, state), None
        except UserError as error:
            scene, gone = None, error
        if scene is None or "dataset" not in state:
            reply["edits"] = opening(PREFIX + FIRST_SAMPLE)
            scene = scene_of(services, with_edits(state, reply["edits"]))
            reply["message"] = gone and scene.text(gone.notice.message)
        # A control that the user has changed no longer looks as it was drawn.
        page = Redrawing(
            scene, {slot: [name, "" if slot in request["touched"] else mark] for slot, (name, mark) in drawn.items()}
        )
        page.fill(page_regions(scene))
        watcher = request["page"] if _PAGE_ID.fullmatch(request["page"]) else "unknown"
        statuses = services.jobs.watch(watcher, owner(), [] if request["cancelled"] else list(scene.waiting.values()))
        page.fill({"progress": Region("progress", lambda: progress_line(scene, statuses, request["cancelled"]))})
        reply |= {
            "busy": any(not status.failure for status in statuses.values()),
            "dimmed": page.dimmed,
            "tab": scene.screen.tab,
            "words": {key: scene.t(key, limit=limit) for key in catalogue("en") if key.startswith("browser.")},
            "uploadLimit": limit * MEGABYTE,
        }
        return [reply, page.drawn, *(page.changes.get(slot, no_update) for slot in SLOTS)]

    @app.callback(
        Output({"grid": MATCH}, "getRowsResponse"),
        Input({"grid": MATCH}, "getRowsRequest"),
        State("request", "data"),
        prevent_initial_call=True,
    )
    def fetch_rows(wanted: dict[str, Any] | None, request: dict[str, Any]) -> Any:
        try:
            scene = scene_of(services, request["state"])
        except UserError:
            return no_update
        return (wanted and scene.attempt(lambda: table_block(scene, wanted))) or no_update

    app.clientside_callback(ClientsideFunction("dimlens", "start"), Input("page", "id"))
    app.clientside_callback(ClientsideFunction("dimlens", "replied"), Input("reply", "data"), prevent_initial_call=True)
    app.clientside_callback(
        ClientsideFunction("dimlens", "changed"),
        *(Input({"control": ALL, "prop": prop}, prop) for prop in ("value", "checked", "opened")),
        prevent_initial_call=True,
    )
