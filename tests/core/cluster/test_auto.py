"""Auto, the two methods that it brought, and the suggestions, from the outside."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_info

import dimlens
from dimlens.core.base import unwatched
from dimlens.core.cluster import auto, graph, kmeans, mixture
from dimlens.core.cluster.likeness import adjusted_rand, same_groups
from dimlens.core.cluster.sampling import stand_ins
from dimlens.core.explain.stages import verdict

RINGS = make_circles(400, noise=0.04, factor=0.4, random_state=0)
GRID = make_blobs(720, centers=[(x, y) for x in range(6) for y in range(3)], cluster_std=0.1, random_state=0)
ROUND = make_blobs(300, 8, centers=4, random_state=0)


def analysed(points, missing="auto", **cluster):
    table = pd.DataFrame(points).add_prefix("x")
    return dimlens.analyse(table, features=list(table), missing=missing, cluster=cluster)


def stretched():
    points, truth = make_blobs(450, random_state=170)
    return points @ [[0.6, -0.6], [-0.4, 0.8]], truth


@pytest.mark.parametrize(("data", "method"), [(RINGS, "hdbscan"), (ROUND, "kmeans"), (stretched(), "mixture")])
def test_auto_finds_the_groups_and_ordinary_settings_repeat_them(data, method):
    result = analysed(data[0], method="auto")
    summary = result.summary()
    assert adjusted_rand_score(data[1], result.clusters) > 0.95
    assert (summary["recipe"]["cluster"]["method"], summary["structure"]) == (method, "clear")
    assert any(note.startswith("Auto chose") for note in summary["notes"])
    assert np.array_equal(analysed(data[0], **summary["recipe"]["cluster"]).clusters, result.clusters)


def test_auto_offers_segments_where_there_are_no_groups():
    summary = analysed(np.random.default_rng(0).normal(size=(300, 5)), method="auto").summary()
    assert summary["structure"] == "none"
    assert 3 <= len(summary["cluster_sizes"]) <= 6
    assert any("no distinct groups" in note and "segments" in note for note in summary["notes"])


@pytest.mark.parametrize("method", ["auto", "kmeans", "agglomerative", "mixture", "graph"])
def test_rare_levels_do_not_become_clusters(method):
    points, truth = make_blobs(600, centers=8 * np.eye(3), random_state=0)
    table = pd.DataFrame(points).add_prefix("x")
    table["kind"] = np.random.default_rng(0).permutation(["usual"] * 540 + list("abcde") * 12)
    result = dimlens.analyse(table, features=list(table), reduce={"method": "famd"}, cluster={"method": method})
    assert result.clusters.max() == 3
    assert adjusted_rand_score(truth, result.clusters) > 0.8


@pytest.mark.parametrize("method", ["kmeans", "agglomerative"])
def test_the_search_for_k_goes_past_ten(method):
    assert analysed(GRID[0], method=method).clusters.max() == 18


def test_repeated_values_do_not_carry_the_suggestion_past_ten(run):
    random = np.random.default_rng(0)
    elbow, _ = run(kmeans, random.normal(size=(120, 4))[random.integers(0, 120, 800)])
    assert elbow.k[-1] > 20 and elbow.suggested <= 10


def test_the_end_of_the_search_is_not_suggested(run):
    answers = np.random.default_rng(0).integers(0, 2, (600, 6)).astype(float)
    elbow, _ = run(kmeans, answers)
    assert elbow.suggested < elbow.k[-1]


def test_dbscan_divides_wine_but_not_noise():
    assert analysed(load_wine().data, method="dbscan").clusters.max() > 1
    for columns in (2, 8):
        noise = np.random.default_rng(0).uniform(size=(300, columns))
        assert (analysed(noise, method="dbscan").clusters == 1).mean() > 0.85


def test_bic_and_certainty_are_those_of_scikit_learn(run):
    points = make_blobs(400, centers=[(0, 0), (3, 0)], random_state=0)[0]
    points /= np.sqrt(points.var(0).mean())
    mixtures, found = run(mixture, points, covariance="full")
    theirs = GaussianMixture(2, random_state=0).fit(points)
    assert mixtures.suggested == 2
    assert mixtures.fits["full"][1].bic == pytest.approx(theirs.bic(points), abs=1)
    assert found.certainty == pytest.approx(theirs.predict_proba(points).max(1), abs=0.05)


def test_a_higher_resolution_gives_more_communities(run):
    counts = [len(run(graph, ROUND[0], resolution=value)[1].sizes) for value in (None, 5)]
    assert 4 == counts[0] < counts[1]


def test_a_sample_keeps_a_small_distant_group_and_adds_no_tail():
    points = np.random.default_rng(0).normal(size=(60_000, 4))
    assert len(stand_ins(points, 2_000, 0)) == 2_000
    points[:25] += 15
    assert np.count_nonzero(stand_ins(points, 2_000, 0) < 25) >= 20


def test_a_missing_small_group_makes_clusterings_differ():
    first = np.repeat([1, 2, 3], [500, 500, 5])
    second = np.repeat([1, 3, 2], [495, 5, 505])
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))
    assert adjusted_rand(first, second) > 0.95
    assert not same_groups(first, second)


def test_auto_has_runners_up_even_where_the_methods_agree(run):
    choice = run(auto, ROUND[0])[1].choice
    assert len(choice.runners_up) >= 2
    for trial in choice.runners_up:
        module = {"kmeans": kmeans, "mixture": mixture, "graph": graph}[trial.options.method]
        assert np.array_equal(run(module, ROUND[0], **trial.options.model_dump())[1].labels, trial.labels)


def test_the_runners_up_of_segments_are_few_segments_too(run):
    random = np.random.default_rng(0)
    ratings = np.round(3 + 0.7 * random.normal(size=(500, 1)) + 0.8 * random.normal(size=(500, 6))).clip(1, 5)
    choice = run(auto, ratings)[1].choice
    assert choice.segments
    assert [2 <= trial.count <= 6 for trial in choice.runners_up] == [True] * 3


def test_a_small_table_gets_no_segment_of_a_row_or_two(run):
    found = run(auto, np.random.default_rng(3).normal(size=(30, 6)))[1]
    assert found.choice.segments and found.sizes.min() >= 5


def test_mixtures_are_fitted_on_one_thread(run, monkeypatch):
    threads, fit = set(), GaussianMixture.fit

    def counting(model, points):
        threads.update(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
        return fit(model, points)

    monkeypatch.setattr(GaussianMixture, "fit", counting)
    run(mixture, ROUND[0], covariance="full")
    assert threads == {1}


def test_the_steps_of_two_scales_are_not_suggested_as_clusters():
    ratings = np.random.default_rng(0).integers(1, 6, (500, 2))
    assert analysed(ratings, method="agglomerative").clusters.max() <= 10


@pytest.mark.parametrize("seed", [42, 2024])
def test_auto_keeps_whole_a_curve_that_two_methods_cut_alike(seed):
    points, truth = make_moons(500, noise=0.08, random_state=seed)
    assert adjusted_rand_score(truth, analysed(points, method="auto").clusters) > 0.95


def test_the_choice_reaches_new_rows_and_every_export(tmp_path):
    table = pd.DataFrame(stretched()[0], columns=["x", "y"])
    result = dimlens.analyse(table, cluster={"method": "auto"})
    rows, placed = result.rows(), result.place(table.head(40))
    assert rows["certainty"].min() < 0.99 < rows["certainty"].max() <= 1
    pd.testing.assert_frame_equal(placed[["cluster", "certainty"]], rows[["cluster", "certainty"]].head(40))
    result.save(tmp_path, ["report", "script"])
    report, script = ((tmp_path / name).read_text(encoding="utf-8") for name in ("report.html", "script.py"))
    assert "chosen automatically" in report and "by a Gaussian mixture of 3 components" in report
    assert "Auto chose Gaussian mixture with 3 clusters" in script


def with_gaps(points, share, seed):
    return np.where(np.random.default_rng(seed).random(points.shape) < share, np.nan, points)


GAPPY = make_blobs(450, centers=[[9, 0, 9, 0], [0, 9, 9, 18], [18, 18, 0, 9]], cluster_std=0.7, random_state=0)


@pytest.mark.parametrize("missing", ["auto", "impute"])
def test_auto_does_not_take_filled_gaps_for_groups(missing):
    result = analysed(with_gaps(GAPPY[0], 0.1, 0), missing, method="auto")
    assert result.clusters.max() == 3
    thin = (np.isnan(with_gaps(GAPPY[0], 0.1, 0)).mean(axis=1) > 0.5) & (missing == "auto")
    assert adjusted_rand_score(GAPPY[1][~thin], result.clusters) > 0.85


def test_a_group_that_lacks_a_column_is_still_found():
    points = GAPPY[0].copy()
    points[GAPPY[1] == 2, 0] = np.nan
    assert adjusted_rand_score(GAPPY[1], analysed(points, method="auto").clusters) > 0.95


def test_estimates_that_lie_among_the_other_rows_are_no_cluster():
    random = np.random.default_rng(0)
    points = random.normal(size=(700, 1)) + random.normal(size=(700, 5))
    points[:, 1] = random.normal(0, 0.5, 700) + 6 * (np.arange(700) < 40)
    points[:, 0] = points[:, 2] + random.normal(size=700)
    points[480:, 0] = np.nan
    clusters = analysed(points, method="auto").clusters
    assert all(np.mean(np.flatnonzero(clusters == one) >= 480) < 0.5 for one in set(clusters))
    assert set(clusters[:40]).isdisjoint(clusters[40:])


def test_the_verdict_names_clusters_of_filled_rows():
    points = GAPPY[0].copy()
    points[np.flatnonzero(GAPPY[1] == 2)[:60], :2] = np.nan
    notes = analysed(points, "impute", method="kmeans", k=4)._scene[verdict].notices
    assert any(str(note.message).startswith("Cluster 4 holds almost only rows with filled-in values") for note in notes)


def test_auto_and_the_verdict_judge_the_same_rows():
    """Filling puts a quarter of the rows on a line, which shows gaps that the complete rows lack."""
    points = np.random.default_rng(0).uniform(size=(600, 2))
    for seed in range(2):
        summary = analysed(with_gaps(points, 0.14, seed), method="auto").summary()
        assert summary["structure"] == "none"
        assert any("no distinct groups" in note for note in summary["notes"])


def test_segments_keep_their_name_in_the_exports(tmp_path):
    analysed(np.random.default_rng(0).normal(size=(200, 4)), method="auto").save(tmp_path, ["script"])
    script = next(tmp_path.glob("*.py")).read_text(encoding="utf-8")
    assert "Segment 1" in script and "Cluster 1" not in script


@pytest.mark.parametrize("few", [6, 15])
def test_a_small_group_far_from_two_curves_is_not_joined_to_one(few):
    points, truth = make_moons(400, noise=0.05, random_state=0)
    points = np.vstack([points, np.random.default_rng(0).normal([3, 2], 0.08, (few, 2))])
    assert adjusted_rand_score([*truth, *[2] * few], analysed(points, method="auto").clusters) == 1


def test_a_few_far_rows_are_no_segment_of_a_long_table(run):
    points = np.random.default_rng(0).normal(np.repeat(6 * np.eye(4), [100, 100, 100, 8], axis=0))
    assert np.bincount(run(auto, points)[0].segments.labels)[1:].min() >= 100


def test_rows_that_share_only_their_filled_gaps_are_no_segment():
    random = np.random.default_rng(0)
    sizes = 10 * random.lognormal(0, 0.2, (200, 1)) + random.normal(0, 0.2, (200, 12))
    sizes[:80, :4] = np.nan
    clusters = analysed(sizes, "impute", method="auto").clusters
    assert set(clusters[:80]) <= set(clusters[80:])


@pytest.mark.parametrize(("seed", "method"), [(2, "auto"), (2, "graph")])
def test_short_texts_with_rare_words_do_not_hide_the_topics(seed, method):
    random, topics = np.random.default_rng(seed), np.repeat(range(3), 30)
    rates = np.where(np.arange(180) % 3 == np.c_[:3], 1, 0.2)
    counts = random.poisson(rates[topics] * random.gamma(0.5, size=(90, 180)) * random.lognormal(0, 1, (90, 1)))
    counts[:, 0] += 1
    result = dimlens.analyse(pd.DataFrame(counts).add_prefix("w"), reduce={"method": "ca"}, cluster={"method": method})
    assert np.bincount(result.clusters)[1:].min() >= 5
    assert adjusted_rand_score(topics, result.clusters) > 0.8


def test_a_long_tail_makes_no_tiny_segment(run):
    found = run(auto, np.random.default_rng(0).lognormal(0, 1.5, (200, 5)))[1]
    assert found.choice.segments and found.sizes.min() >= 10


@pytest.mark.parametrize(("apart", "verdict"), [(0, "none"), (8, "clear")])
def test_a_handful_of_outliers_is_no_segment(apart, verdict):
    values = np.random.default_rng(0).normal(size=(600, 3))
    values[:200, 0] += apart
    values[200:400, 1] += apart
    values[-10:] += 25
    result = dimlens.analyse(pd.DataFrame(values, columns=list("abc")), cluster={"method": "auto"})
    assert np.bincount(result.clusters)[1:].min() >= 30
    assert result.summary()["structure"] == verdict


def word_counts(topics, words_a_text):
    random = np.random.default_rng(0)
    rates = random.gamma(2, size=(topics.max() + 1, 120)) / np.arange(5, 125)
    lengths = words_a_text * random.lognormal(0, 0.6, (len(topics), 1))
    return pd.DataFrame(random.poisson((rates / rates.sum(1, keepdims=True))[topics] * lengths)).add_prefix("w")


def test_texts_are_grouped_by_topic_and_not_by_length():
    topics = np.repeat(range(3), 50)
    result = dimlens.analyse(word_counts(topics, 150), cluster={"method": "auto"})
    assert adjusted_rand_score(topics, result.clusters) > 0.9
    assert (result.summary()["structure"], result.summary()["recipe"]["scaling"]) == ("clear", "hellinger")


def test_having_a_common_word_or_not_makes_no_groups():
    result = dimlens.analyse(word_counts(np.zeros(600, int), 10), cluster={"method": "kmeans", "k": 2})
    assert result.summary()["structure"] == "none"


@pytest.mark.parametrize("recipe", [{"version": 1}, {"scaling": "standard"}, {"log": True}])
def test_word_counts_are_standardised_where_the_recipe_says_so(recipe):
    result = dimlens.analyse(word_counts(np.zeros(40, int), 150), recipe)
    assert result.summary()["recipe"]["scaling"] == "standard"


def test_the_mixtures_search_follows_real_groups_but_not_skew(monkeypatch):
    monkeypatch.setattr(mixture, "SLOW_WORK_AT_MOST", 1_000_000)  # in proportion to these small tables
    random, options = np.random.default_rng(0), mixture.MixtureOptions(covariance="spherical")
    groups = np.repeat(random.normal(0, 20, (14, 6)), 50, axis=0) + random.normal(size=(700, 6))
    real, skewed = (mixture.sweep(one, options, 0, unwatched) for one in (groups, random.lognormal(size=(700, 6))))
    assert (real.suggested, real.at_edge) == (14, False)
    assert (skewed.suggested, skewed.at_edge) == (10, True)


def test_a_gap_does_not_speak_for_many_slices_that_other_rows_would_not_give():
    random = np.random.default_rng(0)
    points = random.normal(size=(600, 4))
    points[:, 0] = 4 * random.choice(3, 600) + random.normal(0, 0.3, 600)
    points[:, 1], points[:, 2] = np.exp(points[:, 1]), random.uniform(size=600)
    result = analysed(points, method="auto")
    assert max(one["clusters"] for one in result.summary()["tried"]) > 8 and result.clusters.max() <= 6


def test_a_mixture_that_does_not_come_back_gives_no_segments():
    counts = np.random.default_rng(0).poisson(0.4 / np.sqrt(np.arange(2, 202)), (500, 200))
    counts = counts[counts.any(axis=1)]
    search = auto.sweep(np.sqrt(counts / counts.sum(axis=1, keepdims=True)), auto.AutoOptions(), 0, unwatched)
    assert search.segments.options.method == "kmeans"
