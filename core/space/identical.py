"""Which rows are copies of each other."""

import numpy as np

from ..base import Floats, Ints

SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses nothing


def identical_rows(values: Floats) -> tuple[Ints, Ints]:
    """The first row of each kind, rising, and each row's position among those.

    Rows are told apart by a 64-bit hash, because sorting whole rows takes many times as long.
    """
    hashes = np.zeros(len(values), np.uint64)
    for column in values.T:
        hashes ^= np.add(column, 0.0, dtype=np.float64).view(np.uint64)  # the sum turns -0 into 0
        for _ in range(2):  # round numbers differ only in their highest bits
            hashes ^= hashes >> 32
            hashes *= SCRAMBLE
    _, first, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[kinds]
