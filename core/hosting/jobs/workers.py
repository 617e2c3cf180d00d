"""Threads that take jobs from the queues, and each watch over one child process at a time."""

import atexit
import logging
import threading
import time
from contextlib import suppress
from functools import partial
from typing import get_args

from ...base.settings import MEGABYTE, Settings
from .board import HEARTBEAT_SECONDS, Board, Failure, Job, QueueName
from .children import Child, Children
from .wakeups import Wakeups

log = logging.getLogger(__name__)
POLL_SECONDS = 0.05
BEAT_SECONDS = 1.0
STOP_SECONDS = 2
SIGNAL_SECONDS = 0.3  # a signal to the whole process group reaches a child this much before this process stops


class _Interrupted(Exception):
    """Nobody waits for the job any more, or this process is stopping."""


class Workers:
    def __init__(self, settings: Settings, board: Board, wakeups: Wakeups) -> None:
        self.settings, self.board, self._wakeups = settings, board, wakeups
        self._children = Children(settings)
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._running: list[Job] = []

    def start(self) -> None:
        self.board.note_worker()
        workers = [partial(self._work, queue) for queue in get_args(QueueName) for _ in range(self.settings.workers)]
        self._threads = [threading.Thread(target=target, daemon=True) for target in [partial(self._beat), *workers]]
        for thread in self._threads:
            thread.start()
        if self.settings.warm:
            threading.Thread(target=self._children.prepare, daemon=True).start()
        atexit.register(self.stop)

    def stop(self) -> None:
        """Ends the running jobs' processes, and leaves those jobs for another worker."""
        self._stopping.set()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())
        self._children.retire(idle_for=0)

    def _beat(self) -> None:
        while not self._stopping.wait(BEAT_SECONDS):
            for job in list(self._running):
                job.beat()
            self.board.note_worker()
            self._children.retire()

    def _work(self, queue: QueueName) -> None:
        while not self._stopping.is_set():
            try:
                if job := next((job for job in self.board.waiting(queue) if job.mark("claim")), None):
                    self._supervise(job, queue)
                else:
                    self._wakeups.wait(queue)
            except Exception:  # a worker outlives whatever befalls the data folder
                log.exception("Cannot take a job")
                self._stopping.wait(HEARTBEAT_SECONDS)

    def _supervise(self, job: Job, queue: QueueName) -> None:
        self._running.append(job)
        try:
            failure = self._run(job, queue)
            job.mark(f"failed.{failure}" if failure else "done")
            job.unmark("draft")
        except _Interrupted:
            if self._stopping.is_set():
                job.unmark("claim")
            else:
                job.remove()
        finally:
            self._running.remove(job)

    def _run(self, job: Job, queue: QueueName) -> Failure | None:
        request = job.get("request")
        if request is None or not self._wanted(job):
            raise _Interrupted
        child, failure, replaceable = None, None, True
        try:
            child = self._children.take(queue)
            child.pipe.send((job, request))
            if exceeded := self._wait(job, child):
                return exceeded
            failure, replaceable = child.pipe.recv()
            return failure
        except (EOFError, OSError):
            if self._stopping.wait(SIGNAL_SECONDS):
                raise _Interrupted from None
            log.warning("A job's process ended unexpectedly")
            return "crashed"
        finally:
            if child and (replaceable or failure):
                with suppress(OSError):
                    child.end()
            elif child:
                self._children.keep(queue, child)

    def _wanted(self, job: Job) -> bool:
        return job.watched() and job.has("claim") and not self._stopping.is_set()

    def _wait(self, job: Job, child: Child) -> Failure | None:
        deadline = time.monotonic() + self.settings.job_seconds
        while not child.pipe.poll(POLL_SECONDS):
            if not self._wanted(job):
                raise _Interrupted
            if time.monotonic() > deadline:
                return "out_of_time"
            if child.memory > self.settings.job_memory_mb * MEGABYTE:
                return "out_of_memory"
        return None
