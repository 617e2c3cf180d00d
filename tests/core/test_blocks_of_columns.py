"""Work done on blocks of columns gives each column its own answer."""

import csv

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

from dimlens.core.base import arrow, unwatched
from dimlens.core.base.arrays import BLOCK_CELLS
from dimlens.core.base.reading_options import Reading
from dimlens.core.export.delimited import csv_chunks
from dimlens.core.kernels.columns import by_column
from dimlens.core.reading.columns import assemble
from dimlens.core.reading.formats.frames import table_from_frame
from dimlens.core.space import linkage_tree
from dimlens.core.space.identical import identical_rows
from dimlens.core.space.measured import Given, paired
from dimlens.core.table import Column, Table


@pytest.mark.parametrize("rows", [3, BLOCK_CELLS // 2, BLOCK_CELLS + 1])
def test_each_column_is_measured_once_and_in_order(rows):
    columns = [np.arange(rows) + float(start) for start in range(5)]
    assert by_column(lambda block: block.min(axis=1), columns).tolist() == [0, 1, 2, 3, 4]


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


@pytest.mark.parametrize("reading", [Reading(), Reading(column_missing_codes={"v1999": ("3",)})])
def test_columns_that_skip_their_draft_end_as_they_would_with_one(monkeypatch, reading):
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 9, (12, 2_010))).add_prefix("v")
    frame = frame.assign(v2006=np.arange(12) + 1, v2007=np.arange(12) * 2 + 2024_01_01)
    frame = frame.assign(flat=4, year=np.arange(12) % 3 + 2_000, customer_id=np.arange(12) * 7, gone=np.nan)
    frame.loc[[2, 5], "v2005"] = -999
    frame.loc[12] = frame.sum(min_count=1)

    def described():
        table = table_from_frame(frame, reading)
        assert table.total_rows.tolist() == [12]
        return [(one.name, one.role, one.reason, one.stored, one.numbers.tobytes()) for one in table.columns]

    quick = described()
    monkeypatch.setattr(assemble, "WIDE", 10_000)
    assert quick == described()
    assert [role for _, role, *_ in quick[-5:]] == ["feature", "ignored", "ignored", "label", "ignored"]


@pytest.mark.parametrize("odd", [3, 0.1, np.nan, 1e12, -np.inf])
def test_a_wide_run_of_numbers_is_written_as_its_columns_would_be(monkeypatch, odd):
    values = np.arange(-200.0, 160).reshape(120, 3)
    values[[0, 59, 60, -1], [0, 1, 2, 2]] = odd
    columns = [Column(f"v{at}", "number", numbers, None) for at, numbers in enumerate(values)]
    columns.insert(60, Column("name", "text", None, arrow.strings(["a,b", "c", 'd"'])))
    table = Table(tuple(columns), 3)

    def cells():
        return list(csv.reader(b"".join(csv_chunks(table, np.array([2, 0, 1]))).decode().splitlines()))

    quick = cells()
    monkeypatch.setattr("dimlens.core.export.delimited.FEWEST_A_STRETCH", 1_000)
    assert quick == cells()


def test_a_frame_of_interleaved_types_keeps_each_column_in_its_place():
    given = {"a": [1, 5], "b": [0.5, 2], "c": [7, 3], "d": ["x", "y"], "e": [9, 4], "f": [2**60, 1], "g": [1.5, 8]}
    columns = table_from_frame(pd.DataFrame(given)).columns
    assert {one.name: one.texts(np.arange(2)) for one in columns} == {
        name: list(map(str, values)) for name, values in given.items()
    }


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_short_wide_table_is_linked_as_it_would_be_pair_by_pair(linkage, offset):
    points = np.random.default_rng(0).normal(size=(30, 600)) + offset
    points[7], points[9] = points[3], points[4] + 1e-6
    assert isinstance(paired(points), Given) == (not offset)
    merges = linkage_tree(points, np.ones(30), np.zeros(30), linkage, unwatched)
    np.testing.assert_allclose(merges[:, 2:], hierarchy.linkage(points, linkage)[:, 2:], rtol=1e-11)


def test_rows_that_differ_only_in_a_late_column_are_not_copies():
    values = np.random.default_rng(0).normal(size=(4, 600))
    values[2] = values[3] = values[0]
    values[3, -1] += 1
    assert [part.tolist() for part in identical_rows(values)] == [[0, 1, 3], [0, 1, 0, 2]]
