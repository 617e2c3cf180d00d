"""What run.py and check.py share: a virtual environment in the checkout, made and filled when it needs to be."""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
# Where every pin of requirements.txt has a wheel.
OLDEST, NEWEST = (3, 11), (3, 14)
SYSTEMS = "64-bit Windows, macOS 12 or later on Apple silicon, and Linux with glibc 2.28 or later on x86-64 or ARM64"


def unsupported() -> str:
    """Why the libraries cannot be installed for this Python, and the way out; empty if they can."""
    wanted = "Install Python {}.{} from python.org, and run this script with it.".format(*NEWEST)
    if not OLDEST <= sys.version_info[:2] <= NEWEST:
        return "Dimlens needs Python {}.{} to {}.{}, and this is {}.{}. {}".format(
            *OLDEST, *NEWEST, *sys.version_info[:2], wanted
        )
    if sysconfig.get_config_var("Py_GIL_DISABLED") or platform.python_implementation() != "CPython":
        return f"Dimlens needs the standard build of Python, not a free-threaded one or PyPy. {wanted}"
    system, processor = platform.system(), platform.machine()
    if system == "Windows":
        build = sysconfig.get_platform()  # Python's own: Windows on ARM also runs the x64 build
        if build != "win-amd64":
            return f"Dimlens has no libraries for {build}. Use python.org's Windows installer (64-bit), also on ARM."
    elif system == "Darwin":
        if processor != "arm64":
            return (
                "Dimlens has no libraries for an Intel Mac; use it on a server there, through the browser. "
                "If this Mac has Apple silicon, its Python runs under Rosetta: install one from python.org."
            )
    elif system != "Linux" or processor not in ("x86_64", "aarch64") or sys.maxsize < 2**32:
        return f"Dimlens has no libraries for {system} on {processor}, or for a 32-bit Python. It runs on {SYSTEMS}."
    return ""


def run(program: str, *arguments: str, **options) -> None:
    """Runs a program of the environment, and stops if it fails."""
    if code := subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT, **options):
        sys.exit(code)


def install(requirements: str, *pip_options: str) -> bool:
    """True if there was anything to do."""
    lists = [ROOT / name for name in ("pyproject.toml", "requirements.txt", requirements)]
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in lists)).hexdigest()
    done = ENVIRONMENT / f"{requirements}.installed"
    if done.exists() and done.read_text(encoding="ascii") == wanted:
        return False
    if reason := unsupported():
        sys.exit(reason)
    print("Installing 1 GB of libraries, once: about a minute, or several on a slow connection...", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    # Wheels only: compiling a library would take an hour, and tools that few have.
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
    if subprocess.call([*pip, *pip_options, "--requirement", requirements], cwd=ROOT):
        sys.exit(f"The libraries were not installed. Check the connection, and the system: they exist for {SYSTEMS}.")
    done.write_text(wanted, encoding="ascii")
    return True
