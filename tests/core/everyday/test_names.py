"""Names, recipes and new rows, as rows and files change."""

import numpy as np
import pandas as pd
import pytest
from everyday import (
    ROWS,
    drawn,
    measurements,
    notes,
    with_a_named_cluster,
    word_counts,
)

from dimlens import analyse
from dimlens.core.actions.naming import fix_edits, name_component
from dimlens.core.actions.selecting import set_aside
from dimlens.core.actions.setting import change_filter
from dimlens.core.explain import names
from dimlens.core.explain.compare import changed_settings
from dimlens.core.explain.names import cluster_look, cluster_names
from dimlens.core.explain.same_cluster import _keeps_its_trait
from dimlens.core.explain.stages import checks
from dimlens.core.export.methods import methods_paragraph
from dimlens.core.export.recipes import portable_recipe
from dimlens.core.new_rows import placement
from dimlens.core.pipeline import clustering, prepared
from dimlens.core.view.setting_words import setting_value
from dimlens.core.view.suited import keeps_categories


def test_an_outlying_text_is_named_by_its_start_and_its_row():
    frame = measurements().assign(text=[f"Sentence {row} " + "goes on and " * 20 for row in range(ROWS)])
    frame.loc[16, "m0"] = 9000
    assert "“Sentence 16 goes on and goes on and goes…” (#17)" in notes(frame, {"roles": {"text": "label"}})


def test_every_scale_score_of_a_long_questionnaire_is_named(scored):
    assert "O, C, E, A, N follow almost exactly" in notes(scored)
    assert "O, C, E, A, N follow almost exactly" in notes(scored.assign(again=scored.O / 22))


def test_a_comparison_tells_of_sparse_columns_that_were_kept(analysis_for):
    frame = measurements(4)
    frame.iloc[:80, 0] = np.nan
    pinned, current = analysis_for(frame, {}), analysis_for(frame, {"roles": {"m0": "feature"}})
    assert ("features", ["m1", "m2", "m3"], ["m0", "m1", "m2", "m3"]) in changed_settings(pinned, current)


def test_named_clusters_keep_their_k_when_a_warning_sets_its_row_aside(scene_for):
    frame = measurements() + np.repeat([0, 300], ROWS // 2)[:, None]
    frame.loc[0, ["m0", "m1"]] += [120, -120]
    named = with_a_named_cluster(scene_for, frame)
    (fix,) = [fix for notice in named[checks] for fix in notice.fixes if notice.at == "set_aside"]
    assert fix_edits(named, fix)["recipe.cluster"]["k"] == 2


def test_a_recipe_keeps_its_scaling_where_the_next_file_suggests_another(scene_for):
    recipe = portable_recipe(scene_for(word_counts(), {}).analysis)
    short_texts = word_counts(40, seed=1).clip(upper=1)
    assert analyse(short_texts).summary()["recipe"]["scaling"] == "standard"
    assert analyse(short_texts, recipe).summary()["recipe"]["scaling"] == "hellinger"


def test_named_factors_keep_their_number_when_a_few_rows_are_set_aside(scene_for):
    frame, recipe = measurements(6) + np.arange(ROWS)[:, None], {"reduce": {"method": "factor"}}
    recipe["component_names"] = name_component(scene_for(frame, recipe), 0, "Size")["recipe.component_names"]
    assert set_aside(scene_for(frame, recipe, selection={"rows": [1]}), keep=False)["recipe.reduce.components"] == 1


def test_the_most_skewed_column_is_named_although_logs_leave_some_skew():
    frame = measurements().assign(odds=np.random.default_rng(0).lognormal(-0.7, 0.4, ROWS))
    frame.loc[0, "odds"] = 9
    assert "odds is heavily skewed" in notes(frame)


def test_a_row_that_owns_an_axis_of_a_correspondence_analysis_is_named_with_its_contribution():
    counts = np.random.default_rng(0).poisson(50, (60, 4))
    counts[7] = 500, 100, 100, 100
    result = analyse(pd.DataFrame(counts, columns=list("abcd")), reduce={"method": "ca"})
    inertia = counts.sum(axis=1) * result.rows().CA1 ** 2
    assert f"#8, makes up {inertia[7] / inertia.sum():.0%} of axis 1" in " ".join(result.summary()["notes"])


def test_a_slip_that_flattens_a_column_is_named_though_no_axis_shows_it():
    frame = measurements(6) + np.repeat([[0] * 6, [30, 30, 30, 0, 0, 0], [0, 0, 0, 30, 30, 30], [30] * 6], 30, axis=0)
    frame["age"] = drawn(range(18, 70))
    assert "One row" not in notes(frame)
    frame.loc[31, "age"] = 5555
    assert "#32, has a value of age far beyond" in notes(frame)


def test_a_recipe_keeps_in_and_out_the_columns_near_the_limit_for_gaps(scene_for):
    def with_gaps(first, second):
        frame = measurements(4)
        frame.iloc[:first, 2], frame.iloc[:second, 3] = np.nan, np.nan
        return frame

    recipe = portable_recipe(scene_for(with_gaps(58, 62), {}).analysis)
    assert analyse(with_gaps(62, 58), recipe).summary()["features"] == ["m0", "m1", "m2"]


def test_new_rows_of_another_kind_are_not_placed_but_those_of_another_time_are():
    frame = measurements().assign(kind=["rate", "count"] * (ROWS // 2), year=drawn([2019, 2020]))
    filters = [{"column": "kind", "values": ["rate"]}, {"column": "year", "high": 2020}]
    later = frame.assign(year=frame.year + 1)
    assert analyse(frame, filters=filters).place(later).PC1.notna().tolist() == [True, False] * (ROWS // 2)
    assert analyse(frame, filters=filters).place(later.assign(kind="other")).PC1.notna().all()
    assert analyse(frame, filters=filters, version=1).place(later).PC1.notna().all()


def test_a_column_that_is_mostly_one_filled_value_is_named():
    frame = measurements(4)
    frame.iloc[11:, 3] = np.nan
    assert "Most rows of m3 hold one filled-in value" in notes(frame, {"roles": {"m3": "feature"}})


def test_new_counts_that_a_correspondence_map_cannot_use_are_named(scene_for):
    first, later = word_counts().assign(w30=0), word_counts(5, seed=1).assign(w30=3)
    analysis = scene_for(first, {"reduce": {"method": "ca"}}).analysis
    placed = placement(analysis, scene_for(later).analysis.dataset)
    assert [remark.text() for remark in placed.remarks] == ["Counts of w30 are ignored, as the fitted rows have none."]


def test_a_filter_whose_column_is_gone_can_still_be_changed(scene_for):
    scene = scene_for(measurements(), {"filters": [{"column": "gone", "low": 1}]})
    assert change_filter(scene, "gone", 0, 1, "exclude", True) == {"recipe.filters.0.exclude": True}


@pytest.mark.parametrize("method", ["tsne", "umap", "mds"])
def test_a_change_from_famd_maps_the_same_columns(scene_for, method):
    frame = measurements().assign(kind=drawn(list("abc")))
    assert keeps_categories(scene_for(frame, {"reduce": {"method": "famd"}}), method)
    assert not keeps_categories(scene_for(frame), method)
    scene = scene_for(frame, {"reduce": {"method": method, "categories": True}})
    assert scene[prepared].transform.categories == ["kind"]
    assert keeps_categories(scene, "tsne") and not keeps_categories(scene, "pca")


def test_a_named_graph_finds_as_many_clusters_in_a_smaller_file(scene_for):
    def blobs(rows):
        values = np.random.default_rng(rows).normal(size=(rows, 4))
        return pd.DataFrame(values + 2.5 * np.eye(4)[np.arange(rows) % 3]).add_prefix("m")

    scene = with_a_named_cluster(scene_for, blobs(900), cluster={"method": "graph"})
    recipe, labels = portable_recipe(scene.analysis), scene[clustering].labels
    assert recipe["cluster"]["named_count"] == labels.max() > 1
    assert np.array_equal(scene_for(blobs(900), recipe)[clustering].labels, labels)
    assert "resolution" not in recipe["cluster"] and len(scene_for(blobs(60), recipe)[clustering].sizes) == labels.max()


def test_a_name_stays_off_a_cluster_that_has_lost_its_trait():
    assert _keeps_its_trait(np.array([-0.7, 0.1]), np.array([-0.5, 0.6]))
    assert not _keeps_its_trait(np.array([-0.7, 0.1]), np.array([-0.2, 0.8]))


def test_a_recipe_gives_its_own_file_the_same_rows(analysis_for):
    frame = measurements(5)
    frame.loc[:70, "m4"] = frame.loc[100:102, "m0"] = np.nan
    first = analysis_for(frame)
    assert np.array_equal(analysis_for(frame, portable_recipe(first))[prepared].values, first[prepared].values)


def test_a_name_does_not_pass_to_other_rows_where_its_flag_is_gone(scene_for, tmp_path):
    def teams(path, finalists):
        rows = np.arange(ROWS)
        frame = (measurements() + 60 * (rows >= 90)[:, None]).assign(final=(rows >= 90) * finalists, m3=rows % 7)
        frame.to_csv(tmp_path / path, index=False)
        return tmp_path / path

    first = scene_for(teams("a.csv", 1), {"cluster": {"method": "kmeans", "k": 2}})
    named = first.analysis.with_recipe(first.recipe.edited(names.name_cluster(first.analysis, 2, "Finalists")))
    assert scene_for(teams("b.csv", 0), portable_recipe(named)).cluster_names == {}


def test_a_comparison_says_how_a_filter_differs(scene_for):
    scene = scene_for(measurements(), {"filters": [{"column": "m0", "low": 40}]})
    ((path, _, now),) = changed_settings(scene_for(measurements()).analysis, scene.analysis)
    assert setting_value(scene, path, now) == "m0 = 40–"


def test_the_methods_text_still_says_segments_once_their_names_hold_them(scene_for):
    scene = with_a_named_cluster(scene_for, measurements(), cluster={"method": "auto"})
    held = scene_for(measurements(), portable_recipe(scene.analysis))
    assert "need not be distinct groups" in methods_paragraph(held.analysis, "en")


def test_a_name_outlasts_a_word_that_has_grown_rare():
    assert _keeps_its_trait(np.array([4.0, 1.2]), np.array([0.45, 1.1]))
    assert not _keeps_its_trait(np.array([4.0, 1.2]), np.array([0.1, 1.1]))
    assert _keeps_its_trait(np.array([0.2, 0.1]), np.array([-0.05, 0.1]))  # a segment in the middle has none


def test_a_recipe_remembers_a_cluster_as_it_is_after_a_filter(scene_for):
    frame = measurements() + np.repeat([0, 60], len(measurements()) // 2)[:, None]
    frame["visits"] = drawn([0, 0, 1, 2.5, 4, 5.5])
    named = with_a_named_cluster(scene_for, frame, cluster={"method": "kmeans", "k": 2}).recipe.as_json()
    analysis = scene_for(frame, named | {"filters": [{"column": "visits", "low": 1}]}).analysis
    [number], [name] = cluster_names(analysis), portable_recipe(analysis)["cluster_names"]
    assert name["looks_like"] == cluster_look(analysis, number) != named["cluster_names"][0]["looks_like"]
