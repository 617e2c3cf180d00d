"""The one round trip: the browser's state in, the slots that changed out."""

import time
from typing import Any

import orjson
from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, State
from pydantic import BaseModel

from ..components.cards import Region
from ..components.headline import headline_takes_time
from ..components.page import page_regions
from ..components.progress import progress_line
from ..components.redrawing import Drawn, Redrawing
from ..core.actions.naming import anchoring
from ..core.base import UserError
from ..core.hosting.services import Services
from ..core.lessons.script import current_step
from ..core.recipe import with_edits
from ..core.samples import PREFIX
from ..core.view.state import FIRST_SAMPLE, opening
from ..core.view.state import State as BrowserState
from .http.page import PageId
from .http.visitor import owner, visitor_of


class _Request(BaseModel):
    """What assets/redraw.js sends."""

    state: dict[str, Any]
    page: PageId
    turn: int
    cancelled: bool
    drawn: dict[str, Drawn]
    hurried: bool = False  # the first request after a change


def _redraw(services: Services, asked: _Request) -> dict[str, Any]:
    arrived, state = time.time(), asked.state
    reply: dict[str, Any] = {"turn": asked.turn}
    visitor = visitor_of(services)
    try:
        scene, gone = visitor.scene(state), None
    except UserError as error:
        scene, gone = None, error.notice.message
    if scene is None or "dataset" not in state:
        reply["edits"] = opening(PREFIX + FIRST_SAMPLE)
        scene = visitor.scene(with_edits(BrowserState.model_validate(state).model_dump(mode="json"), reply["edits"]))
    if gone:
        reply["message"] = scene.text(gone)
    elif "dataset" not in state:
        reply |= visitor.latest_offer(scene)
    if asked.cancelled:
        scene.draft_of = lambda _: None  # a fit that was cut short is no result
    page = Redrawing(scene, asked.drawn)
    regions = page_regions(scene, visitor)
    headline = {"headline": regions.pop("headline")}
    if not asked.hurried:  # a poll. Only a dialog shows more than follows from the state
        regions = {slot: region for slot, region in regions.items() if slot == "dialog" or not page.is_final(slot)}
    page.fill(regions)
    # The charts do not wait for the verdict. The browser asks again at once, and the headline changes only then.
    unfinished = asked.hurried and headline_takes_time(scene)
    if not unfinished:
        page.fill(headline)
    if "edits" not in reply and (anchored := anchoring(scene)):
        reply["edits"] = anchored
    wanted = [] if asked.cancelled else list(scene.waiting.values())
    statuses = services.jobs.watch(asked.page, owner(), wanted, arrived)
    page.fill({"progress": Region("progress", lambda: progress_line(scene, statuses, asked.cancelled))})
    return reply | {
        "slots": {slot: orjson.Fragment(text) for slot, text in page.slots.items()},
        "values": {key: orjson.Fragment(text) for key, text in page.values.items()},
        "drawn": {slot: shown.model_dump() for slot, shown in page.drawn.items()},
        "current": page.current,
        "dimmed": page.dimmed,
        "busy": any(not status.failure for status in statuses.values()),
        "unfinished": unfinished,
        "tab": scene.screen.tab,
        "inLesson": scene.screen.tab == "learn" and current_step(scene) is not None,
    }


def register(app: Dash, services: Services) -> None:
    @app.callback(Output("answer", "data"), Input("asked", "data"), prevent_initial_call=True)
    def redraw(asked: Any) -> dict[str, Any]:
        return _redraw(services, _Request.model_validate(asked))

    app.clientside_callback(
        ClientsideFunction("dimlens", "answered"), Input("answer", "data"), prevent_initial_call=True
    )
    app.clientside_callback(
        ClientsideFunction("dimlens", "rows"),
        Output({"grid": MATCH, "part": "rows"}, "getRowsResponse"),
        Input({"grid": MATCH, "part": "rows"}, "getRowsRequest"),
        State({"grid": MATCH, "part": "state"}, "data"),
        prevent_initial_call=True,
    )
    app.clientside_callback(ClientsideFunction("dimlens", "mounted"), Input("page", "id"))
    app.clientside_callback(
        ClientsideFunction("dimlens", "changed"),
        *(Input({"control": ALL, "prop": prop}, prop) for prop in ("value", "checked", "opened")),
        prevent_initial_call=True,
    )
