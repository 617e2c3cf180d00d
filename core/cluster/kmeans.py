"""k-means, with the elbow as its survey."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..explain.silhouette import silhouettes
from ..options import parameter
from ..progress import Progress
from .method import Clusterer, Clustering, ClusterOptions, by_falling_size


class KmeansOptions(ClusterOptions):
    method: Literal["kmeans"] = "kmeans"
    k: int | None = parameter(None, 1, 200)


@dataclass(frozen=True, eq=False)
class Elbow:
    k: tuple[int, ...]
    inertia: tuple[float, ...]
    silhouette: tuple[float | None, ...]
    silhouette_rows: int
    suggested: int


def survey(points: Floats, _options: KmeansOptions, seed: int, _progress: Progress) -> Elbow:
    from sklearn.cluster import KMeans

    ks = tuple(range(1, min(10, len(np.unique(points, axis=0))) + 1))
    fits = [KMeans(k, n_init=10, random_state=seed).fit(points) for k in ks]
    means = [
        silhouettes(points, fit.labels_ + 1, seed).mean if 1 < fit.n_clusters < len(points) else None for fit in fits
    ]
    suggested = ks[int(np.argmax([-2 if mean is None else mean for mean in means]))]
    return Elbow(ks, tuple(float(fit.inertia_) for fit in fits), tuple(means), min(len(points), 5000), suggested)


def cut(points: Floats, elbow: Elbow, options: KmeansOptions, seed: int) -> Clustering:
    from sklearn.cluster import KMeans

    k = options.k or elbow.suggested
    fit = KMeans(k, n_init=10, random_state=seed).fit(points)
    labels, order = by_falling_size(fit.labels_)
    return Clustering(labels, options.model_copy(update={"k": k}), fit.cluster_centers_[order], float(fit.inertia_))


METHOD = Clusterer(KmeansOptions, "k", survey, cut, lambda p, _: p.size * 1e-5, lambda p, _: p.size * 1e-6, "elbow")
