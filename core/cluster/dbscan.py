"""DBSCAN, with the k-distance curve as its survey."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..options import parameter
from ..progress import Progress
from .method import Clusterer, Clustering, ClusterOptions, by_falling_size


class DbscanOptions(ClusterOptions):
    method: Literal["dbscan"] = "dbscan"
    eps: float | None = parameter(None, 0)
    min_samples: int = parameter(5, 1, 200, place="more")


@dataclass(frozen=True, eq=False)
class KDistances:
    distances: Floats
    min_samples: int
    suggested: float


def survey(points: Floats, options: DbscanOptions, _seed: int, _progress: Progress) -> KDistances:
    from scipy.spatial import KDTree

    distances = np.sort(KDTree(points).query(points, [options.min_samples])[0][:, 0])
    return KDistances(distances, options.min_samples, float(f"{np.quantile(distances, 0.95):.3g}"))


def cut(points: Floats, curve: KDistances, options: DbscanOptions, _seed: int) -> Clustering:
    from sklearn.cluster import DBSCAN

    eps = options.eps or curve.suggested
    groups = DBSCAN(eps, min_samples=options.min_samples).fit_predict(points)
    return Clustering(by_falling_size(groups)[0], options.model_copy(update={"eps": eps}))


METHOD = Clusterer(
    DbscanOptions, "eps", survey, cut, lambda p, _: p.size * 1e-5, lambda p, _: p.size * 1e-5, "k_distances"
)
