"""Texts that may be as large as their file."""

import weakref
from tempfile import SpooledTemporaryFile
from threading import Lock

IN_MEMORY = 16 << 20  # bytes


class Shelf:
    """A list of texts that moves to disk as it grows. It is filled first, and then read from any thread."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._ends, self._reading = [0], Lock()
        weakref.finalize(self, self._file.close)

    def append(self, text: bytes) -> None:
        self._ends.append(self._ends[-1] + self._file.write(text))

    def __getitem__(self, at: int) -> bytes:
        with self._reading:
            self._file.seek(self._ends[at])
            return self._file.read(self._ends[at + 1] - self._ends[at])
