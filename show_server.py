"""The process behind `dimlens.show`: a server on a temporary folder, neither of which outlives the caller.

As a process of its own, it leaves the caller's logging, signals and numba alone, and its jobs never import the caller's
script. It prints one line, with its address and its start key, once it is ready.
"""

import atexit
import os
import shutil
import signal
import sys
import threading
from contextlib import suppress

import psutil

HOST = "127.0.0.1"


def _end_with(caller: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(caller).wait()
    signal.raise_signal(signal.SIGTERM)


def serve(caller: int) -> None:
    # Registered first, so that it runs last, when the jobs have stopped writing.
    atexit.register(shutil.rmtree, os.environ["DIMLENS_DATA_DIR"], ignore_errors=True)
    from .app import running_app
    from .server import exit_on_sigterm, http_server, listen

    exit_on_sigterm()
    threading.Thread(target=_end_with, args=(caller,), daemon=True).start()
    app, sockets = running_app().server, listen(HOST, 0)
    server, key = http_server(app, HOST, sockets), app.extensions["services"].owners.new_start_key()
    print(f"http://{HOST}:{sockets[0].getsockname()[1]}/", key, flush=True)
    os.dup2(2, 1)  # nobody reads any more
    server.run()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
