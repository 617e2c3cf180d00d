"""Where numba keeps the kernels in the Docker image, which names this in NUMBA_CACHE_LOCATOR_CLASSES.

numba reads a cache only where it could write one, and the image may be read-only. So the kernels that were built with
it are copied to the data folder. On another processor numba passes them over and adds its own, which stay there.
"""

import hashlib
import os
import secrets
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from llvmlite import binding
from numba.core.caching import InTreeCacheLocator

from ..base.settings import Settings

KERNELS = Path(__file__).parent


class Locator(InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return str(_folder())


@cache
def _folder() -> Path:
    with suppress(OSError):
        return _copy_in(Settings().data_dir / "compiled")
    return _copy_in(Path(tempfile.gettempdir()) / "dimlens-compiled")  # the data folder is full or read-only


def _copy_in(parent: Path) -> Path:
    folder = parent / _edition()
    if not folder.exists():
        partial = parent / f".{secrets.token_hex(8)}.partial"
        try:
            shutil.copytree(KERNELS / "__pycache__", partial, ignore=shutil.ignore_patterns("*.pyc"))
            with suppress(OSError):  # another process was quicker
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    with tempfile.TemporaryFile(dir=folder) as trial:
        os.write(trial.fileno(), b"room")
    return folder


def _edition() -> str:
    """numba notices neither a change to a kernel that another inlines, nor two machines writing the same file."""
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    sources = b"".join(path.read_bytes() for path in sorted(KERNELS.glob("*.py")))
    return hashlib.sha256(processor.encode() + sources).hexdigest()[:16]
