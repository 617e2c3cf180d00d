"""What the figure editor is given, where its edits are kept, and the files made from its drawing."""

import base64
import io
import re
import zlib

import numpy as np
import orjson
import pandas as pd
import pytest
from fontTools.ttLib import TTFont

from dimlens.core.actions.shaping import rename_column
from dimlens.core.base import UserError
from dimlens.core.charts.map import draw_map
from dimlens.core.charts.parts.base import short
from dimlens.core.export import figure_files
from dimlens.core.export.figure_files import figure_file
from dimlens.core.export.figures import figure_spec
from dimlens.core.samples import sample
from dimlens.core.view.keeping import linked
from dimlens.core.view.state import State

LONG = "How satisfied were you with the length of the wait at the counter, number "


def kmeans(k):
    return {"cluster": {"method": "kmeans", "k": k}}


def drawing(inside, width="85mm"):
    start = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'{start} width="{width}" height="60mm" viewBox="0 0 340 240">{inside}</svg>'


def text(words):
    return drawing(f'<text y="20" font-family="Noto Sans JP">{words}</text>')


def content(client, state, name="map"):
    return client.post("/export/figure", json={"state": state | {"screen": {"figure": name}}, "ticket": "1"}).json


def test_no_chart_cuts_a_name_on_paper(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3))).add_prefix(LONG)
    frame["name"] = [f"{LONG}{number} of the rows" for number in range(20)]
    scene = scene_for(frame, {"cluster": {"method": "agglomerative", "k": 2}}, view={"labels": True})
    for name in ("map", "weights", "loading_plot", "profile", "dendrogram", "heat_map", "score_bars", "pair_plot"):
        drawn = orjson.dumps(figure_spec(scene, name)["figure"], option=orjson.OPT_SERIALIZE_NUMPY).decode()
        assert "…" not in drawn and LONG in drawn, name
    assert "…" in short(LONG)


def test_a_colour_stays_with_its_group_and_lapses_with_it(scene_for):
    def colours(recipe, name="map", **view):
        return [entry["colour"] for entry in figure_spec(scene_for("iris", recipe, view=view), name)["entries"]]

    first = figure_spec(scene_for("iris", kmeans(3)), "map")["entries"][0]
    own = {first["key"]: "#123456"}
    assert colours(kmeans(3), group_colours=own) == ["#123456", *colours(kmeans(3))[1:]]
    assert colours(kmeans(3), "silhouettes", group_colours=own)[0] == "#123456"
    assert colours(kmeans(2), group_colours=own) == colours(kmeans(2))


def entry_keys(scene, name="map"):
    return [entry["key"] for entry in figure_spec(scene, name)["entries"]]


def test_a_groups_colour_follows_a_renamed_column_or_saved_group(scene_for):
    for before, after, colour in [
        ({}, {"rename": {"species": "種"}}, None),
        ({"groups": {"odd": {"rows": [1, 3]}}}, {"groups": {"uneven": {"rows": [1, 3]}}}, "groups"),
    ]:
        own = {entry_keys(scene_for("iris", before, view={"colour": colour}))[0]: "#123456"}
        drawn = figure_spec(scene_for("iris", after, view={"colour": colour, "group_colours": own}), "map")["figure"]
        assert drawn["data"][0]["marker"]["color"] == "#123456"


def test_groups_are_drawn_in_the_users_order_and_others_keep_their_places(scene_for):
    first, second, third = entry_keys(scene_for("iris", kmeans(3)))
    scene = scene_for("iris", kmeans(3), view={"group_order": [third, "gone", first]})
    drawn = [trace["name"] for trace in draw_map(scene).figure["data"] if "customdata" in trace]
    assert drawn == ["Cluster 3", "Cluster 2", "Cluster 1"]
    assert entry_keys(scene) == [third, second, first]


def test_a_zoom_and_limits_follow_a_renamed_column(scene_for):
    def view(recipe):
        picture = draw_map(scene_for("iris", recipe)).figure["layout"]["uirevision"]
        limits = {f"xaxis:{picture}": [0.0, 2.0]}
        return {"viewpoints": [{"of": picture, "x": [0, 1], "y": [-1, 1]}], "figures": {"map": {"limits": limits}}}

    edits = rename_column(scene_for("iris", view=view({})), "species", "kind")
    assert {part: edits[f"view.{part}"] for part in ("viewpoints", "figures")} == view({"rename": {"species": "kind"}})


def test_shapes_and_colours_have_a_heading_each(scene_for):
    spec = figure_spec(scene_for("penguins", view={"colour": "column:species", "shape": "column:island"}), "map")
    listed = [(entry["among"], entry["name"]) for entry in spec["entries"]]
    assert listed[2:4] == [("species", "Gentoo"), ("island", "Biscoe")]


@pytest.mark.parametrize(("table", "rows"), [(None, [2, 7]), ("another", [])])
def test_chosen_rows_are_labelled_in_their_own_table_and_none_is_faded(scene_for, table, rows):
    edits = {"labels": "chosen", "labelled": {"rows": [2, 7], "table": table}}
    scene = scene_for("iris", view={"figures": {"map": edits}}, selection={"rows": [1]}, screen={"dark": True})
    figure = figure_spec(scene, "map")["figure"]
    assert [label["row"] for label in figure["layout"]["meta"]["labels"] if "row" in label] == rows
    assert figure["layout"]["paper_bgcolor"] == "#ffffff"
    assert not any("selectedpoints" in trace for trace in figure["data"])


def test_a_stored_edit_that_cannot_be_drawn_gives_way_alone():
    state = State.model_validate({"view": {"figures": {"map": {"width": 0, "legend": "under", "title": "Kept"}}}})
    assert linked(state)["view"] == {"figures": {"map": {"title": "Kept"}}}


def test_a_project_keeps_the_edits_and_the_zoom(client):
    uploaded = client.put(
        "/upload", headers={"Dimlens-Upload": "name=t.csv"}, data=sample("iris").content.read_bytes()
    ).json["edits"]
    state = {"dataset": uploaded["dataset"]}
    picture = content(client, state)["spec"]["figure"]["layout"]["uirevision"]
    state["view"] = {"figures": {"map": {"title": "図1"}}, "viewpoints": [{"of": picture, "x": [0, 1], "y": [-1, 1]}]}
    project = client.post("/export/project", json={"state": state}).data
    other = client.application.test_client()
    edits = other.put("/open/project", data=project).json["edits"]
    assert edits["view"] == state["view"]  # with nothing spelt out as null, which the editor would take for a size
    spec = content(other, {key: edits[key] for key in ("dataset", "recipe", "view")})["spec"]
    assert (spec["edits"], spec["figure"]["layout"]["xaxis"]["range"]) == ({"title": "図1"}, [0, 1])


def test_the_boxes_are_offered_from_any_tab_and_can_change_places(client):
    offered = content(client, {"recipe": {"supplementary": ["species"]}}, "score_boxes")
    assert [(entry["name"], entry["among"]) for entry in offered["spec"]["entries"]] == [
        ("Adelie", ""),
        ("Chinstrap", ""),
        ("Gentoo", ""),
    ]


def test_a_pinned_map_is_a_figure_for_as_long_as_it_is_pinned(client):
    state = {"dataset": "sample-iris"}
    pinned = content(client, state | {"pinned": {"scaling": "none"}}, "pinned-map")
    assert pinned["spec"]["figure"]["layout"]["xaxis"]["title"]["text"] == "PC1 (92.5&#37;)"
    assert "no such chart" in content(client, state, "pinned-map")["message"]


def test_a_pdf_has_its_size_and_real_text_in_a_subset():
    pdf = figure_file(text("図"), "pdf")
    box = re.search(rb"/MediaBox ?\[(.*?)\]", pdf)[1].split()
    assert [float(side) * 25.4 / 72 for side in box] == pytest.approx([0, 0, 85, 60], abs=0.001)
    assert re.search(rb"[A-Z]{6}\+NotoSansJP-Regular", pdf) and len(pdf) < 20_000
    streams = re.findall(rb"stream\n(.*?)\nendstream", pdf, re.DOTALL)
    assert any(b"<56F3>" in (zlib.decompress(one) if one[:1] == b"x" else one) for one in streams)


def test_an_svg_carries_the_glyphs_that_it_uses():
    font = re.search(rb"base64,(.*?)\)", figure_file(text("図a"), "svg"))[1]
    assert set(TTFont(io.BytesIO(base64.b64decode(font))).getBestCmap()) == {ord("図"), ord("a")}


def test_a_character_that_no_font_has_is_named():
    with pytest.raises(UserError) as refusal:
        figure_file(text("a\U0010fffd"), "pdf")
    assert "\U0010fffd" in refusal.value.notice.message.text("en")


def test_typesetting_is_stopped_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(figure_files, "MOST_SECONDS", 0.001)
    with pytest.raises(UserError) as refusal:
        figure_file(text("a"), "pdf")
    assert refusal.value.notice.message.key == "figure.too_slow"


def test_only_a_chart_is_typeset(client, tmp_path):
    (own := tmp_path / "own.png").touch()
    for sent in (
        drawing(f'<image xlink:href="{own}"/>'),
        drawing(f'<rect style="fill: url({own})"/>'),
        drawing('<image href="data:image/png;base64,PHN2Zy8+"/>'),
        drawing("<script/>"),
        drawing('<g onclick=""/>'),
        drawing("", width="0mm"),
        '<!DOCTYPE svg [<!ENTITY a "b">]>' + text("&a;"),
        "not a drawing",
    ):
        answer = client.post("/export/figure.pdf", data=sent)
        assert (answer.status_code, "could not be made" in answer.json["message"]) == (422, True), sent
