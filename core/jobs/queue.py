"""Handing slow stages to huey, and telling a page how they are getting on."""

import multiprocessing
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from huey import SqliteHuey
from huey.consumer import Worker

from ..analysis import Pending
from ..messages import say
from ..notices import Notice
from ..settings import Settings
from . import child
from .board import Job, Request

POLL_SECONDS = 0.05
# Each child imports the main script again, so what that imports is loaded too. A missing module is skipped.
PRELOADED = ["dimlens.core.jobs.preload", "dimlens.cli", "gunicorn.app.wsgiapp"]


@dataclass(frozen=True)
class Status:
    started: bool = False
    fraction: float = 0.0
    failure: Notice | None = None


class Jobs:
    """A job is named after the result it computes, so identical requests share one. It runs while a page watches it."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.folder = settings, settings.data_dir / "jobs"
        self.folder.mkdir(parents=True, exist_ok=True)
        self._huey = SqliteHuey("dimlens", filename=str(settings.data_dir / "queue.db"), results=False)
        self._enqueue = self._huey.task(name="stage")(self._supervise)
        self._stopping = threading.Event()
        self._context: Any = multiprocessing.get_context("spawn")
        if "forkserver" in multiprocessing.get_all_start_methods():
            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload(PRELOADED)

    def _job(self, key: str) -> Job:
        return Job(self.folder / key.replace("/", "."))

    def watch(self, watcher: str, owner: str, wanted: Collection[Pending]) -> dict[str, Status]:
        """Makes `wanted` all that this page waits for: starts what is new, and lets go of the rest."""
        jobs = {pending.key: self._job(pending.key) for pending in wanted}
        for mark in self.folder.glob(f"*/watchers/{watcher}"):
            if (job := Job(mark.parents[1])) not in jobs.values():
                mark.unlink(missing_ok=True)
                if not job.watched() and (job.get("failure") or job.abandoned):
                    job.remove()
        return {pending.key: self._status(jobs[pending.key], pending, watcher, owner) for pending in wanted}

    def _status(self, job: Job, pending: Pending, watcher: str, owner: str) -> Status:
        if failure := job.get("failure"):
            return Status(failure=failure)
        if job.abandoned:
            job.remove()
        analysis = pending.analysis
        with suppress(FileNotFoundError):  # it has just ended; the next poll finds its result
            if job.create(Request(analysis.dataset, analysis.recipe, pending.stage, owner, pending.seconds), watcher):
                self._enqueue(job.folder.name)
        return Status(job.started, job.get("progress") or 0.0)

    def draft(self, key: str) -> Any:
        return self._job(key).get("draft")

    def start_workers(self) -> None:
        """Threads of this process that each supervise one child at a time."""
        for _ in range(self.settings.workers):
            threading.Thread(target=self._work, daemon=True).start()

    def stop_workers(self) -> None:
        self._stopping.set()

    def _work(self) -> None:
        self._context.Process(daemon=True).start()  # boots the forkserver before a user needs it
        worker = Worker(self._huey, self._stopping, POLL_SECONDS, max_delay=POLL_SECONDS, backoff=1)
        while not self._stopping.is_set():
            worker.loop()

    def _supervise(self, name: str) -> None:
        job = Job(self.folder / name)
        if not job.claim():
            return
        request = job.get("request")
        if request is None or not job.watched():
            job.remove()
            return
        process = self._context.Process(target=child.run, args=(job, request, self.settings), daemon=True)
        process.start()
        while process.is_alive() and job.watched() and not self._stopping.is_set():
            job.beat()
            process.join(POLL_SECONDS)
        if process.is_alive():
            process.kill()
            process.join()
        elif process.exitcode:
            job.put("failure", Notice(say("jobs.crashed")))
        if not job.get("failure"):
            job.remove()
