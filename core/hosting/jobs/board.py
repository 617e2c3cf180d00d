"""The record of each job, in a folder that web processes and workers share.

It is the queue too: a worker claims the job that would have ended first, had each started when it was queued. So a
short job passes long ones, but none waits for ever.

    request                  what to compute            progress     the fraction done
    watchers/<owner>.<page>  a page that waits for it   draft        the result so far
    queued.<queue>           dated with that end        compiling    it waits for the compiler
    claim                    its worker's heartbeat     retried      a worker has died on it
    done                     its result is in the cache failed.<why> there is none

All but three are empty, so that they can be written on a full disk.
"""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...analysis import Stage
from ...base.files import age, is_read_only, load, matching, patiently, save
from ...dataset import Dataset
from ...pipeline import fitted
from ...recipe import Recipe

WATCHER_SECONDS = 150  # a browser wakes a background tab only once a minute
HEARTBEAT_SECONDS = 10  # of silence, after which a worker counts as dead

QueueName = Literal["quick", "slow"]  # each has workers of its own, so a quick job never waits for a slow one
Failure = Literal["crashed", "out_of_memory", "out_of_time", "cannot_write", "read_only", "other_version"]


def writing_failure(error: OSError) -> Failure:
    return "read_only" if is_read_only(error) else "cannot_write"


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    recipe: Recipe
    stage: Stage[Any]
    key: str


@dataclass(frozen=True)
class Job:
    folder: Path

    def mark(self, name: str) -> bool:
        """True for the one caller that made the mark."""
        try:
            (self.folder / name).touch(exist_ok=False)
        except OSError:
            return False
        return True

    def enqueue(self, queue: QueueName, seconds: float) -> bool:
        """True for the one caller that did. `seconds` is the job's forecast."""
        if first := self.mark(ticket := f"queued.{queue}"):
            with suppress(OSError):
                os.utime(self.folder / ticket, (time.time() + seconds,) * 2)
        return first

    def unmark(self, name: str) -> None:
        patiently((self.folder / name).unlink, missing_ok=True)

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def age(self, name: str) -> float:
        return age(self.folder / name)

    def watch(self, watcher: str) -> None:
        (self.folder / "watchers").mkdir(parents=True, exist_ok=True)
        (self.folder / "watchers" / watcher).touch()

    def watched(self, owner: str = "*") -> bool:
        return any(age(mark) < WATCHER_SECONDS for mark in matching(self.folder, f"watchers/{owner}.*"))

    @property
    def is_fit(self) -> bool:
        return f".{fitted.name}-" in self.folder.name

    @property
    def running(self) -> bool:
        return self.age("claim") <= HEARTBEAT_SECONDS and not self.ended

    @property
    def ended(self) -> bool:
        return self.has("done") or self.failure is not None

    @property
    def abandoned(self) -> bool:
        """Its worker has died."""
        return HEARTBEAT_SECONDS < self.age("claim") < float("inf") and not self.ended

    @property
    def failure(self) -> str | None:
        return next((mark.suffix[1:] for mark in matching(self.folder, "failed.*")), None)

    def beat(self) -> None:
        with suppress(OSError):
            os.utime(self.folder / "claim")

    def put(self, part: str, value: Any) -> None:
        with suppress(OSError):  # the job was removed meanwhile, or a reader holds the file on Windows
            save(self.folder / part, value)

    def get(self, part: str) -> Any:
        with suppress(OSError, ValueError):
            return load(self.folder / part)
        return None

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass(frozen=True)
class Board:
    folder: Path

    def job(self, key: str) -> Job:
        datasets, _, result = key.partition("/")  # hashed, since Windows allows a path only 260 characters
        return Job(self.folder / f"{hashlib.sha256(datasets.encode()).hexdigest()[:24]}.{result}")

    def jobs(self, with_mark: str = "") -> list[Job]:
        return [job for job in map(Job, matching(self.folder, "[!.]*")) if job.has(with_mark)]

    def waiting(self, queue: QueueName) -> list[Job]:
        """The jobs that no worker has claimed, the next first."""
        ticket = f"queued.{queue}"
        return sorted((job for job in self.jobs(ticket) if not job.has("claim")), key=lambda job: -job.age(ticket))

    def note_worker(self) -> None:
        with suppress(OSError):
            (self.folder / ".worker").touch()

    @property
    def has_worker(self) -> bool:
        return age(self.folder / ".worker") <= HEARTBEAT_SECONDS
