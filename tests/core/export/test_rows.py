import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimlens.core.base import UserError, arrow
from dimlens.core.explain.names import name_cluster, name_component
from dimlens.core.export import delimited, workbook
from dimlens.core.pipeline import embedding
from dimlens.core.table import Column, Table

AWKWARD = """code,=name,price,change,weight
007,=1+1,"$1,200",-1.5,3
012,+81 3,$900,2,4.5
013,@home,-$50,-3,
020,-x,$75,0.25,7
021,<r>東京</r>,$20,8,1
022,"two
lines, ""quoted"" too",$31,1,2
"""
KMEANS = {"cluster": {"method": "kmeans", "k": 3}}


def lines(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_csv_keeps_every_value_and_defuses_formulas(exported, scene_for, file_of):
    head, *rows = lines(exported("rows", scene_for(file_of(AWKWARD), {"missing": "set_aside"})))
    assert head == ["code", "'=name", "price", "change", "weight", "PC1", "PC2", "cluster", "set_aside"]
    assert rows[0][:5] == ["007", "'=1+1", "$1,200", "-1.5", "3"]
    assert rows[2] == ["013", "'@home", "-$50", "-3", "", "", "", "", "missing values"]
    assert [row[1] for row in rows[1:]] == ["'+81 3", "'@home", "'-x", "<r>東京</r>", 'two\nlines, "quoted" too']


def test_workbook_has_text_as_text_and_numbers_as_numbers(exported, scene_for, file_of):
    scene = scene_for(file_of(AWKWARD), {"missing": "set_aside", **KMEANS})
    book = openpyxl.load_workbook(io.BytesIO(exported("workbook", scene)))
    assert book.sheetnames == ["Rows", "Variance", "Weights", "Loadings", "Clusters", "Cluster profiles", "Settings"]
    assert not [cell for page in book for row in page for cell in row if cell.data_type == "f"]
    head, *rows = book["Rows"].values
    assert (head[1], rows[0][:4], rows[4][1]) == ("=name", ("007", "=1+1", 1200, -1.5), "<r>東京</r>")
    assert (rows[2][2], rows[2][-1], book["Rows"]["C2"].number_format) == (-50, "missing values", r"\$General")
    assert [row[1] for row in book["Loadings"].values][1:] == pytest.approx(scene[embedding].loadings[0])
    assert book["Variance"]["D4"].value == pytest.approx(1)
    assert ("cluster.k", "3") in book["Settings"].values


def test_workbook_gives_variance_before_and_after_rotation_in_japanese(exported, scene_for):
    scene = scene_for("wine", {"reduce": {"rotation": "varimax", "components": 3}}, screen={"language": "ja"})
    book = openpyxl.load_workbook(io.BytesIO(exported("workbook", scene)))
    before, after = book["回転前の固有値と寄与率"], book["固有値と寄与率"]
    assert after["D4"].value == pytest.approx(before["D4"].value)
    assert after["C2"].value < before["C2"].value - 0.01


def test_what_excel_cannot_hold_is_declined(exported, scene_for, monkeypatch):
    long_text = pd.DataFrame({"a": [1, 2, 4], "b": [3, 1, 2], "note": ["x" * 40_000, "y", "z"]})
    with pytest.raises(UserError, match=r"Row 1 .* CSV or Parquet"):
        exported("workbook", scene_for(long_text))
    monkeypatch.setattr(workbook, "MOST_ROWS", 149)
    with pytest.raises(UserError, match=r"150 rows .* CSV or Parquet"):
        exported("workbook", scene_for("iris"))


@pytest.mark.parametrize(("limit", "whole"), [(11, True), (10, False)])
def test_a_table_too_wide_for_excel_keeps_its_names_and_results(exported, scene_for, monkeypatch, limit, whole):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 5))).add_prefix("gene")
    scene = scene_for(frame.assign(name=list("uvwxyz"), cluster=list("ababab")))
    monkeypatch.setattr(workbook, "MOST_COLUMNS", limit)
    sheets = pd.read_excel(io.BytesIO(exported("workbook", scene)), None, engine="openpyxl")
    rows = sheets["Rows" if whole else "Rows (results only)"]
    assert list(rows) == [*list(frame) * whole, "name", "cluster_input", "PC1", "PC2", "cluster", "set_aside"]
    np.testing.assert_allclose(rows[["PC1", "PC2"]], scene[embedding].scores)
    assert sheets["Settings"]["Value"].str.contains("The other 5 columns").any() != whole


def test_parquet_keeps_codes_and_types(exported, scene_for, file_of):
    frame = pd.read_parquet(io.BytesIO(exported("parquet", scene_for(file_of(AWKWARD)))))
    assert frame.loc[0, ["code", "=name", "price"]].tolist() == ["007", "=1+1", 1200]


def test_an_export_analysed_again_loses_nothing(exported, scene_for, tmp_path):
    path, earlier = tmp_path / "again.csv", lines(content := exported("rows", scene_for("penguins", KMEANS)))
    for _ in range(2):
        path.write_bytes(content)
        content = exported("rows", scene_for(path, {"features": ["bill_length_mm", "body_mass_g"]}))
    again = lines(content)
    assert len(set(again[0])) == len(again[0]) == len(earlier[0]) + 8
    assert again[0][-4:] == ["PC1", "PC2", "cluster", "set_aside"]
    assert [row[: len(earlier[0])] for row in again[1:]] == earlier[1:]


def test_names_groups_and_flips_follow(exported, scene_for, analysis_for):
    plain = analysis_for("penguins", KMEANS)
    recipe = KMEANS | name_component(plain, 0, "size") | name_cluster(plain, 2, "=Gentoo")
    scene = scene_for("penguins", recipe | {"flip": [1], "groups": {"odd": {"rows": [1, 3]}}})
    frame = pd.read_csv(io.BytesIO(exported("rows", scene)))
    np.testing.assert_allclose(frame["PC1"].dropna(), -plain[embedding].scores[:, 0])
    assert frame["PC1: size"].equals(frame["PC1"])
    assert frame.dropna(subset="cluster_name").value_counts(["cluster", "cluster_name"]).to_dict() == {
        (2, "'=Gentoo"): 123
    }
    assert frame.index[frame["group: odd"] == 1].tolist() == [0, 2]
    book = openpyxl.load_workbook(io.BytesIO(exported("workbook", scene)))
    assert (book["Weights"]["B1"].value, book["Cluster profiles"]["C1"].value) == ("PC1: size", "2: =Gentoo")
    assert all("=Gentoo" in exported(name, scene).decode() for name in ("report", "script", "summary", "recipe"))


def test_selection_is_those_rows_alone(exported, scene_for):
    everything = lines(exported("rows", scene_for("penguins")))
    chosen = lines(exported("selection", scene_for("penguins", selection={"rows": [2, 4, 300]})))
    assert chosen == [everything[at] for at in (0, 2, 4, 300)]
    with pytest.raises(UserError, match="No row is selected"):
        exported("selection", scene_for("penguins"))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.floats(), st.floats(), st.text('ab=-+@",\r\n 東1', max_size=5)), min_size=1, max_size=9))
def test_any_numbers_and_text_come_back(rows):
    first, second, texts = zip(*rows * 7, strict=True)  # more than one block
    columns = [Column(name, "number", np.array(values), None) for name, values in (("x", first), ("y", second))]
    table = Table((*columns, Column("t", "text", None, arrow.strings(texts))), len(texts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CELLS", 1)
        x, y, t = zip(*lines(b"".join(delimited.csv_chunks(table)))[1:], strict=True)
    np.testing.assert_array_equal([[float(cell or "nan") for cell in column] for column in (x, y)], [first, second])
    assert tuple(cell.replace("'", "") for cell in t) == texts
    assert not [cell for cell in t if cell.startswith(("=", "+", "@", "-a"))]
