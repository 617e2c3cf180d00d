"""Projects and recipes, and the routes that carry every export."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from dimlens.core.base import Notice, say
from dimlens.core.hosting.jobs.queue import Status
from dimlens.core.recipe import with_edits
from dimlens.core.samples import sample

FORMAT_1 = (Path(__file__).parent / "format-1.dimlens").read_bytes()
SLOW = {"dataset": "sample-iris", "recipe": {"reduce": {"method": "mds", "ordinal": True}}}


def download(client, name, state):
    return client.post(f"/export/{name}", json={"state": state, "ticket": "1"})


def opened(client, content):
    edits = client.put("/open/project", data=content).json["edits"]
    return {key: value for key, value in edits.items() if "." not in key}


def altered(members=None, **changes):
    source, file = zipfile.ZipFile(io.BytesIO(FORMAT_1)), io.BytesIO()
    contents = {name: source.read(name) for name in source.namelist()}
    contents["project.json"] = json.dumps(json.loads(contents["project.json"]) | changes)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (contents | (members or {})).items():
            if content is not None:
                archive.writestr(name, content)
    return file.getvalue()


def corrupted(member):
    at = zipfile.ZipFile(io.BytesIO(FORMAT_1)).getinfo(member).header_offset + 60
    return FORMAT_1[:at] + b"\0\0\0\0" + FORMAT_1[at + 4 :]


def test_format_1_still_opens(client):
    state = opened(client, FORMAT_1)
    assert (state["view"]["ellipses"], state["pinned"]["scaling"]) == (True, "none")
    summary = json.loads(download(client, "summary", state).data)
    assert (summary["cluster_sizes"], summary["cluster_names"]) == ([5, 4], {"1": "small"})
    assert download(client, "selection", state).text.count("\n") == 3
    assert download(client, "new-rows", state).text.splitlines()[1].endswith(",1,,small,exact,exact")


def test_a_project_saved_again_holds_the_same(client):
    saved = download(client, "project", opened(client, FORMAT_1))
    assert saved.headers["Content-Disposition"].endswith("%E5%BA%97-project.dimlens")
    before, after = (zipfile.ZipFile(io.BytesIO(content)) for content in (FORMAT_1, saved.data))
    assert after.namelist() == ["project.json", "data", "new-rows"]
    assert all(before.read(name) == after.read(name) for name in ("data", "new-rows"))
    assert opened(client, saved.data)["selection"] == json.loads(before.read("project.json"))["selection"]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"", "not a Dimlens project"),
        (b"a,b\n1,2\n", "not a Dimlens project"),
        (altered({"project.json": None}), "not a Dimlens project"),
        (altered(format="other"), "not a Dimlens project"),
        (FORMAT_1[:-40], "damaged"),
        (corrupted("data"), "damaged"),
        (corrupted("new-rows"), "damaged"),
        (altered({"project.json": "{"}), "damaged"),
        (altered({"data": None}), "damaged"),
        (altered(selection=3), "damaged"),
        (altered(version=3), "Update Dimlens"),
        (altered(recipe={"reduce": {"method": "isomap"}}), "isomap"),
        (altered({"data": "1,2\n" * 300_000}), "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_project_is_explained_and_leaves_nothing(client, services, content, told):
    services.settings = services.settings.model_copy(update={"max_upload_mb": 1})
    answer = client.put("/open/project", data=content)
    assert (answer.status_code, list(answer.json)) == (422, ["message"])
    assert told in answer.json["message"]
    assert not list(services.settings.data_dir.glob("uploads/*/*/content"))


def test_a_recipe_suits_a_longer_file_and_names_missing_columns(client):
    head, *rows = sample("iris").content.read_text().splitlines(keepends=True)

    def upload(text):
        return client.put("/upload", headers={"Dimlens-Upload": "name=t.csv"}, data=text).json["edits"]["dataset"]

    recipe = download(client, "recipe", {"dataset": upload(head + "".join(rows[:60])), "recipe": {"scaling": "minmax"}})
    longer = upload(head + "".join(rows))
    applied = with_edits({}, client.put(f"/open/recipe/{longer}", data=recipe.data).json["edits"])["recipe"]
    summary = json.loads(download(client, "summary", {"dataset": longer, "recipe": applied}).data)
    assert (summary["rows_used"], summary["recipe"]["scaling"]) == (150, "minmax")
    assert "last_row" not in summary["recipe"]["reading"]
    refused = client.put("/open/recipe/sample-wine", data=recipe.data).json
    assert "edits" not in refused and all(name in refused["message"] for name in head.split(",")[:4])
    assert "not a recipe" in client.put("/open/recipe/sample-wine", data='[{"a": 1}]').json["message"]


def test_another_browser_gets_nothing(client):
    state = opened(client, FORMAT_1)
    assert download(client, "original", state).status_code == 200
    assert download(client.application.test_client(), "original", state).status_code == 422


def test_a_project_needs_no_finished_fit_and_rows_do(client):
    assert [download(client, name, SLOW).status_code for name in ("project", "rows", "figure")] == [200, 202, 202]


def test_a_failed_job_ends_in_its_message(client, services, monkeypatch):
    failed = Status("failed", failure=Notice(say("page.fault")))
    monkeypatch.setattr(services.jobs, "watch", lambda _watcher, _owner, wanted: {one.key: failed for one in wanted})
    assert download(client, "report", SLOW).json == {"message": str(failed.failure.message)}
