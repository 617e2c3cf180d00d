"""Serving the page from one process on any system, and running jobs for servers elsewhere."""

import logging
import signal
import socket
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import waitress
from flask import Flask

from .app import running_app
from .core.base import UserError, say
from .core.base.hosts import is_loopback, network_addresses
from .core.base.settings import MEGABYTE, Settings
from .core.hosting.jobs.compiling import compile_elsewhere
from .core.hosting.jobs.warm import warm
from .core.hosting.logs import keep_values_out_of_logs
from .core.hosting.services import Services
from .local import open_file, start_address

THREADS = 16
MOST_CONNECTIONS = 500  # a browser opens up to six, and Windows can watch 512
DESCRIPTORS_PER_CONNECTION = 3  # its socket, and a file each way for a large body
OTHER_DESCRIPTORS = 100  # for jobs, and the files that requests read


def serve_locally(host: str, port: int, open_browser: bool, file: Path | None = None, any_port: bool = False) -> None:
    """With `any_port`, a free port is taken where `port` is busy."""
    settings = Settings()
    try:
        sockets = listen(host, port)
    except UserError:
        if not any_port:
            raise
        sockets = listen(host, 0)
    dataset_id = open_file(Services(settings), file) if file else None  # first, so that a refusal starts no workers
    app = running_app().server
    server, port = http_server(app, host, sockets), sockets[0].getsockname()[1]
    url = f"http://{'127.0.0.1' if host == '0.0.0.0' else f'[{host}]' if ':' in host else host}:{port}/"
    exit_on_sigterm()
    click.echo(say("cli.listening", url=url).text())
    for address in network_addresses() if host == "0.0.0.0" else ():
        click.echo(say("cli.on_the_network", url=f"http://{address}:{port}/").text())
    if file or (is_loopback(host) and not settings.public_url):
        url = start_address(url, app.extensions["services"].owners.new_start_key(), dataset_id)
        click.echo(say("cli.file_opened" if file else "hosting.private.start", url=url).text())
    if open_browser:
        webbrowser.open(url)
    server.run()


def listen(host: str, port: int) -> list[socket.socket]:
    """At each address of `host`. Waitress would set SO_REUSEADDR first, with which Windows binds to a busy port."""
    sockets = []
    try:
        for family, *_, address in dict.fromkeys(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)):
            sockets.append(socket.create_server((address[0], port, *address[2:]), family=family))
            port = sockets[0].getsockname()[1]
    except (OSError, ValueError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise UserError(say("cli.cannot_listen", host=host, port=port, reason=reason)) from None
    return sockets


def http_server(app: Flask, host: str, sockets: list[socket.socket]) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request waits for a thread
    return waitress.create_server(
        app,
        sockets=sockets,
        server_name=host,  # as gunicorn does: it tells the app whether it is bound to loopback
        threads=THREADS,
        connection_limit=_room_for_connections(),
        asyncore_use_poll=True,  # select() fails on a descriptor above 1,023
        # Past the app's own limit, so that the app words the refusal.
        max_request_body_size=(Settings().max_upload_mb + 1) * MEGABYTE,
        recv_bytes=1 << 20,
        clear_untrusted_proxy_headers=False,  # none is trusted, but X-Forwarded-For turns compression on
    )


def _room_for_connections() -> int:
    """macOS gives a process 256 descriptors unless it asks for more. Connections beyond the answer wait their turn."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource

    wanted = OTHER_DESCRIPTORS + DESCRIPTORS_PER_CONNECTION * MOST_CONNECTIONS
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed, most = (wanted if limit == resource.RLIM_INFINITY else min(limit, wanted) for limit in limits)
    if allowed < most:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, limits[1]))
            allowed = most
    return min(MOST_CONNECTIONS, max(allowed - OTHER_DESCRIPTORS, THREADS))


def work() -> None:
    settings = Settings()
    if not settings.workers:
        raise UserError(say("jobs.worker_without_workers"))
    keep_values_out_of_logs()
    exit_on_sigterm()
    services = Services(settings)
    if settings.warm:
        compile_elsewhere(warm, settings.data_dir)
    services.jobs.start_workers()
    click.echo(say("jobs.working", folder=str(settings.data_dir)).text())
    while True:
        time.sleep(3600)


def exit_on_sigterm() -> None:
    """In good order, so that running jobs are handed back."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
