"""Recipes as Dimlens 0.1.0 stored them. The expected numbers are those that it gave."""

import pytest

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


@pytest.mark.parametrize("method", ["kmeans", "agglomerative"])
@pytest.mark.parametrize(
    ("version", "k", "counts", "expected"),
    [(1, None, [3, 9], 9), (1, 4, [9], 4), (1, None, [1, 12], None), (1, None, [], None), (2, None, [9], None)],
)
def test_the_latest_cluster_name_tells_which_k_was_suggested(method, version, k, counts, expected):
    names = [{"text": f"one of {count}", "looks_like": {"x": 1}, "among": count} for count in counts]
    recipe = parse_recipe({"version": version, "cluster": {"method": method, "k": k}, "cluster_names": names})
    assert recipe.cluster.k == expected
