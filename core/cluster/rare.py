"""Rare levels of a category. Scaling puts their few rows far from the rest, where each would pass for a cluster."""

import numpy as np

from ..base import Floats, Ints, Mask
from ..space import Measured, Points, values_of

RARE_SHARE = 0.05
RARE_LEVELS_A_ROW = 2  # with more, the table is a sparse one, and its rare marks are all that it has
GLIMPSE_ROWS = 50


def rare_columns(points: Points) -> Mask:
    """Those with two values, of which few rows have one. Never all of them, and none under another distance."""
    if isinstance(points, Measured):
        return np.zeros(points.values.shape[1], bool)
    shares, glimpse = np.zeros(points.shape[1]), np.sort(points[:GLIMPSE_ROWS], axis=0)
    for position in np.flatnonzero(np.count_nonzero(np.diff(glimpse, axis=0), axis=0) < 2):
        column = points[:, position]
        low, high = np.count_nonzero(column == column.min()), np.count_nonzero(column == column.max())
        shares[position] = min(low, high) / len(points) if low + high == len(points) else 0
    rare = (shares > 0) & (shares < RARE_SHARE)
    if not rare.any() or shares[rare].sum() > RARE_LEVELS_A_ROW:
        return np.zeros_like(rare)
    # The one usual level of a category marks the same rows, by its absence.
    if (usual := ~_carriers(points[:, rare])).mean() > 0.5:
        rare[shares > 0] |= np.ptp(points[:, shares > 0][usual], axis=0) == 0
    return rare & (not rare.all())


def _carriers(marks: Floats) -> Mask:
    return (marks != np.median(marks, axis=0)).any(axis=1)


def without(points: Points, rare: Mask) -> Points:
    return values_of(points)[:, ~rare] if rare.any() else points


def has_rare_cluster(marks: Floats, groups: Ints) -> bool:
    """Whether some group holds nothing but rows with a rare level. `marks` are the rare columns."""
    carries = _carriers(marks)
    sizes = np.bincount(groups)
    return bool(((np.bincount(groups, carries) == sizes) & (sizes > 0)).any()) and not carries.all()
