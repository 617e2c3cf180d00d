"""The main job on a phone, a tablet and a projector; the lessons; and what fingers do."""

from contextlib import contextmanager

import numpy as np
import pytest
from english import english_in
from fingers import Fingers
from legible import assert_legible

from dimlens.core.lessons.script import lessons

TOUCH = {"has_touch": True, "is_mobile": True}
SCREENS = {
    "phone": {"size": (390, 844), **TOUCH},
    "tablet": {"size": (768, 1024), **TOUCH},
    "touch laptop": {"size": (1366, 768), "has_touch": True},
    "projector": {"size": (1024, 768)},
}
# The charts that do something when they are clicked, and that have not been swiped over yet.
UNSWIPED = """(swiped) => [...document.querySelectorAll(".js-plotly-plot")].filter((graph) => {
  const {pick, place, selects, ordered_rows} = graph.layout?.meta ?? {};
  return graph.offsetParent && (pick || place || selects || ordered_rows);
}).map((graph) => [graph.closest(".card").dataset.chart, graph.parentNode.id])
  .filter(([chart]) => !swiped.includes(chart))"""


@pytest.fixture
def screen(visit):
    def open_on(name, query="?lang=en"):
        dashboard = visit(query, **SCREENS[name])
        if name == "projector":
            dashboard.click("#projector")
        return dashboard

    return open_on


def state(dashboard):
    return dashboard.page.evaluate("dimlens.settled()")


@contextmanager
def controls(dashboard):
    dashboard.click("#unfold")
    yield
    dashboard.click("#unfold")


def assert_only_scrolls(fingers, target):
    dashboard, page = fingers.dashboard, fingers.dashboard.page
    start, before = fingers.middle(target), state(dashboard)
    above, below = page.evaluate("[scrollY, document.documentElement.scrollHeight - innerHeight - scrollY]")
    fingers.swipe(start, (0, 90 if above > below else -90))
    assert abs(page.evaluate("scrollY") - above) >= min(50, max(above, below) - 1), target
    assert state(dashboard) == before, target


class Inspection:
    """Checks each page that it is shown, and swipes over each kind of clickable chart, down and across."""

    def __init__(self, dashboard, name):
        self.dashboard, self.swiped = dashboard, set()
        self.fingers = Fingers(dashboard) if SCREENS[name].get("has_touch") else None

    def __call__(self, where):
        page = self.dashboard.page
        assert_legible(page, where)
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"], where
        for chart, graph in dict(page.evaluate(UNSWIPED, list(self.swiped)) if self.fingers else []).items():
            before = state(self.dashboard)
            assert_only_scrolls(self.fingers, f"#{graph}")
            self.fingers.swipe(self.fingers.middle(f"#{graph}"), (-90, 0))
            assert state(self.dashboard) == before, chart
            self.swiped.add(chart)


@pytest.mark.parametrize(("name", "language"), [("phone", "en"), ("tablet", "ja"), ("projector", "ja")])
def test_the_main_job(screen, customers, tmp_path, name, language):
    dashboard = screen(name, f"?lang={language}")
    inspect = Inspection(dashboard, name)
    customers.to_csv(tmp_path / "customers.csv", index=False)
    with controls(dashboard):
        dashboard.upload(tmp_path / "customers.csv")
        dashboard.click("#open-columns")
        assert_legible(dashboard.page, "columns")
        dashboard.click("#done")
        dashboard.click("#clusterers", "k-means")
        assert_legible(dashboard.page, "controls")
    assert dashboard.text("#headline").startswith("3")
    for tab in ("map", "components", "clusters", "heat_map", "table"):
        dashboard.click(f"#tab-{tab}")
        if tab == "table":  # the grid fetches its rows once the page has settled
            dashboard.page.locator("#table .ag-cell", has_text="00001").wait_for()
        inspect(tab)
    with controls(dashboard):
        dashboard.page.locator("#step-cluster").scroll_into_view_if_needed()
        dashboard.settle()  # or the scroll would close the menu
        dashboard.other_method("#step-cluster", {"en": "Hierarchical", "ja": "階層的"}[language])
    dashboard.click("#tab-clusters")
    inspect("tree")
    clickable = {"map", "scree", "elbow", "score_bars", "outliers", "pair_plot", "heat_map", "dendrogram"}
    assert inspect.swiped >= clickable or not inspect.fingers
    if name == "phone":
        dashboard.click("#menu")
    dashboard.click(".export > summary")
    assert_legible(dashboard.page, "export")
    with dashboard.page.expect_download() as download:
        dashboard.click("#export-rows")
    assert len(download.value.path().read_text(encoding="utf-8").splitlines()) == 601


@pytest.mark.parametrize(
    ("name", "language", "taken"), [("phone", "ja", ["kmeans", "shapes"]), ("projector", "en", list(lessons()))]
)
def test_the_lessons(screen, name, language, taken):
    dashboard = screen(name, f"?lang={language}")
    inspect = Inspection(dashboard, name)

    def check(step):
        inspect(step.name)
        if not inspect.fingers:  # a class cannot scroll
            assert dashboard.page.locator("#cards").evaluate("cards => cards.scrollHeight <= cards.clientHeight + 2")

    with controls(dashboard):
        dashboard.flip("standardise")
    own = dashboard.text("#headline")
    dashboard.click("#tab-learn")
    assert not dashboard.page.locator("#steps").is_visible()
    for lesson in taken:
        dashboard.click(f"#start-{lesson}")
        for step in lessons()[lesson]:
            assert dashboard.page.evaluate("scrollY") == 0
            if step.answer:
                check(step)
                dashboard.click(f"#guess-{step.answer}")
                assert dashboard.page.locator("#lesson .right").is_visible()
            assert "–" not in dashboard.text("#lesson p"), "a number is missing"
            assert dashboard.page.locator("#cards .card-message").count() == 0, step.name
            check(step)
            assert bool(english := english_in(dashboard)) == (language == "en"), (step.name, english)
            dashboard.click("#lesson-next")
    assert inspect.swiped >= {"kmeans_board", "dense_points", "k_distances"} or not inspect.fingers
    dashboard.click("#tab-map")
    assert dashboard.text("#headline") == own
    assert_legible(dashboard.page)


def selected(dashboard):
    chip = dashboard.page.locator("#tab-tools .chip")
    return int(chip.inner_text().split()[0]) if chip.count() else 0


@pytest.mark.parametrize("name", ["phone", "touch laptop"])
def test_a_finger_taps_pinches_and_selects_when_asked(screen, name):
    dashboard = screen(name)
    fingers = Fingers(dashboard)
    corners = [(0.9, -2), (4.2, -2), (4.2, 2.5), (0.9, 2.5)]

    def circle():
        fingers.trace([dashboard.pixel("map", *corner) for corner in [*corners, corners[0]]], steps=2)
        dashboard.settle()

    dashboard.lasso(corners)
    by_mouse = selected(dashboard)
    assert by_mouse > 100
    dashboard.click("#tab-tools .chip")
    dashboard.page.tap("#map-card .drag")
    circle()
    assert selected(dashboard) == by_mouse
    dashboard.click("#tab-tools .chip")
    circle()
    assert selected(dashboard) == 0, "the finger is lent for one selection"

    fingers.tap(dashboard.pixel("side-scree", 3, 0.3))
    assert dashboard.recipe()["reduce"]["components"] == 3

    fingers.middle("#map")
    held, whole = dashboard.pixel("map", 1, 0), np.ptp(dashboard.graph("map", "g.layout.xaxis.range"))
    fingers.pinch(held, 60, 180)
    assert np.ptp(state(dashboard)["view"]["viewpoints"][0]["x"]) == pytest.approx(whole / 3, rel=0.03)
    assert dashboard.pixel("map", 1, 0) == pytest.approx(held, abs=8)
    assert dashboard.page.evaluate("visualViewport.scale") == 1
    dashboard.page.tap("#map .show-all")
    dashboard.settle()
    assert "viewpoints" not in state(dashboard)["view"]

    fingers.tap(dashboard.pixel("map", -2, 0))
    assert selected(dashboard) == 1


def test_the_lessons_boards_take_taps_and_let_swipes_by(screen):
    dashboard = screen("phone", "?lesson=pca&lang=en")
    fingers = Fingers(dashboard)
    for part in (".cloud", "input"):
        assert_only_scrolls(fingers, f"#toy {part}")
        assert "Angle 0°" in dashboard.text("#toy")
    slider = fingers.middle("#toy input")
    fingers.tap(slider)
    assert "Angle 90°" in dashboard.text("#toy")
    fingers.trace([slider, (1, slider[1])])
    assert "Angle 0°" in dashboard.text("#toy")
    x, y = fingers.middle("#toy .cloud")
    fingers.trace([fingers.middle("#toy .cloud .handle"), (x, y - 100)])
    assert "Angle 90°" in dashboard.text("#toy")
    fingers.tap((x + 60, y - 60))
    assert "Angle 45°" in dashboard.text("#toy")

    dashboard.page.goto(f"{dashboard.address}?lesson=kmeans")
    dashboard.settle()
    fingers.tap(dashboard.pixel("lesson-chart-0", 3, 3))
    assert state(dashboard)["lesson"]["centres"] == [pytest.approx([3, 3], abs=0.2)]


def test_a_phones_controls_cover_neither_the_map_nor_the_way_out_of_projector_mode(screen):
    dashboard = screen("phone")
    page = dashboard.page
    with controls(dashboard):
        for width, height in [(844, 390), (390, 844)]:
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_function("map.querySelector('.main-svg').clientWidth === map.clientWidth")
            dashboard.settle()
            plot, sheet = (page.locator(part).bounding_box() for part in ("#map .nsewdrag", "#steps"))
            assert plot["y"] + plot["height"] <= sheet["y"] or plot["x"] + plot["width"] <= sheet["x"]
            assert plot["y"] + plot["height"] <= height
            assert_legible(page)
        sizes = page.locator("#steps .mantine-Input-input").evaluate_all(
            "boxes => boxes.map((box) => parseFloat(getComputedStyle(box).fontSize))"
        )
        assert min(sizes) >= 16, "an iPhone would zoom in"

    for button in ("#menu", "#projector"):
        dashboard.click(button)
    assert_legible(page)
    fingers = Fingers(dashboard)
    fingers.tap(fingers.middle("#projector"))
    assert state(dashboard)["screen"]["projector"] is False
