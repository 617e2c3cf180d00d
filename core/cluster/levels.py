"""The levels of a category lie apart by their coding, whether or not the rows make groups."""

import numpy as np

from ..base import Floats, Ints
from .separation import draw_sample, follows_gaps

TOLD_SHARE = 2 / 3  # of the rows, whose cluster can be told from their level
DIVIDED_SHARE = 0.5  # the parts that the other columns' gaps make, over the clusters


def lone_category(
    values: Floats, sources: tuple[str, ...], categories: list[str], labels: Ints, seed: int
) -> str | None:
    """The category that best tells the clusters, if the other columns do not divide them too."""
    if not categories:
        return None
    rows, names = draw_sample(values, labels, seed).rows, np.array(sources)
    values, labels = values[rows], labels[rows]
    told = {name: _told_share(values[:, names == name], labels) for name in categories}
    name = max(told, key=lambda one: told[one])
    if told[name] < TOLD_SHARE:
        return None
    others = values[:, names != name]
    divided = others.size and follows_gaps(others, labels, seed, int(labels.max()), DIVIDED_SHARE)
    return None if divided else name


def _told_share(indicators: Floats, labels: Ints) -> float:
    levels = np.unique(indicators, axis=0, return_inverse=True)[1].ravel()
    counts = np.zeros((levels.max() + 1, labels.max() + 1))
    np.add.at(counts, (levels, labels), 1)
    return float(counts.max(axis=1).sum() / len(labels))
