"""The matrix that the methods see, and how it came from the table."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Ints, Mask, Message, Notice, say
from ..base.distances import EUCLIDEAN, Distance
from ..space import Measured, Points
from ..table import Table
from .by_row import ROW_SCALINGS, RowStep
from .gaps import GapModel
from .totals import RowTotals


class SetAside(IntEnum):
    """Why a row is not analysed. Its wording is the catalogue entry `prepare.set_aside.<name>`."""

    no = 0
    total = 1
    filtered = 2
    by_hand = 3
    incomplete = 4
    infinite = 5
    zero_total = 6
    no_direction = 7


@dataclass(frozen=True, eq=False)
class Transform:
    """From a table's columns to the prepared matrix, an entry per matrix column; applies to new rows as well.

    value = (x or its logarithm, or `fill` where missing, minus `centre`) / `scale`,
    where x is the number in column `sources[j]`, or 1 and 0 for whether that column equals `levels[j]`.
    The logarithm is ln(1 + x / offset), or ln(x) where the offset is 0.
    With `row_totals`, the numbers of each row are first scaled to a common total.
    """

    sources: tuple[str, ...]
    levels: tuple[str | None, ...]
    logged: Mask
    log_offset: float
    fill: Floats | None  # None where incomplete rows are set aside
    centre: Floats
    scale: Floats
    row_totals: RowTotals | None = None
    by_row: "ByRow | None" = None  # where it is given, it makes the values, and the rest only describes their columns
    own_offsets: dict[str, float] = field(default_factory=dict)  # of logged columns that take another offset
    gap_model: GapModel | None = None  # its estimates take the place of `fill`, in the columns that it helps

    @property
    def by_column(self) -> "Transform":
        """What is done to the table's columns, before any step along the rows."""
        return self.by_row.columns if self.by_row else self

    def offset_of(self, name: str) -> float:
        return self.own_offsets.get(name, self.log_offset)

    def estimated_cells(self, table: Table, rows: Ints) -> int:
        """How many gaps in these rows are estimated, and do not take `fill`."""
        helped = self.gap_model.estimated if self.gap_model else []
        return sum(int(table.by_name[name].absent()[rows].sum()) for name in helped)

    @property
    def origin(self) -> Floats:
        """Added to the values, it gives numbers of the size at which they were stored and rounded."""
        return self.centre / self.scale

    @property
    def categories(self) -> list[str]:
        """The sources that are not numbers."""
        return list({name: None for name, level in zip(self.sources, self.levels, strict=True) if level is not None})


def unchanged(names: list[str]) -> Transform:
    width = len(names)
    return Transform(tuple(names), (None,) * width, np.zeros(width, bool), 0.0, None, np.zeros(width), np.ones(width))


@dataclass(frozen=True, eq=False)
class ByRow:
    columns: Transform  # comes first, and may hold columns that do not vary, since they count towards a row
    steps: tuple[RowStep, ...]
    kept: Mask  # the columns that vary after the steps

    def finish(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            for step in self.steps:
                values = step.apply(values)
        return values[:, self.kept]


@dataclass(frozen=True, eq=False)
class Prepared:
    values: Floats  # used rows by features, finite, column-major; at least two rows and no constant column
    features: tuple[str, ...]  # a category gives one feature per level, named "column=level"
    rows: Ints  # position in the table of each row of `values`
    set_aside: NDArray[np.uint8]  # a SetAside for each row of the table
    scaling: str  # "standard", "robust", "minmax" or "none"
    transform: Transform
    notices: tuple[Notice, ...] = ()
    no_sample: Message | None = None  # why the rows are not observations alike, which tests and data checks assume
    totals: Floats | None = None  # of each row, where `values` are the profiles of counts
    correlations: Floats | None = None  # where the table is their matrix; its rows then stand for the features
    sample_size: int | None = None  # behind those correlations, where it is given
    distance: Distance = EUCLIDEAN
    measured: Measured | None = None  # `values` under that distance, unless it is the Euclidean

    @property
    def observations(self) -> int | None:
        """The n of tests on the correlations; None where there is none."""
        return self.sample_size if self.no_sample else len(self.values)

    @property
    def of_shares(self) -> bool:
        """Whether rows are compared as wholes, of which every column is a part."""
        return self.totals is not None or self.scaling in ROW_SCALINGS or self.distance.of_amounts

    @property
    def points(self) -> Points:
        """The rows, for whatever measures between them."""
        return self.values if self.measured is None else self.measured


def exclusions(set_aside: Ints) -> list[Message]:
    counts = np.bincount(set_aside, minlength=len(SetAside))
    return [say(f"report.excluded.{why.name}", n=int(counts[why])) for why in SetAside if why and counts[why]]
