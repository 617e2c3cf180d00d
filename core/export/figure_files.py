"""The SVG that the editor has drawn, as a file that carries its own type. A browser sent it, so it is checked."""

import base64
import io
import logging
import re
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from PIL import Image

from ..base import UserError, say
from ..view.figure_edits import RANGES
from ..view.theme import FONT_FOLDER

log = logging.getLogger(__name__)

SVG = "http://www.w3.org/2000/svg"
MOST_ELEMENTS = 100_000
MOST_PIXELS = 40_000_000  # in all of its bitmaps
MOST_SECONDS = 30
# What charts are made of. None of these can run, fetch or repeat anything, and only an image's `href` names a file.
_ELEMENTS = "svg g defs clipPath linearGradient stop rect circle line path text tspan image"
_ALLOWED = {f"{{{SVG}}}{name}" for name in _ELEMENTS.split()}
_PNG = "data:image/png;base64,"
_OUTSIDE = re.compile(r"""url\((?!["']?#)|\\""", re.IGNORECASE)
_TYPESETTER = Path(__file__).with_name("typesetter.py")
_turns = threading.Semaphore(2)

ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def figure_file(text: str, kind: str) -> bytes:
    """`kind` is "pdf" or "svg". A process of its own does the work, since only that can be stopped when time is up."""
    try:
        drawing = _checked(text)
    except (ValueError, OSError, ElementTree.ParseError, Image.DecompressionBombError, RecursionError):
        raise UserError(say("figure.not_drawable")) from None
    with _turns, TemporaryDirectory() as empty:
        command = [sys.executable, "-P", str(_TYPESETTER), kind, str(FONT_FOLDER)]
        try:
            done = subprocess.run(command, input=drawing, capture_output=True, timeout=MOST_SECONDS, cwd=empty)
        except subprocess.TimeoutExpired:
            raise UserError(say("figure.too_slow", seconds=MOST_SECONDS)) from None
    if done.returncode and done.stdout:
        raise UserError(say("figure.no_glyphs", characters=" ".join(done.stdout.decode()[:12])))
    if done.returncode:
        log.warning("A figure could not be typeset: %s", done.stderr.decode(errors="replace")[-500:])
        raise UserError(say("figure.not_drawable"))
    return done.stdout


def _checked(text: str) -> bytes:
    if "<!" in text:  # which could declare entities
        raise ValueError
    root, pixels = ElementTree.fromstring(text), 0
    for count, element in enumerate(root.iter()):
        if element.tag not in _ALLOWED or count > MOST_ELEMENTS:
            raise ValueError
        for name, value in element.items():
            if name.endswith("href"):
                pixels += _pixels(value)
            elif name.lower().startswith("on") or _OUTSIDE.search(value):
                raise ValueError
    sides = [0 < float(root.get(side, "").removesuffix("mm")) <= RANGES[side][1] for side in ("width", "height")]
    if pixels > MOST_PIXELS or not all(sides):
        raise ValueError
    return ElementTree.tostring(root, "utf-8", xml_declaration=False)


def _pixels(address: str) -> int:
    if not address.startswith(_PNG):
        raise ValueError
    with Image.open(io.BytesIO(base64.b64decode(address.removeprefix(_PNG))), formats=["PNG"]) as image:
        return image.width * image.height
