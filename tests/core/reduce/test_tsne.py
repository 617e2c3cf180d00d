from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits, make_swiss_roll
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from dimlens.core.base import UserError, unwatched
from dimlens.core.explain.faithfulness import faithfulness
from dimlens.core.kernels import tsne_descent
from dimlens.core.kernels.neighbours import nearest_neighbours
from dimlens.core.kernels.tsne_affinities import affinities
from dimlens.core.reduce import neighbour_maps
from dimlens.core.reduce.tsne import METHOD, TsneOptions

pytestmark = pytest.mark.filterwarnings("error")
DIGITS = load_digits().data
RANDOM = np.random.default_rng(0)


@pytest.fixture
def fit(prepared_from):
    blank = prepared_from(np.eye(3))

    def run(values, seed=0, progress=unwatched, **options):
        return METHOD.fit(replace(blank, values=np.asfortranarray(values)), TsneOptions(**options), seed, progress)

    return run


def kept(values, scores):
    return faithfulness(values, scores, 0).overall


def divergence(values, scores):
    p = squareform(affinities(values, 30).joint.toarray())
    w = 1 / (1 + pdist(scores, "sqeuclidean"))
    return 2 * np.sum(p[p > 0] * np.log(p[p > 0] * 2 * w.sum() / w[p > 0]))


def test_as_good_as_scikit_learn(fit):
    values = DIGITS[:500]
    ours = fit(values).scores
    with threadpool_limits(1):  # OpenMP's threads stall on a busy machine
        theirs = TSNE(random_state=0).fit_transform(values)
    assert kept(values, fit(values, stop_at=0).scores) < 0.4
    assert kept(values, ours) > kept(values, theirs) - 0.01
    assert divergence(values, ours) < 1.03 * divergence(values, theirs)


@pytest.mark.parametrize("seed", range(3))
def test_a_sheet_is_unrolled_and_not_shattered(fit, seed, monkeypatch):
    values, _ = make_swiss_roll(3_000, noise=0.3, random_state=seed)

    def torn():
        scores = fit(values).scores
        apart = np.linalg.norm(scores[nearest_neighbours(values, 10)[0]] - scores[:, None], axis=2)
        return (apart > 0.15 * np.ptp(scores, axis=0).max()).mean()

    assert torn() < 0.012
    monkeypatch.setattr(tsne_descent, "BROAD", tsne_descent.BROAD._replace(exaggerations=np.ones(150)))
    assert torn() > 0.012


def test_a_fit_takes_the_whole_schedule():
    assert len(list(tsne_descent.descend(affinities(DIGITS[:20], 5), DIGITS[:20, 2:4]))) == neighbour_maps.STEPS


def test_a_third_dimension_is_used(fit):
    flat, deep = (fit(DIGITS, components=components).scores for components in (2, 3))
    assert deep.shape == (len(DIGITS), 3)
    assert divergence(DIGITS, deep) < 0.95 * divergence(DIGITS, flat)


@pytest.mark.parametrize("change", [{"seed": 1}, {"perplexity": 10}])
def test_every_control_changes_the_map(fit, change):
    usual = fit(DIGITS[:300]).scores
    assert np.abs(fit(DIGITS[:300], **change).scores - usual).mean() > 0.02 * usual.std()


def test_perplexity_is_suggested_and_checked(fit):
    assert [fit(DIGITS[:rows], stop_at=0).options.perplexity for rows in (4, 31, 500)] == [2, 10, 30]
    with pytest.raises(UserError, match=r"30 is too large for 20 rows\. Use 18") as refusal:
        fit(DIGITS[:20], perplexity=30)
    assert refusal.value.notice.at == "reduce.perplexity"
    assert refusal.value.notice.fixes[0].edits == {"reduce.perplexity": None}
    with pytest.raises(UserError, match="at least 4 rows"):
        fit(DIGITS[:3])


def test_the_forecast_refuses_what_would_not_fit_in_memory(prepared_from):
    data = prepared_from(RANDOM.normal(size=(100_000, 2)))
    with pytest.raises(UserError, match="too large for 100,000 rows"):
        METHOD.check(data, TsneOptions(perplexity=500))
