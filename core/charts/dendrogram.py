"""The tree of agglomerative clustering, or its top where the rows are many."""

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Ints
from ..pipeline import clustering, sweep
from ..view.scene import Scene
from .parts.base import LEGEND_ABOVE, Drawing, Json, axis, figure, line, pick, rule, short
from .parts.colouring import MOST_GROUPS, cluster_group, ordered_clusters
from .parts.keys import STILL_LEGEND, key_entry
from .parts.names import axis_holder, thinning_axis
from .parts.timeline import dated_names

EVERY_ROW_UP_TO = 150
SUMMARY_LEAVES = 30
UPRIGHT_UP_TO = 52  # leaves, whose names then fit across one screen
CROWDED = 30  # upright leaves, whose names then take smaller type
ALL_NAMES = 705  # their type sizes added up, at which Plotly still writes each across a projector
NAMED_BESIDE_THE_MAP = 12
KEY_PIXELS, KEYS_ON_A_PHONES_LINE = 22, 2


def draw_dendrogram(scene: Scene, detailed: bool = False) -> Drawing:
    tree, found, theme = scene[sweep], scene.ready(clustering), scene.theme
    merges, total = tree.merges, len(tree.merges) + 1
    k = len(found.sizes) if found else 1
    count = total if total <= (EVERY_ROW_UP_TO if detailed else 50) else min(total, max(SUMMARY_LEAVES, min(k, 100)))
    leaves = _leaves_in_order(merges, count)
    leaf_of_row = _shown_leaf(merges, leaves)[slice(None) if tree.leaf_of_row is None else tree.leaf_of_row]
    sizes, first_rows = np.bincount(leaf_of_row), np.zeros(count, int)
    first_rows[leaf_of_row[::-1]] = np.arange(len(leaf_of_row))[::-1]
    clusters = found.labels[first_rows].tolist() if found else [1] * count
    sideways = detailed and (count < total or count > UPRIGHT_UP_TO or scene.screen.narrow)
    named = detailed or total <= NAMED_BESIDE_THE_MAP
    across, up = ("y", "x") if sideways else ("x", "y")

    def placed(positions: ArrayLike, heights: ArrayLike) -> tuple[ArrayLike, ArrayLike]:
        return (heights, positions) if sideways else (positions, heights)

    heights = merges[total - count :, 2]
    top = 1.05 * heights.max() or 1.0
    cuts = [0.0, *heights.tolist(), top]
    cut = (cuts[-k - 1] + cuts[-k]) / 2 if k <= count else 0.0
    traces = []
    for cluster, corners in _branches(merges, leaves, clusters, k, cut).items():
        colour = cluster_group(scene, cluster).colour if cluster else theme.faint
        traces.append(line(theme, *placed(*corners), colour, mode="lines"))
    if scene.selected is not None:
        marked = np.unique(leaf_of_row[scene.selected])
        traces.append(line(theme, *placed(marked, 0 * marked), theme.ink, mode="markers", cliponaxis=False))

    ends = [count - 0.5, -0.5] if sideways else [-0.5, count - 0.5]
    layout: Json = {
        f"{across}axis": axis(theme, visible=False, range=ends),
        f"{up}axis": axis(theme, scene.t("chart.dendrogram.height"), range=[0, top], zeroline=False, nticks=6),
        "shapes": [rule(theme, up, cut, theme.mark)] if found and k <= count else [],
        "meta": pick("cluster.k", up, range(count, 0, -1), heights.tolist()),
    }
    if named:
        names = [
            name if size == 1 else scene.t("chart.dendrogram.leaf", name=short(name, 14), more=size - 1)
            for name, size in zip(dated_names(scene, first_rows), sizes.tolist(), strict=True)
        ]
        size = (
            theme.scale * 12 if sideways or count <= CROWDED else min(15, ALL_NAMES // count) if theme.projector else 11
        )
        along = {"range": ends, "overlaying": across, "tickangle": 0 if sideways else -90}
        layout[f"{across}axis2"] = thinning_axis(theme, names, size, 30 if detailed else 12, **along)
        traces.append(axis_holder(**{f"{across}axis": f"{across}2"}))
    height = max(240, 60 + 16 * count) if sideways else 310
    if detailed and 1 < k <= MOST_GROUPS:  # the brief one has the map's legend beside it
        traces = [trace | {"showlegend": False} for trace in traces]
        traces += [key_entry(cluster_group(scene, number)) for number in ordered_clusters(scene, range(1, k + 1))]
        layout |= {"showlegend": True, "legend": LEGEND_ABOVE | STILL_LEGEND | {"maxheight": 1}}
        height += KEY_PIXELS * (1 + (k // KEYS_ON_A_PHONES_LINE if scene.screen.narrow else 0))
    sentences = [scene.t("chart.dendrogram.sentence", k=k, sizes=found.sizes.tolist()) if found else ""]
    if detailed and count < len(leaf_of_row):
        sentences.append(scene.t("chart.dendrogram.top_only", n=count))
    return Drawing(figure(theme, traces, **layout), scene.sentences(sentences), height)


def _leaves_in_order(merges: Floats, count: int) -> list[int]:
    """The nodes that the last `count - 1` merges join, from left to right."""
    total = len(merges) + 1
    leaves, stack = [], [2 * total - 2]
    while stack:
        if (node := stack.pop()) < 2 * total - count:
            leaves.append(node)
        else:
            stack += merges[node - total, 1::-1].astype(int).tolist()
    return leaves


def _shown_leaf(merges: Floats, leaves: list[int]) -> Ints:
    """For each leaf of the whole tree, the position of the shown leaf above it."""
    total = len(merges) + 1
    position = [0] * (2 * total - 1)
    for place, node in enumerate(leaves):
        position[node] = place
    hidden = merges[: total - len(leaves), :2].astype(int).tolist()
    for step, (left, right) in reversed(list(enumerate(hidden))):
        position[left] = position[right] = position[total + step]
    return np.array(position[:total])


def _branches(
    merges: Floats, leaves: list[int], clusters: list[int], k: int, cut: float
) -> dict[int, tuple[list, list]]:
    """Line coordinates by cluster, with 0 for the part above the cut, which is at the height `cut`."""
    total = len(merges) + 1
    nodes = {node: (float(place), 0.0, clusters[place]) for place, node in enumerate(leaves)}
    branches: dict[int, tuple[list, list]] = {}
    for step in range(total - len(leaves), total - 1):
        height, children = float(merges[step, 2]), [nodes[int(child)] for child in merges[step, :2]]
        middle = (children[0][0] + children[1][0]) / 2
        nodes[total + step] = (middle, height, children[0][2] if step < total - k else 0)
        for place, foot, cluster in children:
            if cluster and step >= total - k:  # the stem of a cluster has its colour only up to the cut
                positions, heights = branches.setdefault(cluster, ([], []))
                positions += [place, place, None]
                heights += [foot, cut, None]
                foot, cluster = cut, 0
            positions, heights = branches.setdefault(cluster, ([], []))
            positions += [place, place, middle, None]
            heights += [foot, height, height, None]
    return branches
