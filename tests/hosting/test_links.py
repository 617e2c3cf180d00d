import re

import pytest
from hosting.users import User, csv_bytes

from dimlens.core.recipe import with_edits


def link_of(user):
    user.act("share")
    user.render({"screen.dialog": "share"})
    return re.search(r"#share=(\w+)", user.text("dialog"))[1]


@pytest.fixture
def teacher(site):
    user = User(site)
    user.upload(csv_bytes(), "grades.csv")
    return user.settle({"recipe.seed": 424242})


def place_new_rows(user):
    answer = user.http.put("/open/new-rows", headers={"Dimlens-Upload": "name=later.csv"}, data=csv_bytes(7, seed=1))
    user.state = with_edits(user.state, answer.json["edits"])
    return user.state["new_rows"]


def test_a_link_hands_over_a_copy_of_the_new_rows(site, teacher):
    placed, token, student = place_new_rows(teacher), link_of(teacher), User(site)
    assert "new rows, “later.csv”" in teacher.text("dialog")
    opened = student.act("open_link", token=token)
    assert student.act("open_link", token=token) == opened  # and no second copy
    teacher.act("delete", dataset=placed)
    assert "later.csv" in str(student.settle().slots) and student.state["new_rows"] != placed
    late = User(site)
    assert "deleted the table of new rows" in late.act("open_link", token=token)["message"]
    assert "new_rows" not in late.state and late.state["recipe"] == {"seed": 424242}


def test_a_link_cannot_name_somebody_elses_table_as_its_new_rows(site, teacher):
    thief = User(site).settle()
    thief.state["new_rows"] = teacher.state["dataset"]
    thief.act("open_link", token=link_of(thief))
    assert "new_rows" not in thief.state


def test_a_link_opens_the_lesson_step_without_what_the_teacher_put_by(site, services, teacher):
    private = teacher.state["dataset"]
    teacher.act("open_lesson", lesson="kmeans", step=1)
    token, student = link_of(teacher), User(site)
    stored = next(services.links.folder.iterdir()).read_text()
    assert private not in stored and "424242" not in stored
    student.upload(csv_bytes(seed=2))
    own = student.state["dataset"]
    student.act("open_link", token=token)
    lesson = student.state["lesson"]
    assert (lesson["name"], lesson["step"], lesson["own"]["dataset"]) == ("kmeans", 1, own)
    assert student.render()["inLesson"]
