import numpy as np
import pandas as pd
import pytest

import dimlens
from dimlens.core.export.methods import methods_paragraph
from dimlens.core.pipeline import prepared
from dimlens.core.prepare.prepared import SetAside

COUNTS = pd.DataFrame([[1, 3, 6, 0], [10, 5, 5, 0], [0, 0, 0, 0], [8, 24, 8, 0]], columns=list("abcd")) * 1.0
EVEN = {"even_totals": True, "scaling": "none", "features": list(COUNTS)}


def test_rows_get_the_median_total_before_logs_and_a_row_of_zeros_is_set_aside(analysis_for):
    analysis = analysis_for(COUNTS, EVEN | {"log": True})
    np.testing.assert_allclose(analysis[prepared].values, np.log1p([[2, 6, 12], [10, 5, 5], [4, 12, 4]]))
    assert analysis[prepared].set_aside[2] == SetAside.zero_total
    assert "median total (20)" in methods_paragraph(analysis, "en")


def test_a_gap_does_not_inflate_the_rest_of_its_row(analysis_for):
    table = pd.DataFrame([[10, 30, 60], [20, 20, 60], [15, 25, np.nan]], columns=list("abc"))
    data = analysis_for(table, EVEN | {"features": list("abc"), "missing": "impute"})[prepared]
    np.testing.assert_allclose(data.values[2, :2], [15, 25])


def test_a_total_column_becomes_constant_instead_of_rounding_noise(analysis_for):
    table = pd.DataFrame(np.random.default_rng(0).random((50, 400))).add_prefix("x")
    table = table.assign(everything=table.sum(axis=1))
    assert analysis_for(table, {"even_totals": True, "features": list(table)})[prepared].features == tuple(table)[:-1]


@pytest.mark.parametrize(
    ("table", "said"),
    [(COUNTS.assign(b=[1, -1, 2, 3]), "b has negative"), (COUNTS[["a"]], "two number"), (COUNTS[1:3], "above zero")],
)
def test_what_cannot_be_evened_is_refused(analysis_for, table, said):
    with pytest.raises(dimlens.UserError, match=said) as caught:
        analysis_for(table, EVEN | {"features": list(table)})[prepared]
    assert caught.value.notice.at == "even_totals"


def test_new_rows_land_by_their_shares_whatever_their_size():
    result = dimlens.analyse(COUNTS, EVEN)
    placed = result.place(COUNTS * 7)
    np.testing.assert_allclose(placed[["PC1", "PC2"]].dropna(), result.scores, atol=1e-9)
    assert placed["set_aside"][2] == "total of zero"
    with pytest.raises(dimlens.UserError, match="d has negative"):
        result.place(COUNTS.assign(d=-1.0))
