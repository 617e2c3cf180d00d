"""HDBSCAN: from DBSCAN's clusters at every radius, keep those that last longest."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Literal

import numpy as np

from ..base import Fix, Floats, Ints, Message, Notice, Progress, UserError, parameter, say
from ..space import Points, density_tree, nearest_neighbours
from .density import MIN_SAMPLES, MIN_SAMPLES_AT_MOST, USE_KMEANS, density_method, tree_seconds
from .method import Clustering, ClusterOptions, by_falling_size, by_nearest_row
from .rare import rare_columns
from .separation import MEMBERS_AT_LEAST

REACH = 2  # times the neighbourhood of the nearest fitted row, beyond which a new row is noise
USUAL_LINKS = 0.9  # lone groups are sought at radii above this share of the links, or any clump in a cluster would do
RADIUS_STEP = 1.2
SECONDS_PER_ROW = 1.5e-7


class HdbscanOptions(ClusterOptions):
    method: Literal["hdbscan"] = "hdbscan"
    min_cluster_size: int | None = parameter(None, 2)
    min_samples: int = parameter(MIN_SAMPLES, 1, MIN_SAMPLES_AT_MOST, place="more")
    noise: Literal["apart", "join"] = parameter("apart", place="more")
    shortcuts: bool = parameter(True, place="hidden")

    def sentences(self, **words: Message) -> Iterator[Message]:
        yield from super().sentences(**words)
        if self.noise == "join":
            yield say("hdbscan.joined")


@dataclass(frozen=True, eq=False)
class Hierarchy:
    merges: Floats
    suggested: int


def sweep(points: Points, options: HdbscanOptions, _seed: int, progress: Progress) -> Hierarchy:
    tree = density_tree(points, options.min_samples, progress, options.shortcuts)
    return Hierarchy(tree.merges, max(2, isqrt(len(points))))


def cut(points: Points, hierarchy: Hierarchy, options: HdbscanOptions, _seed: int) -> Clustering:
    from ..kernels.merges import lasting_groups

    size, at = options.min_cluster_size or hierarchy.suggested, "cluster.min_cluster_size"
    suggestion = Fix(say("hdbscan.use_suggested", size=hierarchy.suggested), {at: None})
    if size > len(points):
        raise UserError(say("hdbscan.above_rows", size=size, rows=len(points)), at, [suggestion])
    groups, radii = lasting_groups(hierarchy.merges, size), []
    if options.noise == "join" and groups.max() >= 0:
        if not rare_columns(points).any():
            radii = _set_lone_groups_apart(hierarchy.merges, size, groups)
        if (loose := groups < 0).any():
            groups[loose] = groups[~loose][nearest_neighbours(points[~loose], 1, points[loose])[0][:, 0]]
    labels, _ = by_falling_size(groups)
    fix = USE_KMEANS if size == hierarchy.suggested else suggestion
    notices = () if labels.any() else (Notice(say("hdbscan.only_noise", size=size), at, [fix], warning=True),)
    return Clustering(labels, options.model_copy(update={"min_cluster_size": size}), notices=notices, model=radii)


def _set_lone_groups_apart(merges: Floats, size: int, groups: Ints) -> list[float]:
    """Renumber each group of under `size` rows that is the same at twice its radius. Returns the radii that had any."""
    from ..kernels.merges import groups_after

    heights, used = merges[:, 2], []
    sizes = np.append(np.ones(len(groups)), merges[:, 3])
    small = (sizes >= MEMBERS_AT_LEAST) & (sizes < size)
    radius = RADIUS_STEP * float(np.quantile(heights[heights > 0], USUAL_LINKS))
    while 2 * radius < heights[-1]:
        near, far = (groups_after(merges, int(step)) for step in np.searchsorted(heights, [radius, 2 * radius]))
        if (lone := (near == far) & small[near] & (groups != near + len(groups))).any():
            groups[lone] = near[lone] + len(groups)
            used.append(radius)
        radius *= RADIUS_STEP
    return used


def _reach(points: Points, options: HdbscanOptions, rows: Ints) -> Floats | float:
    if options.noise == "join":
        return np.inf
    return REACH * nearest_neighbours(points, max(options.min_samples, 2), points[rows])[1][:, -1]


SCRIPT = """\
from sklearn.cluster import HDBSCAN
# {{ t("ties") }}
hdbscan = HDBSCAN({{ options.min_cluster_size }}, min_samples={{ options.min_samples }}, {{ "metric=METRIC, " if metric }}copy=True)
labels = hdbscan.fit_predict(points)
{% if found.model %}
# {{ t("lone_groups") }}
for radius in {{ found.model | py }}:
    near, far = hdbscan.dbscan_clustering(radius, 5), hdbscan.dbscan_clustering(2 * radius, 5)
    for group in set(near) - {-1}:
        members = near == group
        if members.sum() == (far == far[members][0]).sum() < hdbscan.min_cluster_size:
            labels[members] = labels.max() + 1
{% endif %}
{% if options.noise == "join" %}
from sklearn.neighbors import KNeighborsClassifier
if (labels >= 0).any():
{% if metric == "precomputed" %}
    points = points[:, labels >= 0]
{% endif %}
    labels = KNeighborsClassifier(1{{ ", metric=METRIC" if metric }}).fit(points[labels >= 0], labels[labels >= 0]).predict(points)
{% endif %}
"""  # noqa: E501

METHOD = density_method(
    options=HdbscanOptions,
    tuned="min_cluster_size",
    sweep=sweep,
    cut=cut,
    cut_seconds=lambda points, options: (
        len(points) * SECONDS_PER_ROW + (options.noise == "join") * tree_seconds(points, 1) / 4
    ),
    script=SCRIPT,
    assignment=by_nearest_row(_reach),
)
