import numpy as np
import pyarrow as pa
import pytest

from dimlens.core.prepare.matrix import build_matrix
from dimlens.core.prepare.prepared import Prepared
from dimlens.core.table import Column


@pytest.fixture(scope="session")
def columns_of():
    """Number columns x0, x1 and so on from a matrix, then a category for each keyword, with None for a gap."""

    def build(numbers, **categories):
        columns = [Column(f"x{j}", "number", x.copy(), None) for j, x in enumerate(np.asarray(numbers, float).T)]
        for name, cells in categories.items():
            gaps = np.array([cell is None for cell in cells])
            columns.append(Column(name, "category", None, pa.array([cell or "" for cell in cells]), gaps))
        return columns

    return build


@pytest.fixture(scope="session")
def prepared_from(columns_of):
    def build(numbers, scaling="standard", **categories):
        rows = np.arange(len(numbers))
        matrix = build_matrix(columns_of(numbers, **categories), rows, scaling, log=(), impute=False)
        return Prepared(matrix.values, matrix.features, rows, np.zeros(len(rows), np.uint8), scaling, matrix.transform)

    return build
