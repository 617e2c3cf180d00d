import numpy as np
import pandas as pd
import pytest

from dimlens.core.export.methods import methods_paragraph
from dimlens.core.pipeline import embedding, prepared, table
from dimlens.core.prepare.gaps import MOST_COLUMNS, fit_gap_model
from dimlens.core.prepare.matrix import apply_transform

RANDOM = np.random.default_rng(0)
WHOLE = pd.DataFrame(RANDOM.normal(50, 8, (200, 1)) + RANDOM.normal(0, 2, (200, 8)), columns=list("abcdefgh"))
GAPPY = WHOLE.copy()
GAPPY.iloc[:80, :4] = np.nan


def test_a_block_of_gaps_leaves_the_scores_near_those_of_the_whole_table(analysis_for):
    truth = analysis_for(WHOLE, {})[embedding].scores[:, 0]
    auto, median = (analysis_for(GAPPY, {"missing": how})[embedding].scores for how in ("auto", "impute"))
    assert np.std(auto[:, 0] - truth) < np.std(median[:, 0] - truth) / 4
    assert auto[:, 1].std() < median[:, 1].std() / 2, "no false arm"


@pytest.mark.parametrize("recipe", [{"missing": "impute"}, {"version": 1}])
def test_the_median_stays_where_it_is_asked_for_or_was_stored(analysis_for, recipe):
    values = analysis_for(GAPPY, recipe | {"scaling": "none"})[prepared].values
    np.testing.assert_allclose(values, GAPPY.fillna(GAPPY.median()))


def test_an_unrelated_column_takes_its_median_and_the_texts_say_which_did(analysis_for):
    noise = np.random.default_rng(1).exponential(size=200)
    noise[-9:] = np.nan
    analysis = analysis_for(GAPPY.assign(noise=noise), {"scaling": "none"})
    np.testing.assert_allclose(analysis[prepared].values[-9:, -1], np.nanmedian(noise))
    assert any("filled with an estimate" in str(notice.message) for notice in analysis[prepared].notices)
    english, japanese = (methods_paragraph(analysis, language) for language in ("en", "ja"))
    assert "320 missing values were replaced by the conditional mean" in english
    assert "9 missing values were replaced by the variable's median" in english
    assert "320個の欠損値は、同じ行" in japanese


def test_a_sparse_column_that_is_kept_gets_estimates_too(analysis_for):
    analysis = analysis_for(GAPPY.assign(h=WHOLE.h[:70]), {"scaling": "none"})
    (keep,) = analysis[prepared].notices[0].fixes
    kept = analysis.with_recipe(analysis.recipe.edited(keep.edits))[prepared]
    assert "h" not in analysis[prepared].features
    filled = kept.rows >= 70
    assert np.std(kept.values[filled, 7] - WHOLE.h.to_numpy()[kept.rows[filled]]) < WHOLE.h.std() / 2


def test_ratings_stay_ratings(analysis_for):
    ratings = ((GAPPY - 32) / 6).round().clip(1, 5)
    values = analysis_for(ratings, {"scaling": "none"})[prepared].values
    assert set(values[:80, :4].ravel()) == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("recipe", [{}, {"log": True}, {"scaling": "hellinger"}, {"even_totals": True}])
def test_the_fitted_rows_come_out_the_same_as_new_rows(analysis_for, recipe):
    analysis = analysis_for(GAPPY, recipe)
    data = analysis[prepared]
    assert data.transform.gap_model
    np.testing.assert_allclose(
        apply_transform(data.transform, analysis[table].columns, data.rows), data.values, atol=1e-9
    )


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_estimates_stay_in_range_in_any_unit(unit):
    block = WHOLE.to_numpy().T * unit
    row = np.array([[np.nan], *[[500.0 * unit]] * 7])
    fit_gap_model(block, list(WHOLE)).fill(row, list(WHOLE), np.isnan(row))
    assert row[0, 0] == block[0].max()


def test_a_very_wide_or_very_short_table_gets_no_model():
    assert fit_gap_model(WHOLE.to_numpy()[:7].T, list(WHOLE)) is None
    block = np.tile(WHOLE.to_numpy().T, (MOST_COLUMNS // 8 + 1, 1))
    assert fit_gap_model(block, [str(at) for at in range(len(block))]) is None
