"""Files as chunks."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

CHUNK_BYTES = 1 << 20


def spooled(write: Callable[[IO[bytes]], object]) -> Iterator[bytes]:
    """For a writer that needs a whole file. Nothing is written until the first chunk is asked for."""
    with tempfile.TemporaryFile() as file:
        write(file)
        file.seek(0)
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")
