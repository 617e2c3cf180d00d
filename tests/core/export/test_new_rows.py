import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dimlens.core.base import UserError
from dimlens.core.charts.map import draw_map
from dimlens.core.charts.parts.new_rows import new_rows_sentence
from dimlens.core.dataset import file_dataset
from dimlens.core.new_rows import placement
from dimlens.core.pipeline import clustering, embedding, prepared
from dimlens.core.samples import sample

PENGUINS = pd.read_csv(sample("penguins").content)
KMEANS = {"method": "kmeans", "k": 3}


@pytest.mark.parametrize(
    ("recipe", "exact"),
    [
        (
            {"reduce": {"whiten": True, "rotation": "varimax"}, "flip": [1], "cluster": KMEANS | {"on": "components"}},
            (True, True),
        ),
        ({"reduce": {"method": "nmf"}, "log": True, "cluster": KMEANS}, (True, True)),
        ({"reduce": {"method": "famd"}, "features": ["island", "body_mass_g"], "cluster": KMEANS}, (True, True)),
        ({"reduce": {"method": "tsne"}, "cluster": {"method": "agglomerative"}}, (False, False)),
        ({"scaling": "robust", "cluster": {"method": "dbscan"}}, (True, False)),
    ],
)
def test_fitted_rows_land_on_themselves_whatever_the_column_order(analysis_for, file_of, recipe, exact):
    analysis = analysis_for("penguins", recipe)
    some = np.arange(0, 342, 9)
    placed = placement(analysis, file_dataset(file_of(PENGUINS.iloc[analysis[prepared].rows[some], ::-1])))
    np.testing.assert_allclose(placed.scores, analysis[embedding].scores[some], atol=1e-9 if exact[0] else 1e-3)
    assert placed.labels.tolist() == analysis[clustering].labels[some].tolist()
    assert (placed.exact_scores, placed.exact_labels) == exact


@pytest.mark.parametrize("method", ["dbscan", "hdbscan"])
def test_a_far_row_is_noise_for_the_density_methods(analysis_for, file_of, method):
    rows = PENGUINS.iloc[[0, 1, 2]].assign(body_mass_g=[3760, 3810, 40_000])
    placed = placement(analysis_for("penguins", {"cluster": {"method": method}}), file_dataset(file_of(rows)))
    assert placed.labels.tolist() == [1, 1, 0]


def test_unusable_rows_and_unseen_values_are_told(exported, scene_for, file_of):
    recipe = {"reduce": {"method": "famd"}, "features": ["island", "body_mass_g"], "log": True, "missing": "set_aside"}
    scene = scene_for("penguins", recipe)
    scene.new_rows = file_dataset(file_of("island,body_mass_g\nDream,4000\nMars,4100\nDream,\nDream,-5\n"))
    rows = pd.read_csv(io.BytesIO(exported("new-rows", scene)), keep_default_na=False)
    assert rows["set_aside"].tolist() == ["", "", "missing values", "infinite value"]
    assert rows["placed"].tolist() == ["exact", "exact", "", ""]
    assert "has Mars in island" in str(placement(scene.analysis, scene.new_rows).remarks[-1])


def test_a_corrected_copy_with_the_same_digest_is_read_for_itself(analysis_for, file_of):
    analysis = analysis_for("penguins")
    corrected = file_of(PENGUINS.assign(body_mass_g=5000))
    placed = placement(analysis, replace(analysis.dataset, content=corrected))
    assert set(placed.table.by_name["body_mass_g"].numbers) == {5000}


def test_missing_columns_are_named(analysis_for, file_of):
    second = file_dataset(file_of(PENGUINS.drop(columns=["body_mass_g", "bill_depth_mm"])))
    with pytest.raises(UserError, match="bill_depth_mm, body_mass_g"):
        placement(analysis_for("penguins"), second)


@pytest.mark.parametrize("components", [1, 2, 3])
def test_one_new_row_is_drawn(scene_for, file_of, components):
    scene = scene_for("penguins", {"reduce": {"components": components}}, view={"three_d": True})
    scene.new_rows = file_dataset(file_of(PENGUINS.head(1)))
    drawn = [trace for trace in draw_map(scene).figure["data"] if trace.get("name") == "New rows"]
    assert (drawn[0]["text"], "z" in drawn[0]) == (["<b>New #1</b>"], components == 3)


def test_gaps_in_new_rows_are_filled_when_asked_even_if_the_first_table_had_none(analysis_for, file_of):
    flowers = pd.read_csv(sample("iris").content).head(5)
    flowers.iloc[0, 0] = np.nan
    placed = placement(analysis_for("iris", {"missing": "impute"}), file_dataset(file_of(flowers)))
    assert len(placed.scores) == 5 and np.isfinite(placed.scores).all()


@pytest.mark.parametrize(
    "recipe",
    [
        {"log": True},
        {"reduce": {"method": "famd"}},
        {"reduce": {"method": "mca"}},
        {"reduce": {"method": "mds"}, "distance": "gower"},
        {"distance": "cosine"},
    ],
)
def test_auto_fills_the_gaps_of_new_rows_as_if_asked(analysis_for, file_of, recipe):
    random = np.random.default_rng(0)
    first = pd.DataFrame(random.integers(1, 7, (40, 3)), columns=list("abc")).assign(
        pet=random.choice(list("xyyz"), 40)
    )
    second = file_dataset(file_of("a,b,c,pet\n,2,3,x\n4,1,5,\n"))
    auto, asked = (placement(analysis_for(first, recipe | {"missing": how}), second) for how in ("auto", "impute"))
    assert len(auto.scores) == 2
    np.testing.assert_allclose(auto.scores, asked.scores, atol=1e-9)


@pytest.mark.parametrize("gaps", [0, 20])
def test_a_new_row_with_a_gap_lands_beside_its_whole_self(analysis_for, file_of, gaps):
    random = np.random.default_rng(0)
    first = pd.DataFrame(random.normal(5, 2, (100, 1)) + random.normal(0, 0.2, (100, 3)), columns=list("abc"))
    first.iloc[:gaps, 1] = np.nan
    placed = placement(analysis_for(first, {}), file_dataset(file_of("a,b,c\n,8,8\n8,8,8\n")))
    np.testing.assert_allclose(*placed.scores, atol=0.1)
    assert "filled with an estimate" in str(placed.remarks[0])


def test_the_counts_of_new_rows_add_up_however_many_the_clusters(scene_for):
    scene = replace(scene_for("iris", {"cluster": KMEANS | {"k": 9}}), new_rows=sample("iris"))
    sentence = new_rows_sentence(scene, placement(scene.analysis, scene.new_rows))
    assert sum(map(int, re.findall(r"(\d+) in ", sentence))) == 150
