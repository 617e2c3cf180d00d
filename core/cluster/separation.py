"""Whether gaps divide some clusters that cluster-free data lacks. It depends on the labels, not on their method."""

from dataclasses import dataclass

import numpy as np

from ..base import Floats, Ints, Mask, sample_rows
from ..space import Points, count_distinct, find_centres, nearest_centres
from ..space.identical import identical_rows
from .density import refit_tree
from .gaps import attach_loose, gap_scores, islands, widest_gap
from .method import by_falling_size
from .reference import AXES, GAP_AXES, SCALE_LEVELS, Shape, shape_of, spread_absences

SAMPLE_ROWS = 2_000
SAMPLE_CELLS = 10_000_000
ROWS_AT_LEAST = 12
MEMBERS_AT_LEAST = 5
CLUSTERS_AT_MOST = 40
ISOLATED_ROWS = 20
EMPTY_RADII = 2
REFERENCES = 16
# Chance gaps deepen with the number of rows in few columns, but hardly in many, or between more groups.
REFERENCE_ROWS, REFERENCE_CELLS, REFERENCE_GROUPS = 500, 4_000, 6
REPEATED_SHARE = 0.05
REGION_SHARE = 0.025
CROSSING_SHARE = 0.05
NOISE_AT_MOST = 0.25  # with more, the groups overlap, and density does not show where they end
COMPLETE_SHARE, STRAY_SHARE = 0.5, 0.1  # of rows with no filled gap: in the table, and in a cluster that filling made

# Gaps are z-scores. Run benchmarks/calibration.py after changing one of these.
CLEAR_MARGIN = 1.0  # above the deepest gap in cluster-free data
CLEAR_GAP = 3.75
SHALLOW_GAP = 3.0
WEAK_GAP = 2.75
TIGHTER_BY = 3  # standard deviations of the cluster-free data's variance within clusters
NEARLY_TIGHTER_BY = 1.5  # under one bar for both, a single row could turn clear into none


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Ints
    judged: Ints  # the clusters with enough of those rows
    groups: Ints  # each row's position among them, or -1
    repeats: int  # rows that were drawn too, and left out as copies

    @property
    def testable(self) -> bool:
        return len(self.rows) >= ROWS_AT_LEAST and len(self.judged) > 1


@dataclass(frozen=True, eq=False)
class Separation:
    gaps: Floats  # by group and group
    reference_gaps: Floats  # the deepest in each set of cluster-free data
    within: float  # the share of the variance that is left within the groups
    reference_within: Floats  # the same in each set of cluster-free data
    crossed_gap: float  # between two dense regions that the groups cut across, or 0
    density_follows: bool  # whether a density method would find those regions, with little noise

    @property
    def gap(self) -> float:
        return widest_gap(self.gaps)

    def _within_at(self, deviations: float) -> float:
        return float(self.reference_within.mean() - deviations * self.reference_within.std(ddof=1))

    @property
    def tight_within(self) -> float:
        """Less than this is beyond cluster-free data."""
        return self._within_at(TIGHTER_BY)

    @property
    def tight(self) -> bool:
        return self.within < self.tight_within

    @property
    def clear_gap(self) -> float:
        """A gap that is evidence by itself."""
        return max(float(self.reference_gaps.max()) + CLEAR_MARGIN, CLEAR_GAP)

    @property
    def needed_gap(self) -> float:
        """Tight groups may overlap. They still need a dip, because skewed data with one mode is tight too."""
        return max(float(self.reference_gaps.max()), SHALLOW_GAP) if self.tight else self.clear_gap

    @property
    def misplaced(self) -> bool:
        return self.crossed_gap > max(self.clear_gap, self.gap)

    @property
    def weak_gap(self) -> float:
        """Too shallow to prove that there are groups, but enough to divide two once a deeper gap has."""
        if self.within < self._within_at(NEARLY_TIGHTER_BY):
            return max(float(np.median(self.reference_gaps)), WEAK_GAP)
        return self.clear_gap - CLEAR_MARGIN / 2

    @property
    def dividing_gap(self) -> float:
        return self.weak_gap if self.gap > self.needed_gap else self.needed_gap

    @property
    def islands(self) -> Ints:
        return islands(self.gaps, self.dividing_gap)

    @property
    def any_sign(self) -> bool:
        """Of groups, however weak."""
        return self.gap > self.weak_gap or self.misplaced


def has_groups(points: Floats, labels: Ints, seed: int) -> bool:
    """False where the verdict on these clusters is "none", or no test can run."""
    sample = draw_sample(points, labels, seed)
    return sample.testable and separation(points[sample.rows], sample.groups, seed).any_sign


def follows_gaps(points: Floats, labels: Ints, seed: int, slices_at_most: int, divided_share: float = 0) -> bool:
    """Whether the sign of groups speaks for these very clusters.

    A gap that they cut across does not, and a single gap does not speak for many loose ones.
    """
    sample = draw_sample(points, labels, seed)
    if not sample.testable:
        return False
    apart = separation(points[sample.rows], sample.groups, seed)
    parts = len(np.unique(islands(apart.gaps, apart.weak_gap)))
    clusters = len(sample.judged)
    divided = len(np.unique(apart.islands)) > divided_share * clusters
    return divided and parts > (1 if apart.tight or clusters <= slices_at_most else 2)


def are_fragments(labels: Ints, things: Ints | None = None) -> bool:
    """Whether half the clusters or more have too few members to be groups."""
    members = members_by_cluster(labels, things)
    too_few = members[1:].round() < fewest_members(round(members.sum()))
    return bool(2 * too_few.sum() >= len(too_few))


def members_by_cluster(labels: Ints, things: Ints | None) -> Floats:
    """Noise first. All the rows of a thing make one member."""
    return np.bincount(labels, None if things is None else 1 / np.bincount(things)[things]).astype(float)


def fewest_members(members: int) -> int:
    """That make a group among so many."""
    return max(1, min(MEMBERS_AT_LEAST, members // 3))


def judges_complete_rows(complete: Mask, labels: Ints) -> bool:
    """Filled gaps pile up at the medians, where they would pass for clusters or bridge real ones."""
    return bool(COMPLETE_SHARE <= complete.mean() < 1 and np.isin(np.arange(labels.max()) + 1, labels[complete]).all())


def filled_clusters(complete: Mask, labels: Ints) -> Ints:
    """Those of nearly nothing but rows with filled gaps, in a table where most rows have none."""
    if not COMPLETE_SHARE <= complete.mean() < 1:
        return np.zeros(0, int)
    return 1 + np.flatnonzero((np.bincount(labels, complete) < STRAY_SHARE * np.bincount(labels))[1:])


def row_limit(points: Points) -> int:
    return min(SAMPLE_ROWS, SAMPLE_CELLS // points.shape[1])


def draw_sample(points: Floats, labels: Ints, seed: int) -> Sample:
    rows = sample_rows(len(points), row_limit(points), seed)
    rows = np.union1d(rows, _isolated_rows(points, labels, rows, seed))
    kept = rows[_without_repeats(points[rows, :AXES])]
    return Sample(kept, *_large_clusters(labels[kept]), repeats=len(rows) - len(kept))


def separation(points: Floats, groups: Ints, seed: int) -> Separation:
    """Of a sample's `groups`."""
    random, count = np.random.default_rng(seed), int(groups.max()) + 1
    shape = shape_of(spread_absences(points, random), random)
    chance = [_by_chance(shape, count, turn % 2 == 1, random) for turn in range(REFERENCES)]
    chance_gaps, chance_within = np.transpose(chance)

    smooth = shape.smoothed(random)
    attached = attach_loose(smooth, groups)
    gaps, crossed_gap = gap_scores(smooth, attached, seed), 0.0
    if (regions := _dense_regions(smooth, 2, int(REGION_SHARE * len(points)))).max() > 0:
        both = (regions >= 0) & (groups >= 0)
        table = np.bincount(regions[both] * count + groups[both], minlength=2 * count).reshape(2, count)
        if _cross(table):
            crossed_gap = widest_gap(gap_scores(smooth, attach_loose(smooth, regions), seed))
        elif count > 2 and (side := table.argmax(0)).any() and not side.all():
            # Small pieces of a group may each have too few rows to show the gap that they show together.
            together = widest_gap(gap_scores(smooth, side[attached], seed))
            gaps = np.maximum(gaps, together * (side[:, None] != side))
    follows = points.shape[1] <= GAP_AXES and bool((regions < 0).mean() <= NOISE_AT_MOST)
    return Separation(gaps, chance_gaps, _within(smooth, attached), chance_within, crossed_gap, follows)


def _by_chance(shape: Shape, count: int, by_density: bool, random: np.random.Generator) -> tuple[float, float]:
    """The deepest gap that k-means or a search for dense regions finds in cluster-free data, and k-means' tightness."""
    rows = min(len(shape.centred), max(REFERENCE_ROWS, REFERENCE_CELLS // shape.centred.shape[1]))
    seed = int(random.integers(2**31))
    tied, smooth = shape.cluster_free(rows, random)

    def by_kmeans(k: int) -> Ints:
        return find_centres(tied, count_distinct(tied, k), 2, seed)[1]

    parts, few = by_kmeans(count), min(count, REFERENCE_GROUPS)
    groups = _dense_regions(tied, few, rows // (4 * few)) if by_density else np.zeros(rows, int)
    if groups.max() < 1:
        groups = _large_clusters(1 + (parts if few == count else by_kmeans(few)))[1]
    gap = widest_gap(gap_scores(smooth, attach_loose(smooth, groups), seed)) if groups.max() > 0 else 0.0
    return gap, _within(smooth, parts)


def _dense_regions(points: Floats, count: int, size: int) -> Ints:
    """Groups at the widest radius that leaves `count` regions of `size` rows, or else as many as any radius does."""
    from ..kernels.merges import groups_after, sizeable_groups

    merges, size = refit_tree(points), max(size, MEMBERS_AT_LEAST)
    found = np.minimum(sizeable_groups(merges, size)[0], count)
    labels = by_falling_size(groups_after(merges, len(merges) - int(np.argmax(found[::-1]))))[0]
    return _large_clusters(np.where(labels <= found.max(), labels, 0))[1]


def _cross(table: Ints) -> bool:
    """Whether some region (row) and group (column) overlap with neither inside the other."""
    smaller = np.minimum(table.sum(1, keepdims=True), table.sum(0, keepdims=True))
    return bool((np.minimum(table, smaller - table) >= np.maximum(CROSSING_SHARE * smaller, MEMBERS_AT_LEAST)).any())


def _within(points: Floats, groups: Ints) -> float:
    centred = points - points.mean(0)
    sizes = np.maximum(np.bincount(groups), 1)
    between = sum((np.bincount(groups, column) ** 2 / sizes).sum() for column in centred.T)
    return float(1 - between / ((centred**2).sum() or 1.0))


def _large_clusters(labels: Ints) -> tuple[Ints, Ints]:
    """The clusters with enough rows to judge, and each row's position among them or -1."""
    sizes = np.bincount(labels)
    judged = 1 + np.flatnonzero(sizes[1:] >= MEMBERS_AT_LEAST)[:CLUSTERS_AT_MOST]
    positions = np.full(len(sizes), -1)
    positions[judged] = np.arange(len(judged))
    return judged, positions[labels]


def _without_repeats(points: Floats) -> Ints | slice:
    """Rows that agree in several finely measured columns are one observation, such as a week's prices on each receipt.

    Counted apart, they would make peaks beyond chance. A large heap of equal rows is a group, and stays.
    """
    first, kinds = identical_rows(points)
    kept = np.union1d(first, np.flatnonzero(np.bincount(kinds)[kinds] >= ISOLATED_ROWS))
    if len(kept) > (1 - REPEATED_SHARE) * len(points):
        return slice(None)
    values = 1 + np.count_nonzero(np.diff(np.sort(points, axis=0), axis=0), axis=0)
    return kept if np.log(values[values > SCALE_LEVELS]).sum() > 2 * np.log(len(points)) else slice(None)


def _isolated_rows(points: Floats, labels: Ints, sample: Ints, seed: int) -> Ints:
    """A few random rows of each cluster that the sample all but misses, if it stands alone in empty space.

    Adding rows of any other small cluster, such as the tail of a large one, would make a peak that is not there.
    """
    sizes = np.bincount(labels)[1 : CLUSTERS_AT_MOST + 1]
    drawn = np.bincount(labels[sample], minlength=len(sizes) + 1)[1 : len(sizes) + 1]
    added = [sample[:0]]
    for cluster in 1 + np.flatnonzero((drawn < ISOLATED_ROWS) & (sizes >= ISOLATED_ROWS)):
        members = np.flatnonzero(labels == cluster)
        squares = nearest_centres(points, points[members].mean(0, keepdims=True))[1]
        if np.count_nonzero(squares <= EMPTY_RADII**2 * squares[members].max()) == len(members):
            added.append(members[sample_rows(len(members), ISOLATED_ROWS, seed)])
    return np.concatenate(added)
