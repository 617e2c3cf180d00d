"""The report as Chromium draws and prints it."""

import re

import numpy as np
import pandas as pd
import pytest

from dimlens.core.export.report import report


@pytest.fixture
def opened(chromium, tmp_path):
    with chromium.new_context(offline=True) as context:

        def open_report(scene):
            (path := tmp_path / "report.html").write_text(report(scene), encoding="utf-8")
            page = context.new_page()
            page.goto(path.as_uri())
            page.wait_for_selector("html[data-drawn]")
            return page

        yield open_report


def test_six_segments_and_a_3d_map_print_on_one_page(opened, scene_for):
    recipe = {"reduce": {"components": 3}, "cluster": {"method": "kmeans", "k": 6}}
    view = {"three_d": True, "figures": {"scree": {"title": "寄与率 <b>", "width": 85}}}
    page = opened(scene_for("penguins", recipe, view=view, screen={"language": "ja"}))
    edited = page.locator("main .chart > svg").last  # after the heat map
    assert edited.get_attribute("width") == "85mm" and "寄与率 <b>" in edited.text_content()
    page.emulate_media(media="print")
    assert page.locator("#summary .traits li:visible").count() == page.locator("main .traits li").count()
    assert page.locator("#summary .flat").is_visible() and page.locator("#summary .flat .point").count() >= 342
    page.locator("main").evaluate("rest => rest.remove()")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_many_factors_are_all_described_and_fit_the_paper(opened, scene_for):
    random = np.random.default_rng(0)
    items = np.repeat(random.normal(size=(300, 20)), 3, axis=1) + random.normal(0, 0.6, (300, 60))
    page = opened(scene_for(pd.DataFrame(items).add_prefix("q"), {"reduce": {"method": "factor", "components": 20}}))
    assert page.locator("main dt").count() == 20
    edges = page.locator("main h2, main table").evaluate_all("all => all.map(e => e.getBoundingClientRect().right)")
    assert max(edges) <= edges[0] + 1
