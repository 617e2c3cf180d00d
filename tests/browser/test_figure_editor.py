"""A figure made one's own, by hand."""

import numpy as np
import orjson
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from dimlens.core.export.figures import figure_spec
from dimlens.core.pipeline import embedding

expect.set_options(timeout=30_000)


def test_a_biplot_is_edited_refused_undone_and_saved(dashboard):
    page, preview = dashboard.page, dashboard.page.locator("#figure-preview svg")

    def enter(name, value):
        page.fill(f"#figure-{name}", value)
        page.press(f"#figure-{name}", "Enter")

    def beside(name):
        return page.locator(f".figure-setting:has(#figure-{name}) [role=alert]")

    def stored(condition):
        page.wait_for_function(f"(edits => {condition})(dimlens.state().view?.figures?.map ?? {{}})")

    dashboard.click("#edit-figure")
    page.fill("#figure-title", "体格 <b>&")
    enter("width", "８５")
    stored("edits.width === 85 && edits.title === '体格 <b>&'")
    expect(preview).to_contain_text("体格 <b>&")
    assert preview.bounding_box()["width"] == pytest.approx(85 / 25.4 * 96, abs=0.1)

    for section in ("groups", "axes"):
        page.click(f"#figure-section-{section} summary")
    enter("width", "0")
    expect(beside("width")).to_contain_text("30–600 mm")
    enter("xaxis-from", "9")
    expect(beside("xaxis-from")).to_contain_text("must be below")
    page.click("#save-pdf")
    expect(page.locator("#figure-status")).to_contain_text("marked setting")
    stored("edits.width === 85 && !edits.limits")
    enter("width", "85")
    enter("xaxis-from", "")

    enter("entry-0", "<i>P. adeliae")
    page.click("[aria-label='Move down: Adelie']")
    expect(preview.locator(".legendtext")).to_have_text(["Chinstrap", "<i>P. adeliae", "Gentoo"])
    page.click("#figure-undo")
    expect(preview.locator(".legendtext")).to_have_text(["<i>P. adeliae", "Chinstrap", "Gentoo"])

    dashboard.settle()
    label = preview.locator("[data-label]", has_text="bill_depth_mm")
    before = label.bounding_box()
    page.mouse.move(before["x"] + 9, before["y"] + 5)
    page.mouse.down()
    page.mouse.move(before["x"] + 29, before["y"] + 105)
    page.mouse.up()
    stored("edits.moved")
    dashboard.settle()
    dashboard.press("#figure-preview .scatterlayer .point", 0)
    expect(preview.locator("[data-row]")).to_have_text(["#1"])
    assert label.bounding_box()["y"] - before["y"] == pytest.approx(100, abs=1)

    with page.expect_download() as download:
        page.click("#save-png")
    image = Image.open(download.value.path())
    assert (image.width, round(image.info["dpi"][0])) == (1004, 300)

    enter("xaxis-from", "2")
    enter("xaxis-to", "3")
    expect(preview.locator(".xtick").last).to_have_text("3")

    # Another component is another axis, and other points.
    enter("text-0", "Size")
    expect(preview.locator(".xtitle")).to_have_text("Size")
    name = {"text": "Bulk", "looks_like": {"flipper_length_mm": 1, "body_mass_g": 0.9, "bill_length_mm": 0.8}}
    page.evaluate("name => dimlens.edit({'recipe.component_names': [name]})", name)
    dashboard.settle()
    assert "Bulk" in dashboard.text("#map")
    expect(preview.locator(".xtitle")).to_have_text("Size")
    page.evaluate("dimlens.edit({'view.x': 2, 'view.y': 1})")
    expect(preview.locator(".xtitle")).to_have_text("PC2 (19.3%)")
    expect(preview.locator(".xtick").first).to_contain_text("−")


# Draws a figure as the editor would, and gives the value of the expression READ.
DRAWN = """async ([spec, edits]) => {
  const drawn = await dimlens.drawFigure(spec, edits), svg = document.body.appendChild(drawn.svg);
  const all = (selector) => [...svg.querySelectorAll(selector)];
  try { return READ } finally { svg.remove() }
}"""


def test_keys_are_true_and_whole_and_lost_names_are_told(dashboard, scene_for):
    def drawn(scene, chart, read, **edits):
        spec = orjson.loads(orjson.dumps(figure_spec(scene, chart), option=orjson.OPT_SERIALIZE_NUMPY))
        return dashboard.page.evaluate(DRAWN.replace("READ", read), [spec, edits])

    rows = np.arange(60)
    frame = pd.DataFrame({"u": rows / 7, "v": rows % 7 / 3, "w": rows % 4 / 3, "land": [f"L{j % 18}" for j in rows]})
    frame["name"] = [f"row {j}" for j in rows]
    widths = "(selector) => all(selector).map((node) => node.getBoundingClientRect().width)"
    sizes = f'["[class*=stamped] .point", ".shapelayer path"].map({widths})'
    fills = 'all("[class*=stamped] .point").map((node) => getComputedStyle(node)).map((s) => s.fill + s.fillOpacity)'
    bubbles = scene_for(frame, view={"colour": "column:u", "size": "column:u"})
    (points, key), colours = drawn(bubbles, "map", f"[{sizes}, {fills}]", point_size=30)
    assert len(points) == 60 and max(points) == pytest.approx(30 * 96 / 72, abs=0.1)
    assert (min(points), max(points)) == pytest.approx((min(key), max(key)), abs=0.1)
    assert (colours[0], colours[-1]) == ("rgb(253, 231, 37)0.7", "rgb(68, 1, 84)0.7")

    lands = scene_for(frame, view={"colour": "column:land"})
    read = '[drawn.crowded, all("[class^=legend] .traces").length]'
    assert drawn(lands, "map", read, width=254, height=110) == [False, 18]

    tree = scene_for(frame, {"cluster": {"method": "agglomerative", "k": 2}})
    read = '[drawn.edits.height, drawn.lost, all("[class*=tick] text").map((node) => node.textContent)]'
    assert drawn(tree, "dendrogram", read)[:2] == [230, []]
    _, lost, written = drawn(tree, "dendrogram", read, height=50)
    assert lost and sorted(lost + [text for text in written if "row" in text]) == sorted(frame["name"])

    cells = drawn(tree, "heat_map", 'all(".hm rect").map((node) => node.height.baseVal.value)', width=180, height=70)
    assert len(cells) == 60 * 3 and 0 < min(cells) < 4  # every row, however thin

    read = "[drawn.ranges.xaxis, drawn.offers.limits[0].key]"
    (low, high), key = drawn(lands, "map", read)
    scores = lands[embedding].scores[:, 0]
    for typed, limits in enumerate(([low - 2, None], [None, high + 2])):
        ends = drawn(lands, "map", read, limits={key: limits})[0]
        assert ends[0] <= scores.min() and scores.max() <= ends[1], "widening one end must crop no row"
        assert ends[typed] == pytest.approx(limits[typed])

    captioned = 'all("text").some((node) => node.textContent.includes("outside the axes"))'
    assert drawn(lands, "map", captioned, caption=True, limits={key: [0, high]})
    assert not drawn(lands, "map", captioned, caption=True)
