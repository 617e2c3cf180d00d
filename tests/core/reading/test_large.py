"""Files of several blocks, in which the first rows do not tell the whole story."""

import numpy as np
import pytest

COUNT, DEEP = 150_000, 120_000


@pytest.fixture(scope="module")
def lines():
    return ["name,count,size\n", *(f"row number {at},{at * 7 % 1000},{at % 977 / 4}\n" for at in range(COUNT))]


def changed(lines, line):
    return "".join([*lines[: DEEP + 1], line, *lines[DEEP + 2 :]])


def test_clean_numbers_keep_no_text(read, lines):
    table = read("".join(lines) + "\nSource: ours\n")
    np.testing.assert_array_equal(table.by_name["size"].numbers, np.arange(COUNT) % 977 / 4)
    np.testing.assert_array_equal(table.by_name["count"].numbers, np.arange(COUNT) * 7 % 1000)
    assert [column.cells is None for column in table.columns] == [False, True, True]
    assert not table.notices


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("oops", np.nan),
        ("0x1F", np.nan),
        ("007", 7),
        ("2.5", 2.5),
        ("$1", 1),
        ("1234567890123456789", 1234567890123456789.0),
    ],
)
def test_one_odd_cell(read, lines, cell, value):
    table = read(changed(lines, f"odd,{cell},1.5\n"))
    expected = np.arange(COUNT) * 7.0 % 1000
    expected[DEEP] = value
    np.testing.assert_array_equal(table.by_name["count"].numbers, expected)
    assert table.by_name["count"].texts([1, DEEP]) == ["7", cell]
    assert [f"row {DEEP + 2}" in notice.message.text() for notice in table.notices] == [True] * int(np.isnan(value))


def test_the_encoding_is_found_from_late_text(read, lines):
    name = "北海道札幌市の人口と世帯数"
    assert read(changed(lines, f"{name},1,1.5\n").encode("cp932")).by_name["name"].texts([DEEP]) == [name]


def test_line_breaks_in_cells_survive_block_ends(read, lines):
    table = read("".join(lines).replace("row number ", '"row\nnumber\n",').replace("name,", "name,at,"))
    np.testing.assert_array_equal(table.by_name["at"].numbers, np.arange(COUNT))
