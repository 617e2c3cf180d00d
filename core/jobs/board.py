"""The record of each job, in a folder that web processes and workers share.

huey forgets a task once a worker takes it, so progress, heartbeat and who is waiting are kept here:

    request        what to compute              progress  the fraction done
    watchers/<id>  a page that waits for it     draft     the result so far
    claim          a worker has it; touched as its heartbeat
    failure        why there is no result
"""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..analysis import Stage
from ..dataset import Dataset
from ..files import load, save
from ..recipe import Recipe

WATCHER_SECONDS = 150  # a browser wakes a background tab only once a minute
HEARTBEAT_SECONDS = 10


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    recipe: Recipe
    stage: Stage[Any]
    owner: str
    seconds: float


def age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return float("inf")


@dataclass(frozen=True)
class Job:
    folder: Path

    def create(self, request: Request, watcher: str) -> bool:
        """Starts watching; true if the job is new."""
        (self.folder / "watchers").mkdir(parents=True, exist_ok=True)
        (self.folder / "watchers" / watcher).touch()
        if new := not (self.folder / "request").exists():
            save(self.folder / "request", request)
        return new

    def claim(self) -> bool:
        try:
            (self.folder / "claim").touch(exist_ok=False)
        except OSError:
            return False
        return True

    def watched(self) -> bool:
        return any(age(watcher) < WATCHER_SECONDS for watcher in self.folder.glob("watchers/*"))

    @property
    def started(self) -> bool:
        return (self.folder / "claim").exists()

    @property
    def abandoned(self) -> bool:
        """Its worker has died."""
        return HEARTBEAT_SECONDS < age(self.folder / "claim") < float("inf")

    def beat(self) -> None:
        with suppress(FileNotFoundError):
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
