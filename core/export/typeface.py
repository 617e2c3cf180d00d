"""The bundled typeface for a file that stands alone, with no more of it than the file's text needs."""

import base64
import io
from collections.abc import Iterator

from ..view.theme import FONT_FOLDER

WEIGHTS = {"Regular": "400", "Bold": "600 700"}
LAST_LATIN = 0x245F  # as in assets/typeface.css


def font_faces(text: str) -> Iterator[dict[str, str]]:
    """The weight, range and data address of each. The Latin part is small and ready cut, so it is given whole."""
    others = {code for code in map(ord, set(text)) if code > LAST_LATIN}
    for name, weight in WEIGHTS.items():
        parts = {f"U+20-{LAST_LATIN:X}": (FONT_FOLDER / f"NotoSansJP-{name}-latin.woff2").read_bytes()}
        if others:
            parts[f"U+{LAST_LATIN + 1:X}-10FFFF"] = _cut(f"NotoSansJP-{name}.ttf", others)
        for codes, content in parts.items():
            yield {"weight": weight, "range": codes, "source": f"data:;base64,{base64.b64encode(content).decode()}"}


def _cut(name: str, codes: set[int]) -> bytes:
    from fontTools import subset

    options, file = subset.Options(hinting=False, layout_features=[]), io.BytesIO()
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "BASE", "vhea", "vmtx"]  # slow to read, and of no use here
    with subset.load_font(FONT_FOLDER / name, options, dontLoadGlyphNames=True) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=codes)
        subsetter.subset(font)
        subset.save_font(font, file, options)
    return file.getvalue()
