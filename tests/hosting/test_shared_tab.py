"""A link and a project open on the tab that was on view."""

import pytest
from hosting.users import User, csv_bytes

from dimlens.app import create_app
from dimlens.core.base.settings import Settings
from dimlens.core.hosting.services import Services


@pytest.fixture
def services(tmp_path):
    return Services(Settings(data_dir=tmp_path, warm=False, workers=0))


@pytest.mark.parametrize("tab", ["heat_map", "map"])
def test_a_link_opens_on_the_senders_tab_and_makes_one_copy(services, tab):
    site = create_app(services).server
    teacher, pupil = User(site), User(site)
    teacher.upload(csv_bytes())
    teacher.render({"screen.tab": tab})
    teacher.act("share")
    (link,) = services.links.of("*")
    pupil.render({"screen.tab": "table"})
    pupil.act("open_link", token=link.token)
    assert pupil.state["screen"]["tab"] == tab
    copy = pupil.state["dataset"]
    pupil.render()
    assert pupil.act("open_link", token=link.token)["edits"]["dataset"] == copy


@pytest.mark.parametrize(("tab", "opens"), [("table", "table"), ("learn", "map")])
def test_a_project_opens_on_its_tab(services, tab, opens):
    user = User(create_app(services).server)
    user.upload(csv_bytes())
    user.render({"screen.tab": tab})
    reply = user.http.put("/open/project", data=user.post("export/project").data)
    assert reply.json["edits"]["screen.tab"] == opens
