import base64
import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from fontTools.ttLib import TTFont

from dimlens.core.charts.findings import verdict_sentence
from dimlens.core.charts.map import draw_map
from dimlens.core.explain.names import name_cluster
from dimlens.core.export.methods import methods_paragraph
from dimlens.core.view.headline import finding


def text_and_figures(content):
    html = content.decode()
    figures = [json.loads(text) for text in re.findall(r'<script type="application/json">(.*?)</script>', html)]
    return re.sub(r"<script.*?</script>", "", html, flags=re.DOTALL), figures


@pytest.mark.parametrize(
    ("recipe", "english", "japanese"),
    [
        ({}, "Of 344 rows, 342 were analysed (excluded: 2 with missing values)", "344行のうち342行"),
        ({"missing": "impute", "features": ["body_mass_g", "year"]}, "2 missing values were replaced", "2個の欠損値"),
        ({"reduce": {"rotation": "varimax", "whiten": True}, "flip": [2]}, "RC2 was then reversed", "バリマックス"),
        ({"reduce": {"method": "nmf"}, "log": True}, "without centring", "ln(x)"),
        ({"reduce": {"method": "tsne", "stop_at": 5}}, "perplexity 30", "パープレキシティ 30"),
        ({"reduce": {"method": "famd"}, "features": ["sex", "year"]}, "categories of sex were coded as", "ダミー変数"),
        (
            {"filters": [{"column": "year", "low": 2008, "high": 2008}]},
            "year is at least 2008 and at most",
            "2008 以上",
        ),
        ({"cluster": {"method": "kmeans"}}, "k was the one that the software suggested", "k = 2"),
        (
            {"cluster": {"method": "dbscan", "eps": 0.3, "on": "components"}},
            "components by DBSCAN with eps = 0.3",
            "ノイズ",
        ),
        ({"cluster": {"method": "hdbscan"}}, "min_cluster_size = 18", "HDBSCAN"),
        ({"cluster": {"method": "agglomerative", "linkage": "average", "k": 3}}, "average linkage", "群平均法"),
    ],
)
def test_methods_say_what_was_done(analysis_for, recipe, english, japanese):
    analysis = analysis_for("penguins", recipe)
    assert english in methods_paragraph(analysis, "en")
    assert japanese in methods_paragraph(analysis, "ja")


def test_methods_leave_out_what_was_asked_for_but_not_done(analysis_for):
    recipe = {"missing": "impute", "flip": [3], "reduce": {"components": 1, "rotation": "varimax"}}
    assert not re.search("median|reversed|varimax|cluster", methods_paragraph(analysis_for("iris", recipe), "en"))


def test_report_has_findings_and_charts_and_no_address(exported, scene_for):
    scene = scene_for("penguins", {"cluster": {"method": "kmeans", "k": 3}, "truth": "species"}, screen={"dark": True})
    text, figures = text_and_figures(exported("report", scene))
    assert all(part in text for part in ("88.2%", verdict_sentence(scene)[:20], "KMO is", "ARI", "adjusted Rand index"))
    assert not re.search(r"https?:|src=", text)
    assert len(figures) > 8
    (still,) = [figure["edited"]["figure"] for figure in figures if "edited" in figure]  # the heat map
    live = [figure for figure in figures if "edited" not in figure]
    assert {figure["layout"]["paper_bgcolor"] for figure in [still, *live]} == {"#ffffff"}
    assert {figure["config"]["showSendToCloud"] for figure in live} == {False}
    assert re.search(r'<table class="rules">.*flipper_length_mm (&gt;|≤)', text, re.DOTALL)


def test_no_name_is_cut(exported, scene_for, customers):
    name = "How much the customer spent with us in the twelve months before the survey"
    frame = customers.select_dtypes("number").iloc[:, -3:].set_axis([name, "b", "c"], axis=1)
    text, figures = text_and_figures(exported("report", scene_for(frame, KMEANS)))
    assert "…" not in text + json.dumps(figures, ensure_ascii=False)
    assert sum(name in json.dumps(figure) for figure in figures) > 4


def test_markup_in_the_data_stays_text(exported, scene_for):
    hostile = "</script><img src=x>"
    frame = pd.DataFrame({hostile: [1, 2, 4, 3.5], "b": [3, 1, 2, 9], "name": [hostile, "p", "q", "r"]})
    text, figures = text_and_figures(exported("report", scene_for(frame)))
    assert "<img" not in text and "&lt;img src=x&gt;" in text
    assert hostile in [label["text"] for label in figures[0]["layout"]["meta"]["labels"]]


def test_a_known_label_that_is_refused_is_noted_and_costs_no_export(exported, scene_for, customers):
    scene = scene_for(customers, {"cluster": {"method": "kmeans", "k": 3}, "truth": "customer_id"})
    numbers, refusal = json.loads(exported("summary", scene)), "customer_id has 600 different values"
    assert (numbers["ari"], len(numbers["cluster_sizes"])) == (None, 3)
    assert refusal in " ".join(numbers["notes"])
    text, _ = text_and_figures(exported("report", scene))
    assert refusal in text
    assert "adjusted Rand index" not in text


KMEANS = {"cluster": {"method": "kmeans", "k": 3}}


def test_the_summary_comes_first_and_has_no_table(exported, scene_for):
    scene = scene_for("penguins", KMEANS)
    summary, rest = text_and_figures(exported("report", scene))[0].split("</section>")
    assert f"<h1>{finding(scene)}</h1>" in summary and "<table" not in summary
    assert all(part in summary for part in ("flipper_length_mm: high", "species: Gentoo", "Keep in mind"))
    assert rest.index('<table class="members"') < rest.index("<h2>Methods") < rest.index('<table class="rates"')


def test_a_selection_does_not_fade_the_map(exported, scene_for):
    plain, selected = (scene_for("iris", **state) for state in ({}, {"selection": {"rows": [1, 2, 3]}}))
    assert selected.selected.sum() == 3
    assert text_and_figures(exported("report", selected))[1] == text_and_figures(exported("report", plain))[1]


def test_a_3d_map_keeps_the_users_angle(exported, scene_for):
    scene = scene_for("iris", {"reduce": {"components": 3}}, view={"three_d": True})
    camera = {"eye": {"x": 0.1, "y": 2.0, "z": 0.3}}
    turned = {"of": draw_map(scene).figure["layout"]["uirevision"], "camera": camera}
    scene = scene_for("iris", {"reduce": {"components": 3}}, view={"three_d": True, "viewpoints": [turned]})
    assert text_and_figures(exported("report", scene))[1][0]["layout"]["scene"]["camera"] == camera


def test_the_typeface_holds_the_japanese_that_is_used_and_little_else(exported, scene_for):
    frame = pd.DataFrame({"鰹": [1, 2, 4, 3.5], "b": [3, 1, 2, 9]})
    sources = re.findall(r'url\("data:;base64,(.*?)"\)', exported("report", scene_for(frame)).decode())
    assert sum(map(len, sources)) < 120_000
    assert ord("鰹") in TTFont(io.BytesIO(base64.b64decode(sources[1]))).getBestCmap()


def test_a_selection_that_the_user_kept_in_a_figure_is_explained(exported, scene_for):
    scene = scene_for("iris", selection={"rows": [1, 2, 3]}, view={"figures": {"map": {"highlight": True}}})
    text, figures = text_and_figures(exported("report", scene))
    assert "The 3 selected rows stand out" in text and figures[0]["edited"]["edits"] == {"highlight": True}


def table_in(text, name):
    rows = re.findall("<tr>(.*?)</tr>", re.search(f'<table class="{name}">.*?</table>', text, re.DOTALL)[0])
    return [re.findall("<t[hd].*?>(.*?)</t[hd]>", row) for row in rows]


def test_every_rate_is_printed_and_a_cut_table_says_only_what_was_cut(exported, scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 12))).add_prefix("x")
    frame["shop"] = list("abcdefghijkl") * 10
    text, _ = text_and_figures(exported("report", scene_for(frame, KMEANS)))
    rates = table_in(text, "rates")
    assert [row[0] for row in rates[1:]] == [f"shop: {shop}" for shop in "abcdefghijkl"]
    assert (rates[0][-1], rates[1][-1]) == ("All", "8.3%")
    assert "The first 10 of 12 rows are shown. The workbook" in text


def test_a_questionnaire_is_told_once_and_its_items_wrap(exported, scene_for):
    random, answers = np.random.default_rng(0), np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
    levels = (random.normal(2.5, 1, (90, 1)) + random.normal(0, 0.6, (90, 4))).clip(0, 4).astype(int)
    frame = pd.DataFrame(
        answers[levels], columns=[f"These days I feel {how}" for how in ("calm", "safe", "well", "fit")]
    )
    scene = scene_for(frame, {"reduce": {"method": "factor", "components": 1}, "cluster": {"method": "auto"}})
    methods = methods_paragraph(scene.analysis, "en")
    assert methods.count("I feel calm") == 1 and "all 4 variables" in methods and "Auto" not in methods
    text, _ = text_and_figures(exported("report", scene))
    assert re.search(r'<td class="wordy">These days I feel \w+, These', text)
    assert '<table class="loadings">' not in text


def test_the_workbooks_settings_can_be_read(exported, scene_for):
    recipe = KMEANS | {"filters": [{"column": "species", "values": ["setosa"], "exclude": True}]}
    scene = scene_for("iris", recipe | name_cluster(scene_for("iris", recipe).analysis, 1, "Tall"))
    settings = pd.read_excel(io.BytesIO(exported("workbook", scene)), "Settings", index_col=0, engine="openpyxl")[
        "Value"
    ]
    assert settings["filters.values"] == "setosa"
    assert not settings.str.contains("[{[]").any()


def test_an_embeddings_columns_are_not_described(exported, scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 64))).add_prefix("emb_")
    text, figures = text_and_figures(exported("report", scene_for(frame)))
    assert "Scree plot" in text and "KMO" not in text
    assert "emb_" not in text.partition("<h2>Methods")[0] + text.partition("<h2>Tables")[2]
    assert "emb_" not in json.dumps(figures[1:])


@pytest.mark.parametrize(("tab", "drawn"), [("map", False), ("heat_map", True)])
def test_without_clusters_the_heat_map_is_for_those_who_look_at_it(exported, scene_for, tab, drawn):
    assert (b"<h2>Heat map" in exported("report", scene_for("iris", screen={"tab": tab}))) == drawn


def test_typical_rows_named_by_a_paragraph_are_listed_and_head_no_column(exported, scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3))).add_prefix("x")
    frame["name"] = [f"Letter {row} " + "tells of the long journey home " * 8 for row in range(30)]
    text, _ = text_and_figures(exported("report", scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})))
    assert len(re.findall(r"<li>Letter \d+ .*<small>x\d", text)) == 6 and '<table class="members' not in text
