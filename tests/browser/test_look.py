"""What a first visit fetches, and where things stand on the page."""

import pytest

FETCHED = "performance.getEntriesByType('resource').map(({name}) => name).join(' ')"


@pytest.fixture
def browser(chromium):
    return chromium  # with empty caches


def test_the_japanese_typeface_and_the_grid_are_fetched_only_when_needed(dashboard):
    page = dashboard.page
    first = page.evaluate(FETCHED)
    assert "Regular-latin.woff2" in first and "japanese" not in first and "dash_ag_grid" not in first
    dashboard.click("#language", "日本語")
    dashboard.click("#tab-table")
    page.wait_for_selector(".ag-row")
    assert "Regular-japanese.woff2" in page.evaluate(FETCHED)


def test_the_verdict_arrives_without_moving_the_map_and_each_tab_opens_at_its_top(dashboard):
    page = dashboard.page
    before = page.locator("#map-frame").bounding_box()
    dashboard.click("#clusterers", "k-means")
    assert dashboard.text("#headline .finding").startswith("2 clusters, clearly apart.")
    assert page.locator("#map-frame").bounding_box() == before
    dashboard.click("#pin")
    assert min(page.locator(name).bounding_box()["width"] for name in ("#map", "#pinned-map")) > 450
    dashboard.click("#tab-clusters")
    assert page.evaluate("document.getElementById('cards').scrollTop = 300") == 300
    dashboard.click("#tab-components")
    assert page.evaluate("document.getElementById('cards').scrollTop") == 0
