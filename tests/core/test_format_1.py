"""Recipes as Dimlens 0.1.0 stored them. The expected numbers are those that it gave."""

import numpy as np
import pandas as pd
import pytest

from dimlens import analyse
from dimlens.core.applying import named_truly
from dimlens.core.pipeline import clustering, component_codes, embedding, prepared
from dimlens.core.recipe import parse_recipe, upgraded

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


@pytest.mark.parametrize("listed", [{}, {"features": MEASUREMENTS}])
def test_famd_takes_no_category_unasked(analysis_for, listed):
    stored = {"reduce": {"method": "famd"}, "scaling": "robust", "cluster": {"method": "kmeans", "k": 3}} | listed
    analysis, remarks = named_truly(analysis_for("penguins", upgraded(stored)))
    assert (list(analysis[prepared].features), remarks) == (MEASUREMENTS, [])
    assert component_codes(analysis) == ["FAMD1", "FAMD2"]
    assert analysis[embedding].scores[0] == pytest.approx([-1.84074782, 0.04763243])
    assert analysis[clustering].sizes.tolist() == [132, 123, 87]


def test_dbscan_suggests_the_radius_that_it_did(analysis_for):
    found = analysis_for("digits", upgraded({"cluster": {"method": "dbscan"}}))[clustering]
    assert (found.options.eps, found.sizes.tolist()) == (6.15, [1728])


@pytest.mark.parametrize(("method", "then"), [("kmeans", 10), ("agglomerative", 6)])
def test_k_is_suggested_as_it_was_whatever_names_are_left(method, then):
    groups = pd.DataFrame(np.random.default_rng(0).normal(size=(280, 14)) + 20 * np.eye(14)[np.arange(280) % 14])
    left = [{"text": "one of three", "looks_like": {"x": 1}, "among": 3}]
    stored = {"cluster": {"method": method}, "cluster_names": left}
    assert [analyse(groups, recipe).clusters.max() for recipe in (upgraded(stored), stored)] == [then, 14]


@pytest.mark.parametrize(
    ("on", "k", "counts", "expected"),
    [
        ("components", None, [3, 9], 9),
        ("components", 4, [9], 4),
        ("components", None, [1, 12], None),
        ("features", None, [9], None),
    ],
)
def test_on_a_umap_the_latest_cluster_name_tells_which_k_was_suggested(on, k, counts, expected):
    names = [{"text": f"one of {count}", "looks_like": {"x": 1}, "among": count} for count in counts]
    stored = {"reduce": {"method": "umap"}, "cluster": {"method": "kmeans", "k": k, "on": on}, "cluster_names": names}
    assert [parse_recipe({"version": version, **stored}).cluster.k for version in (1, 2)] == [expected, k]


def test_tsne_places_each_of_several_identical_rows():
    twice = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)).repeat(2, axis=0))
    stored = {"reduce": {"method": "tsne"}}
    then, now = (analyse(twice, recipe).summary()["recipe"]["reduce"] for recipe in (upgraded(stored), stored))
    assert (then["perplexity"], now["perplexity"]) == (13, 6)  # a third of the rows that are mapped


def test_gaps_in_under_a_tenth_of_the_rows_are_not_filled():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    table.loc[:15, "a"] = np.nan
    assert [len(analyse(table, recipe).scores) for recipe in ({"version": 1}, upgraded({}), {})] == [184, 184, 200]
