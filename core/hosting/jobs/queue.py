"""Queueing slow stages, fairly, and telling a page how they are getting on."""

import os
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakValueDictionary

from ...analysis import Pending
from ...base import Notice, say
from ...base.files import age, save
from ...base.settings import Settings
from ...dataset import Dataset
from .board import HEARTBEAT_SECONDS, WATCHER_SECONDS, Board, Job, QueueName, Request, writing_failure
from .compiling import NotCompiled
from .wakeups import Wakeups
from .workers import Workers

QUICK_SECONDS = 3.0  # the longest forecast that goes to the quick queue
RELOAD_SECONDS = 15  # for which a closed page's jobs go on
COLLECT_SECONDS = 2  # within which the pages that wait for a result have it


@dataclass(frozen=True)
class Status:
    phase: Literal["held", "queued", "compiling", "running", "failed"]  # held: behind the same user's other jobs
    fraction: float = 0.0
    place: int = 0  # in the queue, from 1
    failure: Notice | None = None


class Jobs:
    """A job is named after the result it computes, so identical requests share one. It runs while a page watches it."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.board = settings, Board(settings.data_dir / "jobs")
        self._pages = self.board.folder / ".pages"
        self._pages.mkdir(parents=True, exist_ok=True)
        self._wakeups = Wakeups(settings.redis_url)
        self._workers = Workers(settings, self.board, self._wakeups)
        self._guard = threading.Lock()
        self._turns: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def start_workers(self) -> None:
        if self.settings.workers:
            self._workers.start()

    def stop_workers(self) -> None:
        self._workers.stop()

    def watch(self, page: str, owner: str, wanted: Collection[Pending], asked: float = 0) -> dict[str, Status]:
        """Makes `wanted` all that this page waits for: starts what is new, and lets go of the rest.

        `asked` is when the page's request arrived. One that a later request has overtaken changes nothing.
        """
        watcher = f"{owner}.{page}"
        with self._guard:
            turn = self._turns.setdefault(owner, threading.RLock())
        with turn:
            if self._overtaken(watcher, asked or time.time()):
                return {pending.key: Status("queued", place=1) for pending in wanted}
            jobs = [self.board.job(pending.key) for pending in wanted]
            for job in self.board.jobs(f"watchers/{watcher}"):
                if job not in jobs:
                    job.unmark(f"watchers/{watcher}")
                    if not job.watched() and not job.running:
                        job.remove()
            return {pending.key: self._status(pending, watcher, owner) for pending in wanted}

    def _overtaken(self, watcher: str, asked: float) -> bool:
        latest = self._pages / watcher
        with suppress(OSError):
            if not latest.exists():
                latest.touch()
            elif asked < latest.stat().st_mtime < asked + WATCHER_SECONDS:
                return True
            os.utime(latest, (asked, asked))
        return False

    def _status(self, pending: Pending, watcher: str, owner: str) -> Status:
        if isinstance(pending, NotCompiled):
            return Status("compiling")
        try:
            return self._advance(self.board.job(pending.key), pending, watcher, owner)
        except FileNotFoundError:  # it was removed just now; the next poll starts it again
            return Status("running")
        except OSError as error:
            return self._failed(writing_failure(error))

    def _advance(self, job: Job, pending: Pending, watcher: str, owner: str) -> Status:
        # To a newcomer, a failure is worth another try. A result that is asked for again has left the cache.
        if (job.failure and not job.has(f"watchers/{watcher}")) or COLLECT_SECONDS < job.age("done") < float("inf"):
            job.remove()
        job.watch(watcher)
        if job.abandoned:
            if job.mark("retried"):
                job.unmark("claim")
            elif job.age("retried") > HEARTBEAT_SECONDS:
                job.mark("failed.crashed")
        if failure := job.failure:
            return self._failed(failure)
        if job.has("claim"):
            return Status("compiling") if job.has("compiling") else Status("running", job.get("progress") or 0.0)
        if not job.has("request"):
            analysis = pending.analysis
            save(job.folder / "request", Request(analysis.dataset, analysis.recipe, pending.stage, pending.key))
        status = self._queue(job, pending.seconds, owner)
        if not self.board.has_worker and job.age("request") > HEARTBEAT_SECONDS:
            return self._failed("no_worker")
        return status

    def _queue(self, job: Job, seconds: float, owner: str) -> Status:
        queue: QueueName = "quick" if seconds <= QUICK_SECONDS else "slow"
        ticket = f"queued.{queue}"
        if not job.has(ticket):
            live = [other for other in self.board.jobs(ticket) if not (other.ended or other.abandoned)]
            # Fits are counted apart, so that the map never waits for what explains it.
            own = [other for other in live if other.watched(owner) and other.is_fit == job.is_fit]
            if len(own) >= self.settings.jobs_per_user:
                return Status("held")
            if job.enqueue(queue, seconds):
                self._wakeups.send(queue)
        waiting = self.board.waiting(queue)
        ahead = waiting[: waiting.index(job)] if job in waiting else []  # a worker may have claimed it just now
        return Status("queued", place=1 + sum(other.watched() for other in ahead))

    def _failed(self, why: str) -> Status:
        message = say(f"jobs.{why}", seconds=self.settings.job_seconds, megabytes=self.settings.job_memory_mb)
        return Status("failed", failure=Notice(message))

    def draft(self, key: str) -> Any:
        return self.board.job(key).get("draft")

    def leave(self, page: str, owner: str) -> None:
        """The page is closing. Its jobs go on just long enough for a reload to take them up."""
        mark, then = f"watchers/{owner}.{page}", time.time() - WATCHER_SECONDS + RELOAD_SECONDS
        self._overtaken(f"{owner}.{page}", time.time())
        for job in self.board.jobs(mark):
            with suppress(OSError):
                os.utime(job.folder / mark, (then, then))

    def forget(self, dataset: Dataset) -> None:
        """Ends the jobs that read this file. Whoever waits for one with a copy of their own starts it again."""
        for job in self.board.jobs():
            if (request := job.get("request")) and dataset.content in [one.content for one in request.dataset.files()]:
                job.remove()

    def sweep(self) -> None:
        for job in self.board.jobs():
            if not job.watched() and not job.running and age(job.folder) > HEARTBEAT_SECONDS:
                job.remove()
        for latest in self._pages.glob("*"):
            if age(latest) > WATCHER_SECONDS:
                latest.unlink(missing_ok=True)
