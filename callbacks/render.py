"""The one round trip: the browser's state in, the slots that changed out."""

import time
from typing import Any

from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, State, no_update
from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from ..components.cards import Region
from ..components.keeping import KEPT, snapshot
from ..components.layout import SLOTS
from ..components.lessons.script import current_step
from ..components.page import Redrawing, page_regions
from ..components.progress import progress_line
from ..components.scene import Scene
from ..components.state import FIRST_SAMPLE, opening
from ..components.state import State as BrowserState
from ..components.table_tab import table_block
from ..core.messages import Message, catalogue, say
from ..core.notices import UserError
from ..core.recipe import with_edits
from ..core.samples import PREFIX, sample_name
from ..core.services import Services
from ..core.settings import MEGABYTE
from .routes import PageId
from .visitor import owner, scene_of

_DRAWN = TypeAdapter(dict[str, tuple[str, str]])


class _Request(BaseModel):
    """What assets/state.js sends."""

    state: dict[str, Any]
    number: int
    page: PageId
    cancelled: bool
    touched: list[str]


class _Order(BaseModel):
    colId: str
    sort: str


class _Block(BaseModel):
    """What AG Grid asks for."""

    startRow: NonNegativeInt
    sortModel: list[_Order] = []


def _keep_state(services: Services, scene: Scene) -> Message | None:
    """So that My data reopens an upload as it was left. Returns what went wrong, if anything did."""
    state = scene.state
    if sample_name(state.dataset) or state.lesson:
        return None
    try:
        services.uploads.keep_state(owner(), state.dataset, snapshot(state, KEPT))
    except UserError as error:
        return error.notice.message
    except OSError:
        return say("storage.state_not_kept")
    return None


def register(app: Dash, services: Services) -> None:
    limit = services.settings.max_upload_mb

    @app.callback(
        [Output("reply", "data"), Output("drawn", "data"), *(Output(slot, "children") for slot in SLOTS)],
        Input("request", "data"),
        State("drawn", "data"),
        prevent_initial_call=True,
    )
    def render(sent: Any, drawn: Any) -> list[Any]:
        arrived, request = time.time(), _Request.model_validate(sent)
        state = request.state
        reply: dict[str, Any] = {"number": request.number}
        try:
            scene, gone = scene_of(services, state), None
        except UserError as error:
            scene, gone = None, error
        if scene is None or "dataset" not in state:
            reply["edits"] = opening(PREFIX + FIRST_SAMPLE)
            scene = scene_of(
                services, with_edits(BrowserState.model_validate(state).model_dump(mode="json"), reply["edits"])
            )
        if problem := gone.notice.message if gone else _keep_state(services, scene):
            reply["message"] = scene.text(problem)
        # A control that the user has changed no longer looks as it was drawn.
        marks = _DRAWN.validate_python(drawn).items()
        page = Redrawing(scene, {slot: [name, "" if slot in request.touched else mark] for slot, (name, mark) in marks})
        page.fill(page_regions(scene))
        wanted = [] if request.cancelled else list(scene.waiting.values())
        statuses = services.jobs.watch(request.page, owner(), wanted, arrived)
        page.fill({"progress": Region("progress", lambda: progress_line(scene, statuses, request.cancelled))})
        reply |= {
            "busy": any(not status.failure for status in statuses.values()),
            "dimmed": page.dimmed,
            "tab": scene.screen.tab,
            "inLesson": scene.screen.tab == "learn" and current_step(scene) is not None,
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
    def fetch_rows(wanted: Any, sent: Any) -> Any:
        if not wanted:
            return no_update
        block = _Block.model_validate(wanted).model_dump()
        try:
            scene = scene_of(services, _Request.model_validate(sent).state)
        except UserError:
            return no_update
        return scene.attempt(lambda: table_block(scene, block)) or no_update

    app.clientside_callback(ClientsideFunction("dimlens", "start"), Input("page", "id"))
    app.clientside_callback(ClientsideFunction("dimlens", "replied"), Input("reply", "data"), prevent_initial_call=True)
    app.clientside_callback(
        ClientsideFunction("dimlens", "changed"),
        *(Input({"control": ALL, "prop": prop}, prop) for prop in ("value", "checked", "opened")),
        prevent_initial_call=True,
    )
