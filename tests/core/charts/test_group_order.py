"""The user's order of groups holds in every chart that has one, and each group is named."""

import pytest

from dimlens.core.charts.registry import CHARTS
from dimlens.core.export.figures import figure_spec

CLUSTERED = {"cluster": {"method": "kmeans", "k": 3}}


def ticks(axis):
    return lambda figure: figure["layout"][axis]["ticktext"]


def legend(figure):
    return [trace["name"] for trace in figure["data"] if trace.get("showlegend")]


@pytest.mark.parametrize(
    ("recipe", "view", "chart", "names"),
    [
        (CLUSTERED, {}, "silhouettes", ticks("yaxis")),
        (CLUSTERED, {}, "profile", ticks("xaxis")),
        (CLUSTERED, {"size": "column:body_mass_g"}, "map", legend),
        ({"supplementary": ["species"]}, {"colour": "column:species"}, "score_boxes", ticks("yaxis")),
    ],
)
def test_a_chart_follows_the_order(scene_for, recipe, view, chart, names):
    entries = figure_spec(scene_for("penguins", recipe, view=view), "map")["entries"][::-1]
    scene = scene_for("penguins", recipe, view=view | {"group_order": [entry["key"] for entry in entries]})
    written = names(CHARTS[chart](scene).figure)[:3]
    assert all(entry["name"] in text for entry, text in zip(entries, written, strict=True))


def test_a_small_clusters_silhouette_is_named(scene_for):
    scene = scene_for("iris", {"cluster": {"method": "agglomerative", "k": 12}})
    assert len(ticks("yaxis")(CHARTS["silhouettes"](scene).figure)) == 12
