import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_iris, make_moons
from sklearn.metrics import adjusted_rand_score

from dimlens.core.base import UserError
from dimlens.core.cluster import dbscan, kmeans
from dimlens.core.cluster.method import by_falling_size


def assert_like_scikit_learn(points, curve, eps):
    theirs = DBSCAN(eps, min_samples=curve.min_samples, algorithm="kd_tree").fit(points)
    ours = dbscan.cut(points, curve, dbscan.DbscanOptions(eps=eps, min_samples=curve.min_samples), 0)
    assert np.array_equal(ours.labels, by_falling_size(theirs.labels_)[0])
    assert np.count_nonzero(curve.distances <= eps) == len(theirs.core_sample_indices_)


def test_iris_matches_r(run):
    _, found = run(dbscan, load_iris().data, eps=0.42)
    assert (found.sizes.tolist(), found.noise) == ([48, 37, 36], 29)


@settings(deadline=None, derandomize=True, max_examples=60)
@given(st.integers(10, 400), st.integers(1, 9), st.integers(1, 10), st.booleans(), st.integers(0, 99))
def test_any_radius_gives_the_labels_of_scikit_learn(run, rows, columns, min_samples, on_a_grid, seed):
    points = np.random.default_rng(seed).normal(0, 3, (rows, columns))
    points = points.round() if on_a_grid else points
    curve, _ = run(dbscan, points, min_samples=min_samples)
    assert np.all(np.diff(curve.distances) >= 0)
    for eps in (0.1, 0.5, 1, 2, 3, 5, 8):
        assert_like_scikit_learn(points, curve, eps)


@pytest.mark.parametrize(("columns", "radii"), [(2, (0.05, 0.12, 0.5)), (12, (2.2, 2.8, 3.5))])
def test_many_rows_give_the_labels_of_scikit_learn(run, blobs, columns, radii):
    points, _ = blobs([2_000, 1_000], columns, apart=6)
    curve, _ = run(dbscan, points)
    for eps in radii:
        assert_like_scikit_learn(points, curve, eps)


@pytest.mark.parametrize(("rows", "noise"), [(200, 0.05), (400, 0.08), (3_000, 0.08)])
def test_defaults_separate_the_moons_and_kmeans_does_not(run, rows, noise):
    points, truth = make_moons(rows, noise=noise, random_state=0)
    points = (points - points.mean(0)) / points.std(0, ddof=1)
    curve, found = run(dbscan, points)
    assert found.options.eps == curve.suggested == float(f"{curve.suggested:.3g}")
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert not found.notices
    assert adjusted_rand_score(truth, run(kmeans, points, k=2)[1].labels) < 0.55


@pytest.mark.parametrize(("eps", "key"), [(0, "dbscan.only_noise"), (99, "dbscan.one_cluster")])
def test_a_useless_radius_warns_and_offers_the_suggested_one(run, blobs, eps, key):
    (notice,) = run(dbscan, blobs([50, 50])[0], eps=eps)[1].notices
    assert (notice.message.key, notice.at, notice.warning) == (key, "cluster.eps", True)
    assert notice.fixes[0].edits == {"cluster.eps": None}


def test_the_fix_changes_something_when_the_suggestion_fails_too(run):
    (notice,) = run(dbscan, np.arange(50.0)[:, None])[1].notices
    assert notice.fixes[0].edits == {"cluster.method": "kmeans"}


def test_min_samples_above_the_rows_has_a_fix_that_works(run):
    with pytest.raises(UserError) as raised:
        run(dbscan, np.eye(3))
    assert raised.value.notice.at == "cluster.min_samples"
    value = raised.value.notice.fixes[0].edits["cluster.min_samples"]
    assert len(run(dbscan, np.eye(3), min_samples=value)[1].labels) == 3


def test_too_much_work_is_refused_beforehand():
    options = dbscan.DbscanOptions()
    with pytest.raises(UserError, match="too long"):
        dbscan.METHOD.check(np.broadcast_to(np.arange(1e6)[:, None], (1_000_000, 20)), options)
    dbscan.METHOD.check(np.broadcast_to(np.arange(1e6)[:, None] % 5, (1_000_000, 20)), options)  # repeats cost nothing
    assert dbscan.METHOD.sweep_seconds(np.broadcast_to(0.0, (1_000_000, 2)), options) < 60
