import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from dimlens.core.kernels.neighbours import distances_between, nearest_neighbours

pytestmark = pytest.mark.filterwarnings("error")
KINDS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "ties": lambda random, shape: random.integers(0, 3, shape).astype(float),
    "beyond float32": lambda random, shape: random.normal(size=shape) + 1e9 * random.integers(0, 3, (shape[0], 1)),
    "heavy tails": lambda random, shape: random.standard_cauchy(shape) ** 3,
}


@settings(deadline=None, derandomize=True, max_examples=150)
@given(st.sampled_from(list(KINDS)), st.integers(2, 700), st.integers(1, 30), st.integers(1, 50), st.booleans())
def test_equals_brute_force(kind, rows, columns, k, with_queries):
    random = np.random.default_rng(rows)
    points = KINDS[kind](random, (rows, columns))
    queries = KINDS[kind](random, (rows // 2, columns)) if with_queries else None
    k = min(k, rows - 1)
    everything = cdist(points if queries is None else queries, points)
    if queries is None:
        np.fill_diagonal(everything, np.inf)

    indices, distances = nearest_neighbours(points, k, queries)

    assert_allclose(distances, np.sort(everything)[:, :k], rtol=1e-12)
    assert_allclose(np.take_along_axis(everything, indices, axis=1), distances, rtol=1e-12)
    assert (np.diff(np.sort(indices)) > 0).all()


@pytest.mark.parametrize("scale", [1e-250, 1e250])
def test_scale_and_layout_do_not_matter(scale):
    points = np.random.default_rng(0).normal(size=(200, 4))
    indices, distances = nearest_neighbours(points, 5)
    scaled = np.asfortranarray(points * scale)
    scaled.flags.writeable = False
    assert_array_equal(nearest_neighbours(scaled, 5)[0], indices)
    assert_allclose(distances_between(scaled, np.arange(200), indices), distances * scale, rtol=1e-12)


def test_a_search_in_many_batches_covers_every_row():
    points = np.arange(3_000.0)[:, None] ** 2 * np.ones(2_000)
    fractions = []
    indices, _ = nearest_neighbours(points, 1, progress=fractions.append)
    assert_array_equal(indices[1:, 0], np.arange(2_999))
    assert len(fractions) > 1 and fractions[-1] == 1


def test_no_queries_and_too_few_points():
    assert nearest_neighbours(np.eye(3), 2, np.empty((0, 3)))[0].shape == (0, 2)
    with pytest.raises(ValueError, match="3 points"):
        nearest_neighbours(np.eye(3), 3)
