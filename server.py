"""Serving the page from one process, on any system."""

import webbrowser

import click
import waitress

from .app import running_app
from .core.messages import say
from .core.notices import UserError
from .core.settings import MEGABYTE, Settings

THREADS = 8


def serve_locally(host: str, port: int, open_browser: bool) -> None:
    # Past the app's own limit, so that the app words the refusal.
    most_bytes = (Settings().max_upload_mb + 1) * MEGABYTE
    try:
        server = waitress.create_server(
            running_app().server,
            host=host,
            port=port,
            threads=THREADS,
            max_request_body_size=most_bytes,
            recv_bytes=1 << 20,
        )
    except (OSError, ValueError) as error:
        raise UserError(
            say("cli.cannot_listen", host=host, port=port, reason=getattr(error, "strerror", str(error)))
        ) from None
    port = getattr(server, "effective_port", port)
    url = f"http://{'127.0.0.1' if host == '0.0.0.0' else f'[{host}]' if ':' in host else host}:{port}/"
    click.echo(say("cli.listening", url=url).text())
    if open_browser:
        webbrowser.open(url)
    server.run()
