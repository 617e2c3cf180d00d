"""Results by key: the recent ones in memory, the slow ones also on disk, where other processes find them."""

import dataclasses
import logging
import os
import shutil
import threading
import time
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from .files import load, matching, save
from .settings import MEGABYTE, Settings

log = logging.getLogger(__name__)
ABSENT: Any = object()
WEIGHED_AT_MOST = 250  # items of a list
MOST_IN_MEMORY = 2_000
# What one analysis is using stays even over the limit, or its stages would evict each other without end.
IN_USE_SECONDS = 3
IN_USE_ON_DISK_SECONDS = 60


class _Entry(NamedTuple):
    value: Any
    size: int
    used: float


class Cache:
    """A key is "<dataset id>/<name>", so that all that derives from a dataset can be dropped together."""

    def __init__(
        self,
        folder: Path | None = None,
        memory_bytes: float = float("inf"),
        disk_bytes: int = 0,
        reserve_bytes: int = 0,
    ) -> None:
        """Results give way when the disk has less than `reserve_bytes` free."""
        self.folder, self.memory_bytes = folder, memory_bytes
        self.disk_bytes, self.reserve_bytes = disk_bytes, reserve_bytes
        self._recent: OrderedDict[str, _Entry] = OrderedDict()
        self._held = 0
        self._guard = threading.Lock()
        self._computing: WeakValueDictionary[str, Any] = WeakValueDictionary()

    @classmethod
    def of(cls, settings: Settings) -> "Cache":
        sizes = (settings.memory_cache_mb, settings.disk_cache_mb, settings.reserve_mb)
        return cls(settings.data_dir / "cache", *(size * MEGABYTE for size in sizes))

    def lock(self, key: str) -> Any:
        """Held while a result is computed, so that simultaneous requests compute it once."""
        with self._guard:
            return self._computing.setdefault(key, threading.RLock())

    def get(self, key: str) -> Any:
        with self._guard:
            if entry := self._recent.pop(key, None):
                self._recent[key] = _Entry(entry.value, entry.size, time.monotonic())
                return entry.value
        if self.folder is None:
            return ABSENT
        path = self.folder / key
        try:
            value = load(path)
        except FileNotFoundError:
            return ABSENT
        except Exception:  # unpickling what another version wrote can raise anything
            log.warning("Dropping an unreadable cache entry")
            with suppress(OSError):
                path.unlink()
            return ABSENT
        with suppress(OSError):
            os.utime(path)
        self.remember(key, value)
        return value

    def remember(self, key: str, value: Any) -> None:
        entry = _Entry(value, _weight(value), time.monotonic())
        with self._guard:
            self._drop(key)
            self._recent[key] = entry
            self._held += entry.size
            while self._held > self.memory_bytes or len(self._recent) > MOST_IN_MEMORY:
                oldest = next(iter(self._recent))
                if oldest == key or entry.used - self._recent[oldest].used < IN_USE_SECONDS:
                    break
                self._drop(oldest)

    def _drop(self, key: str) -> None:
        if entry := self._recent.pop(key, None):
            self._held -= entry.size

    def store(self, key: str, value: Any) -> None:
        if self.folder is None:
            return
        path = self.folder / key
        path.parent.mkdir(parents=True, exist_ok=True)
        self.make_room(_weight(value))
        save(path, value)

    def make_room(self, size: int) -> None:
        """Evicts the least recently used results, so that `size` more bytes fit both the limit and the disk."""
        if self.folder is None or not self.folder.exists():
            return
        entries = []
        for path in matching(self.folder, "*/*"):
            with suppress(OSError):  # another process may be evicting too
                entries.append((path.stat(), path))
        over_limit = sum(stat.st_size for stat, _ in entries) - self.disk_bytes
        excess = size + max(over_limit, self.reserve_bytes - shutil.disk_usage(self.folder).free)
        for stat, path in sorted(entries, key=lambda entry: entry[0].st_mtime):
            if excess <= 0 or time.time() - stat.st_mtime < IN_USE_ON_DISK_SECONDS:
                break
            with suppress(OSError):
                path.unlink()
                excess -= stat.st_size

    def datasets(self) -> set[str]:
        """The ids of those that have results here."""
        on_disk = {folder.name for folder in self.folder.glob("*")} if self.folder else set()
        with self._guard:
            return on_disk | {key.partition("/")[0] for key in self._recent}

    def forget(self, dataset_id: str) -> None:
        with self._guard:
            for key in [key for key in self._recent if key.startswith(f"{dataset_id}/")]:
                self._drop(key)
        if self.folder is not None:
            shutil.rmtree(self.folder / dataset_id, ignore_errors=True)


def _weight(value: Any) -> int:
    """Roughly the bytes that a result holds."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if dataclasses.is_dataclass(value):
        return 1000 + sum(_weight(part) for part in vars(value).values() if not (part is None or type(part) is str))
    if isinstance(value, tuple | list):
        step = len(value) // WEIGHED_AT_MOST + 1  # a wide table has thousands of like columns
        return step * sum(map(_weight, value[step - 1 :: step]))
    return 50
