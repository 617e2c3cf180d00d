"""Blanks: which are filled, and what is said of them."""

import numpy as np
import pandas as pd
from everyday import (
    ROWS,
    drawn,
    engines,
    measurements,
    notes,
)

from dimlens import analyse
from dimlens.core.actions.coding import rating_ends
from dimlens.core.export.report_summary import cautions
from dimlens.core.pipeline import prepared, table


def test_screens_and_flats_are_not_thousands(read):
    names = {"tv": drawn(["2K", "4K", "5K", "6K", "8K"]), "flat": drawn(["1K", "2K", "3K", "4K"] * 4 + ["2LDK"])}
    table = read(
        pd.DataFrame(names).assign(
            resolution=drawn(["720", "1080", "1440", "4K"]), fans=drawn(["9", "80", "700", "2K", "4K"])
        )
    )
    assert [table.by_name[name].kind for name in names] == ["category", "category"]
    assert np.nanmax(table.by_name["resolution"].numbers) == 1440
    assert table.by_name["fans"].numbers.max() == 4000


def test_the_summary_of_a_report_tells_of_filled_gaps():
    frame = measurements()
    frame.iloc[:30, 0] = np.nan
    assert [text[:41] for text in cautions(analyse(frame)._scene, [])] == ["30 missing values in 30 rows are filled w"]


def test_a_row_with_no_value_is_not_called_incomplete_beside_filled_ones():
    frame = measurements().assign(region=drawn(["North", "South"]))
    frame.loc[:30, "m0"] = frame.loc[60, ["m0", "m1", "m2"]] = np.nan
    assert "1 row has no value to analyse" in notes(frame)


def test_gaps_in_a_short_table_are_estimated_and_make_no_false_axis():
    rng = np.random.default_rng(0)
    size = np.linspace(1, 6, 24)
    frame = pd.DataFrame(size[:, None] * rng.uniform(0.95, 1.05, (24, 10)) * rng.uniform(50, 900, 10)).add_prefix("m")
    frame.iloc[[3, 16, 19, 22, 23], :4] = np.nan
    assert analyse(frame).summary()["explained_ratio"][1] < 0.05


def test_a_category_with_many_blanks_is_not_filled_with_its_commonest_value():
    frame = engines().assign(charger=drawn(["turbo", "turbo", "super", None, None], 3))
    summary = analyse(frame, reduce={"method": "famd"}).summary()
    assert not any("charger" in name for name in summary["features"]) and summary["rows_used"] == ROWS
    assert "over a quarter blank" in " ".join(summary["notes"])
    kept = analyse(frame, reduce={"method": "famd"}, roles={"charger": "feature"}).summary()
    assert "charger=turbo" in kept["features"]


def test_the_report_warns_that_blanks_were_counted_as_zeros(scene_for, tmp_path):
    frame = measurements().mask(measurements() < 45)
    frame.to_csv(tmp_path / "cases.csv")
    scene = scene_for(tmp_path / "cases.csv", {"reading": {"blanks": dict.fromkeys(frame, "zero")}})
    assert any("blank" in caution.lower() for caution in cautions(scene, []))


def test_indicators_in_other_units_are_pointed_out_and_no_logs_are_offered_for_negative_rates():
    people = np.random.default_rng(0).lognormal(16, 2, (ROWS, 1))
    frame = measurements() * np.where(np.arange(ROWS)[:, None] % 2, 0.1, people) - 4.5
    frame["indicator"] = ["people", "growth"] * (ROWS // 2)
    assert "may be in different units" in notes(frame) and "skewed" not in notes(frame)
    assert "different units" not in notes(frame, {"filters": [{"column": "indicator", "values": ["people"]}]})


def test_those_who_answered_few_items_get_no_invented_answers():
    frame = measurements(6) + np.arange(ROWS)[:, None]
    frame.iloc[:30, 2:], frame.iloc[30:40, 0] = np.nan, np.nan
    result = analyse(frame)
    assert result.rows().PC1.isna().tolist() == [True] * 30 + [False] * 90
    assert result.place(frame.iloc[25:45]).PC1.isna().tolist() == [True] * 5 + [False] * 15
    assert analyse(frame, missing="impute").summary()["rows_used"] == ROWS


def test_complete_rows_only_brings_no_empty_column_back(scene_for):
    frame = measurements(4)
    frame.iloc[:20, 0], frame.iloc[30:, 3] = np.nan, np.nan
    scene = scene_for(frame)
    (fix,) = [fix for notice in scene[prepared].notices for fix in notice.fixes if fix.edits["missing"] == "set_aside"]
    assert scene.analysis.with_recipe(scene.recipe.edited(fix.edits))[prepared].values.shape == (100, 3)


def test_a_stray_blank_is_not_asked_about_with_the_columns_that_have_many(read):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(3, 1, (ROWS, 6)).round(2)).add_prefix("m")
    frame.iloc[:60, :3], frame.iloc[90, 3] = np.nan, np.nan
    (question,) = [notice for notice in read(frame).notices if notice.at == "reading.blanks"]
    assert list(question.fixes[0].edits["reading.blanks"]) == ["m0", "m1", "m2"]


def test_an_empty_column_of_numbers_is_no_rating(scene_for):
    assert rating_ends(scene_for(measurements().assign(unasked=np.nan))[table].by_name["unasked"]) is None


def test_a_change_that_a_whole_year_lacks_is_not_invented(analysis_for):
    frame = measurements(4).assign(year=np.tile([1980, 1990], ROWS // 2))
    frame["m3"] = frame["m3"].where(frame["year"] > 1980)
    analysis = analysis_for(frame)
    (notice,) = analysis[prepared].notices
    assert analysis[prepared].features == ("m0", "m1", "m2") and "year is 1980" in str(notice.message)
    assert "m3" in analysis.with_recipe(analysis.recipe.edited(notice.fixes[0].edits))[prepared].features


def test_a_nearly_empty_column_does_not_cost_a_correspondence_analysis_its_rows():
    counts = measurements(6).round().assign(note=[3, 4, *["*"] * (ROWS - 2)])
    result = analyse(counts, reduce={"method": "ca"}, features=list(counts))
    assert result.rows()["CA1"].notna().all() and "note" in " ".join(result.summary()["notes"])


def test_children_are_not_filled_in_as_employed():
    frame = measurements().assign(age=np.arange(len(measurements())) * 0.6, sex=drawn(["f", "m"]))
    work = pd.Series(drawn(["employed", "employed", "retired"], 2))
    recipe = {"reduce": {"method": "famd"}}
    assert "at one end of age" in notes(frame.assign(work=work.where(frame.age > 14)), recipe)
    assert "at one end" not in notes(frame.assign(work=work.where(frame.index % 5 > 0)), recipe)
