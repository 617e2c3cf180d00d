"""How much nearer each row is to its own cluster than to the next."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, sample_rows
from ..messages import say
from ..notices import UserError

EXACT_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Silhouettes:
    rows: Ints
    values: Floats
    mean: float
    covered: float
    sampled: bool


def silhouettes(points: Floats, labels: Ints, seed: int) -> Silhouettes:
    from sklearn.metrics import silhouette_samples

    clustered = np.flatnonzero(labels)
    rows = clustered[sample_rows(len(clustered), EXACT_ROWS, seed)]
    if not 1 < len(np.unique(labels[rows])) < len(rows):
        raise UserError(say("silhouette.one_cluster"), "cluster")
    values = silhouette_samples(points[rows], labels[rows])
    return Silhouettes(rows, values, float(values.mean()), len(clustered) / len(labels), len(rows) < len(clustered))


def silhouettes_seconds(points: Floats) -> float:
    return min(len(points), EXACT_ROWS) ** 2 * 1e-8
