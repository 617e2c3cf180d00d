"""The further methods have what PCA has: every card, the exports, a script that agrees, and new rows."""

import re
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from plotly.basedatatypes import BaseFigure

from dimlens import analyse
from dimlens.components.page import page_regions
from dimlens.core.base import UserError
from dimlens.core.charts.scree import draw_scree
from dimlens.core.explain.stages import adequacy, parallel_analysis
from dimlens.core.export.methods import methods_paragraph
from dimlens.core.pipeline import embedding
from dimlens.core.samples import FOLDER
from dimlens.core.view.headline import headline

WINE = pd.read_csv(FOLDER / "wine.csv").select_dtypes("number")
COUNTS = pd.DataFrame(
    np.random.default_rng(0).poisson(np.outer([3, 9, 0, 20, 5, 7], [1, 2, 4, 3])), columns=list("wxyz")
)
TRIANGLE = WINE.corr().where(np.tri(13, dtype=bool)).rename_axis("name").reset_index()
TRAITS = np.random.default_rng(1).normal(size=(200, 8))
RATINGS = pd.DataFrame(
    (3 + np.repeat(TRAITS[:, :2], 3, axis=1) * [1, 1, -1, 1, 1, 1] + 0.7 * TRAITS[:, 2:]).round().clip(1, 5),
    columns=list("abcdef"),
)
RATINGS.iloc[:20, 2] = np.nan
ANSWERS = RATINGS.assign(
    a=RATINGS.a.map(dict(enumerate(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"], 1)))
)
CASES = {
    "ratings": (RATINGS, {"method": "factor", "components": 2}),
    "mca of codes": (RATINGS, {"method": "mca"}),
    "mca of ordered answers": (ANSWERS, {"method": "mca"}),
    "factor": (WINE, {"method": "factor", "components": 3}),
    "principal axes": (WINE, {"method": "factor", "extraction": "principal_axis", "rotation": "none"}),
    "oblique pca": (WINE, {"method": "pca", "components": 3, "rotation": "promax"}),
    "ca": (COUNTS, {"method": "ca"}),
    "mca": (pd.read_csv(FOLDER / "penguins.csv")[["species", "island", "sex"]], {"method": "mca"}),
    "pca of correlations": (TRIANGLE, {"method": "pca"}),
    "factors of correlations": (TRIANGLE, {"method": "factor"}),
}


@pytest.mark.parametrize("case", CASES)
def test_cards_exports_script_and_new_rows(case, tmp_path, monkeypatch, scene_for):
    table, options = CASES[case]
    table.to_csv(path := tmp_path / "table.csv", index=False)
    recipe = {"reduce": options, "flip": [2]}
    for tab in ("map", "components"):
        regions = page_regions(scene_for(path, recipe, screen={"tab": tab, "language": "ja"}))
        assert all(region.build() for name, region in regions.items() if region and "card" in name)

    result = analyse(path, recipe)
    assert len(result.save(tmp_path, ["rows", "report", "methods", "script", "workbook"])) >= 5
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["script.py"])
    monkeypatch.setattr(BaseFigure, "write_html", lambda *_, **__: None)
    runpy.run_path("script.py")
    theirs, ours = pd.read_csv("dimlens-scores.csv", index_col="row"), pd.read_csv("rows.csv")
    np.testing.assert_allclose(theirs, ours[theirs.columns], atol=1e-5)
    assert set(theirs.filter(like="_scale")) == set(ours.filter(like="_scale"))

    if table is TRIANGLE:
        with pytest.raises(UserError, match="New rows cannot be placed"):
            result.place(WINE)
    else:
        placed = result.place(path)[theirs.columns].astype(float)
        filled = (ours.set_aside == "missing values").to_numpy()  # as new rows, these are placed too
        np.testing.assert_allclose(placed[~filled], theirs[~filled], atol=1e-5)
        assert placed[filled].notna().all(axis=None)


def test_mca_takes_codes_as_the_categories_they_stand_for():
    codes = RATINGS.dropna()
    named = analyse(codes.map(lambda code: f"kind {chr(96 + int(code))}"), reduce={"method": "mca"})
    np.testing.assert_allclose(analyse(codes, reduce={"method": "mca"}).scores, named.scores, atol=1e-9)
    with pytest.raises(UserError, match="size holds measurements"):
        analyse(codes.assign(size=TRAITS[20:, 0]), reduce={"method": "mca"})


def test_a_correlation_matrix_with_its_sample_size_is_tested_as_its_rows_are():
    rows, matrix = (
        analyse(table, reduce={"method": "factor"}, sample_size=len(WINE))._analysis for table in (WINE, TRIANGLE)
    )
    assert [one.text() for one in matrix[embedding].findings] == [one.text() for one in rows[embedding].findings]
    assert matrix[adequacy].bartlett_chi2 == pytest.approx(rows[adequacy].bartlett_chi2)
    np.testing.assert_allclose(
        matrix[parallel_analysis].thresholds[0], rows[parallel_analysis].thresholds[0], rtol=0.05
    )
    text = methods_paragraph(matrix, "en")
    assert "from a sample of 178" in text and "rows were analysed" not in text
    with pytest.raises(UserError, match="Enter a size above 13"):
        analyse(TRIANGLE, sample_size=13)


def test_inconsistent_correlations_are_not_blamed_on_a_derived_column():
    cells = np.eye(4) + np.array([[0, 9, 9, 1], [9, 0, -9, 1], [9, -9, 0, 1], [1, 1, 1, 0]]) / 10
    with pytest.raises(UserError, match="eigenvalues are all positive"):
        analyse(pd.DataFrame(cells, columns=list("abcd")), reduce={"method": "factor"})


@pytest.mark.parametrize("language, wrong", [("en", "component|variance|cluster"), ("ja", "成分|分散|クラスタ")])
def test_correspondence_analysis_speaks_of_dimensions_and_inertia(language, wrong, tmp_path, scene_for):
    COUNTS.to_csv(path := tmp_path / "table.csv", index=False)
    scene = scene_for(path, {"reduce": {"method": "ca"}}, screen={"language": language})
    for text in (headline(scene), draw_scree(scene).sentence, methods_paragraph(scene.analysis, language)):
        assert not re.search(wrong, text)


def test_the_methods_text_keeps_a_transform_that_comes_before_the_factors():
    text = methods_paragraph(analyse(WINE, scaling="hellinger", reduce={"method": "factor"})._analysis, "en")
    assert 0 < text.find("Hellinger") < text.find("standardised")


def test_a_table_of_counts_does_not_get_pca_without_comment():
    for recipe, told in (({}, True), ({"reduce": {"method": "ca"}}, False), ({"scaling": "hellinger"}, False)):
        assert any("look like counts" in note for note in analyse(COUNTS, recipe).summary()["notes"]) is told
