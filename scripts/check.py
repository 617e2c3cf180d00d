"""Set up what the tests need, then run ruff, mypy and pytest. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setup_environment import PROGRAMS, ROOT, install, run

DEBIAN_PACKAGES = {
    "chromium": "chromium",
    "firefox-esr/firefox": "firefox-esr",
    "redis-server": "redis-server",
    "nginx": "nginx-light",
}


def install_programs() -> None:
    os.environ["PATH"] += f"{os.pathsep}/usr/sbin"  # nginx is there, and only root has it on the path
    lacking = [
        package for program, package in DEBIAN_PACKAGES.items() if not any(map(shutil.which, program.split("/")))
    ]
    if not lacking:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"The tests need these programs on the PATH: {', '.join(DEBIAN_PACKAGES)}.")
    apt = [*([] if os.geteuid() == 0 else ["sudo"]), "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--yes", *lacking, "fonts-noto-cjk"], check=True, stdout=subprocess.DEVNULL)


install_programs()
install("requirements-test.txt")
warming = subprocess.Popen([str(PROGRAMS / "dimlens"), "warm"])
run("ruff", "check")
run("ruff", "format", "--check")
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "dimlens").symlink_to(ROOT)  # mypy knows a package by its folder's name
    run("mypy", "--package", "dimlens", env=os.environ | {"MYPYPATH": folder})
run("lint-imports", "--no-cache", "--no-logo")
if warming.wait():
    sys.exit("The numerical code does not compile.")
run("pytest", "--quiet", "--numprocesses", "2", "--dist", "loadfile", *sys.argv[1:])
