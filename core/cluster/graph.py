"""Communities in the graph of nearest neighbours, by the Leiden algorithm (Traag, Waltman and van Eck 2019)."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..base import Ints, Mask, Notice, Progress, parameter, say, unwatched
from ..base.distances import ANY_DISTANCE
from ..space import Points, compared, nearest_neighbours, nearest_rows, neighbour_seconds
from .likeness import adjusted_rand
from .method import RESAMPLED_SHARE, Clusterer, Clustering, ClusterOptions, by_falling_size
from .rare import rare_columns, without
from .sampling import stand_ins

RESOLUTIONS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0, 1.5)
LEAST_ROWS, MOST_ROWS = 4_000, 10_000  # in the graph of a large table
JOINING_WORK = 2e10  # cells of the table times rows in the graph
FINER_BONUS = 0.1  # for each factor of e in the number of clusters, since a few large ones are steady by default
SPLINTER_SHARE = 1 / 3  # of a row's neighbours. Most links of a smaller community must lead out of it
ROUNDS = 2
SECONDS_PER_LINK = 6e-7


class GraphOptions(ClusterOptions):
    method: Literal["graph"] = "graph"
    resolution: float | None = parameter(None, 0.001, 100)
    neighbours: int = parameter(15, 2, 100, place="more")
    # Of clusters that have names. The same resolution gives fewer clusters on fewer rows.
    named_count: int = parameter(0, 0, 1000, place="hidden")
    named_at: float = parameter(1.0, 0.001, 100, place="hidden")


@dataclass(frozen=True, eq=False)
class Communities:
    links: Any  # a symmetric sparse matrix, over the rows in the graph
    node_of_row: Ints | None  # the nearest of those; None where every row is in the graph
    groups: tuple[Ints, ...]  # at each of RESOLUTIONS
    merits: tuple[float, ...]  # chiefly how well each agrees with those on either side
    rare: Mask  # the columns that were left out
    suggested: float


def _neighbours_among(rows: int, wanted: int) -> int:
    return max(1, min(wanted, rows // 3))


def _links(points: Points, neighbours: int, progress: Progress = unwatched) -> Any:
    """A link counts twice where each row is a neighbour of the other."""
    from scipy.sparse import csr_array

    rows, count = len(points), _neighbours_among(len(points), neighbours)
    nearest = nearest_neighbours(points, count, progress=progress)[0]
    one_way = csr_array((np.ones(nearest.size), nearest.ravel(), np.arange(rows + 1) * count), (rows, rows))
    return (one_way + one_way.T).sorted_indices()


def _leiden(links: Any, resolution: float, seed: int) -> Ints:
    from graspologic_native import leiden_csr

    rows, arrays = links.shape[0], (links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data)
    found = leiden_csr(*arrays, rows, resolution=resolution, iterations=ROUNDS, seed=seed)[1]
    return np.array([found[row] for row in range(rows)], np.int32)


def _graph_rows(points: Points) -> int:
    return min(len(points), int(np.clip(JOINING_WORK / points.size, LEAST_ROWS, MOST_ROWS)))


def _nodes(points: Points, seed: int) -> tuple[Points, Ints | None]:
    """The rows in the graph, and each row's nearest. Repeats are one node, or they would fill each other's lists."""
    sample = points[stand_ins(points, _graph_rows(points), seed)]
    _, first, inverse = np.unique(compared(sample), axis=0, return_index=True, return_inverse=True)
    if len(first) == len(points):
        return sample, None
    if len(sample) == len(points):
        return sample[first], inverse
    return sample[first], nearest_rows(points, sample[first]).astype(np.int32)


def sweep(points: Points, options: GraphOptions, seed: int, progress: Progress) -> Communities:
    rare = rare_columns(points)
    nodes, node_of_row = _nodes(without(points, rare), seed)
    progress(0.3)
    links, groups = _links(nodes if len(nodes) > 1 else nodes[[0, 0]], options.neighbours), []
    for done, resolution in enumerate(RESOLUTIONS):
        progress(0.5 + 0.5 * done / len(RESOLUTIONS))
        groups.append(_leiden(links, resolution, seed))
    steps = [adjusted_rand(*groups[at : at + 2]) for at in range(len(groups) - 1)]
    steadiness = np.convolve([steps[0], *steps, steps[-1]], [0.5, 0.5], "valid")
    counts = np.array([1 / ((np.bincount(one) / len(one)) ** 2).sum() for one in groups])  # small ones count little
    least = SPLINTER_SHARE * _neighbours_among(len(nodes), options.neighbours)
    splintered = np.array([np.bincount(one).min() < least for one in groups])
    merits = np.select([counts <= 1, splintered], [-2, -1], steadiness + FINER_BONUS * np.log(counts))
    suggested = RESOLUTIONS[int(np.argmax(merits))]
    if count := options.named_count:
        misses = [abs(len(np.unique(one)) - count) for one in groups]
        suggested = min(
            zip(misses, np.abs(np.log(np.divide(RESOLUTIONS, options.named_at))), RESOLUTIONS, strict=True)
        )[2]
    return Communities(links, node_of_row, tuple(groups), tuple(merits.tolist()), rare, suggested)


def cut(points: Points, found: Communities, options: GraphOptions, seed: int) -> Clustering:
    resolution = options.resolution or found.suggested
    known = resolution in RESOLUTIONS
    groups = found.groups[RESOLUTIONS.index(resolution)] if known else _leiden(found.links, resolution, seed)
    labels, _ = by_falling_size(groups if found.node_of_row is None else groups[found.node_of_row])
    sampled = _graph_rows(points) < len(points)
    notices = (Notice(say("graph.sampled", rows=len(groups)), "cluster.resolution"),) * sampled
    options = options.model_copy(update={"resolution": resolution, "named_count": 0, "named_at": 1.0})
    used = {"neighbours": _neighbours_among(len(groups), options.neighbours)}
    return Clustering(labels, options, used=used, notices=notices, sampled=sampled, rare=found.rare)


def _as_named(found: Clustering) -> ClusterOptions:
    assert isinstance(found.options, GraphOptions)
    if len(found.sizes) < 2 or found.options.resolution not in RESOLUTIONS:
        return found.options
    held = {"resolution": None, "named_count": len(found.sizes), "named_at": found.options.resolution}
    return found.options.model_copy(update=held)


def refit(points: Points, options: GraphOptions, seed: int) -> Ints:
    nodes, node_of_row = _nodes(points, seed)
    if len(nodes) < 2:
        return np.ones(len(points), np.int32)
    # Among fewer rows, as many neighbours would reach further, and join small communities that all the rows keep apart.
    neighbours = max(2, round(RESAMPLED_SHARE * options.neighbours))
    groups = _leiden(_links(nodes, neighbours), options.resolution or 1.0, seed)
    return by_falling_size(groups if node_of_row is None else groups[node_of_row])[0]


def _leiden_seconds(points: Points, options: GraphOptions) -> float:
    return _graph_rows(points) * options.neighbours * ROUNDS * SECONDS_PER_LINK


def sweep_seconds(points: Points, options: GraphOptions) -> float:
    searching = neighbour_seconds(_graph_rows(points), points.shape[1], options.neighbours, len(points))
    return searching + len(RESOLUTIONS) * _leiden_seconds(points, options)


SCRIPT = """\
import numpy as np
from graspologic_native import leiden_csr
from sklearn.neighbors import NearestNeighbors
{% do packages.append("graspologic-native") %}
{% if metric == "precomputed" %}
first = np.unique(points, axis=0, return_index=True)[1]
points = points if len(first) == len(points) else points[:, first]
nodes = points if len(first) == len(points) else points[first]
{% elif found.sampled %}
# {{ t("graph_large") }}
nodes = np.unique(np.random.default_rng({{ recipe.seed }}).permutation(points)[:10_000], axis=0)
{% else %}
nodes = np.unique(points, axis=0)
nodes = points if len(nodes) == len(points) else nodes
{% endif %}
search = NearestNeighbors(n_neighbors=max(1, min({{ options.neighbours }}, len(nodes) // 3)){{ ", metric=METRIC" if metric }}).fit(nodes)
links = search.kneighbors_graph()  # {{ t("ties") }}
links = (links + links.T).sorted_indices()
arrays = links.indptr.astype("int64"), links.indices.astype("int32"), links.data
_, community = leiden_csr(*arrays, len(nodes), resolution={{ options.resolution }}, iterations=2, seed={{ recipe.seed }})
labels = [community[node] for node in search.kneighbors(points, 1)[1][:, 0]]
"""  # noqa: E501

METHOD = Clusterer(
    options=GraphOptions,
    tuned="resolution",
    sweep=sweep,
    cut=cut,
    sweep_seconds=sweep_seconds,
    cut_seconds=lambda points, options: _leiden_seconds(points, options) + len(points) * 5e-8,
    script=SCRIPT,
    refit=refit,
    as_named=_as_named,
    distances=ANY_DISTANCE,
    side_chart="resolutions",
    charts=("profile", "cluster_images", "resolutions", "silhouettes"),
)
