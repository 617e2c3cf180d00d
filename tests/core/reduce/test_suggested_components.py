import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import dimlens
from dimlens.core.recipe import upgraded
from dimlens.core.reduce import parallel
from dimlens.core.reduce.parallel import _edges

WINE = load_wine(as_frame=True).data


def kept(table, recipe=None, **keys):
    return dimlens.analyse(table, recipe, **keys).scores.shape[1]


@pytest.mark.parametrize(("rows", "columns"), [(300, 20), (20_000, 20), (60, 3_000), (1_500, 150)])
@pytest.mark.parametrize(("factors", "expected"), [(0, 2), (5, 5)])
def test_as_many_as_stand_above_chance_and_enough_for_a_map(rows, columns, factors, expected):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, columns))
    if factors:
        values += random.normal(size=(rows, factors))[:, np.arange(columns) % factors]
    assert kept(pd.DataFrame(values).add_prefix("x"), version=2) == expected


def test_programs_and_old_recipes_keep_two_unless_they_ask():
    assert kept(WINE) == kept(WINE, {"version": 1}) == kept(WINE, upgraded({})) == kept(WINE, seed=1) == 2
    assert kept(WINE, {"version": 2}) == kept(WINE, reduce={"suggest": True}) == 3
    assert kept(WINE[["alcohol"]], upgraded({})) == 1


def by_shuffling(values):
    random, centred = np.random.default_rng(1), values - values.mean(0)
    screes = [np.linalg.svd(random.permuted(centred, axis=0), compute_uv=False) ** 2 for _ in range(30)]
    return np.quantile(screes, 0.95, axis=0) / (len(values) - 1)


def test_the_formula_agrees_on_common_and_rare_words():
    counts = np.random.default_rng(0).poisson(2 / np.arange(2, 62), (1_000, 60))
    assert _edges(counts.var(0, ddof=1), 999, 4) == pytest.approx(by_shuffling(counts)[:4], rel=0.015)


@pytest.mark.parametrize("affordable", [20, 6])
def test_sparse_columns_get_the_thresholds_of_real_shuffles(prepared_from, monkeypatch, affordable):
    data = prepared_from(np.random.default_rng(0).poisson(0.05, (400, 120)).astype(float))
    if affordable < 20:
        monkeypatch.setattr(parallel, "LONGEST_SECONDS", affordable * parallel._shuffle_plan(data)[2])
    assert parallel.chance_variances(data, 20, 0)[0][5:] == pytest.approx(by_shuffling(data.values)[5:20], rel=0.04)


@pytest.mark.parametrize(("rows", "columns"), [(400, 100), (50, 800)])
def test_the_formula_agrees_with_unrelated_columns(rows, columns):
    random, spread = np.random.default_rng(0), np.linspace(0.5, 2, columns)
    values = random.normal(size=(rows, columns)) * spread
    ratios = _edges(values.var(0, ddof=1), rows - 1, 5) / by_shuffling(values)[:5]
    assert ratios[0] == pytest.approx(1, abs=0.03)
    assert (ratios > 0.97).all() and (ratios < 1.2).all()
