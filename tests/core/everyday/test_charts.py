"""What charts draw and call things."""

import html

import numpy as np
import pandas as pd
import pytest
from everyday import (
    drawn,
    measurements,
    word_counts,
)

from dimlens.core.charts.heat_map import draw_heat_map
from dimlens.core.charts.map import draw_map
from dimlens.core.charts.pair_plot import draw_pair_plot
from dimlens.core.charts.parts.arrows import in_turn
from dimlens.core.charts.parts.base import short
from dimlens.core.charts.parts.colouring import Colouring, colour_choice, nth_group
from dimlens.core.charts.parts.density import crowd
from dimlens.core.charts.parts.ordering import ordered_levels
from dimlens.core.charts.parts.timeline import timeline
from dimlens.core.charts.weights import draw_parts
from dimlens.core.explain.contrast import bin_shares
from dimlens.core.export import report


def test_dates_that_allow_both_orders_follow_the_file(read):
    days = ["05/01/2024", "12/01/2024", "02/02/2024", "09/02/2024", "01/03/2024"]
    for dates in (days, [f"{day[3:5]}/{day[:2]}/2024" for day in days]):
        assert ordered_levels(read(measurements().assign(date=dates * 24)).by_name["date"])[0] == dates


def test_a_histogram_of_years_has_no_false_gaps():
    for count in (14, 20, 64):
        assert np.ptp(bin_shares(np.arange(1950.0, 1950 + count))[0][:-1]) == 0


def test_a_file_of_one_time_has_no_slider(scene_for):
    for years, steps in (([2020], None), ([2020, 2021], ["2020", "2021"])):
        found = timeline(scene_for(measurements().assign(year=drawn(years)), view={"time": "column:year"}))
        assert (found and list(found.values)) == steps


def test_an_axis_of_one_column_does_not_push_out_those_that_shape_the_other():
    size_and_age = np.array([[-0.06, 0.86, 0.98, 0.82, -0.9], [0.97, 0.08, -0.1, 0.16, 0.08]])
    assert in_turn(size_and_age, 4).tolist() == [2, 0, 4, 1]
    assert in_turn(np.array([[9, 8, 0, 0], [0, 0, 0.2, 0.3]]), 3).tolist() == [0, 3, 1]


def test_a_shortened_name_keeps_its_last_number_whole():
    assert short("#100 municipality 180 · 1982", 24).endswith("…180 · 1982")
    assert short("#99 municipality 180 · 1981", 24).endswith("…180 · 1981")


def test_the_heat_map_of_a_correspondence_analysis_names_its_distance(scene_for):
    sentence = draw_heat_map(scene_for(word_counts(), {"reduce": {"method": "ca"}})).sentence
    assert "chi-squared distance" in sentence and "shares" in sentence


def test_the_chart_of_parts_shows_the_column_that_its_sentence_names(scene_for):
    drawing = draw_parts(
        scene_for(word_counts().assign(w30=drawn([9, 10])), {"reduce": {"method": "nmf"}, "scaling": "none"})
    )
    assert "most of w30" in drawing.sentence and "w30" in drawing.figure["layout"]["yaxis"]["ticktext"]


def test_a_shortened_category_keeps_its_whole_answer():
    assert short("wind_turbine_farms=no_increase", 18).endswith("=no_increase")


def test_a_map_of_few_answer_patterns_says_that_its_points_are_stacked(scene_for):
    answers = pd.DataFrame({name: drawn(["for", "against"], seed) for seed, name in enumerate("abc")})
    assert "share one point" in draw_map(scene_for(answers, {"reduce": {"method": "mca"}})).sentence
    assert "share one point" not in draw_map(scene_for(measurements())).sentence


def test_a_sorted_table_is_not_called_stacked_for_its_first_rows(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3_000, 3))).add_prefix("m")
    frame.iloc[:400] = 0.5
    assert "Identical rows" not in draw_map(scene_for(frame)).sentence


@pytest.mark.parametrize("levels", [["<1", "1-2", ">2"], ["Jan", "Feb", "Mar", "Apr"], ["wave 2", "wave 10"]])
def test_bands_and_months_are_in_their_own_order_in_a_legend(scene_for, levels):
    traces = draw_map(scene_for(measurements().assign(band=drawn(levels)))).figure["data"]
    assert [html.unescape(trace["name"]) for trace in traces if trace.get("showlegend")] == levels


def test_a_short_name_keeps_some_of_its_last_word():
    assert short("<1 Married LargeCity", 16) != short("<1 Married Copenhagen", 16)


def test_in_a_crowd_no_group_lies_wholly_on_top(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4_000, 3))).assign(sex=["f"] * 2_000 + ["m"] * 2_000)
    traces = draw_map(scene_for(frame)).figure["data"]
    assert [trace["name"] for trace in traces if "customdata" in trace] == ["f", "m"] * 8
    assert [trace["name"] for trace in traces if trace.get("showlegend")] == ["f", "m"]


def test_the_pairs_of_a_correspondence_analysis_are_of_shares(scene_for):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(np.outer(rng.lognormal(5, 1, 30), [1, 2, 3]))).add_prefix("c")
    scene = scene_for(counts, {"reduce": {"method": "ca"}}, view={"pair": ["c0", "c1"]})
    shares = counts.div(counts.sum(axis=1), axis=0)
    assert f"correlation of {shares['c0'].corr(shares['c1']):.2f}" in draw_pair_plot(scene).sentence.replace("−", "-")


def test_a_path_that_stands_still_has_no_arrowhead(scene_for):
    first = measurements().head(12).assign(state=list("abcdefghijkl"), year=1985)
    later = first.assign(year=1990, m0=first["m0"] + 5 * (np.arange(12) < 4))
    scene = scene_for(pd.concat([first, later], ignore_index=True), view={"path": "column:state"})
    heads = [one["marker"] for one in draw_map(scene).figure["data"] if one.get("marker", {}).get("symbol") == "arrow"]
    assert sum(np.count_nonzero(head["size"]) for head in heads) == 4


def test_the_map_is_coloured_by_a_column_whose_groups_can_be_told_apart(scene_for):
    frame = measurements().assign(
        maker=drawn([f"make {letter}" for letter in "abcdefghijklmnopq"]), fuel=drawn(["G", "D"])
    )
    assert colour_choice(scene_for(frame)) == "column:fuel"
    assert colour_choice(scene_for(frame.drop(columns="fuel"))) == "column:maker"


def test_a_report_lists_the_words_that_weigh_most(scene_for):
    frame = word_counts().assign(zebra=np.repeat([0, 9], len(word_counts()) // 2))
    scene = scene_for(frame, {"reduce": {"method": "nmf"}})
    [parts] = [block for block in report._tables(scene) if block["name"] in report.OF_COLUMNS][:1]
    assert "zebra" in str(parts) and "the 30 that weigh most" in str(parts)


def test_a_sample_of_a_crowd_draws_no_walls_between_large_groups(scene_for):
    x, y = np.random.default_rng(0).random((2, 20_000))
    colours = Colouring("", [nth_group(name, at) for at, name in enumerate("ab")], (x > 0.505).astype(np.int8))
    shown = crowd(scene_for("iris"), colours, x, y, np.ones(len(x), bool), None, 5_000, 4_000).shown
    assert np.mean((x[shown] > 0.5) & (x[shown] < 0.505)) < 0.012
