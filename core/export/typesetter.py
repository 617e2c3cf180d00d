"""A program: `typesetter.py pdf|svg FONT_FOLDER` turns the SVG on its input into that kind of file on its output.

Where no font has some characters, it writes those instead and fails. It imports nothing of Dimlens, to start fast.
"""

import base64
import io
import sys
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import typst
from fontTools.ttLib import TTFont

FAMILY = "Noto Sans JP"
FACES = {"400": "NotoSansJP-Regular.ttf", "700": "NotoSansJP-Bold.ttf"}
UNSEEN = ("Cc", "Cf", "Zl", "Zp")
PAGE = """
#set page(width: float(sys.inputs.width) * 1mm, height: float(sys.inputs.height) * 1mm, margin: 0pt)
#place(image(bytes(sys.inputs.svg), format: "svg", width: 100%, height: 100%))
"""


def _characters(root: ElementTree.Element) -> set[int]:
    return {
        ord(sign)
        for sign in "".join(root.itertext())
        if unicodedata.category(sign) not in UNSEEN and "VARIATION" not in unicodedata.name(sign, "")
    }


def _drawn_by(path: Path | str, index: int = 0) -> set[int]:
    font = TTFont(path, fontNumber=index, lazy=True)
    font.setGlyphOrder([".notdef"])  # working out the glyphs' names is most of the time
    return set(font.getBestCmap() or ())


def pdf(svg: bytes, folder: Path) -> bytes:
    """What the typeface lacks is set in one of this computer's fonts, which are only looked through then."""
    root = ElementTree.fromstring(svg)
    lacking = _characters(root) - _drawn_by(folder / FACES["400"])
    fonts = typst.Fonts(include_system_fonts=bool(lacking), include_embedded_fonts=False, font_paths=[folder])
    for font in fonts.fonts():
        if lacking and font.path and "lastresort" not in font.family.lower().replace(" ", ""):  # macOS's boxes
            lacking -= _drawn_by(font.path, font.index)
    if lacking:
        sys.stdout.buffer.write("".join(map(chr, sorted(lacking))).encode())
        sys.exit(1)
    inputs = {side: root.attrib[side].removesuffix("mm") for side in ("width", "height")} | {"svg": svg.decode()}
    return typst.compile(PAGE.encode(), font_paths=fonts, sys_inputs=inputs, format="pdf", pdf_tags=False)


def with_type(svg: bytes, folder: Path) -> bytes:
    """With the glyphs that it uses. A viewer takes any others from its own fonts."""
    from fontTools import subset

    characters, faces = _characters(ElementTree.fromstring(svg)), ""
    for weight, name in FACES.items():
        if weight == "700" and b"font-weight" not in svg:
            continue
        font, file = TTFont(folder / name, lazy=True), io.BytesIO()
        cutter = subset.Subsetter(subset.Options(layout_features=["kern", "liga", "ccmp", "mark"], hinting=False))
        cutter.populate(unicodes=characters)
        cutter.subset(font)
        font.flavor = "woff"
        font.save(file)
        source = f"url(data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()})"
        faces += f"@font-face {{ font-family: '{FAMILY}'; font-weight: {weight}; src: {source} }}"
    opening, _, rest = svg.partition(b">")
    return b"%b><style>%b</style>%b" % (opening, faces.encode(), rest)


if __name__ == "__main__":
    write = {"pdf": pdf, "svg": with_type}[sys.argv[1]]
    sys.stdout.buffer.write(write(sys.stdin.buffer.read(), Path(sys.argv[2])))
