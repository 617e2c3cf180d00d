"""Clusters against a known label: two maps and their cross-table."""

from dataclasses import replace

import numpy as np

from ..explain.stages import truth_agreement
from ..pipeline import clustering, table
from ..view.scene import Scene
from ..view.state import BY_COLUMN
from .map import draw_map
from .parts.base import Drawing, figure, heat_map, named_axis, short
from .parts.colouring import COLUMN, MOST_GROUPS
from .parts.points import SVG_POINTS


def _small_map(scene: Scene, colour: str, sentence: str) -> Drawing:
    plain = dict.fromkeys(BY_COLUMN) | dict.fromkeys(("three_d", "arrows", "labels", "ellipses", "group_names"), False)
    bare = scene.with_view(**plain | {"colour": colour})
    drawing = draw_map(bare, every_point_up_to=SVG_POINTS)
    sampled = "images" in drawing.figure["layout"]
    return replace(drawing, sentence=scene.sentences([sentence, drawing.sentence if sampled else None]))


def sizes_sentence(scene: Scene) -> str:
    found = scene[clustering]
    sizes = scene.t("chart.cluster_map.sentence", sizes=found.sizes.tolist()) if len(found.sizes) else None
    return scene.sentences([sizes, scene.t("clusters.noise", rows=found.noise) if found.noise else None])


def draw_cluster_map(scene: Scene) -> Drawing:
    return _small_map(scene, "cluster", sizes_sentence(scene))


def draw_truth_map(scene: Scene) -> Drawing:
    name = scene[table].require([scene.recipe.truth or ""], "truth")[0].name
    return _small_map(scene, COLUMN + name, scene.t("chart.truth_map.sentence", name=name))


def draw_cross_table(scene: Scene) -> Drawing:
    match, theme, name = scene[truth_agreement], scene.theme, scene.recipe.truth or ""
    levels, counts = scene[table].by_name[name].levels[0], match.counts
    clusters = [number for number in [*range(1, len(counts))[:MOST_GROUPS], 0] if counts[number].any()]
    columns = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[: min(MOST_GROUPS, counts.any(axis=0).sum())])
    cells = counts[clusters][:, columns]
    shades = -cells / counts[clusters].sum(axis=1, keepdims=True)
    drawn = figure(
        theme,
        [heat_map(theme, shades, [[f"{cell:,}" for cell in row] for row in cells], 1)],
        xaxis=named_axis(theme, [scene.word(levels[j]) for j in columns], short(scene.word(name)), 16, side="top"),
        yaxis=named_axis(theme, [scene.cluster(number) for number in clusters], autorange="reversed"),
    )
    sentences = [scene.t("chart.cross_table.sentence", ari=match.ari, nmi=match.nmi, rows=match.rows)]
    if cells.sum() < counts.sum():
        sentences.append(scene.t("chart.largest_only", n=MOST_GROUPS))
    return Drawing(drawn, scene.sentences(sentences), max(200, 70 + 26 * len(clusters)))
