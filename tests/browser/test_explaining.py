"""Three jobs that go past the picture."""

import numpy as np
import pandas as pd


def around(dashboard, trace):
    """A box around one group's points on the map."""
    x, y = dashboard.graph("map", f"[Array.from(g._fullData[{trace}].x), Array.from(g._fullData[{trace}].y)]")
    left, right, bottom, top = min(x) - 0.25, max(x) + 0.25, min(y) - 0.25, max(y) + 0.25
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def test_segment_customers_and_name_the_segments(dashboard, customers, tmp_path):
    customers.to_csv(tmp_path / "customers.csv", index=False)
    dashboard.upload(tmp_path / "customers.csv")
    dashboard.click("#tab-clusters")
    dashboard.click("#find-clusters")
    assert dashboard.text("#verdict .verdict") == "Clear"
    assert "spend: high" in dashboard.page.locator("#descriptions .segment").nth(1).inner_text()
    for number, name in enumerate(["Young", "Big spenders", "Regulars"], 1):
        dashboard.type(f"cluster-name.{number}", name)
    assert "Big spenders" in dashboard.text("#profile")
    dashboard.click("#tab-components")
    dashboard.type("component-name.0", "Loyalty")
    dashboard.click("#flip-1")
    dashboard.click("#tab-map")
    assert all(name in dashboard.text("#map") for name in ("Young", "Big spenders", "Regulars", "PC1: Loyalty"))
    dashboard.lasso(around(dashboard, 1))
    assert dashboard.text("#selection .difference").startswith("spend\nHigher")
    dashboard.type("group", "Call these")
    assert "Call these" in dashboard.text("#map")


def test_find_a_batch_effect_and_an_outlier_then_refit_without_them(dashboard, tmp_path):
    samples = pd.DataFrame(np.random.default_rng(1).normal(10, 1, (150, 6))).add_prefix("m")
    samples.iloc[120:, :4] += 6
    samples.iloc[17, 4:] += 40
    samples = samples.assign(name=[f"sample {n}" for n in range(150)], batch=["A"] * 60 + ["B"] * 60 + ["C"] * 30)
    samples.to_csv(tmp_path / "samples.csv", index=False)
    dashboard.upload(tmp_path / "samples.csv")
    assert "sample 17" in dashboard.text("#checks")
    dashboard.lasso(around(dashboard, 2))
    assert dashboard.text("#selection h3") == "30 rows selected"
    assert dashboard.text("#selection .difference").startswith("batch = C\n100% against 0%")
    dashboard.click("#tab-table")
    dashboard.click("#selected-only")
    dashboard.page.locator("#table .ag-row.chosen", has_text="sample 120").wait_for()
    dashboard.click("#tab-map")
    dashboard.click("#set-aside")
    far = dashboard.graph("map", "[g._fullData[0].x[17], g._fullData[0].y[17]]")
    dashboard.click_chart("map", *far)
    assert dashboard.text("#selection h3") == "sample 17"
    assert "Nearest rows" in dashboard.text("#selection")
    dashboard.click("#set-aside")
    assert dashboard.text("#headline .caption").startswith("119 of 150 rows")
    assert dashboard.page.locator("#checks").count() == 0
    dashboard.page.keyboard.press("Control+z")
    dashboard.settle()
    assert dashboard.text("#headline .caption").startswith("120 of 150 rows")


def test_compare_penguins_with_and_without_standardising(dashboard):
    dashboard.click("#clusterers", "k-means")
    dashboard.type("recipe.cluster.k", 3)
    dashboard.click("#pin")
    dashboard.flip("standardise")
    assert "PC1 (68.8%)" in dashboard.text("#pinned-map")
    assert "PC1 (99.99%)" in dashboard.text("#map")
    panel = dashboard.text("#comparison")
    assert "Scaling\tStandardise\tNone" in panel
    moved = int(panel.split(" of 342 rows changed")[0].split()[-1])
    dashboard.click("#select-moved")
    selected = "g.data.reduce((count, trace) => count + (trace.selectedpoints?.length ?? 0), 0)"
    assert dashboard.graph("map", selected) == dashboard.graph("pinned-map", selected) == moved > 50
    dashboard.click("#tab-clusters")
    dashboard.type("cluster-name.1", "Light")
    dashboard.click("#tab-map")
    dashboard.click("#selection .icon-close")
    dashboard.click("#back-to-pinned")
    assert "matches the name Light" in dashboard.text("#unmatched")
    dashboard.click("#unmatched .link")
    assert dashboard.page.locator("#unmatched").count() == 0


def test_categories_become_features_through_famd(dashboard):
    dashboard.click("#open-columns")
    dashboard.click("[role=group][aria-label=island]", "Feature")
    dashboard.click("#done")
    dashboard.click("#step-reduce .error", "Use FAMD")
    assert "island=Biscoe" in dashboard.labels("map")
