"""What a reduction method declares, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..base import Floats, Message, Notice, Progress
from ..base.distances import EUCLIDEAN_ONLY, Distance
from ..base.messages import catalogue
from ..base.options import MethodOptions, parameter
from ..prepare.prepared import Prepared


class ReduceOptions(MethodOptions):
    components: int | None = None

    @property
    def rotated(self) -> bool:
        """The kept components are turned among themselves, so each depends on how many are kept."""
        return False

    @property
    def numbers_suffice(self) -> bool:
        """With these options, even for a method that otherwise `needs_categories`."""
        return False

    @property
    def with_categories(self) -> bool:
        """They are features by default, though the method could do without."""
        return False

    @property
    def without_charts(self) -> tuple[str, ...]:
        """Those of the method's charts that have nothing to show with these options."""
        return ()


class CategoryOptions(ReduceOptions):
    """Of a method that takes categories, but does not need them."""

    categories: bool = parameter(False, place="hidden")  # set on coming from a method that analysed them

    @property
    def with_categories(self) -> bool:
        return self.categories


@dataclass(frozen=True, eq=False)
class Shepard:
    """Some pairs of rows."""

    given: Floats  # their distance in the data
    drawn: Floats  # and on the map
    rising: Floats | None  # the monotone fit of the one to the other, where only the order was to be kept


@dataclass(frozen=True, eq=False)
class Embedding:
    scores: Floats  # prepared rows by kept components
    options: ReduceOptions  # with every suggested value filled in; fitting with these gives this result
    weights: Floats | None = None  # kept components by features: unit eigenvectors, or NMF's parts
    loadings: Floats | None = None  # kept components by features: their correlations, or if oblique the pattern
    variances: Floats | None = None  # the whole scree, on the n-1 divisor, unless `scree_follows`
    scree_follows: bool = False  # `variances` are those of the kept components alone; the stage `scree` has all
    shares: Floats | None = None  # of the total variance, held by each kept component
    project: Callable[[Floats], Floats] | None = None  # exact scores of new rows, else placed by neighbours; pickles
    notices: tuple[Notice, ...] = ()
    flipped: tuple[int, ...] = ()  # positions of the components that the user's marks have reversed
    scaling: str | None = None  # where the method scales the numbers its own way: a key of `report.scaling`
    as_fitted: Callable[[Prepared], Prepared] | None = None  # the data so scaled, for the checks on `variances`
    begun: bool = True  # False for a draft that is only the starting layout, and not worth keeping
    signed_axes: bool = False  # an axis's sign is arbitrary, so it can be flipped, and columns are drawn as arrows
    uncorrelated: bool = False  # the scores are, so each one's share of a column's variance can be told apart
    available: int = 0  # the components that the data has, where choosing one as an axis may keep it
    factor_correlations: Floats | None = None  # between the kept components, where `loadings` are a pattern
    communalities: Floats | None = None  # by feature, where the model sets unique variance apart
    column_points: Floats | None = None  # kept components by features, where these share the rows' map
    row_masses: Floats | None = None  # they sum to 1; where rows are read by their contributions to the inertia
    column_rows: tuple[int, ...] = ()  # the table's row numbers, where those rows stand for the features
    findings: tuple[Message, ...] = ()  # the method's own tests and measures of fit
    chi_squared: dict[str, float] | None = None  # the numbers of its test of independence
    stress: float | None = None  # Kruskal's stress-1, where the fit minimises it
    shepard: Shepard | None = None
    of_points: bool = False  # `loadings` are only the points' places: they name and flip an axis, and are not shown
    of_distances: bool = False  # `variances` are not the columns' own, so shuffling those says nothing about them

    @property
    def structure(self) -> Floats | None:
        """Kept components by features: their correlations."""
        if self.factor_correlations is None or self.loadings is None:
            return self.loadings
        return self.factor_correlations @ self.loadings

    @property
    def oblique(self) -> bool:
        """The components correlate, so neither their shares nor their squared loadings add up."""
        return self.factor_correlations is not None and bool(np.triu(self.factor_correlations, 1).any())

    def reversed(self, positions: tuple[int, ...]) -> "Embedding":
        signs = np.ones(self.scores.shape[1])
        signs[list(positions)] = -1

        def by_component(values: Floats | None, by: Floats = signs[:, None]) -> Floats | None:
            return None if values is None else values * by

        return replace(
            self,
            scores=self.scores * signs,
            weights=by_component(self.weights),
            loadings=by_component(self.loadings),
            column_points=by_component(self.column_points),
            factor_correlations=by_component(self.factor_correlations, np.outer(signs, signs)),
            project=self.project and partial(_signed, self.project, signs),
            flipped=positions,
        )

    @property
    def extensible_to(self) -> int:
        """How many components could be kept without changing those that are."""
        return max(self.scores.shape[1], 0 if self.options.rotated else self.available)


def _signed(project: Callable[[Floats], Floats], signs: Floats, values: Floats) -> Floats:
    return project(values) * signs


@dataclass(frozen=True, kw_only=True)
class Reducer:
    """Its title and help are the catalogue entries `<method>.title` and `<method>.help`."""

    options: type[ReduceOptions]
    prefix: str  # of component names: "PC" gives PC1, PC2
    rotated_prefix: str = "RC"  # rotated components are no longer principal ones; the name is that of R's psych
    fit: Callable[[Prepared, Any, int, Progress], Embedding]  # data, options, seed, progress
    check: Callable[[Prepared, Any], object]  # raises UserError where these options cannot be fitted to this data
    seconds: Callable[[Prepared, Any], float]  # a rough forecast, which never refuses; slow fits run as jobs
    script: str  # Jinja for the lines that turn `values` into `scores`: see export/script.py
    wording: tuple[str, ...] = ()  # tables of wording.toml, which reword what is said of components and variance
    side_charts: tuple[str, ...] = ("faithfulness",)  # beside the map; the first stays when the rows are clustered
    charts: tuple[str, ...] = ()  # on the Components tab
    needs_correlations: bool = False  # so the page and the report say whether the data has enough (KMO, Bartlett)
    suits: tuple[str, ...] = ()  # the kinds of table (prepare/kinds.py) for which the page marks it
    builds_scales: bool = False  # each component's features are items, with an alpha and a scale score
    takes_counts: bool = False  # and gets the rows' profiles, whatever the scaling
    takes_correlations: bool = False  # a table that is their matrix: see correlations.py
    distances: tuple[Distance, ...] = EUCLIDEAN_ONLY  # that it honours; the others are refused for it
    takes_numbers: bool = True
    takes_categories: bool = False
    needs_categories: bool = False  # categories are features by default, and there must be one
    keeps_distances: bool = True  # False where clustering the map would be misleading

    def worded(self, message: Message) -> Message:
        """In this method's terms, where it has its own."""
        keys = (f"wording.{terms}.{message.key}" for terms in self.wording)
        return next((replace(message, key=key) for key in keys if key in catalogue("en")), message)
