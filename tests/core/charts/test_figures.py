import base64
import json

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

from dimlens.components.tabs.table import table_block
from dimlens.core.actions.selecting import select_area
from dimlens.core.base.rowset import RowSet
from dimlens.core.charts.map import draw_map, map_coordinates
from dimlens.core.charts.parts.base import short, short_names
from dimlens.core.charts.parts.colouring import colouring
from dimlens.core.charts.parts.paper import Paper, drawing_on
from dimlens.core.charts.registry import CHARTS, cluster_charts, component_charts
from dimlens.core.charts.standalone import plotly_figure
from dimlens.core.pipeline import table_identity
from dimlens.core.view.headline import headline

MARKUP = "<b>x</b>%{y}$a$"


def values(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"])


def drawn_rows(figure):
    return np.concatenate([values(trace["customdata"]) for trace in figure["data"] if "customdata" in trace])


def test_every_chart_is_a_valid_figure_with_a_sentence(scene_for):
    seen = {"map"}
    methods = [("pca", "kmeans"), ("nmf", "dbscan"), ("pca", "agglomerative"), ("pca", "mixture"), ("mds", "graph")]
    for reducer, clusterer in methods:
        recipe = {"reduce": {"method": reducer, "ordinal": True}, "cluster": {"method": clusterer, "on": "components"}}
        recipe |= {"truth": "digit", "supplementary": ["digit"], "filters": [{"column": "digit", "values": [0, 1]}]}
        scene = scene_for("digits", recipe, selection={"rows": [1, 2]})
        for name in [
            "map",
            "heat_map",
            *component_charts(scene),
            *cluster_charts(scene),
            *["score_boxes"] * (reducer == "pca"),
        ]:
            drawing = CHARTS[name](scene)
            assert len(Figure(drawing.figure).data) == len(drawing.figure["data"]) > 0
            assert drawing.sentence.endswith(".")
            seen.add(name)
    assert seen == set(CHARTS)


def test_users_text_never_reaches_plotly_as_markup(scene_for, customers):
    frame = customers.rename(columns={"age": MARKUP, "region": f"r{MARKUP}"}).replace("north", MARKUP)
    frame["name"] = [f"{MARKUP}{number}" for number in range(len(frame))]
    recipe = {"roles": {"name": "label"}, "truth": f"r{MARKUP}", "cluster": {"method": "agglomerative"}}
    scene = scene_for(frame, recipe, view={"colour": f"column:r{MARKUP}"})
    for name in ["map", *component_charts(scene), *cluster_charts(scene)]:
        figure = CHARTS[name](scene).figure
        figure["layout"].pop("meta", None)  # labels.js sets these as text
        assert "<b>x" not in json.dumps(figure, default=str), name
    assert "&lt;b&gt;x" in json.dumps(draw_map(scene).figure, default=str)


def test_the_map_has_equal_units_and_names_its_shares(scene_for):
    layout = draw_map(scene_for("penguins")).figure["layout"]
    assert layout["yaxis"]["scaleanchor"] == "x"
    assert layout["xaxis"]["title"]["text"] == "PC1 (68.8&#37;)"


def test_nearly_all_is_not_shown_as_all(scene_for):
    assert "PC1 holds 99.99%" in headline(scene_for("penguins", {"scaling": "none", "reduce": {"components": 1}}))


def test_a_group_keeps_its_colour_under_a_filter(scene_for):
    def gentoo(recipe):
        colours = colouring(scene_for("penguins", recipe))
        return colours.groups[colours.codes[-100]]

    whole = gentoo({"truth": "species"})
    assert whole.name == "Gentoo"
    assert gentoo({"truth": "species", "filters": [{"column": "species", "values": ["Gentoo"]}]}) == whole


def test_an_ellipse_encloses_the_share_that_it_claims(scene_for):
    scene = scene_for("moons", {"truth": "source"}, view={"ellipses": True, "arrows": False})
    drawing = draw_map(scene)
    outline = drawing.figure["data"][-1]
    corners = np.column_stack([outline["x"], outline["y"]])
    inside = RowSet(**select_area(scene, corners.tolist(), "current")["selection"]).mask(
        400, table_identity(scene.analysis)
    )
    assert inside[colouring(scene).codes == 1].mean() == pytest.approx(0.9, abs=0.015)
    assert "90%" in drawing.sentence


@pytest.fixture(scope="module")
def crowd():
    points = np.random.default_rng(0).normal(size=(150_000, 3)) * [3, 2, 1]
    points[:5] += 40
    return pd.DataFrame(points, columns=list("abc"))


def test_a_crowd_is_an_image_under_a_sample_that_keeps_its_outliers(scene_for, crowd):
    drawing = draw_map(scene_for(crowd))
    rows = drawn_rows(drawing.figure)
    assert len(rows) < 12_000
    assert {1, 2, 3, 4, 5} <= set(rows.tolist())
    assert [image["source"][:15] for image in drawing.figure["layout"]["images"]] == ["data:image/png;"]
    assert "150,000" in drawing.sentence


def test_zooming_into_a_crowd_shows_every_row_there_and_a_lasso_takes_them_all(scene_for, crowd):
    whole = scene_for(crowd)
    x, y = map_coordinates(whole).T
    inside = set((np.flatnonzero((abs(x) <= 0.2) & (abs(y) <= 0.2)) + 1).tolist())
    zoom = {"of": draw_map(whole).figure["layout"]["meta"]["refines"], "x": [-0.2, 0.2], "y": [-0.2, 0.2]}
    assert inside <= set(drawn_rows(draw_map(scene_for(crowd, view={"viewpoints": [zoom]})).figure).tolist())
    selection = select_area(whole, [(-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2)], "current")["selection"]
    assert RowSet(**selection).mask(len(crowd), table_identity(whole.analysis)).sum() == len(inside) > 1000


def test_a_click_in_the_dendrogram_gives_the_clusters_of_that_height(scene_for):
    scene = scene_for("iris", {"cluster": {"method": "agglomerative", "k": 3}})
    layout = CHARTS["dendrogram"](scene).figure["layout"]
    pick, cut = layout["meta"]["pick"], layout["shapes"][0]["x0"]
    assert pick["values"][np.searchsorted(pick["edges"], cut)] == 3


def test_the_table_sorts_all_rows_and_keeps_those_set_aside(scene_for):
    scene = scene_for("penguins", {"cluster": {"method": "kmeans"}})
    block = table_block(scene, {"startRow": 300, "sortModel": [{"colId": "c5", "sort": "desc"}]})
    assert block["rowCount"] == 344
    lightest, last = block["rowData"][-3], block["rowData"][-1]
    assert (lightest["c5"], lightest["cluster"]) == ("2700", "Cluster 1")
    assert (last["aside"], last["s0"]) == ("missing values", "")


def test_long_names_keep_both_ends():
    assert short("bill_length_in_millimetres_2007", 16) == "bill_leng…_2007"
    assert short("１人当たり県民所得（平成23年基準）", 16) == "１人当た…準）"


def test_a_long_category_keeps_its_answer():
    assert short("Do you sometimes talk about things you know nothing about?=Yes") == "Do you somet… about?=Yes"
    assert short("いまの職場で働きつづけたいとおもいますか=いいえ", 26) == "いまの職場で働…=いいえ"


def test_a_japanese_sentence_keeps_its_subject_rather_than_its_ending():
    assert short("Q8. 宇宙人の証拠は隠されている", 24) == "Q8. 宇宙人の証拠は…"
    assert len(set(short_names(["いまの職場で働きつづけたいとおもう", "いまの職場で働きつづけたくはない"], 16))) == 2


def test_long_names_keep_what_tells_them_apart():
    assert short("Malignant tumour of the trachea and lungs") == "Malignant tumour…lungs"
    grid = ["Age", *(f"Right now I feel {mood}" for mood in ("at ease", "calm", "comfortable"))]
    assert short_names(grid, 24) == ["Age", "…at ease", "…calm", "…comfortable"]
    assert short_names(grid, 40) == grid
    causes = ["Flu", "Falls", *(f"Defects of the {part} system" for part in ("nervous", "digestive"))]
    assert len(set(short_names(causes, 20))) == 4
    with drawing_on(Paper(None)):
        assert short_names(grid, 12) == grid and len(short("It is a truth. " * 20)) <= 60


def test_ratings_are_spread_in_the_pair_plot_and_their_correlation_is_not(scene_for):
    frame = pd.DataFrame({"calm": [1, 2, 3, 4] * 10, "tense": [4, 3, 2, 1] * 10})
    drawing = CHARTS["pair_plot"](scene_for(frame))
    x = plotly_figure(drawing).data[0].x
    assert len(set(x)) == 40 and x.round().tolist() == frame["calm"].tolist()
    assert "1.00" in drawing.sentence and "spread" in drawing.sentence


@pytest.mark.parametrize("log", [False, True])
def test_the_pair_plot_says_when_its_values_are_not_the_logs_that_were_analysed(scene_for, log):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(40, 2)), columns=["area", "people"])
    assert ("before logs" in CHARTS["pair_plot"](scene_for(frame, {"log": log})).sentence) == log


def test_a_panels_rows_are_named_with_their_time(scene_for):
    frame = pd.DataFrame({"state": np.repeat([f"State {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXY"], 3)})
    frame["year"] = [1980, 1990, 2000] * 25
    frame[["roads", "output"]] = np.arange(75)[:, None] + np.random.default_rng(0).normal(0, 0.1, (75, 2))
    scene = scene_for(frame, {"features": ["roads", "output"], "roles": {"state": "label"}})
    assert "State Y 2000" in CHARTS["score_bars"](scene).sentence
    numbered = frame.assign(state=np.repeat(np.arange(1, 50, 2), 3)).rename(columns={"state": "county"})
    scene = scene_for(numbered, {"features": ["roads", "output"], "roles": {"county": "ignored", "year": "ignored"}})
    assert "#75 county 49 · 2000" in CHARTS["score_bars"](scene).sentence


def test_a_projectors_legend_takes_none_of_the_maps_height(scene_for):
    desk, projector = (draw_map(scene_for("penguins", screen={"projector": on})).figure for on in (False, True))
    assert desk["layout"]["legend"]["orientation"] == "h" and "orientation" not in projector["layout"]["legend"]
    assert projector["layout"]["margin"]["t"] < 20


def test_a_scree_plot_numbers_at_most_ten_of_its_bars(scene_for):
    figure = CHARTS["scree"](scene_for("wine", {"reduce": {"components": 11}})).figure
    assert figure["layout"]["xaxis"]["tickvals"][:3] == [1, 3, 5]
