"""Each cluster's means in original units, shaded by how far they lie from the overall mean."""

import numpy as np

from ...core.explain.profiles import profiles
from ...core.messages import number_text
from ...core.pipeline import clustering, prepared
from ..scene import Scene
from .base import Drawing, figure, heat_map, named_axis, short

MOST_FEATURES = 24
MOST_CLUSTERS = 10


def mean_text(scene: Scene, feature: int, mean: float) -> str:
    """A category's level is given as a share."""
    if np.isnan(mean):
        return ""
    return number_text(mean) if scene[prepared].transform.levels[feature] is None else f"{mean:.0%}"


def profile_texts(scene: Scene, features: list[int], clusters: list[int]) -> list[list[str]]:
    """A line for each feature: its mean in each cluster, then overall."""
    moments = scene[profiles].moments
    means = np.vstack([moments.means[clusters], moments.overall_means])
    return [[mean_text(scene, j, mean) for mean in means[:, j]] for j in features]


def draw_profile(scene: Scene) -> Drawing:
    found, theme = scene[clustering], scene.theme
    clusters = [*range(1, min(len(found.sizes), MOST_CLUSTERS) + 1), *([0] if found.noise else [])]
    scores = scene[profiles].moments.standard_scores[clusters]
    telling = np.argsort(-np.abs(scores[: max(len(found.sizes), 1)]).max(axis=0), kind="stable")
    features = sorted(telling[:MOST_FEATURES].tolist())
    shades = np.vstack([scores[:, features], np.zeros(len(features))]).T
    names = [*map(scene.cluster, clusters), scene.t("chart.profile.all")]
    drawn = figure(
        theme,
        [heat_map(theme, shades, profile_texts(scene, features, clusters), 1.5)],
        xaxis=named_axis(theme, names, width=16, side="top"),
        yaxis=named_axis(theme, [scene.feature(j) for j in features], autorange="reversed"),
    )
    sentences = [scene.t("chart.profile.sentence", name=short(scene.feature(telling[0])))]
    if len(features) < len(telling):
        sentences.append(scene.t("chart.strongest_only", shown=len(features), columns=len(telling)))
    if len(found.sizes) > MOST_CLUSTERS:
        sentences.append(scene.t("chart.largest_only", n=MOST_CLUSTERS))
    return Drawing(drawn, scene.sentences(sentences), max(200, 60 + 24 * len(features)))
