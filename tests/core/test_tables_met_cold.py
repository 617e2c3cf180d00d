"""What everyday tables get by default: panels, price lists, questionnaires and customers."""

import html
import re
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from dimlens import UserError, analyse
from dimlens.core.actions.coding import put_in_order, rating_ends, reverse
from dimlens.core.actions.naming import fix_edits, name_cluster, name_component
from dimlens.core.actions.selecting import set_aside
from dimlens.core.actions.setting import change_filter
from dimlens.core.actions.shaping import change_division
from dimlens.core.base import say
from dimlens.core.base.reading_options import Reading
from dimlens.core.charts.heat_map import draw_heat_map
from dimlens.core.charts.map import draw_map
from dimlens.core.charts.parts.arrows import in_turn
from dimlens.core.charts.parts.base import short
from dimlens.core.charts.parts.ordering import ordered_levels
from dimlens.core.charts.parts.timeline import timeline
from dimlens.core.charts.profile import profile_texts
from dimlens.core.charts.segment_tables import rate_sheet, shown_rates
from dimlens.core.charts.weights import draw_parts
from dimlens.core.choose.roles import unused_columns
from dimlens.core.choose.suited import suited
from dimlens.core.cluster import auto
from dimlens.core.cluster.panel import panel_columns
from dimlens.core.explain.compare import changed_settings
from dimlens.core.explain.contrast import bin_shares
from dimlens.core.explain.profiles import profiles
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.explain.segments.rules import grow
from dimlens.core.explain.segments.traits import traits_in
from dimlens.core.explain.segments.variables import Variable
from dimlens.core.explain.stages import checks, verdict
from dimlens.core.export.methods import methods_paragraph
from dimlens.core.export.recipes import portable_recipe
from dimlens.core.export.report_summary import cautions, segments
from dimlens.core.new_rows import placement
from dimlens.core.pipeline import prepared, table
from dimlens.core.reading.columns.remarks import coding_words
from dimlens.core.reading.read import read_table
from dimlens.core.recipe import Recipe
from dimlens.core.view.suited import keeps_categories

ROWS = 120


def measurements(count=3):
    return pd.DataFrame(np.random.default_rng(0).normal(50, 9, (ROWS, count)).round(2)).add_prefix("m")


def drawn(values, seed=1):
    return np.random.default_rng(seed).choice(values, ROWS)


def notes(frame, recipe=None):
    return " ".join(analyse(frame, recipe).summary()["notes"])


@pytest.fixture
def read(tmp_path):
    def read(frame, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv", Reading(**options))

    return read


def features(table):
    return [column.name for column in table.columns if column.role == "feature"]


@pytest.mark.parametrize(
    "design",
    [
        {"index": np.tile(np.arange(1, 31), 4)},
        {"subject": drawn([3, 10, 15, 31, 86]), "rep": drawn([1, 2])},
        {"time": np.repeat(np.arange(1, 11), 12)},
        {"Week": np.tile([0, 2, 4, 8], 30)},
        {"year": drawn([2000, 2001]), "month": drawn(range(1, 13)), "date": 2000 + drawn(range(24)) / 12},
        {"Month": drawn(range(5, 10)), "Day": drawn(range(1, 32))},
    ],
)
def test_the_design_of_a_study_is_not_measured(read, design):
    assert features(read(measurements().assign(**design))) == ["m0", "m1", "m2"]


@pytest.mark.parametrize("name", ["time", "index", "day", "month"])
def test_measurements_of_the_same_names_stay(read, name):
    assert name in features(read(measurements().assign(**{name: drawn(range(1, 12))})))


def test_a_high_price_is_no_missing_code(read):
    prices = measurements().assign(price=drawn([5, 9, 19, 29, 99]))
    table = read(prices)
    assert table.by_name["price"].numbers.tolist() == prices.price.tolist()
    assert [notice.message.key for notice in table.notices] == ["reading.missing_code"]


def test_a_code_that_is_beyond_doubt_in_one_column_holds_in_the_others(read):
    table = read(measurements().assign(mood=drawn([1, 2, 3, 99]), schooling=drawn([6, 9, 12, 20, 99], 2)))
    assert table.reading.column_missing_codes == {"mood": ("99",), "schooling": ("99",)}


def test_a_single_minus_999_among_small_values_is_missing(read):
    frame = measurements()
    frame.loc[7, "m1"] = -999
    assert np.flatnonzero(read(frame).by_name["m1"].absent()).tolist() == [7]


def test_screens_and_flats_are_not_thousands(read):
    names = {"tv": drawn(["2K", "4K", "5K", "6K", "8K"]), "flat": drawn(["1K", "2K", "3K", "4K"] * 4 + ["2LDK"])}
    table = read(
        pd.DataFrame(names).assign(
            resolution=drawn(["720", "1080", "1440", "4K"]), fans=drawn(["9", "80", "700", "2K", "4K"])
        )
    )
    assert [table.by_name[name].kind for name in names] == ["category", "category"]
    assert np.nanmax(table.by_name["resolution"].numbers) == 1440
    assert table.by_name["fans"].numbers.max() == 4000


@pytest.mark.parametrize("prices", [["$5", "€7", "$12.50", "9"], ["$5K", "£7K", "$1M", "$2K", "$30K"]])
def test_amounts_in_several_currencies_are_not_compared(read, prices):
    table = read(measurements().assign(price=drawn(prices), fee=drawn(["$5", "US$7", "12 USD"])))
    assert features(table) == ["m0", "m1", "m2", "fee"]
    assert [notice.message.values["name"] for notice in table.notices if notice.warning] == ["price"]


def test_famd_is_suggested_where_much_of_a_table_is_categories(read):
    frame = measurements().assign(**{f"c{at}": drawn(["red", "blue", "green"], at) for at in range(4)})
    assert suited(read(frame), Recipe())[0] == "famd"
    assert suited(read(frame.iloc[:, :5]), Recipe()) is None


def test_yes_and_no_are_not_counts(read):
    hobbies = pd.DataFrame({f"hobby{at}": drawn([0, 0, 1], at) for at in range(12)})
    assert suited(read(hobbies.assign(hours=drawn(range(5)))), Recipe()) is None


def test_a_flag_is_told_as_yes_or_no(analysis_for):
    partner = (np.arange(ROWS) < 70).astype(int)
    frame = (measurements() + 90 * partner[:, None]).assign(partner=partner)
    each = analysis_for(frame, {"cluster": {"method": "kmeans", "k": 2}, "features": ["partner", "m0"]})[portraits].each
    for portrait, words in zip(each, ["partner: yes", "partner: no"], strict=True):
        assert words in [trait.words.text() for trait in portrait.traits]


def test_a_rounded_copy_is_a_copy():
    frame = measurements().assign(charge=lambda frame: (frame.m0 * 0.09).round(2))
    assert "charge repeats m0" in notes(frame, {"features": list(frame)})


def test_a_count_is_no_class_code():
    assert "class code" in notes(measurements().assign(shelf=drawn(range(4))))
    assert "class code" not in notes(measurements().assign(number_of_calls=drawn(range(4))))
    assert "class code" not in notes(measurements().assign(party_size=drawn(range(1, 6))))


def test_a_counted_word_is_no_class_code():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(0.2, (ROWS, 30))).add_prefix("word_")
    words = counts.rename(columns={"word_9": "group"})
    assert "class code" not in notes(words, {"features": list(words)})
    both = words.assign(label=drawn([0, 1]))
    assert "label looks like a class code" in notes(both, {"features": list(both)})


def test_an_outlying_text_is_named_by_its_start_and_its_row():
    frame = measurements().assign(text=[f"Sentence {row} " + "goes on and " * 20 for row in range(ROWS)])
    frame.loc[16, "m0"] = 9000
    assert "“Sentence 16 goes on and goes on and goes…” (#17)" in notes(frame, {"roles": {"text": "label"}})


def test_sparse_counts_with_an_empty_row_offer_to_standardise_once():
    counts = np.random.default_rng(0).poisson(0.2, (80, 60))
    counts[3] = 0
    notices = analyse(pd.DataFrame(counts).add_prefix("word_"))._analysis[prepared].notices
    assert sum(fix.edits == {"scaling": "standard"} for notice in notices for fix in notice.fixes) == 1


def test_a_share_of_a_whole_is_no_total():
    shares = measurements(5)
    shares = shares.div(shares.sum(axis=1), axis=0) * 100
    density, error = np.random.default_rng(3).normal(size=(2, ROWS))
    assert "like a total" not in notes(shares.assign(m0=shares.m0 + 0.15 * density + 0.1 * error, density=density))


@pytest.fixture
def towns(analysis_for):
    """A panel of small, middling and large towns."""
    size = np.repeat([100.0, 104, 110], [30, 60, 30])
    frame = measurements(2) / 90 + size[:, None]
    frame.insert(0, "town", [f"Town {chr(65 + row // 5)}" for row in range(ROWS)])
    frame.iloc[30:35, 1:] = frame.iloc[30:90, 1:].mean().to_numpy()
    return analysis_for(frame, {"cluster": {"method": "kmeans", "k": 3}})[portraits].each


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


def test_dates_that_allow_both_orders_follow_the_file(read):
    days = ["05/01/2024", "12/01/2024", "02/02/2024", "09/02/2024", "01/03/2024"]
    for dates in (days, [f"{day[3:5]}/{day[:2]}/2024" for day in days]):
        assert ordered_levels(read(measurements().assign(date=dates * 24)).by_name["date"])[0] == dates


@pytest.fixture
def scored():
    """A questionnaire that comes with the score of each of five scales, whose items are interleaved."""
    items = pd.DataFrame(np.random.default_rng(0).integers(1, 8, (300, 110))).add_prefix("q")
    return items.assign(**{name: items.iloc[:, at::5].sum(axis=1) for at, name in enumerate("OCEAN")})


def test_every_scale_score_of_a_long_questionnaire_is_named(scored):
    assert "O, C, E, A, N follow almost exactly" in notes(scored)
    assert "O, C, E, A, N follow almost exactly" in notes(scored.assign(again=scored.O / 22))


def test_one_click_frees_factor_analysis_of_every_scale_score(scored):
    with pytest.raises(UserError) as refusal:
        analyse(scored, reduce={"method": "factor"}).summary()
    assert refusal.value.notice.fixes[0].edits == {"features": list(scored.columns[:110])}


def test_texts_name_the_rows_before_a_category_with_many_values(read):
    texts = [f"Entry {row} says that the function no longer fails, " + "and more " * 20 for row in range(ROWS)]
    table = read(measurements().assign(section=[f"Part {chr(65 + row % 24)}" for row in range(ROWS)], text=texts))
    assert [column.name for column in table.columns if column.role == "label"] == ["text"]


def test_the_headline_gives_chance_where_any_map_keeps_the_neighbours():
    unrelated = pd.DataFrame(np.eye(40) + np.roll(np.eye(40), 1, axis=1)).add_prefix("word")
    assert "a random map would keep 99%" in analyse(unrelated, reduce={"method": "nmf"}).finding()
    assert "random" not in analyse(measurements(), reduce={"method": "nmf"}).finding()


def test_segments_do_not_merely_repeat_a_category():
    frame = measurements(6).assign(region=drawn(["North", "South", "East", "West"]))
    frame[["m1", "m2"]] += 3 * frame[["m0"]].to_numpy()
    result = analyse(frame, reduce={"method": "famd"}, cluster={"method": "auto"})
    assert "segments" in result.finding()
    assert pd.Series(result.clusters).groupby(frame.region).nunique().max() > 1


@pytest.mark.parametrize(("run", "name"), [(1, "Part B (#26)"), (5, "Part F (#26)")])
def test_a_far_row_is_not_called_by_a_label_that_many_share(run, name):
    frame = measurements().assign(section=[f"Part {chr(65 + row // run % 24)}" for row in range(ROWS)])
    frame.loc[25, "m0"] = 5000
    assert name in notes(frame)


def test_ids_are_known_by_their_numbers_under_any_name(read):
    frame = measurements().assign(
        prof=[*range(1, 41), *drawn(range(1, 41))[40:]],
        area=36_007_000_100 + 100 * np.random.default_rng(0).choice(5_000, ROWS, replace=False),
        commune=11_000 + np.cumsum(drawn([1, 1, 2, 3, 900])),
        tenure=np.sort([*range(1, 41), *drawn(range(1, 41))[40:]]),
        revenue=np.random.default_rng(0).integers(1e9, 9e9, ROWS),
    )
    assert features(read(frame)) == ["m0", "m1", "m2", "tenure", "revenue"]


def test_one_number_among_many_categories_opens_with_famd():
    frame = measurements(1).assign(**{f"trait{j}": drawn(["red", "blue", f"own{j}"], j) for j in range(4)})
    assert "FAMD1" in analyse(frame).rows()
    for kept in ({"version": 1}, {"features": ["m0"]}, {"reduce": {"method": "pca"}}):
        assert analyse(frame, kept).summary()["features"] == ["m0"]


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


def test_a_comparison_tells_of_sparse_columns_that_were_kept(analysis_for):
    frame = measurements(4)
    frame.iloc[:80, 0] = np.nan
    pinned, current = analysis_for(frame, {}), analysis_for(frame, {"roles": {"m0": "feature"}})
    assert ("features", ["m1", "m2", "m3"], ["m0", "m1", "m2", "m3"]) in changed_settings(pinned, current)


@pytest.mark.parametrize(("blocks", "role"), [([50, 30, 40], "group"), ([5, 7] * 10, "ignored")])
def test_uneven_blocks_before_the_counts_are_no_count(read, blocks, role):
    frame = (measurements() // 4 - 10).clip(0)
    frame.insert(0, "campaign", np.repeat(np.arange(len(blocks)) + 1, blocks))
    assert [column.role for column in read(frame).columns] == [role, "feature", "feature", "feature"]


def test_a_rating_that_the_table_is_sorted_by_stays_a_feature(read):
    frame = pd.DataFrame({f"q{seed}": drawn(range(1, 6), seed) for seed in range(4)}).sort_values("q0")
    assert read(frame).by_name["q0"].role == "feature"


def test_a_histogram_of_years_has_no_false_gaps():
    for count in (14, 20, 64):
        assert np.ptp(bin_shares(np.arange(1950.0, 1950 + count))[0][:-1]) == 0


def test_the_summary_of_a_report_tells_of_filled_gaps():
    frame = measurements()
    frame.iloc[:30, 0] = np.nan
    assert [text[:41] for text in cautions(analyse(frame)._scene, [])] == ["30 missing values in 30 rows are filled w"]


def test_an_age_is_no_count(read):
    sizes = np.random.default_rng(0).lognormal(2, 1.2, (ROWS, 1))
    frame = pd.DataFrame(np.random.default_rng(0).poisson(sizes, (ROWS, 5))).add_prefix("week")
    assert suited(read(frame.assign(base=drawn(range(18, 43)))), Recipe())[0] == "ca"
    assert suited(read(frame.assign(Age=drawn(range(18, 43)))), Recipe()) is None


def test_a_panels_id_is_found_behind_many_categories(read):
    frame = measurements().assign(**{f"trait{j}": drawn(["red", "blue"], j) for j in range(9)})
    assert panel_columns(read(frame.assign(year=[*range(2001, 2007)] * 20, id=np.arange(ROWS) // 6))) == ("id", "year")


def test_the_mean_of_a_year_has_no_thousands_separator(scene_for):
    frame = measurements(1).assign(birthyear=drawn(range(1940, 2000)), rent=drawn(range(1040, 2000), 2))
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 4}})
    traits = {trait.words.text()[0]: trait.figures.text() for one in scene[portraits].each for trait in one.traits}
    years, rents = profile_texts(scene, [1, 2], [1, 2])
    assert "," not in traits["b"] + "".join(years) and "," in traits["r"] and "," in rents[0]


def test_answers_of_belief_are_a_scale(read):
    steps = ["Definitely not true", "Probably not true", "Probably true", "Definitely true"]
    table = read(pd.DataFrame({f"q{j}": drawn(steps, j) for j in range(4)}))
    assert [list(column.coding.items()) for column in table.columns] == [list(zip(steps, range(1, 5), strict=True))] * 4


def test_a_row_with_no_value_is_not_called_incomplete_beside_filled_ones():
    frame = measurements().assign(region=drawn(["North", "South"]))
    frame.loc[:30, "m0"] = frame.loc[60, ["m0", "m1", "m2"]] = np.nan
    assert "1 row has no value to analyse" in notes(frame)


def test_a_row_of_a_panel_of_few_countries_is_called_by_country_and_year():
    frame = measurements().assign(country=np.repeat(["Chile", "Peru", "Spain"], 40), year=[*range(1960, 2000)] * 3)
    frame.loc[45, "m0"] = 5000
    assert "One row, Peru 1965," in notes(frame)


def test_a_price_just_under_the_usual_one_is_not_called_low(scene_for):
    frame = pd.DataFrame(
        {"week": np.repeat([0, 50, 100], 40), "price": [2.39] * 40 + [2.4, 2.4, 2.4, 1.3] * 10 + [2.7] * 40}
    )
    frame = frame.assign(week=frame.week + np.linspace(0, 1, ROWS))
    scene = scene_for(frame, {"scaling": "none", "cluster": {"method": "kmeans", "k": 3}})
    traits = [trait.words.text() for one in scene[portraits].each for trait in one.traits]
    assert [words for words in traits if "price" in words] == ["price: high"]


def test_an_id_that_is_numbered_again_is_a_group(read):
    shop = drawn(range(5))
    frame = measurements().assign(StoreID=np.array([7, 1, 2, 3, 4])[shop], STORE=shop, stars=drawn(range(5), 2))
    table = read(frame.assign(tills=np.array([3, 9, 4, 12, 6])[shop]))
    assert table.by_name["STORE"].role == "group" and features(table) == ["m0", "m1", "m2", "stars", "tills"]


def test_the_report_quotes_only_the_opening_of_a_speech(scene_for):
    frame = measurements().assign(
        speech=[f"Year {year} began. " + "We shall build roads. " * 100 for year in range(ROWS)]
    )
    scene = scene_for(frame.assign(name=[f"Mayor {n}" for n in range(ROWS)]), {"cluster": {"method": "kmeans", "k": 2}})
    quoted = [text for one in segments(scene) for text, _ in one["texts"]]
    assert len(quoted) == 6 and all(
        text.startswith("Year") and text.endswith("…") and len(text) < 602 for text in quoted
    )


def test_a_file_of_one_time_has_no_slider(scene_for):
    for years, steps in (([2020], None), ([2020, 2021], ["2020", "2021"])):
        found = timeline(scene_for(measurements().assign(year=drawn(years)), view={"time": "column:year"}))
        assert (found and list(found.values)) == steps


def test_an_axis_of_one_column_does_not_push_out_those_that_shape_the_other():
    size_and_age = np.array([[-0.06, 0.86, 0.98, 0.82, -0.9], [0.97, 0.08, -0.1, 0.16, 0.08]])
    assert in_turn(size_and_age, 4).tolist() == [2, 0, 4, 1]
    assert in_turn(np.array([[9, 8, 0, 0], [0, 0, 0.2, 0.3]]), 3).tolist() == [0, 3, 1]


def test_nearly_all_rows_are_not_high_because_one_other_row_is_low(scene_for):
    frame = pd.DataFrame({"far": [*np.linspace(0, 1, 19), 90], "usual": [*np.linspace(2, 3, 20)[1:], 2]})
    scene = scene_for(frame, {"scaling": "none", "cluster": {"method": "kmeans", "k": 2}})
    most, one = ([trait.words.text() for trait in one.traits] for one in scene[portraits].each)
    assert most == ["far: low"] and one == ["far: high", "usual: low"]


def test_a_shortened_name_keeps_its_last_number_whole():
    assert short("#100 municipality 180 · 1982", 24).endswith("…180 · 1982")
    assert short("#99 municipality 180 · 1981", 24).endswith("…180 · 1981")


def test_an_effect_that_rounds_to_zero_has_no_minus():
    assert say("selection.d", d=-0.02).text() == "d = +0.0"


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_named_clusters_keep_their_k_when_a_few_rows_are_set_aside(scene_for, method):
    frame, recipe = measurements(), {"cluster": {"method": method}}
    unnamed = scene_for(frame, recipe, selection={"rows": [1]})
    assert "recipe.cluster" not in set_aside(unnamed, keep=False)
    recipe["cluster_names"] = name_cluster(unnamed, 1, "Tall")["recipe.cluster_names"]
    named = scene_for(frame, recipe, selection={"rows": [1]})
    assert set_aside(named, keep=False)["recipe.cluster"]["k"] == len(unnamed[portraits].each)
    assert "recipe.cluster" not in set_aside(named, keep=True)


def with_a_named_cluster(scene_for, frame, **recipe):
    recipe["cluster"] = {"method": "kmeans"}
    recipe["cluster_names"] = name_cluster(scene_for(frame, recipe), 1, "Tall")["recipe.cluster_names"]
    return scene_for(frame, recipe)


def test_named_clusters_keep_their_k_under_a_filter_that_takes_few_rows(scene_for):
    named = with_a_named_cluster(scene_for, measurements(), filters=[{"column": "m0"}])
    assert change_filter(named, "m0", 0, 1, "low", "35")["recipe.cluster"]["k"] == len(named[portraits].each)
    for low in ("0", "60"):  # no row, and most
        assert "recipe.cluster" not in change_filter(named, "m0", 0, 1, "low", low)


def test_named_clusters_keep_their_k_when_a_warning_sets_its_row_aside(scene_for):
    frame = measurements() + np.repeat([0, 300], ROWS // 2)[:, None]
    frame.loc[0, ["m0", "m1"]] += [120, -120]
    named = with_a_named_cluster(scene_for, frame)
    (fix,) = [fix for notice in named[checks] for fix in notice.fixes if notice.at == "set_aside"]
    assert fix_edits(named, fix)["recipe.cluster"]["k"] == 2


@pytest.mark.parametrize(
    "recipe", [{"reduce": {"components": 4}, "cluster": {"method": "auto"}}, {"cluster": {"method": "mixture"}}]
)
def test_the_japanese_methods_text_keeps_to_the_plain_style_of_a_paper(scene_for, recipe):
    frame = measurements() + np.repeat([0, 60], ROWS // 2)[:, None]
    frame["m3"] = frame.m0 - frame.m1
    scene = scene_for(frame, recipe | {"features": list(frame)})
    text = methods_paragraph(scene.analysis, "ja", checked=[verdict])
    assert "た。" in text and not re.search("(ます|ました|ません|です|でした)。", text)


def word_counts(rows=ROWS, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).poisson(np.linspace(0.05, 0.6, 60), (rows, 60))).add_prefix("w")


def test_a_recipe_keeps_its_scaling_where_the_next_file_suggests_another(scene_for):
    recipe = portable_recipe(scene_for(word_counts(), {}).analysis)
    short_texts = word_counts(40, seed=1).clip(upper=1)
    assert analyse(short_texts).summary()["recipe"]["scaling"] == "standard"
    assert analyse(short_texts, recipe).summary()["recipe"]["scaling"] == "hellinger"


def test_a_new_row_with_no_counted_word_is_told_from_an_undefined_one():
    new = word_counts(5, seed=1)
    new.iloc[0], new.iloc[1, 0] = 0, -1
    reasons = analyse(word_counts()).place(new).set_aside
    assert reasons[:2].tolist() == ["total of zero", "infinite value"] and reasons[2:].isna().all()


def test_auto_gives_no_segment_of_one_far_row():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(600, 1)) * 0.8 + rng.normal(size=(600, 8))).add_prefix("m")
    frame.loc[0, "m0"] = 60
    with mock.patch.object(auto, "_sizeable_communities", return_value=None):  # as where each has a small one
        assert min(analyse(frame, cluster={"method": "auto"}).summary()["cluster_sizes"]) >= 15


def test_a_rate_among_few_known_rows_says_how_few(scene_for):
    frame = measurements() + np.repeat([0, 90], [80, 40])[:, None]
    frame["sex"] = ["F"] * 19 + ["M"] + [None] * 60 + ["F"] * 5 + ["M"] * 35
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})
    large, small = (scene.text(shown_rates(scene[portraits], n)[0].comparison(n)) for n in (1, 2))
    assert (large, small) == ("of the 20 with a value; all: 40%", "all: 40%")
    assert [line[-1] for line in rate_sheet(scene.analysis).rows] == [20, 40, 60]


def test_a_slight_yes_or_no_does_not_come_before_a_telling_category(scene_for):
    frame = measurements() + np.repeat([0, 90], ROWS // 2)[:, None]
    frame["paper"], frame["home"] = ["yes", "no"] * (ROWS // 2), np.repeat(["own", "rent", "loan"], ROWS // 3)
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})
    assert [rates[0].of.name for rates in scene[portraits].outcomes] == ["home", "paper"]


def test_a_few_zero_incomes_neither_hide_the_skew_nor_become_outliers_under_logs():
    frame = measurements().assign(income=np.random.default_rng(1).lognormal(11, 1.5, ROWS).round())
    frame.loc[0, "income"] = 0
    assert "income is heavily skewed" in notes(frame)
    assert "One row" not in notes(frame, {"log": ["income"]})


def test_ids_stored_as_a_category_name_the_rows(scene_for):
    frame = measurements().assign(band=pd.Categorical([f"877-{76000 + 7 * row}" for row in range(ROWS)]))
    assert scene_for(frame, {})[table].by_name["band"].role == "label"


def test_items_centred_on_zero_can_be_reversed(scene_for):
    scene = scene_for(measurements().assign(spend=drawn([-1, 0, 1])), {})
    assert reverse(scene, "spend", on=True) == {"recipe.reading.reversed": {"spend": [-1, 1]}}


def test_texts_that_take_no_part_are_listed_as_left_out(scene_for):
    dishes = {name: [f"A {name} cake, number {row} of the day" for row in range(ROWS)] for name in ("lemon", "plum")}
    scene = scene_for(measurements().assign(**dishes), {})
    assert [column.name for column in unused_columns(scene[table], scene.recipe)] == ["plum"]


def roles(table):
    return {column.name: column.role for column in table.columns}


def test_a_number_for_each_state_is_its_code_but_its_area_is_not(read):
    states = np.repeat(np.arange(20), 6)
    frame = measurements().assign(
        st=states + states // 4 + 1, area=states * 37 % 211 + 120, state=[f"S{n}" for n in states]
    )
    found = roles(read(frame))
    assert (found["st"], found["area"]) == ("ignored", "feature")


def test_sites_that_come_again_and_their_short_named_coordinates_are_no_features(read):
    sites = np.tile(np.arange(102, 142), 3)
    places = pd.DataFrame({"site": sites, "XC": 580_000 + sites * 97 % 9_000, "YC": 6_600_000 + sites * 613 % 70_000})
    found = roles(read(places.drop(index=[0, 40, 41]).join(measurements())))
    assert [name for name, role in found.items() if role == "feature"] == ["m0", "m1", "m2"]


def test_a_rising_key_with_one_blank_is_no_feature(read):
    frame = measurements()
    frame.insert(0, "score", [*range(ROWS - 1), None])
    assert roles(read(frame))["score"] != "feature"


def test_dividing_asks_about_columns_that_do_not_grow_with_the_divisor(scene_for):
    people = np.random.default_rng(0).lognormal(10, 1, ROWS).round()
    frame = measurements(4).set_axis(["deaths", "persons_house", "pop_dens", "elevation"], axis=1).assign(popn=people)
    frame["deaths"] *= people / 1000
    scene = scene_for(frame, {"divide": {"by": "popn"}})
    (asking,) = [notice for notice in scene[table].notices if notice.warning]
    assert scene.text(asking.message).startswith("persons_house does not grow with popn")
    for fix, divided in zip(asking.fixes, [["deaths"], ["deaths", "persons_house"]], strict=True):
        answered = scene.analysis.with_recipe(scene.recipe.edited(fix.edits))[table]
        assert [column.name for column in answered.columns if column.ratio] == divided
        assert not any(notice.warning for notice in answered.notices)
    assert change_division(scene, "only", True) == {"recipe.divide.columns": ["deaths", "persons_house"]}


def test_gaps_in_a_short_table_are_estimated_and_make_no_false_axis():
    rng = np.random.default_rng(0)
    size = np.linspace(1, 6, 24)
    frame = pd.DataFrame(size[:, None] * rng.uniform(0.95, 1.05, (24, 10)) * rng.uniform(50, 900, 10)).add_prefix("m")
    frame.iloc[[3, 16, 19, 22, 23], :4] = np.nan
    assert analyse(frame).summary()["explained_ratio"][1] < 0.05


def test_logs_squares_and_year_dummies_are_no_features(read):
    frame = measurements().assign(year=np.tile(np.arange(1980, 1984), ROWS // 4), union=drawn([0, 1]))
    frame = frame.assign(lm=np.log(frame.m0).round(3), msq=(frame.m1**2).astype("float32"))
    frame = frame.assign(**{f"y{year}": (frame.year == 1900 + year) * 1 for year in (81, 82, 83)})
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == ["m0", "m1", "m2", "union"]


def test_a_trait_that_one_kind_alone_has_is_a_feature(read):
    frame = measurements().assign(kind=drawn(["mammal", "bird", "fish", "insect"]))
    assert roles(read(frame.assign(milk=(frame.kind == "mammal") * 1)))["milk"] == "feature"


def test_the_heat_map_of_a_correspondence_analysis_names_its_distance(scene_for):
    sentence = draw_heat_map(scene_for(word_counts(), {"reduce": {"method": "ca"}})).sentence
    assert "chi-squared distance" in sentence and "shares" in sentence


def engines():
    frame = measurements().assign(drive=drawn(["F", "R", "4"]), fuel=drawn(["G", "D", "E"], 2))
    return frame.assign(drive_desc=frame.drive.map({"F": "Front", "R": "Rear", "4": "All four"}))


def test_a_code_and_its_description_count_once():
    used = analyse(engines(), reduce={"method": "famd"}).summary()["recipe"]["features"]
    assert used == ["m0", "m1", "m2", "drive", "fuel"]


def test_a_category_with_many_blanks_is_not_filled_with_its_commonest_value():
    frame = engines().assign(charger=drawn(["turbo", "turbo", "super", None, None], 3))
    summary = analyse(frame, reduce={"method": "famd"}).summary()
    assert not any("charger" in name for name in summary["features"]) and summary["rows_used"] == ROWS
    assert "over a quarter blank" in " ".join(summary["notes"])
    kept = analyse(frame, reduce={"method": "famd"}, roles={"charger": "feature"}).summary()
    assert "charger=turbo" in kept["features"]


def test_a_models_index_is_an_id_but_a_price_index_is_not(read):
    found = roles(read(measurements().assign(model_type_index=drawn(range(900)), price_index=drawn(range(90, 130)))))
    assert found["model_type_index"] != "feature" and found["price_index"] == "feature"


def test_the_chart_of_parts_shows_the_column_that_its_sentence_names(scene_for):
    drawing = draw_parts(
        scene_for(word_counts().assign(w30=drawn([9, 10])), {"reduce": {"method": "nmf"}, "scaling": "none"})
    )
    assert "most of w30" in drawing.sentence and "w30" in drawing.figure["layout"]["yaxis"]["ticktext"]


def test_named_factors_keep_their_number_when_a_few_rows_are_set_aside(scene_for):
    frame, recipe = measurements(6) + np.arange(ROWS)[:, None], {"reduce": {"method": "factor"}}
    recipe["component_names"] = name_component(scene_for(frame, recipe), 0, "Size")["recipe.component_names"]
    assert set_aside(scene_for(frame, recipe, selection={"rows": [1]}), keep=False)["recipe.reduce.components"] == 1


def test_row_names_with_fractions_and_days_of_the_week_are_no_features(read):
    frame = measurements().assign(day_of_week=drawn(range(1, 8)))
    frame.insert(0, "rownames", 1962.25 + np.arange(ROWS) / 4)
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == ["m0", "m1", "m2"]


def test_an_item_called_sex_amid_others_is_an_item_and_their_sum_is_none(read):
    names = ["health", "fatal", "incest", "defect", "money", "sex", "choice"]
    frame = pd.DataFrame({name: drawn([0, 1, 2], seed) for seed, name in enumerate(names)})
    found = roles(read(frame.assign(index_of_all=frame.sum(axis=1))))
    assert [name for name, role in found.items() if role == "feature"] == names


def test_addresses_and_course_numbers_are_taken_for_no_measurements(read):
    streets = ["Center St", "Elm St", "Park Ave", "Main St", "High St", "West Rd", "Ann St", "Bliss St"]
    endings = ["", "", "", "", "", "", "", "A", "B", "C", "L", "XP", "D", "SL", "", ""]
    frame = measurements().assign(
        address=[f"{100 + row} {streets[row % 8]}" for row in range(ROWS)],
        course=[f"{row + 1}{endings[row % 16]}" for row in range(ROWS)],
    )
    found = read(frame)
    assert not found.notices and found.by_name["course"].numbers is None


def test_the_parts_of_a_date_are_no_features_but_amounts_by_period_are(read):
    frame = measurements().assign(MonthSold=drawn(range(1, 13)), YearSold=drawn(range(2005, 2015)))
    found = roles(read(frame.assign(calls_day=drawn(range(1, 9), 2), calls_month=drawn(range(1, 13), 3))))
    assert [name for name, role in found.items() if role == "feature"][3:] == ["calls_day", "calls_month"]


def test_the_most_skewed_column_is_named_although_logs_leave_some_skew():
    frame = measurements().assign(odds=np.random.default_rng(0).lognormal(-0.7, 0.4, ROWS))
    frame.loc[0, "odds"] = 9
    assert "odds is heavily skewed" in notes(frame)


def test_a_row_that_owns_an_axis_of_a_correspondence_analysis_is_named_with_its_contribution():
    counts = np.random.default_rng(0).poisson(50, (60, 4))
    counts[7] = 500, 100, 100, 100
    result = analyse(pd.DataFrame(counts, columns=list("abcd")), reduce={"method": "ca"})
    inertia = counts.sum(axis=1) * result.rows().CA1 ** 2
    assert f"#8, makes up {inertia[7] / inertia.sum():.0%} of axis 1" in " ".join(result.summary()["notes"])


@pytest.mark.parametrize(("name", "suspect"), [("age", False), ("Bedrooms", False), ("analysis", True)])
def test_an_age_or_a_count_is_no_class_code(name, suspect):
    assert ("class code" in notes(measurements().assign(**{name: drawn(range(1, 10))}))) == suspect


def test_the_report_warns_that_blanks_were_counted_as_zeros(scene_for, tmp_path):
    frame = measurements().mask(measurements() < 45)
    frame.to_csv(tmp_path / "cases.csv")
    scene = scene_for(tmp_path / "cases.csv", {"reading": {"blanks": dict.fromkeys(frame, "zero")}})
    assert any("blank" in caution.lower() for caution in cautions(scene, []))


@pytest.mark.parametrize(("apart", "expected"), [(0, "weak"), (80, "clear")])
def test_clusters_that_only_repeat_ready_made_dummies_are_not_clear(apart, expected):
    waves = np.arange(ROWS) % 4
    frame = (measurements(2) + apart * waves[:, None]).assign(**{f"wave{n}": (waves == n) * 1 for n in range(4)})
    result = analyse(frame, features=list(frame), cluster={"method": "kmeans", "k": 4})
    assert result.summary()["structure"] == expected


def test_clusters_of_who_spends_nothing_on_what_are_not_clear():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(5, 0.5, (400, 2)) * (rng.random((400, 2)) < 0.5), columns=["tobacco", "drink"])
    result = analyse(
        frame.assign(food=rng.normal(50, 9, 400)), log=["tobacco", "drink"], cluster={"method": "kmeans", "k": 4}
    )
    assert result.summary()["structure"] == "weak"


def test_a_slip_that_flattens_a_column_is_named_though_no_axis_shows_it():
    frame = measurements(6) + np.repeat([[0] * 6, [30, 30, 30, 0, 0, 0], [0, 0, 0, 30, 30, 30], [30] * 6], 30, axis=0)
    frame["age"] = drawn(range(18, 70))
    assert "One row" not in notes(frame)
    frame.loc[31, "age"] = 5555
    assert "#32, has a value of age far beyond" in notes(frame)


def test_a_recipe_keeps_in_and_out_the_columns_near_the_limit_for_gaps(scene_for):
    def with_gaps(first, second):
        frame = measurements(4)
        frame.iloc[:first, 2], frame.iloc[:second, 3] = np.nan, np.nan
        return frame

    recipe = portable_recipe(scene_for(with_gaps(58, 62), {}).analysis)
    assert analyse(with_gaps(62, 58), recipe).summary()["features"] == ["m0", "m1", "m2"]


def test_a_frequency_table_is_offered_wide_and_its_numbered_key_is_then_no_count(read):
    cells = pd.MultiIndex.from_product([range(10, 70, 5), list("abcde"), ["f", "m"]], names=["age", "way", "sex"])
    frame = cells.to_frame(index=False).assign(
        band=lambda one: "to " + (one.age // 20).astype(str), Freq=drawn(range(90))
    )
    (fix,) = [fix for notice in read(frame).notices for fix in notice.fixes if notice.at == "reading.pivot"]
    assert fix.edits["reading.pivot"] == {"rows": ["age"], "names": ["way", "sex"], "values": "Freq"}
    wide = read(frame, pivot={"rows": ["sex", "age"], "names": ["way"], "values": "Freq"})
    assert [name for name, role in roles(wide).items() if role == "feature"] == list("abcde")
    assert roles(read(frame, pivot=fix.edits["reading.pivot"]))["age"] == "label"


def test_a_bounding_box_is_no_measurement(read):
    found = roles(read(measurements(7).set_axis(["m0", "m1", "m2", "Xmin", "Xmax", "Ymin", "Ymax"], axis=1)))
    assert [name for name, role in found.items() if role == "feature"] == ["m0", "m1", "m2"]


def test_new_rows_of_another_kind_are_not_placed_but_those_of_another_time_are():
    frame = measurements().assign(kind=["rate", "count"] * (ROWS // 2), year=drawn([2019, 2020]))
    filters = [{"column": "kind", "values": ["rate"]}, {"column": "year", "high": 2020}]
    later = frame.assign(year=frame.year + 1)
    assert analyse(frame, filters=filters).place(later).PC1.notna().tolist() == [True, False] * (ROWS // 2)
    assert analyse(frame, filters=filters).place(later.assign(kind="other")).PC1.notna().all()
    assert analyse(frame, filters=filters, version=1).place(later).PC1.notna().all()


def test_indicators_in_other_units_are_pointed_out_and_no_logs_are_offered_for_negative_rates():
    people = np.random.default_rng(0).lognormal(16, 2, (ROWS, 1))
    frame = measurements() * np.where(np.arange(ROWS)[:, None] % 2, 0.1, people) - 4.5
    frame["indicator"] = ["people", "growth"] * (ROWS // 2)
    assert "may be in different units" in notes(frame) and "skewed" not in notes(frame)
    assert "different units" not in notes(frame, {"filters": [{"column": "indicator", "values": ["people"]}]})


def test_a_column_that_is_mostly_one_filled_value_is_named():
    frame = measurements(4)
    frame.iloc[11:, 3] = np.nan
    assert "Most rows of m3 hold one filled-in value" in notes(frame, {"roles": {"m3": "feature"}})


def test_a_panel_is_found_behind_its_dummies(read):
    frame = measurements().assign(year=np.tile(np.arange(1980, 1986), 20))
    cities = np.repeat(np.arange(1, 21), 6)
    frame = frame.assign(**{f"c{city}": (cities == city) * 1 for city in range(1, 21)}, city=cities)
    assert panel_columns(read(frame)) == ("city", "year")


def test_the_methods_text_reports_a_heywood_case(scene_for):
    noise = np.random.default_rng(0).normal(size=(ROWS, 4))
    frame = pd.DataFrame({"a": noise[:, 0] + noise[:, 1] + 0.1 * noise[:, 2], "b": noise[:, 0], "c": noise[:, 1]})
    scene = scene_for(frame, {"reduce": {"method": "factor", "components": 1}})
    assert "Heywood case: the uniqueness of a " in methods_paragraph(scene.analysis, "en")


def test_a_mixture_that_shrinks_on_to_tied_values_gives_no_segments():
    points, labels = measurements().to_numpy().copy(), 1 + np.arange(ROWS) % 2
    assert not auto._rest_on_ties(np.column_stack([points, labels]), labels)  # a flag is no amount
    points[labels == 1, 0] = 0
    assert auto._rest_on_ties(points, labels)


def test_a_design_weight_and_its_sampling_probability_are_no_features(read):
    weights = np.random.default_rng(0).uniform(0.5, 1.5, ROWS)
    frame = measurements().assign(prob=0.001 / weights)
    assert roles(read(frame))["prob"] == "feature"
    found = roles(read(frame.assign(dweight=weights / weights.mean())))
    assert (found["prob"], found["dweight"]) == ("ignored", "ignored")


def test_the_opposite_of_an_outcome_is_held_out_with_it(read):
    found = read(measurements().assign(churn=drawn([0, 1]), stayed=1 - drawn([0, 1]), member=drawn([0, 1], 2)))
    assert found.by_name["stayed"].outcome and roles(found)["member"] == "feature"


def test_two_flags_do_not_make_a_narrow_table_one_of_counts(read):
    flags = {name: drawn([0] * 8 + [1], seed) for seed, name in enumerate(["special", "finale"])}
    frame = pd.DataFrame({"round_no": drawn(range(15)), **flags, "queens": drawn(range(3, 14), 5)})
    assert suited(read(frame), Recipe()) is None


def test_new_counts_that_a_correspondence_map_cannot_use_are_named(scene_for):
    first, later = word_counts().assign(w30=0), word_counts(5, seed=1).assign(w30=3)
    analysis = scene_for(first, {"reduce": {"method": "ca"}}).analysis
    placed = placement(analysis, scene_for(later).analysis.dataset)
    assert [remark.text() for remark in placed.remarks] == ["Counts of w30 are ignored, as the fitted rows have none."]


def test_those_who_answered_few_items_get_no_invented_answers():
    frame = measurements(6) + np.arange(ROWS)[:, None]
    frame.iloc[:30, 2:], frame.iloc[30:40, 0] = np.nan, np.nan
    result = analyse(frame)
    assert result.rows().PC1.isna().tolist() == [True] * 30 + [False] * 90
    assert result.place(frame.iloc[25:45]).PC1.isna().tolist() == [True] * 5 + [False] * 15
    assert analyse(frame, missing="impute").summary()["rows_used"] == ROWS


def test_complete_rows_only_brings_no_empty_column_back(scene_for):
    frame = measurements(4)
    frame.iloc[:20, 0], frame.iloc[30:, 3] = np.nan, np.nan
    scene = scene_for(frame)
    (fix,) = [fix for notice in scene[prepared].notices for fix in notice.fixes if fix.edits["missing"] == "set_aside"]
    assert scene.analysis.with_recipe(scene.recipe.edited(fix.edits))[prepared].values.shape == (100, 3)


def test_words_that_never_come_twice_are_sparse_counts_too():
    marks = pd.DataFrame((np.random.default_rng(0).random((ROWS, 60)) < 0.05) * 1).add_prefix("w")
    assert analyse(marks).summary()["recipe"]["scaling"] == "hellinger"


def test_a_country_that_most_rows_share_does_not_name_them(read):
    countries = ["Japan"] * 90 + [f"Land {letter}" for letter in "abcdefghijklmnopqrstuvwxyzABCD"]
    assert roles(read(measurements().assign(country=countries)))["country"] != "label"


def test_a_panels_rising_codes_and_a_designs_plant_numbers_are_no_features(read):
    firms = np.repeat(410_000 + np.cumsum(drawn(range(1, 400))[:40]), 3)
    frame = measurements().assign(kiban=firms, PlantNo=np.tile([2, 3, 4, 6, 7, 8], 20), LeafNo=drawn(range(2, 9)))
    assert [name for name, role in roles(read(frame)).items() if role == "feature"][3:] == ["LeafNo"]


def test_a_trait_among_few_known_rows_says_how_few(scene_for):
    frame = (measurements() + np.repeat([0, 90], [80, 40])[:, None]).assign(passed=[1] * 50 + [None] * 30 + [0] * 40)
    scene = scene_for(frame[["m0", "passed"]], {"cluster": {"method": "kmeans", "k": 2}})
    figures = [scene.text(trait.figures) for trait in scene[portraits].each[0].traits]
    assert "100% (all: 56%), of the 50 with a value" in figures


def test_a_table_of_texts_with_one_number_is_told_how_to_map_them():
    frame = measurements(1).assign(title=[f"The return of the {row} swans" for row in range(ROWS)])
    assert "Add columns of word counts" in notes(frame)
    assert "word counts" not in notes(frame.assign(length=drawn(range(60, 200))))


def test_small_numbers_that_every_row_has_are_no_counted_words(read):
    words = pd.DataFrame(np.random.default_rng(0).poisson(np.linspace(0.12, 0.03, 60), (ROWS, 60))).add_prefix("w")
    frame = pd.DataFrame({"series": drawn(range(1, 9)), "episode": drawn(range(1, 11), 2)}).join(words)
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == list(words)


def test_a_shortened_category_keeps_its_whole_answer():
    assert short("wind_turbine_farms=no_increase", 18).endswith("=no_increase")


def test_a_map_of_few_answer_patterns_says_that_its_points_are_stacked(scene_for):
    answers = pd.DataFrame({name: drawn(["for", "against"], seed) for seed, name in enumerate("abc")})
    assert "share one point" in draw_map(scene_for(answers, {"reduce": {"method": "mca"}})).sentence
    assert "share one point" not in draw_map(scene_for(measurements())).sentence


def test_a_name_that_ends_in_id_is_one_unless_it_is_a_word(read):
    found = roles(read(measurements().assign(intid=drawn(range(3, 60)), lipid=drawn(range(3, 60), 2))))
    assert (found["intid"], found["lipid"]) == ("ignored", "feature")


def test_a_frequency_table_of_yes_and_no_is_warned_of_and_offered_as_a_cross_table(read, tmp_path):
    cells = pd.MultiIndex.from_product([["Yes", "No"]] * 4, names=list("abcd")).to_frame(index=False)
    (notice,) = [one for one in read(cells.assign(Freq=drawn(range(300))[:16])).notices if one.at == "reading.pivot"]
    assert notice.warning and notice.fixes[0].edits["reading.pivot"]["rows"] == ["a", "b"]
    crossed = analyse(tmp_path / "table.csv", Recipe().edited(notice.fixes[0].edits).as_json())
    assert "inertia" in crossed.finding() and crossed.rows()["a · b"][1] == "Yes · No"


def test_sparse_district_ids_and_the_dummy_of_a_two_digit_year_are_no_features(read):
    frame = measurements().assign(distid=drawn(range(1010, 83070, 990)), year=[82, 87] * 60, d87=[0, 1] * 60)
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == ["m0", "m1", "m2"]


def test_a_stray_blank_is_not_asked_about_with_the_columns_that_have_many(read):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(3, 1, (ROWS, 6)).round(2)).add_prefix("m")
    frame.iloc[:60, :3], frame.iloc[90, 3] = np.nan, np.nan
    (question,) = [notice for notice in read(frame).notices if notice.at == "reading.blanks"]
    assert list(question.fixes[0].edits["reading.blanks"]) == ["m0", "m1", "m2"]


def test_an_empty_column_of_numbers_is_no_rating(scene_for):
    assert rating_ends(scene_for(measurements().assign(unasked=np.nan))[table].by_name["unasked"]) is None


def test_a_filter_whose_column_is_gone_can_still_be_changed(scene_for):
    scene = scene_for(measurements(), {"filters": [{"column": "gone", "low": 1}]})
    assert change_filter(scene, "gone", 0, 1, "exclude", True) == {"recipe.filters.0.exclude": True}


def test_a_shuffled_key_is_an_id_under_any_name_but_rankings_are_features(read):
    shuffled = [np.random.default_rng(seed).permutation(ROWS) + 500 for seed in range(2)]
    assert "zq" not in features(read(measurements().assign(zq=shuffled[0])))
    assert {"wealth", "crime"} <= set(features(read(measurements().assign(wealth=shuffled[0], crime=shuffled[1]))))
    assert "zq" in features(read(measurements().assign(zq=drawn(range(500, 620)))))


def test_a_key_that_recurs_is_known_by_what_it_fixes_but_an_age_is_not(read):
    who = drawn(range(20, 60))
    sex = np.random.default_rng(3).choice(["f", "m"], 60)[who]
    assert "zq" not in features(read(measurements().assign(zq=who, sex=sex)))
    assert "zq" in features(read(measurements().assign(zq=who, band=np.array(list("abcdef"))[who // 10])))
    assert "zq" in features(read(measurements().assign(zq=who * 37 + 900, sex=sex)))


@pytest.mark.parametrize("method", ["tsne", "umap", "mds"])
def test_a_change_from_famd_maps_the_same_columns(scene_for, method):
    frame = measurements().assign(kind=drawn(list("abc")))
    assert keeps_categories(scene_for(frame, {"reduce": {"method": "famd"}}), method)
    assert not keeps_categories(scene_for(frame), method)
    scene = scene_for(frame, {"reduce": {"method": method, "categories": True}})
    assert scene[prepared].transform.categories == ["kind"]
    assert keeps_categories(scene, "tsne") and not keeps_categories(scene, "pca")


def test_a_sorted_table_is_not_called_stacked_for_its_first_rows(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3_000, 3))).add_prefix("m")
    frame.iloc[:400] = 0.5
    assert "Identical rows" not in draw_map(scene_for(frame)).sentence


def regions():
    people = np.random.default_rng(5).lognormal(10, 1, ROWS).round()
    return measurements(4).mul(people / 1000, axis=0).assign(population=people)


def test_one_answer_about_dividing_leaves_the_other_question_open(scene_for):
    frame = regions().rename(columns={"m0": "PC", "m1": "price"}).assign(unemp=measurements(1)["m0"])
    scene = scene_for(frame, {"divide": {"by": "population"}})
    rates, flat = [notice for notice in scene[table].notices if notice.fixes][1:]
    assert (rates.message.values["names"], flat.message.values["names"]) == (["price"], ["unemp"])
    for fix, left_open in ((rates.fixes[0], flat), *((fix, rates) for fix in flat.fixes)):
        notices = scene.analysis.with_recipe(scene.recipe.edited(fix.edits))[table].notices
        assert [notice.message for notice in notices if notice.fixes][1:] == [left_open.message]


def test_totals_of_regions_are_offered_per_head(analysis_for):
    analysis = analysis_for(regions())
    (notice,) = [one for one in analysis[checks] if one.message.key == "checks.size_alone"]
    assert "little but size" not in notes(regions(), analysis.recipe.edited(notice.fixes[0].edits).as_json())
    assert "little but size" not in notes(measurements().assign(population=regions()["population"]))


def test_a_category_spread_over_flags_is_no_measurement_but_rare_symptoms_are(read):
    spread = pd.get_dummies(drawn(["osu", "iowa", "purdue", "wisc"]), dtype=int)
    assert features(read(measurements().join(spread))) == features(read(measurements()))
    assert features(read(measurements().join(spread.iloc[:, 1:]))) == features(read(measurements()))
    rare = pd.DataFrame(np.eye(ROWS, 3, dtype=int), columns=["cough", "rash", "fever"])
    assert len(features(read(measurements().join(rare)))) == 6


@pytest.mark.parametrize("levels", [["<1", "1-2", ">2"], ["Jan", "Feb", "Mar", "Apr"], ["wave 2", "wave 10"]])
def test_bands_and_months_are_in_their_own_order_in_a_legend(scene_for, levels):
    traces = draw_map(scene_for(measurements().assign(band=drawn(levels)))).figure["data"]
    assert [html.unescape(trace["name"]) for trace in traces if trace.get("showlegend")] == levels


def test_a_short_name_keeps_some_of_its_last_word():
    assert short("<1 Married LargeCity", 16) != short("<1 Married Copenhagen", 16)


def test_an_answer_with_no_place_in_the_order_gets_no_number(scene_for):
    scene = scene_for(measurements().assign(helmet=drawn(["never", "did not ride", "always", "most of time"])))
    edits = put_in_order(scene, "helmet")
    assert edits["screen.ordering"] == "helmet"
    assert edits["recipe.reading.codings"]["helmet"] == {
        "never": 1,
        "most of time": 2,
        "always": 3,
        "did not ride": None,
    }


def test_a_word_for_none_among_amounts_is_zero_and_another_can_be_made_so(read, scene_for, tmp_path):
    hours = drawn([*map(str, range(1, 15)), "do not watch"])
    assert np.count_nonzero(read(measurements().assign(tv=hours)).by_name["tv"].numbers == 0) == sum(
        hours == "do not watch"
    )
    measurements().assign(pints=np.char.replace(hours, "do not watch", "abstainer")).to_csv(tmp_path / "pub.csv")
    scene = scene_for(tmp_path / "pub.csv")
    (notice,) = scene[table].notices
    assert str(notice.message).count("abstainer") == 1 and scene[table].by_name["pints"].absent().any()
    answered = scene.analysis.with_recipe(scene.recipe.edited(notice.fixes[-1].edits))[table]
    assert answered.by_name["pints"].numbers.min() == 0 and not any(one.warning for one in answered.notices)


def test_a_band_that_starts_with_its_code_still_shows_the_code():
    assert list(map(str, coding_words({"3-5": 3, "4. Often": 4}))) == ["3 = 3-5", "4. Often"]


def test_a_number_beside_the_same_things_name_is_its_id(read):
    frame = measurements().assign(LotNum=drawn(range(900)), NumRooms=drawn(range(9), 2))
    assert features(read(frame.assign(LotName=drawn(list("abc")))))[3:] == ["NumRooms"]


def test_in_a_crowd_no_group_lies_wholly_on_top(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4_000, 3))).assign(sex=["f"] * 2_000 + ["m"] * 2_000)
    traces = draw_map(scene_for(frame)).figure["data"]
    assert [trace["name"] for trace in traces if "customdata" in trace] == ["f", "m"] * 8
    assert [trace["name"] for trace in traces if trace.get("showlegend")] == ["f", "m"]


def test_a_score_beside_an_embedding_is_no_coordinate(read):
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 32))).add_prefix("emb_")
    assert features(read(vectors.assign(score=drawn(range(60, 100))))) == list(vectors)


def test_a_price_beside_rooms_and_years_makes_no_table_of_counts():
    size = np.random.default_rng(0).lognormal(2, 0.5, ROWS)
    rooms = pd.DataFrame(np.random.default_rng(1).poisson(np.outer(size, np.geomspace(0.3, 9, 22)))).add_prefix("r")
    assert "total count" in notes(rooms)
    assert "total count" not in notes(rooms.assign(price=(size * 20_000).round()))


def test_the_log_of_a_column_in_another_unit_counts_twice_too(read):
    amounts = np.random.default_rng(2).lognormal(2, 1, ROWS)
    frame = measurements().assign(inf=amounts, lshare=np.log(amounts / 100).round(4))
    assert features(read(frame))[3:] == ["lshare"]
    assert features(read(frame.assign(linf=np.log(amounts))))[3:] == ["lshare"]


def test_a_change_that_a_whole_year_lacks_is_not_invented(analysis_for):
    frame = measurements(4).assign(year=np.tile([1980, 1990], ROWS // 2))
    frame["m3"] = frame["m3"].where(frame["year"] > 1980)
    analysis = analysis_for(frame)
    (notice,) = analysis[prepared].notices
    assert analysis[prepared].features == ("m0", "m1", "m2") and "year is 1980" in str(notice.message)
    assert "m3" in analysis.with_recipe(analysis.recipe.edited(notice.fixes[0].edits))[prepared].features


def test_one_rows_value_is_not_given_as_its_clusters_mean(scene_for):
    frame = measurements() + 100 * (np.arange(ROWS) < 30)[:, None]
    frame.loc[1:29, "m2"] = np.nan
    scene = scene_for(frame, {"cluster": {"method": "kmeans", "k": 2}})
    assert [bool(text) for text in profile_texts(scene, [2], [1, 2])[0]] == [True, False, True]


def test_the_ids_of_a_later_file_are_ids_but_a_sorted_score_is_not(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3_000, 3))).add_prefix("m")
    assert "zq" not in features(read(frame.assign(zq=np.sort(rng.integers(1505, 1957, 3_000)))))
    assert "zq" in features(read(frame.assign(zq=np.sort(rng.normal(600, 40, 3_000).round()))))


def test_the_code_of_a_set_of_flags_is_a_group(read):
    chain = drawn([1, 2, 3, 4])
    assert (
        roles(read(measurements().assign(zq=chain, **{f"is{n}": (chain == n) * 1 for n in (1, 2, 3)})))["zq"] == "group"
    )


def test_of_a_skewed_amount_and_its_logarithm_the_logarithm_stays(read):
    mass = np.random.default_rng(2).lognormal(0, 1.5, ROWS)
    assert features(read(measurements().assign(mass=mass, logmass=np.log10(mass))))[3:] == ["logmass"]


def test_a_score_from_curved_tables_of_its_events_is_their_total(read):
    events = measurements(7)
    assert "score" not in features(read(events.assign(score=(events**1.7).sum(axis=1).round())))


def test_degrees_of_one_quality_are_a_scale_but_those_of_two_are_not(read):
    steps = ["not anxious at all", "a little anxious", "somewhat anxious", "very anxious"]
    sides = ["very liberal", "somewhat liberal", "somewhat conservative", "very conservative"]
    found = read(measurements().assign(anx=drawn(steps), view=drawn(sides))).by_name
    assert list(found["anx"].coding) == steps and found["view"].coding is None


def test_a_value_typed_in_another_case_is_the_same_and_is_handed_back_as_typed(read, tmp_path):
    frame = measurements().assign(town=drawn(["Cork", "Cork", "cork", "Austin"]), gene=drawn(["AaBb", "AABB", "aabB"]))
    found = read(frame).by_name
    assert (found["town"].levels[0], len(found["gene"].levels[0])) == (["Austin", "Cork"], 3)
    assert analyse(tmp_path / "table.csv").rows()["town"].tolist() == frame["town"].tolist()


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
