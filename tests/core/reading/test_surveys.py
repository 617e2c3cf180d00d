import csv
import io
from itertools import cycle, islice

import numpy as np
import pytest

from dimlens.core.base.reading_options import Reading
from dimlens.core.reading.cells.raw import Cells, from_values
from dimlens.core.reading.columns.assemble import assemble
from dimlens.core.reading.describe import cell_sentences

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
SEVEN = [*AGREE[:2], "Somewhat disagree", AGREE[2], "Somewhat agree", *AGREE[3:]]


def text(columns, *above, rows=30):
    """Each column's cells repeat to fill the rows. `above` are further header rows."""
    file = io.StringIO()
    cells = zip(*(islice(cycle(column), rows) for column in columns.values()), strict=True)
    csv.writer(file).writerows([list(columns), *above, *cells])
    return file.getvalue()


def battery(answers, name="q"):
    return {f"{name}{at}": answers[at:] + answers[:at] for at in range(3)}


def features(table):
    return [column.name for column in table.columns if column.role == "feature"]


@pytest.mark.parametrize(
    "scale",
    [
        "|".join(AGREE),
        "|".join(SEVEN),
        "STRONGLY DISAGREE|tend to disagree|Tend to agree |Agree strongly",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "Extremely unlikely|Somewhat unlikely|Neither likely nor unlikely|Somewhat likely|Extremely likely",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Not at all useful|Not so useful|Somewhat useful|Very useful|Extremely useful",
        "Very Inaccurate|Moderately Inaccurate|Neither Accurate Nor Inaccurate|Moderately Accurate|Very Accurate",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Sometimes|About half the time|Most of the time|Always",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Not at all|A little|Moderately|Quite a bit|Extremely",
        "None at all|A little|A moderate amount|A lot|A great deal",
        "Poor|Fair|Good|Very good|Excellent",
        "Very poor|Poor|Average|Good|Very good",
        "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
        "全くそう思わない|あまりそう思わない|どちらともいえない|ややそう思う|とてもそう思う",
        "まったくそう思わない|あまりそう思わない|そう思う|とてもそう思う",
        "そう思わない|どちらかといえばそう思わない|どちらかといえばそう思う|そう思う",
        "あてはまらない|あまりあてはまらない|どちらでもない|やや当てはまる|よくあてはまる",
        "非常に不満|やや不満|普通|やや満足|非常に満足",
        "とても悪い|悪い|ふつう|良い|とても良い",
        "全くない|ほとんどない|たまにある|ときどきある|よくある|いつも",
        "1 - Not at all|2|3|4|5 - Very much",
        "Cold (1)|2|3|4|Warm (5)",
        "(1)|(2)|(3)|(4)|(5)",
        "①|②|③|④",
        "１．そう思う|２．ややそう思う|３．あまりそう思わない|４．そう思わない",
        "1=dull|2=so so|3=lively",
        "A1|A2|A3|A4|A5",
        "AO01|AO02|AO03|AO04",
    ],
)
def test_answers_are_numbered_in_their_order(read, scale):
    answers = scale.split("|")
    table = read(text(battery(answers)))
    assert features(table) == ["q0", "q1", "q2"]
    assert table.by_name["q0"].numbers[: len(answers)].tolist() == list(range(1, len(answers) + 1))


@pytest.mark.parametrize(
    "answers",
    [
        "1. 男性|2. 女性",
        "1. North|2. South|3. East",
        "Low|Medium|High",
        "Yes|No",
        "<=50K|>50K",
        "A1|A2|A3",
        "5 mg|10 mg|20 mg",
        "1st|2nd|3rd",
        "10代|20代|30代|40代|50代",
        "18-24|25-34|35-44|45-54|65+",
        "1組|2組|3組|4組|5組",
        "Group 1|Group 2|Group 3",
    ],
)
def test_categories_stay_categories(read, answers):
    table = read(text({"kind": answers.split("|"), "a": [1.5, 2.5, 4], "b": [7, 3.5]}))
    assert table.by_name["kind"].kind == "category"


@pytest.mark.parametrize("none", ["Don’t know", "N/A", "Prefer not to say", "わからない", "6. わからない"])
def test_no_answer_is_missing(read, none):
    table = read(text(battery([*AGREE, none])))
    np.testing.assert_array_equal(table.by_name["q0"].numbers[:6], [1, 2, 3, 4, 5, np.nan])
    assert not any(notice.warning for notice in table.notices)


def test_an_answer_that_nobody_gave_keeps_its_place(read):
    table = read(text({**battery(AGREE), "liked": AGREE[3:], "split": [AGREE[0], AGREE[4]]}))
    assert table.by_name["liked"].numbers[:2].tolist() == [4, 5]
    assert table.by_name["split"].numbers[:2].tolist() == [1, 5]
    assert read(text(battery(AGREE[1:]))).by_name["q0"].numbers[:4].tolist() == [2, 3, 4, 5]


def test_five_and_seven_points_in_one_survey(read):
    table = read(text(battery(AGREE) | battery(SEVEN, "r")))
    assert (table.by_name["q0"].numbers.max(), table.by_name["r0"].numbers.max()) == (5, 7)


def test_an_unknown_step_is_not_dropped(read):
    table = read(text(battery([*AGREE[:2], "Meh", *AGREE[3:]])))
    assert table.by_name["q0"].kind == "category"
    assert "fit no known scale" in str(table.notices[0].message)


def test_the_coding_is_stated_and_undone(read):
    table = read(text(battery(AGREE)))
    (sentence,) = cell_sentences(table, ["q0", "q2"])
    assert str(sentence).startswith("Answers to q0, q2 were coded as follows: 1 = Strongly disagree, 2 = Disagree")
    undone = read(text(battery(AGREE)), as_written=table.notices[0].fixes[0].edits["reading.as_written"])
    assert {column.kind for column in undone.columns} == {"category"}


def test_ordered_and_reversed_by_hand(read):
    content = text({"size": ["M", "S", "L", "odd"], "q": [1, 2, 4]})
    table = read(content, codings={"size": {"S": 1, "M": 2, "L": 3, "odd": None}}, reversed={"q": (1, 5)})
    np.testing.assert_array_equal(table.by_name["size"].numbers[:4], [2, 1, 3, np.nan])
    assert table.by_name["q"].numbers[:3].tolist() == [5, 4, 2]


def test_value_labels():
    columns = [
        Cells(
            np.array([1.0, 5, 8, 9, 3, 2]),
            labels=dict(enumerate(AGREE, 1)) | {8: "Don't know"},
            missing_ranges=[(9, 9)],
        ),
        Cells(np.array([1.0, 2, 1, 2, 2, 1]), labels={1: "Town", 2: "Country"}),
        Cells(np.array([31.0, 45, 999, 50, 18, 77]), labels={999: "Refused"}),
        Cells(texts=from_values(list("SLMSLM")).texts, kind="category", order=["S", "M", "L"]),
    ]
    trust, home, age, size = assemble(["trust", "home", "age", "size"], columns, Reading()).columns
    np.testing.assert_array_equal(trust.numbers, [1, 5, np.nan, np.nan, 3, 2])
    assert (home.role, home.levels[0]) == ("group", ["Country", "Town"])
    assert np.nansum(age.numbers) == 221
    assert size.numbers.tolist() == [1, 3, 2, 1, 3, 2]


IDS, SECONDS = [1187 + 3 * at for at in range(30)], [412, 95, 230, 1800]
STAMPS = [f"2024-05-{day:02} 10:00:00" for day in range(1, 31)]


@pytest.mark.parametrize(
    ("own", "above"),
    [
        ({"ID": IDS, "Start time": STAMPS, "Completion time": STAMPS, "Total points": [3, 5, 9]}, []),
        ({"id": IDS, "submitdate": STAMPS, "lastpage": [2, 3], "seed": SECONDS, "interviewtime": SECONDS}, []),
        ({"タイムスタンプ": STAMPS, "性別": [1, 2], "都道府県": [13, 27, 1, 40]}, []),
        ({"Respondent ID": IDS, "Collector ID": [41, 42]}, [["", "", "Tidy", "Bright", "Quiet"]]),
        ({"Name": [f"n{at}" for at in IDS]}, [["Your name", "Tidy", "Bright", "Quiet"]]),
        (
            {"Progress": [100, 80], "Duration (in seconds)": SECONDS, "ResponseId": [f"R_{at}" for at in IDS]},
            [
                ["進捗", "期間 (秒)", "回答 ID", "清潔だ", "明るい", "静かだ"],
                [f'{{"ImportId":"{at}"}}' for at in range(6)],
            ],
        ),
    ],
    ids=["Microsoft", "LimeSurvey", "Google", "SurveyMonkey", "words alone", "Qualtrics"],
)
def test_only_the_answers_of_an_export_are_features(read, own, above):
    table = read(text(own | battery(AGREE), *above))
    assert table.row_count == 30
    assert features(table) == [column.name for column in table.columns[-3:]]
    assert [column.numbers.sum() for column in table.columns[-3:]] == [90] * 3


def test_background_numbers(read):
    measured = {"seed": [1.5, 2, 7], "Progress": [4, 9], "Education": [12, 9, 53, 7], "long": [3.5, 1]}
    background = {"ID#": IDS, "gender": [1, 2], "Date": [45100, 45101], "Time": [0.4, 0.5]}
    assert features(read(text(background | measured))) == list(measured)
    places = {"lat": [35.1, 34.2], "lng": [139.5, 135.1, 130]}
    assert features(read(text(places))) == list(places)
    assert features(read(text(places | {"a": [1.5, 2], "b": [3, 1.5]}))) == ["a", "b"]


def test_the_earlier_rules_code_nothing(read):
    table = read(text(battery(AGREE) | {"sex": [1, 2], "a": ["(1)", "(2)"], "b": [1, 2, 3, 99]}), rules=1)
    assert features(table) == ["sex", "a", "b"]
    assert (table.by_name["a"].numbers.min(), table.by_name["b"].numbers.max()) == (-2, 99)


def test_a_blank_row_within_a_qualtrics_header(read):
    table = read(text({"a": [1, 2], "b": [3, 5, 4]}, ["Tidy", "Quiet"], [], ['{"ImportId":"a"}', '{"ImportId":"b"}']))
    assert (list(table.by_name), table.row_count) == (["Tidy", "Quiet"], 30)


def test_names_that_recur_among_their_own_words(read):
    table = read(
        text({"home": ["home", "away"], "pub": ["pub", "no"], "sugar": ["sugar", "no"], "Tea": "ab", "How": "cd"})
    )
    assert table.row_count == 30


def test_digits_beside_no_answer(read):
    table = read(text(battery(["1", "2", "3", "わからない"])))
    assert features(table) == ["q0", "q1", "q2"]


@pytest.mark.parametrize("unsure", ["Not sure", "わからない"])
def test_a_numbered_not_sure_is_an_answer_only_in_the_middle(read, unsure):
    five = ["1. Strongly disagree", "2. Disagree", f"3. {unsure}", "4. Agree", "5. Strongly agree"]
    four = ["1. Never", "2. Rarely", "3. Often", "4. Always", f"5. {unsure}"]
    columns = read(text({"whole": five, "no_low_end": five[1:], "apart": four})).by_name
    assert columns["whole"].numbers[:5].tolist() == [1, 2, 3, 4, 5]
    assert columns["no_low_end"].numbers[:4].tolist() == [2, 3, 4, 5]
    np.testing.assert_array_equal(columns["apart"].numbers[:5], [1, 2, 3, 4, np.nan])


def test_the_note_on_numbering_names_the_answers_that_became_missing(read):
    notices = read(text(battery([*AGREE, "Not sure", "NA"]))).notices
    assert [one.message.values["gaps"] for one in notices if one.message.key == "reading.coded_but"] == [["Not sure"]]
