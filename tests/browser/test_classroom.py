"""Lessons, projector mode, themes and accessibility."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from driver import Dashboard

from dimlens.core.lessons.script import lessons

# What sticks out of the window or of its card, and chart text that runs into other chart text.
CLIPPED = """() => {
  const box = (element) => element.getBoundingClientRect(), found = [];
  const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
    && inner.top >= outer.top - 2 && inner.bottom <= outer.bottom + 2;
  const view = {left: 0, top: 0, right: innerWidth, bottom: innerHeight};
  for (const part of document.querySelectorAll("#header > *, #tabs > *, .card, #map-controls > *")) {
    if (part.offsetParent && !within(box(part), view)) found.push(part.textContent.slice(0, 30));
  }
  for (const graph of document.querySelectorAll(".js-plotly-plot")) {
    const texts = [...graph.querySelectorAll("text")]
      .filter((text) => graph.offsetParent && box(text).width && !text.closest(".hoverlayer"));
    const ink = texts.map(box).map(({left, right, top, bottom, width, height}) => {
      const slack = 0.2 * Math.min(width, height);
      return {left: left + slack, right: right - slack, top: top + slack, bottom: bottom - slack};
    });
    ink.forEach((a, i) => {
      if (!within(a, box(graph))) found.push(texts[i].textContent);
      ink.slice(0, i).forEach((b, j) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
        && found.push(`${texts[i].textContent} / ${texts[j].textContent}`));
    });
  }
  return found;
}"""
NAMES = (
    r"Dimlens|PCA|PC\d*|NMF\d*|t-SNE|TSNE\d|UMAP|FAMD|H?DBSCAN|k-means|ARI|NMI|KMO|eps|cos|Enter|EN|scikit-learn|SPSS"
)


def english_in(dashboard):
    return re.findall("[A-Za-z_]{3,}", re.sub(NAMES, "", dashboard.text("#page")))


@pytest.mark.parametrize(("language", "size"), [("en", (1920, 1080)), ("ja", (1024, 768))])
def test_every_lesson_on_a_projector(chromium, address, language, size):
    dashboard = Dashboard(chromium, address, f"?lang={language}", size)
    dashboard.flip("standardise")
    own = dashboard.text("#headline")
    dashboard.page.keyboard.press("p")
    dashboard.click("#tab-learn")
    assert not dashboard.page.locator("#steps").is_visible()
    for name, steps in lessons().items():
        dashboard.click(f"#start-{name}")
        for step in steps:
            if step.answer:
                assert dashboard.page.evaluate(CLIPPED) == [], step.name
                dashboard.click(f"#guess-{step.answer}")
                assert dashboard.page.locator("#lesson .right").is_visible()
            assert "–" not in dashboard.text("#lesson p"), "a number is missing"
            assert dashboard.page.locator("#cards .card-message").count() == 0, step.name
            assert dashboard.page.evaluate(CLIPPED) == [], step.name
            assert bool(english := english_in(dashboard)) == (language == "en"), (step.name, english)
            dashboard.click("#lesson-next")
    dashboard.click("#tab-map")
    assert dashboard.text("#headline") == own
    assert dashboard.page.evaluate(CLIPPED) == []
    assert dashboard.faults == []
    dashboard.context.close()


def test_a_link_opens_the_axis_that_turns_and_snaps(chromium, address):
    dashboard = Dashboard(chromium, address, "?lesson=pca&lang=en")
    assert "Share 20.0%" in dashboard.text("#toy")
    box = dashboard.page.locator("#toy .cloud").bounding_box()
    middle = box["x"] + box["width"] / 2
    dashboard.page.mouse.move(middle + 80, box["y"] + box["height"] / 2)
    dashboard.page.mouse.down()
    dashboard.page.mouse.move(middle, box["y"] + 20, steps=5)
    dashboard.page.mouse.up()
    assert "Share 80.0%" in dashboard.text("#toy")
    dashboard.click("#snap")
    dashboard.page.locator("#toy", has_text="Variance 24.6Share 100.0%This is PC1").wait_for()
    dashboard.context.close()


def test_kmeans_by_hand(chromium, address):
    dashboard = Dashboard(chromium, address, "?lesson=kmeans&lang=en")
    for x, y in [(-4, -2), (-2, 4), (3, 3), (4, -3)]:
        dashboard.click_chart("lesson-chart-0", x, y)
    dashboard.click("#board-move")
    assert dashboard.text("#board-move") == "Update"
    dashboard.click("#board-finish")
    assert "Inertia: 787. The best of ten starts, with k = 4, reaches 787." in dashboard.text("#card-1")
    dashboard.context.close()


@pytest.mark.parametrize("dark", [False, True])
def test_axe_finds_nothing_serious(dashboard, dark):
    if dark:
        dashboard.click("#theme")
        dashboard.click("#language", "日本語")
    dashboard.click("#clusterers", "k-means")
    dashboard.type("find", 5)
    tabs = [f"#tab-{tab}" for tab in ("components", "clusters", "heat_map", "table", "learn")]
    visits = ["#map-controls summary", *tabs, "#start-pca"]
    dialogs = ["#open-columns", "#done", "#open-reading", "#done", "#open-filters"]
    for selector in ["#edit-figure", "#figure-section-groups summary", "#figure-close", *visits, *dialogs]:
        dashboard.click(selector)
        if selector in ("#edit-figure", "#figure-close", "#done"):
            continue
        dashboard.page.mouse.move(0, 0)
        violations = Axe().run(dashboard.page).response["violations"]
        serious = [(v["id"], v["nodes"][0]["html"][:200]) for v in violations if v["impact"] in ("serious", "critical")]
        assert serious == [], selector
        if selector in visits:
            assert bool(english := english_in(dashboard)) != dark, (selector, english)


def test_the_keyboard_alone_runs_an_analysis(dashboard):
    def reach(text):
        for _ in range(60):
            dashboard.page.keyboard.press("Tab")
            if (
                dashboard.page.evaluate("document.activeElement.textContent || document.activeElement.ariaLabel")
                == text
            ):
                dashboard.page.keyboard.press("Enter")
                return dashboard.settle()
        raise AssertionError(f"Tab never reaches {text}")

    reach("k-means")
    reach("Raise: Clusters (k)")
    dashboard.page.keyboard.press("Enter")
    dashboard.settle()
    assert re.fullmatch(r"(?s)4 clusters.*, k-means", dashboard.text("#headline")), "the focus stays through a redraw"


def test_a_tablet_fits_and_takes_taps(chromium, address):
    dashboard = Dashboard(chromium, address, size=(820, 1180), has_touch=True)
    dashboard.page.locator("#clusterers").get_by_text("k-means").tap()
    dashboard.settle()
    dashboard.page.touchscreen.tap(*dashboard.pixel("side-elbow", 5, 700))
    dashboard.settle()
    assert "5 clusters" in dashboard.text("#headline")
    assert dashboard.page.evaluate(CLIPPED) == []
    dashboard.context.close()
