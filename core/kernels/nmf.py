"""Non-negative factorisation by alternating coordinate descent (HALS), with extrapolation (Ang and Gillis 2019).

matrix (rows, columns) ≈ amounts.T @ parts, with amounts (rank, rows) and parts (rank, columns). The start is NNDSVD
(Boutsidis and Gallopoulos 2008).
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy as np
from numba import njit

from ..base import Floats
from .moments import NARROW
from .threads import in_parallel, one_blas_thread

MAX_ITERATIONS = 1_000
# A descent has settled when this many iterations lower the error by less than this share of it.
WINDOW, TOLERANCE = 10, 2e-5
# The error comes from cross-products, which cannot tell relative errors much below this apart.
EXACT = 1e-6
TILE = 256
BLOCK_ROWS = 16_384  # of a narrow matrix, whose products BLAS shares out badly, so the blocks get a thread each


def starting_factors(matrix: Floats, rank: int, seed: int) -> tuple[Floats, Floats]:
    """Amounts (parts by rows) and parts (by columns) from the larger signed half of each singular pair (NNDSVD).

    Fewer than `rank` come back where fewer already reproduce the matrix.
    """
    from sklearn.utils.extmath import randomized_svd

    # The triangles of a QR decomposition have the same singular values and right vectors, in far fewer rows.
    blocks = [matrix[run] for run in _runs(matrix)]
    short = np.vstack([np.linalg.qr(block, "r") for block in blocks]) if len(blocks) > 1 else matrix
    left, singular, right = randomized_svd(short, rank, n_iter=3, random_state=seed % 2**32)
    real = singular > EXACT / 10 * singular[0]
    right = right[real]
    left = left.T[real] * singular[real, None] if short is matrix else right @ matrix.T

    def size(sign: int) -> Floats:
        return np.linalg.norm(np.maximum(sign * left, 0), axis=1) * np.linalg.norm(np.maximum(sign * right, 0), axis=1)

    signs = np.where(size(1) >= size(-1), 1, -1)[:, None]
    return np.maximum(signs * left, 0), np.maximum(signs * right, 0)


def factorise(matrix: Floats, starts: list[tuple[Floats, Floats]], progress: Callable[[float], None]) -> list[Floats]:
    """The parts, of unit length, that each start settles on.

    The descents advance together: reading the matrix is most of the cost, and one product serves them all.
    """
    total, runs = np.einsum("ij,ij->", matrix, matrix), _runs(matrix)
    descents = [_Descent([amounts[:, run].copy() for run in runs], parts, total) for amounts, parts in starts]

    def step_amounts(running: list[_Descent], spans: list[slice], first: int, last: int) -> list[Floats]:
        parts, products = np.concatenate([descent.parts_ahead for descent in running]), []
        for block in range(first, last):
            rows = matrix[runs[block]]
            targets = parts @ rows.T
            for descent, span in zip(running, spans, strict=True):
                targets[span] = descent.step_amounts(block, targets[span])
            products.append(targets @ rows)
        return products

    with one_blas_thread() if len(runs) > 1 else nullcontext():
        for iteration in range(MAX_ITERATIONS):
            if not (running := [descent for descent in descents if not descent.settled()]):
                break
            spans = [slice(*ends) for ends in pairwise(accumulate((len(one.parts) for one in running), initial=0))]
            targets = np.sum([*chain(*in_parallel(partial(step_amounts, running, spans), len(runs)))], axis=0)
            for descent, span in zip(running, spans, strict=True):
                descent.step_parts(targets[span])
            progress(iteration / (iteration + 60))
    return [descent.unit_parts() for descent in descents]


def _runs(matrix: Floats) -> list[slice]:
    step = BLOCK_ROWS if matrix.shape[1] <= NARROW else len(matrix)
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


class _Descent:
    """The best factors so far, and a guess ahead of them whose reach grows while it helps. Amounts are by block."""

    def __init__(self, amounts: list[Floats], parts: Floats, total: float) -> None:
        self.amounts, self.parts = amounts, np.array(parts, order="C")
        self.new_amounts, self.grams = amounts.copy(), np.empty((len(amounts), len(parts), len(parts)))
        self.total, self.errors = total, [np.inf]
        self.momentum, self.ceiling = 0.5, 1.0
        self._fall_back()

    def _fall_back(self) -> None:
        self.amounts_ahead, self.parts_ahead = [block.copy() for block in self.amounts], self.parts.copy()
        self.parts_gram = self.parts @ self.parts.T

    def step_amounts(self, block: int, targets: Floats) -> Floats:
        new = self.new_amounts[block] = _descend(self.amounts_ahead[block], self.parts_gram, targets)
        ahead = self.amounts_ahead[block] = _extrapolate(self.amounts[block], new, self.momentum)
        self.grams[block] = ahead @ ahead.T
        return ahead

    def step_parts(self, targets: Floats) -> None:
        gram = self.grams.sum(axis=0)
        new_parts = _descend(self.parts_ahead, gram, targets)
        error = np.sqrt(max(1 + np.sum(new_parts * (gram @ new_parts - 2 * targets)) / self.total, 0))
        if error <= self.errors[-1]:
            self.parts_ahead = _extrapolate(self.parts, new_parts, self.momentum)
            self.parts_gram = self.parts_ahead @ self.parts_ahead.T
            self.amounts, self.parts = self.new_amounts.copy(), new_parts
            self.momentum, self.ceiling = min(self.ceiling, 1.1 * self.momentum), min(1.0, 1.05 * self.ceiling)
        else:
            self._fall_back()
            self.momentum, self.ceiling = self.momentum / 2, self.momentum
        self.errors.append(min(error, self.errors[-1]))

    def settled(self) -> bool:
        error = self.errors[-1]
        return error < EXACT or (len(self.errors) > WINDOW and self.errors[-1 - WINDOW] < (1 + TOLERANCE) * error)

    def unit_parts(self) -> Floats:
        lengths = np.linalg.norm(self.parts, axis=1)
        return self.parts[lengths > 0] / lengths[lengths > 0, None]


@njit(cache=True, nogil=True, fastmath=True)
def _descend(factor: Floats, gram: Floats, targets: Floats) -> Floats:
    """Two sweeps of exact steps on each row of `factor` in turn, in place, on tiles that stay in the cache."""
    rank, length = factor.shape
    buffer = np.empty(TILE)
    for start in range(0, length, TILE):
        stop = min(start + TILE, length)
        for step in range(2 * rank):
            part = step % rank
            if gram[part, part] <= 0:
                continue
            target = targets[part, start:stop]
            for i in range(len(target)):
                buffer[i] = target[i]
            for other in range(rank):
                if other != part:
                    overlap, row = gram[part, other], factor[other, start:stop]
                    for i in range(len(row)):
                        buffer[i] -= overlap * row[i]
            inverse, row = 1 / gram[part, part], factor[part, start:stop]
            for i in range(len(row)):
                row[i] = max(buffer[i] * inverse, 0.0)
    return factor


@njit(cache=True, nogil=True, fastmath=True)
def _extrapolate(old: Floats, new: Floats, momentum: float) -> Floats:
    ahead = np.empty(new.shape)
    for part in range(new.shape[0]):
        for i in range(new.shape[1]):
            ahead[part, i] = max(new[part, i] + momentum * (new[part, i] - old[part, i]), 0.0)
    return ahead


def warm() -> None:
    factorise(np.eye(2), [starting_factors(np.eye(2), 1, seed=0)], lambda _: None)
