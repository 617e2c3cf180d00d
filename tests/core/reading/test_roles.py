import numpy as np
import pandas as pd
import pytest

from dimlens.core.reading.formats.frames import table_from_frame

SIZES = [3.5, 1.25, 9.0, 4.75, 2.0, 8.5]
NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]


@pytest.mark.parametrize(
    ("name", "values", "kind", "role", "why"),
    [
        ("n", [1, 2, 3, 4, 5, 6], "number", "ignored", "counter"),
        ("CustomerID", [17, 4, 99, 4, 23, 8], "number", "ignored", "identifier"),
        ("town", ["01100", "47382", "01202", "13101", "27100", "40130"], "number", "ignored", "code"),
        ("when", [20240131, 20240201, 20240305, 20231224, 20240101, 20240102], "number", "ignored", "date"),
        ("when", [f"2024/1/{day}" for day in range(1, 7)], "date", "ignored", "date"),
        ("year", [2007, 2007, 2008, 2008, 2009, 2009], "number", "ignored", "year"),
        ("same", [5] * 6, "number", "ignored", "constant"),
        ("none", [None] * 6, "number", "ignored", "empty"),
        ("kind", list("ababab"), "category", "group", "group"),
        ("age", [20, 21, 22, 23, 24, 25], "number", "feature", None),
        ("population", [1001, 2500, 31000, 42000, 510000, 6000000], "number", "feature", None),
        ("NO", [5, 9, 7, 12, 3, 8], "number", "feature", None),
        ("price index", [101, 99, 107, 96, 110, 103], "number", "feature", None),
        ("paid", [0, 1, 1, 0, 1, 0], "number", "feature", None),
    ],
)
def test_a_file_and_a_frame_get_the_same_default(read, name, values, kind, role, why):
    frame = pd.DataFrame({name: values, "name": NAMES, "size": SIZES})
    for table in (read(frame.to_csv(index=False)), table_from_frame(frame)):
        assert [(c.kind, c.role) for c in table.columns] == [(kind, role), ("text", "label"), ("number", "feature")]
        assert getattr(table.columns[0].reason, "key", None) == (why and f"reading.reason.{why}")


def test_the_label_is_the_column_that_tells_rows_apart(read):
    def label(**columns):
        table = read(pd.DataFrame(columns | {"size": random.normal(size=count)}).to_csv(index=False))
        return [column.name for column in table.columns if column.role == "label"]

    random, count = np.random.default_rng(0), 20_000
    zips, codes = random.integers(10_000, 99_999, count), [f"{n:08}" for n in random.permutation(count)]
    names = np.array(["".join(letters) for letters in random.choice(list("abcdefgh"), (count, 7))])
    assert label(zip=zips, customer_id=codes) == ["customer_id"]
    assert label(zip=random.integers(10**5, 10**6, count), customer_id=np.arange(count) + 1) == ["customer_id"]
    assert label(name=names[random.integers(0, 8000, count)], customer_id=codes) == ["customer_id"]
    assert label(customer_id=codes, name=names) == ["name"]  # a few namesakes do not matter
    assert label(zip=zips) == label(customer_id=np.arange(count) + 1) == []


ROWS = "Ann,1.5,20\nBob,2.5,31\nCy,3.1,12\nDi,0.4,45\nEd,7.7,28\n"


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        (ROWS + "Total,15.2,136\n", [5]),
        (ROWS + ",15.2,136\n", [5]),
        ("全　国,2.9,25\n" + ROWS, [0]),
        (ROWS + "Mean,3.04,27.2\nSD,2.8,12\n", [5, 6]),
        ("a,1,2\nb,3,4\nNorth Total,4,6\nc,2,2\nd,5,1\nSouth Total,7,3\nGrand Total,11,9\n", [2, 5, 6]),
        ("1,2,3\n2,4,1\n3,5,9\nTotal,11,13\n", [3]),
        ("Total,9,60\n" + ROWS, []),
        (ROWS + "Total Wine,3,27\n", []),
        (ROWS + "Max,7,40\n", []),
        (ROWS + "時計,3,27\n", []),
        ("Good,1,2\nAverage,2,3\nPoor,3,5\n" * 4, []),
    ],
)
def test_totals(read, rows, totals):
    table = read("name,x,y\n" + rows)
    assert (table.total_rows.tolist(), table.notices) == (totals, ())


def test_lists_of_choices_are_not_decimals(read):
    table = read("picked;size\n" + "1,2;1,2\n2,4;4,2\n3;3\n1,3;1,3\n" * 5)
    assert [column.role for column in table.columns] == ["ignored", "feature"]


def test_a_frame_keeps_its_index_and_its_odd_columns():
    frame = pd.DataFrame(
        {
            0: SIZES,
            "mixed": [1, "2", None, 4.5, "oops", 6],
            "level": pd.Categorical([1, 2, 1, 2, 1, 2]),
            "day": pd.date_range("2024-01-01", periods=6),
            "gaps": pd.array([1, None, 7, 4, 2, 2], "Int64"),
        },
        index=NAMES,
    )
    table = table_from_frame(frame)
    frame.iloc[0, 0] = -1
    assert [column.role for column in table.columns] == ["label", "feature", "feature", "group", "ignored", "feature"]
    assert table.by_name["0"].numbers.tolist() == SIZES
    np.testing.assert_array_equal(table.by_name["mixed"].numbers, [1, 2, np.nan, 4.5, np.nan, 6])
    assert table.by_name["day"].texts([0]) == ["2024-01-01"]
    assert table.by_name["level"].levels[0] == ["1", "2"]


@pytest.mark.parametrize(("start", "rules", "role"), [(1, 2, "ignored"), (1, 1, "feature"), (20, 2, "feature")])
def test_a_row_counter_is_known_after_rows_were_deleted(read, start, rules, role):
    rows = "".join(f"{start + n},{n * 7 % 11}.5,{n * 5 % 13}.5\n" for n in range(40) if n % 6 != 2)
    assert read("fish,length,depth\n" + rows, rules=rules).by_name["fish"].role == role
