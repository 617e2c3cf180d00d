"""k-means, with the elbow as its sweep."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..base import Floats, Ints, Mask, Progress, parameter, sample_rows
from ..base.distances import WITH_COORDINATES
from ..space import Points, count_distinct, find_centres, nearest_centres, values_of
from ..space.measured import is_long_and_wide, measured_like
from .count import (
    K_AT_MOST,
    ROWS_PER_SUGGESTED_CLUSTER,
    SUGGESTED_AT_MOST,
    USUAL_REACH,
    most_to_suggest,
    require_rows,
    sharpest_bend,
)
from .method import Assignment, Clusterer, Clustering, ClusterOptions, by_falling_size
from .rare import has_rare_cluster, rare_columns, without
from .sampling import frame
from .silhouette import Silhouettes, silhouettes, silhouettes_of_each, silhouettes_seconds

if TYPE_CHECKING:
    from ..kernels.lloyd import Fit, Sample

RESTARTS = 10
SWAPS = 10
JOINS = 4
SAMPLE_ROWS = 4_000  # above this the restarts run on a sample, and the best is refined on every row
SAMPLE_ROWS_PER_CLUSTER = 100
SILHOUETTE_ROWS, WIDE_SILHOUETTE_ROWS = 2_000, 1_000
SILHOUETTE_TIE, LEAST_PEAK = 0.01, 0.02
SHARP_BEND = 3
PROBES = (14, 20, 28, 40)  # values of k that are tried once, to see whether the search should go on
PROBED_ROWS, PROBED_AXES = 1_000, 50
SOME_STRUCTURE = 0.25  # a mean silhouette, after Kaufman and Rousseeuw
ROWS_PER_PROBED_CLUSTER = 8  # different ones
USUAL_ROUNDS = 12
SKETCH_SECONDS, SECONDS_PER_SKETCHED_CELL = 0.4, 8e-8
SECONDS_PER_COORDINATE, SECONDS_PER_CELL, SECONDS_PER_LABEL = 5e-11, 2e-9, 4e-8


class KmeansOptions(ClusterOptions):
    method: Literal["kmeans"] = "kmeans"
    k: int | None = parameter(None, 1, K_AT_MOST)
    shortcuts: bool = parameter(True, place="hidden")
    thorough: bool = parameter(True, place="hidden")  # in format 1, k was suggested from the first ten as they came


@dataclass(frozen=True, eq=False)
class Elbow:
    k: tuple[int, ...]
    inertia: tuple[float, ...]
    silhouette: tuple[float | None, ...]  # None for one cluster, and where every row is its own
    silhouette_rows: int
    suggested: int
    centres: tuple[Floats, ...]
    at_edge: bool = False  # the silhouette was still rising at the last k
    passed_over: int | None = None  # the k of the best silhouette, where a rare level makes one of its clusters


def sweep(given: Points, options: KmeansOptions, seed: int, progress: Progress) -> Elbow:
    from ..kernels.coreset import narrowed, weighted_sample
    from ..kernels.lloyd import Fit, refine_each
    from .wide import settled, sketched

    points = np.asfortranarray(values_of(given))
    # One more than is shown, to see whether the curve bends at the last.
    drawn = weighted_sample(points, SAMPLE_ROWS, count_distinct(points, USUAL_REACH + 1), seed)
    sketching = _sketches(points, options)
    sample, widen, left_out = sketched(drawn, seed) if sketching else (*narrowed(drawn), 0.0)
    narrowest = sample.points if len(sample.points) == len(points) else points
    probed = (drawn.points, sample.points) if sketching else (points, narrowest)
    shown = _reach(*probed, seed) if options.thorough else USUAL_REACH
    starts = _starts(sample, count_distinct((drawn if sketching else sample).points, shown + 1), seed, progress)
    placed = [widen(start.centres) for start in starts[:shown]]
    if sketching:
        fits: Iterable[Fit] = settled(points, placed)
        labelings = [fit.groups + 1 for fit in fits if _has_silhouette(fit.groups)]
        in_turn = silhouettes_of_each(given, labelings, seed, WIDE_SILHOUETTE_ROWS)
    else:
        further = (Fit(one, *_groups_and_inertia(points, one)) for one in placed[USUAL_REACH:])
        fits = chain(refine_each(points, placed[:USUAL_REACH]), further)

    centres, inertia, usable, marks = [], [], [], points[:, rare_columns(given)]
    measured: list[Silhouettes | None] = []
    for k, fit in enumerate(fits, 1):
        progress(0.5 + 0.5 * k / len(placed))
        centres.append(fit.centres)
        inertia.append(fit.inertia)
        usable.append(not (options.thorough and marks.size and has_rare_cluster(marks, fit.groups)))
        if not _has_silhouette(fit.groups):
            measured.append(None)
        elif sketching:
            measured.append(next(in_turn))
        else:
            measured.append(silhouettes(measured_like(given, narrowest), fit.groups + 1, seed, SILHOUETTE_ROWS))
    means = tuple(found.mean if found else None for found in measured)
    curve = np.array([start.inertia + left_out for start in starts])
    suggested, at_edge, passed_over = _suggest(curve, means, usable, len(points), options.thorough)
    measured_rows = max(len(found.rows) if found else 0 for found in measured)
    ks = tuple(range(1, len(placed) + 1))
    return Elbow(ks, tuple(inertia), means, measured_rows, suggested, tuple(centres), at_edge, passed_over)


def _sketches(points: Points, options: KmeansOptions) -> bool:
    return options.shortcuts and is_long_and_wide(points)


def _starts(sample: "Sample", reach: int, seed: int, progress: Progress) -> list["Fit"]:
    """The best fit found for each k up to `reach`."""
    from ..kernels.lloyd import best_start, improved, joined

    starts = [best_start(sample, 1, 1, seed)]
    # In two stretches, so that going further changes no fit of the first.
    for first, last, restarts in ((2, min(reach, USUAL_REACH + 1), RESTARTS), (USUAL_REACH + 2, reach, 2)):
        for k in range(first, last + 1):
            progress(0.5 * (k / reach) ** 2)
            starts.append(improved(sample, best_start(sample, k, restarts, seed), starts[-1].centres, SWAPS, seed))
        for k in range(last - 1, first - 1, -1):
            starts[k - 1] = joined(sample, starts[k - 1], starts[k], JOINS)
    return starts


def _has_silhouette(groups: Ints) -> bool:
    return bool(0 < groups.max() < len(groups) - 1)


def _groups_and_inertia(points: Floats, centres: Floats) -> tuple[Ints, float]:
    groups, squares = nearest_centres(points, centres)
    return groups, float(squares.sum())


def _reach(points: Floats, narrowest: Floats, seed: int) -> int:
    """How far to search: past the usual, where a quick fit with more clusters separates better than any with few.

    `narrowest` are the same rows at the same distances, in as few columns as are at hand.
    """
    rows = sample_rows(len(points), PROBED_ROWS, seed)
    sample = points[rows]
    marks = rare_columns(sample)
    marks = both if not (both := marks | _lattice_columns(sample)).all() else marks
    wide = np.count_nonzero(~marks) > 4 * PROBED_AXES
    sample = values_of(without(sample, marks)) if marks.any() else narrowest[rows]
    most = count_distinct(sample, PROBES[-1] * ROWS_PER_PROBED_CLUSTER) // ROWS_PER_PROBED_CLUSTER
    if most < PROBES[0]:
        return USUAL_REACH
    sample = frame(sample, PROBED_AXES, seed)(sample) if wide else sample

    def score(k: int) -> float:
        return silhouettes(sample, find_centres(sample, k, 1, seed)[1] + 1, seed, PROBED_ROWS // 2).mean

    scores = {k: score(k) for k in (USUAL_REACH, *PROBES) if k <= most}
    enough = max(scores.values()) - SILHOUETTE_TIE
    if max(scores.values()) < SOME_STRUCTURE or any(score(k) >= enough for k in (3, 2, 5, 7)):
        return USUAL_REACH
    return min(SUGGESTED_AT_MOST, next(k for k in scores if scores[k] >= enough) * 3 // 2)


def _lattice_columns(sample: Floats) -> Mask:
    """Those with two values, if they combine in few ways. Each way is then a clump, and more clusters always fit."""
    paired = ((sample == sample.min(axis=0)) | (sample == sample.max(axis=0))).all(axis=0)
    most = len(sample) // ROWS_PER_PROBED_CLUSTER
    return paired & (paired.any() and count_distinct(sample[:, paired], most + 1) <= most)


def _suggest(
    inertia: Floats, means: tuple[float | None, ...], usable: list[bool], rows: int, thorough: bool
) -> tuple[int, bool, int | None]:
    """A sharp elbow if there is one, and otherwise the fewest clusters that about reach the best silhouette.

    Also the elbow's `at_edge` and `passed_over`. The end of the search is arbitrary, so it is not itself suggested.
    """
    if exhausted := len(inertia) == len(means):  # nothing is left to gain past the number of different rows
        inertia = np.append(inertia, 0.0)
    # On a log scale, so that one far cluster does not hide the bend that the rest make.
    k, sharpness = sharpest_bend(-np.diff(np.log(np.maximum(inertia / (inertia[0] or 1.0), 1e-24))), rows)
    if sharpness >= SHARP_BEND and usable[k - 1]:
        return k, False, None
    shown = np.array([-np.inf if mean is None else mean for mean in means[: most_to_suggest(rows)]])
    if len(shown) > USUAL_REACH and shown[-1] > shown.max() - LEAST_PEAK:  # repeated values make ever more clumps
        shown = shown[:USUAL_REACH]
        exhausted = False
    best, scores = 1 + int(shown.argmax()), np.where(usable[: len(shown)], shown, -np.inf)
    at_edge = not exhausted and 1 + int(scores.argmax()) == len(scores) >= USUAL_REACH
    enough = min(scores.max() - SILHOUETTE_TIE, scores[:-1].max() if at_edge and thorough else np.inf)
    k = max(2, 1 + int(np.argmax(scores >= enough)))
    return k, at_edge, None if usable[best - 1] or best == k else best


def _suggesting_at_most(elbow: Elbow, most: int) -> Elbow:
    if elbow.suggested <= most:
        return elbow
    curve, rows = np.array(elbow.inertia[: most + 1]), most * ROWS_PER_SUGGESTED_CLUSTER
    suggested = _suggest(curve, elbow.silhouette[:most], [True] * most, rows, thorough=True)[0]
    return replace(elbow, suggested=suggested, at_edge=False, passed_over=None)


def cut(points: Points, elbow: Elbow, options: KmeansOptions, seed: int) -> Clustering:
    from ..kernels.coreset import weighted_sample
    from ..kernels.lloyd import best_start, improved, refine
    from .wide import settled, sketched

    points, k = np.asfortranarray(values_of(points)), options.k or elbow.suggested
    if k in elbow.k[:USUAL_REACH]:
        centres, inertia = elbow.centres[k - 1], elbow.inertia[k - 1]
        groups, _ = nearest_centres(points, centres)
    else:
        require_rows(points, k)
        sample = weighted_sample(points, _sample_rows(k), k, seed)
        smaller = elbow.centres[:USUAL_REACH][-1]
        if _sketches(points, options):
            sample, widen, _ = sketched(sample, seed)
            start = best_start(sample, k, RESTARTS, seed)
            fit = settled(points, [widen(improved(sample, start, start.centres[1:], SWAPS, seed).centres)])[0]
        else:
            fit = refine(points, improved(sample, best_start(sample, k, RESTARTS, seed), smaller, SWAPS, seed).centres)
        centres, inertia, groups = fit.centres, fit.inertia, fit.groups
    labels, order = by_falling_size(groups)
    sampled = len(points) > _sample_rows(k)
    return Clustering(labels, options.model_copy(update={"k": k}), centres[order], inertia, sampled=sampled)


def refit(points: Points, options: KmeansOptions, seed: int) -> Ints:
    """Without the sweep, which would fit every other k as well."""
    _, groups = find_centres(values_of(points), count_distinct(points, options.k or 1), RESTARTS, seed)
    return by_falling_size(groups)[0]


def _assign(_points: Points, found: Clustering, new: Floats) -> Ints:
    assert found.centres is not None
    return nearest_centres(new, found.centres)[0] + 1


def _sample_rows(k: int) -> int:
    return max(SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER * k)


def _fit_seconds(points: Points, k: int) -> float:
    rows, columns = points.shape
    row_rounds = (min(rows, _sample_rows(k)) * (RESTARTS + SWAPS) + rows) * USUAL_ROUNDS
    return row_rounds * (k + 2) * (columns + 4) * SECONDS_PER_COORDINATE


def sweep_seconds(points: Points, options: KmeansOptions) -> float:
    if _sketches(points, options):
        return SKETCH_SECONDS + values_of(points).size * SECONDS_PER_SKETCHED_CELL
    ks = range(2, USUAL_REACH + 1)
    return sum(_fit_seconds(points, k) + silhouettes_seconds(points, SILHOUETTE_ROWS) for k in ks)


def cut_seconds(points: Points, options: KmeansOptions) -> float:
    if options.k and options.k > USUAL_REACH:
        return 2 * _fit_seconds(points, options.k)
    return points.size * SECONDS_PER_CELL + len(points) * SECONDS_PER_LABEL


SCRIPT = """\
from sklearn.cluster import KMeans
kmeans = KMeans({{ options.k }}, n_init=30, random_state={{ recipe.seed }})
{% if centres %}
# {{ t("kmeans_centres") }}
{% if found.sampled %}
# {{ t("kmeans_large") }}
{% endif %}
CENTRES = {{ centres | py }}
if same_file:
    kmeans.set_params(init=CENTRES, n_init=1)
{% else %}
# {{ t("kmeans_differs") }}
{% endif %}
labels = kmeans.fit_predict(points)
"""

METHOD = Clusterer(
    options=KmeansOptions,
    tuned="k",
    sweep=sweep,
    cut=cut,
    suggesting_at_most=_suggesting_at_most,
    sweep_seconds=sweep_seconds,
    cut_seconds=cut_seconds,
    script=SCRIPT,
    refit=refit,
    distances=WITH_COORDINATES,
    assignment=Assignment(_assign, "new_rows.by_centre", exact=True),
    side_chart="elbow",
    charts=("profile", "cluster_images", "elbow", "silhouettes"),
    summary=lambda elbow: {
        "elbow": {"k": list(elbow.k), "inertia": list(map(float, elbow.inertia)), "suggested": elbow.suggested}
    },
)
