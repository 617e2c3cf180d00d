"""The check of legibility finds what it is meant to, and no more."""

import pytest
from legible import assert_legible, illegible

LONG = "A line that is much too long for the room it has"
BOX = "width: 80px; white-space: nowrap"
SLANTED = "".join(f'<text transform="translate({x} 20) rotate(45)">Slanted name</text>' for x in (20, 50))
CLIP = '<clipPath id="c"><rect width="60" height="60"/></clipPath><g transform="translate(50 0)" clip-path="url(#c)">'
BAD = {
    f'<p id="a" style="{BOX}; overflow: hidden; text-overflow: ellipsis">{LONG}</p>': 'clipped by its box: "A line',
    f'<p id="a" class="card" style="{BOX}">{LONG}</p>': 'clipped by its card: "A line',
    f'<p id="a" style="{BOX}; margin-left: 300px">{LONG}</p>': 'clipped by the window: "A line',
    '<p id="a" style="position: fixed; bottom: -25px">Sunk</p>': 'clipped by the window: "Sunk" in #a',
    '<svg id="a"><text x="280" y="20">Hokkaido</text></svg>': 'clipped by its box: "Hokkaido" in #a',
    '<svg id="a"><text y="20">Tokyo</text><text x="20" y="24">Osaka</text></svg>': 'overlap: "Tokyo" in #a and "Osaka"',
    f'<svg id="a">{CLIP}<text x="30" y="20">Hokkaido</text></g></svg>': 'clipped by its plot: "Hokkaido" in #a',
    '<div id="a">Above<p style="margin-top: -14px">Below</p></div>': 'overlap: "Above" in #a and "Below"',
    '<div id="a" class="js-plotly-plot" style="width: 249px"></div>': "a plot of 249 px: #a",
}
GOOD = f"""<p style="{BOX}; overflow: auto">{LONG}</p><svg>{SLANTED}</svg><p hidden>{LONG * 9}</p>
<svg>{CLIP}<text y="20">Nara</text><text x="90" y="20">Out of range</text></g></svg>
<p style="position: fixed; top: 0; background: white">A menu</p><p style="margin-top: 2000px">Further down</p>"""


def test_each_fault_is_named_and_scrolling_is_none(chromium):
    with chromium.new_page(viewport={"width": 400, "height": 400}) as page:
        page.set_content(f"<!doctype html>{GOOD}")
        assert illegible(page) == []
        for html, fault in BAD.items():
            page.set_content(f"<!doctype html>{html}")
            with pytest.raises(AssertionError, match=fault):
                assert_legible(page)
