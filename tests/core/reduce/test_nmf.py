import pickle
import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import NMF

from dimlens.core.reduce import nmf
from dimlens.core.reduce.nmf import NmfOptions, fit_nmf, rank_errors, uncentring

pytestmark = pytest.mark.filterwarnings("error")
COUNTS = np.random.default_rng(0).poisson(2.3, (60, 4)).astype(float)


def min_to_max(numbers):
    return (numbers - numbers.min(axis=0)) / np.ptp(numbers, axis=0)


def relative_error(data, fit):
    matrix = uncentring(data)(data.values)
    return np.linalg.norm(matrix - fit.scores @ fit.weights) / np.linalg.norm(matrix)


@pytest.mark.parametrize(
    ("numbers", "scaling", "expected", "how"),
    [
        (COUNTS, "standard", COUNTS / COUNTS.std(axis=0, ddof=1), "standard_uncentred"),
        (COUNTS, "none", COUNTS, "none"),
        (COUNTS + 5, "minmax", min_to_max(COUNTS), "minmax"),
        (COUNTS - [0, 1, -3, 0], "standard", min_to_max(COUNTS), "minmax"),
    ],
)
def test_the_matrix_is_never_centred_and_the_fit_says_how(prepared_from, numbers, scaling, expected, how):
    data = prepared_from(numbers, scaling)
    assert_allclose(uncentring(data)(data.values), expected)
    fit = fit_nmf(data, NmfOptions())
    assert fit.scaling == how
    assert [notice.message.key for notice in fit.notices] == ["nmf.negatives"] * bool(numbers.min() < 0)


def test_a_long_table_in_blocks_gives_the_parts_of_the_whole(prepared_from, monkeypatch):
    random = np.random.default_rng(0)
    data = prepared_from(random.exponential(size=(700, 3)) @ random.random((3, 8)) ** 3 + random.random((700, 8)))
    whole = fit_nmf(data, NmfOptions(components=3))
    monkeypatch.setattr("dimlens.core.kernels.nmf.BLOCK_ROWS", 139)
    assert_allclose(fit_nmf(data, NmfOptions(components=3)).weights, whole.weights, atol=1e-6)


def test_recovers_planted_parts_in_order_of_size(prepared_from):
    random = np.random.default_rng(0)
    parts = np.repeat(np.eye(3), 4, axis=1) / 2
    amounts = random.exponential([9, 3, 1], (300, 3)) * (random.random((300, 3)) < 0.6)
    fit = fit_nmf(prepared_from(amounts @ parts, "none"), NmfOptions(components=3))
    assert_allclose(fit.weights, parts, atol=1e-4)
    assert_allclose(fit.scores, amounts, atol=1e-2)
    assert_allclose(fit.loadings, np.corrcoef(fit.scores.T, (amounts @ parts).T)[:3, 3:], atol=1e-9)


def test_a_fit_repeats_pickles_and_projects_rows_to_their_scores(prepared_from):
    data = prepared_from(load_iris().data)
    fit = pickle.loads(pickle.dumps(fit_nmf(data, NmfOptions(), seed=3)))
    assert_array_equal(fit_nmf(data, fit.options, seed=3).scores, fit.scores)
    assert_allclose(fit.project(data.values[::7]), fit.scores[::7], atol=1e-10)


def test_parts_beyond_the_rank_are_cut(prepared_from):
    fit = fit_nmf(prepared_from(np.outer([1, 2, 3, 5], [1, 2, 4])), NmfOptions(components=3))
    assert fit.options.components == 1
    assert fit.notices[-1].at == "reduce.components"


def test_errors_by_rank_fall_match_the_fit_and_keep_up_with_scikit_learn(prepared_from):
    digits = load_digits().data
    data, reported = prepared_from(digits, "none"), []
    curve = rank_errors(data, 6, 0, reported.append)
    with warnings.catch_warnings(action="ignore"):
        theirs = [NMF(rank, random_state=0).fit(digits).reconstruction_err_ for rank in range(1, 7)]
    assert (curve.errors < 1.005 * np.array(theirs) / np.linalg.norm(digits)).all()
    assert (np.diff(curve.errors) < 0).all()
    assert curve.errors[2] == pytest.approx(relative_error(data, fit_nmf(data, NmfOptions(components=3))), rel=1e-3)
    assert curve.rows_used == len(digits)
    assert reported == sorted(reported) and 0 < reported[-1] < 1


def test_errors_by_rank_sample_large_tables_and_stop_at_the_features(prepared_from, monkeypatch):
    monkeypatch.setattr(nmf, "CHART_ROWS", 100)
    curve = rank_errors(prepared_from(load_iris().data), 10, 0)
    assert (curve.rows_used, curve.ranks.tolist()) == (100, [1, 2, 3, 4])
    assert curve.errors[-1] < 1e-3


@settings(deadline=None, derandomize=True, max_examples=200)
@given(
    arrays(int, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=7), elements=st.integers(-1, 4)),
    st.sampled_from(["standard", "robust", "minmax", "none"]),
    st.sampled_from([1e-90, 1, 1e90]),
    st.integers(1, 7),
)
def test_any_table_gives_ordered_parts_and_is_cut_only_when_exact(prepared_from, numbers, scaling, unit, wanted):
    assume(np.ptp(numbers, axis=0).any())
    data = prepared_from(numbers * unit, scaling)
    wanted = min(wanted, len(data.features))
    fit = fit_nmf(data, NmfOptions(components=wanted))
    assert (fit.scores >= 0).all() and (fit.weights >= 0).all() and np.isfinite(fit.loadings).all()
    assert_allclose(np.linalg.norm(fit.weights, axis=1), 1)
    sizes = np.linalg.norm(fit.scores, axis=0)
    assert (np.diff(sizes) <= 1e-12 * sizes[0]).all()
    assert fit.options.components == wanted or relative_error(data, fit) < 1e-3
