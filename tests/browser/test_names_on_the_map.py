"""A teacher can show where any row is, however crowded the map."""

import numpy as np
import pandas as pd
import pytest
from legible import assert_legible

WIDTH = "dimlens.plotly.area(g).width"
PLACES = """Object.fromEntries([...g.querySelectorAll(".placed-labels text")]
  .map((text) => [text.textContent, [text.getAttribute("x"), text.getAttribute("y")]]))"""


@pytest.fixture
def prefectures(visit, tmp_path):
    """Counts that go with size, so that most rows crowd at one end and one lies far out."""
    random = np.random.default_rng(1)
    sizes = np.r_[14, 9, 9, 7.5, 7, 6, 5.5, 5, 5, 3.6, random.uniform(0.5, 2.8, 37)]
    table = pd.DataFrame(sizes[:, None] * random.lognormal(0, 0.2, (47, 20))).add_prefix("x")
    table.insert(
        0, "都道府県", [f"{first}{second}県" for first in "青岩宮秋山福栃" for second in "森手城田形島木"][:47]
    )
    table.to_csv(tmp_path / "prefectures.csv", index=False)
    dashboard = visit("?lang=ja", (1024, 768))
    dashboard.upload(tmp_path / "prefectures.csv")
    dashboard.click("#projector")
    return dashboard


def test_every_row_is_named_and_can_be_magnified_and_found(prefectures):
    page, width, places = prefectures.page, prefectures.graph("map", WIDTH), prefectures.graph("map", PLACES)
    assert len(places) == 47 and width > 540
    assert not page.is_visible("#map .hidden-names")
    assert_legible(page)

    prefectures.click("#projector")
    leaders = prefectures.graph("map", '[...g.querySelectorAll(".placed-labels line")].map((l) => l.getTotalLength())')
    assert sum(length > 40 for length in leaders) <= 6, "at a desk, fewer names and no thicket"
    assert "青森県" in prefectures.labels("map") and page.is_visible("#map .hidden-names")
    prefectures.click("#projector")
    places = prefectures.graph("map", PLACES)

    prefectures.type("find", "福島県")
    assert prefectures.graph("map", PLACES) == places, "finding one moves none"
    assert page.locator("#map .placed-labels circle").count() == 1
    prefectures.click("#map .magnify")
    assert "福島県" in (close := prefectures.labels("map")) and "青森県" not in close
    prefectures.click("#map .show-all")
    assert len(prefectures.labels("map")) == 47
    prefectures.click("#map .magnify")
    prefectures.type("find", "青森県")
    assert "青森県" in prefectures.labels("map")

    prefectures.click("#unfold")
    assert page.is_visible("#steps") and prefectures.graph("map", WIDTH) == pytest.approx(width, abs=10)
    page.evaluate("dimlens.edit({'recipe.cluster': {method: 'kmeans', k: 7}, selection: null})")
    prefectures.click("#unfold")
    prefectures.click("#pin")
    page.wait_for_function(
        f"""() => {{
      const [pinned, current] = [...document.querySelectorAll("#pictures .js-plotly-plot")].map((g) => {WIDTH});
      return Math.abs(pinned - current) < 10 }}""",
        timeout=5000,
    )
    prefectures.settle()
    assert prefectures.text("#map .hidden-names") == f"名前{47 - len(prefectures.labels('map'))}件が非表示"
    assert_legible(page)


def test_names_that_would_hide_the_cloud_give_way_to_the_legend_unless_asked_for(dashboard, tmp_path):
    cloud = np.random.default_rng(0).normal(size=(600, 2))
    cloud[:4] = [[-20, 0], [20, 0], [0, 20], [0, -20]]
    pd.DataFrame(cloud, columns=["a", "b"]).to_csv(tmp_path / "cloud.csv", index=False)
    dashboard.upload(tmp_path / "cloud.csv")
    dashboard.click("#clusterers", "k-means")
    dashboard.type("recipe.cluster.k", 8)
    dashboard.page.evaluate("dimlens.act({name: 'name_cluster', number: 1, value: 'Full price buyers'})")
    dashboard.settle()
    assert "Full price buyers" in dashboard.page.locator("#map .legend").text_content()
    assert "Full price buyers" not in dashboard.labels("map")
    dashboard.page.evaluate("dimlens.edit({'view.group_names': true})")
    dashboard.settle()
    assert "Full price buyers" in dashboard.labels("map")
