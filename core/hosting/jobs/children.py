"""The processes that jobs run in, seen from their supervisor."""

import multiprocessing
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from ...base.settings import MEGABYTE, Settings
from . import child
from .board import QueueName

# A forked child starts in milliseconds. Windows has no fork, and macOS's libraries do not survive one.
START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"
# Each child runs the main script's imports again, so these are loaded beforehand. A missing module is skipped.
PRELOADED = ["dimlens.core.hosting.jobs.child", "dimlens.cli", "gunicorn.app.wsgiapp"]
IDLE_SECONDS = 600
IDLE_BYTES = 800 * MEGABYTE


class Child:
    def __init__(self, context: Any, queue: QueueName, settings: Settings) -> None:
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=child.serve, args=(theirs, queue, settings), daemon=True)
        with theirs:
            self.process.start()

    @property
    def memory(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).memory_info().rss
        return 0

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Children:
    """A job gets a new process. One that had to load the kernels itself is kept a while for the next job."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._idle: dict[QueueName, tuple[Child, float]] = {}
        self._guard = threading.Lock()
        self._context: Any = multiprocessing.get_context(START_METHOD)

    def take(self, queue: QueueName) -> Child:
        with self._guard:
            idle, _ = self._idle.pop(queue, (None, 0))
        if START_METHOD == "forkserver":
            self._context.set_forkserver_preload(PRELOADED + ["dimlens.core.hosting.jobs.preload"] * self.settings.warm)
        return idle if idle and idle.process.is_alive() else Child(self._context, queue, self.settings)

    def keep(self, queue: QueueName, idle: Child) -> None:
        small = idle.memory < IDLE_BYTES
        with self._guard:
            kept = small and self._idle.setdefault(queue, (idle, time.monotonic()))[0] is idle
        if not kept:
            idle.end()

    def retire(self, idle_for: float = IDLE_SECONDS) -> None:
        with self._guard:
            queues = [queue for queue, (_, since) in self._idle.items() if time.monotonic() - since >= idle_for]
            retired = [self._idle.pop(queue)[0] for queue in queues]
        for idle in retired:
            idle.end()

    def prepare(self) -> None:
        """Does the slow part of starting a process before a user needs one."""
        first = self.take("quick")
        if START_METHOD == "forkserver":
            first.end()
        else:
            self.keep("quick", first)
