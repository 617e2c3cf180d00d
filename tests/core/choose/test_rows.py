import numpy as np
import pandas as pd
import pytest

from dimlens import analyse
from dimlens.core.base import UserError
from dimlens.core.choose.roles import column_roles, role_edits
from dimlens.core.pipeline import prepared, table
from dimlens.core.prepare.prepared import SetAside


@pytest.fixture
def shops():
    values = np.random.default_rng(0).normal(50, 9, (40, 3)).round(2)
    frame = pd.DataFrame(values, columns=["a", "b", "c"])
    return frame.assign(name=[f"shop {chr(65 + n)}" for n in range(40)], side=["east", "west"] * 20)


def notes(data):
    return " ".join(str(notice.message) for notice in data.notices)


def test_every_row_keeps_its_place_and_its_reason(analysis_for, shops):
    shops.loc[2, "a"], shops.loc[4, "b"] = np.nan, np.inf
    recipe = {"filters": [{"column": "side", "values": ["east"]}], "set_aside": {"rows": [1]}}
    data = analysis_for(shops, recipe)[prepared]
    reasons = [SetAside(reason).name for reason in data.set_aside[:7]]
    assert reasons == ["by_hand", "filtered", "incomplete", "filtered", "infinite", "filtered", "no"]
    assert data.rows.tolist() == list(range(6, 40, 2))


def test_a_range_includes_its_ends_and_can_be_turned_round(analysis_for, shops):
    low, high = sorted(shops.a)[10], sorted(shops.a)[19]
    rule = {"column": "a", "low": low, "high": high}
    assert len(analysis_for(shops, {"filters": [rule]})[prepared].rows) == 10
    assert len(analysis_for(shops, {"filters": [rule | {"exclude": True}]})[prepared].rows) == 30


def test_a_total_row_is_set_aside_until_asked_for(analysis_for, shops):
    shops.loc[40] = [*shops[["a", "b", "c"]].sum(), "Total", None]
    analysis = analysis_for(shops)
    assert analysis[prepared].set_aside[40] == SetAside.total
    (fix,) = analysis[prepared].notices[0].fixes
    assert len(analysis.with_recipe(analysis.recipe.edited(fix.edits))[prepared].rows) == 41


def test_a_few_rows_are_set_aside_for_gaps(analysis_for, shops):
    shops.loc[:3, "a"] = np.nan
    data = analysis_for(shops)[prepared]
    assert len(data.rows) == 36
    assert "4 incomplete rows are set aside" in notes(data)
    assert len(analysis_for(shops, {"missing": "impute"})[prepared].rows) == 40


@pytest.mark.parametrize(("recipe", "kept"), [({}, 200), ({"missing": "set_aside"}, 184), ({"version": 1}, 184)])
def test_a_loss_that_needs_a_warning_is_no_default(analysis_for, shops, recipe, kept):
    shops.loc[7, "a"] = shops.loc[9, "b"] = np.nan
    frame = pd.concat([shops[["a", "b", "c"]]] * 5, ignore_index=True)
    frame.loc[:5, "c"] = np.nan
    data = analysis_for(frame, recipe)[prepared]
    assert len(data.rows) == kept
    assert ("lost to missing values" in notes(data)) == (kept < 200)


def test_past_a_tenth_sparse_columns_go_and_gaps_are_filled(analysis_for, shops):
    shops.loc[:4, "a"], shops.loc[15:, "c"], shops.loc[0, "b"] = np.nan, np.nan, np.nan
    data = analysis_for(shops, {"scaling": "none"})[prepared]
    assert data.features == ("a", "b")
    assert data.rows[0] == 1, "a row with no value left is not invented"
    assert data.values[0, 0] == pytest.approx(shops.a.median())
    assert "over half empty: c" in notes(data)
    assert "4 missing values in 4 rows are filled" in notes(data)
    assert len(analysis_for(shops, {"missing": "set_aside"})[prepared].rows) == 10


def test_rows_picked_in_another_table_are_not_applied(analysis_for, shops):
    data = analysis_for(shops, {"set_aside": {"rows": [1, 2], "table": "another"}})[prepared]
    assert len(data.rows) == 40
    assert "another table" in notes(data)


def test_the_known_label_is_not_a_feature(analysis_for):
    assert "digit" not in analysis_for("digits", {"truth": "digit"})[prepared].features


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_role_changes_does_what_each_asked(analysis_for, shops, seed):
    random, analysis = np.random.default_rng(seed), analysis_for(shops, {"truth": "side"})
    read, recipe = analysis[table], analysis.recipe
    for _ in range(30):
        name, role = str(random.choice(shops.columns)), str(random.choice(["feature", "label", "group", "ignored"]))
        before = column_roles(read, recipe)
        recipe = recipe.edited(role_edits(read, recipe, {name}, role))
        after = column_roles(read, recipe)
        replaced = {other: after[other] for other in before if other != name and before[other] == role == "label"}
        assert set(replaced.values()) <= {"group", "ignored"}
        assert after == before | replaced | {name: role}


def test_categories_beside_a_numbered_id_are_offered_their_method():
    frame = pd.DataFrame(
        {"id": range(1, 41), "colour": ["red", "blue"] * 20, "pet": ["cat", "cat", "dog", "fish"] * 10}
    )
    with pytest.raises(UserError, match="looks like a measurement") as refusal:
        analyse(frame, reduce={"method": "pca"})
    assert [fix.edits for fix in refusal.value.notice.fixes] == [{"reduce": {"method": "mca"}}]


def test_a_questionnaire_of_yes_and_no_is_one_click_from_its_factors():
    random = np.random.default_rng(0)
    agrees = random.normal(size=(200, 1)) + random.normal(size=(200, 5)) > 0
    frame = pd.DataFrame(np.where(agrees, "Yes", "No"), columns=list("abcde")).assign(sex=["f", "m"] * 100)
    with pytest.raises(UserError) as refusal:
        analyse(frame, reduce={"method": "factor"})
    fix = refusal.value.notice.fixes[-1]
    assert fix.edits["reading.codings"] == {name: {"No": 1, "Yes": 2} for name in "abcde"}
    numbered = analyse(frame, reduce={"method": "factor"}, reading={"codings": fix.edits["reading.codings"]})
    by_hand = analyse(pd.DataFrame(agrees + 1, columns=list("abcde")), reduce={"method": "factor"})
    assert np.allclose(numbered.scores, by_hand.scores)
