"""Bytes to UTF-8, a chunk at a time."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

import chardet
import numpy as np

from ..messages import say
from ..notices import Fix, UserError
from .files import CHUNK

CODE_PAGES = ("cp932", "euc_jis_2004", "cp1252", "cp1251", "gb18030", "cp949")
CANDIDATES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "ascii", *CODE_PAGES)
EVIDENCE = 1 << 16
_CELL_ENDS = bytes.maketrans(b'\0\t\r\n;"', b",,,,,,")
REPLACEMENT = "\ufffd".encode()


def line_ends(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    feeds = codes == 10
    lone_returns = np.count_nonzero((codes[:-1] == 13) & ~feeds[1:]) + data.endswith(b"\r") if b"\r" in data else 0
    return int(np.count_nonzero(feeds) + lone_returns)


class Decoded:
    """A stream of text as UTF-8, with its encoding and an upper bound on its lines."""

    def __init__(self, stream: IO[bytes], encoding: str | None) -> None:
        self.stream = stream
        self.garbled = False  # some bytes were not text in this encoding
        self.lines = 1
        start = stream.read(EVIDENCE)
        stream.seek(0)
        telling = b""
        while chunk := stream.read(CHUNK) + stream.readline(CHUNK):
            self.lines += line_ends(chunk)
            if len(telling) < EVIDENCE and not chunk.isascii():
                # Only cells beyond ASCII tell encodings apart. They may come late, and digits around them mislead.
                telling += b"".join(
                    cell + b" " for cell in chunk.translate(_CELL_ENDS).split(b",") if not cell.isascii()
                )
        wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or start.count(0) > len(start) / 4
        self.encoding = _known(encoding) if encoding else _detect(start if wide else telling)
        # Orléans is also valid Shift_JIS and Cyrillic, though those seldom stand within Latin words.
        within_words = len(re.findall(rb"(?<![\x80-\xff])[\xc0-\xff][a-z]{2}", telling[:EVIDENCE]))
        self.maybe_western = not encoding and self.encoding in CODE_PAGES and self.encoding != "cp1252"
        self.maybe_western &= 2 * within_words > sum(byte > 127 for byte in telling[:EVIDENCE])
        if self.encoding.startswith("utf-16"):
            self.lines = 1 + sum(map(line_ends, self.chunks()))

    def chunks(self) -> Iterator[bytes]:
        self.stream.seek(0)
        decoder = codecs.getincrementaldecoder(self.encoding)(errors="replace")
        keeps_ascii = not self.encoding.startswith(("utf-16", "utf-32", "iso2022"))
        while (chunk := self.stream.read(CHUNK)) or decoder.getstate()[0]:
            if not (chunk and keeps_ascii and chunk.isascii() and not decoder.getstate()[0]):
                try:
                    text = decoder.decode(chunk, final=not chunk)
                except UnicodeError as error:  # UTF-16 without its byte-order mark
                    raise _wrong_encoding(self.encoding) from error
                if not chunk:
                    decoder.reset()
                self.garbled |= "\ufffd" in text and REPLACEMENT not in chunk
                chunk = text.replace("\ufeff", "").encode(errors="replace")
            # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
            yield chunk.replace(b"\0", b"").removesuffix(b"\x1a")


def _detect(evidence: bytes) -> str:
    found = chardet.detect(evidence, max_bytes=len(evidence) or 1, include_encodings=CANDIDATES, compat_names=False)
    if found["encoding"] is None:
        raise UserError(say("reading.not_a_table"))
    name = codecs.lookup(found["encoding"]).name
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)  # unlike a look-up, this turns away codecs that are not for text
        codecs.getincrementaldecoder(encoding)(errors="replace").decode(b"")
    except (LookupError, ValueError) as error:
        raise _wrong_encoding(encoding) from error
    return codecs.lookup(encoding).name


def _wrong_encoding(encoding: str) -> UserError:
    fix = Fix(say("reading.fix.automatic"), {"reading.encoding": None})
    return UserError(say("reading.wrong_encoding", encoding=encoding), "reading.encoding", [fix])
