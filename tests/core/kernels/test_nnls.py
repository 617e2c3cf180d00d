import numpy as np
import pytest
from scipy.optimize import nnls

from dimlens.core.kernels.nnls import non_negative_amounts


@pytest.mark.parametrize(("rank", "columns"), [(1, 3), (4, 4), (12, 30), (8, 3)])
@pytest.mark.parametrize("overlap", [0, 100])
def test_fits_as_closely_as_scipy(rank, columns, overlap):
    random = np.random.default_rng(0)
    parts = random.exponential(size=(rank, columns)) + overlap
    parts /= np.linalg.norm(parts, axis=1, keepdims=True)
    matrix = random.normal(0.3, 1, (200, rank)) @ parts + random.normal(0, 0.01, (200, columns))
    amounts = non_negative_amounts(matrix, parts)
    assert (amounts >= 0).all()
    left_over = np.linalg.norm(matrix - amounts @ parts, axis=1)
    np.testing.assert_allclose(left_over, [nnls(parts.T, row)[1] for row in matrix], atol=1e-8)


def test_a_row_with_a_gap_has_no_amounts():
    np.testing.assert_array_equal(
        non_negative_amounts(np.array([[np.nan, 1], [2, -1]]), np.eye(2)), [[np.nan] * 2, [2, 0]]
    )
