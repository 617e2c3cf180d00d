import numpy as np
import pytest

from dimlens.core.base import UserError

GENES = "gene,length,s1,s2,s3\nA,900,1,2,3\nB,700,4,,$6\nC,1200,7,8,9\nD,300,1,0,1\n"
LONG = "town,code,item,value\nA,01,rain,1\nA,01,sun,2\nB,02,rain,3\nB,02,sun,4\nC,03,sun,6\nC,03,rain,-\n"


def test_transposing_is_offered_and_keeps_every_value(read):
    assert read(GENES).notices[0].fixes[0].edits == {"reading.transpose": True}
    table = read(GENES, transpose=True)
    assert (table.columns[0].role, table.columns[0].texts(np.arange(3))) == ("label", ["s1", "s2", "s3"])
    np.testing.assert_array_equal(table.by_name["B"].numbers, [4, np.nan, 6])
    assert (table.by_name["B"].texts([2]), table.notices[0].message.values) == (["$6"], {"names": ["length"]})


@pytest.mark.parametrize("above", [True, False])
def test_a_row_of_classes_becomes_a_group(read, above):
    header, rows = "gene,s1,s2,s3,s4\n", "A,1,2,3,4\nB,4,1,6,2\nC,7,8,9,1\n"
    classes = "class,ill,ill,well,well\n"
    table = read(header + (classes + rows if above else rows + classes + "D,1,5,2,2\n"), transpose=True)
    assert (table.by_name["class"].role, table.by_name["class"].levels[1].tolist()) == ("group", [0, 0, 1, 1])
    assert not table.notices


def test_long_to_wide_is_offered_and_places_every_value(read):
    table = read(LONG, pivot=read(LONG).notices[0].fixes[0].edits["reading.pivot"])
    assert list(table.by_name) == ["town", "code", "rain", "sun"]
    np.testing.assert_array_equal([column.numbers for column in table.columns[2:]], [[1, 3, np.nan], [2, 4, 6]])


def test_a_pivot_never_merges_rows(read):
    with pytest.raises(UserError, match="share A, rain"):
        read(LONG + "A,01,rain,9\n", pivot={"rows": ["town"], "names": ["item"], "values": "value"})
