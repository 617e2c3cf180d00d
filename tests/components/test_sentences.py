"""What the page says, against what was computed."""

import numpy as np
import pandas as pd
import pytest

from dimlens.core.base import say
from dimlens.core.charts.findings import component_sentence
from dimlens.core.charts.pair_plot import paired_columns
from dimlens.core.charts.registry import BESIDE_THE_MAP, CHARTS
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.view.headline import headline


@pytest.fixture(scope="module")
def loud_and_faint():
    """Eight loud columns make PC1. Thirty faint ones follow it more closely, and weigh next to nothing."""
    random = np.random.default_rng(0)
    size = random.normal(size=(60, 1))
    loud = pd.DataFrame(1000 * (size + 0.7 * random.normal(size=(60, 8)))).add_prefix("loud")
    faint = pd.DataFrame(loud.to_numpy().mean(axis=1, keepdims=True) / 1000 + 0.01 * random.normal(size=(60, 30)))
    return faint.add_prefix("faint").join(loud)


def test_the_columns_said_to_shape_an_axis_are_those_that_weigh_in_it(scene_for, loud_and_faint):
    scene = scene_for(loud_and_faint, {"scaling": "none", "reduce": {"components": 1}})
    beside = BESIDE_THE_MAP["weights"](scene).figure["layout"]["yaxis"]["ticktext"]
    arrows = [label["text"] for label in CHARTS["loading_plot"](scene).figure["layout"]["meta"]["labels"]]
    assert [name[:4] for name in beside] == ["loud"] * 7
    assert [name[:4] for name in arrows[:9]] == ["loud"] * 8 + ["fain"]
    assert [column.name[:4] for column in paired_columns(scene)] == ["loud"] * 4
    assert component_sentence(scene, 0).count("loud") == 3


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"reduce": {"method": "tsne", "stop_at": 0}}, "rows, 4 standardised columns, t-SNE."),
        ({"reduce": {"method": "nmf"}}, "rows, 4 rescaled but uncentred columns, NMF."),
        ({"reduce": {"method": "famd"}, "features": ["sex", "island"]}, "rows, 2 category columns, FAMD."),
        (
            {"reduce": {"method": "famd"}, "features": ["sex", "body_mass_g"], "scaling": "none"},
            "rows, 1 standardised column and 1 category column, FAMD.",
        ),
    ],
)
def test_the_headline_names_the_scaling_that_the_method_saw(scene_for, recipe, words):
    assert words in headline(scene_for("penguins", recipe))


@pytest.mark.parametrize(
    ("cluster", "ending"),
    [
        ({"method": "kmeans", "k": 1}, "No cluster stands out in any column."),
        ({"method": "dbscan", "eps": 0.001}, "No cluster stands out in any column."),
        ({"method": "kmeans", "k": 2}, "A cluster stands out most in flipper_length_mm."),
    ],
)
def test_the_profile_says_that_a_cluster_stands_out_only_if_one_does(scene_for, cluster, ending):
    assert CHARTS["profile"](scene_for("penguins", {"cluster": cluster})).sentence.endswith(ending)


def test_evened_means_are_not_said_to_be_in_original_units(scene_for):
    scene = scene_for("iris", {"even_totals": True, "cluster": {"method": "kmeans", "k": 2}})
    assert CHARTS["profile"](scene).sentence.startswith("Mean shares of each row's total.")


def test_a_mean_called_high_reads_higher_than_the_overall_mean(scene_for):
    frame = pd.DataFrame({"density": [1000.41, 1000.39] * 6 + [1000.01, 999.99] * 4, "size": [1.5, 2.5] * 10})
    scene = scene_for(frame, {"features": ["density"], "cluster": {"method": "kmeans", "k": 2}})
    (trait,) = scene[portraits].each[0].traits
    assert (trait.words.text(), trait.figures.text()) == ("density: high", "average 1,000.40 (all: 1,000.24)")


def test_a_radius_of_zero_is_not_taken_for_the_suggested_one(scene_for):
    scene = scene_for("moons", {"cluster": {"method": "dbscan", "eps": 0}})
    assert CHARTS["k_distances"](scene).sentence == "0% of rows have 5 rows within 0."


def test_a_share_does_not_round_to_all_or_nothing():
    said = [say("chart.silhouettes.covered", share=share).text().split()[-4] for share in (1, 0.998, 0.9, 0.0003, 0)]
    assert said == ["100%", "99.8%", "90%", "0.03%", "0%"]
    assert "holds >99.99% of" in say("checks.dominant", name="mass", share=0.99997).text()
    assert "covers <0.01% of" in say("chart.silhouettes.covered", share=0.00003).text()


def test_pictures_of_parts_count_those_that_are_not_shown(scene_for):
    recipe = {"reduce": {"method": "nmf", "components": 13}, "filters": [{"column": "digit", "values": [3]}]}
    sentence = CHARTS["component_images"](scene_for("digits", recipe)).sentence
    assert sentence == "Every image is roughly a sum of 13 parts. The first 12 are shown."


def test_an_undefined_correlation_is_not_given_as_zero(scene_for):
    recipe = {"filters": [{"column": "year", "low": 2009}]}
    scene = scene_for("penguins", recipe, view={"pair": ["year", "body_mass_g"]})
    assert CHARTS["pair_plot"](scene).sentence.startswith("There is no correlation to measure")


def test_the_scree_does_not_write_nearly_all_as_all(scene_for):
    bars = CHARTS["scree"](scene_for("penguins", {"scaling": "none"})).figure["data"][0]
    assert bars["text"][:2] == ["99.99%", "0.01%"]
