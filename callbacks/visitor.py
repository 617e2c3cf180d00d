"""Who is asking, and the scene that their browser's state describes."""

import hashlib
import secrets
from typing import Any

from flask import Flask, Response, g, request

from ..components.scene import Scene
from ..components.state import State
from ..core.recipe import parse_leniently
from ..core.services import PATIENCE_SECONDS, Services

COOKIE = "dimlens_owner"
COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; each visit renews it


def owner() -> str:
    """Names this browser's uploads. A hash, so that the data folder does not hold the cookie that opens them."""
    return hashlib.sha256(_token().encode()).hexdigest()[:32]


def _token() -> str:
    return g.setdefault("token", request.cookies.get(COOKIE) or secrets.token_urlsafe(32))


def scene_of(services: Services, browser_state: Any, patience: float = PATIENCE_SECONDS) -> Scene:
    state = State.model_validate(browser_state)
    recipe, faults = parse_leniently(state.recipe)
    scene = Scene(services.analysis(owner(), state.dataset, recipe, patience), state, faults, services.jobs.draft)
    if second := state.new_rows:
        scene.new_rows = scene.attempt(lambda: services.uploads.find(owner(), second))
    return scene


def register(server: Flask) -> None:
    @server.after_request
    def remember(response: Response) -> Response:
        if "token" in g or response.mimetype == "text/html":
            response.set_cookie(
                COOKIE, _token(), COOKIE_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure
            )
        return response
