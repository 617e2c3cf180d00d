"""The core of the page in Firefox. The imported tests run here in this file's `browser`."""

import pytest
from browser.test_keyboard import test_esc_closes_one_thing_and_the_focus_is_never_lost  # noqa: F401
from browser.test_main_job import test_each_reducer_has_its_map_and_charts  # noqa: F401
from driver import WarmBrowser, launch_firefox
from hosting.users import csv_bytes, until
from PIL import Image


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(playwright, downloads, address):
    with launch_firefox(playwright, downloads) as firefox:
        yield WarmBrowser(firefox, address)


def test_an_upload_is_lassoed_undone_saved_and_its_long_job_cancelled(dashboard, downloads, customers, tmp_path):
    def saved(selector, name):
        dashboard.click(selector, settle=False)
        path = downloads / name
        until(lambda: path.exists() and path.stat().st_size and not any(downloads.glob("*.part")))
        return path

    customers.to_csv(tmp_path / "顧客.csv", index=False)
    dashboard.upload(tmp_path / "顧客.csv")
    points = dashboard.graph(
        "map", "g._fullData.flatMap(({x, y, customdata}) => [...customdata ?? []].map((row, j) => [row, x[j], y[j]]))"
    )

    def within(slack):
        return {row for row, x, y in points if abs(x - 1) < 1 + slack and abs(y) < 1.5 + slack}

    dashboard.lasso([(0, -1.5), (2, -1.5), (2, 1.5), (0, 1.5)])
    rows = dashboard.page.evaluate("dimlens.state().selection.rows")
    assert within(-0.03) <= set(rows) <= within(0.03) and len(rows) > 50
    assert len(saved("#download-selection", "顧客-selection.csv").read_text("utf-8").splitlines()) == len(rows) + 1
    dashboard.click("#set-aside")
    assert dashboard.text("#headline .caption").startswith(f"{598 - len(rows)} of 600")
    dashboard.page.keyboard.press("Control+z")
    dashboard.settle()
    assert dashboard.text("#headline .caption").startswith("598 of 600")

    dashboard.click("#edit-figure")
    dashboard.click("#figure-preset-one_column")
    picture = Image.open(saved("#save-png", "顧客-map.png")).convert("L")
    assert picture.width == 1004 and picture.getextrema()[0] < 100
    assert saved("#save-pdf", "顧客-map.pdf").read_bytes().startswith(b"%PDF")
    dashboard.click("#figure-close")

    (tmp_path / "large.csv").write_bytes(csv_bytes(rows=30_000, columns=3))
    dashboard.upload(tmp_path / "large.csv")
    dashboard.click("#reducers", "t-SNE", settle=False)
    dashboard.click("#cancel", settle=False)
    dashboard.page.wait_for_selector("#resume")
    assert dashboard.page.locator("#map-card[data-dimmed]").count() == 1
