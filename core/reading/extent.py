"""How far a sheet's cells reach, measured before it is loaded: the loader fills the whole rectangle."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from ..messages import say
from ..notices import UserError
from ..settings import Limits
from .files import CHUNK
from .grid import HEAD_ROWS
from .limits import check_size

SPARSE_AREA = 5_000_000
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*?\s)??r=["']([A-Z]+)(\d+)["'][^>]*+(?<!/)>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")


def check_extent(rows: int, columns: int, filled: int, sheet: str, limits: Limits) -> None:
    if rows * columns > max(SPARSE_AREA, 50 * filled):
        raise UserError(say("reading.far_cell", sheet=sheet, row=rows, column=columns), "reading.sheet")
    check_size(rows - HEAD_ROWS, columns, limits, "reading.sheet")


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """An XML part in pieces that end between tags."""
    rest = b""
    with archive.open(name) as part:
        while chunk := part.read(CHUNK):
            whole, bracket, rest = (rest[-CHUNK:] + chunk).rpartition(b">")
            yield whole + bracket


def xlsx_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's file within the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    return {
        sheet.get("name", ""): posixpath.normpath(targets[value])[1:]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in targets
    }


def xlsx_has_cells(archive: zipfile.ZipFile, part: str) -> bool:
    return any(re.search(rb"<(\w+:)?(v|is)>", piece) for piece in _pieces(archive, part))


def check_xlsx(archive: zipfile.ZipFile, part: str, sheet: str, limits: Limits) -> None:
    rows = columns = filled = 0
    for piece in _pieces(archive, part):
        if cells := _XLSX_CELL.findall(piece):
            letters, numbers = zip(*cells, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *map(_column_number, set(letters)))
            filled += len(cells)
            if rows * columns > limits.max_cells:
                break
    check_extent(rows, columns, filled, sheet, limits)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def check_ods(archive: zipfile.ZipFile, limits: Limits) -> None:
    """Every sheet, because they are all loaded at once."""
    sheet = ""
    row = column = rows = columns = filled = height = 0
    for piece in _pieces(archive, "content.xml"):
        for tag, attributes in _ODS_TAG.findall(piece):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                check_extent(rows, columns, filled, sheet, limits)
                sheet = name[1].decode(errors="replace") if (name := re.search(rb':name="([^"]*)', attributes)) else ""
                row = rows = columns = filled = 0
            elif tag == b"table-row":
                row, height, column = row + repeats, repeats, 0
            else:
                column += repeats
                if b"value-type" in attributes:
                    rows, columns, filled = row, max(columns, column), filled + repeats * height
    check_extent(rows, columns, filled, sheet, limits)
