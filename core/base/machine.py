"""The cores and memory that this process may use. In a container those are its limits, not the host's."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")
MEMORY_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")  # in versions 2 and 1 of cgroups


@cache
def cores() -> int:
    if not CGROUP.exists():  # joblib loads NumPy, which on macOS must wait until gunicorn has forked
        return os.cpu_count() or 1
    from joblib import cpu_count  # which heeds the affinity and both versions' quotas

    return int(cpu_count())


def memory_bytes() -> int:
    limits = [psutil.virtual_memory().total]
    for name in MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # no limit is spelt "max"
            limits.append(int((CGROUP / name).read_bytes()))
    return min(limits)


def limit_library_threads() -> None:
    """BLAS and Arrow ignore a quota: they would start a thread for each of the host's cores, and spend it spinning.

    For Dimlens's own programs, before any work. In a user's Python, the threads are the user's to set.
    """
    # An idle OpenBLAS thread spins for 2 to this power cycles. The default takes a core from other work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # read as NumPy loads, which `cores` makes it do
    if cores() >= (os.cpu_count() or 1):
        return
    from threadpoolctl import ThreadpoolController

    os.environ.setdefault("OMP_NUM_THREADS", str(cores()))  # read by all that start later, here or in a child
    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(library.num_threads, cores()))
