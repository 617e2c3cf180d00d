"""What the cards and profiles say of a cluster."""

import numpy as np
import pandas as pd
import pytest
from everyday import (
    ROWS,
    drawn,
    measurements,
    with_a_named_cluster,
)

from dimlens.core.actions.naming import name_cluster
from dimlens.core.actions.selecting import set_aside
from dimlens.core.actions.setting import change_filter
from dimlens.core.charts.profile import profile_texts
from dimlens.core.charts.segment_tables import rate_sheet, shown_rates
from dimlens.core.cluster import auto
from dimlens.core.explain.profiles import profiles
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.explain.segments.rules import grow
from dimlens.core.explain.segments.traits import traits_in
from dimlens.core.explain.segments.variables import Variable
from dimlens.core.export.report_summary import segments


def test_a_flag_is_told_as_yes_or_no(analysis_for):
    partner = (np.arange(ROWS) < 70).astype(int)
    frame = (measurements() + 90 * partner[:, None]).assign(partner=partner)
    each = analysis_for(frame, {"cluster": {"method": "kmeans", "k": 2}, "features": ["partner", "m0"]})[portraits].each
    for portrait, words in zip(each, ["partner: yes", "partner: no"], strict=True):
        assert words in [trait.words.text() for trait in portrait.traits]


def test_the_cluster_between_the_others_is_described(towns):
    assert {trait.words.text() for trait in towns[0].traits} == {"m0: in the middle", "m1: in the middle"}


def test_a_typical_member_is_told_from_its_namesakes(towns):
    assert towns[0].names == ["Town G (#31)", "Town G (#32)", "Town G (#33)"]


def test_the_overall_mean_is_written_alike_on_every_card(analysis_for):
    frame = measurements(2) / 900 + np.repeat([17.0, 18.6, 30], [50, 60, 10])[:, None]
    frame["m0"] = frame.m0.where(frame.index < 50, frame.m0 + 0.9)
    each = analysis_for(frame, {"cluster": {"method": "kmeans", "k": 3}})[portraits].each
    figures = [trait.figures.text() for one in each for trait in one.traits if "m0" in trait.words.text()]
    assert len(figures) == 3 and len({text.split("all")[1] for text in figures}) == 1


def test_the_mean_of_a_centred_column_reads_as_zero(scene_for):
    frame = (measurements() - measurements().mean()).round(3)
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 3}})
    figures = [trait.figures.text("en") for one in scene[portraits].each for trait in one.traits]
    assert figures and all(text.endswith("(all: 0)") for text in figures)
    assert [line[-1] for line in profile_texts(scene, [0, 1, 2], [1, 2, 3])] == ["0"] * 3


def test_the_emptiest_rows_are_not_typical_where_no_row_is_complete(analysis_for):
    frame = measurements(6)
    frame.iloc[60:] += 60
    frame.iloc[:50, 0] = np.nan
    frame.iloc[50:60, :5] = np.nan
    frame.iloc[50:60, 5] = 50
    typical = analysis_for(frame, {"cluster": {"method": "kmeans", "k": 2}})[profiles].typical
    assert [len(rows) for rows in typical] == [5, 5] and not set(np.concatenate(typical)) & set(range(50, 60))


def test_a_typical_member_of_a_panel_has_its_year(analysis_for):
    frame = measurements().assign(state=np.repeat([f"State {c}" for c in "ABCDEFGHIJKLMNOPQRSTUVWX"], 5))
    frame = frame.assign(year=np.tile(range(1990, 1995), 24))
    first = analysis_for(frame, {"cluster": {"method": "kmeans", "k": 2}})
    rows = first[profiles].typical[0][:3]
    assert first[portraits].each[0].names == [f"{frame.state[row]} {frame.year[row]}" for row in rows]


def test_the_mean_of_a_year_has_no_thousands_separator(scene_for):
    frame = measurements(1).assign(birthyear=drawn(range(1940, 2000)), rent=drawn(range(1040, 2000), 2))
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 4}})
    traits = {trait.words.text()[0]: trait.figures.text() for one in scene[portraits].each for trait in one.traits}
    years, rents = profile_texts(scene, [1, 2], [1, 2])
    assert "," not in traits["b"] + "".join(years) and "," in traits["r"] and "," in rents[0]


def test_a_price_just_under_the_usual_one_is_not_called_low(scene_for):
    frame = pd.DataFrame(
        {"week": np.repeat([0, 50, 100], 40), "price": [2.39] * 40 + [2.4, 2.4, 2.4, 1.3] * 10 + [2.7] * 40}
    )
    frame = frame.assign(week=frame.week + np.linspace(0, 1, ROWS))
    scene = scene_for(frame, {"scaling": "none", "cluster": {"method": "kmeans", "k": 3}})
    traits = [trait.words.text() for one in scene[portraits].each for trait in one.traits]
    assert [words for words in traits if "price" in words] == ["price: high"]


def test_the_report_quotes_only_the_opening_of_a_speech(scene_for):
    frame = measurements().assign(
        speech=[f"Year {year} began. " + "We shall build roads. " * 100 for year in range(ROWS)]
    )
    scene = scene_for(frame.assign(name=[f"Mayor {n}" for n in range(ROWS)]), {"cluster": {"method": "kmeans", "k": 2}})
    quoted = [text for one in segments(scene) for text, _ in one["texts"]]
    assert len(quoted) == 6 and all(
        text.startswith("Year") and text.endswith("…") and len(text) < 602 for text in quoted
    )


def test_nearly_all_rows_are_not_high_because_one_other_row_is_low(scene_for):
    frame = pd.DataFrame({"far": [*np.linspace(0, 1, 19), 90], "usual": [*np.linspace(2, 3, 20)[1:], 2]})
    scene = scene_for(frame, {"scaling": "none", "cluster": {"method": "kmeans", "k": 2}})
    most, one = ([trait.words.text() for trait in one.traits] for one in scene[portraits].each)
    assert most == ["far: low"] and one == ["far: high", "usual: low"]


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_named_clusters_keep_their_k_when_a_few_rows_are_set_aside(scene_for, method):
    frame, recipe = measurements(), {"cluster": {"method": method}}
    unnamed = scene_for(frame, recipe, selection={"rows": [1]})
    assert "recipe.cluster" not in set_aside(unnamed, keep=False)
    recipe["cluster_names"] = name_cluster(unnamed, 1, "Tall")["recipe.cluster_names"]
    named = scene_for(frame, recipe, selection={"rows": [1]})
    assert set_aside(named, keep=False)["recipe.cluster"]["k"] == len(unnamed[portraits].each)
    assert "recipe.cluster" not in set_aside(named, keep=True)


def test_named_clusters_keep_their_k_under_a_filter_that_takes_few_rows(scene_for):
    named = with_a_named_cluster(scene_for, measurements(), filters=[{"column": "m0"}])
    assert change_filter(named, "m0", 0, 1, "low", "35")["recipe.cluster"]["k"] == len(named[portraits].each)
    for low in ("0", "60"):  # no row, and most
        assert "recipe.cluster" not in change_filter(named, "m0", 0, 1, "low", low)


def test_a_rate_among_few_known_rows_says_how_few(scene_for):
    frame = measurements() + np.repeat([0, 90], [80, 40])[:, None]
    frame["sex"] = ["F"] * 19 + ["M"] + [None] * 60 + ["F"] * 5 + ["M"] * 35
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})
    large, small = (scene.text(shown_rates(scene[portraits], n)[0].comparison(n)) for n in (1, 2))
    assert (large, small) == ("of the 20 with a value; all: 40%", "all: 60%")
    assert [line[-1] for line in rate_sheet(scene.analysis).rows] == [20, 40, 60]


def test_a_slight_yes_or_no_does_not_come_before_a_telling_category(scene_for):
    frame = measurements() + np.repeat([0, 90], ROWS // 2)[:, None]
    frame["paper"], frame["home"] = ["yes", "no"] * (ROWS // 2), np.repeat(["own", "rent", "loan"], ROWS // 3)
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})
    assert [rates[0].of.name for rates in scene[portraits].outcomes] == ["home", "paper"]


def test_a_mixture_that_shrinks_on_to_tied_values_gives_no_segments():
    points, labels = measurements().to_numpy().copy(), 1 + np.arange(ROWS) % 2
    assert not auto._rest_on_ties(np.column_stack([points, labels]), labels)  # a flag is no amount
    points[labels == 1, 0] = 0
    assert auto._rest_on_ties(points, labels)


def test_a_trait_among_few_known_rows_says_how_few(scene_for):
    frame = (measurements() + np.repeat([0, 90], [80, 40])[:, None]).assign(passed=[1] * 50 + [None] * 30 + [0] * 40)
    scene = scene_for(frame[["m0", "passed"]], {"cluster": {"method": "kmeans", "k": 2}})
    figures = [scene.text(trait.figures) for trait in scene[portraits].each[0].traits]
    assert "100% (all: 56%), of the 50 with a value" in figures


def test_one_rows_value_is_not_given_as_its_clusters_mean(scene_for):
    frame = measurements() + 100 * (np.arange(ROWS) < 30)[:, None]
    frame.loc[1:29, "m2"] = np.nan
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})
    assert [bool(text) for text in profile_texts(scene, [2], [1, 2])[0]] == [True, False, True]


def test_a_card_tells_of_a_far_third_of_its_members():
    values = np.random.default_rng(0).normal(size=1_000)
    values[:35] = -6
    labels = np.where(np.arange(1_000) < 100, 1, 2)
    found = dict(traits_in(Variable("price", values, {}, True), labels, np.bincount(labels), np.arange(1_000)))
    assert str(found[1].words) == "price: low" and found[1].strength > 0.5


def test_two_rules_that_differ_in_an_idle_condition_are_one():
    a, b = np.random.default_rng(0).random((2, 900)).round(2)
    labels = np.where(b <= 0.1, 3, np.where(a <= 0.5, 1, 2))
    leaves = grow([Variable("a", a, {}, True), Variable("b", b, {}, True)], labels, 0)
    assert [list(conditions) for conditions, number in leaves if number == 3] == [["b"]]


def test_levels_that_tie_are_told_together_and_of_two_the_one_in_excess(scene_for):
    state = np.tile(list("abcdef"), ROWS // 6)
    far = np.isin(state, list("ab"))
    frame = (measurements() + 100 * far[:, None]).assign(state=state, sex=np.where(far, "m", drawn(list("mff"))))
    described = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})[portraits]
    assert {(str(rate.level), rate.texts(2)[0]) for rate in shown_rates(described, 2)} == {
        ("a or b", "100%"),
        ("m", "100%"),
    }
    assert "f" in [rate.level for rate in shown_rates(described, 1)]


def test_of_traits_that_all_set_a_few_rows_apart_the_farthest_come_first(scene_for):
    frame = measurements(5)
    frame.iloc[:2] = [80, 82, 81, 83, 900]
    described = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})[portraits]
    assert str(described.each[1].traits[0].words) == "m4: high"


def test_a_sum_of_the_features_is_no_outside_evidence(scene_for):
    frame = measurements(4) + np.repeat([0, 60], ROWS // 2)[:, None]
    frame["part"] = frame.m0 + 2 * frame.m2
    scene = scene_for(frame, {"features": ["m0", "m1", "m2"], "cluster": {"method": "kmeans", "k": 2}})
    assert [rates[0].of.name for rates in scene[portraits].outcomes] == ["m3"]


def test_a_card_says_when_a_high_mean_is_that_of_a_minority(scene_for):
    far = np.arange(ROWS) < 40
    frame = (measurements(1) + 900 * far[:, None]).assign(
        snails=np.where(np.arange(ROWS) < 18, np.arange(ROWS) + 50, 0)
    )
    described = scene_for(frame, {"scaling": "none", "cluster": {"method": "kmeans", "k": 2}})[portraits]
    trait = described.each[1].traits[-1]
    assert (str(trait.words), str(trait.figures)[:12]) == ("snails: high in some", "45% have any")


def test_a_pigs_treatment_counts_once_however_often_it_is_weighed(scene_for):
    pig, week = np.divmod(np.arange(400), 10)
    diet = np.array([*"a" * 12, *"b" * 8, *"a" * 8, *"b" * 12])[pig]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)) + 9 * (pig[:, None] < 20)).add_prefix("m")
    recipe = {"cluster": {"method": "kmeans", "k": 2}}
    assert scene_for(frame.assign(diet=diet), recipe)[portraits].outcomes[0][0].differs
    assert not scene_for(frame.assign(diet=diet, id=pig + 101, week=week), recipe)[portraits].outcomes[0][0].differs
