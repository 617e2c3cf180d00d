"""gunicorn's settings for Dimlens. It reads this file by itself when started in this folder."""

import gc
import os

from dimlens.core.base.settings import web_processes

workers = int(os.environ.get("WEB_CONCURRENCY") or web_processes())
worker_class = "gthread"  # a slow upload must not hold up the other users
threads = 16
graceful_timeout = 8  # Docker kills a container ten seconds after asking it to stop
keepalive = 0  # a kept connection stays with its process, and one process can end up with a whole class
control_socket_disable = True


def worker_exit(_arbiter: object, _worker: object) -> None:
    gc.freeze()  # searching the libraries' objects for garbage on the way out would hold up a stop by seconds
