"""Set up what the tests need, then run ruff, mypy and pytest. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setup_environment import ROOT, install, run

DEBIAN_PACKAGES = {
    "chromium-headless-shell/chromium/google-chrome": "chromium-headless-shell",
    "firefox-esr/firefox": "firefox-esr",
    "redis-server": "redis-server",
    "nginx": "nginx-light",
}
FONTS = ["fonts-dejavu-core", "fonts-liberation", "fonts-noto-cjk"]


def install_programs() -> None:
    lacking = [
        package for program, package in DEBIAN_PACKAGES.items() if not any(map(shutil.which, program.split("/")))
    ]
    if not lacking:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"The tests need these programs on the PATH: {', '.join(DEBIAN_PACKAGES)}.")
    apt = [*([] if os.geteuid() == 0 else ["sudo"]), "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=True)
    wanted = ["--no-install-recommends", *lacking, *FONTS]  # the browsers recommend half a desktop
    subprocess.run([*apt, "install", "--yes", *wanted], check=True, stdout=subprocess.DEVNULL)


def lint() -> None:
    run("ruff", "check")
    run("ruff", "format", "--check")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "dimlens").symlink_to(ROOT)  # mypy knows a package by its folder's name
        run("mypy", "--package", "dimlens", env=os.environ | {"MYPYPATH": folder})
    run("lint-imports", "--no-cache", "--no-logo")


os.environ["PATH"] += f"{os.pathsep}/usr/sbin"  # nginx is there, and only root has it on the path
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that the tests start compiles the source anew
# An idle thread of BLAS or OpenMP would spin, on a core that another worker needs.
os.environ |= {"OPENBLAS_THREAD_TIMEOUT": "4", "OMP_WAIT_POLICY": "passive"}
with ThreadPoolExecutor() as meanwhile:
    programs = meanwhile.submit(install_programs)
    install("requirements-test.txt", "--no-compile")  # most modules are never imported
    compiling = meanwhile.submit(run, "dimlens", "warm")
    lint()
    programs.result()
    compiling.result()
# Three workers for two cores, since a browser test often waits. tests/conftest.py orders the files.
run("pytest", "--quiet", "--numprocesses", "3", "--dist", "loadfile", "--no-loadscope-reorder", *sys.argv[1:])
