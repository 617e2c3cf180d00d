"""Set Dimlens up if need be, and serve it. Arguments go to the `dimlens` command."""

import subprocess
import sys
from contextlib import suppress

from setup_environment import PROGRAMS, install, run

if install("requirements.txt"):
    print("Compiling the numerical code, once: about 20 seconds, or longer on a busy computer...", flush=True)
    run("python", "-c", "from dimlens.core.kernels.warm import warm_kernels; warm_kernels()")
    print(
        "Starting. UMAP goes on compiling in the background for a few minutes; the other methods are ready.", flush=True
    )
    subprocess.Popen([str(PROGRAMS / "dimlens"), "warm"])
with suppress(KeyboardInterrupt):
    sys.exit(subprocess.call([str(PROGRAMS / "dimlens"), *sys.argv[1:]]))
