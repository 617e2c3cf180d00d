"""Which columns are features by default."""

import numpy as np
import pandas as pd
import pytest
from everyday import (
    ROWS,
    drawn,
    engines,
    features,
    measurements,
    roles,
    word_counts,
)

from dimlens import analyse
from dimlens.core.base import say
from dimlens.core.choose.roles import unused_columns
from dimlens.core.cluster.panel import panel_columns
from dimlens.core.pipeline import table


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


def test_a_code_that_is_beyond_doubt_in_one_column_holds_in_the_others(read):
    table = read(measurements().assign(mood=drawn([1, 2, 3, 99]), schooling=drawn([6, 9, 12, 20, 99], 2)))
    assert table.reading.column_missing_codes == {"mood": ("99",), "schooling": ("99",)}


def test_a_single_minus_999_among_small_values_is_missing(read):
    frame = measurements()
    frame.loc[7, "m1"] = -999
    assert np.flatnonzero(read(frame).by_name["m1"].absent()).tolist() == [7]


def test_texts_name_the_rows_before_a_category_with_many_values(read):
    texts = [f"Entry {row} says that the function no longer fails, " + "and more " * 20 for row in range(ROWS)]
    table = read(measurements().assign(section=[f"Part {chr(65 + row % 24)}" for row in range(ROWS)], text=texts))
    assert [column.name for column in table.columns if column.role == "label"] == ["text"]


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


@pytest.mark.parametrize(("blocks", "role"), [([50, 30, 40], "group"), ([5, 7] * 10, "ignored")])
def test_uneven_blocks_before_the_counts_are_no_count(read, blocks, role):
    frame = (measurements() // 4 - 10).clip(0)
    frame.insert(0, "campaign", np.repeat(np.arange(len(blocks)) + 1, blocks))
    assert [column.role for column in read(frame).columns] == [role, "feature", "feature", "feature"]


def test_a_rating_that_the_table_is_sorted_by_stays_a_feature(read):
    frame = pd.DataFrame({f"q{seed}": drawn(range(1, 6), seed) for seed in range(4)}).sort_values("q0")
    assert read(frame).by_name["q0"].role == "feature"


def test_a_panels_id_is_found_behind_many_categories(read):
    frame = measurements().assign(**{f"trait{j}": drawn(["red", "blue"], j) for j in range(9)})
    assert panel_columns(read(frame.assign(year=[*range(2001, 2007)] * 20, id=np.arange(ROWS) // 6))) == ("id", "year")


def test_an_id_that_is_numbered_again_is_a_group(read):
    shop = drawn(range(5))
    frame = measurements().assign(StoreID=np.array([7, 1, 2, 3, 4])[shop], STORE=shop, stars=drawn(range(5), 2))
    table = read(frame.assign(tills=np.array([3, 9, 4, 12, 6])[shop]))
    assert table.by_name["STORE"].role == "group" and features(table) == ["m0", "m1", "m2", "stars", "tills"]


def test_an_effect_that_rounds_to_zero_has_no_minus():
    assert say("selection.d", d=-0.02).text() == "d = +0.0"


def test_a_new_row_with_no_counted_word_is_told_from_an_undefined_one():
    new = word_counts(5, seed=1)
    new.iloc[0], new.iloc[1, 0] = 0, -1
    reasons = analyse(word_counts()).place(new).set_aside
    assert reasons[:2].tolist() == ["total of zero", "infinite value"] and reasons[2:].isna().all()


def test_ids_stored_as_a_category_name_the_rows(scene_for):
    frame = measurements().assign(band=pd.Categorical([f"877-{76000 + 7 * row}" for row in range(ROWS)]))
    assert scene_for(frame, {})[table].by_name["band"].role == "label"


def test_texts_that_take_no_part_are_listed_as_left_out(scene_for):
    dishes = {name: [f"A {name} cake, number {row} of the day" for row in range(ROWS)] for name in ("lemon", "plum")}
    scene = scene_for(measurements().assign(**dishes), {})
    assert [column.name for column in unused_columns(scene[table], scene.recipe)] == ["plum"]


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


def test_logs_squares_and_year_dummies_are_no_features(read):
    frame = measurements().assign(year=np.tile(np.arange(1980, 1984), ROWS // 4), union=drawn([0, 1]))
    frame = frame.assign(lm=np.log(frame.m0).round(3), msq=(frame.m1**2).astype("float32"))
    frame = frame.assign(**{f"y{year}": (frame.year == 1900 + year) * 1 for year in (81, 82, 83)})
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == ["m0", "m1", "m2", "union"]


def test_a_trait_that_one_kind_alone_has_is_a_feature(read):
    frame = measurements().assign(kind=drawn(["mammal", "bird", "fish", "insect"]))
    assert roles(read(frame.assign(milk=(frame.kind == "mammal") * 1)))["milk"] == "feature"


def test_a_code_and_its_description_count_once():
    used = analyse(engines(), reduce={"method": "famd"}).summary()["recipe"]["features"]
    assert used == ["m0", "m1", "m2", "drive", "fuel"]


def test_a_models_index_is_an_id_but_a_price_index_is_not(read):
    found = roles(read(measurements().assign(model_type_index=drawn(range(900)), price_index=drawn(range(90, 130)))))
    assert found["model_type_index"] != "feature" and found["price_index"] == "feature"


def test_row_names_with_fractions_and_days_of_the_week_are_no_features(read):
    frame = measurements().assign(day_of_week=drawn(range(1, 8)))
    frame.insert(0, "rownames", 1962.25 + np.arange(ROWS) / 4)
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == ["m0", "m1", "m2"]


def test_an_item_called_sex_amid_others_is_an_item_and_their_sum_is_none(read):
    names = ["health", "fatal", "incest", "defect", "money", "sex", "choice"]
    frame = pd.DataFrame({name: drawn([0, 1, 2], seed) for seed, name in enumerate(names)})
    found = roles(read(frame.assign(index_of_all=frame.sum(axis=1))))
    assert [name for name, role in found.items() if role == "feature"] == names


def test_the_parts_of_a_date_are_no_features_but_amounts_by_period_are(read):
    frame = measurements().assign(MonthSold=drawn(range(1, 13)), YearSold=drawn(range(2005, 2015)))
    found = roles(read(frame.assign(calls_day=drawn(range(1, 9), 2), calls_month=drawn(range(1, 13), 3))))
    assert [name for name, role in found.items() if role == "feature"][3:] == ["calls_day", "calls_month"]


def test_a_bounding_box_is_no_measurement(read):
    found = roles(read(measurements(7).set_axis(["m0", "m1", "m2", "Xmin", "Xmax", "Ymin", "Ymax"], axis=1)))
    assert [name for name, role in found.items() if role == "feature"] == ["m0", "m1", "m2"]


def test_a_panel_is_found_behind_its_dummies(read):
    frame = measurements().assign(year=np.tile(np.arange(1980, 1986), 20))
    cities = np.repeat(np.arange(1, 21), 6)
    frame = frame.assign(**{f"c{city}": (cities == city) * 1 for city in range(1, 21)}, city=cities)
    assert panel_columns(read(frame)) == ("city", "year")


def test_a_design_weight_and_its_sampling_probability_are_no_features(read):
    weights = np.random.default_rng(0).uniform(0.5, 1.5, ROWS)
    frame = measurements().assign(prob=0.001 / weights)
    assert roles(read(frame))["prob"] == "feature"
    found = roles(read(frame.assign(dweight=weights / weights.mean())))
    assert (found["prob"], found["dweight"]) == ("ignored", "ignored")


def test_the_opposite_of_an_outcome_is_held_out_with_it(read):
    found = read(measurements().assign(churn=drawn([0, 1]), stayed=1 - drawn([0, 1]), member=drawn([0, 1], 2)))
    assert found.by_name["stayed"].outcome and roles(found)["member"] == "feature"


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


def test_small_numbers_that_every_row_has_are_no_counted_words(read):
    words = pd.DataFrame(np.random.default_rng(0).poisson(np.linspace(0.12, 0.03, 60), (ROWS, 60))).add_prefix("w")
    frame = pd.DataFrame({"series": drawn(range(1, 9)), "episode": drawn(range(1, 11), 2)}).join(words)
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == list(words)


def test_a_name_that_ends_in_id_is_one_unless_it_is_a_word(read):
    found = roles(read(measurements().assign(intid=drawn(range(3, 60)), lipid=drawn(range(3, 60), 2))))
    assert (found["intid"], found["lipid"]) == ("ignored", "feature")


def test_sparse_district_ids_and_the_dummy_of_a_two_digit_year_are_no_features(read):
    frame = measurements().assign(distid=drawn(range(1010, 83070, 990)), year=[82, 87] * 60, d87=[0, 1] * 60)
    assert [name for name, role in roles(read(frame)).items() if role == "feature"] == ["m0", "m1", "m2"]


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


def test_a_category_spread_over_flags_is_no_measurement_but_rare_symptoms_are(read):
    spread = pd.get_dummies(drawn(["osu", "iowa", "purdue", "wisc"]), dtype=int)
    assert features(read(measurements().join(spread))) == features(read(measurements()))
    assert features(read(measurements().join(spread.iloc[:, 1:]))) == features(read(measurements()))
    rare = pd.DataFrame(np.eye(ROWS, 3, dtype=int), columns=["cough", "rash", "fever"])
    assert len(features(read(measurements().join(rare)))) == 6


def test_a_number_beside_the_same_things_name_is_its_id(read):
    frame = measurements().assign(LotNum=drawn(range(900)), NumRooms=drawn(range(9), 2))
    assert features(read(frame.assign(LotName=drawn(list("abc")))))[3:] == ["NumRooms"]


def test_a_score_beside_an_embedding_is_no_coordinate(read):
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 32))).add_prefix("emb_")
    assert features(read(vectors.assign(score=drawn(range(60, 100))))) == list(vectors)


def test_the_log_of_a_column_in_another_unit_counts_twice_too(read):
    amounts = np.random.default_rng(2).lognormal(2, 1, ROWS)
    frame = measurements().assign(inf=amounts, lshare=np.log(amounts / 100).round(4))
    assert features(read(frame))[3:] == ["lshare"]
    assert features(read(frame.assign(linf=np.log(amounts))))[3:] == ["lshare"]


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


def test_a_text_that_starts_with_avg_is_no_total_of_sparse_counts(read):
    counts = pd.DataFrame(np.eye(8, dtype=int)).add_prefix("w")
    counts.iloc[5] = counts.iloc[0] + counts.iloc[1]
    counts.insert(0, "text", [*"abcde", "AVG PRICE IN STATE", *"fg"])
    assert (read(counts).total_rows.tolist(), read(counts, rules=1).total_rows.tolist()) == ([], [5])


def test_words_in_alphabetical_order_are_all_words(read):
    words = sorted({f"{a}{b}" for a in "acegmp" for b in "aeiou"} | {"death", "state"})
    marks = pd.DataFrame(np.random.default_rng(0).random((ROWS, len(words))) < 0.08, columns=words).astype(int)
    assert features(read(marks)) == words


def test_a_distance_among_presences_and_a_districts_code_are_no_features(read):
    marks = pd.DataFrame(np.random.default_rng(0).random((ROWS, 120)) < 0.1).astype(int).add_prefix("motif")
    assert features(read(marks.iloc[:, :9].assign(km=drawn([0, 0.5, 23])).join(marks.iloc[:, 9:]))) == list(marks)
    assert "dcode" not in features(read(measurements().assign(dcode=drawn([63010, 63270, 81902]))))


def test_famd_takes_a_groups_codes_as_the_category_that_they_stand_for():
    region = drawn([1, 2, 3, 4])
    coded, worded = (
        analyse(measurements().assign(region=cells), reduce={"method": "famd"}).scores
        for cells in (region, np.array(list("-abcd"))[region])
    )
    assert np.allclose(coded, worded)


def test_the_case_numbers_that_are_left_of_a_list_are_ids(read):
    cases = np.sort(np.random.default_rng(0).choice(np.arange(2, 105), 34, replace=False))
    assert "case" not in features(read(measurements().head(34).assign(case=cases)))


def test_a_towns_code_and_its_districts_are_no_measurements(read):
    district = np.sort(drawn([11, 12, 13, 21, 23, 24, 31, 44, 52]))
    town = district * 1_000 + np.random.default_rng(0).permutation(np.arange(1, 2 * ROWS))[:ROWS]
    income = np.random.default_rng(1).normal(30_000, 4_000, ROWS).round()
    assert features(read(measurements().assign(INS=town, Arr=district, income=income))) == ["m0", "m1", "m2", "income"]


def test_numbered_types_are_no_measurements(read):
    frame = measurements().assign(lesion_type1=drawn([0, 2208, 7111, 11300]), fuel_type=drawn([1, 2, 3], 2))
    assert features(read(frame)) == ["m0", "m1", "m2"]


def test_a_chapters_number_is_no_word(read):
    frame = word_counts()
    frame.insert(0, "chapter", np.r_[1:46, 1:41, 1:36])
    frame.insert(0, "book", np.repeat(["Emma", "Pride", "Park"], [45, 40, 35]))
    assert features(read(frame)) == list(frame)[2:]


def test_a_student_weight_is_no_feature_and_a_study_among_possessions_is_one(read):
    owned = {name: drawn([0, 1], at) for at, name in enumerate(["desk", "room", "study", "pc", "net", "art", "dish"])}
    frame = measurements().assign(**owned, SENWGT_STU=measurements().m0 ** 3 / 1e6)
    assert features(read(frame)) == list(frame)[:-1]


def test_places_on_a_flat_map_stay_out_beside_their_degrees(read):
    frame = measurements(9).set_axis(["a", "b", "c", "east", "north", "x", "y", "lon", "lat"], axis=1)
    assert features(read(frame)) == ["a", "b", "c"]
    assert features(read(frame.drop(columns=["lon", "lat"]))) == ["a", "b", "c", "east", "north"]
    assert len(features(read(frame.drop(columns="lat").rename(columns={"lon": "z"})))) == 8


def test_a_province_of_thousands_of_rows_names_none(read):
    frame = pd.concat([measurements()] * 25, ignore_index=True)
    names = [f"{first}{second} valley" for first in "ABCDEF" for second in "aeiou"]
    assert (
        "label" not in roles(read(frame.assign(province=np.random.default_rng(0).choice(names, len(frame))))).values()
    )


def test_every_age_in_every_year_is_a_key_whatever_its_name(read):
    age, year = np.divmod(np.arange(4 * 15 * 14) % (15 * 14), 14)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(age), 3))).add_prefix("m")
    assert features(read(frame.assign(A=age, P=1996 + year))) == ["m0", "m1", "m2"]


def test_a_region_a_sampling_cluster_and_a_visit_are_no_measurements(read):
    rows = np.arange(ROWS)
    frame = measurements().assign(REG=rows // 20 + 1, CL=(rows**1.1 // 9 + 1).astype(int), sample=rows // 10 % 3 + 1)
    assert features(read(frame)) == ["m0", "m1", "m2"]
