import numpy as np
import pandas as pd
import pytest

from dimlens.core.explain.stages import checks
from dimlens.core.pipeline import clustering

MAP = {"method": "tsne", "stop_at": 0}


def healthy():
    return pd.DataFrame(np.random.default_rng(0).normal(50, 5, (200, 4)), columns=list("abcd"))


@pytest.mark.parametrize(
    ("spoil", "recipe", "key", "named"),
    [
        (lambda t: t.assign(c=t.c * 1000), {"scaling": "none"}, "dominant", "c"),
        (lambda t: t.assign(c=np.exp(t.c / 3)), {}, "skewed", "c"),
        (lambda t: t.assign(e=32 - 1.8 * t.b), {"features": list("abcde")}, "duplicates", "e repeats b"),
        (lambda t: t.add(np.eye(200, 1, -16) * 200), {}, "outlier", "#17"),
        (lambda t: t.assign(e=np.random.default_rng(1).integers(1, 4, 200)), {}, "class_code", "e"),
    ],
)
def test_a_planted_fault_is_named_and_its_fix_removes_it(analysis_for, spoil, recipe, key, named):
    analysis = analysis_for(spoil(healthy()), recipe)
    (found,) = [notice for notice in analysis[checks] if notice.message.key == f"checks.{key}"]
    assert named in str(found.message)
    assert analysis.with_recipe(analysis.recipe.edited(found.fixes[0].edits))[checks] == []


@pytest.mark.parametrize("reduce", [{"method": "nmf"}, MAP], ids=str)
def test_an_outlier_is_named_whatever_the_method(analysis_for, reduce):
    analysis = analysis_for(healthy().add(np.eye(200, 1, -16) * 200), {"reduce": reduce})
    (found,) = [notice for notice in analysis[checks] if notice.at == "set_aside"]
    assert "#17" in str(found.message)
    assert analysis.with_recipe(analysis.recipe.edited(found.fixes[0].edits))[checks] == []


@pytest.mark.parametrize("reduce", [{}, {"method": "nmf"}, MAP], ids=str)
@pytest.mark.parametrize("sample", ["penguins", "iris", "wine", "moons", "noise"])
def test_ordinary_tables_raise_nothing(analysis_for, sample, reduce):
    assert analysis_for(sample, {"reduce": reduce})[checks] == []


def test_in_a_wide_table_a_row_is_no_outlier_for_having_a_direction_of_its_own(analysis_for):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 400))).add_prefix("gene")
    assert "far_row" not in keys(analysis_for(wide, {"reduce": MAP}))


def test_units_dominate_only_what_is_computed_from_unscaled_columns(analysis_for):
    analysis = analysis_for("penguins", {"scaling": "none", "reduce": {"method": "famd"}})
    assert keys(analysis) == []
    assert keys(analysis.with_recipe(analysis.recipe.edited({"cluster.method": "kmeans"}))) == ["dominant_in_clusters"]


def test_ratings_are_not_taken_for_class_codes(analysis_for):
    ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (100, 6))).add_prefix("q")
    assert analysis_for(ratings)[checks] == []
    assert analysis_for(healthy().head(100).assign(satisfaction=ratings.q0))[checks] == []


def keys(analysis):
    return [notice.message.key.removeprefix("checks.") for notice in analysis[checks]]


@pytest.mark.parametrize("log", [False, True])
def test_counts_whose_first_component_is_depth_are_evened_out_in_a_click(analysis_for, log):
    random = np.random.default_rng(0)
    rates = random.lognormal(4, 1, 200) * np.repeat(random.lognormal(0, 0.2, (2, 200)), 4, axis=0)
    counts = pd.DataFrame(random.poisson(rates * np.tile([1, 2, 3, 5], 2)[:, None])).add_prefix("gene")
    analysis = analysis_for(counts, {"log": log, "features": list(counts), "cluster": {"method": "kmeans", "k": 2}})
    assert keys(analysis) == ["uneven_totals"]
    mended = analysis.with_recipe(analysis.recipe.edited(analysis[checks][0].fixes[0].edits))
    assert keys(mended) == []
    assert [len(set(half)) for half in mended[clustering].labels.reshape(2, 4)] == [1, 1]


@pytest.mark.parametrize("top", [5, 100])
def test_ratings_and_marks_with_a_general_factor_are_not_counts(analysis_for, top):
    random = np.random.default_rng(0)
    marks = (0.5 + 0.15 * (random.normal(size=(200, 1)) + random.normal(size=(200, 30)))).clip(0, 1) * top
    assert "uneven_totals" not in keys(analysis_for(pd.DataFrame(marks.round()).add_prefix("q")))


@pytest.mark.parametrize("log", [False, True])
def test_a_total_is_named_rather_than_its_parts_and_its_rank_goes_with_it(analysis_for, log):
    table = healthy().assign(score=lambda t: t.a + t.b + t.c, ranking=lambda t: t.score.rank() + 0.5)
    analysis = analysis_for(table, {"log": log, "features": list(table)})
    (found,) = analysis[checks]
    assert found.message.values == {"names": ["score"], "ranks": ["ranking"]}
    assert found.fixes[0].edits["features"] == list("abcd")


def test_a_few_giant_rows_make_no_column_a_computed_one(analysis_for):
    counts = np.random.default_rng(0).uniform(10, 90, (60, 5))
    counts[:3, :3] = 2000 * np.array([[1, 0, 1], [0, 1, 1], [2, 1, 3]])
    table = pd.DataFrame(counts, columns=list("abcde")).assign(total=lambda t: t.sum(axis=1))
    found = analysis_for(table, {"features": list(table)})[checks]
    assert [one.message.values["names"] for one in found if one.message.key == "checks.derived"] == [["total"]]


def test_shares_of_a_whole_and_smooth_series_have_no_derived_column(analysis_for):
    waves = np.random.default_rng(0).normal(size=(200, 3)) @ np.sin(np.outer([1, 2, 3], np.linspace(0.3, 3, 12)))
    for table in (healthy().div(healthy().sum(axis=1), axis=0), pd.DataFrame(waves).add_prefix("nm")):
        assert keys(analysis_for(table)) == []


def test_logs_are_offered_for_the_milder_relatives_of_a_skewed_column_too(analysis_for):
    table = healthy().assign(c=lambda t: np.exp(t.c / 3), d=lambda t: np.exp(t.d / 8))
    assert 1.5 < table.d.skew() < 2.5
    (found,) = [one for one in analysis_for(table)[checks] if one.message.key == "checks.skewed"]
    assert found.fixes[0].edits == {"log": ["c", "d"]}
    assert "skewed" not in keys(analysis_for(table.drop(columns="c")))


def test_an_outlier_on_the_third_axis_is_named_without_that_axis(analysis_for):
    table = healthy().assign(a=lambda t: 4 * t.a, b=lambda t: 3 * t.b)
    table.loc[16, "c"] += 120
    found = analysis_for(table, {"scaling": "none", "reduce": {"components": 3}})[checks]
    assert [(notice.message.key, notice.message.values["name"]) for notice in found] == [
        ("checks.unseen_outlier", "#17")
    ]
