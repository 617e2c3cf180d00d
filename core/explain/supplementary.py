"""Supplementary columns: laid on a finished fit, which they explain and never move."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..analysis import Analysis, Stage, stage
from ..base import Fix, Floats, Ints, Message, Notice, Progress, say
from ..choose.roles import column_roles, feature_edits
from ..pipeline import embedding, fitted, prepared, reducer, table
from ..table import Column, Role
from . import envfit

MOST_CENTRES = 1_000  # that are listed; every level counts toward the strength
MOST_CODES = 20  # a group column with more distinct numbers is a number, as it is for the map's colours
FEWEST_ROWS = 3


@dataclass(frozen=True, eq=False)
class Trend:
    """A column of numbers against every kept component."""

    name: str
    rows: int
    products: Floats  # each component's covariance with the standardised column
    covariance: Floats  # of the components, over the rows that have a value

    @property
    def correlations(self) -> Floats:
        return _ratio(self.products, np.sqrt(np.diag(self.covariance)))

    def _slopes(self, axes: list[int]) -> Floats:
        return envfit.inverse(self.covariance[np.ix_(axes, axes)]) @ self.products[axes]

    def direction(self, axes: list[int]) -> Floats:
        """In which the column rises fastest, of length 1."""
        slopes = self._slopes(axes)
        return _ratio(slopes, np.linalg.norm(slopes))

    def strength(self, axes: list[int]) -> float:
        return float(np.clip(self._slopes(axes) @ self.products[axes], 0, 1))

    def signed(self, signs: Floats) -> "Trend":
        return replace(self, products=self.products * signs, covariance=self.covariance * np.outer(signs, signs))


@dataclass(frozen=True, eq=False)
class Groups:
    """A category against every kept component. Its largest levels are listed, in their own order."""

    name: str
    rows: int
    level_count: int
    levels: list[str]
    codes: Ints  # of those, among the column's levels
    sizes: Ints
    centres: Floats  # levels by components
    between: Floats  # each component's variance between the groups
    total: Floats

    @property
    def eta_squared(self) -> Floats:
        return _ratio(self.between, self.total)

    @property
    def by_chance(self) -> float:
        """The strength that so many groups have on average when they mean nothing."""
        return (self.level_count - 1) / (self.rows - 1)

    def strength(self, axes: list[int]) -> float:
        return float(_ratio(self.between[axes].sum(), self.total[axes].sum()))

    def signed(self, signs: Floats) -> "Groups":
        return replace(self, centres=self.centres * signs)


@dataclass(frozen=True)
class Supplements:
    columns: tuple[Trend | Groups, ...] = ()
    refused: tuple[Message, ...] = ()  # why each of the others has no place on this map

    @property
    def trends(self) -> list[Trend]:
        return [one for one in self.columns if isinstance(one, Trend)]

    @property
    def groups(self) -> list[Groups]:
        return [one for one in self.columns if isinstance(one, Groups)]


def _ratio(part: Any, whole: Any) -> Floats:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)


def largest(sizes: Ints, at_most: int) -> Ints:
    """Their positions, rising."""
    return np.sort(np.argsort(-sizes, kind="stable")[:at_most])


def chosen_columns(analysis: Analysis) -> dict[str, bool]:
    """Those that the table has, and for each whether it is a category."""
    if not analysis.recipe.supplementary:
        return {}
    read = analysis[table]
    roles = column_roles(read, analysis.recipe)
    names = analysis.recipe.applied_to(read).supplementary
    return {name: is_categorical(read.by_name[name], roles[name]) for name in names}


def is_categorical(column: Column, role: Role) -> bool:
    """A group's numbers are codes, whose mean says nothing."""
    return column.numbers is None or (role == "group" and len(column.levels[0]) <= MOST_CODES)


def _observed(analysis: Analysis, name: str, categorical: bool, axes: Any) -> tuple[Floats, Floats, np.ndarray]:
    """The scores (components by rows), weights and values of the analysed rows that have a value."""
    column, fit = analysis[table].by_name[name], analysis[fitted]
    cells: Any = column.levels[1] if categorical else column.numbers
    values = cells[analysis[prepared].rows]
    known = values >= 0 if categorical else np.isfinite(values)
    weights = np.ones(np.count_nonzero(known)) if fit.row_masses is None else fit.row_masses[known]
    return fit.scores.T[axes].compress(known, axis=1), weights / weights.sum(), values[known]


def _closed_up(codes: Ints) -> Ints:
    """Renumbered without the levels that no row has."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _describe(analysis: Analysis, name: str, categorical: bool) -> Trend | Groups | Message:
    if not categorical and not reducer(analysis.recipe).keeps_distances:
        return say("supplementary.refused.no_directions", name=name)
    scores, weights, values = _observed(analysis, name, categorical, slice(None))
    if len(values) < FEWEST_ROWS:
        return say("supplementary.refused.few_rows", name=name, least=FEWEST_ROWS)
    if values.min() == values.max():
        return say("supplementary.refused.constant", name=name)
    deviations = envfit.centred(scores, weights)
    weighted = deviations * weights
    if not categorical:
        return Trend(name, len(values), weighted @ envfit.standardised(values, weights), weighted @ deviations.T)
    present, codes = np.flatnonzero(np.bincount(values)), _closed_up(values)
    if len(present) == len(values):
        return say("supplementary.refused.all_different", name=name)
    sizes, masses = np.bincount(codes), np.bincount(codes, weights)
    offsets, listed = envfit.group_sums(weighted, codes) / masses, largest(sizes, MOST_CENTRES)
    levels = analysis[table].by_name[name].levels[0]
    return Groups(
        name=name,
        rows=len(values),
        level_count=len(present),
        levels=[levels[code] for code in present[listed]],
        codes=present[listed],
        sizes=sizes[listed],
        centres=offsets.T[listed] + scores @ weights,
        between=offsets**2 @ masses,
        total=np.einsum("ij,ij->i", weighted, deviations),
    )


def _uses(analysis: Analysis) -> tuple[Any, ...]:
    return fitted, list(chosen_columns(analysis).items())


@stage(_uses, lambda a: a[fitted].scores.size * len(a.recipe.supplementary) * 3e-8)
def supplementary(analysis: Analysis, _: Progress) -> Supplements:
    if analysis[fitted].column_rows:
        return Supplements(refused=(say("supplementary.refused.no_rows"),))
    found = [_describe(analysis, *chosen) for chosen in chosen_columns(analysis).items()]
    columns = tuple(one for one in found if not isinstance(one, Message))
    return Supplements(columns, tuple(one for one in found if isinstance(one, Message)))


def supplements(analysis: Analysis) -> Supplements:
    """With the axes pointing as the user has them."""
    if not chosen_columns(analysis):
        return Supplements()
    found, fit = analysis[supplementary], analysis[embedding]
    signs = np.ones(fit.scores.shape[1])
    signs[list(fit.flipped)] = -1
    return replace(found, columns=tuple(one.signed(signs) for one in found.columns))


def first_axes(analysis: Analysis) -> list[int]:
    """For the exports that know of no view."""
    return list(range(min(2, analysis[fitted].scores.shape[1])))


def also_analysed(analysis: Analysis) -> list[str]:
    """These helped to make the map, so it would be circular to test them against it."""
    sources = set(analysis[prepared].transform.sources)
    return [one.name for one in supplements(analysis).columns if one.name in sources]


def supplementary_notices(analysis: Analysis) -> list[Notice]:
    notices = [Notice(reason, "supplementary") for reason in supplements(analysis).refused]
    if names := also_analysed(analysis):
        edits = feature_edits(analysis[table], analysis.recipe, names)
        fix = Fix(say("supplementary.leave_out", names=names), edits)
        notices.append(Notice(say("supplementary.analysed", names=names), "supplementary", [fix]))
    return notices


def _test(axes: list[int], analysis: Analysis, progress: Progress) -> dict[str, float]:
    kinds, circular, found = chosen_columns(analysis), also_analysed(analysis), {}
    names = [one.name for one in analysis[supplementary].columns if one.name not in circular]
    for done, name in enumerate(names):
        progress(done / len(names))
        scores, weights, values = _observed(analysis, name, kinds[name], axes)
        values = _closed_up(values) if kinds[name] else values
        found[name] = envfit.p_value(scores, weights, values, kinds[name], analysis.recipe.seed)
    return found


def _test_seconds(analysis: Analysis) -> float:
    return sum(
        envfit.permutation_count(one.rows) * (1e-5 + one.rows * (6e-9 if one.rows > envfit.SHUFFLED_UP_TO else 2e-8))
        for one in analysis[supplementary].columns
    )


@dataclass(frozen=True)
class _Tests(Stage[dict[str, float]]):
    """The axes on view are no part of the recipe, so each choice of them is a stage of its own."""

    axes: list[int]

    @property
    def name(self) -> str:
        return "_".join(["permutations", *(str(position + 1) for position in self.axes)])

    def __reduce__(self) -> tuple[Any, ...]:
        return p_values, (self.axes,)


def p_values(axes: Sequence[int]) -> Stage[dict[str, float]]:
    """By column, of its strength on these components."""
    axes = sorted(axes)
    return _Tests(partial(_test, axes), lambda _: (supplementary,), _test_seconds, lambda _: None, lambda _: None, axes)
