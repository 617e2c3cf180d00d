import pytest
from hosting.users import User, csv_bytes

PROSE = b"Dear all, the meeting has moved.\nPlease bring your notes, and a pen.\nThank you, and see you there.\n"
CATEGORIES = "colour,shape\n" + "red,round\nblue,square\nred,square\ngreen,round\n" * 10


@pytest.fixture
def user(site):
    user = User(site)
    user.upload(csv_bytes())
    return user


def refused(user, content):
    before = user.state
    answer = user.upload(content, "new.csv")
    assert user.state == before and "“new.csv” was not opened" in answer["message"]
    return answer


def test_prose_replaces_nothing_and_is_not_kept(user, services):
    answer = refused(user, PROSE)
    assert "only words" in answer["message"] and "offer" not in answer
    assert "word counts" in answer["message"]
    assert services.uploads.origins() == {user.state["dataset"]}


def test_a_table_of_categories_opens_with_mca(user):
    user.upload(CATEGORIES.encode())
    assert "40 rows" in user.settle().text("headline") and "MCA" in user.text("headline")


@pytest.mark.parametrize("content", [b"a,b\n1.5,2.5\n", b"a,b\n" + b"1.5,2.5\n" * 9])
def test_numbers_that_give_no_analysis_can_be_opened_anyway(user, content):
    offer = refused(user, content)["offer"]
    assert offer["label"] == "Open it anyway" and "new.csv" in user.settle(offer["edits"]).text("header")
