"""What run.py and check.py share: a virtual environment in the checkout, made and filled when it needs to be."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def run(program: str, *arguments: str, **options) -> None:
    """Runs a program of the environment, and stops if it fails."""
    if code := subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT, **options):
        sys.exit(code)


def install(requirements: str) -> bool:
    """True if there was anything to do."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version
        sys.exit("Dimlens needs Python 3.11 or later.")
    lists = [ROOT / name for name in ("pyproject.toml", "requirements.txt", requirements)]
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in lists)).hexdigest()
    done = ENVIRONMENT / f"{requirements}.installed"
    if done.exists() and done.read_text() == wanted:
        return False
    print("Installing 1 GB of libraries, once: about a minute, or several on a slow connection...", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--quiet", "--requirement", requirements)
    done.write_text(wanted)
    return True
