"""What is decided without asking: blanks, lone codes, derived columns, outcomes and labels."""

import numpy as np
import pandas as pd
import pytest

from dimlens.core.base.reading_options import Reading
from dimlens.core.choose.roles import telling_names, unused_columns
from dimlens.core.choose.suited import suited
from dimlens.core.prepare.kinds import are_sparse_counts
from dimlens.core.reading.columns.settle import decided_alike
from dimlens.core.reading.formats.frames import table_from_frame
from dimlens.core.recipe import Recipe, parse_recipe

ROWS = 60


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def frame(random):
    return pd.DataFrame(random.normal(50, 9, (ROWS, 4)).round(1), columns=list("abcd"))


@pytest.fixture
def saved(read):
    return lambda frame, index=False, **options: read(frame.to_csv(index=index), **options)


def having(role, table):
    return [column.name for column in table.columns if column.role == role]


def test_blanks_among_counts_are_zeros(saved, random):
    counts = pd.DataFrame(random.geometric(0.25, (ROWS, 8)) * (random.random((ROWS, 8)) < 0.4)).add_prefix("sp")
    counts["rare"] = np.arange(ROWS) % 20 // 19
    kept = counts.replace(0, "").assign(plot=[f"p{at}" for at in range(ROWS)])
    table = saved(kept)
    assert having("feature", table) == list(counts)
    assert {name: table.by_name[name].numbers.tolist() for name in counts} == counts.to_dict("list")
    assert suited(table, Recipe())[0] == "ca"
    further = table_from_frame(counts[:2].replace(0, np.nan), decided_alike(Reading(), table))
    assert [column.numbers.tolist() for column in further.columns] == counts[:2].T.to_numpy().tolist()
    (note,) = table.notices
    undone = saved(kept, blanks=note.fixes[0].edits["reading.blanks"])
    assert not note.warning and not undone.notices
    for unfilled in (undone, saved(kept, rules=1), saved(kept.replace("", "NA"))):
        assert unfilled.by_name["sp0"].absent().tolist() == (counts.sp0 == 0).tolist()


@pytest.mark.parametrize("tops", [[5] * 6, [10] * 6, [2, 3, 4, 5, 7, 4]])
def test_blanks_among_ratings_and_codes_stay_missing(saved, random, tops):
    answers = pd.DataFrame(random.integers(1, np.add(tops, 1), (ROWS, 6))).add_prefix("q")
    assert not saved(answers.mask(random.random(answers.shape) < 0.4)).reading.blanks


@pytest.mark.parametrize(("name", "code", "gaps"), [("age", 999, 1), ("age", -99, 1), ("price", 999, 0)])
def test_a_lone_code(saved, frame, name, code, gaps):
    frame.loc[7, "a"] = code
    assert saved(frame.rename(columns={"a": name})).by_name[name].absent().sum() == gaps


@pytest.mark.parametrize(("others", "gaps"), [(5, 2), (150, 0)])
def test_a_code_in_a_wide_table_is_told_from_a_count(random, others, gaps):
    cells = random.integers(1, others + 1, (12, 2_100)).astype(float)
    cells[:, 5] = [99, 99, *[1, 2, 3, 4, 5] * 2]
    assert table_from_frame(pd.DataFrame(cells)).columns[5].absent().sum() == gaps


@pytest.mark.parametrize("formula", ["a + b + c + d", "(b + c + d) / 3", "24 - a", "b / 2.54"])
def test_a_derived_column_does_not_count_twice(saved, frame, formula):
    frame["e"] = frame.eval(formula).round(2)
    assert having("feature", saved(frame)) == list("abcd")
    assert having("feature", saved(frame, rules=1)) == list("abcde")


def test_a_total_takes_its_mean_and_its_places_with_it(saved, frame):
    total = frame.eval("a + b + c").round(1)
    sheet = frame[list("abc")].assign(total=total, mean=total / 3, place=total.rank(method="min", ascending=False))
    assert having("feature", saved(sheet)) == list("abc")


def test_a_count_of_the_ticks_does_not_count_twice(saved, random):
    ticks = pd.DataFrame(random.integers(0, 2, (ROWS, 16))).add_prefix("t")
    assert having("feature", saved(ticks.assign(done=ticks.sum(axis=1) + (random.random(ROWS) < 0.9)))) == list(ticks)


def test_columns_that_are_only_alike_stay(saved, frame, random):
    years = pd.DataFrame({f"y{at}": frame.a * (1 + at / 100) for at in range(6)})
    giant = pd.concat([frame, frame[:1] * 1e6])
    for table in (frame.assign(e=frame.a + random.normal(0, 0.5, ROWS)), years, giant):
        assert having("feature", saved(table)) == list(table)


def test_time_and_status_are_outcomes_together(saved, frame, random):
    frame["time"] = random.integers(5, 900, ROWS)
    assert "time" in having("feature", saved(frame))
    table = saved(frame.assign(status=random.integers(0, 3, ROWS)))
    assert having("feature", table) == list("abcd") and table.by_name["status"].outcome


def test_a_class_of_two_values_is_an_outcome(saved, frame):
    assert saved(frame.assign(Class=["Good", "Bad"] * (ROWS // 2))).by_name["Class"].outcome


@pytest.mark.parametrize("unit", ["school", "county", "childid"])
def test_numbers_of_schools_and_short_years_are_no_measurements(saved, frame, random, unit):
    design = {unit: np.repeat(random.permutation(20) + 1200, 3), "year": random.integers(95, 98, ROWS)}
    assert having("feature", saved(frame.assign(**design, litter=random.integers(1, 9, ROWS)))) == [*"abcd", "litter"]


def test_counted_words_are_features_whatever_they_say(saved, random):
    words = pd.DataFrame(random.poisson(0.4, (ROWS, 40))).add_prefix("w")
    words = words.rename(columns={"w3": "type", "w4": "code", "w5": "time", "w6": "event"})
    assert having("feature", saved(words)) == list(words)


@pytest.mark.parametrize("width", [40, 2_100])
def test_common_and_two_valued_words_are_features_too(random, width):
    words = pd.DataFrame(random.poisson(0.4, (ROWS, width))).add_prefix("w")
    words["w4"], words["w5"], words["w6"] = random.poisson(3, ROWS), words.w5.clip(0, 1), words.w6.clip(0, 1)
    words = words.rename(columns={"w4": "code", "w5": "class", "w6": "death", "w7": "time", f"w{width - 3}": "zip"})
    assert having("feature", table_from_frame(words)) == list(words)


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("site", [{"snow": range(140, 200)}, {"form": [4, 5, 9] * 20, "ph": np.arange(ROWS) / 8}])
def test_a_measurement_beside_species_is_not_counted_with_them(random, site, first):
    species = pd.DataFrame(random.poisson(0.4, (ROWS, 60))).add_prefix("s")
    species["s0"], species["s59"] = random.geometric(0.2, ROWS) - 1, random.poisson(1.5, ROWS)
    measured = pd.DataFrame(site).sample(frac=1, random_state=0, ignore_index=True)
    read = table_from_frame(pd.concat([measured, species][:: 1 if first else -1], axis=1))
    assert having("feature", read) == list(species)


def test_the_commonest_words_and_measurements_beside_indicators_stay(random, frame):
    words = pd.DataFrame(random.poisson(30 / np.arange(1, 401), (ROWS, 400))).add_prefix("w")
    coded = pd.concat([frame, pd.DataFrame(np.eye(ROWS, 40)).add_prefix("is")], axis=1)
    assert having("feature", table_from_frame(words.loc[:, words.any()])) == list(words.loc[:, words.any()])
    assert having("feature", table_from_frame(coded))[: len(frame.columns)] == list(frame)


@pytest.mark.parametrize("typical", [3, 9_000])
@pytest.mark.parametrize("by_frequency", [False, True])
def test_short_texts_keep_their_words_and_lose_their_likes(random, typical, by_frequency):
    words = pd.DataFrame(random.poisson(0.025, (400, 80))).add_prefix("w")
    words = words.rename(columns={"w3": "country", "w4": "state"})
    words = words[words.sum().sort_values(ascending=False).index] if by_frequency else words
    likes = pd.DataFrame({"likes": (typical * random.lognormal(0, 1.5, 400)).round()})
    assert having("feature", table_from_frame(likes.join(words))) == list(words)


def test_indicators_beside_an_amount_are_no_sparse_counts(random):
    towns = pd.get_dummies(random.integers(0, 60, 400), prefix="town", dtype=int)
    table = table_from_frame(towns.assign(income=random.integers(20_000, 90_000, 400)))
    assert having("feature", table) == [*towns, "income"] and not are_sparse_counts(table, table.columns)


def test_age_is_no_item_of_a_questionnaire_even_with_estimated_answers(random, frame):
    items = pd.DataFrame(random.integers(1, 8, (ROWS, 12)).astype(float)).add_prefix("q")
    items.iloc[0], age = 4.37, random.integers(18, 70, ROWS)
    table = table_from_frame(items.assign(age=age))
    assert having("feature", table) == list(items) and suited(table, Recipe())[0] == "factor"
    assert "age" in having("feature", table_from_frame(frame.join(items).assign(age=age)))


def test_the_code_of_a_sector_is_a_group(saved, frame, random):
    assert having("group", saved(frame.assign(sector=random.integers(1, 10, ROWS)))) == ["sector"]


@pytest.mark.parametrize("rare", [0, 300])
def test_the_commonest_words_of_long_texts_are_features(random, rare):
    words = pd.DataFrame(random.poisson([2] * 210 + [0.3] * rare, (200, 210 + rare))).add_prefix("w")
    words = words.rename(columns={"w8": "subject", "w20": "state"})
    known = pd.DataFrame({"region": random.integers(0, 4, 200)})
    assert having("feature", table_from_frame(known.join(words))) == list(words)


@pytest.mark.parametrize("bands", [["0%", "1 - 10%", "11 - 23%"], ["0", "1-2", "3-5"], ["0", "1～2回", "3回以上"]])
def test_bands_are_categories_however_common_zero_is(saved, frame, bands):
    table = saved(frame.assign(share=[bands[0]] * 50 + bands[1:] * 5))
    assert set(table.by_name["share"].levels[0]) == set(bands) and not table.notices


def test_undecided_ratings_are_no_bands(saved, frame):
    assert saved(frame.assign(q=[1, 2, 3, 4] * 14 + ["2-3"] * 4)).by_name["q"].kind == "number"


def test_a_few_counts_among_many_categories_are_no_table_of_counts(saved, random):
    counts = pd.DataFrame(random.poisson(np.linspace(0.4, 1, 6), (ROWS, 6))).add_prefix("held")
    kinds = pd.DataFrame(random.choice(["red", "blue", "green"], (ROWS, 8))).add_prefix("kind")
    assert suited(saved(counts), Recipe())[0] == "ca"
    assert suited(saved(counts.join(kinds)), Recipe())[0] == "famd"


def test_a_label_after_the_words_is_an_outcome(saved, random):
    words = pd.DataFrame(random.poisson(0.4, (ROWS, 40))).add_prefix("w")
    assert having("feature", saved(words.assign(label=[0, 0, 1] * 20))) == list(words)


@pytest.mark.parametrize(("name", "top", "gaps"), [("Net profit", 900, 0), ("利益", 900, 0), ("profit", 20, 1)])
def test_a_lone_loss_among_profits_is_kept(saved, frame, random, name, top, gaps):
    frame[name] = [-99, *random.integers(1, top, ROWS - 1)]
    assert saved(frame).by_name[name].absent().sum() == gaps
    further = table_from_frame(frame[:3], decided_alike(Reading(), saved(frame[1:])))
    assert further.by_name[name].absent().sum() == gaps


@pytest.mark.parametrize(
    ("name", "mean", "digits", "role"),
    [
        ("weight", 1, 2, "ignored"),
        ("ウェイト", 0.9, 6, "ignored"),
        ("WTMEC2YR", 30_000, 2, "ignored"),
        ("weight", 70, 6, "feature"),
        ("wt", 1.1, 2, "feature"),
        ("weight", 0.9, 4, "feature"),
        ("liver weight", 1, 2, "feature"),
        ("final_wt", 1, 2, "ignored"),
    ],
)
def test_a_survey_weight_is_told_from_a_bodys(saved, frame, name, mean, digits, role):
    frame[name] = (frame.a * frame.b / (frame.a * frame.b).mean() * mean).round(digits)
    assert (saved(frame).by_name[name].role, saved(frame, rules=1).by_name[name].role) == (role, "feature")


@pytest.mark.parametrize(
    ("name", "top", "used"), [("custno", 900, False), ("pid", 900, False), ("pid", 7, True), ("lipid", 900, True)]
)
def test_a_shortened_id(saved, frame, random, name, top, used):
    assert (name in having("feature", saved(frame.assign(**{name: random.integers(1, top, ROWS)})))) == used


@pytest.mark.parametrize("name", ["code", "t11_code", "SID"])
def test_scores_are_features_though_named_like_an_id(random, name):
    sheet = pd.DataFrame(random.normal(size=(300, 3)), columns=list("abc"))
    scores, handed_out = random.normal(70, 15, 300).round(), random.integers(20, 120, 300)
    assert name in having("feature", table_from_frame(sheet.assign(**{name: scores})))
    assert name not in having("feature", table_from_frame(sheet.assign(**{name: handed_out})))


STEPS = np.arange(ROWS)
MIXED = STEPS * 37 % 59


@pytest.mark.parametrize(
    ("more", "used"),
    [
        ({"tree": STEPS // 3 + 1}, False),
        ({"rating": STEPS // 12 + 1}, True),
        ({"visits": np.sqrt(5 * STEPS + 1) // 1}, True),
        ({"stratum": MIXED % 9 + 101}, False),
        ({"timestamp": 8e8 + MIXED * 1e7}, False),
        ({"x": 178_000 + MIXED * 50, "y": 330_000 + STEPS**2}, False),
        ({"x": 178_000 + MIXED * 9_000, "y": 330_000 + STEPS**3}, True),
        ({"delta_lat": MIXED / 70, "delta_long": np.sin(STEPS)}, True),
    ],
)
def test_design_and_place_are_told_from_measurements(saved, frame, more, used):
    assert having("feature", saved(frame.assign(**more))) == [*frame, *(more if used else ())]
    assert having("feature", saved(frame.assign(**more), rules=1)) == [*frame, *more]


def test_flags_that_agree_are_no_mean_of_each_other(saved, frame):
    sheet = frame.assign(**dict.fromkeys("efgh", MIXED % 2))
    assert having("feature", saved(sheet)) == list(sheet)


def test_a_total_stays_where_it_tells_what_its_parts_do_not(saved, frame):
    whole = frame.eval("a + b + c")
    frame.loc[:20, list("abc")] = np.nan
    assert having("feature", saved(frame.assign(e=whole))) == list("abcde")
    assert having("feature", saved(frame.assign(e=frame[list("abc")].sum(axis=1)))) == list("abcd")


@pytest.mark.parametrize(
    ("name", "formula", "used"),
    [("Points", "9 * a ** 1.1 - 7 * b + 5 * d", False), ("total", "a + d", False), ("total", "a * d % 7", True)],
)
def test_a_named_total_may_be_weighted_and_its_parts_anywhere(saved, frame, name, formula, used):
    sheet = frame.assign(**{name: frame.eval(formula).round(1)}).rename(columns={"a": "score"})
    assert having("feature", saved(sheet)) == ["score", *"bcd", *[name] * used]


def test_row_names_are_neither_analysed_nor_missed(saved, frame):
    assert not unused_columns(saved(frame, index=True), Recipe())
    assert having("feature", saved(frame.set_axis(1962 + np.arange(ROWS) / 4), index=True)) == list("abcd")


def test_times_name_the_rows_of_a_schedule_alone(saved, frame, random):
    def labels(seconds, **more):
        times = pd.Timestamp("2024-05-01") + pd.to_timedelta(seconds, "s")
        return having("label", saved(frame.assign(at=times, **more)))

    arrivals = random.integers(9, 9_000, ROWS).cumsum()
    assert labels(np.arange(ROWS) * 3_600) == ["at"]
    assert labels(arrivals) == []
    assert labels(arrivals, id=np.arange(ROWS) + 1001) == ["id"]


@pytest.mark.parametrize(
    "names", [("X座標", "Y座標"), ("coord_x", "coord_y"), ("POINT_X", "POINT_Y"), ("x (m)", "y (m)")]
)
def test_map_coordinates_are_no_measurements(saved, frame, random, names):
    frame[list(names)] = random.integers(0, 4_000, (ROWS, 2)) + np.array([178_000, 330_000])
    assert [saved(frame).by_name[name].role for name in names] == ["ignored", "ignored"]


@pytest.mark.parametrize("name", ["season", "Survey round", "調査回"])
def test_a_panels_occasions_are_no_measurements(saved, frame, random, name):
    frame[name] = np.arange(ROWS) % 5 + 1
    assert saved(frame).by_name[name].role == "ignored"
    assert saved(frame, rules=1).by_name[name].role == "feature"
    frame[name] = random.permutation(frame[name])
    assert saved(frame).by_name[name].role == "feature"


@pytest.mark.parametrize(
    ("name", "role"), [("Client", "label"), ("顧客", "label"), ("地点", "label"), ("Clients", "feature")]
)
def test_a_clients_number_in_no_order_is_no_measurement(saved, frame, random, name, role):
    frame.insert(0, name, random.choice(90_000, ROWS, replace=False) + 10_000)
    assert saved(frame).by_name[name].role == role
    assert saved(frame, rules=1).by_name[name].role == "feature"


def test_codes_and_sizes_are_not_counts(saved, random):
    codes = pd.DataFrame({f"c{at}": random.choice(2 + at % 4, 200) * random.integers(0, 2, 200) for at in range(12)})
    sizes = pd.DataFrame(random.lognormal(0, 1, (ROWS, 1)) * random.uniform(1, 2, (ROWS, 4)) * [9, 40, 8e3, 2e4])
    for table in (codes.assign(c0=random.choice(7, 200)), sizes.round().add_prefix("s")):
        assert suited(saved(table), Recipe()) is None


def test_famd_is_not_urged_on_who_chose_mca(saved, random):
    words = {f"w{at}": random.choice(["red", "blue"], ROWS) for at in range(5)}
    table = saved(pd.DataFrame(words | {"rooms": random.integers(1, 4, ROWS)}))
    assert suited(table, Recipe())[0] == "famd"
    assert suited(table, parse_recipe({"reduce": {"method": "mca"}})) is None


@pytest.mark.parametrize("words", [["女", "男"], ["いいえ", "はい"]])
def test_two_words_that_repeat_show_their_encoding(read, frame, words):
    table = read(pd.concat([frame] * 4).assign(answer=words * 2 * ROWS).to_csv(index=False).encode("cp932"))
    assert table.by_name["answer"].levels[0] == words


def test_a_mark_sheet(saved, random):
    marks = pd.DataFrame(random.integers(20, 98, (ROWS, 3)), columns=["国語", "数学", "英語"])
    marks.loc[3, "数学"] = 999
    totals = marks.sum(axis=1)
    rest = {"組": random.integers(1, 4, ROWS), "受験日": random.integers(45_300, 45_320, ROWS)}
    sheet = marks.assign(**rest, 合計=totals, 順位=totals.rank(method="min")).astype(object)
    sheet.loc[5, "英語"], sheet.loc["総計"] = "欠席", marks.sum()
    table = saved(sheet, index=True)
    assert having("feature", table) == list(marks)
    assert np.flatnonzero(table.by_name["数学"].absent()).tolist() == [3]
    assert not any(notice.warning for notice in table.notices)


def test_a_stray_blank_among_other_gaps_raises_no_question(saved, frame, random):
    gappy = np.exp(frame / 5).round(2).mask(random.random(frame.shape) < 0.3).astype(object).fillna("NA")
    gappy.loc[0, "a"] = ""
    assert not saved(gappy).notices


def test_a_panel_with_a_column_called_value_is_not_long(saved, frame):
    panel = frame.iloc[:, :2].assign(value=frame.c, firm=np.repeat(list("uvwxyz"), 10), year=[*range(1990, 2000)] * 6)
    assert not saved(panel).notices
    assert saved(panel.iloc[:, 2:]).notices[0].at == "reading.pivot"


def gappy(frame, random):
    return frame.mask(random.random(frame.shape) < 0.3)


@pytest.mark.parametrize("kind", ["survey", "quiz", "choices", "races"])
def test_blanks_among_steps_and_places_are_no_zeros(saved, random, kind):
    ratings, amounts = random.integers(1, 6, (200, 8)), random.integers([18, 1, 1], [80, 40, 30], (200, 3))
    choices = pd.DataFrame(random.random((ROWS, 14))).rank(axis=1)
    table = {
        "survey": gappy(pd.DataFrame(np.hstack([ratings, amounts])), random),
        "quiz": gappy(pd.DataFrame(random.integers(1, 9, (ROWS, 6))), random),
        "choices": choices.mask(choices > 8),
        "races": gappy(pd.DataFrame(random.random((22, 6))), random).rank(),
    }[kind]
    assert not saved(table.add_prefix("q")).reading.blanks


def test_a_blank_altitude_beside_species_is_no_zero(saved, random):
    counts = gappy(pd.DataFrame(random.geometric(0.25, (ROWS, 8))).add_prefix("sp"), random)
    counts["abundant"] = gappy(pd.Series(random.integers(12, 900, ROWS)), random)
    table = saved(counts.assign(altitude=[None, *random.integers(800, 1500, ROWS - 1)]))
    assert [column.name for column in table.columns if column.absent().any()] == ["altitude"]


def test_sizes_that_differ_by_column_raise_no_question_about_blanks(saved, frame, random):
    assert not saved(gappy((frame + 50) * [1, 1, 0.1, 9], random)).notices


def test_of_two_copies_the_fuller_stays(saved, frame, random):
    copied = frame.assign(e=frame.a * 2, a=gappy(frame.a, random))
    assert having("feature", saved(copied)) == list("bcde")


@pytest.mark.parametrize(
    ("ending", "ends"),
    [
        ({"event": ["100 m", "200 m"]}, False),
        ({"status": [200, 404]}, False),
        ({"status": ["Alive", "Dead"]}, True),
        ({"death": [0, 1]}, True),
        ({"death": [0, 1, 0, 3]}, False),
    ],
)
def test_only_an_ending_makes_time_a_follow_up(saved, frame, ending, ends):
    table = saved(frame.rename(columns={"a": "time"}).assign(**{k: v * (ROWS // len(v)) for k, v in ending.items()}))
    assert ("time" not in having("feature", table)) == ends


def test_households_and_grades_of_staff_are_measurements(saved, random):
    towns = pd.DataFrame(random.normal(size=(150, 3))).add_prefix("x")
    towns["世帯"] = random.permutation(np.unique(random.lognormal(10, 1, 200).round()))[:150]
    towns["rank"] = random.integers(1, 5, 150)
    assert having("feature", saved(towns)) == list(towns)


def test_dashes_for_units_are_no_row_beside_row_numbers(read, frame):
    names, *rows = frame.assign(kind=["cat", "dog"] * (ROWS // 2)).to_csv().splitlines(keepends=True)
    text = "".join([names, "-,-,,-,-,\n", *rows])
    assert (read(text).row_count, read(text, rules=1).row_count) == (ROWS, ROWS + 1)


@pytest.mark.parametrize(
    ("name", "low", "high", "code", "count"),
    [("price", 5, 90, 999, 2), ("price", 1, 9, 99, 2), ("margin", -2, 4, -9, 1)],
)
def test_prices_and_differences_that_look_like_codes_are_only_offered(
    saved, frame, random, name, low, high, code, count
):
    frame[name] = [*[code] * count, *random.integers(low, high + 1, ROWS - count)]
    table = saved(frame.assign(age=[999, *random.integers(20, 70, ROWS - 1)]))
    assert [column.name for column in table.columns if column.absent().any()] == ["age"]
    assert table.notices[0].message.values["names"] == [name]


def test_only_a_label_that_comes_again_is_given_its_time(saved, frame):
    frame["plot"], frame["year"] = np.tile(list("ABCDEF"), 10), np.arange(ROWS) // 6 + 2001
    frame["sample"] = [f"s{row}" for row in range(ROWS)]
    assert telling_names(saved(frame), Recipe(), np.arange(1)) == ["s0"]
    by_plot = Recipe(roles={"plot": "label", "sample": "ignored"})
    assert telling_names(saved(frame), by_plot, np.arange(1)) == ["A 2001"]
