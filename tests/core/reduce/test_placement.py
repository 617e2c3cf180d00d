import numpy as np
import pytest
from numpy.testing import assert_allclose

from dimlens.core.reduce import placement
from dimlens.core.reduce.placement import place_by_neighbours

pytestmark = pytest.mark.filterwarnings("error")
KNOWN = np.random.default_rng(0).uniform(-1, 1, (500, 2))
NEW = np.random.default_rng(1).uniform(-1, 1, (2_000, 2))


def test_a_known_row_lands_on_itself():
    scores = np.random.default_rng(2).normal(size=(500, 3))
    assert_allclose(place_by_neighbours(KNOWN, scores, KNOWN), scores)


def test_new_rows_land_closer_than_their_nearest_known_row():
    nearest = np.linalg.norm(NEW[:, None] - KNOWN, axis=2).min(axis=1)
    assert np.linalg.norm(place_by_neighbours(KNOWN, KNOWN, NEW) - NEW, axis=1).mean() < nearest.mean()


def test_no_row_lands_between_islands():
    torn = KNOWN + 50 * np.sign(KNOWN)
    assert np.abs(place_by_neighbours(KNOWN, torn, NEW)).min() > 49.8


def test_batches_do_not_change_the_result(monkeypatch):
    whole = place_by_neighbours(KNOWN, KNOWN, NEW)
    monkeypatch.setattr(placement, "CELLS_AT_ONCE", 600)
    assert_allclose(place_by_neighbours(KNOWN, KNOWN, NEW), whole)


def test_two_known_rows_and_no_new_ones():
    assert place_by_neighbours(KNOWN[:2], KNOWN[:2], NEW[:0]).shape == (0, 2)
