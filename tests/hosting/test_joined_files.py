import re

import pytest
from hosting.users import User

from dimlens.core.analysis import short_id
from dimlens.core.base.shape_options import MOST_JOINS
from dimlens.core.pipeline import fitted
from dimlens.core.recipe import Recipe, with_edits

SHOPS = ("shop,a,b\n" + "".join(f"shop {n},{n * n % 17}.5,{n * 7 % 11}.25\n" for n in range(12))).encode()
OWNERS = ("name,owner\n" + "".join(f"shop {n},{['Ann', 'Bob'][n % 2]}\n" for n in range(12))).encode()


def add_columns(user, content=OWNERS, name="owners.csv"):
    action = user.http.put("/open/columns", headers={"Dimlens-Upload": f"name={name}"}, data=content).json["action"]
    user.act(action["name"], dataset=action["dataset"])
    return action["dataset"]


def sees_the_owners(user):
    return "Ann" in user.settle().rows().text


@pytest.fixture
def user(site):
    user = User(site)
    user.upload(SHOPS, "shops.csv")
    user.second = add_columns(user)
    return user.settle({"recipe.filters": [{"column": "owner", "values": ["Ann"]}], "screen.dialog": "shape"})


def test_deleting_the_second_file_loses_nothing_else_and_adding_it_again_mends_all(user, services):
    recipe = user.state["recipe"]
    assert "12 of 12 matched" in user.text("dialog") and "6 of 12" in user.text("headline")
    user.act("delete", dataset=user.second)
    assert not [folder for folder in services.cache.datasets() if short_id(user.second) in folder]
    assert not sees_the_owners(user) and "owners.csv are left out" in user.text("banner")
    assert user.state["recipe"] == recipe
    add_columns(user)
    assert sees_the_owners(user) and user.state["recipe"] == recipe and "6 of 12" in user.text("headline")


def test_a_link_a_project_and_my_data_bring_the_second_file(site, user):
    user.act("share")
    user.render({"screen.dialog": "share"})
    assert "the whole of owners.csv" in user.text("dialog")
    linked, restored = User(site), User(site)
    linked.act("open_link", token=re.search(r"#share=(\w+)", user.text("dialog"))[1])
    project = restored.http.put("/open/project", data=user.post("export/project").data)
    restored.state = with_edits(restored.state, project.json["edits"])
    first = user.state["dataset"]
    user.upload(SHOPS + b"shop 99,1.5,2.5\n")
    user.act("reopen", dataset=first)
    assert sees_the_owners(user)
    user.act("delete", dataset=user.second)
    assert sees_the_owners(linked) and sees_the_owners(restored)


def test_a_recipe_reaches_only_its_users_own_files(site, user):
    other = User(site)
    other.upload(SHOPS)
    other.state["recipe"] = user.state["recipe"]
    assert not sees_the_owners(other)


def test_a_corrected_file_takes_the_place_of_one_with_duplicates(user):
    add_columns(user, OWNERS + b"shop 3,Cy\n")
    assert "has shop 3 more than once" in user.settle().text("dialog")
    add_columns(user)
    assert len(user.state["recipe"]["join"]) == 1 and sees_the_owners(user)


def test_the_most_joined_files_leave_room_in_windowss_260_characters(user, services):
    added = [add_columns(user, OWNERS.replace(b"owner", b"owner%d" % n), f"{n}.csv") for n in range(MOST_JOINS - 1)]
    recipe = Recipe.model_validate(user.state["recipe"])
    owner = next(services.uploads.folder.iterdir()).name
    key = services.analysis(owner, user.state["dataset"], recipe).key(fitted)
    assert len(recipe.join) == MOST_JOINS
    services.cache.store(key, "result")
    services.jobs.board.job(key).watch(f"{owner}.{'0' * 32}")
    data = services.settings.data_dir
    longest = max(len(str(path.relative_to(data))) for path in data.rglob("*"))
    assert len(r"C:\Users\twenty.letters.long.\AppData\Local\dimlens") + 1 + longest < 260

    services.sweep()
    assert (data / "cache" / key).exists()
    services.uploads.remove(owner, added[-1])  # as when it expires
    services.sweep()
    assert not (data / "cache" / key).exists()
