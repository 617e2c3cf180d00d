"""Manners for the server's child processes."""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from ..logs import keep_values_out_of_logs


def become_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, whose end ends this process
    keep_values_out_of_logs()
    with suppress(OSError):  # where jobs together pass a container's memory, Linux is to end one of them first
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def lower_priority() -> None:
    """So that requests go first. Threads that start later inherit it."""
    process = psutil.Process()
    process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else max(process.nice(), 10))
