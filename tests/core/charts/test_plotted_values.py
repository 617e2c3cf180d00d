"""The numbers in the figures' own arrays, against scikit-learn and NumPy."""

import base64

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

from dimlens.core.charts.registry import CHARTS

FRAME = load_wine(as_frame=True).data
RAW = FRAME.to_numpy()
SCALED = {"none": RAW, "standard": (RAW - RAW.mean(axis=0)) / RAW.std(axis=0, ddof=1)}


def decoded(array):
    if isinstance(array, dict):
        return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"]).astype(float)
    return np.array(array, float)


def varimax(loadings):
    """The turn of features by components, with Kaiser's normalisation."""
    unit, turn = loadings / np.linalg.norm(loadings, axis=1, keepdims=True), np.eye(loadings.shape[1])
    for _ in range(500):
        turned = unit @ turn
        left, _, right = np.linalg.svd(unit.T @ (turned**3 - turned * np.mean(turned**2, axis=0)))
        turn = left @ right
    return turn


def correlations(scores):
    return np.corrcoef(RAW.T, scores.T)[: RAW.shape[1], RAW.shape[1] :]


def expected_scores(scaling="standard", whiten=False, rotation="none", flip=()):
    values = SCALED[scaling]
    scores = PCA(3, whiten=True).fit_transform(values)
    if rotation == "varimax":
        scores = scores @ varimax(correlations(scores))
    covariances = correlations(scores) * values.std(axis=0, ddof=1)[:, None]
    spreads = np.linalg.norm(covariances, axis=0)
    signs = np.sign(covariances[np.abs(covariances).argmax(axis=0), range(3)])
    scores = (scores * signs * (1 if whiten else spreads))[:, np.argsort(-spreads)]
    return scores * [-1 if number in flip else 1 for number in (1, 2, 3)]


@pytest.mark.parametrize("scaling", SCALED)
@pytest.mark.parametrize("reduce", [{}, {"whiten": True}, {"rotation": "varimax"}], ids=str)
def test_scree_bars_are_the_shares_of_the_eigenvalues(scene_for, scaling, reduce):
    theirs = PCA().fit(SCALED[scaling])
    bars, running, *_ = CHARTS["scree"](scene_for(FRAME, {"scaling": scaling, "reduce": reduce})).figure["data"]
    assert_allclose(decoded(bars["x"]), range(1, 14))
    assert_allclose(decoded(bars["y"]), theirs.explained_variance_ratio_, rtol=1e-5)
    assert_allclose(decoded(bars["customdata"]), theirs.explained_variance_, rtol=1e-5)
    assert_allclose(decoded(running["y"]), theirs.explained_variance_ratio_.cumsum(), rtol=1e-5)


@pytest.mark.parametrize(("on", "whiten"), [("features", False), ("components", False), ("components", True)])
def test_the_elbow_is_that_of_the_space_that_is_clustered(scene_for, on, whiten):
    recipe = {"reduce": {"components": 3, "whiten": whiten}, "cluster": {"method": "kmeans", "on": on}}
    inertia, silhouette = CHARTS["elbow"](scene_for(FRAME, recipe)).figure["data"]
    points = SCALED["standard"] if on == "features" else expected_scores(whiten=whiten)
    theirs = [KMeans(k, n_init=20, random_state=0).fit(points) for k in (1, 2, 3)]
    assert_allclose(decoded(inertia["x"]), range(1, 11))
    assert_allclose(decoded(inertia["y"])[:3], [fit.inertia_ for fit in theirs], rtol=1e-3)
    assert decoded(silhouette["y"])[2] == pytest.approx(silhouette_score(points, theirs[2].labels_), abs=5e-3)


def arrows(figure, letters):
    """The circle's radius, and the tips in the order of the columns, having checked the shafts and the labels."""
    circle, shafts, heads = figure["data"][-3:]
    tips = np.column_stack([decoded(heads[letter]) for letter in letters])
    ends = np.column_stack([decoded(shafts[letter]) for letter in letters])
    labels = [label for label in figure["layout"]["meta"]["labels"] if label.get("outward")]
    assert_allclose(ends[0::3], 0)
    assert_allclose(ends[1::3], tips)
    assert_allclose([label["at"] for label in labels], tips)
    names = [text.removeprefix("<b>").partition("</b>")[0].replace("&#47;", "/") for text in heads["text"]]
    return decoded(circle["x"]).max(), tips[[names.index(name) for name in FRAME]]


@pytest.mark.parametrize("view", [{}, {"x": 3, "y": 1}, {"three_d": True}], ids=str)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scaling": "none"},
        {"whiten": True},
        {"flip": [1, 3]},
        {"rotation": "varimax"},
        {"rotation": "varimax", "whiten": True, "flip": [2]},
    ],
    ids=str,
)
def test_points_are_scores_and_arrow_tips_are_correlations_with_them(scene_for, settings, view):
    reduce = {key: value for key, value in settings.items() if key in ("whiten", "rotation")}
    recipe = {key: value for key, value in settings.items() if key not in reduce}
    scene = scene_for(FRAME, {**recipe, "reduce": {"components": 3, **reduce}}, view=view)
    axes = [0, 1, 2] if "three_d" in view else [view.get("x", 1) - 1, view.get("y", 2) - 1]
    scores, letters = expected_scores(**settings)[:, axes], "xyz"[: len(axes)]

    biplot = CHARTS["map"](scene).figure
    (points,) = [trace for trace in biplot["data"] if "customdata" in trace]
    drawn = np.column_stack([decoded(points[letter]) for letter in letters])
    assert_allclose(drawn[np.argsort(decoded(points["customdata"]))], scores, atol=1e-3)
    radius, tips = arrows(biplot, letters)
    assert_allclose(tips / radius, correlations(scores), atol=1e-4)

    radius, tips = arrows(CHARTS["loading_plot"](scene).figure, "xy")
    assert radius == 1
    assert_allclose(tips, correlations(scores)[:, :2], atol=1e-4)


def test_the_elbow_says_why_the_best_silhouette_is_not_suggested(scene_for):
    values = np.random.default_rng(0).normal(size=(300, 4))
    values[::2, :2] += 6
    values[:, 3] = np.arange(300) < 6
    recipe = {"features": list("abcd"), "cluster": {"method": "kmeans"}}
    assert CHARTS["elbow"](scene_for(pd.DataFrame(values, columns=list("abcd")), recipe)).sentence == (
        "The silhouette is highest at k = 3, but a cluster there holds only rows with a rare level. "
        "k = 2 is a place to start."
    )
