"""Agglomerative clustering, with the tree of merges as its sweep."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..base import Fix, Floats, Ints, Message, Notice, Progress, UserError, parameter, say, unwatched
from ..base.distances import ANY_DISTANCE
from ..space import Points, count_distinct, fills_a_grid, has_means, linkage_tree, values_of
from ..space.measured import measured_like
from .count import K_AT_MOST, USUAL_REACH, most_to_suggest, require_rows, sharpest_bend
from .density import tree_seconds
from .method import Clusterer, Clustering, ClusterOptions, by_falling_size
from .rare import has_rare_cluster, rare_columns

# Ward is limited by time, complete and average by the 800 MB that their pairs take, single by time alone.
ALL_PAIRS_ROWS = 10_000
EXACT_ROWS = {"ward": 30_000, "complete": ALL_PAIRS_ROWS, "average": ALL_PAIRS_ROWS, "single": np.inf}
EXACT_SECONDS = 30
PLAIN_BEND = 1.5
MICRO_CLUSTERS = 1_000
SECONDS_PER_MERGE, SECONDS_PER_LABEL, SECONDS_PER_MICRO_COORDINATE = 1e-5, 5e-8, 6e-11


class AgglomerativeOptions(ClusterOptions):
    method: Literal["agglomerative"] = "agglomerative"
    k: int | None = parameter(None, 1, K_AT_MOST)
    linkage: Literal["ward", "complete", "average", "single"] = parameter("ward")
    shortcuts: bool = parameter(True, place="hidden")
    thorough: bool = parameter(True, place="hidden")  # as in k-means

    def sentences(self, **words: Message) -> Iterator[Message]:
        return super().sentences(**words, linkage=say(f"report.linkage.{self.linkage}"))


@dataclass(frozen=True, eq=False)
class Tree:
    merges: Floats  # SciPy's linkage matrix; its sizes count leaves
    leaf_of_row: Ints | None  # None where each row is a leaf; otherwise the leaves are micro-clusters
    suggested: int


def sweep(points: Points, options: AgglomerativeOptions, seed: int, progress: Progress) -> Tree:
    from ..kernels.coreset import micro_clusters

    if _is_exact(points, options):
        leaf_of_row, leaves, weights, radii = None, points, np.ones(len(points)), np.zeros(len(points))
    else:
        leaf_of_row, means, radii = micro_clusters(np.asfortranarray(values_of(points)), MICRO_CLUSTERS, seed, progress)
        leaves, weights = measured_like(points, means.points), means.weights
        leaf_of_row, progress = leaf_of_row.astype(np.int32), unwatched
    merges = linkage_tree(leaves, weights, radii, options.linkage, progress, options.shortcuts)
    suggested = _suggest(points, merges, leaf_of_row) if options.thorough else _usual_bend(merges[::-1, 2], len(points))
    return Tree(merges, leaf_of_row, suggested)


def _usual_bend(heights: Floats, rows: int) -> int:
    return sharpest_bend(heights[:USUAL_REACH], rows)[0]


def _suggest(points: Points, merges: Floats, leaf_of_row: Ints | None) -> int:
    """The sharpest bend in the heights. One past the usual reach must be plain, and not just the end of the ties."""
    from ..kernels.merges import groups_after

    heights, marks = merges[::-1, 2][: most_to_suggest(len(points))], values_of(points)[:, rare_columns(points)]
    for k in range(3, len(heights) + 1) if marks.size else ():
        groups = groups_after(merges, len(merges) + 1 - k)
        if has_rare_cluster(marks, groups if leaf_of_row is None else groups[leaf_of_row]):
            heights = heights[: k - 1]
            break
    k, sharpness = sharpest_bend(heights[heights > 0], len(points))
    return k if k > USUAL_REACH and sharpness >= PLAIN_BEND else _usual_bend(heights, len(points))


def _suggesting_at_most(tree: Tree, most: int) -> Tree:
    heights = tree.merges[::-1, 2][:most]
    return tree if tree.suggested <= most else replace(tree, suggested=_usual_bend(heights, len(tree.merges) + 1))


def cut(points: Points, tree: Tree, options: AgglomerativeOptions, _seed: int) -> Clustering:
    from ..kernels.merges import groups_after

    k, leaves = options.k or tree.suggested, len(tree.merges) + 1
    if k > 1 + np.count_nonzero(tree.merges[:, 2]):
        require_rows(points, k)
    # Counting merges, where a cut by height would stumble on ties, gives exactly k clusters.
    groups = groups_after(tree.merges, leaves - k)
    options = options.model_copy(update={"k": k})
    if tree.leaf_of_row is None:
        return Clustering(by_falling_size(groups)[0], options)
    notice = Notice(say("agglomerative.micro_clusters", rows=len(points), leaves=leaves), "cluster.linkage")
    return Clustering(by_falling_size(groups[tree.leaf_of_row])[0], options, notices=(notice,), sampled=True)


def _exact_seconds(points: Points, linkage: str, shortcuts: bool = False) -> float:
    rows, columns = points.shape
    if linkage == "single":
        return tree_seconds(points, 1, shortcuts)
    per_ward_coordinate, per_coordinate, per_stored_pair = 2e-10, 1e-10, 4e-8
    per_pair = (
        (columns + 4) * per_ward_coordinate
        if linkage == "ward" and has_means(points)
        else columns * per_coordinate + per_stored_pair
    )
    return rows * SECONDS_PER_MERGE + rows**2 * per_pair


def _is_exact(points: Points, options: AgglomerativeOptions) -> bool:
    linkage = options.linkage
    affordable = len(points) <= EXACT_ROWS[linkage] and _exact_seconds(points, linkage) <= EXACT_SECONDS
    if affordable or len(points) <= 2 * MICRO_CLUSTERS or not has_means(points):
        return True
    return linkage == "single" and options.shortcuts and fills_a_grid(points, 1)


def check(points: Points, _options: AgglomerativeOptions) -> None:
    """Micro-clusters are means, so a distance without those is limited to the rows whose pairs fit in memory."""
    if not has_means(points) and len(points) > ALL_PAIRS_ROWS:
        fixes = [
            Fix(say("distance.use_method", name=say("graph.title")), {"cluster.method": "graph"}),
            Fix(say("distance.cluster_the_map"), {"cluster.on": "components"}),
        ]
        raise UserError(say("distance.too_many_pairs", rows=len(points), most=ALL_PAIRS_ROWS), "cluster.method", fixes)


def sweep_seconds(points: Points, options: AgglomerativeOptions) -> float:
    if _is_exact(points, options):
        return _exact_seconds(points, options.linkage, options.shortcuts)
    return (len(points) + 600_000) * (points.shape[1] + 4) * MICRO_CLUSTERS * SECONDS_PER_MICRO_COORDINATE


def refit(points: Points, options: AgglomerativeOptions, seed: int) -> Ints:
    options = options.model_copy(update={"k": count_distinct(points, options.k or 1)})
    return cut(points, sweep(points, options, seed, unwatched), options, seed).labels


SCRIPT = """\
{% if metric and metric != "cosine" %}
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import pairwise_distances
pairs = squareform(pairwise_distances(points, metric=METRIC), checks=False)
labels = cut_tree(linkage(pairs, {{ options.linkage | py }}), {{ options.k }})[:, 0]  # {{ t("ties") }}
{% else %}
from sklearn.cluster import AgglomerativeClustering
tree = AgglomerativeClustering({{ options.k }}, linkage={{ options.linkage | py }}{{ ", metric=METRIC" if metric and options.linkage != "ward" }})
{% if found.sampled %}
from sklearn.cluster import MiniBatchKMeans
# {{ t("micro_clusters") }}
groups = MiniBatchKMeans(1000, random_state={{ recipe.seed }}).fit(points)
labels = tree.fit_predict(groups.cluster_centers_)[groups.labels_]
{% else %}
labels = tree.fit_predict(points)  # {{ t("ties") }}
{% endif %}
{% endif %}
"""  # noqa: E501

METHOD = Clusterer(
    options=AgglomerativeOptions,
    tuned="k",
    sweep=sweep,
    cut=cut,
    suggesting_at_most=_suggesting_at_most,
    sweep_seconds=sweep_seconds,
    cut_seconds=lambda points, _: len(points) * SECONDS_PER_LABEL,
    script=SCRIPT,
    refit=refit,
    check=check,
    distances=ANY_DISTANCE,
    side_chart="dendrogram",
    charts=("dendrogram", "profile", "cluster_images", "silhouettes"),  # the tree is what people come for
)
