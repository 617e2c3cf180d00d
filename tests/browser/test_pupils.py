"""What a class sees of the widest charts, and what a finger does to the slider through time."""

import numpy as np
import pandas as pd
import pytest
from fingers import Fingers
from legible import assert_legible


@pytest.fixture
def towns(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)).round(2)).add_prefix("一人当たり所得")
    table.insert(0, "town", [f"町{number}" for number in range(50)])
    table.assign(year=np.tile(range(2001, 2006), 10)).to_csv(tmp_path / "towns.csv", index=False)
    return tmp_path / "towns.csv"


def edit(dashboard, edits):
    dashboard.page.evaluate("(edits) => dimlens.edit(edits)", edits)
    dashboard.settle()


def test_the_widest_charts_fit_a_phone_and_a_projector(visit, towns):
    dashboard = visit(size=(390, 844), has_touch=True, is_mobile=True)
    page, fingers = dashboard.page, Fingers(dashboard)
    dashboard.upload(towns)
    page.tap("#map-card .help > summary")
    page.wait_for_selector("#map-card .help .popover-body")
    words = dashboard.text("#map-card .help .popover-body")
    assert "Pinch to zoom" in words and "double-click" not in words
    page.tap("#map-card .help > summary")

    edit(dashboard, {"view.time": "column:year", "view.moment": "2001"})
    fingers.swipe(fingers.middle("#time-track input"), (0, -90))
    assert page.evaluate("dimlens.settled()")["view"]["moment"] == "2001"
    x, y = fingers.middle("#time-track input")
    fingers.trace([(x, y), (389, y)])
    dashboard.settle()
    assert page.evaluate("dimlens.settled()")["view"]["moment"] == "2005"

    edit(dashboard, {"recipe.cluster": {"method": "kmeans", "k": 5}})
    for tab, chart in (("clusters", "profile"), ("heat_map", "heat_map")):
        dashboard.click(f"#tab-{tab}")
        assert dashboard.graph(chart, "g.clientWidth") <= 390
        assert_legible(page, tab)

    page.set_viewport_size({"width": 1024, "height": 768})
    edit(dashboard, {"screen.projector": True})
    assert dashboard.graph("heat_map", "g.clientHeight") <= page.locator("#cards").bounding_box()["height"]
    edit(dashboard, {"recipe.cluster": {"method": "agglomerative"}, "screen.tab": "clusters"})
    assert page.locator("#dendrogram .x2tick").count() == 50
