"""Set Dimlens up if need be, and serve it. Arguments go to the `dimlens` command."""

import subprocess
import sys
from contextlib import suppress

from setup_environment import PROGRAMS, install

install("requirements.txt")
with suppress(KeyboardInterrupt):
    sys.exit(subprocess.call([str(PROGRAMS / "dimlens"), *sys.argv[1:]]))
