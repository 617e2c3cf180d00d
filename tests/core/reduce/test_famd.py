import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

from dimlens.core.reduce.famd import FamdOptions, fit_famd

IRIS = load_iris()
SPECIES = IRIS.target_names[IRIS.target].tolist()


def test_each_variance_is_the_sum_of_squared_correlations_and_correlation_ratios(prepared_from):
    fit = fit_famd(prepared_from(IRIS.data, species=SPECIES), FamdOptions(components=3))
    assert len(fit.variances) == 6
    assert fit.variances.sum() == pytest.approx(6)
    for scores, variance in zip(fit.scores.T, fit.variances[:3], strict=True):
        with_numbers = np.corrcoef(scores, IRIS.data.T)[0, 1:] ** 2
        with_species = scores.reshape(3, 50).mean(axis=1).var() / scores.var()
        assert with_numbers.sum() + with_species == pytest.approx(variance)


@pytest.mark.parametrize("scaling", ["robust", "minmax", "none"])
def test_numbers_are_standardised_whatever_the_scaling(prepared_from, scaling):
    data = prepared_from(IRIS.data, scaling, species=SPECIES)
    fit = pickle.loads(pickle.dumps(fit_famd(data, FamdOptions())))
    assert_allclose(fit.scores, fit_famd(prepared_from(IRIS.data, species=SPECIES), FamdOptions()).scores, atol=1e-10)
    assert_allclose(fit.project(data.values[:5]), fit.scores[:5])
    assert fit.options == FamdOptions(components=2)
    assert [notice.at for notice in fit.notices] == ["scaling"]


def test_categories_alone_are_enough(prepared_from):
    fit = fit_famd(prepared_from(np.empty((6, 0)), one=list("aabbcc"), two=list("xxyyzz")), FamdOptions())
    assert_allclose(fit.variances, [2, 2])
