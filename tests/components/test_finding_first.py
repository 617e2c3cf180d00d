"""The headline, and the other words and colours by which the page tells what was found."""

import re

import numpy as np
import pandas as pd
import pytest

from dimlens.components.headline import headline_takes_time
from dimlens.components.sidebar import steps
from dimlens.components.tabs.selection_panel import selection_panel
from dimlens.core.charts.findings import verdict_sentence
from dimlens.core.charts.pinned import comparison_of, draw_pinned
from dimlens.core.view.headline import finding, settings
from dimlens.core.view.theme import NOISE_COLOUR, group_colour

RANDOM = np.random.default_rng(0).normal(size=(120, 3))
BLOBS = RANDOM + 12 * np.eye(3)[np.arange(120) % 3]
K3 = {"cluster": {"method": "kmeans", "k": 3}}


def saved(folder, values, **columns):
    pd.DataFrame(values, columns=list("abc")).assign(**columns).to_csv(path := folder / "table.csv", index=False)
    return path


@pytest.mark.parametrize(
    ("values", "cluster", "words"),
    [
        (BLOBS, K3["cluster"], "3 clusters, clearly apart. PC1"),
        (RANDOM, K3["cluster"], "3 clusters, but no clear gaps between them. PC1"),
        (BLOBS[:9], K3["cluster"], "3 clusters, with too few rows to test them. PC1"),
        (RANDOM, {"method": "dbscan", "eps": 1e-3}, "No clusters: every row is noise. PC1"),
        (np.vstack([RANDOM, [50, 50, 50]]), {"method": "dbscan", "eps": 3}, "Only 1 cluster. 1 row is noise. PC1"),
    ],
)
def test_the_finding_begins_with_the_verdict(scene_for, tmp_path, values, cluster, words):
    assert finding(scene_for(saved(tmp_path, values), {"cluster": cluster})).startswith(words)


def test_clusters_that_touch_are_not_called_apart(scene_for):
    scene = scene_for("penguins", K3)
    assert finding(scene) == "3 clusters that look real, though some touch. PC1 and PC2 hold 88.2% of the variance."
    assert settings(scene) == "342 of 344 rows, 4 standardised columns, PCA, k-means"


@pytest.mark.parametrize(
    ("reduce", "pattern"),
    [
        ({"method": "mds"}, r".* hold 88.2% of the squared distances\."),
        ({"method": "nmf"}, r"2 components keep \d+% of each row's 10 nearest neighbours\."),
        ({"method": "tsne", "stop_at": 0}, r"2 dimensions keep \d+% of each row's 10 nearest neighbours\."),
    ],
)
def test_each_method_is_judged_in_its_own_terms(scene_for, reduce, pattern):
    assert re.fullmatch(pattern, finding(scene_for("penguins", {"reduce": reduce})))


def test_the_charts_need_not_wait_for_the_verdict(scene_for, tmp_path):
    scene = scene_for(saved(tmp_path, BLOBS + 1), K3)
    settings(scene)
    assert headline_takes_time(scene) and "verdict" not in scene.analysis.seconds
    finding(scene)
    assert not headline_takes_time(scene)


def test_the_verdict_cites_a_named_cluster_by_its_name(scene_for):
    scene = scene_for("penguins", K3)
    scene.cluster_names = {1: "Small"}
    assert "clusters “Small”, 3 touch" in verdict_sentence(scene)


def test_every_group_has_a_colour_of_its_own():
    colours = [NOISE_COLOUR, *map(group_colour, range(200))]
    assert len({colour.upper() for colour in colours}) == 201


def test_a_selection_is_not_set_apart_by_the_row_counter(scene_for, tmp_path):
    path = saved(tmp_path, RANDOM, no=range(1, 121), year=np.repeat([2020, 2021], 60))
    panel = str(selection_panel(scene_for(path, selection={"rows": list(range(1, 61))})))
    assert "B('year')" in panel and "B('no')" not in panel
    assert "2020.0" in panel and "2,02" not in panel


def test_a_rows_text_is_shown_whole(scene_for, tmp_path):
    texts = [f"{row} {'word ' * 40}end" for row in range(120)]
    scene = scene_for(saved(tmp_path, RANDOM, text=texts), selection={"rows": [1]})
    assert f"Dd('{texts[0]}')" in str(selection_panel(scene))


def test_the_sidebar_counts_the_columns_that_are_analysed(scene_for):
    assert "2 of 8 columns" in str(steps.columns_step(scene_for("penguins", {"most_variable": 2})))


def test_standardising_is_offered_once(scene_for):
    assert str(steps.prepare_step(scene_for("penguins"))).count("'Standardise'") == 1


@pytest.mark.parametrize("reduce", [{"method": "mds"}, {"method": "factor"}, {"method": "tsne", "stop_at": 0}])
def test_the_steps_speak_of_components_only_where_there_are_some(scene_for, reduce):
    scene = scene_for("penguins", {"reduce": reduce, **K3})
    words = str([steps.prepare_step(scene), steps.cluster_step(scene)]) + scene.t("chart.score_boxes.help")
    assert not re.search(r"Components|kept component|component's", words)


@pytest.mark.parametrize(("k", "now", "shown"), [(3, K3, True), (9, K3, False), (9, {}, True)])
def test_a_pinned_map_has_a_long_legend_only_for_colours_of_its_own(scene_for, k, now, shown):
    scene = scene_for("penguins", now, pinned={"cluster": {"method": "kmeans", "k": k}})
    assert draw_pinned(scene, comparison_of(scene)).figure["layout"]["showlegend"] is shown
