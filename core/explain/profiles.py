"""What each cluster is like."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis import Analysis, stage
from ..base import Floats, Ints, Progress
from ..base.distances import GIVEN
from ..pipeline import cell_count, clustering, filled_gaps, points, prepared, table
from ..space import coordinates
from ..table import Column
from .moments import Moments, group_moments

TYPICAL_ROWS, FEW_KNOWN = 5, 10
DESCRIBED_CLUSTERS = 50
NOTABLE_DEVIATIONS = 0.3
CELLS_A_SECOND = 100e6


@dataclass(frozen=True, eq=False)
class Profiles:
    """Group 0 is the noise. A category feature appears as the share of each of its levels."""

    features: tuple[str, ...]
    moments: Moments
    typical: list[Ints]  # table rows nearest the middle of cluster 1, 2, ... (of the largest clusters)
    sizes: Ints

    @cached_property
    def known_means(self) -> Floats:
        """NaN where a handful of rows would speak for a group that mostly lacks the value."""
        counts = self.moments.counts
        return np.where((counts < FEW_KNOWN) & (2 * counts < self.sizes[:, None]), np.nan, self.moments.means)

    @cached_property
    def digits(self) -> Floats:
        """By feature: the significant digits at which a notable mean reads differently from the overall one."""
        with np.errstate(all="ignore"):
            steps = np.abs(self.moments.overall_means) / (NOTABLE_DEVIATIONS * self.moments.overall_deviations)
            return np.nan_to_num(np.ceil(np.log10(steps)) + 1).clip(3, 15)


def feature_columns(analysis: Analysis) -> list[Column]:
    """Each prepared feature in its own units, after any evening out of totals; a category's level as ones and zeros."""
    data, by_name = analysis[prepared], analysis[table].by_name
    if data.distance == GIVEN:  # the table may hold only one triangle
        whole = np.full((len(data.features), analysis[table].row_count), np.nan)
        whole[:, data.rows] = data.values
        return [Column(name, "number", numbers, None) for name, numbers in zip(data.features, whole, strict=True)]
    if row_totals := data.transform.row_totals:
        summed, sizes = [by_name[name] for name in row_totals.names], np.ones(analysis[table].row_count)
        sizes[data.rows] = row_totals.sizes(summed, data.rows)
        evened = {one.name: one.numbers / sizes for one in summed if one.numbers is not None}
        by_name = by_name | {name: Column(name, "number", numbers, None) for name, numbers in evened.items()}

    def column(name: str, source: str, level: str | None) -> Column:
        if level is None:
            return by_name[source]
        levels, codes = by_name[source].levels
        return Column(name, "number", np.where(codes < 0, np.nan, codes == levels.index(level)), None)

    return list(map(column, data.features, data.transform.sources, data.transform.levels))


@stage(lambda _: (clustering,), lambda a: cell_count(a) / CELLS_A_SECOND)
def profiles(analysis: Analysis, _: Progress) -> Profiles:
    data, found = analysis[prepared], analysis[clustering]
    moments = group_moments(feature_columns(analysis), data.rows, found.labels, len(found.sizes) + 1)
    typical = _nearest_their_middle(
        coordinates(points(analysis)), found.labels, filled_gaps(analysis), min(len(found.sizes), DESCRIBED_CLUSTERS)
    )
    return Profiles(
        data.features,
        moments,
        [data.rows[rows] for rows in typical],
        np.bincount(found.labels, minlength=len(found.sizes) + 1),
    )


def _nearest_their_middle(values: Floats, labels: Ints, gaps: Ints, clusters: int) -> list[Ints]:
    sizes, distances = np.maximum(np.bincount(labels), 1), np.zeros(len(labels))
    labels = labels.astype(np.intp)
    for column in values.T:
        distances += (column - (np.bincount(labels, column) / sizes)[labels]) ** 2
    typical: list[Ints] = []
    for cluster in range(1, clusters + 1):
        members = np.flatnonzero(labels == cluster)
        # Filling a gap moves a row towards the middle, so the emptiest rows would pass for the most typical.
        fullest = np.sort(gaps[members])[: max(TYPICAL_ROWS, len(members) // 4)]
        members = members[gaps[members] <= fullest.max(initial=0)]
        typical.append(members[smallest(distances[members], TYPICAL_ROWS)])
    return typical


def smallest(values: Floats, count: int) -> Ints:
    """Positions of the `count` smallest values, the smallest first."""
    few = np.argpartition(values, count)[:count] if len(values) > count else np.arange(len(values))
    return few[np.lexsort((few, values[few]))]
