"""Imported once by the process that jobs are forked from, so that each starts with the kernels loaded."""

import gc
import signal
from contextlib import suppress

import sklearn.mixture  # noqa: F401  (each job of Auto would spend most of a second on it)

from . import child
from .compiling import NotCompiled, cached_code_only
from .warm import warm

signal.signal(signal.SIGINT, signal.SIG_IGN)  # the forkserver does this too, but only once it has loaded

# It never compiles, since every job would wait for that, even one that needs no kernel.
with suppress(NotCompiled), cached_code_only():
    warm()
    child.preloaded = True

gc.freeze()  # or this process outlives the server by seconds, searching the libraries for garbage
