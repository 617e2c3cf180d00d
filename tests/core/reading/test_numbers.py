import json

import numpy as np
import pytest

from dimlens.core.reading.describe import inspection


def column(read, cells, **options):
    return read("name\tv\n" + "".join(f"r{at}\t{cell}\n" for at, cell in enumerate(cells)), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,232", "1,485"], [0.232, 1.485]),
        (["12.5", "1,485"], [12.5, 1485]),
        (["436", "1,485"], [436, 1485]),
        (["1.234.567", "1.485"], [1234567, 1485]),
        (["1 234,5 €", "7 €"], [1234.5, 7]),
        (["1'200.5", "12,34,567.5"], [1200.5, 1234567.5]),
        (["$65,548.10 ", "($20)", "-$4", "$-"], [65548.1, -20, -4, np.nan]),
        (["42.10%", "+6 %"], [42.1, 6]),
        (["１２．５", "▲３", "△4", "−5", "6-"], [12.5, -3, -4, -5, -6]),
        (["3504.", ".5", "1e-3", "2E+2"], [3504, 0.5, 0.001, 200]),
        (["1,5E+03", "2,25"], [1500, 2.25]),
        (["1", "5", "NA", "?", "-", "...", "", "#DIV/0!", "…"], [1, 5, *[np.nan] * 7]),
    ],
)
def test_spellings(read, cells, values):
    table = column(read, cells)
    np.testing.assert_array_equal(table.by_name["v"].numbers, values)
    assert not table.notices


def test_another_column_settles_the_decimal_mark(read):
    table = read("a;b\n1.234;0,5\n2.500;7,25\n")
    assert (table.by_name["a"].numbers.tolist(), table.notices) == ([1234, 2500], ())


def test_columns_that_contradict_each_other_are_queried(read):
    table = read("a;b\n974;0,5\n1,360;7,25\n")
    assert [column.numbers.tolist() for column in table.columns] == [[974, 1360], [0.5, 7.25]]
    assert table.notices[0].at == "reading.decimal"


def test_a_true_ambiguity_offers_both_readings(read):
    cells = ["1,234", "2,500"]
    (notice,) = column(read, cells).notices
    assert notice.warning
    tables = [column(read, cells, decimal=fix.edits["reading.decimal"]) for fix in notice.fixes]
    assert [table.by_name["v"].numbers[0] for table in tables] == [1234, 1.234]
    assert not any(table.notices for table in tables)


@pytest.mark.parametrize("odd", ["about 7", "10²", "1,23", "3-4"])
def test_an_unreadable_cell_is_reported_and_kept(read, odd):
    table = column(read, ["1.5", "2.5", odd, "4.5"])
    found = table.by_name["v"]
    assert (found.kind, found.role, found.absent().tolist()) == ("number", "feature", [False, False, True, False])
    assert found.texts([2]) == [odd]
    assert f"“{odd}” in row 4" in table.notices[0].message.text()


@pytest.mark.parametrize("cells", [["007", "12"], ["$65,548", "$3"], ["1234567890123456789", "1234567890123456788"]])
def test_what_a_float_would_lose_is_kept(read, cells):
    found = column(read, cells).by_name["v"]
    assert found.texts([0, 1]) == cells
    assert sorted(found.levels[0]) == sorted(cells)


def test_a_missing_code_that_could_be_a_value_is_offered_and_applied(read):
    cells = ["2,6", "-200", "3,1", "3,0", "-41,2", "0,9", "4"]
    codes = column(read, cells).notices[0].fixes[0].edits["reading.column_missing_codes"]
    table = column(read, cells, column_missing_codes=codes)
    assert np.flatnonzero(table.by_name["v"].absent()).tolist() == [1]
    assert (table.by_name["v"].texts([1]), table.notices) == (["-200"], ())


def test_inspection_is_strict_json(read):
    found = json.loads(json.dumps(inspection(column(read, ["1", "inf", "-inf", ""])), allow_nan=False))
    assert found["columns"][1] == {"name": "v", "kind": "number", "role": "feature", "count": 3, "sum": None}
