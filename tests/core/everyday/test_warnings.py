"""Warnings and offers, and the texts that record them."""

import numpy as np
import pandas as pd
import pytest
from everyday import (
    ROWS,
    drawn,
    features,
    measurements,
    notes,
    regions,
    roles,
    word_counts,
)

from dimlens import UserError, analyse
from dimlens.core.actions.shaping import change_division
from dimlens.core.choose.suited import suited
from dimlens.core.explain.stages import checks
from dimlens.core.export import formats
from dimlens.core.export.methods import methods_paragraph
from dimlens.core.export.recipes import portable_recipe
from dimlens.core.new_rows import placement
from dimlens.core.pipeline import prepared, table
from dimlens.core.recipe import Recipe, parse_recipe


def test_a_high_price_is_no_missing_code(read):
    prices = measurements().assign(price=drawn([5, 9, 19, 29, 99]))
    table = read(prices)
    assert table.by_name["price"].numbers.tolist() == prices.price.tolist()
    assert [notice.message.key for notice in table.notices] == ["reading.missing_code"]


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


def test_one_click_frees_factor_analysis_of_every_scale_score(scored):
    with pytest.raises(UserError) as refusal:
        analyse(scored, reduce={"method": "factor"}).summary()
    assert refusal.value.notice.fixes[0].edits == {"features": list(scored.columns[:110])}


def test_the_headline_gives_chance_where_any_map_keeps_the_neighbours():
    unrelated = pd.DataFrame(np.eye(40) + np.roll(np.eye(40), 1, axis=1)).add_prefix("word")
    assert "a random map would keep 99%" in analyse(unrelated, reduce={"method": "nmf"}).finding()
    assert "random" not in analyse(measurements(), reduce={"method": "nmf"}).finding()


@pytest.mark.parametrize(("run", "name"), [(1, "Part B (#26)"), (5, "Part F (#26)")])
def test_a_far_row_is_not_called_by_a_label_that_many_share(run, name):
    frame = measurements().assign(section=[f"Part {chr(65 + row // run % 24)}" for row in range(ROWS)])
    frame.loc[25, "m0"] = 5000
    assert name in notes(frame)


def test_an_age_is_no_count(read):
    sizes = np.random.default_rng(0).lognormal(2, 1.2, (ROWS, 1))
    frame = pd.DataFrame(np.random.default_rng(0).poisson(sizes, (ROWS, 5))).add_prefix("week")
    assert suited(read(frame.assign(base=drawn(range(18, 43)))), Recipe())[0] == "ca"
    assert suited(read(frame.assign(Age=drawn(range(18, 43)))), Recipe()) is None


def test_a_row_of_a_panel_of_few_countries_is_called_by_country_and_year():
    frame = measurements().assign(country=np.repeat(["Chile", "Peru", "Spain"], 40), year=[*range(1960, 2000)] * 3)
    frame.loc[45, "m0"] = 5000
    assert "One row, Peru 1965," in notes(frame)


def test_a_few_zero_incomes_neither_hide_the_skew_nor_become_outliers_under_logs():
    frame = measurements().assign(income=np.random.default_rng(1).lognormal(11, 1.5, ROWS).round())
    frame.loc[0, "income"] = 0
    assert "income is heavily skewed" in notes(frame)
    assert "One row" not in notes(frame, {"log": ["income"]})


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


def test_addresses_and_course_numbers_are_taken_for_no_measurements(read):
    streets = ["Center St", "Elm St", "Park Ave", "Main St", "High St", "West Rd", "Ann St", "Bliss St"]
    endings = ["", "", "", "", "", "", "", "A", "B", "C", "L", "XP", "D", "SL", "", ""]
    frame = measurements().assign(
        address=[f"{100 + row} {streets[row % 8]}" for row in range(ROWS)],
        course=[f"{row + 1}{endings[row % 16]}" for row in range(ROWS)],
    )
    found = read(frame)
    assert not found.notices and found.by_name["course"].numbers is None


@pytest.mark.parametrize(("name", "suspect"), [("age", False), ("Bedrooms", False), ("analysis", True)])
def test_an_age_or_a_count_is_no_class_code(name, suspect):
    assert ("class code" in notes(measurements().assign(**{name: drawn(range(1, 10))}))) == suspect


def test_a_frequency_table_is_offered_wide_and_its_numbered_key_is_then_no_count(read):
    cells = pd.MultiIndex.from_product([range(10, 70, 5), list("abcde"), ["f", "m"]], names=["age", "way", "sex"])
    frame = cells.to_frame(index=False).assign(
        band=lambda one: "to " + (one.age // 20).astype(str), Freq=drawn(range(90))
    )
    (fix,) = [
        fix for notice in read(frame, cases=False).notices for fix in notice.fixes[:1] if notice.at == "reading.pivot"
    ]
    assert fix.edits["reading.pivot"] == {"rows": ["age"], "names": ["way", "sex"], "values": "Freq"}
    wide = read(frame, pivot={"rows": ["sex", "age"], "names": ["way"], "values": "Freq"})
    assert [name for name, role in roles(wide).items() if role == "feature"] == list("abcde")
    assert roles(read(frame, pivot=fix.edits["reading.pivot"]))["age"] == "label"


def test_the_methods_text_reports_a_heywood_case(scene_for):
    noise = np.random.default_rng(0).normal(size=(ROWS, 4))
    frame = pd.DataFrame({"a": noise[:, 0] + noise[:, 1] + 0.1 * noise[:, 2], "b": noise[:, 0], "c": noise[:, 1]})
    scene = scene_for(frame, {"reduce": {"method": "factor", "components": 1}})
    assert "Heywood case: the uniqueness of a " in methods_paragraph(scene.analysis, "en")


def test_two_flags_do_not_make_a_narrow_table_one_of_counts(read):
    flags = {name: drawn([0] * 8 + [1], seed) for seed, name in enumerate(["special", "finale"])}
    frame = pd.DataFrame({"round_no": drawn(range(15)), **flags, "queens": drawn(range(3, 14), 5)})
    assert suited(read(frame), Recipe()) is None


def test_a_table_of_texts_with_one_number_is_told_how_to_map_them():
    frame = measurements(1).assign(title=[f"The return of the {row} swans" for row in range(ROWS)])
    assert "Add columns of word counts" in notes(frame)
    assert "word counts" not in notes(frame.assign(length=drawn(range(60, 200))))


def test_a_frequency_table_of_yes_and_no_is_warned_of_and_offered_as_a_cross_table(read, tmp_path):
    cells = pd.MultiIndex.from_product([["Yes", "No"]] * 4, names=list("abcd")).to_frame(index=False)
    (notice,) = [
        one for one in read(cells.assign(Freq=drawn(range(300))[:16]), cases=False).notices if one.at == "reading.pivot"
    ]
    assert notice.warning and notice.fixes[0].edits["reading.pivot"]["rows"] == ["a", "b"]
    crossed = analyse(tmp_path / "table.csv", Recipe().edited(notice.fixes[0].edits).as_json())
    assert "inertia" in crossed.finding() and crossed.rows()["a · b"][1] == "Yes · No"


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


def test_a_price_beside_rooms_and_years_makes_no_table_of_counts():
    size = np.random.default_rng(0).lognormal(2, 0.5, ROWS)
    rooms = pd.DataFrame(np.random.default_rng(1).poisson(np.outer(size, np.geomspace(0.3, 9, 22)))).add_prefix("r")
    assert "total count" in notes(rooms)
    assert "total count" not in notes(rooms.assign(price=(size * 20_000).round()))


def test_a_few_refusals_that_own_an_axis_are_pointed_out(analysis_for):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(list("ab"), 900).astype(object) for name in "pqr"}).assign(
        x=rng.normal(size=900)
    )
    frame.iloc[:9, :3] = "refused"
    analysis = analysis_for(frame, {"reduce": {"method": "famd"}})
    (notice,) = [one for one in analysis[checks] if one.at == "set_aside"]
    assert str(notice.message).startswith("Just 9 rows")
    assert analysis.with_recipe(analysis.recipe.edited(notice.fixes[0].edits))[prepared].rows[0] == 9


def test_the_methods_text_gives_the_neighbours_that_a_small_table_had(analysis_for):
    text = methods_paragraph(analysis_for(measurements().head(15), {"cluster": {"method": "graph"}}), "en", {}, [])
    assert "each row's 5 nearest" in text and "named" not in text


def test_a_change_is_the_computed_column_and_not_the_later_value():
    frame = measurements(5)
    assert "change follows almost exactly" in notes(frame.assign(change=frame["m3"] - frame["m1"]))


def test_of_a_formula_that_is_no_sum_the_later_column_is_the_computed_one():
    frame = measurements(5)
    assert "index2 follows almost exactly" in notes(frame.assign(index2=(frame["m3"] - frame["m1"] + 100) / 2))


def test_zeros_far_below_a_measurement_are_offered_as_missing_but_those_of_an_amount_are_not(read):
    unmeasured = np.arange(ROWS) % 9 > 0
    frame = measurements().assign(pulse=drawn(range(60, 100)) * unmeasured, spend=drawn(range(1, 900)) * unmeasured)
    (notice,) = read(frame).notices
    assert notice.fixes[0].edits == {"reading.column_missing_codes": {"pulse": ["0"]}}


def test_a_lone_category_is_refused_and_not_mapped_at_random():
    with pytest.raises(UserError, match="makes no map by itself"):
        analyse(measurements().assign(job=drawn(list("abcdef"))), features=["job"], reduce={"method": "famd"})


def test_a_row_that_is_merely_large_does_not_own_an_axis():
    rng = np.random.default_rng(0)
    sizes, lean = np.append(3e5, rng.uniform(5e3, 2e4, 99)), np.append(0.35, rng.normal(0, 0.2, 99))
    counts = pd.DataFrame(rng.poisson(sizes[:, None] * np.exp(np.outer(lean, [-1, -0.3, 0.3, 1])))).add_prefix("age")
    assert "makes up" not in notes(counts, {"reduce": {"method": "ca"}})


@pytest.mark.parametrize(
    ("recipe", "warned"), [({}, True), ({"features": ["m0", "m1"], "roles": {"x": "label"}}, False)]
)
def test_a_word_among_numbers_is_no_fault_once_they_only_name_the_rows(recipe, warned):
    frame = measurements(2).assign(x=[*map(str, drawn(range(900))[1:]), "C"])
    assert ("“C”" in notes(frame, recipe)) == warned


@pytest.mark.parametrize(("fix", "way", "lacking"), [(0, "sum", 0), (1, "mean", None)])
def test_receipts_become_a_row_for_each_customer(tmp_path, fix, way, lacking):
    frame = pd.DataFrame({"who": drawn(list("ABCDEFGHIJKLMNOP")), "what": drawn(["tea", "rice", "soap", "jam"], 2)})
    frame["paid"] = measurements().m0
    frame.to_csv(file := tmp_path / "receipts.csv", index=False)
    recipe = parse_recipe({"reading": {"pivot": {"rows": ["who"], "names": ["what"], "values": "paid"}}})
    with pytest.raises(UserError, match="Several rows share") as refusal:
        analyse(file, recipe.as_json())
    result = analyse(file, recipe.edited(refusal.value.notice.fixes[fix].edits).as_json())
    expected = frame.pivot_table("paid", "who", "what", aggfunc=way, fill_value=lacking)
    assert expected.isin([0, np.nan]).any(axis=None)
    np.testing.assert_allclose(result.rows().set_index("who").loc[expected.index, expected.columns], expected)


def test_a_species_that_is_first_seen_next_month_is_named_and_a_recipe_takes_it(analysis_for):
    first, second = word_counts().assign(newcomer=0), word_counts(seed=1).assign(newcomer=drawn([0, 0, 3]))
    analysis = analysis_for(first)
    placed = placement(analysis, analysis_for(second).dataset)
    assert "newcomer" in " ".join(map(str, placed.remarks))
    assert "newcomer" in analyse(second, portable_recipe(analysis)).summary()["features"]


def test_regions_are_divided_by_the_whole_population_and_not_by_one_age_band():
    frame = regions()
    frame.insert(0, "Pop020", (frame.population * drawn([0.2, 0.25, 0.3])).round())
    assert "it follows POPTOT" in notes(frame.rename(columns={"population": "POPTOT"}))


@pytest.mark.parametrize(("extra", "by"), [({}, {}), ({"id": np.arange(ROWS) * 7 + 9_000}, {"id": ("9007",)})])
def test_the_numbers_left_on_a_subset_name_nobody_in_the_next_file(analysis_for, tmp_path, extra, by):
    measurements().assign(**extra).set_axis(np.arange(ROWS) * 3 + 140).to_csv(file := tmp_path / "subset.csv")
    recipe = portable_recipe(analysis_for(file, {"set_aside": {"rows": [2]}}))
    assert parse_recipe(recipe).set_aside.labels == by


def test_a_total_among_counts_is_named_under_correspondence_analysis_too():
    frame = pd.DataFrame(np.random.default_rng(0).poisson(400, (ROWS, 5)), columns=list("abcde"))
    assert "voters follow" in notes(frame.assign(voters=frame.a + frame.d), {"reduce": {"method": "ca"}})


@pytest.mark.parametrize("factors", [1, 2])
def test_a_factor_model_that_fits_poorly_says_so(factors):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 2)).repeat(4, axis=1) + rng.normal(0, 0.6, (400, 8))).add_prefix("q")
    assert ("fits poorly" in notes(frame, {"reduce": {"method": "factor", "components": factors}})) == (factors == 1)


def test_a_rate_that_rises_a_little_with_size_is_not_divided_unasked():
    frame = regions()
    frame["conscripts"] = 400 * frame.population**0.07 * np.random.default_rng(2).lognormal(0, 0.1, ROWS)
    assert "conscripts does not grow" in notes(frame, {"divide": {"by": "population"}})


def test_a_table_of_like_by_like_is_a_cross_table_and_its_diagonal_no_slip():
    jobs = [f"job {first}{second}" for first in "abcdef" for second in "uvwxyz"]
    cells = np.random.default_rng(0).poisson(8, (36, 36)) + np.diag([300, *[9] * 35])
    told = notes(pd.DataFrame(cells, index=jobs, columns=jobs))
    assert "Correspondence analysis" in told and "slip" not in told


def test_a_treatment_comes_along_from_long_to_wide(analysis_for, tmp_path):
    tree, time = np.divmod(np.arange(ROWS), 6)
    frame = pd.DataFrame({"id": tree + 1, "time": 150 + 30 * time, "chamber": tree % 4 + 1, "size": measurements().m0})
    frame.assign(ozone=np.where(tree < 8, "yes", "no")).to_csv(file := tmp_path / "trees.csv", index=False)
    [offer] = [notice for notice in analysis_for(file)[table].notices if notice.at == "reading.pivot"]
    wide = analysis_for(file, parse_recipe({}).edited(offer.fixes[0].edits).as_json())[table]
    assert len(features(wide)) == 6 and [roles(wide)[name] for name in ("id", "chamber", "ozone")] == [
        "label",
        "group",
        "group",
    ]


def test_a_count_that_tails_off_is_no_class_code():
    assert "class code" not in notes(measurements().assign(multi=np.repeat(range(6), [48, 36, 18, 9, 4, 5])))
    assert "class code" in notes(measurements().assign(multi=drawn(range(6))))


def test_the_methods_text_names_the_rows_set_aside_and_gives_the_verdict(scene_for):
    frame = measurements().assign(town=[f"Town {chr(65 + n % 26)}{n}" for n in range(ROWS)])
    scene = scene_for(frame, {"set_aside": {"rows": [3]}, "cluster": {"method": "kmeans"}})
    text = b"".join(formats._methods(scene)).decode()
    assert "by hand was Town C2." in text and "cluster-free" in text


def test_no_question_is_asked_about_dividing_a_column_that_is_left_out():
    frame, recipe = regions().assign(east=measurements().m0), {"divide": {"by": "population"}}
    assert "east does not grow" in notes(frame, recipe)
    assert "does not grow" not in notes(frame, recipe | {"features": ["m0", "m1", "m2"]})


def test_a_table_of_sentences_and_two_categories_says_that_the_sentences_are_not_analysed():
    sentences = [f"I often think about thing number {n} at night" for n in range(ROWS)]
    frame = pd.DataFrame({"item": sentences, "scale": drawn(list("abc")), "kind": drawn(list("xy"), 2)})
    assert "item" in notes(frame)
