"""What kind of table this is. A method says which kinds it suits; to know another, add a test to `KINDS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import Floats, sample_rows
from ..table import AGE, Column, Table
from .distance_matrix import distance_matrix

ROWS_LOOKED_AT, COLUMNS_LOOKED_AT = 500, 200
MOST_STEPS = 10  # of a rating scale, as from 0 to 10
FEWEST_ITEMS, ROWS_AN_ITEM = 6, 3
FEW_COLUMNS, MANY_COLUMNS = 8, 20
SPARSE_COLUMNS, SPARSE_ZEROS, SPARSE_ONES = 50, 1 / 3, 0.1
SPARSE_MARKS = 0.1  # of the cells, in a table of ones and zeros
OTHER_UNITS = 100  # a few columns whose means are this many times apart do not count the same thing
FEW_GROUPINGS = 3
ROUNDING = 0.011  # between the two halves of a matrix that was printed with two decimals


@dataclass(frozen=True)
class Candidate:
    """A table, with the columns that a method for numbers would analyse and the categories that are on offer."""

    table: Table
    features: Sequence[Column]
    categories: Sequence[Column]

    @cached_property
    def numbers(self) -> Floats:
        """A sample of the complete rows; empty unless every feature is a number."""
        if not self.features or any(column.numbers is None for column in self.features):
            return np.empty((0, 0))
        rows = np.setdiff1d(sample_rows(self.table.row_count, ROWS_LOOKED_AT, 0), self.table.total_rows)
        columns = (self.features[j].numbers for j in sample_rows(len(self.features), COLUMNS_LOOKED_AT, 0))
        block = np.column_stack([numbers[rows] for numbers in columns if numbers is not None])
        return block[np.isfinite(block).all(axis=1)]


def square_columns(table: Table) -> list[Column]:
    """The number columns, where there is one for each row."""
    is_square = table.number_count == table.row_count > 1
    return [column for column in table.columns if column.numbers is not None] if is_square else []


def matrix_columns(table: Table, diagonal: float) -> list[Column]:
    """The number columns, where they make a square with this value down its diagonal."""
    columns = square_columns(table)
    on_diagonal = (column.numbers[j] for j, column in enumerate(columns) if column.numbers is not None)
    return columns if all(abs(value - diagonal) < 1e-6 for value in on_diagonal) else []


def correlation_cells(table: Table) -> Floats | None:
    """The cells, where they look like correlations: square, with ones down the diagonal and nothing larger."""
    if not (numbers := [column.numbers for column in matrix_columns(table, 1) if column.numbers is not None]):
        return None
    cells = np.column_stack(numbers)
    sizes = np.abs(cells[~np.isnan(cells)])
    has_fractions = ((sizes > 0) & (sizes < 1 - 1e-6)).any()  # ones and zeros alone are indicators, or a network
    return cells if sizes.max() < 1 + 1e-6 and has_fractions else None


def like_ratings(numbers: Floats) -> bool:
    """Steps on one short scale, which most of the columns use from near its bottom to near its top."""
    if not numbers.size or not 0 < (span := np.ptp(numbers)) <= MOST_STEPS + 1e-6:
        return False
    in_steps = np.abs(2 * numbers - np.round(2 * numbers)).max() < 1e-6  # a filled gap can be half a step
    return bool(in_steps and np.median(np.ptp(numbers, axis=0)) >= 0.7 * span)


def _are_tallied(found: Candidate) -> bool:
    """Blanks stand for zeros throughout."""
    return all(found.table.reading.blanks.get(column.name) == "zero" for column in found.features)


def _are_ratings(found: Candidate) -> bool:
    items = len(found.features)
    enough = items >= FEWEST_ITEMS and found.table.row_count >= ROWS_AN_ITEM * items
    cells = found.numbers
    if np.count_nonzero(whole := (cells % 1 == 0).all(axis=1)) > 0.8 * len(cells):
        cells = cells[whole]  # the others had their gaps filled with estimates
    return bool(
        enough and not _are_tallied(found) and like_ratings(cells) and np.ptp(cells) >= 2 and np.mean(cells == 0) < 0.5
    )


def _crosses_like_with_like(found: Candidate) -> bool:
    """Its rows are named as its columns are, as in a table of fathers' and sons' occupations."""
    table = found.table
    if table.row_count > 2 * len(found.features) or table.columns[0].role != "label":
        return False
    return bool(np.mean([name in table.by_name for name in table.columns[0].texts(np.arange(table.row_count))]) > 0.8)


def _are_counts(found: Candidate) -> bool:
    cells = found.numbers
    if min(cells.shape) < 3 or cells.min() < 0 or cells.max() > 1e15 or (cells != cells.round()).any():
        return False
    if _are_tallied(found) or _crosses_like_with_like(found):
        return True
    if len(found.categories) > max(FEW_GROUPINGS, len(found.features)):  # as of customers, with what they hold
        return False
    if len(found.features) < MANY_COLUMNS and any(AGE.fullmatch(one.name) for one in found.features):
        return False
    # Ratings, marks and pixels are whole too, but their columns share a ceiling.
    if np.count_nonzero(cells.max(axis=0) == cells.max()) > max(1, cells.shape[1] / 5):
        return False
    # A count that is often 1 is sometimes 2, and one that is often 3 is sometimes 4, unlike a yes or a code.
    highs = cells.max(axis=0)
    if cells.shape[1] <= FEW_COLUMNS and np.mean(highs == 1) > 0.25 and len(cells) > 2 * MANY_COLUMNS:
        return False  # the zeros are those of a few flags
    often = np.sum(cells == highs, axis=0) > np.maximum(5, len(cells) / np.where(highs == 1, 10, 50))
    if np.mean(often & (highs > 0) & (highs <= MOST_STEPS)) > 0.5:
        return False
    # Species, genes and words: mostly absent, or many columns of which some are common and others rare.
    rare, common = np.quantile(cells.mean(axis=0), [0.1, 0.9])
    if np.mean(cells == 0) > 0.4 or (cells.shape[1] >= MANY_COLUMNS and common > 10 * rare):
        return True
    # In a cross-table the rows differ in size, and a larger row has more in nearly every column.
    totals = cells.sum(axis=1, keepdims=True)
    own, rest = (part - part.mean(axis=0) for part in (cells, totals - cells))
    rising = np.sum(own * rest, axis=0) > 0.3 * np.linalg.norm(own, axis=0) * np.linalg.norm(rest, axis=0)
    low, high = np.quantile(totals, [0.1, 0.9])
    return bool(high > 2.5 * low and rising.mean() >= 0.6 and common < OTHER_UNITS * rare)


def are_sparse_counts(table: Table, features: Sequence[Column]) -> bool:
    """Many columns of words, species or the like: often absent, and when present often just once, unlike pixels."""
    if len(features) < SPARSE_COLUMNS:
        return False
    cells = (found := Candidate(table, features, ())).numbers
    if cells.size and np.isin(cells, (0, 1)).all() and cells.mean() < SPARSE_MARKS:
        return True  # short texts, in which no word comes twice
    if not _are_counts(found):
        return False
    if np.mean(cells.max(axis=0) <= 1) > 0.8 and np.median(cells, axis=0).max() > MOST_STEPS:
        return False  # indicators beside an amount, such as income, which would be all of each row's total
    return bool(np.mean(cells == 0) > SPARSE_ZEROS and np.sum(cells == 1) > SPARSE_ONES * np.count_nonzero(cells))


def _are_categories(found: Candidate) -> bool:
    return all(column.numbers is None for column in found.features) and len(found.features or found.categories) > 1


def _are_mixed(found: Candidate) -> bool:
    """Among the features; or with more categories on offer than the few that tell a table's groups."""
    many = len(found.categories) > max(min(FEW_GROUPINGS, len(found.features)), len(found.features) / 3, 1)
    return len({column.numbers is None for column in (*found.features, *(found.categories if many else ()))}) == 2


def _has_a_lone_number(found: Candidate) -> bool:
    """Among many categories. Its PCA would be just that column, or those two, drawn as they are."""
    if (
        len(found.features) > FEW_COLUMNS
        or len(found.categories) <= FEW_GROUPINGS
        or not found.table.reading.todays_rules
    ):
        return False
    numbers = sum(column.absent().mean() <= 0.5 for column in found.features)  # emptier ones are left out
    if numbers not in (1, 2) or len(found.categories) <= numbers * FEW_GROUPINGS:
        return False
    return [column for column in found.table.columns if column.role == "feature"] == list(found.features)


@dataclass(frozen=True)
class Kind:
    test: Callable[[Candidate], bool]
    decides: bool = False  # its method is used, and not only marked, where the recipe names none


# The first that fits is the table's.
KINDS = {
    "distances": Kind(lambda found: distance_matrix(found.table) is not None, decides=True),
    "correlations": Kind(lambda found: correlation_cells(found.table) is not None, decides=True),
    "categories": Kind(_are_categories, decides=True),
    "lone_number": Kind(_has_a_lone_number, decides=True),
    "ratings": Kind(_are_ratings),
    "counts": Kind(_are_counts),
    "mixed": Kind(_are_mixed),
}
