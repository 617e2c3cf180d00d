"""Files of several blocks, in which the first rows do not tell the whole story."""

import numpy as np
import pytest

from dimlens.core.base import UserError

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
    content = changed(lines, f"{name},1,1.5\n").encode("cp932")
    assert read(content).by_name["name"].texts([DEEP]) == [name]


def test_a_japanese_header_over_numbers_is_shift_jis(read, lines):
    table = read(
        "".join(["名前,身長,体重\n", *(line.removeprefix("row number ") for line in lines[1:])]).encode("cp932")
    )
    assert list(table.by_name) == ["名前", "身長", "体重"]


@pytest.mark.parametrize("last_row", [None, 10])
def test_a_vast_header_over_short_rows_is_refused(read, last_row):
    with pytest.raises(UserError, match="far fewer cells"):
        read(",".join(f"x{at}" for at in range(40_000)) + "\n" + "1\n7\n" * 2_000, last_row=last_row)


def test_line_breaks_in_cells_survive_block_ends(read, lines):
    table = read("".join(lines).replace("row number ", '"row\nnumber\n",').replace("name,", "name,at,"))
    np.testing.assert_array_equal(table.by_name["at"].numbers, np.arange(COUNT))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Größe", "Länge", "Preis"]),
        ("cp1252", ["Temp (°C)", "Dose (µg)", "Area (m²)"]),
        ("cp949", ["국어", "수학", "영어"]),
        ("cp1251", ["рост", "вес", "возраст"]),
        ("utf-16-le", ["名前", "身長", "体重"]),
    ],
)
def test_a_header_is_enough_to_tell_the_encoding(read, lines, encoding, names):
    assert list(read("".join([",".join(names) + "\n", *lines[1:]]).encode(encoding)).by_name) == names


@pytest.mark.parametrize("count", [30, 40_000])
def test_a_row_of_marks_is_a_row_and_a_blank_one_is_none(read, count):
    rows = [f"{at % 7},{at % 11}.5,{at % 13}\n" for at in range(count)]
    rows[-20:-16] = ["NA,NA,NA\n", "\n", ",,\n", ",-,\n"]
    table = read("".join(["a,b,c\n", *rows, "NA,NA,NA\n"]))
    assert table.row_count == count - 1
    assert np.flatnonzero(table.by_name["b"].absent()).tolist() == [count - 20, count - 19, count - 2]


def test_a_first_release_record_keeps_its_row_numbers(read, lines):
    numbers = [line.partition(",")[2] for line in lines[:60_001]]
    assert read("".join([*numbers[:500], "NA,NA\n", *numbers[500:]]), rules=1).row_count == 60_000


def test_a_mark_that_comes_late_is_still_a_gap(read, lines):
    table = read(changed(lines, "odd,?,#N/A\n"))
    assert [np.flatnonzero(column.absent()).tolist() for column in table.columns] == [[], [DEEP], [DEEP]]
    assert [column.cells is None for column in table.columns] == [False, True, True]
    assert not table.notices
