"""The exported script gives the same map and clusters under each distance."""

import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from plotly.basedatatypes import BaseFigure
from scipy.spatial import procrustes

from dimlens.core.export.formats import save
from dimlens.core.pipeline import clustering, component_codes, embedding

MDS = {"reduce": {"method": "mds"}}
TREE = {"cluster": {"method": "agglomerative", "linkage": "average", "k": 5}}


@pytest.fixture
def both(scene_for, saved, tmp_path, monkeypatch):
    def both(table, recipe):
        scene = scene_for(saved(table), recipe)
        (path, *_), _ = save(scene, tmp_path / "out", ["script"])
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [str(path)])
        monkeypatch.setattr(BaseFigure, "write_html", lambda *_, **__: None)
        runpy.run_path(str(path))
        theirs = pd.read_csv("dimlens-scores.csv").dropna()
        if scene.recipe.clustered:
            assert list(theirs.cluster) == list(scene[clustering].labels)
        return theirs[component_codes(scene.analysis)], scene[embedding].scores

    return both


@pytest.mark.parametrize(
    "recipe",
    [
        MDS | TREE | {"distance": "braycurtis", "flip": [2]},
        MDS | {"distance": "jaccard"},
        MDS | {"distance": "gower", "cluster": {"method": "graph"}},
        MDS | {"distance": "manhattan", "scaling": "hellinger", "cluster": {"method": "hdbscan"}},
        MDS | {"distance": "correlation", "scaling": "none", "cluster": {"method": "dbscan"}},
        TREE | {"distance": "cosine"},
        {"scaling": "clr", "cluster": {"method": "kmeans", "k": 3}},
    ],
)
def test_of_measurements(both, abundances, recipe):
    table = abundances.assign(everywhere=2.0)
    table.iloc[7] = 0
    features = list(table) + ["soil"] * (recipe.get("distance") == "gower")
    table["soil"] = ["clay", "sand", "loam"] * 25
    np.testing.assert_allclose(*both(table, recipe | {"features": features}), atol=1e-7)


@pytest.mark.parametrize(
    "cluster", [{"method": "agglomerative"}, {"method": "graph"}, {"method": "hdbscan", "noise": "join"}]
)
def test_of_a_triangle_of_distances(both, towns, cluster):
    np.testing.assert_allclose(*both(towns.where(np.tri(18, dtype=bool)), MDS | {"cluster": cluster}), atol=1e-7)


def test_a_non_metric_map_of_tied_distances_is_the_same(both, abundances):
    recipe = {"distance": "jaccard", "reduce": {"method": "mds", "ordinal": True}}
    assert procrustes(*both(abundances.iloc[::4], recipe))[2] < 1e-3
