import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from sklearn.metrics import adjusted_rand_score

from dimlens.core.cluster import agglomerative

LINKAGES = ["ward", "complete", "average", "single"]


@pytest.mark.parametrize("name", LINKAGES)
@pytest.mark.parametrize("shape", [(2, 1), (700, 1), (600, 7), (15, 90)])
def test_the_tree_is_scipys(run, name, shape):
    points = np.random.default_rng(0).normal(size=shape)
    tree, _ = run(agglomerative, points, linkage=name)
    assert tree.leaf_of_row is None
    np.testing.assert_allclose(tree.merges, linkage(points, name), rtol=1e-9)


@pytest.mark.parametrize("name", ["complete", "average"])
def test_ties_fall_as_in_scipy(run, name):
    points = np.random.default_rng(0).integers(0, 5, (200, 3)).astype(float)
    np.testing.assert_allclose(run(agglomerative, points, linkage=name)[0].merges, linkage(points, name))


@pytest.mark.parametrize("name", LINKAGES)
def test_a_grid_is_cut_into_exactly_k(run, name):
    points = np.repeat(np.indices((5, 5)).reshape(2, -1).T, 2, axis=0).astype(float)
    for k in range(1, 26):
        _, found = run(agglomerative, points, linkage=name, k=k)
        assert len(found.sizes) == k
        assert np.array_equal(found.labels[::2], found.labels[1::2])


@pytest.mark.parametrize("name", LINKAGES)
@pytest.mark.parametrize("count", [2, 5, 10])
def test_separate_blobs_suggest_their_number(run, blobs, name, count):
    assert run(agglomerative, blobs([30] * count)[0], linkage=name)[0].suggested == count


@pytest.mark.parametrize("name", LINKAGES)
def test_beyond_the_exact_limit_the_leaves_are_micro_clusters(run, blobs, monkeypatch, name):
    points, truth = blobs([1_500, 900, 300, 5])
    exact, _ = run(agglomerative, points, linkage=name)
    monkeypatch.setattr(agglomerative, "EXACT_SECONDS", 0)
    monkeypatch.setattr(agglomerative, "MICRO_CLUSTERS", 60)
    tree, found = run(agglomerative, points, linkage=name, k=4)
    assert is_valid_linkage(tree.merges)
    assert len(np.unique(tree.leaf_of_row)) == len(tree.merges) + 1 == 60
    assert adjusted_rand_score(truth, found.labels) == 1
    assert "60 small groups" in str(found.notices[0].message)
    if name in ("ward", "average"):  # these depend on the weights
        np.testing.assert_allclose(tree.merges[-3:, 2], exact.merges[-3:, 2], rtol=0.01)


def test_single_linkage_stays_exact_on_a_long_table_of_answers(run, monkeypatch):
    monkeypatch.setattr(agglomerative, "EXACT_SECONDS", 0)
    points = np.random.default_rng(0).random((3_000, 12))
    assert not run(agglomerative, points.round(), linkage="single")[1].sampled
    assert run(agglomerative, points, linkage="single")[1].sampled
