"""Coded answers, and what the analysis and the exports make of them."""

import numpy as np
import pandas as pd
import pytest

import dimlens
from dimlens.core.explain.stages import checks
from dimlens.core.recipe import parse_recipe

STEPS = ["Never", "Rarely", "Sometimes", "Often", "Always"]


@pytest.fixture
def survey():
    random = np.random.default_rng(0)
    answers = {name: random.choice(STEPS, 40) for name in "abc"}
    return pd.DataFrame(answers | {"mood": [1, 2, 5, 99] * 10, "lead": ["<0.2", "1.5", "0.7", "2", "3.1"] * 8})


def test_exports_give_the_cells_back(survey, tmp_path):
    survey.to_csv(path := tmp_path / "survey.csv", index=False)
    result = dimlens.analyse(path, reading={"reversed": {"a": [1, 5], "mood": [1, 5]}})
    pd.testing.assert_frame_equal(result.rows()[list(survey)], survey, check_dtype=False)
    assert result.summary()["features"] == list(survey)


def test_a_new_row_is_coded_as_the_first_table_was(survey, tmp_path):
    result = dimlens.analyse(survey, missing="impute")
    survey[3:4].to_csv(path := tmp_path / "new.csv", index=False)
    for new in (survey[3:4], path):
        assert result.place(new)["PC1"].item() == pytest.approx(result.scores[3, 0])


def test_only_a_recipe_of_format_1_reads_as_it_did(survey, tmp_path):
    survey.assign(x=np.arange(40) ** 2).to_csv(path := tmp_path / "survey.csv", index=False)
    assert dimlens.analyse(path, {"version": 1}).summary()["features"] == ["mood", "lead", "x"]
    assert dimlens.analyse(path, {"seed": 1}).summary()["features"] == [*survey, "x"]


def test_a_name_that_only_starts_like_class_is_no_class():
    ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (40, 3)), columns=["Classical", "Jazz", "origin"])
    (notice,) = dimlens.analyse(ratings)._analysis[checks]
    assert notice.message.values["names"] == ["origin"]


@pytest.mark.parametrize(("name", "offered"), [("share", True), ("share %", False)])
def test_totals_are_not_evened_out_over_percentages(name, offered):
    random = np.random.default_rng(0)
    counts = pd.DataFrame(random.poisson(np.outer(random.uniform(1, 9, 40), np.arange(1, 25) ** 2))).add_prefix("n")
    notices = dimlens.analyse(counts.rename(columns={"n0": name}))._analysis[checks]
    assert any(notice.at == "even_totals" for notice in notices) == offered


def test_back_to_automatic_keeps_own_work_and_stored_rules():
    kept = {"codings": {"a": {"S": 1}}, "reversed": {"b": [1, 5]}, "blanks": {"c": "zero"}, "rules": 1}
    recipe = parse_recipe({"version": 2, "reading": kept | {"header_row": 3, "keep_codes": ["d"]}})
    after = recipe.edited(recipe.reading.back_to_automatic())
    assert after.as_json()["reading"] == kept
    assert not after.reading.back_to_automatic()


def test_answers_kept_as_categories_take_no_group_with_them(survey):
    answers = survey[list("abc")].assign(study=["north", "south"] * 20)
    summary = dimlens.analyse(answers, reading={"as_written": list("abc")}).summary()
    assert summary["recipe"]["reduce"]["method"] == "mca"
    assert {name.partition("=")[0] for name in summary["features"]} == set("abc")
