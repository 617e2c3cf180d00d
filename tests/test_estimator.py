import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_digits, load_wine
from sklearn.manifold import trustworthiness
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from dimlens import TSNE, analyse, estimator

DIGITS = load_digits().data[:300]
WINE, KINDS = load_wine(return_X_y=True, as_frame=True)


def test_passes_scikit_learns_checks():
    outcomes = [result["status"] for result in check_estimator(TSNE(), on_skip=None)]
    assert outcomes.count("passed") > 40 and "failed" not in outcomes


def test_a_frame_gets_the_map_of_the_page_and_keeps_its_index():
    frame = WINE.set_axis(WINE.index + 500)
    scores = TSNE(random_state=0).set_output(transform="pandas").fit_transform(frame)
    assert list(scores) == ["tsne0", "tsne1"] and scores.index.equals(frame.index)
    assert_allclose(scores, analyse(WINE, scaling="none", reduce={"method": "tsne"}).scores)


def test_in_a_pipeline_new_rows_land_among_their_kind():
    pipeline = make_pipeline(StandardScaler(), TSNE(random_state=0), KNeighborsClassifier())
    assert cross_val_score(pipeline, WINE, KINDS, cv=3).mean() > 0.9


@pytest.mark.parametrize("metric", ["cosine", "manhattan", "precomputed"])
def test_the_metric_is_honoured(metric):
    values = DIGITS * np.random.default_rng(0).lognormal(size=(300, 1))
    distances = pairwise_distances(values, metric="cosine" if metric == "precomputed" else metric)
    given, model = distances if metric == "precomputed" else values, TSNE(metric=metric, random_state=0)
    ours, plain = model.fit_transform(given), TSNE(random_state=0).fit_transform(values)
    assert trustworthiness(distances, ours, metric="precomputed") > trustworthiness(
        distances, plain, metric="precomputed"
    )
    assert_allclose(model.transform(given[:20]), ours[:20])


def test_a_sparse_matrix_is_made_dense_or_if_large_is_reduced_first(monkeypatch):
    sparse = csr_array(np.pad(DIGITS, ((0, 0), (0, 200))))
    assert_array_equal(TSNE(random_state=0).fit_transform(sparse), TSNE(random_state=0).fit_transform(sparse.toarray()))
    monkeypatch.setattr(estimator, "DENSE_CELLS_AT_MOST", 1_000)
    monkeypatch.setattr(csr_array, "toarray", None)
    model = TSNE(random_state=0).fit(sparse)
    assert trustworthiness(DIGITS, model.embedding_) > 0.98
    assert_allclose(model.transform(sparse[:5]), model.embedding_[:5], atol=1e-6)
    with pytest.raises(ValueError, match="too large for metric='manhattan'"):
        TSNE(metric="manhattan").fit(sparse)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"n_components": 4}, "n_components == 4, must be <= 3"),
        ({"perplexity": 0}, "perplexity == 0, must be > 0"),
        ({"metric": "hamming"}, "one of euclidean, cosine"),
        ({"metric": "precomputed"}, "square matrix"),
    ],
)
def test_bad_parameters_are_named(given, said):
    with pytest.raises(ValueError, match=said):
        TSNE(**given).fit(DIGITS)
