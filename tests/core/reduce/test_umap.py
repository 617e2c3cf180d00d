from dataclasses import replace

import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, make_swiss_roll

from dimlens.core.base import UserError, unwatched
from dimlens.core.explain.faithfulness import faithfulness
from dimlens.core.kernels.neighbours import nearest_neighbours
from dimlens.core.kernels.simd import WIDTH, load, repeat, store
from dimlens.core.kernels.simd_power import power
from dimlens.core.kernels.umap_descent import curve
from dimlens.core.kernels.umap_graph import fuzzy_graph
from dimlens.core.reduce.umap import METHOD, UmapOptions

pytestmark = pytest.mark.filterwarnings("error")
DIGITS = load_digits().data
ROLL = make_swiss_roll(3_000, noise=0.3, random_state=1)[0]


@pytest.fixture
def fit(prepared_from):
    blank = prepared_from(np.eye(3))

    def run(values, seed=0, progress=unwatched, **options):
        return METHOD.fit(replace(blank, values=np.asfortranarray(values)), UmapOptions(**options), seed, progress)

    return run


# Of umap-learn 0.6.1's two optimisers at these settings: the better recall, and the mean correlation of all distances.
@pytest.mark.parametrize(("values", "recall", "correlation"), [(DIGITS, 0.493, 0.446), (ROLL, 0.763, 0.554)])
def test_as_good_as_umap_learn(fit, values, recall, correlation):
    scores = fit(values).scores
    assert faithfulness(values, scores, 0).overall > recall - 0.01
    assert spearmanr(pdist(values[::5]), pdist(scores[::5])).statistic > correlation


def test_a_sheet_is_not_left_in_the_shreds_of_its_start(fit):
    scores = fit(ROLL).scores
    apart = np.linalg.norm(scores[nearest_neighbours(ROLL, 10)[0]] - scores[:, None], axis=2)
    assert (apart > 2).mean() < 0.03


def test_each_dimension_keeps_more_neighbours(fit):
    kept = [faithfulness(DIGITS, fit(DIGITS, components=count).scores, 0).overall for count in (1, 2, 3)]
    assert 0.25 < kept[0] < kept[1] < kept[2] - 0.02


def test_the_minimum_distance_spreads_neighbours(fit):
    gaps = [np.median(nearest_neighbours(fit(DIGITS, min_dist=gap).scores, 5)[1]) for gap in (0, 0.1, 0.5, 1)]
    assert (np.divide(gaps[1:], gaps[:-1]) > 1.3).all()


@pytest.mark.parametrize("change", [{"seed": 1}, {"neighbours": 199}])
def test_every_control_changes_the_map(fit, change):
    usual = fit(DIGITS[:200])
    assert usual.options.neighbours == 15
    assert np.abs(fit(DIGITS[:200], **change).scores - usual.scores).mean() > 0.05


@pytest.mark.parametrize("k", [2, 14, 99])
def test_the_graph_is_the_papers(k):
    indices, distances = nearest_neighbours(ROLL[:100], k)
    directed = np.zeros((100, 100))
    for row, excess in enumerate(distances - distances[:, :1]):
        width = brentq(lambda width, excess: np.exp(-excess / width).sum() - np.log2(k + 1), 1e-9, 1e3, (excess,))
        directed[row, indices[row]] = np.exp(-excess / width)
    assert_allclose(fuzzy_graph(indices, distances).toarray(), 1 - (1 - directed) * (1 - directed.T), atol=1e-4)


def test_the_curve_is_umap_learns():
    assert_allclose([curve(0.1), curve(0.5)], [(1.577, 0.895), (0.583, 1.334)], atol=1e-3)


def test_powers_have_three_digits():
    @njit
    def raise_all(numbers, exponent):
        for at in range(0, len(numbers), WIDTH):
            store(numbers, at, power(load(numbers, at), repeat(exponent)))
        return numbers

    bases = np.geomspace(1e-12, 1e12, 100 * WIDTH, dtype=np.float32)
    for exponent in (-0.5, 0.79, 1.93):
        assert_allclose(raise_all(bases.copy(), exponent), bases**exponent, rtol=2e-3)


def test_too_many_neighbours(fit):
    with pytest.raises(UserError, match="Use 9 or fewer") as refusal:
        fit(DIGITS[:10], neighbours=15)
    assert refusal.value.notice.fixes[0].edits == {"reduce.neighbours": None}
