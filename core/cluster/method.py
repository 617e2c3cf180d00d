"""What a clustering method declares, and what it returns.

A method works in two phases, so that its main parameter can be retuned quickly: a sweep over all its
values at once (the elbow, the k-distances, the tree), and a cut that applies it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..base import Floats, Ints, Mask, Message, Notice, Progress, say
from ..base.distances import EUCLIDEAN_ONLY, Distance
from ..base.options import MethodOptions
from ..space import Points, nearest_neighbours

NOISE = 0
RESAMPLED_SHARE = 2 / 3  # of the rows, in each refit


class ClusterOptions(MethodOptions):
    method: str = "none"
    on: Literal["features", "components"] = "features"


@dataclass(frozen=True, eq=False)
class Trial:
    """One of the clusterings that Auto compared."""

    options: ClusterOptions  # the ordinary settings that give it
    labels: Ints  # of the compared rows
    reason: Message  # why it would be chosen

    @property
    def count(self) -> int:
        return int(self.labels.max())

    @property
    def title(self) -> Message:
        return say(f"{self.options.method}.title")


@dataclass(frozen=True, eq=False)
class Choice:
    sentence: Message
    segments: bool  # no groups were found, so the clusters are only a useful division
    tested: bool  # there were enough rows to look for groups
    rows: Ints  # that were compared
    runners_up: tuple[Trial, ...]


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Ints  # for each prepared row: its cluster, numbered from 1 by falling size, or NOISE
    options: ClusterOptions  # with every suggested value filled in
    centres: Floats | None = None  # by cluster, where a row belongs to the nearest centre
    inertia: float | None = None
    notices: tuple[Notice, ...] = ()
    sampled: bool = False  # a sample or a summary stood in for the rows in part of the work
    certainty: Floats | None = None  # for each row, the probability that it belongs to its cluster
    rare: Mask | None = None  # the columns of rare levels, where the method leaves them out
    used: Mapping[str, Any] = field(default_factory=dict)  # options that so few rows have cut down
    model: Any = None  # whatever else the method needs for new rows and the script
    choice: Choice | None = None  # where the method was chosen for the user

    @property
    def word(self) -> str:
        """What one of them is called, as the end of a catalogue key."""
        return "segment" if self.choice and self.choice.segments else "cluster"

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)[1:]

    @property
    def noise(self) -> int:
        return len(self.labels) - int(self.sizes.sum())


def by_falling_size(groups: Ints) -> tuple[Ints, Ints]:
    """Number groups from 1 by falling size, ties by first row; negative ones are noise. Also their old numbers."""
    sizes = np.bincount(groups[groups >= 0])
    first_row = np.full(len(sizes) + 1, len(groups))
    first_row[np.maximum(groups[::-1], -1)] = np.arange(len(groups))[::-1]
    order = np.lexsort((first_row[:-1], -sizes))[: np.count_nonzero(sizes)]
    numbers = np.full(len(sizes) + 1, NOISE, np.int32)
    numbers[order] = np.arange(1, len(order) + 1)
    return numbers[np.maximum(groups, -1)], order


@dataclass(frozen=True)
class Assignment:
    """How new rows get their clusters."""

    labels: Callable[[Points, Clustering, Floats], Ints]  # the clustered points, their clustering, the new points
    words: str  # the key of the sentence that says so
    exact: bool = False  # by the method's own rule, with no search among the clustered rows
    certainty: Callable[[Clustering, Floats], Floats] | None = None  # of the new points


def by_nearest_row(reach: Callable[[Points, Any, Ints], Floats | float] = lambda *_: np.inf) -> Assignment:
    """A new row is noise beyond the `reach` of its nearest row, which is given the points, options and those rows."""

    def labels(points: Points, found: Clustering, new: Floats) -> Ints:
        neighbours, distances = nearest_neighbours(points, 1, new)
        nearest = neighbours[:, 0]
        return np.where(distances[:, 0] <= reach(points, found.options, nearest), found.labels[nearest], NOISE)

    return Assignment(labels, "new_rows.by_nearest_row")


@dataclass(frozen=True, kw_only=True)
class Clusterer:
    """Its title and help are the catalogue entries `<method>.title` and `<method>.help`."""

    options: type[ClusterOptions]
    tuned: str  # the parameter that the sweep does not depend on
    sweep: Callable[[Points, Any, int, Progress], Any]  # points, options, seed, progress
    cut: Callable[[Points, Any, Any, int], Clustering]  # points, sweep, options, seed
    # In place of the cut, for a method that picks among others. After the points it is given the features,
    # and how many gaps were filled in each row; and last, in a panel, which thing each row is of.
    choose: Callable[..., Clustering] | None = None
    # Its sweep with a suggestion of no more than so many clusters, for the methods that are told their number.
    suggesting_at_most: Callable[[Any, int], Any] = lambda found, _: found
    # The options that find as many clusters in other rows, where the resolved ones would not.
    as_named: Callable[[Clustering], ClusterOptions] | None = None
    check: Callable[[Points, Any], object] = lambda *_: None  # raises UserError where no sweep can be made
    sweep_seconds: Callable[[Points, Any], float]  # rough forecasts, which never refuse; slow work runs as a job
    cut_seconds: Callable[[Points, Any], float]
    script: str  # Jinja for the lines that turn `points` into `labels`: see export/script.py
    # For the verdict, on other rows. Points, resolved options and a seed give labels or, for a density method, whose
    # radius would not carry over, the linkage matrix of its clusters at every radius.
    refit: Callable[[Points, Any, int], Any]
    distances: tuple[Distance, ...] = EUCLIDEAN_ONLY  # that it honours. Only Euclidean points are plain arrays
    by_density: bool = False
    assignment: Assignment = by_nearest_row()  # noqa: RUF009
    side_chart: str = "silhouettes"  # beside the map
    charts: tuple[str, ...] = ("profile", "cluster_images", "silhouettes")  # on the Clusters tab
    summary: Callable[[Any], dict[str, Any]] = lambda _: {}  # what its sweep adds to summary.json
