"""Real servers on loopback ports, each ended with all that it started."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from hosting.users import until

ROOT = Path(__file__).parents[2]
PROGRAMS = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def running(program, *arguments, port=None, **settings):
    """Yields the process, once it listens on `port` if one is given."""
    environment = os.environ | {f"DIMLENS_{key.upper()}": str(value) for key, value in settings.items()}
    command = [shutil.which(program, path=PROGRAMS) or program, *map(str, arguments)]
    process = psutil.Popen(command, env=environment, cwd=ROOT, stdout=subprocess.DEVNULL)
    try:
        if port:
            until(lambda: listening(port) or not alive(process))
            assert alive(process)
        yield process
    finally:
        for member in [*process.children(recursive=True), process] if alive(process) else []:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def gunicorn(port, processes=1, **settings):
    return running("gunicorn", "app:server", "-b", f"127.0.0.1:{port}", "-w", processes, port=port, **settings)


def job_process(server):
    """The process of a job of this server: a child of its forkserver."""
    with suppress(psutil.NoSuchProcess):
        forked = [child for child in server.children(recursive=True) if "forkserver" in " ".join(child.cmdline())]
        return next((child for child in forked if child.parent() in forked), None)
    return None
