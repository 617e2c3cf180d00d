"""A container's limits and its read-only image, simulated by files."""

import os
import subprocess
import sys
from unittest.mock import Mock

import psutil
import pytest

from dimlens.core.base import machine
from dimlens.core.base.settings import MEGABYTE, Settings, web_processes
from dimlens.core.kernels import image_cache

V2, V1 = "memory.max", "memory/memory.limit_in_bytes"


@pytest.mark.parametrize(
    ("file", "limit", "cores", "sizes"),
    [
        (V2, 1_000 * MEGABYTE, 8, (1, 1, 500, 125)),
        (V1, 2_000 * MEGABYTE, 8, (1, 2, 1_000, 250)),
        (V2, 8_000 * MEGABYTE, 1, (1, 2, 4_000, 700)),
        (V2, "max", 2, (2, 3, 32_000, 700)),
        (V1, 9223372036854771712, 8, (2, 3, 32_000, 700)),
    ],
)
def test_the_defaults_follow_the_containers_limits(tmp_path, monkeypatch, file, limit, cores, sizes):
    (tmp_path / "memory").mkdir()
    (tmp_path / file).write_text(f"{limit}\n", encoding="ascii")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: Mock(total=64_000 * MEGABYTE))
    monkeypatch.setattr("joblib.cpu_count", lambda: cores)
    monkeypatch.setattr("dimlens.core.base.settings.cores", machine.cores.__wrapped__)
    settings = Settings()
    assert (web_processes(), settings.workers, settings.job_memory_mb, settings.memory_cache_mb) == sizes


@pytest.mark.skipif(not machine.CGROUP.exists() or machine.cores() < 2, reason="needs Linux and two cores")
def test_a_quota_of_one_core_leaves_each_library_one_thread():
    program = """
from dimlens.core.base.machine import limit_library_threads
limit_library_threads()
import pyarrow, scipy.linalg, threadpoolctl
print({pyarrow.cpu_count(), *(library["num_threads"] for library in threadpoolctl.threadpool_info())})
"""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    environment["LOKY_MAX_CPU_COUNT"] = "1"  # to joblib, the same as a quota
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip() == "{1}"


@pytest.fixture
def image(tmp_path, monkeypatch):
    (tmp_path / "kernels/__pycache__").mkdir(parents=True)
    (tmp_path / "kernels/__pycache__/kernel.nbi").write_bytes(b"built")
    monkeypatch.setattr(image_cache, "KERNELS", tmp_path / "kernels")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("DIMLENS_DATA_DIR", str(tmp_path / "data"))
    return image_cache._folder.__wrapped__


def test_what_is_compiled_later_lasts_until_the_processor_or_a_kernel_changes(image, tmp_path, monkeypatch):
    first = image()
    assert first.parent == tmp_path / "data/compiled" and (first / "kernel.nbi").read_bytes() == b"built"
    (first / "kernel.nbi").write_bytes(b"compiled here")
    assert (image() / "kernel.nbi").read_bytes() == b"compiled here"
    monkeypatch.setattr(image_cache.binding, "get_host_cpu_name", lambda: "another")
    second = image()
    (tmp_path / "kernels/kernel.py").write_bytes(b"changed")
    assert len({first, second, image()}) == 3


def test_the_kernels_load_though_the_data_folder_cannot_be_written(image, tmp_path):
    (tmp_path / "data").touch()
    assert (image() / "kernel.nbi").read_bytes() == b"built"
