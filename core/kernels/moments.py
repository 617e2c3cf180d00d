"""Sums and products of the centred columns of `values` (rows, columns).

Centring before multiplying keeps the digits of columns far from zero, and doing it by blocks needs no copy.
"""

from collections.abc import Callable
from functools import reduce
from typing import TypeVar

import numpy as np

from ..base import Floats
from ..base.arrays import BLOCK_CELLS
from .threads import in_parallel

T = TypeVar("T")
# BLAS shares out the products of wider matrices by itself, but gains nothing from threads on narrow ones.
NARROW = 32
# On this few rows of a narrow matrix BLAS starts no threads, which would queue behind ours.
PIECE = 256
WORTH_SPARING = 500_000  # cells


def over_centred_blocks(
    values: Floats, mean: Floats | None, work: Callable[[slice, Floats], T], at_least: int = PIECE
) -> list[T]:
    """`work(run, block)` for each run of rows, in order. `block` is `(values[run] - mean).T` in a reused buffer.

    Without a `mean` it is a view of the values themselves.
    """
    rows, columns = values.shape
    step = max(BLOCK_CELLS // columns // PIECE * PIECE, at_least)
    runs = [slice(start, min(start + step, rows)) for start in range(0, rows, step)]

    def share(first: int, last: int) -> list[T]:
        if mean is None:
            return [work(run, values[run].T) for run in runs[first:last]]
        buffer = np.empty((columns, min(step, rows)))
        return [
            work(run, np.subtract(values[run].T, mean[:, None], out=buffer[:, : run.stop - run.start]))
            for run in runs[first:last]
        ]

    shares = in_parallel(share, len(runs), at_least=4 if columns <= NARROW else len(runs))
    return [result for results in shares for result in results]


def centred_product(values: Floats, mean: Floats, coefficients: Floats) -> Floats:
    """`(values - mean) @ coefficients.T`, column-major."""
    product = np.empty((len(coefficients), len(values)))
    near = _is_near_zero(values, mean)
    at_least = len(values) if near and values.shape[1] > NARROW else PIECE
    over_centred_blocks(
        values, None if near else mean, lambda run, block: np.matmul(coefficients, block, out=product[:, run]), at_least
    )
    if near:
        product -= (coefficients @ mean)[:, None]
    return product.T


def roughly_centred(values: Floats) -> Floats:
    """For a product with something that is centred itself."""
    mean = values.mean(axis=0)
    return values if _is_near_zero(values, mean) else values - mean


def moments(values: Floats) -> tuple[Floats, Floats]:
    """The mean and the covariance matrix on the n-1 divisor."""
    # Wide blocks are long too, so that their cross-products together are small beside `values`.
    shift, products, sums = _shifted_sums(values, _cross_products, 8 * values.shape[1])
    rows = len(values)
    return shift + sums / rows, (products - np.outer(sums, sums / rows)) / (rows - 1)


def deviations(values: Floats) -> Floats:
    """Standard deviations on the n-1 divisor."""
    _, squares, sums = _shifted_sums(values, lambda block: np.einsum("ij,ij->i", block, block), PIECE)
    return np.sqrt(np.maximum(squares - sums**2 / len(values), 0) / (len(values) - 1))


def _cross_products(block: Floats) -> Floats:
    columns, rows = block.shape
    if columns > NARROW or rows < PIECE:
        return block @ block.T
    whole, rest = np.hsplit(block, [rows - rows % PIECE])
    pieces = whole.reshape(columns, -1, PIECE).swapaxes(0, 1)
    return (pieces @ pieces.mT).sum(axis=0) + rest @ rest.T


def _is_near_zero(values: Floats, mean: Floats) -> bool:
    """Whether a large table is centred well enough as it is, as a scaled one is, so that its blocks need no copy."""
    if values.size < WORTH_SPARING:
        return False
    far = np.abs(mean) > 2 * np.abs(values[0] - mean)  # the first row speaks for most columns
    some = values[:: max(1, len(values) // 50), far]
    return bool((np.abs(mean[far]) <= 2 * np.abs(some - mean[far]).max(axis=0)).all())


def _shifted_sums(values: Floats, multiply: Callable[[Floats], Floats], at_least: int) -> tuple[Floats, Floats, Floats]:
    """A point near the mean, and the products and sums about it. The sums correct for its miss, which saves a pass."""
    shift = values[:: max(1, len(values) // 1000)].mean(axis=0)
    if near := _is_near_zero(values, shift):
        shift, at_least = np.zeros_like(shift), len(values) if values.shape[1] > NARROW else at_least
    blocks = over_centred_blocks(
        values, None if near else shift, lambda _, block: (multiply(block), np.einsum("ij->i", block)), at_least
    )
    products, sums = (reduce(np.add, terms) for terms in zip(*blocks, strict=True))
    return shift, products, sums
