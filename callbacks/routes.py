"""The HTTP routes beside Dash's own. Each answers with edits to the browser's state, or with a message."""

from typing import Any

from flask import Blueprint, request

from ..components.actions import ACTIONS
from ..components.state import opening
from ..core.analysis import Pending
from ..core.messages import LANGUAGES, Message, say
from ..core.notices import UserError
from ..core.services import Services
from .visitor import owner, scene_of

ACTION_PATIENCE_SECONDS = 2.0


def worded(message: Message) -> str:
    language = request.args.get("lang", "")
    return message.text(language if language in LANGUAGES else "en")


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
        return {"edits": opening(dataset.id) | {"screen.tab": "map"}}

    @blueprint.post("/action/keep_draft")
    def keep_draft() -> Any:
        recipe = services.keep_draft(scene_of(services, request.json["state"]).analysis)
        return {"edits": {"recipe.reduce": recipe.as_json()["reduce"]}}

    @blueprint.post(f"/action/<any({', '.join(ACTIONS)}):name>")
    def act(name: str) -> Any:
        scene = scene_of(services, request.json["state"], ACTION_PATIENCE_SECONDS)
        return {"edits": ACTIONS[name](scene, **request.json["arguments"])}

    @blueprint.app_errorhandler(UserError)
    def explain(error: UserError) -> Any:
        return {
            "message": worded(error.notice.message)
        }, 413 if error.notice.message.key == "storage.too_large" else 422

    @blueprint.app_errorhandler(Pending)
    def wait(_: Pending) -> Any:
        return {"message": worded(say("page.wait_for_result"))}, 409

    return blueprint
