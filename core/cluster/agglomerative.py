"""Agglomerative clustering, with the tree of merges as its survey."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..options import parameter
from ..progress import Progress
from .method import Clusterer, Clustering, ClusterOptions, by_falling_size


class AgglomerativeOptions(ClusterOptions):
    method: Literal["agglomerative"] = "agglomerative"
    k: int | None = parameter(None, 1, 200)
    linkage: Literal["ward", "complete", "average", "single"] = parameter("ward")


@dataclass(frozen=True, eq=False)
class Tree:
    merges: Floats
    leaf_of_row: Ints | None
    suggested: int


def survey(points: Floats, options: AgglomerativeOptions, _seed: int, _progress: Progress) -> Tree:
    from scipy.cluster.hierarchy import linkage

    merges = linkage(points, options.linkage)
    gaps = -np.diff(merges[::-1, 2][:10])
    return Tree(merges, None, 2 + int(np.argmax(gaps)) if len(gaps) else 2)


def cut(_points: Floats, tree: Tree, options: AgglomerativeOptions, _seed: int) -> Clustering:
    from scipy.cluster.hierarchy import fcluster

    k = options.k or tree.suggested
    return Clustering(by_falling_size(fcluster(tree.merges, k, "maxclust"))[0], options.model_copy(update={"k": k}))


METHOD = Clusterer(
    AgglomerativeOptions, "k", survey, cut, lambda p, _: len(p) ** 2 * 3e-8, lambda p, _: len(p) * 1e-7, "dendrogram"
)
