"""Running a loader in a process of its own, so that a crash, a hang or a runaway allocation ends only that.

It is a plain subprocess: a job is a daemon, which multiprocessing allows no children, and would import a user's script
again. The file is its standard input, and the pickled answer its standard output.
"""

import faulthandler
import io
import json
import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from typing import IO

import psutil

from ...base import UserError, say
from ...base.settings import MEGABYTE, Limits
from ..limits import check_unpacked
from .registry import FORMATS
from .typed import Loaded, Request

SECONDS, SECONDS_PER_MB = 60, 10
INTERPRETER_MB = 600
MOST_GROWTH = 3_000  # of a file when it is loaded: deflate packs a thousandfold at best
WATCH_SECONDS = 0.05


def load_isolated(key: str, stream: IO[bytes], request: Request) -> Loaded:
    size_mb = stream.seek(0, io.SEEK_END) / MEGABYTE
    os.lseek(stream.fileno(), 0, os.SEEK_SET)
    limits = request.limits
    most_mb = INTERPRETER_MB + min(3 * limits.max_unpacked_mb, MOST_GROWTH * size_mb)
    # Only the limits themselves: they may be the server's settings, with its password.
    asked = vars(request) | {"limits": {name: getattr(limits, name) for name in Limits.model_fields}}
    command = [sys.executable, "-P", "-m", __name__, key, json.dumps(asked), str(SECONDS + SECONDS_PER_MB * size_mb)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with tempfile.TemporaryFile() as answer:
        child = psutil.Popen(command, stdin=stream, stdout=answer, stderr=subprocess.DEVNULL, env=environment)
        try:
            _watch(child, most_mb, limits)
        finally:
            with suppress(psutil.Error):
                child.kill()
            code = child.wait()
        if code:
            raise UserError(say("reading.unreadable_as", format=FORMATS[key].title))
        answer.seek(0)
        loaded = pickle.load(answer)
    if isinstance(loaded, UserError):
        raise loaded
    return loaded


def _watch(child: psutil.Popen, most_mb: float, limits: Limits) -> None:
    while child.poll() is None:
        with suppress(psutil.Error):  # the wait times out, or the child has just ended
            # On Windows, a virtual environment's interpreter is a launcher, and the real one its child.
            processes = [child, *child.children()] if psutil.WINDOWS else [child]
            if sum(process.memory_info().rss for process in processes) > most_mb * MEGABYTE:
                raise UserError(say("reading.unpacks_too_large", limit=limits.max_unpacked_mb))
            child.wait(WATCH_SECONDS)


def _serve(key: str, asked: str, seconds: str) -> None:
    # This timer needs no interpreter lock, so it ends a hang within a library, and outlives a cancelled job.
    faulthandler.dump_traceback_later(float(seconds), exit=True)
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # for whatever a library prints
    request, load = Request(**json.loads(asked)), FORMATS[key].load
    assert load is not None
    limits = Limits.model_validate(request.limits)
    result: Loaded | UserError
    try:
        result = load(sys.stdin.buffer, replace(request, limits=limits))
        check_unpacked(sum(variable.values.nbytes for variable in result.variables), limits)
    except UserError as error:
        result = error
    with answer:
        pickle.dump(result, answer, pickle.HIGHEST_PROTOCOL)
    os._exit(0)  # the reader would wait while every library is taken apart


if __name__ == "__main__":
    _serve(*sys.argv[1:])
