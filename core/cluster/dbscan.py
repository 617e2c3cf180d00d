"""DBSCAN. The sweep finds the clusters at every radius at once, so a cut only reads them off."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..base import Fix, Floats, Ints, Notice, Progress, parameter, say
from ..space import Points, density_tree
from .density import FEW_COLUMNS, MIN_SAMPLES, MIN_SAMPLES_AT_MOST, USE_KMEANS, density_method
from .method import NOISE, Clustering, ClusterOptions, by_falling_size, by_nearest_row

if TYPE_CHECKING:
    from ..space import DensityTree

SIZEABLE_SHARE = 0.03  # of the rows, for a cluster to count towards the suggestion
COVERED_SHARE = 0.85
LONG_STRETCH = 1.5  # the largest radius over the smallest, with the same sizeable clusters
SHORT_STRETCH = 1.05
NEARLY_ALL = 0.9
TRIED_RADII = 200
FURTHER_SHARE = 0.1
SECONDS_PER_ROW, SECONDS_PER_NEIGHBOUR = 1e-7, 1e-8


class DbscanOptions(ClusterOptions):
    method: Literal["dbscan"] = "dbscan"
    eps: float | None = parameter(None, 0, length=True)
    min_samples: int = parameter(MIN_SAMPLES, 1, MIN_SAMPLES_AT_MOST, place="more")
    dividing: bool = parameter(True, place="hidden")


@dataclass(frozen=True, eq=False)
class KDistances:
    distances: Floats  # rising; a row is core exactly when its distance is at most eps
    min_samples: int
    suggested: float
    tree: "DensityTree"


def sweep(points: Points, options: DbscanOptions, _seed: int, progress: Progress) -> KDistances:
    tree = density_tree(points, options.min_samples, progress)
    distances = np.sort(tree.distances[:, -1])
    # Where most rows are core at radius zero (repeated rows, or min_samples 1), the links show the scale instead.
    knee = _knee(distances) or _knee(tree.merges[:, 2]) or _below_first_link(tree.merges[:, 2])
    eps = _rounded_up(_within_steady_stretch(knee, tree.merges, options.min_samples))
    if options.dividing and points.shape[1] > FEW_COLUMNS:
        eps = _dividing_radius(eps, tree.merges, options.min_samples)
    return KDistances(distances, options.min_samples, eps, tree)


def _knee(rising: Floats) -> float:
    """The value farthest below the curve's chord. The top hundredth is left out: one outlier would set the chord."""
    upper = rising[len(rising) // 2 : len(rising) - len(rising) // 100]
    return float(upper[np.argmax(np.linspace(upper[0], upper[-1], len(upper)) - upper)])


def _below_first_link(heights: Floats) -> float:
    return float(heights[heights > 0][0] / 2) if heights.any() else 1.0


def _within_steady_stretch(eps: float, merges: Floats, min_samples: int) -> float:
    """Move `eps` into a range of radii over which the same several clusters hold most rows, if there is one.

    The knee alone often breaks a thin cluster in two, or bridges two near ones.
    """
    from ..kernels.merges import sizeable_groups

    rows, heights = len(merges) + 1, merges[:, 2]
    counts, covered = sizeable_groups(merges, max(2, min_samples, SIZEABLE_SHARE * rows))
    counts[covered < COVERED_SHARE * rows] = 0
    changes = np.flatnonzero(np.diff(counts, prepend=0))
    lows, highs = heights[changes[:-1]], heights[changes[1:]]
    usable = (counts[changes[:-1]] > 1) & (lows > 0)
    lows, stretches = lows[usable], highs[usable] / lows[usable]
    if stretches.max(initial=0) < SHORT_STRETCH:
        return eps
    finest = np.argmax(np.minimum(stretches, LONG_STRETCH))
    return float(np.clip(eps, *lows[finest] * stretches[finest] ** np.array([0.5, 0.75])))


def _dividing_radius(eps: float, merges: Floats, min_samples: int) -> float:
    """Where `eps` gives one sizeable cluster: the radius, if any, that puts the most rows in further ones.

    In many columns all distances are alike, so even real groups last for too short a stretch. In few, that is the mark
    of chance: evenly spread rows fall into large pieces just before they join.
    """
    from ..kernels.merges import sizeable_groups

    counts, covered = sizeable_groups(merges, max(2, min_samples, SIZEABLE_SHARE * (len(merges) + 1)))
    heights = merges[:, 2]
    radii = np.array([eps, *map(_rounded_up, np.quantile(heights, np.linspace(0, 1, TRIED_RADII)).tolist())])
    steps = np.maximum(np.searchsorted(heights, radii, "right") - 1, 0)
    further = np.where(counts > 1, covered - np.maximum.accumulate(merges[:, 3]), 0)[steps]
    return float(radii[further.argmax()]) if further.max() >= FURTHER_SHARE * len(merges) and not further[0] else eps


def _rounded_up(value: float) -> float:
    """To three digits. Up, because on gridded data many rows sit exactly at the knee."""
    from decimal import ROUND_CEILING, Context

    return float(Context(3, ROUND_CEILING).create_decimal(repr(value)))


def cut(_points: Points, curve: KDistances, options: DbscanOptions, _seed: int) -> Clustering:
    eps = curve.suggested if options.eps is None else options.eps
    labels, _ = by_falling_size(_groups(curve.tree, eps))
    return Clustering(labels, options.model_copy(update={"eps": eps}), notices=_warnings(labels, eps, curve.suggested))


def _groups(tree: "DensityTree", eps: float) -> Ints:
    """A border row within reach of several clusters joins the one whose core comes first, as in scikit-learn and R."""
    from ..kernels.merges import groups_after

    rows, core = len(tree.distances), tree.distances[:, -1] <= eps
    nodes = groups_after(tree.merges, int(np.searchsorted(tree.merges[:, 2], eps, "right")))
    first_row = np.full(2 * rows, rows, np.int32)
    np.minimum.at(first_row, nodes[core], np.flatnonzero(core).astype(np.int32))
    groups = first_row[nodes]
    # A row that is not core has fewer than min_samples rows in reach, so its list holds them all.
    groups[~core] = np.where(tree.distances[~core] <= eps, groups[tree.neighbours[~core]], rows).min(1)
    return np.where(groups < rows, groups, -1)


def _warnings(labels: Ints, eps: float, suggested: float) -> tuple[Notice, ...]:
    if labels.max() == NOISE:
        message = say("dbscan.only_noise", eps=eps)
    elif labels.max() == 1 and labels.mean() >= NEARLY_ALL:
        message = say("dbscan.one_cluster", eps=eps, share=float(labels.mean()))
    else:
        return ()
    fix = USE_KMEANS if eps == suggested else Fix(say("dbscan.use_suggested", eps=suggested), {"cluster.eps": None})
    return (Notice(message, "cluster.eps", [fix], warning=True),)


SCRIPT = """\
from sklearn.cluster import DBSCAN
{# scikit-learn refuses a radius of zero. #}
labels = DBSCAN({{ options.eps or 1e-300 }}, min_samples={{ options.min_samples }}, {{ "metric=METRIC" if metric else 'algorithm="kd_tree"' }}).fit_predict(points)
"""  # noqa: E501

METHOD = density_method(
    options=DbscanOptions,
    tuned="eps",
    sweep=sweep,
    cut=cut,
    cut_seconds=lambda points, options: len(points) * (SECONDS_PER_ROW + options.min_samples * SECONDS_PER_NEIGHBOUR),
    script=SCRIPT,
    assignment=by_nearest_row(lambda _points, options, _rows: options.eps),
    side_chart="k_distances",
    charts=("profile", "cluster_images", "k_distances", "silhouettes"),
)
