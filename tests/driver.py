"""Starting the real server and driving the real page. The benchmarks use this too."""

import copy
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Firefox's own requests, beyond those that Playwright switches off. The tests' servers need no name looked up.
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
SETTLED = """() => {
  const root = document.documentElement;
  const graphs = [...document.querySelectorAll(".graph")].filter((graph) => graph.offsetParent);
  return root.dataset.tab && !root.matches(".waiting, .busy, .drawing") && !dimlens.storing()
    && !document.querySelector("#upload-status *")
    && graphs.every((graph) => graph.querySelector(".main-svg") && !graph.querySelector(".dash-graph--pending"));
}"""


@contextmanager
def serving(data_dir, command=None, cwd=None, **settings):
    """Yields the address and the process of a server on a free loopback port."""
    command = command or [str(Path(sys.executable).with_name("dimlens"))]
    environment = os.environ | {f"DIMLENS_{key.upper()}": str(value) for key, value in settings.items()}
    process = psutil.Popen(
        [*command, "--port", "0", "--no-browser"],
        env=environment | {"DIMLENS_DATA_DIR": str(data_dir)},
        cwd=cwd,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        yield re.search(r"http://\S+", process.stdout.readline())[0], process
    finally:
        for member in [*process.children(recursive=True), process] if process.is_running() else []:
            if member.is_running():
                member.kill()
        process.wait()
        process.stdout.close()


def launch_chromium(playwright, *switches, windowless=False):
    """The headless shell draws the same page with no window around it, which is a third of the cost of opening one."""
    whole, shell = ["chromium", "google-chrome"], ["chromium-headless-shell"]
    programs = shell + whole if windowless else whole + shell
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, programs)), None)
    return playwright.chromium.launch(executable_path=found, args=[*QUIET, "--enable-unsafe-swiftshader", *switches])


def launch_firefox(playwright, downloads):
    """The stock browser, over WebDriver BiDi. Playwright is not told of the files that it saves in `downloads`."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox"),
        firefox_user_prefs=QUIET_FIREFOX,
        downloads_path=downloads,
        env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # or it ignores `services.settings.server`
    )


class WarmBrowser:
    """For visitors who come one after another. They share nothing but the fetched and compiled scripts, which are
    half the cost of opening the page. Chromium keeps those only if it is launched with SWITCHES."""

    SWITCHES = ("--process-per-site", "--js-flags=--no-flush-bytecode")

    def __init__(self, browser, address):
        self.browser, self.address, self.contexts = browser, address, {}

    def new_visitor(self, **options):
        """A context whose first page has to stay, since the site's process ends with its last one."""
        if (kind := str(options)) not in self.contexts:
            self.contexts[kind] = self.browser.new_context(**options)
            self.contexts[kind].new_page().goto(f"{self.address}assets/fonts/OFL.txt")
        context = self.contexts[kind]
        first, *left_open = context.pages
        for page in left_open:
            page.close()
        first.evaluate("localStorage.clear()")
        context.clear_permissions()
        context.clear_cookies()
        return context


class Dashboard:
    """One browser on the page. It collects console errors and requests to anywhere else in `faults`."""

    def __init__(self, browser, address, query="?lang=en", size=(1366, 768), **options):
        self.address, self.faults = address, []
        self.shared = isinstance(browser, WarmBrowser)
        new_context = browser.new_visitor if self.shared else browser.new_context
        self.context = new_context(viewport={"width": size[0], "height": size[1]}, **options)
        self.page = page = self.context.new_page()
        page.set_default_timeout(30_000)
        page.on("console", lambda note: note.type == "error" and self.faults.append(note.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        own = (address, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or self.faults.append(request.url))
        page.goto(address + query)
        self.settle()

    def close(self):
        for part in self.context.pages[1:] if self.shared else [self.context]:
            part.close()

    def settle(self):
        for _ in range(2):  # a control's change reaches the state a moment after the event
            self.page.wait_for_timeout(60)
            self.page.wait_for_function(SETTLED)

    def click(self, selector, text=None, settle=True):
        target = self.page.locator(selector)
        target = (target.get_by_text(text, exact=True) if text else target).first
        with self.in_its_menu(target):
            target.click()
        if settle:
            self.settle()

    @contextmanager
    def in_its_menu(self, target):
        """Opens the map's menu that hides `target`, if one does, and closes it afterwards."""
        hidden = "(part) => !part.closest('summary') && part.closest('#map-controls .menu:not([open])')?.id"
        if menu := target.evaluate(hidden):
            self.page.click(f"#{menu} > summary")
        yield
        if menu:
            self.page.click(f"#{menu} > summary")

    def other_method(self, step, title):
        self.click(f"{step} .methods > summary", settle=False)
        self.click(f"{step} .popover-body", title)

    def press(self, selector, milliseconds=120):
        """A click as a hand makes it, which does not wait for the page."""
        box = self.page.locator(selector).first.bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=milliseconds)

    def network(self, latency=0, offline=False):
        conditions = {"offline": offline, "latency": latency, "downloadThroughput": -1, "uploadThroughput": -1}
        self.devtools = getattr(self, "devtools", None) or self.context.new_cdp_session(self.page)
        self.devtools.send("Network.enable")
        self.devtools.send("Network.emulateNetworkConditions", conditions)

    def second_tab(self):
        tab = copy.copy(self)
        tab.page, tab.devtools = self.context.new_page(), None
        tab.page.goto(f"{self.address}?lang=en")
        tab.settle()
        return tab

    def recipe(self):
        return self.page.evaluate("dimlens.state().recipe")

    def control(self, path):
        return self.page.locator(f"""input[id*='"control":"{path}"']""")

    def choose(self, path, label):
        with self.in_its_menu(self.control(path)):
            self.control(path).locator("..").click()
            self.page.get_by_role("option", name=label, exact=True).click()
        self.settle()

    def type(self, path, text, settle=True):
        self.control(path).fill(str(text))
        self.control(path).press("Enter")
        if settle:
            self.settle()

    def flip(self, path):
        self.control(path).locator("..").click()
        self.settle()

    def upload(self, path, settle=True):
        self.page.set_input_files("#upload input[type=file]", path)
        if settle:
            self.settle()

    def text(self, selector):
        return self.page.locator(selector).first.inner_text()

    def graph(self, graph_id, expression):
        """Evaluates `expression` with `g` as the graph's Plotly element."""
        return self.page.locator(f"#{graph_id} .js-plotly-plot").evaluate(f"g => {expression}")

    def pixel(self, graph_id, x, y):
        self.page.locator(f"#{graph_id}").scroll_into_view_if_needed()
        return self.graph(
            graph_id,
            f"""{{ const {{xaxis, yaxis}} = g._fullLayout, box = g.getBoundingClientRect();
            return [box.left + xaxis._offset + xaxis.l2p({x}), box.top + yaxis._offset + yaxis.l2p({y})] }}""",
        )

    def click_chart(self, graph_id, x, y):
        self.page.mouse.move(*self.pixel(graph_id, x, y))
        self.page.wait_for_timeout(120)  # Plotly throttles hover, which its click relies on
        self.page.mouse.down()
        self.page.mouse.up()
        self.settle()

    def lasso(self, corners, graph_id="map"):
        first, *others = [self.pixel(graph_id, x, y) for x, y in corners]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for corner in [*others, first]:
            self.page.mouse.move(*corner, steps=4)
        self.page.mouse.up()
        self.settle()

    def labels(self, graph_id):
        """The placed labels' texts, having checked that none overlaps another."""
        boxes = self.graph(
            graph_id,
            """[...g.querySelectorAll(".placed-labels text")].map((label) => {
              const {x, y, width, height} = label.getBBox();
              return [label.textContent, x, y + 0.1 * height, x + width, y + 0.9 * height] })""",
        )
        for place, (name, left, top, right, bottom) in enumerate(boxes):
            for other, left2, top2, right2, bottom2 in boxes[:place]:
                assert not (left < right2 and left2 < right and top < bottom2 and top2 < bottom), (name, other)
        return [box[0] for box in boxes]
