"""Shapes, sizes, names, paths and moments on the map."""

import base64
import json

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

from dimlens.core.actions.selecting import find, select_area
from dimlens.core.actions.shaping import rename_column
from dimlens.core.base.rowset import RowSet
from dimlens.core.charts.map import draw_map, map_coordinates
from dimlens.core.charts.parts.ordering import ordered_levels
from dimlens.core.cluster.panel import panel_columns
from dimlens.core.pipeline import table, table_identity

OVER_YEARS = {"path": "column:land", "time": "column:year"}
EVERYWHERE = [(-99, -99), (99, -99), (99, 99), (-99, 99)]


@pytest.fixture
def panel():
    """Four lands over five years, the newest first."""
    frame = pd.DataFrame([(land, year) for land in "ABCD" for year in range(2004, 1999, -1)], columns=["land", "year"])
    frame[["u", "v", "w"]] = np.random.default_rng(0).normal(size=(20, 3))
    return frame


def values(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"])


def points(figure):
    return [trace for trace in figure["data"] if "customdata" in trace]


def by_row(figure, part):
    """A part of each point's marker, by its row from 0."""
    found = {}
    for trace in points(figure):
        marks, rows = trace["marker"][part], values(trace["customdata"]) - 1
        found |= zip(rows.tolist(), marks if isinstance(marks, list) else values(marks), strict=True)
    return found


def drawn_rows(figure):
    return sorted(row - 1 for trace in points(figure) for row in values(trace["customdata"]).tolist())


def strokes(figure, dash=None):
    found = []
    for trace in figure["data"]:
        if trace["mode"] == "lines" and "opacity" in trace and trace["line"].get("dash") == dash:
            corners = np.column_stack([values(trace["x"]), values(trace["y"])])
            found += [part[1:] for part in np.split(corners, np.flatnonzero(np.isnan(corners[:, 0]))) if len(part)]
    return found


def selected(scene, edits):
    return np.flatnonzero(RowSet(**edits["selection"]).mask(scene[table].row_count, table_identity(scene.analysis)))


def row_labels(drawing):
    return {label["row"] - 1: label["text"] for label in drawing.figure["layout"]["meta"]["labels"] if "row" in label}


@pytest.mark.parametrize(
    "in_order",
    [
        ["9/30/2019", "10/1/2019", "1/2/2020"],
        ["02/01/2020", "13/01/2020", "01/02/2020"],
        ["Dec 2019", "Feb 2020", "Apr 2020"],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["平成9年", "平成30年", "令和元年", "令和2年"],
        ["2020年9月", "2020年10月", "2021年1月"],
        ["wave 1", "wave 2", "wave 10"],
        ["February", "April", "September", "October", "December"],
    ],
)
def test_times_are_put_in_their_own_order_not_the_alphabets(scene_for, in_order):
    frame = pd.DataFrame({"when": in_order[::-1] * 3}).assign(u=lambda f: f.index**2 / 7, v=lambda f: f.index % 4 / 3)
    names, codes = ordered_levels(scene_for(frame)[table].by_name["when"])
    assert names == in_order
    assert [names[code] for code in codes] == frame["when"].tolist()


@pytest.mark.parametrize("in_order", [["before", "during", "after"], ["day 3", "week 1", "month 2"]])
def test_words_keep_the_order_of_the_file(scene_for, in_order):
    frame = pd.DataFrame({"when": in_order * 3}).assign(u=lambda f: f.index**2 / 7, v=lambda f: f.index % 4 / 3)
    assert ordered_levels(scene_for(frame)[table].by_name["when"])[0] == in_order


def test_a_path_follows_time_through_the_mean_of_ties_and_dots_its_gaps(scene_for, panel):
    panel.loc[2, "year"] = 2001  # A has no 2002, and 2001 twice
    scene = scene_for(panel, view=OVER_YEARS | {"colour": "none"})
    drawing, places = draw_map(scene), map_coordinates(scene)
    tie = places[[2, 3]].mean(axis=0)
    before, after, second, *_ = strokes(drawing.figure)
    assert np.allclose(before, [places[4], tie], atol=1e-5) and np.allclose(after, places[[1, 0]], atol=1e-5)
    assert np.allclose(second, places[9:4:-1], atol=1e-5)
    assert np.allclose(strokes(drawing.figure, "dot"), [[tie, places[1]]], atol=1e-5)
    assert "from 2000 to 2004" in drawing.sentence and "mean" in drawing.sentence and "Dotted" in drawing.sentence
    assert row_labels(drawing) == {0: "A", 5: "B", 10: "C", 15: "D"}


@pytest.mark.parametrize("three_d", [False, True])
def test_a_moment_shows_its_own_rows_with_the_paths_so_far(scene_for, panel, three_d):
    view = OVER_YEARS | {"moment": "2001", "three_d": three_d, "size": "column:u", "shape": "column:year"}
    figure = draw_map(scene_for(panel, {"reduce": {"components": 3}}, view=view)).figure
    Figure(figure)
    assert drawn_rows(figure) == [3, 8, 13, 18]
    assert [len(stroke) for stroke in strokes(figure)] == [2] * 4
    film = figure["layout"]["meta"]["film"]
    assert [frame["moment"] for frame in film["frames"]] == ["2000", "2001", "2002", "2003", "2004"]
    filmed = [
        values(trace["customdata"])[values(trace["during"]) == 1] for trace in film["traces"] if "during" in trace
    ]
    assert sorted(np.concatenate(filmed) - 1) == [3, 8, 13, 18]


def test_a_lasso_takes_the_rows_of_the_moment_in_the_picture(scene_for, panel):
    scene = scene_for(panel, view=OVER_YEARS | {"moment": "2001"}, pinned={})
    for on in ("current", "pinned"):
        assert selected(scene, select_area(scene, EVERYWHERE, on)).tolist() == [3, 8, 13, 18]
    assert selected(scene, select_area(scene, EVERYWHERE, "current", moment="2004")).tolist() == [0, 5, 10, 15]
    assert len(selected(scene, select_area(scene, EVERYWHERE, "current", moment=""))) == 20


def test_a_moment_without_rows_and_paths_without_lines_are_drawn(scene_for, panel):
    recipe = {"filters": [{"column": "year", "values": [2000]}]}
    drawing = draw_map(scene_for(panel, recipe, view=OVER_YEARS | {"moment": "2003", "ellipses": True}))
    assert drawn_rows(drawing.figure) == []
    assert "There are no lines" in drawing.sentence


def test_only_a_panel_offers_paths(scene_for, panel):
    assert panel_columns(scene_for(panel)[table]) == ("land", "year")
    assert panel_columns(scene_for(pd.concat([panel, panel]))[table]) is None
    assert panel_columns(scene_for(panel.assign(year=range(1990, 2010)))[table]) is None
    assert panel_columns(scene_for("penguins")[table]) is None


def test_the_columns_follow_a_rename_and_lapse_when_they_are_gone(scene_for, panel):
    scene = scene_for(panel, view=OVER_YEARS | {"label": "column:land"})
    edits = rename_column(scene, "land", "state")
    assert edits["view.path"] == edits["view.label"] == "column:state" and "view.time" not in edits
    gone = dict.fromkeys(("shape", "size", "label", "path", "time"), "column:gone") | {"moment": "2001"}
    assert draw_map(scene_for(panel, view=gone)) == draw_map(scene_for(panel))


def test_area_grows_evenly_through_negative_numbers_and_the_key_is_true(scene_for, panel):
    panel["change"] = [-6, 0, 6, np.nan] * 5
    figure = draw_map(scene_for(panel, {"features": ["u", "v"]}, view={"size": "column:change"})).figure
    low, zero, high, missing = (by_row(figure, "size")[row] for row in range(4))
    assert missing < low < high and zero**2 == pytest.approx((low**2 + high**2) / 2)
    assert [note["text"] for note in figure["layout"]["annotations"]] == ["Size: change", "-6", "-2", "6", "Missing"]
    circles = [shape["x1"] - shape["x0"] for shape in figure["layout"]["shapes"]]
    assert [circles[0], *circles[2:]] == pytest.approx([low, high, missing])


def test_each_shape_is_in_the_key_with_rare_and_missing_values(scene_for, panel):
    panel["kind"] = [*"aabbccddeeffghij", "<b>", None, None, None]
    figure = draw_map(scene_for(panel, view={"shape": "column:kind", "colour": "column:land"})).figure
    key = {trace["name"]: trace["marker"]["symbol"] for trace in figure["data"] if trace.get("meta", {}).get("key")}
    names = [*"aabbccddeeff", *["Others"] * 5, *["Missing"] * 3]
    assert by_row(figure, "symbol") == {row: key[f"kind: {name}"] for row, name in enumerate(names)}
    assert len(set(key.values())) == len(key) == 8


def test_many_numbers_are_shaped_by_quarters(scene_for, panel):
    figure = draw_map(scene_for(panel, view={"shape": "column:u"})).figure
    symbols = by_row(figure, "symbol")
    in_order = [symbols[row] for row in panel["u"].argsort()]
    assert in_order == [symbol for symbol in ("circle", "diamond", "square", "cross") for _ in range(5)]


def test_users_text_stays_text_in_the_keys_and_the_moment(scene_for, panel):
    frame = panel.assign(**{"<b>x": [f"<b>x{year}" for year in panel["year"]]})
    view = dict.fromkeys(("shape", "size", "time", "label"), "column:<b>x") | {"moment": "<b>x2001"}
    figure = draw_map(scene_for(frame, view=view)).figure
    film = figure["layout"].pop("meta")["film"]
    assert figure["layout"]["annotations"][0]["text"] == "&lt;b&gt;x2001"
    assert "<b>x" not in json.dumps([figure, film["traces"], [frame["title"] for frame in film["frames"]]], default=str)


def test_rows_are_labelled_and_found_by_any_column(scene_for, panel):
    panel["note"] = ["here", "there", *[None] * 18]
    scene = scene_for(panel, {"roles": {"land": "label"}}, view={"label": "column:note", "labels": True})
    assert row_labels(draw_map(scene)) == {0: "here", 1: "there"}
    assert selected(scene, find(scene, "there")).tolist() == [1]


def test_row_numbers_are_labels_only_when_asked_for(scene_for, panel):
    frame = panel.select_dtypes("float").assign(id=range(1, 41, 2))
    assert scene_for(frame)[table].by_name["id"].role == "label"
    assert row_labels(draw_map(scene_for(frame))) == {}
    assert row_labels(draw_map(scene_for(frame, {"roles": {"id": "label"}})))[4] == "9"
    assert row_labels(draw_map(scene_for(frame, view={"label": "number", "labels": True})))[4] == "#5"


def test_a_groups_name_is_drawn_on_one_of_its_rows(scene_for, panel):
    scene = scene_for(panel, view={"colour": "column:land", "group_names": True})
    names = [label for label in draw_map(scene).figure["layout"]["meta"]["labels"] if label.get("centred")]
    lands = [panel["land"][map_coordinates(scene).tolist().index(label["at"])] for label in names]
    assert [label["text"] for label in names] == lands == list("ABCD")
    assert all(label["beside"] for label in names)  # of ten rows, none may be hidden


def test_a_map_that_holds_little_does_not_say_that_near_rows_are_alike(scene_for):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 40))).add_prefix("v")
    assert "may still differ" in (sentence := draw_map(scene_for(noise)).sentence) and "are alike" not in sentence
    assert "are alike" in draw_map(scene_for("penguins")).sentence
    assert "may still differ" in draw_map(scene_for(noise, {"reduce": {"method": "nmf"}})).sentence
    assert "are alike" in draw_map(scene_for("penguins", {"reduce": {"method": "nmf"}})).sentence


@pytest.mark.parametrize(("rows", "images"), [(3_000, 0), (9_000, 1)])
def test_without_webgl_the_map_is_flat_svg_and_says_why(scene_for, rows, images):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3))).add_prefix("v")
    scene = scene_for(frame, {"reduce": {"components": 3}}, view={"three_d": True}, screen={"webgl": False})
    drawing = draw_map(scene)
    assert {trace["type"] for trace in drawing.figure["data"]} == {"scatter"}
    assert len(drawing.figure["layout"].get("images", [])) == images
    assert drawing.sentence.startswith("3D needs WebGL")
