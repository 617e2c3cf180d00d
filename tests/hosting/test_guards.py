import copy
import json
import re
import socket
import sys
import threading
from unittest.mock import Mock

import psutil
import pytest
import waitress
from hosting.programs import ROOT
from hosting.users import User, csv_bytes, routes_of, until

from dimlens.callbacks import redraw as render
from dimlens.cli import main
from dimlens.core.base.hosts import network_addresses
from dimlens.core.base.settings import Settings
from dimlens.core.hosting import throttle

PUBLIC = "https://school.example/tools/dimlens"


def test_no_route_takes_a_request_from_another_site(site):
    client = site.test_client()
    assert {("PUT", "/upload"), ("POST", "/_dash-update-component")} <= set(routes_of(site))
    for method, path in routes_of(site):
        for headers in ({"Origin": "http://localhost:81"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}):
            assert client.open(path, method=method, headers=headers, json={}).status_code == 403
    assert client.put("/upload", headers={"Origin": "http://localhost"}, data=csv_bytes()).status_code == 200


@pytest.mark.parametrize(
    ("bound", "host", "status"),
    [
        ("127.0.0.1", "localhost:8050", 200),
        ("::1", "[::1]:8050", 200),
        ("127.0.0.1", "rebound.example", 403),
        ("127.0.0.1", "127.0.0.1.example", 403),
        ("0.0.0.0", "classroom.example", 200),
    ],
)
def test_a_local_server_answers_only_to_local_names(client, bound, host, status):
    assert client.get("/", headers={"Host": host}, environ_overrides={"SERVER_NAME": bound}).status_code == status


def test_a_public_address_sets_prefix_host_origin_and_cookie(site_with):
    client = site_with(public_url=PUBLIC).test_client()
    for path in ("/tools/dimlens", "/tools/dimlens/", "/"):
        page = client.get(path, headers={"Host": "school.example"})
        assert 'src="/tools/dimlens/assets/state.js' in page.text
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/tools/dimlens"} <= set(page.headers["Set-Cookie"].split("; "))
    for origin, status in (("https://school.example", 200), ("http://school.example", 403), ("https://school", 403)):
        assert client.put("/tools/dimlens/upload", headers={"Origin": origin}, data=csv_bytes()).status_code == status


def test_answers_carry_the_policy_and_are_not_cached(client):
    headers = client.get("/").headers
    assert "default-src 'self'" in headers["Content-Security-Policy"] and headers["Cache-Control"] == "no-store"
    assert "unsafe-inline" not in re.search("script-src[^;]*", headers["Content-Security-Policy"])[0]


def test_the_password_guards_every_route_until_it_is_given_or_changed(site_with):
    site = site_with(password="合言葉")
    client = site.test_client()
    assert "_dash-config" not in client.get("/").text and client.get("/healthz").status_code == 200
    for method, path in [*routes_of(site), ("GET", "/_dash-layout"), ("GET", "/assets/state.js")]:
        assert client.open(path, method=method, json={}).status_code == 401
    assert client.post("/?lang=ja", data={"password": "合言葉"}).location == "/?lang=ja"
    for password, status in (("合言葉", 200), ("another", 401)):
        restarted = site_with(password=password).test_client()
        restarted.set_cookie("dimlens_session", client.get_cookie("dimlens_session").value)
        assert restarted.get("/_dash-layout").status_code == status


def test_signing_out_lasts_although_an_answer_was_on_its_way(site_with):
    user = User(site_with(password="right"))
    user.http.post("/", data={"password": "right"})
    assert "Sign out" in user.settle().settle({"screen.dialog": "my_data"}).text("dialog")
    for response, renews in ((user.http.get("/"), True), (user.redraw(), False)):
        assert ("dimlens_session" in str(response.headers)) == renews
    assert user.post("sign-out").status_code == 200
    assert user.redraw().status_code == 401


def test_an_empty_password_stops_the_start_but_other_empty_settings_are_unset(monkeypatch, tmp_path, capsys):
    for name in Settings.model_fields.keys() - {"password"}:
        monkeypatch.setenv(f"DIMLENS_{name.upper()}", "")
    assert Settings().quota_mb == 50_000 and Settings().public_url is None
    monkeypatch.setenv("DIMLENS_PASSWORD", "")
    monkeypatch.setenv("DIMLENS_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(waitress, "create_server", Mock(side_effect=AssertionError("it started")))
    with pytest.raises(SystemExit, match="2"):
        main(["--no-browser"])
    assert re.search("DIMLENS_PASSWORD .* set but empty", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("published", "status"), [("127.0.0.1:8050", 403), ("[::1]:80", 403), ("8050", 200), ("0.0.0.0:8050", 200)]
)
def test_a_container_published_on_loopback_answers_only_to_local_names(site_with, published, status):
    client, inside = site_with(published=published).test_client(), {"SERVER_NAME": "0.0.0.0"}
    assert client.get("/healthz", headers={"Host": "rebound.example"}, environ_overrides=inside).status_code == status
    assert client.get("/healthz", headers={"Host": "localhost:8050"}, environ_overrides=inside).status_code == 200


def test_compose_tells_dimlens_where_it_is_published():
    compose = (ROOT / "compose.yaml").read_text(encoding="utf-8")
    published = re.search('DIMLENS_PUBLISHED: "(.*?)"', compose)[1]
    assert f'- "{published}:8050"' in compose


@pytest.mark.parametrize("depth", [100, 300, 900])
def test_deeply_nested_json_is_refused_on_every_route(site, depth):
    user, nested = User(site), '{"a":' * depth + "1" + "}" * depth
    user.upload(csv_bytes())
    body = user.render_body() | {"state": user.state | {"pinned": "NESTED"}, "arguments": {}}
    text = json.dumps(body).replace('"NESTED"', nested)
    for method, path in routes_of(site):
        if method == "POST":
            refusal = 422 if path.startswith("/export/figure.") else 400  # a figure comes as SVG, and this is none
            assert user.http.post(path, data=text, content_type="application/json").status_code == refusal, path
    assert user.http.put(f"/open/recipe/{user.state['dataset']}", data=nested).status_code in (400, 422)


def try_passwords(client, passwords):
    return [client.post("/", data={"password": password}).status_code for password in passwords]


def test_one_persons_typos_lock_out_nobody_else_at_the_same_address(site_with):
    site = site_with(password="right")
    answers = try_passwords(site.test_client(), ["wrong"] * throttle.TRIES_PER_ADDRESS + ["right"])
    assert answers.count(401) == throttle.TRIES_PER_BROWSER and answers[-1] == 429
    assert try_passwords(site.test_client(), ["wrong", "right"]) == [401, 303]


def test_guessing_without_cookies_is_slowed_for_a_minute(site_with, monkeypatch):
    client = site_with(password="right").test_client(use_cookies=False)
    answers = try_passwords(client, ["wrong"] * throttle.TRIES_PER_ADDRESS + ["right"])
    assert answers == [401] * throttle.TRIES_PER_ADDRESS + [429]
    monkeypatch.setattr(throttle, "TRIES_SECONDS", 0)
    assert try_passwords(client, ["right"]) == [303]


def test_the_network_addresses_are_those_that_others_can_use(monkeypatch):
    cards = {"lo": "127.0.0.1", "wifi": "192.0.2.7", "unplugged": "192.0.2.8", "unassigned": "169.254.3.4"}
    addresses = {name: [Mock(family=socket.AF_INET, address=address)] for name, address in cards.items()}
    addresses["wifi"].append(Mock(family=psutil.AF_LINK, address="02:00:00:00:00:01"))
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {name: Mock(isup=name != "unplugged") for name in cards})
    assert network_addresses() == ["192.0.2.7"]


def test_malformed_requests_get_a_4xx(site):
    client = site.test_client()
    bodies = [b"", b"{", b"[]", b"null", b"\xff", b'{"state": "\\ud800"}', b"[" * 5000, b"{}"]
    for method, path in routes_of(site):
        for body in bodies[:-1] if "cancel" in path else bodies:
            answer = client.open(path, method=method, data=body, content_type="application/json")
            assert answer.status_code < 500 and (method == "PUT" or answer.status_code >= 400), (path, body)
    for path in ("/nothing", "/assets/../app.py", "/_dash-component-suites/os/x.js", "/_dash-component-suites/dash/x"):
        assert client.get(path).status_code == 404
    assert client.post("/action/pin", json={"state": {"x": "x" * 17_000_000}}).status_code == 413
    for arguments in (None, {"rows": "x"}, {"rows": [0]}, {"other": 1}):
        assert client.post("/action/select_rows", json={"state": {}, "arguments": arguments}).status_code == 400


def test_a_damaged_render_request_is_drawn_or_refused(site):
    user = User(site)
    whole = user.render_body()
    places = [(key,) for key in whole]
    places += [("state", key) for key in ("dataset", "recipe", "screen", "selection", "pinned", "new_rows")]
    for *parents, last in places:
        for junk in (None, "../x", [[]], {"a": {"b": 1}}):
            node = body = copy.deepcopy(whole)
            for parent in parents:
                node = node[parent]
            node[last] = junk
            assert user.redraw(body).status_code in (200, 400), (last, junk)


def test_a_fault_of_ours_is_a_500_with_a_message(site, monkeypatch):
    user = User(site)
    monkeypatch.setattr(render, "page_regions", lambda _: 1 / 0)
    answer = user.redraw()
    assert answer.status_code == 500 and "Your data is unchanged" in answer.json["message"]


def test_the_page_loads_while_another_thread_is_importing_pandas(site, monkeypatch, tmp_path):
    user = User(site).settle()
    (tmp_path / "pandas.py").write_text(
        "import time\ntime.sleep(0.3)\nclass Series: ...\nDatetimeIndex = NaT = NA = Series"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "pandas", None)
    del sys.modules["pandas"]
    importing = threading.Thread(target=__import__, args=["pandas"])
    importing.start()
    until(lambda: "pandas" in sys.modules)
    assert user.http.get("/_dash-layout").status_code == 200
    importing.join()


def test_the_manual_lists_every_setting_once():
    listed = re.findall(r"^\| `DIMLENS_(\w+)`", (ROOT / "docs/hosting.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(name.upper() for name in Settings.model_fields)
