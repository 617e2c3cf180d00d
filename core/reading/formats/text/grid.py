"""Delimited text as a grid."""

import io
import re
import string
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa

from ....base import Fix, Ints, Notice, UserError, say
from ....base.reading_options import Reading
from ....base.settings import Limits
from ...cells.raw import Collector, collectors
from ...layout.grid import HEAD_ROWS, Body
from ...layout.unread import count_data
from ...limits import CHUNK, check_size, fits
from ..genes import GEO_NOTE, known_separator
from .blocks import Block, BlockParser
from .decoding import Decoded
from .dialect import find_dialect
from .quoting import last_row_end, outside_quotes, whole_rows
from .shelf import Shelf

THREADS = min(pa.cpu_count(), 4)
LONGEST_LINE = 32 * CHUNK
LONGEST_QUOTED_ROW = 512 * CHUNK
HEAD_BYTES = CHUNK // 2
BLOCK_BYTES_A_COLUMN = 6_000  # with less, the time goes to Python, column by column
BULK_CELLS = 100_000
UNWRITTEN_CELLS = 20_000_000
_BARE = (string.ascii_letters + string.digits + ".+-/#?,").encode()
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a\x1c\x1d]")
_MARKUP = re.compile(r'\s*(<[?!]|<(html|table|head|meta|body)\b|\[?\s*\{\s*"|\{\\rtf|MIME-Version)', re.IGNORECASE)


class TextGrid:
    def __init__(self, stream: IO[bytes], reading: Reading, limits: Limits) -> None:
        if reading.separator is not None and not re.fullmatch(r"[\t\x1f !#-/:-@\[-`{-~]", reading.separator):
            fix = Fix(say("reading.fix.automatic"), {"reading.separator": None})
            raise UserError(say("reading.wrong_separator"), "reading.separator", [fix])
        self.limits, self.todays_rules = limits, reading.todays_rules
        self.text = Decoded(stream, reading.encoding)
        self._read_head(reading, self.text.quoting.valid)
        if self._valid and not self.dialect.valid:  # the quotes suit another separator
            self._read_head(reading, valid=False)

    def _read_head(self, reading: Reading, valid: bool) -> None:
        self._valid, quoting = valid, self.text.quoting
        self._lines = quoting.rows if valid else quoting.lines  # no fewer than the rows
        lines = self._first_lines(reading.header_row or 0, past_notes=reading.todays_rules)
        start = "".join(lines[:50])[:10_000]
        if not lines:
            raise UserError(say("reading.empty"))
        # A binary file may go on in bytes that pass for letters, but hardly starts with them.
        if any(len(_CONTROL.findall(part)) > max(2, len(part) / 50) for part in (start[:100], start)):
            raise UserError(say("reading.not_a_table"))
        if _MARKUP.match(start):
            raise UserError(say("reading.markup"))
        check_size(0, _rough_width(lines) // 4, self.limits)  # before any line is split
        separator = reading.separator or (known_separator(lines) if reading.todays_rules else None)
        self.dialect = find_dialect(lines, separator, quoting)
        records = list(self.dialect.records(lines))
        self.head = [row for row, _ in records]
        self._offsets = np.cumsum([0, *(len(line.encode()) for line in lines)])[[0, *(end for _, end in records)]]
        self._rows_per_line = len(records) / len(lines)

    def _first_lines(self, skipped: int, past_notes: bool) -> list[str]:
        """Enough lines to find the header in, fewer where they are long. Under valid quoting, each is a row."""
        lines: list[str] = []
        size = 0
        for block in self._blocks(0, CHUNK // 4):
            text = io.StringIO(block.decode(), newline="")
            for line in whole_rows(text) if self._valid else text:
                lines.append(line)
                size += len(line)
                if past_notes and size < LONGEST_LINE and GEO_NOTE.match(line):
                    skipped += 1
                if len(lines) - skipped >= (HEAD_ROWS if size < HEAD_BYTES else 12 if size < LONGEST_LINE else 1):
                    return lines
        return lines

    def _blocks(self, offset: int, size: int) -> Iterator[bytes]:
        """The text from `offset` on, in blocks of whole rows."""
        waiting: list[bytes] = []
        wanted = size
        for chunk in self.text.chunks():
            waiting.append(chunk[offset:])
            offset = max(0, offset - len(chunk))
            if sum(map(len, waiting)) >= wanted:
                data = b"".join(waiting)
                cut = last_row_end(data, self._valid)
                if len(data) - cut > (LONGEST_QUOTED_ROW if self._valid else LONGEST_LINE):
                    raise UserError(say("reading.line_too_long"))
                waiting = [data[cut:]]
                wanted = max(size, len(waiting[0]) * 5 // 4)  # or a long row would be joined anew for each chunk
                if cut:
                    yield data[:cut]
        if rest := b"".join(waiting):
            yield rest

    def body(self, start: int, width: int, stop: int | None) -> Body:
        lines = self._lines - start
        most = lines if stop is None else min(lines, stop - start)
        if not self.text.quoting.quotes:  # every line is a row, though the last may be notes
            check_size(most - HEAD_ROWS, width, self.limits)
        # A written cell takes a byte at least. Short rows are filled up, at a cost that the file's size does not bound.
        if lines * self._rows_per_line * width > max(UNWRITTEN_CELLS, 4 * self.text.size):
            raise UserError(say("reading.short_rows", columns=width), "reading.header_row")
        bulk = lines * width > BULK_CELLS
        parser = BlockParser(self.dialect, width, self.head[start:], bulk)
        if not fits(most, width, self.limits):
            self._check_rows(parser, start, most)
        # A slab is taken whole, even where few of its rows are read.
        columns = collectors(lines, width + 1, list(parser.plain) if fits(lines, width, self.limits) else [])
        misfits: list[int] = []
        marked: list[int] = []
        cut_short, even = False, True
        blocks = self._parsed(parser, start)
        for block in blocks:
            misfits.extend(columns[0].size + row for row in block.misfits)
            marked.extend(columns[0].size + row for row in block.marked if self.todays_rules)
            for column, cells in zip(columns, block.columns, strict=True):
                column.add(cells)
            cut_short, even = block.cut_short, even and block.even
            if stop is not None and columns[0].size >= stop - start:
                cut_short &= columns[0].size == stop - start
                break
        beyond = sum(count_data(block.columns) for block in blocks)
        notices = []
        if self.text.garbled:
            notices.append(Notice(say("reading.garbled"), "reading.encoding", warning=True))
        if cut_short:
            row = start + columns[0].size
            fix = Fix(say("reading.fix.end_at", row=str(row - 1)), {"reading.last_row": row - 1})
            notices.append(Notice(say("reading.cut_short", row=str(row)), "reading.last_row", [fix], warning=True))
        finished = [column.finish() for column in columns]
        pa.default_memory_pool().release_unused()  # or the blocks would stay in memory beside the columns
        abridged = set(parser.plain) if bulk else None
        even &= stop is None
        return Body(finished, np.array(misfits, int), parser.evidence, notices, beyond, abridged, even, marked)

    def texts(self, start: int, width: int, rows: Ints, places: Sequence[int]) -> list[pa.Array]:
        """Some rows and columns of `body`, each cell as it is written."""
        columns = [Collector(self._lines) for _ in places]
        for block in self._parsed(BlockParser(self.dialect, width, [], bulk=False), start):
            for column, place in zip(columns, places, strict=True):
                column.add(block.columns[place])
            if columns[0].size > rows[-1]:
                break
        kept = slice(len(rows)) if rows[-1] == len(rows) - 1 else rows
        texts = [column.finish()[kept].written() for column in columns]
        pa.default_memory_pool().release_unused()  # or the blocks would stay in memory beside their joined copy
        return texts

    def stretches(self, start: int, width: int, count: int, spans: Sequence[range]) -> list[Shelf] | None:
        """For each span of columns, its text in each of the first `count` rows of `body`, with commas between cells.

        None unless those rows are a line each, with `width` cells, and need no quotes in the spans.
        """
        if self.dialect.runs or self._lines != self.text.quoting.lines:
            return None
        separator, found = self.dialect.separator.encode(), [Shelf() for _ in spans]
        lines = (line for data in self._blocks(int(self._offsets[start]), 2 * CHUNK) for line in data.splitlines())
        for line in islice(lines, count):
            ends = np.flatnonzero(np.frombuffer(separator + line + separator, np.uint8) == separator[0])
            if len(ends) != width + 1:
                return None
            for texts, span in zip(found, spans, strict=True):
                text = line[ends[span.start] : ends[span.stop] - 1]
                if separator != b",":
                    text = text.replace(b",", b'"').replace(separator, b",")  # a comma of its own needs quotes
                if text.translate(None, _BARE):
                    return None
                texts.append(text)
        return found

    def _check_rows(self, parser: BlockParser, start: int, most: int) -> None:
        """Counts up to `most` rows without keeping any, so that a table over the limits is never held."""
        rows = data = 0
        for block in self._parsed(parser, start):
            columns = [cells[: most - rows] for cells in block.columns]
            rows, data = rows + len(columns[0]), data + count_data(columns)
            check_size(max(data, rows - HEAD_ROWS), parser.width, self.limits)
            if rows == most:
                return

    def _parsed(self, parser: BlockParser, start: int) -> Iterator[Block]:
        """The blocks from row `start` in order, with only a few in memory at a time."""
        offset, size = int(self._offsets[start]), max(2 * CHUNK, BLOCK_BYTES_A_COLUMN * parser.width)
        with ThreadPoolExecutor(THREADS) as pool:
            running: deque[Future[Block]] = deque()
            for data in self._blocks(offset, min(size, LONGEST_LINE)):
                running.append(pool.submit(parser.parse, data))
                if len(running) > THREADS:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


def _rough_width(lines: list[str]) -> int:
    """A sign that the longest line has as often as the first is the separator, and the others are within cells."""
    first, longest = outside_quotes(lines[0]), outside_quotes(max(lines, key=len))
    counts = {sign: longest.count(sign) for sign in "\t;,"}
    return max([count for sign, count in counts.items() if 0 < count == first.count(sign)] or counts.values())
