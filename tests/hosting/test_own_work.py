"""A user's work on a workbook with a sheet for each month."""

import io

import numpy as np
import pandas as pd
import pytest
from hosting.users import User, csv_bytes

from dimlens.app import create_app


@pytest.fixture
def user(services):
    random, file = np.random.default_rng(0), io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for sheet, rows in (("Jan", 40), ("Feb", 50)):
            pd.DataFrame(random.normal(size=(rows, 3)), columns=[*"abc"]).to_excel(book, sheet_name=sheet, index=False)
    user = User(create_app(services).server)
    user.upload(file.getvalue(), "sales.xlsx")
    return user


def set_aside(user, rows, keep=False):
    user.act("select_rows", rows=rows)
    user.act("set_aside", keep=keep)
    return user.settle().text("headline")


def test_each_sheet_keeps_its_own_rows_set_aside(user):
    assert "38 of 40" in set_aside(user, [1, 2])
    user.render({"recipe.reading.sheet": "Feb"})
    assert "47 of 50" in set_aside(user, [3, 4, 5])
    assert "38 of 40" in user.settle({"recipe.reading.sheet": "Jan"}).text("headline")
    assert "3 of 40" in set_aside(user, [1, 2, 9], keep=True)
    assert "47 of 50" in user.settle({"recipe.reading.sheet": "Feb"}).text("headline")


def test_the_sheet_and_a_last_row_are_named(user):
    user.settle({"recipe.reading": {"sheet": "Feb", "last_row": 31}})
    methods = user.post("export/methods")
    assert "sales.xlsx (Feb)" in user.text("header") and "sales-Feb-methods" in methods.headers["Content-Disposition"]
    assert "sheet “Feb”" in methods.text and "as far as row 31" in methods.text


def test_a_recipe_without_names_leaves_the_users(user):
    user.act("name_component", position=0, value="size")
    user.render(user.http.put(f"/open/recipe/{user.state['dataset']}", data=b'{"scaling": "none"}').json["edits"])
    assert (user.state["recipe"]["scaling"], user.state["recipe"]["component_names"][0]["text"]) == ("none", "size")


def test_a_group_saved_in_a_lesson_on_ones_own_table_outlives_the_lesson(user):
    user.act("open_lesson", lesson="pca", step=2)
    assert not user.state["dataset"].startswith("sample-")
    user.act("select_rows", rows=[1, 2])
    user.act("save_group", value="pair")
    user.act("open_lesson", lesson="pca", step=0)
    assert list(user.state["lesson"]["own"]["recipe"]["groups"]) == ["pair"]


def test_a_file_is_stored_once_until_it_is_opened_afresh_beside_work_on_it(client):
    def send(path):
        return client.put(path, headers={"Dimlens-Upload": "name=june.csv"}, data=csv_bytes()).json

    def keep(recipe):
        kept = client.post("/keep", json={"state": {"dataset": first}, "over": None}).json
        state = {"dataset": first, "recipe": recipe}
        assert client.post("/keep", json={"state": state, "over": kept["revision"]}).json["taken"]

    first = send("/open/new-rows")["edits"]["new_rows"]
    assert send("/upload")["edits"]["dataset"] == first
    keep({})
    assert send("/upload")["edits"]["dataset"] == first
    keep({"scaling": "none"})
    assert send("/open/new-rows")["edits"]["new_rows"] == send("/open/columns")["action"]["dataset"] == first
    assert send("/upload")["edits"]["dataset"] != first
