"""Set Dimlens up if need be, and serve it. Arguments go to the `dimlens` command."""

import signal
import subprocess
import sys
from contextlib import suppress

from setup_environment import PROGRAMS, install, run

signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that `kill` leaves through the block below
with suppress(KeyboardInterrupt):
    if install("requirements.txt"):
        print("Compiling the numerical code, once: under a minute, or longer on a busy computer...", flush=True)
        run("dimlens", "warm")
    with subprocess.Popen([str(PROGRAMS / "dimlens"), *sys.argv[1:]]) as server:
        try:
            sys.exit(server.wait())
        finally:
            server.terminate()
