"""Work done on blocks of columns gives each column its own answer."""

import numpy as np
import pytest

from dimlens.core.base.arrays import BLOCK_CELLS, by_column
from dimlens.core.export.delimited import csv_chunks
from dimlens.core.table import Column, Table


@pytest.mark.parametrize("rows", [3, BLOCK_CELLS // 2, BLOCK_CELLS + 1])
def test_each_column_is_measured_once_and_in_order(rows):
    columns = [np.arange(rows) + float(start) for start in range(5)]
    assert by_column(lambda block: block.min(axis=1), columns) == [0, 1, 2, 3, 4]


def test_csv_spells_each_column_of_a_block_by_its_own_numbers():
    numbers = {
        "whole": [9_999_999_999, -3],
        "gap": [np.nan, 2],
        "half": [1, 0.5],
        "zero": [-0.0, 0],
        "large": [1e12, np.inf],
        "a,b": [np.nan, np.nan],
    }
    table = Table(tuple(Column(name, "number", np.array(one, float), None) for name, one in numbers.items()), 2)
    assert b"".join(csv_chunks(table)).decode("utf-8-sig").split("\r\n") == [
        '"whole","gap","half","zero","large","a,b"',
        "9999999999,,1,-0,1000000000000,",
        "-3,2,0.5,0,inf,",
        "",
    ]
