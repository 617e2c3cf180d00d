"""Is it real? Clusters are clear when gaps divide them that cluster-free data lacks, and they survive resampling."""

from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from ..base import Floats, Message, Notice, Progress, say
from ..cluster.method import Clusterer, Clustering
from ..cluster.reference import has_absences
from ..cluster.separation import (
    MEMBERS_AT_LEAST,
    ROWS_AT_LEAST,
    Separation,
    are_fragments,
    draw_sample,
    row_limit,
    separation,
)
from ..cluster.stability import STABLE, Redraw, stability
from ..space import Points, coordinates

Verdict = Literal["clear", "weak", "none"]

STABLE_SHARE = 2 / 3
SPLIT_OFF_SHARE = 1 / 3
JUDGED_SHARE = 2 / 3
FEW_STEPS, STEPPED_COLUMNS = 5, 200


@dataclass(frozen=True)
class Finding:
    holds: bool
    sentence: Message


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every number that the grade depends on."""

    separation: Separation
    judged_share: float  # of all rows, in the clusters that were judged
    split_off_share: float  # of those, in clusters that no gap divides from a larger one
    stable_share: float  # of those, in stable clusters
    touching: tuple[tuple[int, ...], ...]  # sets of clusters with no gap between them
    fragments: bool = False  # half the clusters or more are too small to be groups


@dataclass(frozen=True, eq=False)
class Structure:
    verdict: Verdict | None  # None where no test ran
    sentence: Message
    rows: int  # how many it was computed on
    sampled: bool
    notices: tuple[Notice, ...]  # to show under the sentence: the sample, and clusters that were not judged
    stability: tuple[float | None, ...]  # by cluster; None if not judged
    too_few_rows: bool = False  # why no test ran; else there were not two clusters
    findings: tuple[Finding, ...] = ()  # on separation and on stability; clear is both
    evidence: Evidence | None = None
    failed_retest: bool = False  # without a category's levels, or a panel's repeats

    @property
    def tested(self) -> bool:
        return self.verdict is not None

    @property
    def unstable(self) -> list[int]:
        return [number for number, overlap in enumerate(self.stability, 1) if overlap is not None and overlap < STABLE]

    @property
    def separated(self) -> bool:
        return bool(self.findings) and self.findings[0].holds


def remark(key: str, **values: int) -> Notice:
    """Japanese is polite on the page, and plain in a paper."""
    return Notice(say(f"structure.{key}", **values), for_the_record=say(f"structure.recorded.{key}", **values))


def structure(
    points: Points,
    clusterer: Clusterer,
    clustering: Clustering,
    seed: int,
    progress: Progress,
    features: Points | None = None,
    redraw: Redraw | None = None,
) -> Structure:
    """`points` were clustered. Where they are a map of `features`, gaps are sought in those: maps make their own."""
    features = points if features is None else features
    placed = coordinates(features)
    sample = draw_sample(placed, clustering.labels, seed)
    rows, judged, clusters = sample.rows, sample.judged, len(clustering.sizes)
    sampled = (drawn := len(rows) + sample.repeats) < len(points)
    notices = [remark("sampled", rows=drawn, total=len(points))] if sampled else []
    notices += [remark("copies", n=sample.repeats)] if sample.repeats else []
    if not sample.testable:
        reason = "few_rows" if len(rows) < ROWS_AT_LEAST else "small_clusters" if clusters > 1 else "no_split"
        sentence = say(f"structure.{reason}", rows=ROWS_AT_LEAST, members=MEMBERS_AT_LEAST)
        return Structure(None, sentence, len(rows), sampled, (), (None,) * clusters, reason != "no_split")
    if len(judged) < clusters:
        notices.append(remark("unjudged", n=clusters - len(judged)))
    if sparse := has_absences(placed):
        notices.append(remark("absences"))
    if features is not points:
        notices.append(remark("in_features"))

    resampled = (features if redraw else points)[rows]
    overlaps = stability(resampled, sample.groups, clusterer, clustering.options, seed, progress, redraw)
    apart = separation(placed[rows], sample.groups, seed)
    sizes, island = np.bincount(sample.groups + 1)[1:], apart.islands
    evidence = Evidence(
        apart,
        judged_share=float(sizes.sum() / len(rows)),
        split_off_share=float(sizes[island != np.arange(len(island))].sum() / sizes.sum()),
        stable_share=float(sizes[overlaps >= STABLE].sum() / sizes.sum()),
        touching=tuple(tuple(judged[island == first].tolist()) for first in np.flatnonzero(np.bincount(island) > 1)),
        fragments=are_fragments(clustering.labels),
    )
    findings = _separated(evidence), _stable(evidence, judged[overlaps < STABLE].tolist())
    if not findings[0].holds and not sparse and _has_steps(placed[rows]):
        notices.append(remark("steps"))
    verdict: Verdict = "clear" if all(one.holds for one in findings) else "weak" if apart.any_sign else "none"
    by_cluster = dict(zip(judged.tolist(), overlaps.tolist(), strict=True))
    return Structure(
        verdict,
        say(f"structure.{verdict}"),
        len(rows),
        sampled,
        tuple(notices),
        tuple(by_cluster.get(cluster) for cluster in range(1, clusters + 1)),
        findings=findings,
        evidence=evidence,
    )


def _has_steps(points: Floats) -> bool:
    ordered = np.sort(points[:, :STEPPED_COLUMNS], axis=0)
    return bool(np.isin(np.count_nonzero(np.diff(ordered, axis=0), axis=0), range(1, FEW_STEPS + 1)).any())


def _separated(evidence: Evidence) -> Finding:
    apart, groups = evidence.separation, len(set(evidence.separation.islands.tolist()))
    joined = max(evidence.touching, key=len, default=())
    if apart.misplaced:
        return Finding(False, say("structure.misplaced" if apart.density_follows else "structure.crossing"))
    if groups == 1:
        return Finding(False, say("structure.shallow" if apart.any_sign else "structure.no_gap"))
    if evidence.judged_share < JUDGED_SHARE:
        return Finding(False, say("structure.minority", share=evidence.judged_share))
    if evidence.fragments:
        return Finding(False, say("structure.fragments", members=MEMBERS_AT_LEAST))
    if evidence.split_off_share > SPLIT_OFF_SHARE:
        return Finding(False, say("structure.overcut", clusters=sorted(chain(*evidence.touching)), groups=groups))
    if joined:
        return Finding(True, say("structure.touching", clusters=joined, groups=groups))
    return Finding(True, say("structure.apart" if apart.gap > apart.clear_gap else "structure.overlapping"))


def _stable(evidence: Evidence, unstable: list[int]) -> Finding:
    # One large cluster comes back whatever happens to the others.
    clusters = len(evidence.separation.gaps)
    holds = evidence.stable_share >= STABLE_SHARE and clusters - len(unstable) >= max(clusters / 2, min(clusters, 2))
    if not unstable:
        return Finding(holds, say("structure.stable"))
    return Finding(holds, say("structure.mostly_stable" if holds else "structure.unstable", clusters=unstable))


def structure_seconds(features: Points) -> float:
    rows = min(len(features), row_limit(features))
    to_start, per_row, per_pair, per_cell = 0.02, 2e-4, 1e-7, 1e-7
    return to_start + rows * (per_row + rows * per_pair + features.shape[1] * per_cell)
