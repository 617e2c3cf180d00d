"""The routes that an open page calls by itself, and the one that a monitor calls."""

from typing import Annotated, Any

from flask import Blueprint, request
from pydantic import BaseModel, NonNegativeInt, StringConstraints, TypeAdapter

from ...components.tabs.table import table_block
from ...core.hosting.services import ACTION_PATIENCE_SECONDS, Services
from ...core.view.keeping import KEPT, in_todays_format, snapshot
from ...core.view.state import State
from .visitor import owner, visitor_of

PageId = Annotated[str, StringConstraints(pattern="^[0-9a-f]{1,32}$")]


class _Order(BaseModel):
    colId: str
    sort: str


class _Block(BaseModel):
    """What AG Grid asks for."""

    startRow: NonNegativeInt
    sortModel: list[_Order] = []


def routes(services: Services) -> Blueprint:
    blueprint = Blueprint("page", __name__)

    @blueprint.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @blueprint.get("/ping")
    def ping() -> Any:
        """Behind the password, so that a page also learns that its sign-in has lapsed."""
        return {}

    @blueprint.post("/leave")
    def leave() -> Any:
        services.jobs.leave(TypeAdapter(PageId).validate_python(request.args.get("page")), owner())
        return {}

    @blueprint.post("/rows")
    def rows() -> Any:
        block = _Block.model_validate(request.json["block"]).model_dump()
        return table_block(visitor_of(services).scene(request.json["state"], ACTION_PATIENCE_SECONDS), block)

    @blueprint.post("/keep")
    def keep() -> Any:
        state = State.model_validate(request.json["state"])
        answer = services.uploads.swap_state(owner(), state.dataset, snapshot(state, KEPT), request.json["over"])
        return answer | {"stored": in_todays_format(answer["stored"])}  # which the tab merges with its own

    return blueprint
