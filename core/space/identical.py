"""Which rows are copies of each other."""

import numpy as np

from ..base import Floats, Ints

SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses nothing
LOOKS = (32, 256)  # columns, after which the rows of a wide table mostly all differ


def identical_rows(values: Floats) -> tuple[Ints, Ints]:
    """The first row of each kind, rising, and each row's position among those.

    Rows are told apart by a 64-bit hash, because sorting whole rows takes many times as long.
    """
    hashes = np.zeros(len(values), np.uint64)
    for done, column in enumerate(values.T):
        if done in LOOKS and values.shape[1] > 2 * done and np.diff(np.sort(hashes)).all():
            break  # no further column can make two rows equal
        hashes ^= np.add(column, 0.0, dtype=np.float64).view(np.uint64)  # the sum turns -0 into 0
        for _ in range(2):  # round numbers differ only in their highest bits
            hashes ^= hashes >> 32
            hashes *= SCRAMBLE
    _, first, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[kinds]
