"""The optional password in front of the whole site."""

import hmac
import threading
import time
from collections import deque
from datetime import timedelta
from typing import Any

from flask import Flask, abort, redirect, request, session

from ..components.login import login_page
from ..core.messages import say
from ..core.services import Services
from .visitor import language

SIGNED_IN_DAYS = 30
# A whole class may be behind one address, and mistype.
WRONG_TRIES, WRONG_TRIES_SECONDS = 30, 60
OPEN_PATHS = ("/healthz", "/assets/base.css", "/assets/hosting.css", "/assets/favicon.ico")


class _Throttle:
    def __init__(self) -> None:
        self._wrong: deque[tuple[float, str | None]] = deque(maxlen=10_000)
        self._guard = threading.Lock()

    def allows(self, address: str | None) -> bool:
        since = time.monotonic() - WRONG_TRIES_SECONDS
        with self._guard:
            return sum(when > since and who == address for when, who in self._wrong) < WRONG_TRIES

    def count(self, address: str | None) -> None:
        with self._guard:
            self._wrong.append((time.monotonic(), address))


def register(server: Flask, services: Services) -> None:
    settings, throttle = services.settings, _Throttle()
    if settings.password is None:
        return
    server.config.update(
        SESSION_COOKIE_NAME="dimlens_session",
        SESSION_COOKIE_PATH=settings.url_prefix or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=bool(settings.public_url and settings.public_url.scheme == "https"),
        PERMANENT_SESSION_LIFETIME=timedelta(days=SIGNED_IN_DAYS),
    )

    def proof(password: str) -> str:
        return hmac.new(services.secret, b"password:" + password.encode(), "sha256").hexdigest()

    expected = proof(settings.password.get_secret_value())  # so a new password signs everyone out

    def form(status: int, problem: str | None = None) -> Any:
        return login_page(language(), settings.url_prefix, problem and f"hosting.login.{problem}"), status

    @server.before_request
    def require_password() -> Any:
        if request.path in OPEN_PATHS or hmac.compare_digest(session.get("proof", ""), expected):
            return None
        if request.path != "/":
            abort(401, say("hosting.login.needed"))
        if request.method != "POST":
            return form(200)
        if not throttle.allows(request.remote_addr):
            return form(429, "too_many")
        if not hmac.compare_digest(proof(request.form.get("password", "")), expected):
            throttle.count(request.remote_addr)
            return form(401, "wrong")
        session.permanent, session["proof"] = True, expected
        return None

    @server.post("/")
    def signed_in() -> Any:
        # The form posts to the page's own address, and a browser carries a link's #fragment across this.
        return redirect(f"{settings.url_prefix}/?{request.query_string.decode('latin-1')}".rstrip("?"), 303)
