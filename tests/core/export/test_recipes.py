"""A recipe on its own file and on next month's. The files in format-1 were written by Dimlens at that format."""

import json
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from dimlens import UserError, analyse
from dimlens.cli import main
from dimlens.components.tabs.new_rows import new_rows_line
from dimlens.core.base.settings import Limits
from dimlens.core.charts.parts.colouring import cluster_group
from dimlens.core.charts.parts.own_colours import rows_key
from dimlens.core.dataset import file_dataset
from dimlens.core.explain.names import name_cluster
from dimlens.core.export.opening import opened_scene
from dimlens.core.export.project import open_project
from dimlens.core.new_rows import placement
from dimlens.core.pipeline import clustering, table_identity
from dimlens.core.recipe import parse_recipe, stamped, upgraded, with_edits

OLD = Path(__file__).parent / "format-1"
JANUARY = OLD / "january.xlsx"  # its sheets are Dec, with 8 rows, and Jan, with 12
OLD_RECIPE, OLD_SUMMARY = (json.loads((OLD / name).read_text()) for name in ("recipe.json", "summary.json"))
FIRST_TEN = {"reading": {"sheet": "Jan", "last_row": 11}}
pytestmark = pytest.mark.filterwarnings("ignore:The recipe decided", "ignore:.*not read")


def month(rows):
    values = np.random.default_rng(rows).normal(50, 9, (rows, 4)).round(1)
    return pd.DataFrame(values, columns=["sales", "visits", "staff", "tier"])


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        with pd.ExcelWriter(path := tmp_path / "february.xlsx") as writer:
            for name, sheet in sheets.items():
                sheet.to_excel(writer, sheet_name=name, index=False)
        return path

    return write


@pytest.fixture
def february(workbook):
    return workbook(Feb=month(20), Jan=month(12), Mar=month(15))


@pytest.fixture(params=["recipe", "summary"])
def saved(request, scene_for, exported):
    values = json.loads(exported(request.param, scene_for(JANUARY, FIRST_TEN)))
    return values.get("recipe", values)


@pytest.fixture
def on_page(client):
    """The reply to applying a recipe, and a function for the summary after some edits."""

    def apply(path, recipe, **open_recipe):
        state = {"dataset": client.put("/upload", data=path.read_bytes()).json["edits"]["dataset"]}
        about = {"Dimlens-Upload": urlencode({"reading": json.dumps(open_recipe.get("reading", {}))})}
        reply = client.put(f"/open/recipe/{state['dataset']}", headers=about, data=json.dumps(recipe)).json

        def summary(edits):
            edited = with_edits(state | {"recipe": open_recipe}, edits)
            return json.loads(client.post("/export/summary", json={"state": edited}).data)

        return reply, summary

    return apply


def same_result(summary):
    return summary["cluster_sizes"] == OLD_SUMMARY["cluster_sizes"] and np.allclose(
        summary["loadings"], OLD_SUMMARY["loadings"]
    )


def test_a_recipe_keeps_its_layout_for_its_own_file(saved, february, on_page):
    assert [len(analyse(path, saved).scores) for path in (JANUARY, february)] == [10, 20]
    for path, rows in ((JANUARY, 10), (february, 20)):
        reply, summary = on_page(path, saved)
        assert (summary(reply["edits"])["rows_used"], "offer" in reply) == (rows, False)


def test_how_the_open_file_is_read_stays_with_its_rows_and_groups(saved, february, on_page):
    work = {"set_aside": {"rows": [1]}, "groups": {"mine": {"rows": [2]}}}
    for path, sheet, rows in ((february, "Mar", 14), (JANUARY, "Dec", 7)):
        reply, summary = on_page(path, saved | {"scaling": "none"}, reading={"sheet": sheet}, **work)
        result = summary(reply["edits"])
        assert (result["rows_used"], result["recipe"]["scaling"]) == (rows, "none")
        assert result["recipe"]["groups"] == work["groups"]


def test_written_layout_is_an_instruction_and_is_told(saved, february):
    with pytest.warns(UserWarning, match="sheet “Mar”"):
        assert len(analyse(february, saved | {"reading": {"sheet": "Mar"}}).scores) == 15


@pytest.mark.parametrize("recipe", [OLD_RECIPE, OLD_SUMMARY["recipe"]])
def test_format_1_gives_its_result_on_its_own_file(recipe, on_page):
    assert same_result(analyse(JANUARY, recipe).summary())
    reply, summary = on_page(JANUARY, recipe, **FIRST_TEN)
    assert same_result(summary(reply["edits"])) and "offer" not in reply
    reply, summary = on_page(JANUARY, recipe)
    assert same_result(summary(reply["offer"]["edits"]))


def test_format_1_leaves_the_open_sheet_open(february, on_page):
    reply, summary = on_page(february, OLD_RECIPE)
    assert summary(reply["edits"])["rows_used"] == 20
    assert "sheet “Jan”" in reply["message"]


def test_a_project_of_format_1_gives_its_result_and_new_rows(tmp_path):
    main(["run", str(OLD / "project.dimlens"), "--out", str(tmp_path), "--only", "summary,new-rows"])
    assert same_result(json.loads((tmp_path / "summary.json").read_text()))
    now, before = (pd.read_csv(folder / "new-rows.csv") for folder in (tmp_path, OLD))
    pd.testing.assert_frame_equal(now[["shop", "PC1", "cluster"]], before[["shop", "PC1", "cluster"]])


def test_only_format_1_analyses_a_known_label_that_is_listed():
    recipe = {"features": ["a", "b"], "truth": "b"}
    assert (upgraded(recipe)["roles"], "roles" in upgraded(stamped(recipe))) == ({"b": "feature"}, False)


def test_a_renamed_column_does_not_bring_back_last_month(saved, workbook):
    with pytest.raises(UserError, match="no column called staff"):
        analyse(workbook(Feb=month(20).rename(columns={"staff": "crew"}), Jan=month(12)), saved)


def test_the_only_sheet_with_the_columns_is_found(saved, workbook):
    shops = month(20).assign(shop=list("abcdefghijklmnopqrst"))
    assert len(analyse(workbook(Costs=month(9).add_prefix("x"), Feb=shops), saved).scores) == 20


def test_shape_and_missing_codes_travel(scene_for, exported, file_of):
    def long(rows):
        return month(rows).assign(id=[f"r{row}" for row in range(rows)]).melt("id")

    pivot = {"rows": ["id"], "names": ["variable"], "values": "value"}
    reading = {"pivot": pivot, "missing_codes": ["-1"], "separator": ","}
    recipe = json.loads(exported("recipe", scene_for(file_of(long(12)), {"reading": reading})))
    second = long(30)
    second.loc[0, "value"] = -1
    assert len(analyse(file_of(second.to_csv(sep=";", index=False), "next.csv"), recipe).scores) == 29


def test_an_earlier_decimal_mark_settles_only_an_unclear_one(scene_for, exported, file_of):
    first = scene_for(file_of("a;b\n1,250;3,500\n2,125;1,750\n4,375;2,250\n"), {"reading": {"decimal": ","}})
    recipe = json.loads(exported("recipe", first))
    for cell, value in (("2.5", 1250), ("2", 1.25)):
        path = file_of(f"a;b\n1,250;3\n2,125;1\n4,375;{cell}\n", "next.csv")
        first.new_rows = file_dataset(path)
        assert placement(first.analysis, first.new_rows).table.by_name["a"].numbers[0] == value
        scores = analyse(path, recipe, features=["a"], scaling="none").scores
        assert np.ptp(scores) == pytest.approx(2.5 * value)


def test_new_rows_come_from_a_sheet_that_is_named_and_can_be_chosen(scene_for, february):
    for more, rows in (({}, 20), ({"new_rows_sheet": "Mar"}, 15)):
        scene = scene_for(JANUARY, FIRST_TEN | more, new_rows="second")
        scene.new_rows = file_dataset(february)
        assert len(placement(scene.analysis, scene.new_rows).scores) == rows
        assert f"value='{more.get('new_rows_sheet', 'Feb')}'" in repr(new_rows_line(scene))
    with pytest.warns(UserWarning, match="from the sheet “Feb”"):
        analyse(JANUARY, **FIRST_TEN).place(february)


def test_a_project_keeps_settings_for_absent_columns_and_a_recipe_does_not(scene_for, exported, tmp_path):
    scene = scene_for(JANUARY, {"filters": [{"column": "gone", "low": 1}], "truth": "gone"})
    (project := tmp_path / "p.dimlens").write_bytes(exported("project", scene))
    (again,) = analyse(project).save(tmp_path / "again", "project")
    assert open_project(again, Limits()).manifest.recipe == scene.recipe.as_json()
    assert len(analyse(project, scaling="none").scores) == 8
    assert b"gone" not in exported("recipe", scene)
    with pytest.raises(UserError, match="called gone"):
        analyse(project, truth="gone")


def test_famd_of_numbers_alone_is_given_as_the_pca_that_it_is():
    with pytest.warns(UserWarning, match="comes to a PCA"):
        result = analyse(month(20), reduce={"method": "famd"}, scaling="none")
    pd.testing.assert_frame_equal(result.rows(), analyse(month(20)).rows())


@pytest.mark.parametrize("name", ["methods", "script", "summary", "rows"])
def test_exports_state_only_what_applied(scene_for, exported, name):
    plain = {"cluster": {"method": "kmeans", "k": 2}}
    absent = {"features": ["gone"], "filters": [{"column": "gone", "low": 1}], "log": ["gone"], "truth": "gone"}
    written, expected = (exported(name, scene_for(JANUARY, recipe)) for recipe in (plain | absent, plain))
    if name == "summary":
        written, expected = (json.loads(text)["recipe"] for text in (written, expected))
    assert written == expected


def test_next_months_figure_keeps_its_style_but_not_its_title(scene_for, exported, file_of, on_page):
    def sales(rows):
        return month(rows) + 100 * (np.arange(rows) % 3 == 0)[:, None]

    recipe = {"cluster": {"method": "kmeans", "k": 2}}
    march = scene_for(first := file_of(sales(30)), recipe)
    key = rows_key(march, "cluster", np.flatnonzero(march[clustering].labels == 2))
    figure = {"width": 85, "legend": "none", "title": "March", "labels": "chosen", "words": {key: "Big shops"}}
    view = {"ellipses": True, "figures": {"map": figure}, "group_colours": {key: "#123456"}}
    saved = json.loads(exported("recipe", scene_for(first, recipe | name_cluster(march.analysis, 2, "Big"), view=view)))
    april = file_of(sales(45), "april.csv")
    with opened_scene(april, parse_recipe(saved), None, "en", print) as scene:
        big, edits = cluster_group(scene, 2), scene.view.figures["map"]
        assert (big.name, big.colour, scene.view.ellipses) == ("Big", "#123456", True)
        assert edits.model_dump(exclude_defaults=True) == {
            "width": 85,
            "legend": "none",
            "words": {big.key: "Big shops"},
        }
    edited = with_edits({"view": {"figures": {"map": {"title": "April"}}}}, on_page(april, saved)[0]["edits"])
    assert edited["view"]["figures"]["map"] == edits.model_dump(exclude_defaults=True) | {"title": "April"}
    assert "view" not in edited["recipe"]


def test_rows_set_aside_without_labels_are_said_not_to_carry_over(scene_for, exported, february, on_page):
    rows = {"rows": [1], "table": table_identity(scene_for(JANUARY, FIRST_TEN).analysis)}
    recipe = json.loads(exported("recipe", scene_for(JANUARY, FIRST_TEN | {"set_aside": rows})))
    assert ["by hand" in on_page(path, recipe)[0]["message"] for path in (JANUARY, february)] == [False, True]
    with pytest.warns(UserWarning, match="by hand"):
        analyse(february, recipe)


def set_aside_recipe(scene_for, exported, path, rows, recipe):
    picked = {"rows": rows, "table": table_identity(scene_for(path).analysis)}
    return json.loads(exported("recipe", scene_for(path, recipe | {"set_aside": picked})))


@pytest.mark.filterwarnings("ignore:You had set")
def test_rows_set_aside_by_hand_stay_out_by_their_labels(scene_for, exported, file_of, on_page):
    shops = [f"shop {letter}" for letter in "abcdefghijkl"]
    may = file_of(month(10).assign(shop=shops[:10]), "may.csv")
    june = file_of(month(12).assign(shop=shops[::-1]), "june.csv")
    recipe = set_aside_recipe(scene_for, exported, may, [1, 3], {})
    for path in (may, june):
        assert set(analyse(path, recipe).rows().query("PC1.isna()")["shop"]) == {"shop a", "shop c"}
    reply, summary = on_page(june, recipe)
    assert summary(reply["edits"])["rows_used"] == 10 and "shop a, shop c" in reply["message"]
    again = set_aside_recipe(scene_for, exported, june, [11], with_edits({}, reply["edits"])["recipe"])
    assert on_page(may, again)[0]["edits"]["recipe.filters"] == [
        {"column": "shop", "values": ["shop a", "shop c", "shop b"], "exclude": True}
    ]


@pytest.mark.filterwarnings("ignore:You had set")
def test_a_panels_thing_that_was_set_aside_stays_out_next_year(scene_for, exported, file_of):
    def panel(years):
        keys = {"state": np.repeat(np.arange(1, 13), years), "year": np.tile(np.arange(2010, 2010 + years), 12)}
        values = pd.DataFrame(np.random.default_rng(0).normal(size=(12 * years, 3)), columns=list("abc"))
        return file_of(values.assign(**keys), f"{years}.csv")

    recipe = set_aside_recipe(scene_for, exported, panel(5), [6, 7, 8, 9, 10], {})
    assert analyse(panel(6), recipe).rows().query("PC1.isna()")["state"].astype(int).tolist() == [2] * 6


@pytest.mark.parametrize("labels", [range(1, 11), list("aabbccddee")])
def test_a_row_number_or_a_shared_label_takes_no_row_out_of_another_file(scene_for, exported, file_of, labels):
    path = file_of(month(10).assign(shop=labels))
    assert "labels" not in set_aside_recipe(scene_for, exported, path, [1], {"roles": {"shop": "label"}})["set_aside"]
