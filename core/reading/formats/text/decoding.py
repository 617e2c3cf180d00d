"""Bytes to UTF-8, a chunk at a time."""

import codecs
from collections.abc import Iterator
from itertools import islice
from typing import IO

import chardet

from ....base import Fix, UserError, say
from ...limits import CHUNK
from .quoting import Quoting

CODECS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp932", "euc_jis_2004", "cp1252", "cp1251", "gb18030", "cp949")
SAMPLE_CELLS = 5_000
_CELL_ENDS = bytes.maketrans(b'\0\t\r\n;"', b",,,,,,")


class Decoded:
    """A stream of text as UTF-8, with its encoding, its size and its quoting."""

    def __init__(self, stream: IO[bytes], encoding: str | None) -> None:
        self.stream = stream
        self.size = 0
        replaced = False
        self.quoting = Quoting()
        encoding = encoding or detect(_sample(stream))
        try:
            "a".encode(encoding)  # unlike a look-up, this turns away codecs that are not for text
            self.encoding = codecs.lookup(encoding).name
            for chunk in self.chunks():
                self.size += len(chunk)
                self.quoting.add(chunk)
                replaced |= not chunk.isascii() and "\ufffd".encode() in chunk
        except (LookupError, ValueError) as error:
            fix = Fix(say("reading.fix.automatic"), {"reading.encoding": None})
            raise UserError(say("reading.wrong_encoding", encoding=encoding), "reading.encoding", [fix]) from error
        self.garbled = replaced and not self._is_valid()  # scraped text may hold the replacement character itself

    def _texts(self, errors: str) -> Iterator[str]:
        self.stream.seek(0)
        return codecs.iterdecode(iter(lambda: self.stream.read(CHUNK), b""), self.encoding, errors)

    def _is_valid(self) -> bool:
        try:
            return all(self._texts("strict"))
        except UnicodeError:
            return False

    def chunks(self) -> Iterator[bytes]:
        """Without byte-order marks, NUL padding and DOS's end-of-file mark."""
        for text in self._texts("replace"):
            yield text.replace("\ufeff", "").encode(errors="replace").replace(b"\0", b"").removesuffix(b"\x1a")


def _sample(stream: IO[bytes]) -> bytes:
    """The cells beyond ASCII, once each: they may come late, and digits or a word that is repeated mislead.

    UTF-16 cannot be cut into cells.
    """
    start = stream.read(4096)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or start.count(0) > len(start) / 4:
        return start
    stream.seek(0)
    chunks = (chunk for chunk in iter(lambda: stream.read(CHUNK) + stream.readline(CHUNK), b"") if not chunk.isascii())
    cells = (cell for chunk in chunks for cell in chunk.translate(_CELL_ENDS).split(b",") if not cell.isascii())
    return b"".join(cell + b" " for cell in dict.fromkeys(islice(cells, SAMPLE_CELLS)))


def detect(sample: bytes, otherwise: str | None = None) -> str:
    name = chardet.detect(sample, include_encodings={*CODECS, "utf-8-sig"}, compat_names=False)["encoding"]
    name = name or otherwise
    if name is None:
        raise UserError(say("reading.not_a_table"))
    return "utf-8" if name == "utf-8-sig" else name
