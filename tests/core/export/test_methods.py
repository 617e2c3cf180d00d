import re

import numpy as np
import pandas as pd
import pytest

from dimlens.core.base.messages import LANGUAGES
from dimlens.core.explain import stages
from dimlens.core.export.methods import method_sentences, methods_paragraph

ON_COMPONENTS = {"method": "kmeans", "k": 2, "on": "components"}


def wide(columns):
    return pd.DataFrame(np.random.default_rng(0).lognormal(size=(40, columns))).add_prefix("v")


@pytest.mark.parametrize(
    ("data", "recipe", "scaled"),
    [
        ("iris", {"reduce": {"method": "nmf"}}, "divided by their standard deviation"),
        ("iris", {"reduce": {"method": "nmf"}, "scaling": "robust"}, "divided by the interquartile range"),
        ("iris", {"reduce": {"method": "nmf"}, "scaling": "none"}, "kept in their own units"),
        ("moons", {"reduce": {"method": "nmf"}}, "scaled from 0 at their minimum"),
        ("penguins", {"reduce": {"method": "famd"}, "scaling": "minmax"}, "standardised to mean 0"),
    ],
)
def test_the_one_scaling_stated_is_that_of_the_matrix_that_was_reduced(analysis_for, data, recipe, scaled):
    (stated,) = re.findall("[Nn]umeric variables were ([^.]*)", methods_paragraph(analysis_for(data, recipe), "en"))
    assert stated.startswith(scaled)


def test_clustering_the_variables_has_its_own_scaling_stated(analysis_for):
    text = methods_paragraph(analysis_for("iris", {"reduce": {"method": "nmf"}, "cluster": {"method": "kmeans"}}), "en")
    assert "without centring" in text
    assert "For clustering, numeric variables were instead standardised to mean 0" in text


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_list_is_cut(analysis_for, language):
    frame = wide(30).assign(**{f"flat{number}": 1.5 for number in range(8)})
    recipe = {"features": list(frame), "log": list(frame)[:12], "cluster": {"method": "agglomerative", "k": 9}}
    text = methods_paragraph(analysis_for(frame, recipe), language)
    assert not re.search(r"\d more|ほか\d", text)
    assert re.findall(r"(?:v|flat)\d+", text) == [*frame, *list(frame)[:12]]
    sizes = re.search(r"(?:rows: |行数：)([^)）]*)", text)[1]
    assert sum(map(int, re.findall(r"\d+", sizes))) == 40


def test_names_too_many_to_read_are_counted(analysis_for):
    text = methods_paragraph(analysis_for(wide(300), {"log": True}), "en")
    assert "300 variables were used. All numeric variables were transformed by ln(x)." in text


def test_each_filter_is_a_sentence(analysis_for):
    filters = [
        {"column": "species", "values": ["Adelie", "Gentoo"]},
        {"column": "body_mass_g", "low": 3000.5, "high": 4000, "exclude": True},
        {"column": "sex", "values": ["male"]},
    ]
    analysis = analysis_for("penguins", {"filters": filters})
    assert methods_paragraph(analysis, "en").startswith(
        "Rows were kept only where species is “Adelie” or “Gentoo”. "
        "Rows were dropped where body_mass_g is at least 3000.5 and at most 4000. "
        "Rows were kept only where sex is “male”. Of 344 rows"
    )
    assert methods_paragraph(analysis, "ja").startswith(
        "species が「Adelie」または「Gentoo」の行のみを対象とした。body_mass_g が 3000.5 以上 4000 以下の行は除いた。"
    )


@pytest.mark.parametrize(
    ("reduce", "english", "japanese"),
    [
        ({"method": "pca"}, "on their scores on the retained components", "採用した成分の得点"),
        ({"method": "nmf"}, "on their amounts of the NMF parts", "NMF の各基底の係数"),
        ({"method": "tsne", "stop_at": 5}, "on their coordinates in the t-SNE map", "t-SNE のマップ上の座標"),
    ],
)
def test_the_space_that_was_clustered_is_named(analysis_for, reduce, english, japanese):
    sentence = method_sentences(analysis_for("iris", {"reduce": reduce, "cluster": ON_COMPONENTS}))[-1]
    assert english in sentence.text("en")
    assert japanese in sentence.text("ja")


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"scaling": "none", "reduce": {"components": 1}}, "holds 99.99% of"),
        ({"cluster": {"method": "dbscan", "eps": 0.12345678}}, "eps = 0.12345678 "),
        ({"reduce": {"method": "tsne", "stop_at": 0}}, "stopped after 0 steps"),
    ],
)
def test_numbers_are_not_rounded_into_others(analysis_for, recipe, words):
    assert words in methods_paragraph(analysis_for("penguins", recipe), "en")


def test_a_test_on_some_of_the_rows_says_so(analysis_for, customers):
    analysis = analysis_for(customers[:80], {"missing": "impute", "cluster": {"method": "kmeans", "k": 3}})
    assert "Rows with filled-in values are left out" in methods_paragraph(analysis, "en", checked=[stages.verdict])


def test_missing_codes_are_stated_for_the_columns_that_they_were_taken_in(analysis_for, file_of):
    path = file_of("a,b,c\n1,99,3\n99,2,5\n4,7,99\n2,1,8\n6,3,1\n")
    reading = {"column_missing_codes": {"a": ["99"], "c": ["99"], "gone": ["-1"]}}
    text = methods_paragraph(analysis_for(path, {"reading": reading}), "en")
    assert text.startswith("In a, c, the code 99 was treated as missing. All 5 rows")
    assert "2 missing values were replaced" in text


def test_settings_for_columns_that_the_table_lacks_are_not_stated(analysis_for):
    dormant = {"filters": [{"column": "gone", "low": 1}], "log": ["gone"], "truth": "gone"}
    assert methods_paragraph(analysis_for("iris", dormant), "en") == methods_paragraph(analysis_for("iris"), "en")


def test_an_mca_lists_its_variables_once(analysis_for):
    answers = pd.DataFrame(np.random.default_rng(0).choice(["red", "blue"], (30, 3))).add_prefix("flag")
    text = methods_paragraph(analysis_for(answers, {"reduce": {"method": "mca"}}), "en")
    assert text.count("flag1") == 1 and "categories of all 3 variables were coded" in text
