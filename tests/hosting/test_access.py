"""The ways back to a user's tables: the local start's key, private links, and what an earlier release stored."""

import re
import shutil
import signal
import webbrowser
from pathlib import Path
from unittest.mock import Mock

import pytest
import waitress
from hosting.users import User, csv_bytes

from dimlens import server
from dimlens.app import create_app
from dimlens.core.view.keeping import linked
from dimlens.core.view.state import State

RELEASED = Path(__file__).with_name("released")  # a data folder as Dimlens 0.1.0 wrote it
RELEASED_COOKIE = "released-browser".ljust(43, "0")
RELEASED_TABLE, RELEASED_NEW_ROWS = "009b3030eef15160d07c592bc528f4cc", "c9ee31f48968b40f34ce75a4fc98625a"
RELEASED_LINK, RELEASED_SAMPLE_LINK = "22f9ac886ee08c9da01461b60f1be045", "8d1a6e9976efb9642c3bcbbe75a48362"
RELEASED_RESULT = "2 clusters.* PC2 and PC1 hold 96.3%.*12 rows, 3 robustly scaled columns, PCA, k-means"


def my_data(user):
    user.settle().render({"screen.dialog": "my_data"})
    return user.text("dialog")


def tables(user):
    return set(re.findall(r"(\w+)\.csv", my_data(user)))


def with_table(site, name):
    user = User(site)
    user.upload(csv_bytes(), f"{name}.csv")
    return user


def private_key(user):
    user.act("make_key")
    return re.search(r"#key=(\w+)", my_data(user))[1]


@pytest.fixture
def released(site, services):
    shutil.copytree(RELEASED, services.settings.data_dir, dirs_exist_ok=True)
    user = User(site)
    user.http.set_cookie("dimlens_owner", RELEASED_COOKIE)
    return user


def assert_as_released(user):
    assert re.search(RELEASED_RESULT, user.settle().text("headline"))
    assert (user.state["selection"], user.state["pinned"]) == ({"rows": [1, 2]}, {"scaling": "none"})


def test_released_uploads_settings_and_links_open(site, released):
    assert tables(released) == {"marks", "later"}
    released.act("reopen", dataset=RELEASED_TABLE)
    assert_as_released(released)
    assert released.state["new_rows"] == RELEASED_NEW_ROWS
    student = User(site)
    assert student.act("open_link", token=RELEASED_LINK)["message"] is None
    assert_as_released(student)
    copy = student.state["dataset"]
    assert student.act("open_link", token=RELEASED_LINK)["edits"]["dataset"] == copy
    student.act("open_link", token=RELEASED_SAMPLE_LINK)
    assert (student.state["dataset"], student.state["recipe"]["seed"]) == ("sample-iris", 3)


def test_a_released_recipe_keeps_its_meaning_and_so_does_one_saved_today(site, services):
    user, recipe = with_table(site, "marks"), {"features": ["x0", "x1"], "truth": "x1"}
    held = user.state["dataset"]
    today = linked(State(dataset=held, recipe=recipe))
    for stored, roles in (({"recipe": recipe}, {"x1": "feature"}), (today, None)):
        user.act(
            "open_link", token=services.links.make(next(services.uploads.folder.iterdir()).name, held, stored).token
        )
        assert user.state["recipe"].get("roles") == roles


def test_a_tab_merges_its_work_with_a_released_analysis_as_that_was_opened(site, services):
    """Or each name would come back a second time, in its earlier spelling, as the work of another tab."""
    user, name = with_table(site, "marks"), {"text": "Size", "looks_like": {"x0": 0.9, "x1": 0.8}}
    held, stored = user.state["dataset"], {"recipe": {"component_names": [name | {"among": 0, "colour": 0}]}}
    services.uploads.keep_state(next(services.uploads.folder.iterdir()).name, held, stored)
    theirs = user.post("keep", over="").json["stored"]["recipe"]
    assert theirs["component_names"] == [name]
    assert theirs == {"version": 2, **user.act("reopen", dataset=held)["edits"]["recipe"]}


@pytest.mark.parametrize("way", ["open_link", "reopen"])
def test_released_work_on_the_default_settings_keeps_those_defaults(site, services, way):
    user = User(site)
    user.upload(
        b"a,b,churn\n" + b"".join(b"%d.5,%d.5,%d\n" % (n * 7 % 11, n * 5 % 13, n % 2) for n in range(30)), "t.csv"
    )
    owner, held = next(services.uploads.folder.iterdir()).name, user.state["dataset"]
    today = linked(State(dataset=held, view={"ellipses": True}))
    for stored, columns in (({"view": {"ellipses": True}}, 3), (today, 2)):
        services.uploads.keep_state(owner, held, stored)
        user.act(way, dataset=held, token=services.links.make(owner, held, stored).token)
        assert f"{columns} standardised columns" in user.settle().text("headline")


def test_a_released_upload_with_no_setting_opens_as_it_did(site, services, released):
    content = b"a,b,churn\n" + b"".join(b"%d.5,%d.5,%d\n" % (n * 7 % 11, n * 5 % 13, n % 2) for n in range(30))
    untouched = next(services.uploads.folder.glob(f"*/{RELEASED_NEW_ROWS}"))
    (untouched / "content").write_bytes(content)
    for held, columns in ((RELEASED_NEW_ROWS, 3), (released.upload(content)["edits"]["dataset"], 2)):
        released.act("reopen", dataset=held)
        assert f"{columns} standardised columns" in released.settle().text("headline")


def test_whoever_started_the_server_can_take_tables_whose_cookie_is_lost(site, services, released, site_with):
    keyed, home, stranger = with_table(site, "keyed"), User(site), User(site)
    private_key(keyed)
    home.act("start", key=services.owners.new_start_key())
    stranger.act("take_strays")
    assert tables(stranger) == set() and "more table" not in my_data(stranger)
    assert ["the address that Dimlens printed" in my_data(user) for user in (stranger, home)] == [True, False]

    published = User(site_with(public_url="http://localhost/"))
    published.http.set_cookie("dimlens_owner", home.http.get_cookie("dimlens_owner").value)
    published.act("take_strays")
    assert tables(home) == set() and "2 more tables" in my_data(home)

    home.act("take_strays")
    assert (tables(home), tables(keyed), tables(released)) == ({"marks", "later"}, {"keyed"}, set())
    home.act("reopen", dataset=RELEASED_TABLE)
    assert_as_released(home)


def test_the_start_key_gathers_every_local_browsers_tables_and_links(site, services, released):
    key, other, fresh = services.owners.new_start_key(), with_table(site, "other"), User(site)
    earlier, follower = private_key(other), User(site)
    follower.act("follow_key", key=earlier, agreed="yes")
    for user in (released, other, fresh, released):
        assert user.act("start", key=key) == {}
    services.sweep()
    late, student = User(site), User(site)
    late.act("follow_key", key=earlier, agreed="yes")
    for user in (released, other, fresh, follower, late):
        assert tables(user) == {"marks", "later", "other"}
    fresh.act("reopen", dataset=RELEASED_TABLE)
    student.act("open_link", token=RELEASED_LINK)
    assert_as_released(fresh)
    assert_as_released(student)


def test_only_this_starts_key_counts(site, services):
    user = with_table(site, "mine")
    assert "earlier start" in user.act("start", key="")["message"]
    stale = services.owners.new_start_key()
    user.act("start", key=services.owners.new_start_key())
    for key in (stale, "鍵", private_key(user)):
        stranger = User(site)
        assert "earlier start" in stranger.act("start", key=key)["message"] and tables(stranger) == set()


@pytest.mark.parametrize(("host", "keyed"), [("127.0.0.1", True), ("0.0.0.0", False)])
def test_only_a_loopback_start_opens_an_address_with_a_key(services, monkeypatch, capsys, host, keyed):
    app = create_app(services)
    monkeypatch.setattr(server, "running_app", lambda: app)
    monkeypatch.setattr(server, "network_addresses", lambda: ["192.0.2.7"])
    monkeypatch.setattr(server, "listen", lambda *address: [Mock(getsockname=lambda: address)])
    monkeypatch.setattr(waitress, "create_server", Mock())
    monkeypatch.setattr(signal, "signal", Mock())
    monkeypatch.setattr(webbrowser, "open", opened := Mock())
    server.serve_locally(host, 8050, open_browser=True)
    address, printed = opened.call_args.args[0], re.findall(r"http://\S+", capsys.readouterr().out)
    assert printed == ["http://127.0.0.1:8050/", address if keyed else "http://192.0.2.7:8050/"]
    assert ("message" not in User(app.server).act("start", key=address.partition("#start=")[2])) == keyed


def test_a_private_link_restores_access_to_later_tables_too(site):
    key, second, third = private_key(with_table(site, "first")), User(site), User(site)
    second.act("follow_key", key=key, agreed="yes")
    second.upload(csv_bytes(), "second.csv")
    third.act("follow_key", key=key, agreed="yes")
    assert tables(third) == {"first", "second"}


def test_a_link_from_somebody_else_gets_them_nothing_unasked(site, released):
    sender = with_table(site, "bait")
    key = private_key(sender)
    assert "If somebody sent it to you" in released.act("follow_key", key=key)["question"]
    released.upload(csv_bytes(), "next.csv")
    released.act("follow_key", key=key, agreed="yes")
    assert released.state["dataset"] == "sample-penguins"
    assert "3 tables that this browser had before" in my_data(released) and "can read what you" in my_data(released)
    assert tables(sender) == {"bait"}
    released.act("leave_key")
    assert tables(released) == {"marks", "later", "next"}
    released.act("follow_key", key=key, agreed="yes")
    released.act("bring_along")
    assert tables(released) == tables(sender) == {"bait", "marks", "later", "next"}


def test_revoking_a_private_link_shuts_out_all_who_used_it_but_the_revoker(site):
    key, restored, thief = private_key(with_table(site, "first")), User(site), with_table(site, "theirs")
    for user in (restored, thief):
        user.act("follow_key", key=key, agreed="yes")
    restored.act("revoke_key")
    for tried in (key, "*"):
        assert "revoked" in thief.act("follow_key", key=tried, agreed="yes")["message"]
    assert (tables(restored), tables(thief)) == ({"first"}, {"theirs"})
    assert private_key(restored) != key


def test_my_data_counts_tables(site):
    user = User(site)
    for seed in range(9):
        user.upload(csv_bytes(5, seed=seed))
    assert "Tables 1–8 of 9" in my_data(user)
