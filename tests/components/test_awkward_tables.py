"""Tables that once gave a wrong number or picture."""

import re

import numpy as np
import pandas as pd
import pytest

from dimlens.components.tabs.table import table_block
from dimlens.core.actions.selecting import select_rows
from dimlens.core.actions.setting import set_role
from dimlens.core.charts.registry import CHARTS
from dimlens.core.explain.contrast import contrast
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.explain.stages import checks
from dimlens.core.pipeline import prepared, table


@pytest.fixture
def frame():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=list("abc"))


def test_a_correlation_uses_the_rows_that_have_both_values(scene_for, frame):
    frame["b"] = (frame.a + frame.b).mask(frame.a.abs() < 0.4)
    sentence = CHARTS["pair_plot"](scene_for(frame[["a", "b"]])).sentence
    assert re.search(r"\d\.\d\d", sentence)[0] == f"{frame.a.corr(frame.b):.2f}"


def test_a_large_offset_keeps_its_digits(scene_for, frame):
    trace = CHARTS["pair_plot"](scene_for(frame.assign(a=frame.a + 1.42e9))).figure["data"][0]
    assert (trace["x"]["dtype"], trace["y"]["dtype"]) == ("f8", "f4")


def test_a_known_label_among_the_features_is_called_out(scene_for, frame):
    chosen = {"features": list("abc")}
    assert [notice.at for notice in scene_for(frame, chosen | {"truth": "c"})[checks]] == ["truth"]


def test_choosing_a_group_does_not_touch_the_features(scene_for, frame):
    assert set_role(scene_for(frame.assign(d=list("xy") * 50)), "d", "label") == {"recipe.roles": {"d": "label"}}


def test_a_constant_sets_nothing_apart(scene_for, frame):
    columns = scene_for(frame.assign(ph=7.4, dose=0.1))[table].columns
    assert {found.column for found in contrast(columns, np.arange(100), np.arange(100) < 12)} == set("abc")


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1e200])
def test_the_unit_of_a_column_changes_no_finding(scene_for, frame, unit):
    frame["c"] = (frame.c + 50 + 40 * (frame.index < 40)) * unit
    scene = scene_for(frame[["a", "c"]], {"cluster": {"method": "kmeans", "k": 2}})
    assert scene[portraits].each[1].traits[0].words.text() == "c: high"
    assert scene[checks] == []


def test_trimming_the_last_rows_keeps_hand_picked_ones(scene_for, frame, tmp_path):
    frame.to_csv(tmp_path / "a.csv", index=False)
    picked = select_rows(scene_for(tmp_path / "a.csv"), [2])["selection"]
    rows = scene_for(tmp_path / "a.csv", {"set_aside": picked, "reading": {"last_row": 6}})[prepared].rows
    assert rows.tolist() == [0, 2, 3, 4]


def test_columns_that_are_left_out_cost_no_rows(scene_for, frame):
    sparse = frame.a.mask(frame.index >= 20).mask(frame.index < 10, np.inf)
    for extra in (sparse, np.where(frame.index < 4, np.nan, 1.5)):
        data = scene_for(frame.assign(d=extra), {"features": list("abcd")})[prepared]
        assert data.values.shape == (100, 3)


def test_dates_sort_by_date(scene_for, frame):
    days = [f"2020/{month}/1" for month in range(1, 13)]
    block = table_block(
        scene_for(frame[:12].assign(day=days)), {"startRow": 0, "sortModel": [{"colId": "c3", "sort": "asc"}]}
    )
    assert [row["c3"] for row in block["rowData"]] == days
