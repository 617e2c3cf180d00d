import gc
import json
import weakref

import pytest
from hosting.users import User, csv_bytes

from dimlens.app import create_app
from dimlens.core.base.settings import Settings
from dimlens.core.charts import registry as charts
from dimlens.core.charts.parts.base import Drawing
from dimlens.core.hosting.jobs.warm import warm
from dimlens.core.hosting.services import Services
from dimlens.core.pipeline import table
from dimlens.core.recipe import Recipe


@pytest.fixture
def services(tmp_path):
    return Services(Settings(data_dir=tmp_path, warm=False, workers=0))


@pytest.fixture
def user(services):
    user = User(create_app(services).server)
    user.upload(csv_bytes(rows=30_000))
    return user


def test_a_deleted_table_is_freed_without_waiting_for_the_collector(user, services):
    owner = next(services.uploads.folder.iterdir()).name
    read = weakref.ref(services.analysis(owner, user.state["dataset"], Recipe())[table])
    warm()  # numba's compiler leaves cycles that hold its callers' frames, and a server never compiles in a request
    gc.collect()
    gc.disable()
    try:
        user.render({"recipe.cluster": {"method": "kmeans"}, "pinned": {"scaling": "none"}})
        for tab in ("components", "clusters", "table", "map"):
            user.render({"screen.tab": tab})
        for reduce in ({"components": 0}, {"components": 99}, {"method": "tsne"}):
            user.render({"recipe.reduce": reduce})
        assert user.reply["busy"] and read() is not None
        user.act("delete", dataset=user.state["dataset"])
        assert read() is None
    finally:
        gc.enable()


def test_a_chart_that_cannot_be_sent_spoils_only_its_own_card(user, monkeypatch):
    monkeypatch.setitem(charts.BESIDE_THE_MAP, "scree", lambda _: Drawing({"data": [{"x": {1j}}], "layout": {}}, ""))
    user.render()
    assert "could not be drawn" in user.text("side-1") and "scattergl" in user.text("map-card")


def test_a_state_is_stored_only_over_the_one_that_its_tab_has_seen(user):
    user.render({"recipe.groups": {"mine": {"rows": [1]}}})
    user.state["recipe"] = {}
    answer = json.loads(user.post("keep", over="an earlier revision").text)
    assert not answer["taken"] and list(answer["stored"]["recipe"]["groups"]) == ["mine"]


def test_an_action_meant_for_another_table_does_nothing(user):
    seen = user.state | {"dataset": "sample-iris"}
    assert json.loads(user.post("action/select_rows", arguments={"rows": [1]}, seen=seen).text) == {}


@pytest.mark.parametrize(("keep", "expected"), [(True, [1, *range(3, 30_001)]), (False, [1, 2])])
def test_setting_aside_adds_to_the_rows_set_aside_and_needs_a_selection(user, services, keep, expected):
    user.render({"recipe.set_aside": {"rows": [1]}})
    assert user.act("set_aside", keep=keep) == {"edits": {}}
    user.act("select_rows", rows=[2])
    user.act("set_aside", keep=keep)
    rows = Recipe.model_validate(user.state["recipe"]).set_aside
    assert list(rows.mask(30_000, rows.table).nonzero()[0] + 1) == expected


@pytest.mark.parametrize(
    ("cells", "hint", "typed"), [("{:,.1f}", "1,000.5", "40,000"), ("{:.1f}", "1.000,5", "40.000")]
)
def test_a_filters_limit_is_written_and_read_as_its_column_is(user, cells, hint, typed):
    lines = "".join(f"{cells.format(1000 * n + 0.5)};{n % 7}\n" for n in range(1, 61))
    user.upload(f"income;visits\n{lines if typed == '40,000' else lines.replace('.', ',')}".encode())
    user.act("add_filter", value="income")
    user.render({"screen.dialog": "filters"})
    assert f"from {hint}" in user.text("dialog")
    user.act("change_filter", column="income", nth=0, among=1, part="low", value=typed)
    assert user.state["recipe"]["filters"] == [{"column": "income", "low": 40_000}]


def test_a_poll_builds_only_what_can_still_change(services):
    user = User(create_app(services).server).settle()
    assert "map-card" not in user.render(poll=True)["current"]
    user.drawn["map-card"]["mark"] = ""  # as when the user has touched it
    assert "map-card" in user.render(poll=True)["slots"]
    assert "map-card" in user.render({"view.arrows": False}, poll=True)["slots"]
