import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from plotly.io.json import to_json_plotly

from dimlens.components.dialogs.filters import filters_dialog
from dimlens.components.tabs.table import table_block, table_regions
from dimlens.core.actions.setting import change_filter
from dimlens.core.base import UserError
from dimlens.core.choose.filters import days
from dimlens.core.pipeline import prepared
from dimlens.core.table import Column


@pytest.fixture
def sales(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(6000, 2)).round(3), columns=["a", "b"]).assign(
        customer=[f"c{number:04d}" for number in range(6000)],
        region=["EU", "NA", "AS", ""] * 1500,
        rooms=[1, 2, 3] * 2000,
        day=["2024-01-31 23:59", "2024-02-29 18:00", "2024-03-01 00:00"] * 2000,
    )
    frame.to_csv(tmp_path / "sales.csv", index=False)
    return tmp_path / "sales.csv"


@pytest.mark.parametrize(
    ("rule", "first_rows"),
    [
        ({"column": "region", "values": ["NA"]}, [1, 5, 9]),
        ({"column": "region", "values": [""]}, [3, 7, 11]),
        ({"column": "region", "values": ["", "EU"], "exclude": True}, [1, 2, 5]),
        ({"column": "day", "since": "2024-02-01", "until": "2024-02-29"}, [1, 4, 7]),
    ],
)
def test_blanks_na_and_dates_can_be_chosen(analysis_for, sales, rule, first_rows):
    assert analysis_for(sales, {"filters": [rule]})[prepared].rows[:3].tolist() == first_rows


@pytest.mark.parametrize(
    ("texts", "first"),
    [
        (["01/02/2024", "13/02/2024"], "2024-02-01"),
        (["01/02/2024", "01/13/2024"], "2024-01-02"),
        (["01.02.24"], "2024-02-01"),
        (["2024年2月1日"], "2024-02-01"),
        (["令和元年5月"], "2019-05-01"),
        (["2024-Q3"], "2024-07-01"),
        (["Feb 3, 2024"], "2024-02-03"),
        (["2024-02-03T10:00:00Z"], "2024-02-03"),
        (["12:30"], "NaT"),
        (["2024-02-30"], "NaT"),
    ],
)
def test_dates_are_read_as_their_column_writes_them(texts, first):
    assert str(days(Column("day", "date", None, pa.array(texts)))[0]) == first


def test_a_typed_month_ends_on_its_last_day_and_an_unclear_date_is_refused(scene_for, sales):
    scene = scene_for(sales, {"filters": [{"column": "day"}]})
    assert change_filter(scene, "day", 0, 1, "until", "2024-02") == {"recipe.filters.0.until": "2024-02-29"}
    with pytest.raises(UserError, match="2024-03-31"):
        change_filter(scene, "day", 0, 1, "since", "01/02/2024")


def test_the_dialog_offers_ranges_and_finds_any_value(scene_for, sales):
    recipe = {"filters": [{"column": name} for name in ("rooms", "day", "customer", "region")]}
    shown = to_json_plotly(filters_dialog(scene_for(sales, recipe, screen={"value_search": "C5999"})))
    assert all(words in shown for words in ('"to 3"', '"from 2024-01-31"', '"c5999"', '"(blank)"', '"NA"'))


def test_the_table_tab_keeps_its_columns_and_can_list_only_the_analysed_rows(scene_for, sales):
    grid = [{"field": "c1", "width": 222, "sort": "desc"}, {"field": "c0"}]
    recipe = {"filters": [{"column": "rooms", "low": 3}]}
    scene = scene_for(sales, recipe, screen={"analysed_only": True, "grid": grid})
    block = table_block(scene, {"startRow": 0})
    assert block["rowCount"] == 2000 and [row["row"] for row in block["rowData"][:2]] == [3, 6]
    shown = to_json_plotly(table_regions(scene)[0].build())
    columns, _ = json.JSONDecoder().raw_decode(shown.partition('"columnDefs":')[2])
    first = next(column for column in columns if column["field"] in ("c0", "c1"))
    assert first.items() >= grid[0].items()


def test_dates_that_allow_both_orders_are_filtered_only_once_it_is_chosen(analysis_for, scene_for, tmp_path):
    path = tmp_path / "visits.csv"
    path.write_text("day,a,b\n01/02/2024,1,5\n02/01/2024,2,3\n03/02/2024,4,4\n02/05/2024,7,1\n")
    rule = {"column": "day", "since": "2024-02-01", "until": "2024-02-29"}
    with pytest.raises(UserError, match="01/02/2024 may have"):
        analysis_for(path, {"filters": [rule]})[prepared]
    for day_first, rows in ((True, [0, 2]), (False, [1, 3])):
        assert analysis_for(path, {"filters": [rule | {"day_first": day_first}]})[prepared].rows.tolist() == rows
    dialog = to_json_plotly(filters_dialog(scene_for(path, {"filters": [{"column": "day"}]})))
    assert "2024-01-02" in dialog
    assert "filters.0.since" not in dialog


@pytest.mark.parametrize(("part", "value"), [("exclude", False), ("values", [])])
def test_a_part_that_is_back_at_its_default_leaves_the_recipe(scene_for, sales, part, value):
    scene = scene_for(sales, {"filters": [{"column": "region", "values": ["EU"], "exclude": True}]})
    assert change_filter(scene, "region", 0, 1, part, value) == {f"recipe.filters.0.{part}": None}


def test_the_table_tab_names_a_row_before_its_results(scene_for):
    frame = pd.DataFrame({"a": [1.5, 2, 4, 7], "b": [5, 3.5, 4, 1], "town": ["Ely", "Rye", "Bath", "York"]})
    shown = to_json_plotly(table_regions(scene_for(frame))[0].build())
    columns, _ = json.JSONDecoder().raw_decode(shown.partition('"columnDefs":')[2])
    assert [column["headerName"] for column in columns] == ["#", "town", "PC1", "PC2", "a", "b"]
