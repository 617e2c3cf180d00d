"""Files that a reader sees whole or not at all."""

import errno
import glob
import json
import os
import pickle
import secrets
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from pydantic import TypeAdapter

from .messages import say
from .notices import UserError

T = TypeVar("T")
BLOCK_BYTES = 4096
OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
LOCK_WAITS = (0.001, 0.004, 0.015, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5)  # seconds
_CONTENTS = TypeAdapter(list[tuple[int, int]])


def patiently(operation: Callable[..., T], *arguments: Any, **named: Any) -> T:
    """Windows refuses to replace or remove a file that is being read, and to read one that is being replaced."""
    for seconds in LOCK_WAITS if OPEN_FILES_ARE_LOCKED else ():
        with suppress(PermissionError):
            return operation(*arguments, **named)
        time.sleep(seconds)
    return operation(*arguments, **named)


def _beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.partial")


@contextmanager
def written_whole(path: Path, durable: bool = False) -> Iterator[BinaryIO]:
    """`durable` also waits for the disk, for what cannot be computed again."""
    partial = _beside(path)
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        patiently(partial.replace, path)
    finally:
        partial.unlink(missing_ok=True)


def write_together(contents: Mapping[Path, Iterable[bytes]]) -> None:
    """All the files or none. The earlier ones are moved aside first, which fails for one that Excel has open."""
    new, earlier = ({path: _beside(path) for path in contents} for _ in range(2))
    try:
        for path, chunks in contents.items():
            with new[path].open("wb") as file:
                file.writelines(chunks)
        with ExitStack() as undo:
            for path in filter(Path.exists, contents):
                try:
                    patiently(path.replace, earlier[path])
                except PermissionError:
                    raise UserError(say("storage.in_use", path=str(path))) from None
                undo.callback(patiently, earlier[path].replace, path)
            for path in contents:
                patiently(new[path].replace, path)
                undo.callback(patiently, path.unlink)
            undo.pop_all()
        for aside in earlier.values():
            patiently(aside.unlink, missing_ok=True)
    finally:
        for partial in new.values():
            partial.unlink(missing_ok=True)


def is_read_only(error: OSError) -> bool:
    """Whether writing is forbidden, so that making room would not help."""
    return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)


def matching(folder: Path, pattern: str) -> list[Path]:
    """Unlike `Path.glob` in Python 3.11, it does not fail on a folder that somebody removes meanwhile."""
    return [folder / name for name in glob.iglob(pattern, root_dir=folder, include_hidden=True)]  # noqa: PTH207


def age(path: Path) -> float:
    """Seconds since the file was last changed; infinite if there is none."""
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return float("inf")


def size_of(paths: Iterable[Path]) -> int:
    """The bytes that these files take, each counted once however many names it has."""
    sizes = {}
    for path in paths:
        with suppress(FileNotFoundError):
            stat = path.stat()
            sizes[stat.st_ino] = max(stat.st_size, BLOCK_BYTES)
    return sum(sizes.values())


def save(path: Path, value: Any) -> None:
    """For the server's own results, never for a file that a user sends or receives.

    Arrays are written apart from the pickle, so that neither saving nor loading copies them, and all under a checksum.
    """
    arrays: list[pickle.PickleBuffer] = []
    parts = [memoryview(pickle.dumps(value, 5, buffer_callback=arrays.append)), *(array.raw() for array in arrays)]
    with written_whole(path) as file:
        file.write(json.dumps([(part.nbytes, zlib.crc32(part)) for part in parts]).encode() + b"\n")
        file.writelines(parts)


def load(path: Path) -> Any:
    """What `save` wrote. Raises ValueError if the file is damaged."""
    with patiently(path.open, "rb") as file:
        parts = []
        for size, checksum in _CONTENTS.validate_json(file.readline()):
            parts.append(np.fromfile(file, np.uint8, size))
            if zlib.crc32(parts[-1].data) != checksum:
                raise ValueError("wrong checksum")
    return pickle.loads(parts[0].data, buffers=parts[1:])
