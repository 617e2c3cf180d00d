"""The number of clusters, for the methods that are told it: which values are possible, and which to suggest."""

import numpy as np

from ..arrays import Floats
from ..messages import say
from ..notices import Fix, UserError

K_AT_MOST = 200
SUGGESTED_AT_MOST = 10
ROWS_PER_SUGGESTED_CLUSTER = 3


def require_rows(points: Floats, k: int) -> None:
    """Refuse more clusters than there are different rows."""
    from ..kernels.distances import distinct_rows

    distinct = len(distinct_rows(points, k))
    if distinct < k:
        key = "kmeans.above_rows" if distinct == len(points) else "kmeans.above_distinct_rows"
        fix = Fix(say("kmeans.use_suggested"), {"cluster.k": None})
        raise UserError(say(key, k=k, rows=distinct), "cluster.k", [fix])


def sharpest_bend(gains: Floats, rows: int) -> int:
    """The k whose gain is the largest multiple of the next. `gains` are those of going to 2, 3, ... clusters."""
    gains = gains[: max(2, min(SUGGESTED_AT_MOST, rows // ROWS_PER_SUGGESTED_CLUSTER))]
    if not gains.any():
        return 1
    if len(gains) == 1:
        return 2
    return 2 + int(np.argmax(gains[:-1] / np.maximum(gains[1:], gains.max() * 1e-12)))
