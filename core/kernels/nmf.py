"""Non-negative factorisation by alternating coordinate descent (HALS), with Ang and Gillis's extrapolation."""

from collections.abc import Callable

import numpy as np
from numba import njit

from ..arrays import Floats

MAX_ITERATIONS = 1_000
WINDOW = 10
# The error comes from cross-products, which cannot tell relative errors much below this apart.
EXACT = 1e-6
TILE = 256


def starting_factors(matrix: Floats, rank: int, seed: int) -> tuple[Floats, Floats]:
    """Amounts (parts by rows) and parts (by columns) from the larger signed half of each singular pair (NNDSVD).

    Fewer than `rank` come back where fewer already reproduce the matrix.
    """
    from sklearn.utils.extmath import randomized_svd

    left, singular, right = randomized_svd(matrix, rank, n_iter=3, random_state=seed % 2**32)
    real = singular > EXACT / 10 * singular[0]
    left, right = left.T[real] * singular[real, None], right[real]

    def size(sign: int) -> Floats:
        return np.linalg.norm(np.maximum(sign * left, 0), axis=1) * np.linalg.norm(np.maximum(sign * right, 0), axis=1)

    signs = np.where(size(1) >= size(-1), 1, -1)[:, None]
    return np.maximum(signs * left, 0), np.maximum(signs * right, 0)


def factorise(
    matrix: Floats, amounts: Floats, parts: Floats, tolerance: float, progress: Callable[[float], None]
) -> Floats:
    """Parts improved from this start until `WINDOW` iterations lower the error by less than `tolerance` of it."""
    total = np.einsum("ij,ij->", matrix, matrix)
    amounts, parts = np.array(amounts, order="C"), np.array(parts, order="C")
    amounts_ahead, parts_ahead = amounts.copy(), parts.copy()
    momentum, ceiling = 0.5, 1.0
    errors = [np.inf]
    for iteration in range(MAX_ITERATIONS):
        new_amounts = _descend(amounts_ahead, parts_ahead @ parts_ahead.T, parts_ahead @ matrix.T)
        amounts_ahead = _extrapolate(amounts, new_amounts, momentum)
        gram, targets = amounts_ahead @ amounts_ahead.T, amounts_ahead @ matrix
        new_parts = _descend(parts_ahead, gram, targets)
        error = np.sqrt(max(1 + np.vdot(new_parts, gram @ new_parts - 2 * targets) / total, 0))
        if error <= errors[-1]:
            parts_ahead = _extrapolate(parts, new_parts, momentum)
            amounts, parts = new_amounts, new_parts
            momentum, ceiling = min(ceiling, 1.1 * momentum), min(1.0, 1.05 * ceiling)
            errors.append(error)
        else:
            amounts_ahead, parts_ahead = amounts.copy(), parts.copy()
            momentum, ceiling = momentum / 2, momentum
            errors.append(errors[-1])
        if error < EXACT or (
            iteration >= WINDOW and errors[-1 - WINDOW] - errors[-1] < tolerance * errors[-1] + EXACT / 10
        ):
            break
        progress(iteration / (iteration + 60))
    return parts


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
    factorise(np.eye(2), np.ones((1, 2)), np.ones((1, 2)), 1.0, lambda _: None)
