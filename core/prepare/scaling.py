"""Centring and scaling of number columns, in place. A block holds one column of the table in each of its rows."""

from dataclasses import dataclass

import numpy as np

from ..base import Floats, Mask

# Values closer than this share of their size differ only by rounding, as 0.1 + 0.2 and 0.3 do.
ROUNDING = 8 * np.finfo(float).eps
# Beyond these sizes sums overflow and differences lose their digits.
LARGEST = 1e300
# Beyond this size, or its inverse, sums of squares do the same.
LARGEST_TO_SQUARE = 1e100
WHOLE = "whole"  # no scaling, and a column that does not vary is kept: it still counts towards each row


@dataclass(frozen=True, eq=False)
class Scales:
    """An entry per column. Those that are constant or extreme are left holding zeros."""

    fill: Floats  # the median where gaps are filled
    centre: Floats
    scale: Floats
    span: Floats  # from the least to the greatest scaled value
    constant: Mask
    extreme: Mask
    narrow: Mask  # robust scaling met an interquartile range of zero


def scale_block(block: Floats, scaling: str, impute: bool) -> Scales:
    count = len(block)
    fill = fill_with_medians(block) if impute else np.zeros(count)
    low, high = block.min(axis=1), block.max(axis=1)
    size = np.maximum(-low, high)
    if scaling == WHOLE:
        never, extreme = (
            np.zeros(count, bool),
            (size > LARGEST_TO_SQUARE) | ((size > 0) & (size < 1 / LARGEST_TO_SQUARE)),
        )
        return Scales(fill, np.zeros(count), np.ones(count), np.ones(count), never, extreme, never)
    constant = high / 2 - low / 2 <= ROUNDING / 2 * size
    extreme = ~constant & ((size > LARGEST) | (size < 1 / LARGEST))
    unusable = constant | extreme
    block[unusable], low[unusable], high[unusable] = 0, 0, 1
    span = high - low

    centre, scale, narrow = np.zeros(count), np.ones(count), np.zeros(count, bool)
    if scaling == "standard":
        centre = block.mean(axis=1)
        block -= centre[:, None]
        scale = _deviations(block, span)
    elif scaling == "robust":
        lower, centre, upper = np.quantile(block, [0.25, 0.5, 0.75], axis=1)
        block -= centre[:, None]
        scale = upper - lower
        narrow = (scale <= ROUNDING * np.abs(centre)) & ~unusable
        scale[narrow] = _deviations(block[narrow], span[narrow])
    elif scaling == "minmax":
        centre, scale = low, span.copy()
        block -= centre[:, None]
    scale[unusable] = 1
    with np.errstate(over="ignore"):  # the caller refuses a span that is too large
        if scaling != "none":
            block /= scale[:, None]
        return Scales(fill, centre, scale, span / scale, constant, extreme, narrow)


def fill_with_medians(block: Floats) -> Floats:
    """In place; gives the medians. An empty column becomes zeros."""
    gaps = np.isnan(block)
    last = np.maximum(block.shape[1] - gaps.sum(axis=1) - 1, 0)
    ordered, each = np.sort(block, axis=1), np.arange(len(block))  # gaps sort to the end
    medians = np.nan_to_num(ordered[each, last // 2] / 2 + ordered[each, (last + 1) // 2] / 2)
    np.copyto(block, medians[:, None], where=gaps)
    return medians


def _deviations(block: Floats, span: Floats) -> Floats:
    """Standard deviations on the n-1 divisor, of columns that are already roughly centred."""
    unit = np.where((span > LARGEST_TO_SQUARE) | (span < 1 / LARGEST_TO_SQUARE), span, 1)
    if (unit != 1).any():
        block = block / unit[:, None]
    rows = block.shape[1]
    squares = np.einsum("ij,ij->i", block, block) - block.sum(axis=1) ** 2 / rows
    return unit * np.sqrt(squares / (rows - 1))
