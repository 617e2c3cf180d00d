"""Write docs/images/ by taking the walk-through in Chromium, in each language. Needs what check.py installs."""

import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from dimlens.core.base.messages import catalogue

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from driver import Dashboard, launch_chromium, serving  # noqa: E402

FOLDER = ROOT / "docs" / "images"
CLUSTER_NAMES = {
    "en": ["Short bills", "Large", "Long bills"],
    "ja": ["くちばしが短い", "大型", "くちばしが長い"],
}


def walk(dashboard: Dashboard, language: str) -> Iterator[str]:
    """The steps of docs/walkthrough.md. It yields a picture's name while the page shows it."""
    yield "start"

    dashboard.click("#open-columns")
    yield "columns"
    dashboard.click("#done")

    dashboard.click("#clusterers", catalogue(language)["auto.title"])
    dashboard.click("#tab-clusters")
    for number, name in enumerate(CLUSTER_NAMES[language], 1):
        dashboard.type(f"cluster-name.{number}", name)
    yield "clusters"

    dashboard.click("#tab-map")
    yield "map"

    dashboard.click("#edit-figure")
    dashboard.page.locator("#figure-preview svg").wait_for()
    yield "figure"


def photograph(dashboard: Dashboard, path: Path) -> None:
    dashboard.page.mouse.move(0, 0)
    dashboard.page.evaluate("document.activeElement.blur()")
    dashboard.settle()
    Image.open(io.BytesIO(dashboard.page.screenshot(animations="disabled"))).save(path, lossless=True)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as data, serving(data) as (address, _), sync_playwright() as playwright:
        browser = launch_chromium(playwright, "--disable-lcd-text")
        for language in CLUSTER_NAMES:
            dashboard = Dashboard(browser, address, f"?lang={language}")
            for name in walk(dashboard, language):
                photograph(dashboard, FOLDER / f"{name}.{language}.webp")
            if dashboard.faults:
                sys.exit(f"The page reported errors: {dashboard.faults}")
            dashboard.context.close()


if __name__ == "__main__":
    main()
