import base64

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from scipy.stats import zscore

from dimlens.components.tabs.heat_map import heat_map_regions
from dimlens.core.actions.selecting import select_ordered
from dimlens.core.actions.shaping import rename_column
from dimlens.core.base import UserError
from dimlens.core.charts.heat_map import ranking
from dimlens.core.charts.parts.strips import strip_colourings
from dimlens.core.charts.registry import CHARTS
from dimlens.core.explain.row_order import MOST_LINES, row_order
from dimlens.core.pipeline import clustering
from dimlens.core.view.theme import NOISE_COLOUR, PALETTE


def measurements(rows=30, columns=8):
    random = np.random.default_rng(0)
    values = 10 + random.normal(size=(rows, columns)) + random.normal(size=(3, columns))[np.arange(rows) % 3]
    return pd.DataFrame(values, columns=[f"gene {chr(97 + j)}" for j in range(columns)])


def drawn(scene):
    """The cells, the columns' names and the layout."""
    figure = CHARTS["heat_map"](scene).figure
    z = figure["data"][0]["z"]
    cells = np.frombuffer(base64.b64decode(z["bdata"]), z["dtype"]).reshape([*map(int, z["shape"].split(","))])
    return cells, list(figure["layout"]["xaxis"]["labelalias"].values()), figure["layout"]


def keys(scene):
    traces = CHARTS["heat_map"](scene).figure["data"]
    return [(one["legendgrouptitle"]["text"], one["name"]) for one in traces if "legendgrouptitle" in one]


@pytest.mark.parametrize(
    ("recipe", "metric", "method"),
    [
        ({}, "euclidean", "ward"),
        ({"distance": "manhattan"}, "cityblock", "ward"),
        ({"distance": "braycurtis"}, "braycurtis", "ward"),
        ({"cluster": {"method": "agglomerative", "linkage": "average", "k": 4}}, "euclidean", "average"),
        ({"distance": "cosine", "cluster": {"method": "agglomerative", "linkage": "complete"}}, "cosine", "complete"),
    ],
)
def test_rows_and_columns_are_in_scipys_order(scene_for, recipe, metric, method):
    frame = measurements()
    scene = scene_for(frame, {"scaling": "none", **recipe})
    tree = hierarchy.linkage(pdist(frame, metric), method)
    assert scene[row_order].rows.tolist() == hierarchy.leaves_list(tree).tolist()
    assert [link.height for link in scene[row_order].links] == pytest.approx(tree[:, 2])
    if metric != "cosine":  # which shows rows of unit length
        scores, (cells, names, _) = zscore(frame.to_numpy(), ddof=1), drawn(scene)
        across = hierarchy.leaves_list(hierarchy.linkage(scores.T, "ward"))
        assert names == frame.columns[across].tolist()
        assert cells == pytest.approx(scores[hierarchy.leaves_list(tree)][:, across], abs=1e-5)


def test_many_rows_are_averaged_within_their_clusters(scene_for):
    frame = measurements(2_500, 4)
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 3}})
    order, (cells, names, _) = scene[row_order], drawn(scene)
    assert sorted(order.rows) == list(range(2_500))
    assert len(cells) <= MOST_LINES
    lines = np.split(order.rows, order.lines[1:-1])
    assert all(np.ptp(scene[clustering].labels[rows]) == 0 for rows in lines)
    scores = zscore(frame[names].to_numpy(), ddof=1)
    assert cells == pytest.approx(np.array([scores[rows].mean(axis=0) for rows in lines]), abs=1e-5)
    sentence = CHARTS["heat_map"](scene).sentence
    assert "mean of up to 9 neighbouring rows" in sentence
    assert "random sample" in sentence


def test_the_top_columns_follow_the_ranking(scene_for):
    frame = measurements(60).assign(loud=np.random.default_rng(1).normal(0, 50, 60))
    frame["marker"] = 9.5 * (np.arange(60) % 3 == 0) + np.linspace(0, 0.1, 60)
    recipe = {"cluster": {"method": "kmeans", "k": 3}}
    assert drawn(scene_for(frame, recipe, view={"heat_columns": 1, "heat_ranking": "variance"}))[1] == ["loud"]
    marking = drawn(scene_for(frame, recipe, view={"heat_columns": 3}))[1]
    assert "marker" in marking
    assert "loud" not in marking


def test_a_branch_selects_its_rows_and_the_selection_is_framed(scene_for):
    frame = measurements()
    scene = scene_for(frame, {"scaling": "none"})
    *_, first, last = drawn(scene)[2]["meta"]["ordered_rows"]["branches"][-2]  # the stem of the root's second child
    selected = scene_for(frame, {"scaling": "none"}, **select_ordered(scene, first, last))
    expected = hierarchy.to_tree(hierarchy.linkage(frame, "ward")).right.pre_order()
    assert np.flatnonzero(selected.selected).tolist() == sorted(expected)
    assert [(box["y0"], box["y1"]) for box in drawn(selected)[2]["shapes"]] == [(29.5 - len(expected), 29.5)]


def test_strips_have_keys_and_lapse_with_their_column(scene_for):
    frame = measurements().assign(arm=["<b>drug", "none"] * 15, dose=[0.5] * 20 + [2.5] * 10)
    assert keys(scene_for(frame))[:2] == [("arm", "&lt;b&gt;drug"), ("arm", "none")]
    scene = scene_for(frame, {"roles": {"dose": "ignored"}}, view={"strips": ["cluster", "column:gone", "column:dose"]})
    assert keys(scene) == [("dose", "0.5"), ("dose", "2.5")]


def test_a_strip_follows_its_column_to_a_new_name(scene_for):
    scene = scene_for("penguins", view={"strips": ["column:sex", "column:island"]})
    assert rename_column(scene, "island", "Home")["view.strips"] == ["column:sex", "column:Home"]


def test_a_filled_gap_is_not_shown_as_a_measurement(scene_for):
    frame = measurements()
    frame.iloc[4, 2] = np.nan
    scene = scene_for(frame, {"missing": "impute"})
    cells, names, _ = drawn(scene)
    assert np.argwhere(np.isnan(cells)).tolist() == [[scene[row_order].rows.tolist().index(4), names.index("gene c")]]


def test_a_table_of_distances_is_refused(scene_for, tmp_path):
    path = tmp_path / "roads.csv"
    path.write_text(",A,B,C,D\nA,0,3,4,6\nB,3,0,5,7\nC,4,5,0,2\nD,6,7,2,0\n")
    with pytest.raises(UserError, match="no columns to colour"):
        CHARTS["heat_map"](scene_for(path))


@pytest.mark.parametrize("typed", [0, 501, 2.5])
def test_a_count_that_cannot_be_drawn_is_refused_by_its_control(scene_for, typed):
    scene = scene_for("penguins", view={"heat_columns": typed})
    assert "from 1 to 500" in str(heat_map_regions(scene)[0].build())
    assert len(drawn(scene)[1]) == 4


@pytest.mark.parametrize(("apart", "k", "expected"), [(0, 2, "variance"), (3, 3, "clusters"), (3, None, "map")])
def test_columns_are_chosen_for_a_pattern_only_if_it_is_real(scene_for, apart, k, expected):
    random = np.random.default_rng(0)
    values = random.normal(size=(60, 50)) + apart * random.normal(size=(3, 50))[np.arange(60) % 3]
    recipe = {"cluster": {"method": "kmeans", "k": k}} if k else {}
    assert ranking(scene_for(pd.DataFrame(values).add_prefix("x"), recipe)) == expected


def test_no_two_strips_share_a_colour(scene_for):
    recipe = {"cluster": {"method": "kmeans", "k": 3}, "groups": {"mine": {"rows": [1, 2]}}}
    strips = strip_colourings(scene_for("penguins", recipe))
    colours = [group.colour for one in strips for group in one.groups if not group.leftovers]
    colours = [colour for colour in colours if colour != NOISE_COLOUR]
    assert len(strips) == 4 and len(set(colours)) == len(colours)
    assert colours[:3] == list(PALETTE[:3])


def test_the_columns_names_come_first_where_the_page_scrolls(scene_for):
    assert [drawn(scene_for(measurements(rows)))[2]["xaxis"]["side"] for rows in (15, 40)] == ["bottom", "top"]
