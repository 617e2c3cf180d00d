"""A table of distances, in the forms in which other programs write one."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from dimlens import analyse
from dimlens.core.base import UserError
from dimlens.core.charts.findings import component_sentence
from dimlens.core.charts.registry import component_charts
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.export.summary import summary
from dimlens.core.pipeline import embedding, prepared
from dimlens.core.recipe import upgraded

BELOW = np.tri(18, k=-1, dtype=bool)
FORMS = {
    "whole": lambda matrix: matrix,
    "lower": lambda matrix: matrix.mask(BELOW.T),
    "upper": lambda matrix: matrix.mask(BELOW),
    "no diagonal": lambda matrix: matrix.where(BELOW),
    "upper, no diagonal": lambda matrix: matrix.where(BELOW.T),
    "zeros above": lambda matrix: matrix.where(BELOW, 0),
    "no last column": lambda matrix: matrix.where(BELOW).iloc[:, :-1],
    "as R prints it": lambda matrix: matrix.where(BELOW).iloc[1:, :-1],
    "no row names": lambda matrix: matrix.reset_index(drop=True),
    "other column order": lambda matrix: matrix.iloc[:, ::-1],
    "numbered": lambda matrix: matrix.set_axis(list(range(1, 19))).set_axis(list(range(1, 19)), axis=1),
    "with a group": lambda matrix: matrix.assign(region=np.repeat(["north", "east", "south"], 6)),
}


@pytest.mark.parametrize("form", FORMS)
def test_it_is_mapped_and_clustered_by_its_distances(towns, saved, form):
    result = analyse(saved(FORMS[form](towns)), {"cluster": {"method": "agglomerative", "linkage": "average", "k": 5}})
    centring = np.eye(18) - 1 / 18
    eigenvalues = np.linalg.eigvalsh(-centring @ towns.to_numpy() ** 2 @ centring / 2)[::-1]
    assert result.summary()["explained_ratio"][:2] == pytest.approx(eigenvalues[:2] / eigenvalues.clip(0).sum())
    expected = fcluster(linkage(squareform(towns), "average"), 5, "maxclust")
    in_order = np.roll(expected, -1) if form == "as R prints it" else expected  # its first town comes last
    assert adjusted_rand_score(result.clusters, in_order) == 1
    assert len(result.rows()) == 18


@pytest.mark.parametrize(("cell", "words"), [(999, "not symmetric"), (-5, "no distance is negative")])
def test_a_faulty_cell_is_named_and_each_fix_mends_it(towns, saved, analysis_for, cell, words):
    towns.iloc[2, 7] = cell
    analysis = analysis_for(saved(towns))
    with pytest.raises(UserError, match=words) as raised:
        analysis[prepared]
    assert "TownC" in str(raised.value) and "TownH" in str(raised.value)
    for fix in raised.value.notice.fixes:
        assert len(analysis.with_recipe(analysis.recipe.edited(fix.edits))[prepared].rows) >= 17


def test_a_new_row_is_placed_by_its_distances(towns, saved):
    result = analyse(saved(towns))
    np.testing.assert_allclose(result.place(saved(towns[4:6], "new.csv"))[["MDS1", "MDS2"]], result.scores[4:6])


def test_a_network_is_no_table_of_distances(towns, saved, analysis_for):
    links = pd.DataFrame(((towns > 0) & (towns < 380)).astype(int))
    assert analysis_for(saved(links))[prepared].distance.name == "euclidean"


def test_what_the_first_release_stored_is_still_a_pca_of_the_cells(towns, saved):
    assert analyse(saved(towns), upgraded({})).summary()["recipe"]["reduce"]["method"] == "pca"


def test_the_method_that_the_table_decides_gets_its_parameters(towns, saved):
    assert analyse(saved(towns), {"reduce": {"ordinal": True}}).summary()["stress"] < 0.1


def test_axes_and_clusters_are_described_by_their_own_points(towns, saved, scene_for):
    scene = scene_for(saved(towns), {"reduce": {"method": "mds"}, "cluster": {"method": "agglomerative", "k": 3}})
    highest = towns.index[scene[embedding].scores[:, 0].argmax()]
    assert component_sentence(scene, 0).startswith(f"High: {highest}")
    assert sum(name in scene[portraits].each[0].traits[0].words.text() for name in towns.index[:6]) == 3
    assert summary(scene.analysis)["loadings"] is None
    assert not {"loading_plot", "weights", "pair_plot"} & set(component_charts(scene))
