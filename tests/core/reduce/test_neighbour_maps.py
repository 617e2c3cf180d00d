import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine, make_blobs

from dimlens import analyse
from dimlens.core.base import unwatched
from dimlens.core.explain.faithfulness import faithfulness
from dimlens.core.kernels import threads
from dimlens.core.kernels.neighbours import nearest_neighbours
from dimlens.core.reduce import REDUCERS, neighbour_maps
from dimlens.core.reduce.placement import draw_wide_sample
from dimlens.core.space.identical import identical_rows

pytestmark = pytest.mark.filterwarnings("error")
DIGITS, WINE = load_digits().data, load_wine().data
RANDOM = np.random.default_rng(0)
ANSWERS = RANDOM.integers(0, 2, (120, 5)).astype(float)


@pytest.fixture(params=["tsne", "umap"])
def fit(request, prepared_from):
    blank, method = prepared_from(np.eye(3)), REDUCERS[request.param]

    def run(values, seed=0, progress=unwatched, **options):
        return method.fit(replace(blank, values=np.asfortranarray(values)), method.options(**options), seed, progress)

    return run


def test_repeats_for_a_seed_whatever_the_thread_count(fit, monkeypatch):
    values, results = make_blobs(6_500, n_features=3, random_state=0)[0], []
    for count in (1, 2):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        results.append(fit(values, stop_at=180).scores)
    assert_array_equal(*results)


@pytest.mark.parametrize("fitted_at_most", [100_000, 150])
def test_every_draft_can_be_kept(fit, monkeypatch, fitted_at_most):
    monkeypatch.setattr(neighbour_maps, "FITTED_AT_MOST", fitted_at_most)
    fractions, drafts, values = [], {}, DIGITS[np.arange(210) % 200]

    def watch(fraction, draft):
        fractions.append(fraction)
        if len(fractions) % 45 == 1 or fraction > 0.9999:
            embedding = pickle.loads(pickle.dumps(draft()))
            drafts[embedding.options.stop_at] = embedding

    final = fit(values, progress=watch)

    assert fractions == sorted(fractions) and fractions[0] == 0 and fractions[-1] == pytest.approx(1)
    assert {0, None} < drafts.keys()
    assert_array_equal(drafts[None].scores, final.scores)
    for stop_at, draft in drafts.items():
        again = fit(values, **draft.options.model_dump())
        assert_array_equal(again.scores, draft.scores)
        assert_array_equal(draft.scores[200:], draft.scores[:10])
        assert again.options == draft.options
        edits = [fix.edits for notice in again.notices for fix in notice.fixes]
        assert edits == ([] if stop_at is None else [{"reduce.stop_at": None}])


def test_rows_outside_the_sample_join_their_own_cluster(fit, monkeypatch):
    monkeypatch.setattr(neighbour_maps, "FITTED_AT_MOST", 300)
    values, labels = make_blobs([1_500, 400, 100], n_features=6, shuffle=False, random_state=0)
    result = fit(values)
    assert (labels[nearest_neighbours(result.scores, 5)[0]] == labels[:, None]).all()
    assert "fitted to 300 rows" in str(result.notices[0].message)


def test_a_group_too_rare_for_a_random_sample_gets_its_island(fit, monkeypatch):
    monkeypatch.setattr(neighbour_maps, "FITTED_AT_MOST", 2_000)
    values = make_blobs([100_000, 99_980, 20], n_features=4, shuffle=False, random_state=0, center_box=(-20, 20))[0]
    assert set(range(199_980, 200_000)) < set(draw_wide_sample(values, 2_000, 0, unwatched).rows)
    scores = fit(values).scores
    assert cdist(scores[-20:], scores[:-20]).min() > cdist(scores[-20:], scores[-20:]).max()


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(size=(4, 2)),
        RANDOM.normal(size=(14, 8)),
        RANDOM.normal(size=(200, 1)),
        RANDOM.normal(size=(60, 3_000)),
        RANDOM.integers(0, 2, (600, 2)).astype(float),
        np.repeat([[0.0], [1.0]], 50, axis=0),
        WINE * 1e250,
        WINE * 1e-250,
        WINE + 1e12,
        np.vstack([WINE, np.full(13, 1e15)]),
    ],
    ids=["4 rows", "14 rows", "1 column", "wide", "duplicates", "two kinds", "huge", "tiny", "offset", "outlier"],
)
@pytest.mark.parametrize("components", [2, 3])
def test_awkward_tables_give_a_useful_map(fit, values, components):
    measured = faithfulness(values, fit(values, components=components).scores, 0)
    assert measured.overall > measured.chance + 0.15


def test_a_line_keeps_neighbours(fit):
    scores = fit(DIGITS[:500], components=1).scores
    assert scores.shape == (500, 1) and faithfulness(DIGITS[:500], scores, 0).overall > 0.5


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
@pytest.mark.parametrize("reduce", [{"method": "tsne"}, {"method": "umap"}, {"method": "mds", "ordinal": True}])
def test_identical_rows_get_one_place(reduce, distance):
    scores = analyse(pd.DataFrame(ANSWERS).add_prefix("q"), reduce=reduce, distance=distance).scores
    _, first, kinds = np.unique(ANSWERS, axis=0, return_index=True, return_inverse=True)
    assert np.abs(scores - scores[first[kinds]]).max() <= 1e-12 * scores.std()
    assert len(np.unique(scores, axis=0)) >= len(first)


@pytest.mark.parametrize(("method", "name"), [("tsne", "perplexity"), ("umap", "neighbours")])
def test_a_neighbourhood_too_large_for_the_rows_that_differ_is_lowered_and_says_so(prepared_from, method, name):
    reducer, values = REDUCERS[method], np.tile(WINE[:16], (5, 1))
    result = reducer.fit(prepared_from(values), reducer.options(**{name: 40}), 0, unwatched)
    assert getattr(result.options, name) == 5
    assert "only 16 rows differ. That is too few for 40, so 5 was used" in str(result.notices[0].message)


def test_identical_rows_are_found_among_round_numbers():
    values = RANDOM.choice([-2.0, -1.0, -0.0, 0.0, 1.0, 2.0], (50_000, 7))
    first, kinds = identical_rows(values)
    assert_array_equal(values[first][kinds], values)
    assert_array_equal(first, np.sort(np.unique(values + 0.0, axis=0, return_index=True)[1]))


@pytest.mark.parametrize("seed", range(6))
def test_a_map_faces_as_pcas_does(fit, prepared_from, seed):
    """Two standardised columns weigh the same, so only PCA's own rule for ties gives its signs."""
    data = prepared_from(make_blobs(60, n_features=2 if seed % 2 else 9, centers=5, random_state=seed)[0])
    pca = REDUCERS["pca"].fit(data, REDUCERS["pca"].options(components=2), 0, unwatched).scores
    assert (np.sum(fit(data.values, stop_at=0).scores * pca, axis=0) > 0).all()
    turn = orthogonal_procrustes(fit(data.values).scores, pca)[0]
    assert (turn.diagonal() > np.cos(np.radians(10))).all()  # the start has noise


def test_a_map_stored_in_format_1_is_not_turned():
    table, reduce = pd.DataFrame(WINE[::3]), {"method": "tsne"}
    stored = analyse(table, {"version": 1, "reduce": reduce}).scores
    assert_array_equal(stored, analyse(table, {"reduce": reduce | {"upright": False}}).scores)
    assert not np.allclose(stored, analyse(table, {"reduce": reduce}).scores)
