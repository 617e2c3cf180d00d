"""The routes behind Share and My data. Like the other actions, each answers with edits to the browser's state."""

from typing import Any

from flask import Blueprint, request
from pydantic import TypeAdapter

from ..components.keeping import SHARED, reopening, snapshot, span
from ..components.state import FIRST_SAMPLE, State, opening
from ..core.messages import say
from ..core.samples import PREFIX, sample_name
from ..core.services import Services
from .visitor import owner, worded

_TARGET = TypeAdapter(dict[str, str])


def expiry_note(services: Services, dataset_id: str) -> str | None:
    expires = None if sample_name(dataset_id) else services.uploads.describe(owner(), dataset_id).expires
    return None if expires is None else worded(say("hosting.data.will_expire", span=span(expires)))


def _argument(name: str) -> str:
    return _TARGET.validate_python(request.json["arguments"]).get(name, "")


def routes(services: Services) -> Blueprint:
    blueprint = Blueprint("sharing", __name__, url_prefix="/action")

    @blueprint.post("/share")
    def share() -> Any:
        state = State.model_validate(request.json["state"])
        services.links.make(owner(), state.dataset, snapshot(state, SHARED))
        return {}

    @blueprint.post("/revoke")
    def revoke() -> Any:
        services.links.revoke(owner(), _argument("token"))
        return {}

    @blueprint.post("/open_link")
    def open_link() -> Any:
        dataset_id, shared = services.links.open(_argument("token"), owner())
        return {"edits": reopening(dataset_id, shared), "message": expiry_note(services, dataset_id)}

    @blueprint.post("/reopen")
    def reopen() -> Any:
        dataset_id = _argument("dataset")
        return {"edits": reopening(dataset_id, services.uploads.state(owner(), dataset_id))}

    @blueprint.post("/delete")
    def delete() -> Any:
        state, dataset_id = State.model_validate(request.json["state"]), _argument("dataset")
        services.delete(owner(), dataset_id)
        if state.dataset == dataset_id:
            return {"edits": opening(PREFIX + FIRST_SAMPLE) | {"screen.dialog": state.screen.dialog}}
        return {"edits": {"new_rows": None} if state.new_rows == dataset_id else {}}

    return blueprint
