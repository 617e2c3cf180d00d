"""The HTTP routes beside Dash's own. Each answers with edits to the browser's state, or with a message."""

import logging
from typing import Annotated, Any

from flask import Blueprint, abort, request
from pydantic import StringConstraints, TypeAdapter

from ..components.actions import ACTIONS
from ..components.state import opening
from ..core.messages import say
from ..core.notices import UserError
from ..core.services import Services
from .sharing import expiry_note
from .visitor import owner, scene_of, worded

log = logging.getLogger(__name__)
ACTION_PATIENCE_SECONDS = 2.0
PageId = Annotated[str, StringConstraints(pattern="^[0-9a-f]{1,32}$")]


def routes(services: Services) -> Blueprint:
    blueprint = Blueprint("routes", __name__)

    @blueprint.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @blueprint.put("/upload")
    def upload() -> Any:
        dataset, problem = services.upload(
            owner(), request.args.get("name", ""), request.stream, request.content_length
        )
        if problem:
            offer = {
                "label": worded(say("page.adjust_reading")),
                "edits": opening(dataset.id) | {"screen.dialog": "reading"},
            }
            return {"message": worded(problem.notice.message), "offer": offer}, 422
        return {"edits": opening(dataset.id) | {"screen.tab": "map"}, "message": expiry_note(services, dataset.id)}

    @blueprint.post("/leave")
    def leave() -> Any:
        services.jobs.leave(TypeAdapter(PageId).validate_python(request.args.get("page")), owner())
        return {}

    @blueprint.post("/action/keep_draft")
    def keep_draft() -> Any:
        recipe = services.keep_draft(scene_of(services, request.json["state"]).analysis)
        return {"edits": {"recipe.reduce": recipe.as_json()["reduce"]}}

    @blueprint.post(f"/action/<any({', '.join(ACTIONS)}):name>")
    def act(name: str) -> Any:
        scene = scene_of(services, request.json["state"], ACTION_PATIENCE_SECONDS)
        try:
            return {"edits": ACTIONS[name](scene, **request.json["arguments"])}
        except UserError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            log.warning("The action %s was refused", name, exc_info=True)
            abort(400)

    return blueprint
