"""Rows that carry a distance other than the Euclidean. They can be counted and picked, but allow no arithmetic."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..base import Floats, Ints
from ..base.arrays import in_float32

PAIRS_AT_ONCE = 1_000_000
NO_TREE_HELPS = 30  # columns
LONG_AND_WIDE = 500  # rows and columns, beyond which matrix products beat the kernels
PAIRED_ROWS = 2_000
SHORT = 1e-3  # of two rows' squared lengths; above this, products give a squared distance to twelve digits
ROUGHLY_SHORT = 1e-2  # the same for five digits in float32
ROUNDING = 1e-13  # of two rows' squared lengths: what products can leave between equal rows


@dataclass(frozen=True, eq=False)
class Measured(ABC):
    values: Floats  # as prepared. Queries are further rows of the same form

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, values=self.values[rows])

    def __getstate__(self) -> dict[str, Any]:
        return {name: self.__dict__[name] for name in self.__dataclass_fields__}  # without what is cached

    @property
    def shape(self) -> tuple[int, int]:
        """For forecasts: the shape of Euclidean points that take as long to search."""
        return len(self), NO_TREE_HELPS + 4 * self.values.shape[1]

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def compared(self) -> Floats:
        """The values as the distance sees them: rows that are equal here are no distance apart."""
        return np.asfortranarray(self._cells(self.values))

    def _cells(self, values: Floats) -> Floats:
        return values

    @abstractmethod
    def distances(self, queries: Floats) -> Floats:
        """Queries by these rows, in a new array."""

    def blocks(self, queries: Floats, at_least: int = 8) -> Iterator[tuple[slice, Floats]]:
        """The same, for a few queries at a time."""
        step = max(at_least, PAIRS_AT_ONCE // len(self))
        for start in range(0, len(queries), step):
            part = slice(start, min(start + step, len(queries)))
            yield part, self.distances(queries[part])


class UnitRows(Measured):
    """One minus the cosine. It rises with the Euclidean distance, so the same fast searches serve."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.values.shape[1]

    @staticmethod
    def from_euclidean(distances: Floats) -> Floats:
        return distances * distances / 2

    def distances(self, queries: Floats) -> Floats:
        return self.from_euclidean(euclidean_distances(self.values, queries))


class WideRows(Measured):
    """Euclidean after all, but by matrix products, which in very many columns are several times as fast."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.values.shape[1]

    @cached_property
    def _centred(self) -> tuple[Floats | float, Floats, Floats]:
        """An origin, the rows from it, and their squared lengths. Far from their origin, products lose digits."""
        mean, squares = self.values.mean(axis=0), np.einsum("ij,ij->i", self.values, self.values)
        if mean @ mean < 0.9 * squares.mean():
            return 0.0, self.values, squares
        centred = self.values - mean
        return mean, centred, np.einsum("ij,ij->i", centred, centred)

    def distances(self, queries: Floats) -> Floats:
        origin, rows, lengths = self._centred
        queries = rows if queries is self.values else queries - origin  # a product with itself takes half as long
        sums = np.einsum("ij,ij->i", queries, queries)[:, None] + lengths
        squares = queries @ rows.T
        squares *= -2
        squares += sums
        squares[squares < ROUNDING * sums] = 0
        return np.sqrt(squares, out=squares)

    def blocks(self, queries: Floats, at_least: int = 200) -> Iterator[tuple[slice, Floats]]:
        return super().blocks(queries, at_least)


class RoughRows(WideRows):
    """The same to five digits, in float32 and so twice as fast. A query's one very near row is no distance away."""

    @cached_property
    def _single(self) -> tuple[float, np.ndarray]:
        """A power of two that brings the rows within range and leaves whole numbers exact, and the rows over it."""
        _, rows, lengths = self._centred
        unit = 2.0 ** np.frexp(np.sqrt(lengths.max()))[1]
        return unit, in_float32(rows, unit)

    def distances(self, queries: Floats) -> Floats:
        (origin, _, lengths), (unit, rows) = self._centred, self._single
        moved = queries - origin
        sums = np.einsum("ij,ij->i", moved, moved)[:, None] + lengths
        squares = np.multiply(in_float32(moved, unit) @ rows.T, -2 * unit**2, dtype=float)
        squares += sums
        squares[short := squares < ROUGHLY_SHORT * sums] = 0
        distances = np.sqrt(squares, out=squares)
        if (crowded := np.count_nonzero(short, axis=1) > 1).any():
            distances[crowded] = super().distances(queries[crowded])
        return distances


@dataclass(frozen=True, eq=False)
class Differences(Measured):
    """The sum of absolute differences: Manhattan, or with `weights` Gower."""

    weights: Floats | None = None

    def _cells(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def distances(self, queries: Floats) -> Floats:
        from ..kernels.pairs import absolute_differences

        return absolute_differences(self.compared, self._cells(queries))


@dataclass(frozen=True, eq=False)
class Amounts(Differences):
    """Bray-Curtis: the differences as a share of both rows' totals."""

    common: float = 0.0  # what every row holds in columns that do not vary, and so are not among the values

    @cached_property
    def _totals(self) -> Floats:
        return self.compared.sum(axis=1) + self.common

    def distances(self, queries: Floats) -> Floats:
        differences = super().distances(queries)
        for line, total in zip(differences, self._cells(queries).sum(axis=1) + self.common, strict=True):
            line /= self._wholes(self._totals + total, line)
        return differences

    def _wholes(self, totals: Floats, _differences: Floats) -> Floats:
        return totals


class Presences(Amounts):
    """Jaccard: of the columns that either row has, the share that only one has."""

    def _cells(self, values: Floats) -> Floats:
        return (values > 0).astype(float)

    def _wholes(self, totals: Floats, differences: Floats) -> Floats:
        return (totals + differences) / 2


@dataclass(frozen=True, eq=False)
class Given(Measured):
    """The values are distances already, from each row to those of the whole matrix."""

    places: Ints  # each row's own column

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, values=self.values[rows], places=self.places[rows])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), NO_TREE_HELPS

    def distances(self, queries: Floats) -> Floats:
        return queries.take(self.places, axis=1)


Points = Floats | Measured


def values_of(points: Points) -> Floats:
    return points.values if isinstance(points, Measured) else points


def is_long_and_wide(points: Points) -> bool:
    return min(values_of(points).shape) > LONG_AND_WIDE


def by_products(points: Points, roughly: bool = False) -> Points:
    """The same points, for measuring many pairs where the last digits do not matter."""
    if isinstance(points, Measured) or not is_long_and_wide(points):
        return points
    return RoughRows(points) if roughly else WideRows(points)


def paired(points: Points) -> Points:
    """A short table of very many columns as its distances, which one matrix product gives; any other as it is."""
    if isinstance(points, Measured) or not (len(points) <= PAIRED_ROWS and points.shape[1] > LONG_AND_WIDE):
        return points
    products = points @ points.T  # not centred, so that whole numbers keep their ties
    sums = products.diagonal()[:, None] + products.diagonal()
    squares = sums - 2 * products
    # Products leave few right digits in a distance that is short beside the rows' lengths.
    short = np.triu(squares < SHORT * sums, 1)
    if np.count_nonzero(short) > squares.size / 20:
        return points
    for row in np.flatnonzero(short.any(axis=1)):
        others = np.flatnonzero(short[row])
        squares[row, others] = squares[others, row] = ((points[others] - points[row]) ** 2).sum(axis=1)
    return Given(np.sqrt(squares, out=squares), np.arange(len(points)))


def measured_like(points: Points, values: Floats) -> Points:
    """Other values, such as the means of groups, under the same distance."""
    return replace(points, values=values) if isinstance(points, Measured) else values


def euclidean_distances(points: Floats, queries: Floats) -> Floats:
    from scipy.spatial.distance import cdist, pdist, squareform

    if queries is points and len(points) > 1:  # each pair once
        return squareform(pdist(np.ascontiguousarray(points)))
    return cdist(queries, points)


def distances_to(points: Points, queries: Points) -> Floats:
    """Queries by points."""
    if not isinstance(points, Measured):
        return euclidean_distances(points, values_of(queries))
    return points.distances(values_of(queries))
