"""Clusters as a manager reads them: traits, rates, words, and rules that are checked as they are printed."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from dimlens.components.tabs.clusters import cluster_regions
from dimlens.components.tabs.segments import segments_card
from dimlens.core.charts.registry import side_charts
from dimlens.core.charts.segment_tables import shown_rates
from dimlens.core.charts.silhouettes import draw_silhouettes
from dimlens.core.explain.names import name_cluster
from dimlens.core.explain.profiles import profiles
from dimlens.core.explain.segments.outcomes import outcomes
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.explain.segments.rules import round_threshold, rules
from dimlens.core.explain.segments.words import distinctive_words, words_in
from dimlens.core.explain.stages import verdict
from dimlens.core.export.methods import methods_paragraph
from dimlens.core.export.recipes import portable_recipe
from dimlens.core.export.workbook import english_workbook
from dimlens.core.pipeline import clustering, prepared


def kmeans(k, **more):
    return {"cluster": {"method": "kmeans", "k": k}, **more}


def traits(analysis, number):
    return {one.words.text(): one.figures and one.figures.text() for one in analysis[portraits].each[number - 1].traits}


def meets(frame, condition):
    """As a reader would apply it."""
    if found := re.fullmatch(r"\((.*), or blank\)", condition):
        return meets(frame, found[1]) | frame[next(name for name in frame if name in found[1])].isna()
    if found := re.fullmatch(r"(\w+) is (not )?blank", condition):
        return frame[found[1]].isna() ^ bool(found[2])
    if found := re.fullmatch(r"(\w+) is (not )?(.*)", condition):
        return (frame[found[1]].isin(re.findall("“(.*?)”", found[3])) ^ bool(found[2])) & frame[found[1]].notna()
    return frame.eval(condition.replace("≤", "<=").replace(",", ""))


def test_only_what_sets_a_cluster_apart_is_a_trait(analysis_for, customers):
    luck = np.random.default_rng(1).normal(size=600)
    luck[customers.spend.idxmax()] = 12  # moves a mean, and no rank
    analysis = analysis_for(customers.assign(luck=luck), kmeans(3))
    big = customers.spend[customers.spend > 600]
    assert traits(analysis, 2)["spend: high"] == f"average {big.mean():.0f} (all: {customers.spend.mean():.0f})"
    assert not any("luck" in words for number in (1, 2, 3) for words in traits(analysis, number))


def test_answers_are_told_in_their_own_words_even_when_reversed(analysis_for, tmp_path):
    keen = np.arange(60) < 40
    answers = np.where(keen, np.resize(["Agree", "Strongly agree"], 60), np.resize(["Disagree", "Neutral"], 60))
    frame = pd.DataFrame({"likes": answers, "score": np.where(keen, 4, 1) + np.arange(60) % 2})
    frame.assign(plan=np.where(np.arange(60) < 41, "gold", "free")).to_csv(tmp_path / "t.csv", index=False)
    reading = {"reversed": {"likes": [1, 5], "score": [1, 5]}}
    recipe = kmeans(2, reduce={"method": "famd"}, reading=reading)
    assert traits(analysis_for(tmp_path / "t.csv", recipe), 1) == {
        "likes: “Agree” or “Strongly agree”": "100% (all: 67%)",
        "plan: “gold”": "100% (all: 68%)",
        "score: high": "average 4.5 (all: 3.5)",
    }


@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("yes", "no"), (True, False), ("left", "kept"), (2, 1), ("有", "無")])
def test_an_outcome_is_a_rate_however_it_is_coded(analysis_for, customers, yes, no):
    gone = np.random.default_rng(2).random(600) < np.where(customers.age > 55, 0.8, 0.1)
    frame = customers.assign(gone=[yes if one else no for one in gone])
    analysis = analysis_for(frame, kmeans(3, features=["age", "spend", "visits"]))
    rate, known = shown_rates(analysis[portraits], 3)[0], gone[analysis[prepared].rows]
    assert rate.title.text().lower() == f"gone: {yes}".lower()
    assert (rate.by_group[3], rate.overall) == (known[analysis[clustering].labels == 3].mean(), known.mean())


@pytest.mark.parametrize(
    "recipe",
    [
        kmeans(5, missing="impute", reduce={"method": "famd"}),
        kmeans(40, missing="impute"),
        {"cluster": {"method": "dbscan", "eps": 0.2}},
    ],
)
def test_the_printed_rules_give_each_row_one_cluster_and_the_stated_figures(analysis_for, customers, recipe):
    customers.loc[::7, "age"] = customers.loc[::11, "region"] = None
    analysis = analysis_for(customers, recipe)
    frame, labels, found = customers.iloc[analysis[prepared].rows], analysis[clustering].labels, analysis[rules]
    met = np.array([np.all([meets(frame, one.text()) for one in rule.conditions], axis=0) for rule in found.each])
    assert (met.sum(axis=0) == 1).all()
    for rule, rows in zip(found.each, met, strict=True):
        assert (rule.rows, rule.right) == (rows.sum(), np.mean(labels[rows] == rule.number))
    assert (found.each[-1].number == 0) == (labels == 0).any()
    assert 0.4 < found.accuracy <= sum(rule.rows * rule.right for rule in found.each) / len(labels)


def test_rules_that_only_fit_their_own_rows_get_no_credit(analysis_for):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 400))).add_prefix("gene")
    found = analysis_for(noise, kmeans(2))[rules]
    assert found.accuracy < 0.75 < 0.9 < sum(rule.rows * rule.right for rule in found.each) / 60


@pytest.mark.parametrize(
    ("below", "above", "cut"),
    [([1, 2], [3, 4], 2), ([0, 432.1], [611.7], 500), ([1000.01], [1000.39], 1000.2), ([-0.37], [-0.21], -0.3)],
)
def test_a_threshold_is_the_roundest_that_parts_the_rows(below, above, cut):
    assert round_threshold(np.array(below, float), np.array(above, float)) == cut


@pytest.mark.parametrize(
    ("late", "broken", "words"),
    [
        ("The parcel was late and the courier rude, order {}", "My battery drains and the screen flickers, order {}",
         {"parcel", "late", "courier", "rude"}),
        ("注文{}の配送が遅い。ドライバーの態度も悪い", "注文{}のバッテリーと画面がすぐに故障しました",
         {"配送", "遅い", "ドライバー", "態度", "悪い"}),
    ],
)  # fmt: skip
def test_embedded_texts_are_described_by_their_words(scene_for, late, broken, words):
    first = np.arange(60) < 35
    vectors = np.random.default_rng(0).normal(size=(60, 20)) + np.outer(first, np.resize([3, -3], 20))
    texts = [(late if one else broken).format(f"<b>{row}") for row, one in enumerate(first)]
    scene = scene_for(pd.DataFrame(vectors).add_prefix("e").assign(text=texts), kmeans(2))
    (trait,), member = scene[portraits].each[0].traits, scene[portraits].each[0].members[0]
    assert set(trait.words.values["words"]) == words and member.text in texts[:35]
    assert not re.search(r"\be\d+\b", str(segments_card(scene)))
    assert "profile" not in [region.name for region in cluster_regions(scene)]


def test_words_leave_out_grammar_and_addresses():
    assert words_in("It's the café's ＢＥＳＴ http://a.example/x 駅から近いです") == ["café", "best", "駅", "近い"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("うどんがおいしいです。ありがとうございました。", {"うどん", "おいしい"}),
        (
            "安くておいしかった。スタッフもやさしくて、ゆっくりできました",
            {"おいしい", "スタッフ", "やさしい", "ゆっくり"},
        ),
        ("部屋がうるさいので、あまり眠れませんでした。", {"部屋", "うるさい"}),
        ("これには、実行するために必要なものが含まれています", {"実行", "必要"}),
    ],
)
def test_words_in_hiragana_are_told_from_the_grammar(text, words):
    assert set(words_in(text)) == words


def test_words_are_found_behind_a_long_opening():
    texts = ["Dear customer service, " * 50 + complaint for complaint in ["refund"] * 20 + ["delivery"] * 20]
    assert distinctive_words(texts, np.repeat([0, 1], 20), np.array([20, 20])) == [["refund"], ["delivery"]]


def test_each_word_in_hiragana_is_a_word_of_its_own():
    texts = ["うどんがおいしい"] * 20 + ["ベッドがかたい"] * 20
    assert distinctive_words(texts, np.repeat([0, 1], 20), np.array([20, 20]))[0] == ["うどん", "おいしい"]


def test_a_large_table_is_sampled_and_says_so_but_counts_every_row(analysis_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2)), columns=["a", "b"])
    frame.loc[:9_999, "a"] += 20
    analysis = analysis_for(frame, kmeans(2))
    assert "random sample of 6,000 rows" in analysis[portraits].notes[0].text()
    assert "random sample of 5,000 rows" in analysis[rules].notes[1].text()
    assert [rule.rows for rule in analysis[rules].each] == [10_000, 10_000]


def test_segments_are_called_so_in_every_heading_and_sheet(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    scene = scene_for(frame.assign(churn=["yes", "no"] * 100), {"cluster": {"method": "auto"}})
    titles = [region.title for region in cluster_regions(scene)]
    assert titles[0] == "What the segments are" and not re.search("cluster", " ".join(titles), re.IGNORECASE)
    book = openpyxl.load_workbook(io.BytesIO(scene[english_workbook].tobytes()))
    assert book.sheetnames[-5:-1] == ["Segments", "Rates", "Rules", "Segment profiles"]
    assert list(book["Rates"].values)[-1] == ("All", 0.5)
    assert "cross-validation" in list(book["Rules"].values)[-1][0]


def test_named_segments_are_still_segments_under_their_recipe(scene_for):
    may, june = (pd.DataFrame(one, columns=list("abcd")) for one in np.random.default_rng(0).normal(size=(2, 200, 4)))
    first = scene_for(may, {"cluster": {"method": "auto"}}).analysis
    recipe = portable_recipe(first.with_recipe(first.recipe.edited(name_cluster(first, 1, "Loyal"))))
    later = scene_for(june, recipe)
    assert later.recipe.cluster.method != "auto"
    assert cluster_regions(later)[0].title == "What the segments are"
    assert later.t("chart.profile.title") == "Segment profiles"


def test_what_is_said_of_segments_does_not_call_them_clusters(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    scene = scene_for(frame, {"cluster": {"method": "auto"}})
    said = [scene.text(one.sentence) for one in scene[verdict].findings] + [draw_silhouettes(scene).sentence]
    said += [scene.t(key) for key in ("structure.numbers.gap", "chart.profile.help", "chart.silhouettes.help")]
    said += [scene.t("structure.unjudged", n=2)]
    assert all("segment" in one.lower() and not re.search("cluster(?!-free)", one.lower()) for one in said), said
    assert scene.t("structure.verdict.none") == "No clear clusters"
    assert (
        scene.with_screen(language="ja")
        .t("structure.no_gap")
        .startswith("セグメント間の切れ目は、同じ形でクラスタのない")
    )
    assert "No distinct groups were found" in methods_paragraph(scene.analysis, "en")


def test_no_side_chart_lists_the_columns_of_an_embedding(scene_for):
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 100)))
    assert side_charts(scene_for(numbers.add_prefix("emb_"))) == ["scree", "faithfulness"]
    assert side_charts(scene_for(numbers.add_prefix("gene"))) == ["scree", "weights"]


def test_the_workbook_speaks_in_the_terms_of_its_method(analysis_for):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(9, (8, 4)), columns=list("abcd"))
    book = openpyxl.load_workbook(io.BytesIO(analysis_for(counts, {"reduce": {"method": "ca"}})[english_workbook]))
    assert next(book["Inertia"].values)[:2] == ("Dimension", "Inertia")


@pytest.mark.parametrize("recipe", [{"reduce": {"method": "ca"}}, {"even_totals": True}])
def test_counts_that_were_compared_by_their_shares_are_told_in_shares(analysis_for, recipe):
    sizes = np.random.default_rng(0).integers(1, 500, (40, 1))
    counts = pd.DataFrame(np.repeat([[8, 1, 1], [2, 5, 3]], [24, 16], axis=0) * sizes, columns=["tea", "milk", "beer"])
    analysis = analysis_for(counts, kmeans(2, features=list(counts), **recipe))
    assert traits(analysis, 1)["tea: high"] == "on average 80% of the row (all: 56%)"
    assert analysis[rules].accuracy == 1
    assert re.fullmatch(r"share of \w+ [>≤] \d+%", analysis[rules].each[0].conditions[0].text())


def test_a_card_has_no_rate_that_differs_only_by_chance(analysis_for):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([[0], [9]], 45, 0), columns=["a", "b"]
    )
    frame = frame.assign(room=["x", "y", "z"] * 30, town=["p"] * 40 + ["q"] * 50, churn=["yes", "no"] * 45)
    described = analysis_for(frame, kmeans(2))[portraits]
    assert [rate.of.name for rate in shown_rates(described, 1)] == ["churn", "town"]
    assert len(described.outcomes) == 3


def test_a_column_that_only_codes_another_has_no_rates_unless_asked_for(analysis_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=["a", "b"])
    frame = frame.assign(town=["p", "q", "r"] * 30, zone=["z", "x", "y"] * 30, room=np.repeat(["z", "x", "y"], 30))
    for recipe, names in (({}, {"town", "room"}), ({"truth": "zone"}, {"zone", "room"})):
        assert {rates[0].of.name for rates in analysis_for(frame, kmeans(2) | recipe)[portraits].outcomes} == names


def test_a_rate_is_a_finding_only_on_the_cards_that_it_sets_apart(analysis_for):
    random, sizes = np.random.default_rng(0), [300, 200, 100]
    frame = pd.DataFrame(random.normal(size=(600, 2)) + np.repeat([[0], [20], [40]], sizes, 0), columns=["a", "b"])
    yes = np.concatenate([np.arange(size) < count for size, count in zip(sizes, [111, 40, 65], strict=True)])
    answers = np.where(yes, "yes", "no")
    frame = frame.assign(member=answers, churn=answers, height=random.normal(170, 9, 600))
    frame.loc[[0, 299], "member"] = "no", "yes"  # or it would be the outcome again
    described = analysis_for(frame, kmeans(3, features=["a", "b"]))[portraits]
    cards = [{rate.of.name: rate.comparison(n).text() for rate in shown_rates(described, n)} for n in (1, 2, 3)]
    assert cards[0] == {"churn": "no clear difference from all: 36%"}  # 37%
    assert cards[1] == cards[2] == {"churn": "all: 36%", "member": "all: 36%"}


def test_typical_members_show_a_ratio_to_six_digits(analysis_for):
    frame = pd.DataFrame({"ratio": [1 / 3] * 20 + [13 / 3] * 20, "income": [1234567.25] * 20 + [7654321.25] * 20})
    found = analysis_for(frame, kmeans(2, features=["ratio", "income"]))[portraits].each
    cells = sorted([value for _, value in portrait.members[0].cells] for portrait in found)
    assert cells == [["0.333333", "1234567.25"], ["4.33333", "7654321.25"]]


def test_typical_members_of_a_wide_table_show_what_sets_their_cluster_apart(analysis_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30))).add_prefix("x")
    frame.loc[:19, "x29"] += 50
    frame["oil"] = ["corn", "olive"] * 30
    for portrait in analysis_for(frame, kmeans(2, scaling="none"))[portraits].each:
        names = [name for name, _ in portrait.members[0].cells]
        assert (names[:2], len(set(names))) == (["oil", "x29"], 20)


def test_rows_are_not_typical_for_their_filled_gaps(analysis_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 8))).add_prefix("x")
    frame["x0"] += np.arange(200) % 2 * 20
    frame.iloc[:40, 4:] = np.nan
    analysis = analysis_for(frame, kmeans(2))
    assert len(analysis[prepared].rows) == 200 and np.concatenate(analysis[profiles].typical).min() >= 40


def test_typical_members_are_numbered_where_many_rows_share_a_label(scene_for):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=["a", "b", "c"])
    grades = [f"G{row % 4}" for row in range(120)]
    recipe = {"roles": {"grade": "label"}, "cluster": {"method": "kmeans", "k": 2}}
    scene = scene_for(table.assign(grade=grades), recipe)
    rows = scene[profiles].typical[0][:3]
    assert scene[portraits].each[0].names == [f"{grades[row]} (#{row + 1})" for row in rows]
    named = scene_for(table.assign(grade=[f"G{row}" for row in range(120)]), recipe)
    assert named[portraits].each[0].names == [f"G{row}" for row in rows]


def test_rates_need_no_cluster_where_every_row_is_noise(scene_for):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "c"])
    scene = scene_for(table.assign(churn=["yes", "no"] * 30), {"cluster": {"method": "dbscan", "eps": 1e-6}})
    assert (scene[clustering].noise, len(scene[portraits].outcomes)) == (60, 1)
    assert "select_cluster" in str(segments_card(scene))


def test_an_average_has_the_digits_that_its_spread_needs(analysis_for):
    size = np.repeat([0.0, 9.0], 40) + np.linspace(0, 1, 80)
    frame = pd.DataFrame({"a": size, "b": size**2, "density": np.repeat([1.056, 1.064], 40)})
    frame["density"] += np.tile([-0.01, 0.01], 40)
    ((rate,),) = outcomes(analysis_for(frame, {"features": ["a", "b"]}), np.repeat([1, 2], 40), 3)
    assert [rate.texts(number) for number in (1, 2)] == [["1.056", "1.06"], ["1.064", "1.06"]]


@pytest.mark.parametrize("method", ["mixture", "graph"])
def test_a_column_that_is_left_out_as_rare_is_named(analysis_for, method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["a", "b"])
    frame["literate"] = (np.arange(100) < 3).astype(int)
    analysis = analysis_for(frame, {"features": list(frame), "cluster": {"method": method}})
    assert (
        analysis[clustering].notices[-1].message.text().startswith("The column literate had no part in the clustering")
    )


def test_a_word_that_hardly_any_member_has_does_not_describe_a_cluster():
    texts = ["garden"] * 8 + ["letter"] * 40 + ["sister"] * 1552
    assert distinctive_words(texts, np.repeat([0, 1], [400, 1200]), np.array([400, 1200]))[0] == ["letter"]


@pytest.mark.parametrize(("mean", "said"), [(4.8, False), (6.5, True)])
def test_a_cluster_level_with_the_low_one_is_not_in_the_middle(analysis_for, mean, said):
    sizes = [100, 60, 40]
    sugar = np.repeat([mean, 4.6, 9.2], sizes) + np.resize([-0.1, 0, 0.1], 200)
    frame = pd.DataFrame({"sugar": sugar, "a": np.repeat([0.5, 9.5, 0.5], sizes) + np.resize([0, 0.1], 200)})
    assert ("sugar: in the middle" in traits(analysis_for(frame, kmeans(3)), 1)) == said
