"""What a user waits for, in Chromium: from the click to the frame that shows its result."""

import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import psutil
from harness import Row, blobs, write_csv
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from driver import Dashboard, launch_chromium, serving

REPEATS = 5
# Resolves once a frame in which `done` holds has been drawn; reading a pixel waits for WebGL to finish.
STOPWATCH = """window.stopwatch = (done) => new Promise((resolve, reject) => {
  const deadline = performance.now() + 30000;
  const look = () => {
    if (performance.now() > deadline) return reject(new Error(`Never came: ${done}`));
    if (!done()) return requestAnimationFrame(look);
    setTimeout(() => {
      const gl = document.querySelector("#map canvas.gl-canvas-context")?.getContext("webgl");
      gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      resolve(performance.now());
    });
  };
  requestAnimationFrame(look);
});
window.map = () => document.querySelector("#map .js-plotly-plot");
window.redrawn = () => {
  const before = map()?._fullData;
  return () => map()?._fullData?.length && map()._fullData !== before
    && !document.querySelector("#map .dash-graph--pending");
};
window.answered = () => !document.documentElement.matches(".waiting");
window.allDrawn = () => !document.querySelector(":root:is(.waiting, .busy), .drawing, .dash-graph--pending");
addEventListener("change", () => (window.chosen = performance.now()), true);
const send = XMLHttpRequest.prototype.send;
XMLHttpRequest.prototype.send = function (body) {
  this.upload.addEventListener("load", () => (window.sent = performance.now()));
  send.call(this, body);
};"""


@contextmanager
def opened(browser, address: str) -> Iterator[Dashboard]:
    dashboard = Dashboard(browser, address)
    dashboard.page.set_default_timeout(180_000)
    dashboard.page.evaluate(f"() => {{ {STOPWATCH} }}")
    yield dashboard
    assert not dashboard.faults, dashboard.faults
    dashboard.context.close()


def after(dashboard: Dashboard, script: str, also: str = "allDrawn()") -> float:
    """Seconds from running `script` until the map is redrawn and `also` holds."""
    dashboard.settle()
    timing = f"""const drawn = redrawn(), start = performance.now(); {script};
    return await stopwatch(() => drawn() && {also}) - start"""
    return dashboard.page.evaluate(f"async () => {{ {timing} }}") / 1000


def click(selector: str) -> str:
    return f"document.querySelector(`{selector}`).click()"


def method(name: str) -> str:
    return click(f"""#steps [data-edit*='method": "{name}"']""")


def to_map(page, path: Path, since: str) -> float:
    page.evaluate("() => { window.finished = stopwatch(redrawn()) }")
    page.set_input_files("#upload input[type=file]", path)
    return page.evaluate(f"async () => await finished - {since}") / 1000


@contextmanager
def peak_memory(process: psutil.Process) -> Iterator[Callable[[], float]]:
    """In GB, of the server and its children, with shared pages counted once."""
    peaks, stop = [0], threading.Event()

    def watch() -> None:
        while not stop.wait(0.25):
            with suppress(psutil.Error):
                peaks.append(sum(one.memory_full_info().pss for one in [process, *process.children(recursive=True)]))

    threading.Thread(target=watch, daemon=True).start()
    yield lambda: max(peaks) / 1e9
    stop.set()


def wait_until_idle(process: psutil.Process) -> None:
    """A new server is still loading its kernels, and a new window is still drawing Chromium's own interface."""

    def used() -> float:
        return sum(sum(one.cpu_times()[:2]) for one in [process, *process.children(recursive=True)])

    before = -1.0
    while (now := used()) - before > 0.1:
        before = now
        time.sleep(1)


def start_up(folder: Path) -> Iterator[Row]:
    times = []
    for attempt in range(3):
        started = time.perf_counter()
        with serving(folder / f"start{attempt}") as (address, _), urlopen(f"{address}healthz"):
            times.append(time.perf_counter() - started)
    yield Row("Server ready", median(times), target=4)


def small(browser, address: str) -> Iterator[Row]:
    loads = []
    for _ in range(REPEATS):
        with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
            page = context.new_page()
            page.add_init_script(f"{STOPWATCH}; window.first = stopwatch(() => document.querySelector('#map .point'))")
            wait_until_idle(psutil.Process())
            page.goto(address, wait_until="commit")
            loads.append(page.evaluate("first") / 1000)
    yield Row("Penguins: cold page load to first chart", median(loads), target=2)
    with opened(browser, address) as dashboard:
        dashboard.click("#clusterers", "k-means")
        controls = [
            *[click("""input[id*='"standardise"']""")] * 2,
            *[click("""input[id*='whiten']""")] * 2,
            *[click("#step-cluster .icon-plus")] * 2,
            *map(method, ("nmf", "pca")),
            *map(method, ("dbscan", "agglomerative", "none", "kmeans")),
            *[click("#arrows")] * 2,
        ]
        times: dict[str, list[float]] = {"answered()": [], "allDrawn()": []}
        for turn in range(4):
            uncached = f"dimlens.edit({{'recipe.set_aside': {{rows: [{turn + 1}]}}}})"
            dashboard.page.evaluate(uncached)
            until = list(times)[turn % 2]
            times[until] += [after(dashboard, control, until) for control in controls]
        drawn = ("the map", "all three charts and the verdict")
        for what, seconds, target in zip(drawn, times.values(), (0.15, 0.3), strict=True):
            slowest = f"slowest of {len(seconds)}: {max(seconds) * 1000:.0f} ms"
            yield Row(f"Penguins: control to redraw of {what}", median(seconds), target=target, quality=slowest)


def against_plain_dash(browser, address: str, folder: Path) -> Iterator[Row]:
    path = write_csv(blobs(100_000, 20), folder / "100k.csv")
    ours, theirs = [], []
    with serving(folder / "plain", [sys.executable, str(Path(__file__).with_name("plain_dash.py"))]) as (plain, _):
        for _ in range(REPEATS):
            with opened(browser, address) as dashboard:
                time.sleep(1)
                ours.append(to_map(dashboard.page, path, "chosen"))
            with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
                page = context.new_page()
                page.add_init_script(STOPWATCH)
                page.goto(plain)
                page.wait_for_selector("#map .main-svg")
                time.sleep(1)
                theirs.append(to_map(page, path, "chosen"))
    yield Row("File chosen to map drawn, 100k x 20", median(ours), "plain Dash app", median(theirs), 3)


def selections(dashboard: Dashboard, size: str, target: float) -> Row:
    lassos = [
        f"""dimlens.act({{name: "select_area", on: "current",
        corners: Array.from({{length: 100}}, (_, j) => [{shift} + 4 * Math.cos(j / 16), 4 * Math.sin(j / 16)])}})"""
        for shift in range(REPEATS)
    ]
    panel = "document.querySelector('#selection')?.textContent"
    times = []
    for lasso in lassos:
        dashboard.settle()
        timing = f"""const before = {panel}, start = performance.now(); {lasso};
        return await stopwatch(() => {panel} !== before) - start"""
        times.append(dashboard.page.evaluate(f"async () => {{ {timing} }}") / 1000)
    return Row(f"Lasso to selection panel, {size}", median(times), target=target)


def large(browser, address: str, process: psutil.Process, folder: Path) -> Iterator[Row]:
    path = write_csv(blobs(1_000_000, 20, (0.5, 0.3, 0.15, 0.049, 0.001)), folder / "1m.csv")
    with opened(browser, address) as dashboard, peak_memory(process) as peak:
        yield Row("1M x 20: end of upload to map", to_map(dashboard.page, path, "sent"), target=5)
        yield Row("1M x 20: k-means with its elbow", after(dashboard, method("kmeans")))
        for what, until, counts in (("map", "answered()", (2, 6, 9)), ("verdict", "allDrawn()", (3, 7, 8))):
            changes = [after(dashboard, f"dimlens.edit({{'recipe.cluster.k': {k}}})", until) for k in counts]
            yield Row(f"1M x 20: change of k to the {what}", median(changes), target=1)
        colours = [after(dashboard, f"dimlens.edit({{'view.colour': 'column:v{n}'}})") for n in range(REPEATS)]
        dashboard.page.evaluate("dimlens.edit({'view.colour': null})")
        selecting = selections(dashboard, "1M x 20", 1)
        memory = f"server peak {peak():.2f} GB (target 2)"
        yield Row("1M x 20: change of colour", median(colours), target=1, quality=memory, quality_holds=peak() <= 2)
        yield selecting
    with opened(browser, address) as dashboard:
        dashboard.upload(folder / "100k.csv")
        yield selections(dashboard, "100k x 20", 0.3)
    times = []
    for seed in range(3):
        with opened(browser, address) as dashboard:
            dashboard.upload(write_csv(blobs(10_000, 50, seed=seed), folder / "10k.csv"))
            frame = "map().layout.xaxis.title.text.startsWith('TSNE')"
            times.append(after(dashboard, method("tsne"), frame))
            dashboard.settle()
    yield Row("t-SNE, 10k x 50: click to first frame", median(times), target=1)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch_chromium(playwright)
        yield from start_up(folder)
        with serving(folder / "data") as (address, process):
            wait_until_idle(process)
            yield from small(browser, address)
            yield from against_plain_dash(browser, address, folder)
            yield from large(browser, address, process, folder)
