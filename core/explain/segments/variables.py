"""Columns as a reader of the file knows them: amounts in their unit, categories and ordered answers."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from ...base import Floats, Ints, Message
from ...base.messages import zero_if_centred
from ...table import Column

WELL_KNOWN = 0.75  # of a group's rows; below it, a figure says how many rows it is of


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    values: Floats  # over the analysed rows; NaN where blank
    levels: dict[float, str]  # what each value stands for, rising; empty for an amount
    ordered: bool
    unit: str = ""
    yes_no: bool = False  # its levels are 0 and 1, and no codes for two groups
    of_row: bool = False  # its values are percentages of the row's total
    ratio: Message | None = None  # as its column's
    years: bool = False

    @property
    def title(self) -> str | Message:
        return self.ratio or self.name

    def amount(self, number: str) -> str:
        number = number.replace(",", "") if self.years else number
        if self.unit and unicodedata.category(self.unit[-1]) == "Sc":  # a currency sign
            return self.unit + number
        return f"{number} {self.unit}" if self.unit[:1].isalpha() and self.unit.isascii() else number + self.unit


def variable(column: Column, rows: Ints, as_category: bool = False) -> Variable:
    """Numbers with only two values, such as 0 and 1, are a category too."""
    if column.numbers is None or (as_category and not column.coding):
        names, codes = column.levels
        return Variable(column.name, np.where(codes < 0, np.nan, codes)[rows], dict(enumerate(names)), False)
    values = column.numbers[rows]
    if column.original and column.original.numbers is not None:  # "high" must be what the file calls high
        written = column.original.numbers[rows]
        values = np.where(np.isnan(values) | np.isnan(written), values, written)
    values = np.where(np.isfinite(values), values, np.nan)
    if column.coding:
        answers = {number: answer for answer, number in reversed(list(column.coding.items())) if number is not None}
        if np.isin(values[~np.isnan(values)], list(answers)).all():
            return Variable(column.name, values, dict(sorted(answers.items())), len(answers) > 2)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low < high and not ((values > low) & (values < high)).any():
        yes_no = (low, high) == (0, 1) and (column.role == "feature" or column.outcome)
        levels = {low: f"{low:.15g}", high: f"{high:.15g}"}
        return Variable(column.name, values, levels, False, yes_no=yes_no, ratio=column.ratio)
    return Variable(column.name, values, {}, True, column.unit, ratio=column.ratio, years=column.holds_years)


def varies(values: Floats) -> bool:
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def level_counts(of: Variable, labels: Ints, groups: int) -> Ints:
    """Groups by levels, without the blanks."""
    known, width = ~np.isnan(of.values), len(of.levels)
    places = np.searchsorted(list(of.levels), of.values[known])
    return np.bincount(labels[known].astype(np.intp) * width + places, minlength=groups * width).reshape(groups, width)


def group_means(of: Variable, labels: Ints, groups: int) -> tuple[Floats, float]:
    """Of each group, NaN where it is all blank; and overall."""
    known = ~np.isnan(of.values)
    counts, sums = (np.bincount(labels[known], weights, groups) for weights in (None, of.values[known]))
    with np.errstate(invalid="ignore"):
        overall = sums.sum() / counts.sum()
        return sums / counts, zero_if_centred(overall, np.abs(of.values[known]).sum() / counts.sum())
