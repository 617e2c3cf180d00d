import numpy as np
import pandas as pd
import pytest

from dimlens.core.charts.registry import CHARTS

THREE = {"cluster": {"method": "agglomerative", "k": 3}}


def test_the_screes_bars_fill_their_axis_which_also_reads_in_eigenvalues(scene_for):
    figure = CHARTS["scree"](scene_for("wine")).figure
    bars, layout = figure["data"][0], figure["layout"]
    top = layout["yaxis"]["range"][1]
    assert 0.9 < bars["y"][0] / top < 1
    assert layout["yaxis3"]["range"][1] / top == pytest.approx(bars["customdata"][0] / bars["y"][0])
    titles = [layout[name]["title"]["text"] for name in ("yaxis", "yaxis2", "yaxis3")]
    assert titles == ["Share of variance", "Cumulative", "Eigenvalue"]


def test_a_cluster_has_its_colour_only_below_the_cut(scene_for):
    scene = scene_for("iris", THREE)
    figure = CHARTS["dendrogram"](scene).figure
    coloured = [one for one in figure["data"] if "line" in one and one["line"]["color"] != scene.theme.faint]
    assert [max(filter(None, one["x"])) for one in coloured] == [figure["layout"]["shapes"][0]["x0"]] * 3


@pytest.mark.parametrize(("language", "size", "mean"), [("en", "2 rows", "12.3M"), ("ja", "2行", "1,234万")])
def test_a_crowded_profile_has_sizes_a_key_and_brief_numbers(scene_for, language, size, mean):
    frame = pd.DataFrame({"people": np.repeat(np.arange(1, 8), 2) * 12_340_000.5, "age": np.arange(14) // 2 * 1.5})
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 7}}, screen={"language": language})
    figure = CHARTS["profile"](scene).figure
    assert figure["layout"]["xaxis"]["ticktext"][0].endswith(size)
    assert figure["data"][0]["text"][0][0] == mean
    assert figure["data"][0]["showscale"]


def test_the_colours_of_sorted_scores_have_a_key(scene_for):
    figure = CHARTS["score_bars"](scene_for("iris", THREE)).figure
    assert {one["marker"]["color"] for one in figure["data"][1:]} == set(figure["data"][0]["marker"]["color"])


def test_the_dendrogram_has_a_key_to_its_colours(scene_for):
    traces = CHARTS["dendrogram"](scene_for("wine", {"cluster": {"method": "agglomerative", "k": 3}})).figure["data"]
    key = {one["name"]: one["marker"]["color"] for one in traces if one.get("showlegend", True)}
    assert list(key) == ["Cluster 1", "Cluster 2", "Cluster 3"]
    assert set(key.values()) < {one["line"]["color"] for one in traces if "line" in one}


def test_a_phone_gets_a_wide_profile_in_two_tables_of_the_same_numbers(scene_for):
    recipe = {"cluster": {"method": "kmeans", "k": 10}}
    (whole,) = CHARTS["profile"](scene_for("wine", recipe)).figure["data"]
    first, second = CHARTS["profile"](scene_for("wine", recipe, screen={"narrow": True})).figure["data"]
    assert first["text"] == [line[:5] + line[-1:] for line in whole["text"]]
    assert second["text"] == [line[5:] for line in whole["text"]]


@pytest.mark.parametrize(
    ("chart", "method"), [("elbow", "kmeans"), ("bic", "mixture"), ("scree", "kmeans"), ("map", "kmeans")]
)
def test_no_scale_has_si_prefixes(scene_for, chart, method):
    """Plotly's default has them too."""
    figure = CHARTS[chart](scene_for("iris", {"cluster": {"method": method}}, view={"colour": "faithfulness"})).figure
    scales = [axis for name, axis in figure["layout"].items() if name[1:5] == "axis"]
    scales += [bar for trace in figure["data"] if (bar := trace.get("marker", {}).get("colorbar"))]
    assert {scale.get("exponentformat") for scale in scales} == {"power"}
    assert not any(scale.get("tickformat", "").endswith("s") for scale in scales)


def test_spectra_have_their_loadings_as_curves_and_numbered_genes_do_not(scene_for):
    random, wavelengths = np.random.default_rng(0), np.arange(900, 1700, 4)
    bands = np.exp(-(((wavelengths - np.array([[1100], [1250], [1500]])) / 150) ** 2))
    values = random.uniform(size=(40, 3)) @ bands + random.normal(0, 0.002, (40, 200))
    names = [f"NIR.{wavelength} nm" for wavelength in wavelengths]
    scene = scene_for(pd.DataFrame(values, columns=names).assign(octane=random.normal(88, 1, 40)))
    curves = CHARTS["weights"](scene).figure["data"]
    assert [curve["x"] for curve in curves] == [wavelengths.tolist()] * len(curves)
    assert [curve["y"] for curve in curves] == scene.fit.loadings[:, :-1].tolist()
    shuffled = pd.DataFrame(random.permutation(values, axis=1)).add_prefix("gene")
    assert CHARTS["weights"](scene_for(shuffled)).figure["data"][0]["type"] == "heatmap"
