import json
import re
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from plotly.basedatatypes import BaseFigure

from dimlens import UserError, analyse
from dimlens.cli import main
from dimlens.core.actions.shaping import rename_column
from dimlens.core.explain.names import cluster_names, component_names, name_cluster, name_component
from dimlens.core.pipeline import prepared, table
from dimlens.core.recipe import with_edits

SAMPLES = [f"S{number}" for number in range(1, 7)]
CONDITIONS = pd.DataFrame({"run": SAMPLES[::-1], "condition": ["treated"] * 3 + ["control"] * 3})


@pytest.fixture
def counts():
    random = np.random.default_rng(0)
    values = random.poisson(random.gamma(0.5, 60, 40) * random.gamma(4, 0.25, (6, 40)) * np.arange(1, 7)[:, None])
    return pd.DataFrame(values, columns=[f"g{number}" for number in range(40)]).assign(sample=SAMPLES)


@pytest.fixture
def towns():
    random = np.random.default_rng(1)
    people = random.integers(1_000, 90_000, 30)
    amounts = {name: (people * random.uniform(0.01, 0.2, 30)).round() for name in ("shops", "cars", "beds")}
    names = [f"Town {chr(65 + number % 26)}{number}" for number in range(30)]
    return pd.DataFrame({"town": names, "people": people, **amounts, "birthRate": random.normal(8, 1, 30).round(2)})


@pytest.fixture
def written(tmp_path):
    def write(frame, name="table.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


def test_a_join_guesses_its_key_and_keeps_the_rows_in_order(counts):
    counter = list(range(1, 7))  # these agree too, by chance
    joined = analyse(counts.assign(id=counter), join=CONDITIONS.assign(no=counter, age=[5, 1, 9, 3, 7, 2]))
    assert joined.rows()["condition"].tolist() == ["control"] * 3 + ["treated"] * 3
    assert "DataFrame: 6 of 6 matched." in joined.summary()["notes"]
    np.testing.assert_allclose(joined.scores, analyse(counts).scores)  # an added number is no feature unasked


def test_unmatched_rows_stay_and_are_listed(counts):
    with pytest.warns(UserWarning, match="4 of 6 matched. No match for S1, S2"):
        rows = analyse(counts, join=CONDITIONS[:4]).rows()
    assert rows["condition"].isna().tolist() == [True] * 2 + [False] * 4


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (pd.concat([CONDITIONS, CONDITIONS[1:3]], ignore_index=True), "its key run has S5, S4 more than once"),
        (CONDITIONS.assign(run=list("abcdef")), "none of its columns has the values"),
    ],
)
def test_a_join_that_cannot_be_done_says_why(counts, second, said):
    with pytest.raises(UserError, match=said):
        analyse(counts, join=second)


@pytest.mark.parametrize(
    ("ours", "theirs"), [([1, 2, 10], ["001", "002", "010"]), (["NA", "US", "JP"], ["NA", " US ", "ＪＰ"])]
)
def test_keys_match_however_they_are_padded(written, ours, theirs):
    first = written(pd.DataFrame({"code": ours, "a": [1.5, 2.5, 9.1], "b": [4.2, 1.1, 3.3]}))
    second = written(pd.DataFrame({"code": theirs, "size": [5.5, 6.5, 7.5]})[::-1], "second.csv")
    assert analyse(first, join=second).rows()["size"].tolist() == [5.5, 6.5, 7.5]


def test_dividing_leaves_rates_alone_and_hands_back_both_numbers(towns, written):
    towns.loc[3, "people"] = 0
    result = analyse(written(towns), divide={"by": "people", "per": 1000})
    by_hand = towns.drop(index=3)
    by_hand[["shops", "cars", "beds"]] = by_hand[["shops", "cars", "beds"]].div(by_hand["people"], axis=0) * 1000
    np.testing.assert_allclose(result.scores, analyse(by_hand.drop(columns="people")).scores, atol=1e-9)
    rows = result.rows()
    assert rows["cars"].tolist() == towns["cars"].tolist()
    np.testing.assert_allclose(rows["cars / people × 1000"].drop(index=3), by_hand["cars"])


def test_a_filter_tests_the_numbers_before_they_are_divided(towns):
    result = analyse(towns, divide={"by": "people"}, filters=[{"column": "cars", "low": 2000}])
    assert result.used_rows.tolist() == np.flatnonzero(towns["cars"] >= 2000).tolist()


def test_the_most_variable_are_chosen_after_evening_out_all_columns_and_logs(counts):
    result = analyse(counts, low_counts={"count": 10, "rows": 3}, most_variable=8, even_totals=True, log=True)
    genes = counts.drop(columns="sample")
    evened = genes.div(genes.sum(axis=1), axis=0).loc[:, (genes >= 10).sum() >= 3] * genes.sum(axis=1).median()
    assert set(result.summary()["features"]) == set(np.log1p(evened).var().nlargest(8).index)


def test_new_rows_are_joined_renamed_and_divided_alike(towns):
    first, second = towns.drop(columns="people"), towns[["town", "people"]]
    result = analyse(first, join=second, rename={"people": "heads", "cars": "motors"}, divide={"by": "heads"})
    for later in (first[5:25], towns[5:25]):
        np.testing.assert_allclose(result.place(later)[["PC1", "PC2"]], result.scores[5:25, :2], atol=1e-9)


def test_everything_follows_a_renamed_column(scene_for):
    recipe = {
        "version": 2,
        "cluster": {"method": "kmeans", "k": 3},
        "features": ["body_mass_g", "bill_depth_mm"],
        "log": ["body_mass_g"],
        "truth": "species",
        "roles": {"species": "group"},
        "filters": [{"column": "body_mass_g", "low": 3000}, {"column": "species", "values": ["Adelie", "Gentoo"]}],
    }
    analysis = scene_for("penguins", recipe).analysis
    recipe |= name_cluster(analysis, 1, "Small") | name_component(analysis, 0, "Size")
    state = {"recipe": recipe, "pinned": recipe, "view": {"colour": "column:species"}}
    for column, name in (("body_mass_g", "mass"), ("body_mass_g", "Mass (g.)"), ("species", "Kind")):
        scene = scene_for("penguins", state["recipe"], pinned=state["pinned"], view=state["view"])
        state = with_edits(state, rename_column(scene, column, name))
    for after in (scene_for("penguins", state[part]).analysis for part in ("recipe", "pinned")):
        assert after[prepared].features == ("Mass (g.)", "bill_depth_mm") and after.recipe.truth == "Kind"
        assert after.recipe.lacking(after[table]) == []
        np.testing.assert_array_equal(after[prepared].values, analysis[prepared].values)
        assert (cluster_names(after)[1].text, component_names(after)[0].text) == ("Small", "Size")
    assert state["view"]["colour"] == "column:Kind"
    with pytest.raises(UserError, match="another column's name"):
        rename_column(scene, "island", "species")


@pytest.mark.parametrize(
    "shape",
    [
        {"divide": {"by": "people", "per": 100}, "filters": [{"column": "cars", "low": 900}]},
        {"rename": {"cars": "motors"}, "most_variable": 3, "log": ["motors", "beds"]},
        {"low_counts": {"count": 100, "rows": 5}, "most_variable": 3, "even_totals": True, "log": True},
        {"join": [{"file": "areas.csv"}], "divide": {"by": "area"}},
        {"filters": [{"column": "zone", "values": ["NA", "EU"]}, {"column": "day", "since": "2024-01-04"}]},
        {"filters": [{"column": "zone", "values": ["NA", "", "EU"]}]},
    ],
)
def test_the_script_gives_the_same_scores(towns, written, tmp_path, monkeypatch, shape):
    written(towns[["town"]].assign(area=np.linspace(2.5, 40, 30) ** 1.5), "areas.csv")
    days = [f"2024-01-{day:02d}" for day in range(1, 31)]
    result = analyse(written(towns.assign(zone=["EU", "NA", "AS", "EU", ""] * 6, day=days)), shape)
    result.save(tmp_path / "out", ["script"])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["script.py"])
    monkeypatch.setattr(BaseFigure, "write_html", lambda *_, **__: None)
    runpy.run_path("out/script.py")
    np.testing.assert_allclose(pd.read_csv("dimlens-scores.csv")["PC1"], result.rows()["PC1"], atol=1e-8)


def test_the_command_line_carries_a_join_into_its_recipe_project_and_methods(counts, written, tmp_path, capsys):
    data, second = written(counts), written(CONDITIONS, "conditions.csv")
    (tmp_path / "asked.json").write_text(json.dumps({"rename": {"condition": "Arm"}, "most_variable": 10}))

    def run(source, out, *options):
        formats = "rows,recipe,project,methods"
        main(["run", str(source), "--out", str(tmp_path / out), "--only", formats, *map(str, options)])
        return (tmp_path / out / "rows.csv").read_text(encoding="utf-8")

    rows = run(data, "first", "--join", second, "--recipe", tmp_path / "asked.json")
    methods = (tmp_path / "first/methods.txt").read_text(encoding="utf-8")
    assert "S6,treated" in rows and "6 of 6 rows had a match" in methods and "This left 10 of 40" in methods
    assert run(data, "again", "--recipe", tmp_path / "first/recipe.json") == rows
    second.unlink()
    assert run(tmp_path / "first/project.dimlens", "project") == rows
    with pytest.raises(SystemExit):
        run(data, "lacking", "--recipe", tmp_path / "first/recipe.json")
    assert "conditions.csv, which was not found" in capsys.readouterr().err


def test_a_joined_column_that_is_reversed_and_renamed_comes_back_as_given(towns, written):
    second = written(towns[["town"]].assign(score=[1, 2, 3, 4, 5] * 6)[:4:-1], "scores.csv")
    with pytest.warns(UserWarning, match="25 of 30"):
        result = analyse(written(towns), join=second, rename={"score": "mark"}, reading={"reversed": {"mark": [1, 5]}})
    assert result.rows()["mark"][5:].tolist() == [1, 2, 3, 4, 5] * 5


def test_a_mistyped_column_does_not_pass_unseen(towns):
    with pytest.raises(UserError, match="carz"):
        analyse(towns, divide={"by": "people", "skip": ["carz"]})
    assert any("no such column: carz" in note for note in analyse(towns, rename={"carz": "motors"}).summary()["notes"])


def test_a_divided_number_is_never_given_under_the_name_of_the_whole(towns, tmp_path):
    cars = towns["people"] * np.tile([0.1, 0.9], 15) + np.arange(30)
    divide = {"by": "people", "per": 100, "columns": ["cars"]}
    recipe = {"divide": divide, "features": ["cars", "birthRate"], "scaling": "none"}
    result = analyse(towns.assign(cars=cars), recipe | {"cluster": {"method": "kmeans", "k": 2}})
    result.save(tmp_path, ["workbook", "report"])
    sheets = pd.read_excel(tmp_path / "workbook.xlsx", sheet_name=None, engine="openpyxl")
    name = "cars / people × 100"
    assert name in sheets["Rows"] and name in set(sheets["Cluster profiles"]["Mean"])
    assert all(rule.startswith(name) for rule in sheets["Rules"]["If"].dropna())
    assert all(f"{name}: " in sheets["Clusters"][part][0] for part in ("Trait 1", "Typical member 1"))
    assert not re.search(r"\d{8}", sheets["Clusters"]["Typical member 1"][0])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "1 column divided by people (per 100)" in report and "with cars divided by people" in report
