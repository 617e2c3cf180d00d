"""How alike two clusterings of the same rows are."""

import numpy as np

from ..base import Floats, Ints

SAME = 0.9  # adjusted Rand index
MOSTLY = 2 / 3  # Jaccard overlap


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Of groups numbered from 0. scikit-learn's spends longer checking its input than a search can spare."""

    def pairs(codes: Ints) -> float:
        sizes = np.bincount(codes).astype(float)
        return float(sizes @ (sizes - 1))

    in_first, in_second = pairs(first), pairs(second)
    in_both = pairs(np.unique(first.astype(np.int64) * (second.max() + 1) + second, return_inverse=True)[1])
    expected = in_first * in_second / max(len(first) * (len(first) - 1), 1)
    room = (in_first + in_second) / 2 - expected
    return (in_both - expected) / room if room else 1.0


def same_groups(first: Ints, second: Ints) -> bool:
    """Whether they differ only at the borders. The index alone would overlook a small group that one of them lacks."""
    alike = first.max() == second.max() and adjusted_rand(first, second) >= SAME
    return bool(alike and best_overlaps(first, second).min() >= MOSTLY)


def best_overlaps(first: Ints, second: Ints) -> Floats:
    """For each group of `first`, its highest Jaccard overlap with a group of `second`."""
    shared = cross_table(first, second, int(second.max()) + 1)
    shared = shared[shared.any(1)]
    return (shared / (shared.sum(1, keepdims=True) + shared.sum(0) - shared)).max(1)


def cross_table(down: Ints, across: Ints, width: int, height: int | None = None) -> Ints:
    """How many rows have each pair of codes."""
    height = height or int(down.max()) + 1
    return np.bincount(down.astype(np.int64) * width + across, minlength=height * width).reshape(height, width)
