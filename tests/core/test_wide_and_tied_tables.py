"""The short cuts that large tables take give what the long way gives."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import chi2_contingency
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import silhouette_score

import dimlens
from dimlens.core import space
from dimlens.core.analysis import Pending
from dimlens.core.base import UserError, unwatched
from dimlens.core.cluster import agglomerative, dbscan, density, kmeans
from dimlens.core.cluster.method import by_falling_size
from dimlens.core.explain import faithfulness, row_order, stages
from dimlens.core.export.delimited import csv_chunks
from dimlens.core.export.rows import result_table
from dimlens.core.export.script_reading import deciding_columns, pandas_call
from dimlens.core.kernels import grid, kdtree, leading, spanning
from dimlens.core.pipeline import fitted, prepared
from dimlens.core.reading.given import Stretch
from dimlens.core.recipe import parse_recipe
from dimlens.core.reduce.pca import fit_pca
from dimlens.core.space import measured, repeats


def blobs(rows, columns, count=5, apart=1.0):
    random = np.random.default_rng(0)
    return apart * random.normal(size=(count, columns))[np.arange(rows) % count] + random.normal(size=(rows, columns))


def analysed(values, **recipe):
    return dimlens.analyse(pd.DataFrame(values).add_prefix("v"), {"version": 2, **recipe})._analysis


@pytest.fixture
def small_is_large(monkeypatch):
    monkeypatch.setattr(leading, "LEAST_SIDE", 100)
    monkeypatch.setattr(leading, "SECONDS_PER_CELL", 1e-12)
    monkeypatch.setattr(leading, "SAMPLED_ROWS", 100)
    monkeypatch.setattr(measured, "LONG_AND_WIDE", 100)


@pytest.mark.parametrize(
    ("values", "recipe", "follows"),
    [
        (blobs(400, 300), {}, True),
        (blobs(300, 400) + 5, {"scaling": "none", "reduce": {"components": 3, "rotation": "varimax"}}, True),
        (blobs(400, 300, apart=0), {"reduce": {"components": 2}}, True),
        (blobs(300, 400, apart=0) + 5, {"scaling": "none", "reduce": {"components": 3}}, True),
        (blobs(400, 300, apart=0), {"reduce": {"components": 9}}, False),
        (blobs(1_000, 301), {}, True),
        (blobs(400, 301) * 1e-90, {"scaling": "none"}, False),
        (blobs(400, 300) + 1e8, {"scaling": "none"}, False),
        (blobs(400, 3) @ blobs(3, 300), {"reduce": {"components": 5}}, False),
    ],
    ids=["suggested", "wide", "flat", "flat and wide", "flat for long", "long", "tiny", "far", "low rank"],
)
def test_the_first_components_are_those_of_the_whole_decomposition(small_is_large, values, recipe, follows):
    analysis = analysed(values, **recipe)
    fit, whole = analysis[fitted], fit_pca(analysis[prepared], analysis.recipe.reduce)
    assert (fit.scree_follows, fit.options, fit.available) == (follows, whole.options, whole.available)
    for name in ("scores", "weights", "loadings", "shares"):
        assert_allclose(getattr(fit, name), getattr(whole, name), atol=1e-8)
    assert_allclose(analysis[stages.scree], whole.variances, rtol=1e-7)
    assert (analysis[stages.outliers].residual is None) == (whole.available == whole.options.components)


def test_the_map_does_not_wait_for_the_scree(small_is_large):
    analysis = analysed(blobs(400, 300))
    analysis.patience = 1e-9
    assert analysis[fitted].scores.shape == (400, 4)
    with pytest.raises(Pending) as pending:
        analysis[stages.scree]
    assert pending.value.stage is stages.whole_spectrum


@pytest.mark.parametrize("offset", [0, 1e7])
def test_a_sketched_elbow_is_settled_in_every_column(small_is_large, offset):
    points = blobs(300, 150, apart=0.5)
    elbow = kmeans.sweep(points + offset, kmeans.KmeansOptions(), 0, unwatched)
    assert elbow.suggested == 5
    for k in (2, 5, 9, 12):
        found = kmeans.cut(points + offset, elbow, kmeans.KmeansOptions(k=k), 0)
        means = [points[found.labels == label].mean(axis=0) for label in range(1, k + 1)]
        assert_allclose(found.centres - offset, means, atol=1e-6)
        assert found.inertia < 1.01 * KMeans(k, n_init=1, random_state=0).fit(points).inertia_
        if k in elbow.k:
            assert elbow.silhouette[k - 1] == pytest.approx(silhouette_score(points, found.labels))


def test_a_wide_table_of_three_different_rows_has_three_clusters(small_is_large):
    elbow = kmeans.sweep(np.repeat(blobs(3, 150), 50, axis=0), kmeans.KmeansOptions(), 0, unwatched)
    assert (elbow.k, elbow.suggested, elbow.silhouette[-1]) == ((1, 2, 3), 3, 1)


@pytest.mark.parametrize("method", ["kmeans", "hdbscan", "agglomerative"])
def test_a_stored_recipe_keeps_the_search_that_it_had(method):
    assert not parse_recipe({"version": 1, "cluster": {"method": method}}).cluster.shortcuts
    assert parse_recipe({"cluster": {"method": method}}).cluster.shortcuts


def test_products_find_the_same_neighbours_among_ties(monkeypatch):
    points = np.repeat(blobs(100, 150) > 0, 2, axis=0) * 0.3
    exact = faithfulness.faithfulness(points, points @ blobs(150, 2), 0)
    monkeypatch.setattr(measured, "LONG_AND_WIDE", 100)
    assert faithfulness.faithfulness(points, points @ blobs(150, 2), 0).by_size == exact.by_size


def test_products_give_the_heat_map_the_same_order(monkeypatch):
    monkeypatch.setattr(row_order, "EXACT_ROWS", 100)
    monkeypatch.setattr(row_order, "SAMPLED_LEAVES", 30)
    exact = analysed(blobs(700, 110))[row_order.row_order]
    monkeypatch.setattr(measured, "LONG_AND_WIDE", 100)
    assert_array_equal(analysed(blobs(700, 110))[row_order.row_order].rows, exact.rows)


@pytest.mark.parametrize("min_samples", [1, 5, 40])
@pytest.mark.parametrize("measure", [np.asarray, measured.Differences])
def test_repeated_rows_give_the_tree_of_all_rows(monkeypatch, measure, min_samples):
    values = blobs(600, 3).round()
    whole = space.density_tree(measure(values), min_samples)
    monkeypatch.setattr(repeats, "FEWEST_ROWS", 0)
    assert len(space.without_repeats(values)) == len(np.unique(values, axis=0)) < 300
    curve = dbscan.sweep(measure(values), dbscan.DbscanOptions(min_samples=min_samples), 0, unwatched)
    assert_array_equal(curve.tree.merges[:, 2], whole.merges[:, 2])
    assert_array_equal(curve.tree.distances, whole.distances)
    for eps in (0.5, 1.2, 2.1):
        peer = DBSCAN(eps, min_samples=min_samples, p=2 if measure is np.asarray else 1, metric="minkowski")
        found = dbscan.cut(values, curve, dbscan.DbscanOptions(eps=eps), 0)
        assert_array_equal(found.labels, by_falling_size(peer.fit_predict(values))[0])


@pytest.mark.parametrize(("between_ties", "share"), [(True, 1), (False, 0)])
def test_ratings_are_split_between_their_steps(between_ties, share):
    ratings = np.random.default_rng(0).integers(1, 6, (2_000, 8)).astype(np.float32)
    tree = kdtree.build_tree(ratings, 32, between_ties)
    low, high = kdtree.bounding_boxes(tree, ratings[tree.order])
    inner = np.flatnonzero(tree.stop - tree.start > 32)
    apart = high[inner + 1, tree.axis[inner]] < low[tree.after[inner + 1], tree.axis[inner]]
    assert apart.mean() == pytest.approx(share, abs=0.2)  # a split that would be lopsided stays where it is
    assert_array_equal(np.sort(tree.order), np.arange(2_000))


@pytest.mark.parametrize("steps", [[0.5, 0.5], [0.9, 0.1], [0.05, 0.1, 0.3, 0.35, 0.2]])
def test_mostly_different_answers_give_the_same_tree_by_the_short_cut(steps):
    answers = np.random.default_rng(0).choice(len(steps), (3_000, 14), p=steps) * np.linspace(1, 2, 14)
    quick, slow = (space.density_tree(answers, 5, shortcuts=shortcuts) for shortcuts in (True, False))
    assert_allclose(quick.merges[:, 2], slow.merges[:, 2], rtol=1e-12)
    assert_allclose(quick.distances, slow.distances, rtol=1e-12)


@pytest.mark.parametrize("levels", [[2] * 14, [5] * 6, [3, 2, 7, 1, 2, 4, 5, 2]])
def test_the_grid_finds_the_nearest_answers_without_a_tree(levels):
    random = np.random.default_rng(0)
    answers = np.unique(random.integers(levels, size=(600, len(levels))), axis=0) * random.uniform(1, 2, len(levels))
    found = grid.grid_neighbours(answers - 0.3, 8)
    assert found.min() >= 0
    distances = np.linalg.norm(answers[found] - answers[:, None], axis=2)
    assert_allclose(distances, space.nearest_neighbours(answers, 8)[1])


@pytest.mark.parametrize("last", [4.5, 3 + 1e-13])
def test_the_grid_leaves_uneven_steps_and_near_repeats_to_the_tree(last):
    assert grid.grid_neighbours(np.array([[0], [1], [2], [3], [last]]), 2).max() == -1


def test_rows_beyond_the_reach_of_the_grid_get_their_neighbours(monkeypatch):
    monkeypatch.setattr(grid, "MOVES", 40)
    answers = np.unique(blobs(3_000, 5).clip(-3, 3).round(), axis=0)
    assert 0.1 < (grid.grid_neighbours(answers, 10)[:, -1] < 0).mean() < 0.9
    quick, slow = (spanning.density_links(answers, None, 5, unwatched, ties).tree() for ties in (True, False))
    assert_array_equal(quick.distances, slow.distances)
    assert_array_equal(quick.merges[:, 2], slow.merges[:, 2])


def test_rows_that_are_all_alike_merge_at_zero():
    merges = space.density_tree(np.ones((3_000, 2)), 5).merges
    assert (len(merges), merges[:, 2].max(), merges[-1, 3]) == (2_999, 0, 3_000)


def wide_file(path, separator=",", name="=a b", ending=""):
    frame = pd.DataFrame(blobs(100, 1_100)).add_prefix("m").rename(columns={"m7": "PC1"})
    frame.iloc[3, 9] = np.nan
    frame.insert(500, "name", [name, *(f"row {at}" for at in range(99))])
    text = frame.to_csv(sep=separator, index=False, float_format="%.2f", na_rep="NA", lineterminator="\r\n")
    path.write_bytes((text.rstrip() + ending).encode())
    return path


@pytest.mark.parametrize(
    ("separator", "name", "stretches"), [(",", "=a b", 3), ("\t", 'a "b", c', 3), (",", "a, b", 0), (",", "a\nb", 0)]
)
def test_a_wide_file_gets_its_cells_back_as_written(analysis_for, tmp_path, monkeypatch, separator, name, stretches):
    monkeypatch.setattr("dimlens.core.reading.formats.text.shelf.IN_MEMORY", 1_000)
    analysis = analysis_for(wide_file(tmp_path / "wide.csv", separator, name))
    quick, slow = result_table(analysis, for_csv=True), result_table(analysis)
    assert sum(isinstance(column, Stretch) for column in quick.columns) == stretches
    rows = np.array([0, 3, 99])
    ours, theirs = (
        pd.read_csv(io.BytesIO(b"".join(csv_chunks(one, rows))), header=None, dtype=object, na_filter=False)
        for one in (quick, slow)
    )
    assert_array_equal(ours, theirs)
    assert (ours.iloc[0, 7], ours.iloc[2, 9]) == ("PC1_input", "NA")


@pytest.mark.parametrize("ending", ["", ",see note,also"])
def test_the_call_that_a_few_columns_vouch_for_reads_them_all(analysis_for, tmp_path, ending):
    analysis = analysis_for(path := wide_file(tmp_path / "wide.csv", ending=ending))
    columns = deciding_columns(analysis)
    call = pandas_call(analysis, columns)
    assert call.one_file == bool(ending)
    theirs = pd.read_csv(path, **call.arguments)
    assert_array_equal(theirs[[column.name for column in columns]].T, [column.numbers for column in columns])


def test_the_summary_times_the_reading_and_holds_the_test_of_independence(tmp_path):
    counts = pd.DataFrame([[20, 5, 9], [3, 30, 8], [7, 6, 25], [1, 2, 3]], columns=list("abc"))
    counts.to_csv(path := tmp_path / "counts.csv", index=False)
    summary, peer = dimlens.analyse(path, reduce={"method": "ca"}).summary(), chi2_contingency(counts)
    assert {"file_table", "prepared", "fitted"} <= summary["seconds"].keys()
    assert summary["chi_squared"] == pytest.approx(
        {
            "statistic": peer.statistic,
            "df": 6,
            "p": peer.pvalue,
            "cramers_v": (peer.statistic / 119 / 2) ** 0.5,
            "small_expected": 0.25,
        }
    )


def test_the_forecast_counts_on_the_grid_only_where_it_will_be_used(monkeypatch):
    monkeypatch.setattr(density, "SECONDS_AT_MOST", 5)
    monkeypatch.setattr(agglomerative, "EXACT_SECONDS", 5)
    answers = np.random.default_rng(0).integers(0, 2, (80_000, 20)).astype(float)
    options, single = dbscan.DbscanOptions(), agglomerative.AgglomerativeOptions(linkage="single")
    dbscan.METHOD.check(answers, options)
    assert agglomerative._is_exact(answers, single)
    answers[1, 1] = 0.5  # a filled gap, in a row that a glimpse would miss
    assert not agglomerative._is_exact(answers, single)
    with pytest.raises(UserError, match="80,000"):
        dbscan.METHOD.check(answers, options)


@pytest.mark.parametrize("apart", [1, 1e3])
@pytest.mark.parametrize("unit", [1, 1e-80, 1e80])
def test_rough_distances_have_five_digits_even_within_tight_clusters(apart, unit):
    points = blobs(60, 200, apart=apart) * unit
    points[1] = points[0]
    assert_allclose(measured.RoughRows(points).distances(points[:20]), cdist(points[:20], points), rtol=1e-5)
