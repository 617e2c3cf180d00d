"""What Dimlens takes from the insides of Dash (app.py) and of plotly.js (assets/plotly_private.js)."""

import re
from pathlib import Path

import pytest

import dimlens

ROOT = Path(dimlens.__file__).parent


def test_no_other_file_reaches_inside():
    private = re.compile(
        r"\._full|\?\._scene|axis\._|dash\._|_js_dist|_dashprivate|Plotly\.(Snapshot|\w+ =)|view_functions"
    )
    sources = [*ROOT.glob("*.py"), *ROOT.glob("assets/*.js"), *ROOT.glob("c*/**/*.py"), *ROOT.glob("core/**/*.jinja")]
    assert {path.name for path in sources if private.search(path.read_text("utf-8"))} == {"app.py", "plotly_private.js"}


def test_the_page_has_react_19_and_one_copy_of_plotly_and_knows_where_points_are(dashboard):
    assert dashboard.page.evaluate("React.version").startswith("19.")
    own = "(text) => isNaN(parseFloat(text)) && isNaN(parseInt(text)) && text.trim() === text"
    assert dashboard.page.evaluate(own, "\u180e1"), "the polyfill's slow copies take this character for a space"
    fetched = dashboard.page.evaluate("performance.getEntriesByType('resource').map((one) => one.name)")
    assert sum("/plotly/package_data/" in name for name in fetched) == 1
    at, pixel, back, drawn = dashboard.graph(
        "map",
        """{ const {toPixels, toData} = dimlens.plotly.projection(g), {x, y} = dimlens.plotly.decoded(g)[0];
        const [point, chart] = [g.querySelector(".point"), g].map((part) => part.getBoundingClientRect());
        const at = [x[0], y[0]], centre = [point.x + point.width / 2 - chart.x, point.y + point.height / 2 - chart.y];
        return [at, toPixels(at), toData(toPixels(at)), centre] }""",
    )
    assert pixel == pytest.approx(drawn, abs=1) and back == pytest.approx(at, abs=0.01)

    dashboard.click("#dimensions", "3D")
    row, (x, y, _), sides = dashboard.graph(
        "map",
        """{ const {x, y, z, customdata} = dimlens.plotly.decoded(g)[2], j = x.indexOf(Math.max(...x));
        return [customdata[j], dimlens.plotly.projection(g).toPixels([x[j], y[j], z[j]]), dimlens.plotly.sides(g)] }""",
    )
    assert all(side["ends"][0] < 0 < side["ends"][1] and {"at": 0, "text": "0"} in side["ticks"] for side in sides)
    box = dashboard.page.locator("#map").bounding_box()
    dashboard.page.mouse.move(box["x"] + x, box["y"] + y, steps=3)
    dashboard.page.locator("#map .hovertext", has_text=f"#{row}").wait_for()
