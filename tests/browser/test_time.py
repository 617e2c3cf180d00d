"""The slider through time, and the map in a browser that has no WebGL."""

import numpy as np
import pandas as pd
from driver import Dashboard, launch_chromium

MOMENT = "g.layout.meta.moment"
AXES = "[...g._fullLayout.xaxis.range, ...g._fullLayout.yaxis.range]"
ROWS = "g._fullData.flatMap(({customdata}) => [...(customdata ?? [])]).sort((a, b) => a - b)"


def test_a_panel_moves_through_its_years_on_fixed_axes_without_the_server(dashboard, tmp_path):
    panel = pd.DataFrame([(land, year) for land in "ABCD" for year in range(2000, 2003)], columns=["land", "year"])
    panel[["u", "v", "w"]] = np.random.default_rng(0).normal(size=(12, 3))
    panel.to_csv(tmp_path / "panel.csv", index=False)
    dashboard.upload(tmp_path / "panel.csv")
    dashboard.click("#offer-paths")
    page, axes = dashboard.page, dashboard.graph("map", AXES)
    track = page.locator("#time-track input").bounding_box()
    page.mouse.move(track["x"] + 3, track["y"] + track["height"] / 2)
    page.mouse.down()
    page.wait_for_function(f"(g => {MOMENT})(document.querySelector('#map .js-plotly-plot')) === '2000'")
    assert dashboard.graph("map", ROWS) == [1, 4, 7, 10]
    assert np.allclose(dashboard.graph("map", AXES), axes, atol=0.02)
    assert "moment" not in page.evaluate("dimlens.state().view")
    page.mouse.up()
    dashboard.settle()
    dashboard.click("#play")
    page.wait_for_function("dimlens.state().view.moment === '2002'")
    dashboard.settle()
    assert (dashboard.graph("map", ROWS), dashboard.text("#time-track output")) == ([3, 6, 9, 12], "2002")
    assert np.allclose(dashboard.graph("map", AXES), axes, atol=0.02)


def test_without_webgl_a_large_map_draws_and_takes_a_lasso(playwright, address, tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(6_000, 3)), columns=[*"uvw"]).to_csv(
        tmp_path / "large.csv", index=False
    )
    with launch_chromium(playwright, "--disable-3d-apis", windowless=True) as browser:
        dashboard = Dashboard(browser, address)
        dashboard.click("#dimensions", "3D")
        dashboard.page.wait_for_selector("#map-card >> text=3D needs WebGL")
        dashboard.upload(tmp_path / "large.csv")
        dashboard.page.wait_for_selector("#map .imagelayer image")
        dashboard.settle()
        assert dashboard.page.locator("#map .point").count() > 500
        assert not dashboard.page.locator(".no-webgl").first.is_visible()
        dashboard.lasso([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        assert "rows selected" in dashboard.text("#side-1")
        dashboard.click("#axes-menu > summary")
        assert "3D needs WebGL" in dashboard.text("#axes-menu")
        assert dashboard.faults == []
