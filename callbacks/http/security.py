"""What every request must pass, and the headers that every answer carries."""

import mimetypes
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from dash import Dash
from flask import Flask, Response, abort, request

from ...core.base import say
from ...core.base.hosts import is_loopback
from ...core.base.settings import MEGABYTE, Settings
from ...core.hosting.services import Services
from .visitor import bound_to_loopback

MOST_BODY_BYTES = 16 * MEGABYTE  # for all but uploads, which are PUT and have their own limit
STATIC = ("/assets/", "/_dash-component-suites/", "/_favicon.ico")
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# Python takes types from Windows's registry, where .js is often text/plain. Under nosniff, that script would not run.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".woff2": "font/woff2"}


def content_policy(script_hashes: Iterable[str]) -> str:
    return "; ".join(
        [
            "default-src 'self'",
            f"script-src 'self' 'unsafe-eval' {' '.join(script_hashes)}",  # Plotly's WebGL charts compile functions
            "style-src 'self' 'unsafe-inline'",
            "img-src 'self' data: blob:",
            "font-src 'self' data:",
            "connect-src 'self' data: blob:",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    )


def register(app: Dash, services: Services) -> None:
    server, settings, policy = app.server, services.settings, content_policy(app.csp_hashes())
    server.secret_key = services.secret
    for ending, kind in TYPES.items():
        mimetypes.add_type(kind, ending)
    _accept_prefix(server, settings.url_prefix)

    @server.before_request
    def guard() -> None:
        if not _host_is_ours(settings):
            abort(403, say("hosting.refused.host"))
        if request.method not in ("GET", "HEAD") and not _origin_is_ours(settings):
            abort(403, say("hosting.refused.origin"))
        if request.url_rule and request.url_rule.rule == "/<path:path>":  # where Dash would answer with the page
            abort(404)
        if request.content_encoding:
            abort(415)
        if request.method != "PUT":
            request.max_content_length = MOST_BODY_BYTES

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS | {"Content-Security-Policy": policy})
        if not request.path.startswith(STATIC):
            response.headers["Cache-Control"] = "no-store"
        return response


def _accept_prefix(server: Flask, prefix: str) -> None:
    """A proxy may pass the path prefix on, or strip it."""
    inner = server.wsgi_app

    def without_prefix(environ: dict[str, Any], start_response: Any) -> Any:
        if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        return inner(environ, start_response)

    server.wsgi_app = without_prefix  # type: ignore[method-assign]


def _host_is_ours(settings: Settings) -> bool:
    """A web page elsewhere can point its own name at 127.0.0.1, so a local server answers only to local names."""
    if not (bound_to_loopback() or settings.published_on_loopback):
        return True
    try:
        name = urlsplit(f"//{request.host}").hostname
    except ValueError:
        return False
    return is_loopback(name) or (settings.public_url is not None and name == settings.public_url.host)


def _origin_is_ours(settings: Settings) -> bool:
    """Browsers name the page that a request comes from. Other programs do not, and have no user's cookies."""
    if request.origin is None:
        return request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    if settings.public_url and str(settings.public_url).startswith(f"{request.origin}/") and "://" in request.origin:
        return True
    return request.origin in (f"http://{request.host}", f"https://{request.host}")
