import numpy as np
import pandas as pd
import pytest
from scipy.spatial import Delaunay

from dimlens.core.actions.finding import inside_polygon, nearest_rows, rows_called
from dimlens.core.base import UserError
from dimlens.core.charts.parts.thinning import cells, thin
from dimlens.core.choose.roles import telling_names
from dimlens.core.pipeline import table


@pytest.mark.parametrize("seed", range(10))
def test_a_lasso_holds_the_points_of_its_triangles(seed):
    random = np.random.default_rng(seed)
    angles = (np.arange(9) + random.random(9)) * 2 * np.pi / 9
    star = random.uniform(0.2, 2, (9, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    points = random.normal(size=(2000, 2))
    fan = [Delaunay([(0, 0), star[step - 1], star[step]]).find_simplex(points) >= 0 for step in range(9)]
    assert (inside_polygon(*points.T, star) == np.any(fan, axis=0)).all()


@pytest.mark.parametrize(("text", "count"), [("guinea", 1), ("guin", 3), (" JAPAN ", 1), ("#3", 1)])
def test_a_search_prefers_the_whole_name(analysis_for, text, count):
    analysis = analysis_for("gapminder")
    assert rows_called(analysis[table], analysis.recipe, text).sum() == count


@pytest.mark.parametrize("text", ["Atlantis", "00012"])
def test_a_search_that_finds_nothing_says_so(analysis_for, text):
    analysis = analysis_for("gapminder")
    with pytest.raises(UserError, match=text):
        rows_called(analysis[table], analysis.recipe, text)


@pytest.mark.parametrize(
    ("things", "without", "name"),
    [
        (["Guinea", "Papua New Guinea", *"ABCDEFGH"], [], "Guinea 2002"),
        (list(range(1, 11)), [], "#2 firm 1 · 2002"),
        (pd.Categorical(list(map(str, range(1, 11)))), [], "#2 firm 1 · 2002"),
        (list("ABCDEFGHIJ"), ["year"], "A (#2)"),
    ],
)
def test_a_row_is_found_by_the_name_that_the_page_gives_it(analysis_for, things, without, name):
    frame = pd.DataFrame({"firm": pd.Series(things).repeat(4), "year": [2001, 2002, 2003, 2004] * 10})
    frame[["sales", "staff"]] = np.random.default_rng(0).normal(size=(40, 2))
    roles = {"firm": "ignored" if name.startswith("#") else "label"}
    analysis = analysis_for(frame.drop(columns=without), {"roles": roles})
    names = telling_names(analysis[table], analysis.recipe, np.arange(40))
    assert names[1] == name
    for row, told in enumerate(names):
        assert np.flatnonzero(rows_called(analysis[table], analysis.recipe, told.upper())).tolist() == [row]


@pytest.mark.parametrize("text", ["firm 1 · 2002", "Firm 1 2002", "1 2002"])
def test_a_numbered_thing_is_found_with_its_time(analysis_for, text):
    frame = pd.DataFrame({"firm": np.arange(1, 13).repeat(4), "year": [2001, 2002, 2003, 2004] * 12})
    frame[["sales", "staff"]] = np.random.default_rng(0).normal(size=(48, 2))
    analysis = analysis_for(frame, {"roles": {"firm": "ignored"}})
    assert np.flatnonzero(rows_called(analysis[table], analysis.recipe, text)).tolist() == [1]


def test_nearest_rows_leave_out_the_row_itself():
    rows, distances = nearest_rows(np.array([[0.0, 0], [3, 4], [0, 1], [0, 0]]), 0, 5)
    assert (rows.tolist(), distances.tolist()) == ([3, 2, 1], [0, 1, 5])


def test_thinning_keeps_an_outlier_and_a_small_group_inside_a_crowd():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    x[7], group = 30, np.arange(200_000) < 20
    kept = thin(cells(x, y, (x.min(), 30), (y.min(), y.max()), 40, 40) * 2 + group, 5000, seed=0)
    assert 4700 < len(kept) < 5300
    assert set(range(20)) <= set(kept.tolist())
