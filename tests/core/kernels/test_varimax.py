import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ortho_group

from dimlens.core.kernels.varimax import varimax


@pytest.mark.parametrize("count", [2, 3, 6])
def test_recovers_a_simple_structure_from_any_turn(count):
    simple = np.repeat(np.eye(count), 3, axis=1) * np.random.default_rng(0).uniform(0.3, 1, 3 * count)
    mixed = ortho_group.rvs(count, random_state=0) @ simple
    found = np.abs(varimax(mixed) @ mixed)
    assert_allclose(found[np.argsort(found.argmax(axis=1))], simple, atol=1e-8)


def test_kaiser_normalisation_makes_the_length_of_a_feature_irrelevant():
    loadings = np.random.default_rng(0).normal(size=(3, 9))
    assert_allclose(varimax(loadings * np.arange(1, 10)), varimax(loadings), atol=1e-7)


def test_leaves_a_symmetric_start():
    assert_allclose(np.abs(varimax(np.array([[0.8, 0.8], [0.6, -0.6]]))), np.sqrt(0.5))
