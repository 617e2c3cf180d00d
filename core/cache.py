"""Results by key: the recent ones in memory, the slow ones also on disk, where other processes find them."""

import dataclasses
import logging
import shutil
import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from .files import load, save
from .settings import MEGABYTE, Settings

log = logging.getLogger(__name__)
ABSENT: Any = object()


class Cache:
    """A key is "<dataset id>/<name>", so that all that derives from a dataset can be dropped together."""

    def __init__(self, folder: Path | None = None, memory_bytes: float = float("inf"), disk_bytes: int = 0) -> None:
        self.folder, self.memory_bytes, self.disk_bytes = folder, memory_bytes, disk_bytes
        self._recent: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._held = 0
        self._guard = threading.Lock()
        self._computing: WeakValueDictionary[str, Any] = WeakValueDictionary()

    @classmethod
    def of(cls, settings: Settings) -> "Cache":
        return cls(settings.data_dir / "cache", settings.memory_cache_mb * MEGABYTE, settings.disk_cache_mb * MEGABYTE)

    def lock(self, key: str) -> Any:
        """Held while a result is computed, so that simultaneous requests compute it once."""
        with self._guard:
            return self._computing.setdefault(key, threading.RLock())

    def get(self, key: str) -> Any:
        with self._guard:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key][0]
        if self.folder is None or not (path := self.folder / key).exists():
            return ABSENT
        try:
            value = load(path)
            path.touch()
        except Exception:  # unpickling damaged bytes can raise anything
            log.warning("Dropping an unreadable cache entry")
            with suppress(OSError):
                path.unlink()
            return ABSENT
        self.remember(key, value)
        return value

    def remember(self, key: str, value: Any) -> None:
        size = _weight(value)
        with self._guard:
            self._held += size - self._recent.pop(key, (None, 0))[1]
            self._recent[key] = (value, size)
            while self._held > self.memory_bytes and len(self._recent) > 1:
                self._held -= self._recent.popitem(last=False)[1][1]

    def store(self, key: str, value: Any) -> None:
        if self.folder is None:
            return
        path = self.folder / key
        path.parent.mkdir(parents=True, exist_ok=True)
        save(path, value)
        self._trim_disk(keep=path)

    def forget(self, dataset_id: str) -> None:
        with self._guard:
            for key in [key for key in self._recent if key.startswith(f"{dataset_id}/")]:
                self._held -= self._recent.pop(key)[1]
        if self.folder is not None:
            shutil.rmtree(self.folder / dataset_id, ignore_errors=True)

    def _trim_disk(self, keep: Path) -> None:
        assert self.folder is not None
        with suppress(OSError):  # another process may be trimming too
            entries = [(path.stat(), path) for path in self.folder.glob("*/*")]
            excess = sum(stat.st_size for stat, _ in entries) - self.disk_bytes
            for stat, path in sorted(entries, key=lambda entry: entry[0].st_mtime):
                if excess > 0 and path != keep:
                    path.unlink()
                    excess -= stat.st_size


def _weight(value: Any) -> int:
    """Roughly the bytes that a result holds."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if dataclasses.is_dataclass(value):
        return 1000 + sum(map(_weight, vars(value).values()))
    if isinstance(value, tuple | list):
        return sum(map(_weight, value))
    return 50
