import gc

import numpy as np
import pandas as pd
import pytest
from driver import Dashboard, WarmBrowser, launch_chromium, serving

from dimlens.app import create_app
from dimlens.core.analysis import Analysis
from dimlens.core.base.settings import Settings
from dimlens.core.dataset import Dataset, file_dataset
from dimlens.core.hosting.services import Services
from dimlens.core.reading.formats.frames import table_from_frame
from dimlens.core.recipe import parse_recipe
from dimlens.core.samples import sample
from dimlens.core.view.scene import Scene
from dimlens.core.view.state import State

gc.set_threshold(100_000)  # as in cli.py: the libraries' objects are many, and never garbage

# With the long files started first, the short ones fill the end of a parallel run and no core is left idle.
LONGEST_FIRST = [
    "browser/test_screens.py",
    "browser/test_main_job.py",
    "browser/test_real_hands.py",
    "browser/test_firefox.py",
    "browser/test_hosting.py",
    "browser/",
    "components/test_walk.py",
    "test_show.py",
    "test_package.py",
    "hosting/",
    "components/",
]


def pytest_collection_modifyitems(items):
    def turn(item):
        return [not item.nodeid.startswith(f"tests/{start}") for start in LONGEST_FIRST]

    items.sort(key=turn)


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as (address, _):
        yield address


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def chromium(playwright):
    return launch_chromium(playwright, *WarmBrowser.SWITCHES, windowless=True)


@pytest.fixture(scope="session")
def browser(chromium, address):
    return WarmBrowser(chromium, address)


@pytest.fixture
def visit(browser, address):
    """Opens the page for a new visitor."""
    opened = []

    def open_page(query="?lang=en", size=(1366, 768), **options):
        opened.append(Dashboard(browser, address, query, size, **options))
        return opened[-1]

    yield open_page
    for dashboard in opened:
        dashboard.close()
    assert [fault for dashboard in opened for fault in dashboard.faults] == []


@pytest.fixture
def dashboard(visit):
    return visit()


@pytest.fixture
def services(tmp_path):
    return Services(Settings(data_dir=tmp_path / "data"))


@pytest.fixture
def client(services):
    return create_app(services).server.test_client()


@pytest.fixture
def analysis_for():
    """From a sample's name, a path or a DataFrame."""

    def make(data, recipe=None):
        if isinstance(data, pd.DataFrame):
            dataset = Dataset("frame", "frame.csv", table_from_frame(data), "frame")
        else:
            dataset = sample(data) if isinstance(data, str) else file_dataset(data)
        return Analysis(dataset, parse_recipe(recipe or {}))

    return make


@pytest.fixture
def scene_for(analysis_for):
    def make(data, recipe=None, **state):
        return Scene(analysis_for(data, recipe), State.model_validate({"recipe": recipe or {}, **state}))

    return make


@pytest.fixture
def customers():
    """Three planted segments, with an id, a category and a few gaps."""
    random = np.random.default_rng(0)
    segment = random.choice(3, 600, p=[0.5, 0.3, 0.2])
    means = np.array([[25, 300, 12], [45, 900, 4], [65, 350, 22]])[segment]
    table = pd.DataFrame(
        (means + random.normal(size=(600, 3)) * [3, 50, 1.5]).round(1), columns=["age", "spend", "visits"]
    )
    table.loc[[5, 50], "spend"] = np.nan
    table.insert(0, "customer_id", [f"{number:05d}" for number in range(600)])
    return table.assign(region=random.choice(["north", "south"], 600))
