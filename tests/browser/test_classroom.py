"""Lessons, themes and accessibility."""

import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from english import english_in

SERIOUS = """axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
  .filter(({impact}) => impact === "serious" || impact === "critical")
  .map(({id, nodes}) => [id, nodes[0].html.slice(0, 200)]))"""


def test_a_link_opens_the_axis_that_turns_and_snaps(visit):
    dashboard = visit("?lesson=pca&lang=en")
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


def test_kmeans_by_hand(visit):
    dashboard = visit("?lesson=kmeans&lang=en")
    for x, y in [(-4, -2), (-2, 4), (3, 3), (4, -3)]:
        dashboard.click_chart("lesson-chart-0", x, y)
    dashboard.click("#board-move")
    assert dashboard.text("#board-move") == "Update"
    dashboard.click("#board-finish")
    assert "Inertia: 787. The best of ten starts, with k = 4, reaches 787." in dashboard.text("#card-1")


@pytest.mark.parametrize("dark", [False, True])
def test_axe_finds_nothing_serious(dashboard, dark):
    if dark:
        dashboard.click("#theme")
        dashboard.click("#language", "日本語")
    dashboard.click("#clusterers", "k-means")
    dashboard.type("find", 5)
    dashboard.page.evaluate(AXE_SCRIPT)
    tabs = [f"#tab-{tab}" for tab in ("components", "clusters", "heat_map", "table", "learn")]
    visits = ["#map-controls summary", *tabs, "#start-pca"]
    dialogs = ["#open-columns", "#done", "#open-reading", "#done", "#open-filters"]
    for selector in ["#edit-figure", "#figure-section-groups summary", "#figure-close", *visits, *dialogs]:
        dashboard.click(selector)
        if selector in ("#edit-figure", "#figure-close", "#done"):
            continue
        dashboard.page.mouse.move(0, 0)
        assert dashboard.page.evaluate(SERIOUS) == [], selector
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
