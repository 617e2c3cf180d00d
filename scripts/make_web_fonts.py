"""Cuts the page's small font files out of the whole fonts in assets/fonts. Needs `pip install fonttools brotli`."""

from pathlib import Path

from fontTools import subset

FONTS = Path(__file__).parents[1] / "assets" / "fonts"
# As in assets/typeface.css. The three kanji are the language button's, which an English page shows too.
LATIN = {*range(0x20, 0x2460), *map(ord, "日本語")}
# What Japanese Windows can encode. Rarer characters are left to the system's fonts.
JAPANESE = {code for code in range(0x2460, 0x10000) if chr(code).encode("cp932", "ignore")} | {0x301C}

for weight in ("Regular", "Bold"):
    for part, characters in {"latin": LATIN, "japanese": JAPANESE}.items():
        options = subset.Options(flavor="woff2", hinting=False, layout_features=["kern", "ccmp", "mark"])
        font = subset.load_font(FONTS / f"NotoSansJP-{weight}.ttf", options)
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=characters)
        subsetter.subset(font)
        subset.save_font(font, FONTS / f"NotoSansJP-{weight}-{part}.woff2", options)
