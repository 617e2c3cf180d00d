import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris
from sklearn.metrics import adjusted_rand_score, silhouette_score

from dimlens.core.base import UserError
from dimlens.core.cluster import kmeans


def test_iris_matches_r(run):
    _, found = run(kmeans, load_iris().data, k=3)
    assert found.sizes.tolist() == [62, 50, 38]
    assert found.inertia == pytest.approx(78.85144, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_three_digits(run, seed):
    pixels, digit = load_digits(n_class=3, return_X_y=True)
    varying = pixels[:, pixels.std(0) > 0]
    assert varying.shape == (537, 64 - 8)
    points = (varying - varying.mean(0)) / varying.std(0, ddof=1)
    elbow, found = run(kmeans, points @ np.linalg.svd(points, full_matrices=False)[2][:2].T, seed)
    assert elbow.suggested == found.options.k == 3
    assert adjusted_rand_score(digit, found.labels) == pytest.approx(0.72, abs=0.01)
    assert adjusted_rand_score(digit, run(kmeans, points, seed, k=3)[1].labels) == pytest.approx(0.77, abs=0.015)


@pytest.mark.parametrize("count", range(2, 11))
def test_separate_blobs_suggest_their_number(run, blobs, count):
    points, truth = blobs([30 + 5 * blob for blob in range(count)])
    elbow, found = run(kmeans, points)
    assert elbow.suggested == count
    assert adjusted_rand_score(truth, found.labels) == 1


@pytest.mark.parametrize("rows", [100, 8_000])
def test_every_cut_is_what_it_reports(run, blobs, rows):
    points, _ = blobs([rows] * 3, apart=3)
    elbow, _ = run(kmeans, points)
    assert elbow.k == tuple(range(1, 11))
    assert np.all(np.diff(elbow.inertia) < 0)
    for k in (1, 4, 10, 14):
        found = kmeans.cut(points, elbow, kmeans.KmeansOptions(k=k), 0)
        squares = ((points[:, None] - found.centres) ** 2).sum(2)
        assert len(found.sizes) == k
        assert np.array_equal(found.labels, squares.argmin(1) + 1)
        assert found.inertia == pytest.approx(squares.min(1).sum())
        assert found.inertia == elbow.inertia[k - 1] if k <= 10 else found.inertia < elbow.inertia[-1]
        assert found.sampled == (len(points) > kmeans.SAMPLE_ROWS)


def test_the_elbow_carries_silhouettes(run):
    points = load_iris().data
    elbow, found = run(kmeans, points, k=4)
    assert elbow.silhouette[0] is None
    assert elbow.silhouette[3] == pytest.approx(silhouette_score(points, found.labels))
    assert elbow.silhouette_rows == 150


@pytest.mark.parametrize("seed", range(3))
def test_sampling_keeps_a_tiny_distant_cluster(run, blobs, seed):
    points, truth = blobs([15_000, 9_000, 6_000, 4], seed=seed)
    points[truth == 3] *= 60
    elbow, found = run(kmeans, points, seed, k=4)
    assert adjusted_rand_score(truth, found.labels) == 1
    assert elbow.inertia[5] <= 1.01 * KMeans(6, n_init=3, random_state=0).fit(points).inertia_
    assert elbow.silhouette_rows == kmeans.SILHOUETTE_ROWS


def test_columns_of_zeros_that_make_the_table_wide_change_nothing(run, blobs):
    points, _ = blobs([10, 8, 6], apart=6)
    wide = np.hstack((points, np.zeros((24, 200))))
    np.testing.assert_allclose(run(kmeans, wide)[0].inertia[:5], run(kmeans, points)[0].inertia[:5])


def test_fine_structure_survives_beside_a_huge_distance(run, blobs):
    points, truth = blobs([50] * 4)
    points[truth >= 2] += 1e9
    assert adjusted_rand_score(truth, run(kmeans, points, k=4)[1].labels) == 1


def test_a_few_different_rows_among_many_repeats(run):
    points = np.zeros((20_000, 2))
    points[[5, 9_000, 19_999]] = [[1, 0], [0, 1], [3, 3]]
    elbow, found = run(kmeans, points, k=4)
    assert elbow.k == (1, 2, 3, 4)
    assert found.sizes.tolist() == [19_997, 1, 1, 1]
    assert found.inertia == pytest.approx(0, abs=1e-12)
    with pytest.raises(UserError, match="from 4 different rows"):
        run(kmeans, points, k=5)


def test_a_silhouette_that_rises_to_the_end_is_not_traded_for_a_low_early_peak(run):
    pixels, digit = load_digits(return_X_y=True)
    varying = pixels[:, pixels.std(0) > 0]
    elbow, found = run(kmeans, varying / varying.std(0))
    assert (elbow.at_edge, elbow.suggested) == (True, 9)
    assert adjusted_rand_score(digit, found.labels) > 0.4
