"""Set Dimlens up if need be, and serve it. Arguments go to the `dimlens` command."""

import subprocess
import sys
from contextlib import suppress

from setup_environment import PROGRAMS, install, run

if install("requirements.txt"):
    print("Compiling the numerical code. This happens once too.", flush=True)
    run("python", "-c", "from dimlens.core.kernels.warm import warm_kernels; warm_kernels()")
    subprocess.Popen([str(PROGRAMS / "dimlens"), "warm"])  # UMAP takes minutes more, which the page need not wait for
with suppress(KeyboardInterrupt):
    sys.exit(subprocess.call([str(PROGRAMS / "dimlens"), *sys.argv[1:]]))
