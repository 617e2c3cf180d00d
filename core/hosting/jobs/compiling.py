"""Filling a cold numba cache: in one process at a time, and never in one that answers requests."""

import multiprocessing
import socket
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...analysis import Pending
from .processes import become_child
from .warm import warm

FIRST_PAGE_SECONDS = 1.5
LOCK_SECONDS = 3600  # longer than any compilation


class NotCompiled(Pending):
    """A kernel is not in numba's cache yet. The page waits for it as for a slow stage, but there is no job."""

    def __init__(self) -> None:
        pass

    def __repr__(self) -> str:
        return self.key

    @property
    def key(self) -> str:
        return "compiling"


@contextmanager
def cached_code_only() -> Iterator[None]:
    """In every thread, numba raises NotCompiled where it would have compiled."""
    from numba.core import event

    class Refusal(event.Listener):
        def on_start(self, _: Any) -> None:
            raise NotCompiled

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Refusal()):
        yield


def compile_in_turn(warm: Callable[[], None], data_dir: Path) -> None:
    """Waits while another process of this machine runs `warm`, and then finds its work in the cache."""
    # SQLite's is the one file lock that every system has, and it ends with its holder.
    path = data_dir / f".{warm.__name__}.{socket.gethostname()}.lock"
    with closing(sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)) as lock:
        lock.execute("pragma journal_mode=off")
        lock.execute("begin exclusive")
        warm()


def compile_elsewhere(warm: Callable[[], None], data_dir: Path) -> None:
    process = multiprocessing.get_context("spawn").Process(target=_compile, args=(warm, data_dir), daemon=True)
    process.start()
    process.join()


def _compile(warm: Callable[[], None], data_dir: Path) -> None:
    become_child()
    compile_in_turn(warm, data_dir)


def load_in_background(data_dir: Path) -> None:
    """Loads the kernels into this process. If the cache is cold, another fills it first."""

    def load() -> None:
        with cached_code_only():
            time.sleep(FIRST_PAGE_SECONDS)  # loading holds the interpreter, and the first page needs no kernel
            with suppress(NotCompiled):
                warm()
                return
            compile_elsewhere(warm, data_dir)
        warm()

    threading.Thread(target=load, name="warm", daemon=True).start()
