"""The figure editor: from a keystroke to its preview, and from the click to the file."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Row, blobs, write_csv
from page import Dashboard, launch_chromium, opened, serving, sync_playwright, wait_until_idle

from dimlens.core.charts.parts.paper import VECTOR_POINTS

EDITS = (("title", "A title"), ("width", "85"), ("font-size", "8"), ("point-size", "2"), ("opacity", "50"))
TO_PREVIEW = """async ([name, value]) => {
  const shown = () => document.querySelector("#figure-preview svg"), before = shown(), start = performance.now();
  Object.assign(document.getElementById(`figure-${name}`), { value }).dispatchEvent(new Event("input"));
  return await stopwatch(() => shown() !== before) - start;
}"""


def _measured(dashboard: Dashboard, size: str) -> Iterator[Row]:
    page = dashboard.page
    dashboard.click("#edit-figure")
    page.wait_for_selector("#figure-preview svg")
    seconds = median(page.evaluate(TO_PREVIEW, edit) / 1000 for edit in EDITS)
    yield Row(f"Figure of {size}, edit to preview", seconds, target=0.2)
    start = time.perf_counter()
    with page.expect_download() as download:
        page.click("#save-pdf")
    kilobytes = Path(download.value.path()).stat().st_size / 1000
    yield Row(f"Figure of {size}, click to PDF", time.perf_counter() - start, target=5, quality=f"{kilobytes:,.0f} kB")
    dashboard.click("#figure-close")


def rows() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(folder) as (address, server),
        sync_playwright() as playwright,
        opened(launch_chromium(playwright), address) as dashboard,
    ):
        wait_until_idle(server)
        yield from _measured(dashboard, "342 rows")
        for count in (VECTOR_POINTS, 1_000_000):
            dashboard.upload(write_csv(blobs(count, 4), Path(folder) / f"{count}.csv"))
            wait_until_idle(server)
            yield from _measured(dashboard, f"{count:,} rows")
            if count == VECTOR_POINTS:
                dashboard.page.evaluate("dimlens.edit({'view.colour': 'column:v0', 'view.size': 'column:v1'})")
                dashboard.settle()
                yield from _measured(dashboard, f"{count:,} shaded bubbles")
