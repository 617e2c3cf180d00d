"""How answers, codes and amounts are read."""

import pandas as pd
import pytest
from everyday import (
    ROWS,
    drawn,
    measurements,
)

from dimlens import UserError, analyse
from dimlens.core.actions.coding import put_in_order, reverse
from dimlens.core.export.delimited import csv_chunks
from dimlens.core.reading.columns.remarks import coding_words


def test_answers_of_belief_are_a_scale(read):
    steps = ["Definitely not true", "Probably not true", "Probably true", "Definitely true"]
    table = read(pd.DataFrame({f"q{j}": drawn(steps, j) for j in range(4)}))
    assert [list(column.coding.items()) for column in table.columns] == [list(zip(steps, range(1, 5), strict=True))] * 4


def test_items_centred_on_zero_can_be_reversed(scene_for):
    scene = scene_for(measurements().assign(spend=drawn([-1, 0, 1])), {})
    assert reverse(scene, "spend", on=True) == {"recipe.reading.reversed": {"spend": [-1, 1]}}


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


def test_a_band_that_starts_with_its_code_still_shows_the_code():
    assert list(map(str, coding_words({"3-5": 3, "4. Often": 4}))) == ["3 = 3-5", "4. Often"]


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


def test_a_table_of_frequencies_gives_what_its_cases_give(tmp_path):
    cases = pd.DataFrame({name: drawn(["yes", "no", "no"], seed) for seed, name in enumerate("abcdef")})
    cases.value_counts().reset_index(name="count").to_csv(tmp_path / "tally.csv", index=False)
    tallied, plain = analyse(tmp_path / "tally.csv"), analyse(cases)
    assert tallied.summary()["explained_ratio"] == pytest.approx(plain.summary()["explained_ratio"])
    assert sorted(tallied.rows()["a"]) == sorted(cases["a"])
    once = analyse(tmp_path / "tally.csv", {"reading": {"cases": False}})
    assert "every row counts once" in " ".join(once.summary()["notes"])
    with pytest.raises(UserError, match="cannot count cases"):
        analyse(tmp_path / "tally.csv", {"reading": {"cases": "a"}})


def test_licences_with_and_without_a_letter_are_no_broken_numbers(read):
    found = read(measurements().assign(lic=[f"{'S' * (n % 2)}{149000 + 7 * n}" for n in range(ROWS)]))
    assert found.by_name["lic"].role == "label" and not found.notices


@pytest.mark.parametrize(
    ("text", "kept"),
    [("a good wife;--and he said, 'No!'", True), ("x;--cmd|' /C calc'!A0", False), ("x;--SUM(A1)", False)],
)
def test_a_dash_in_prose_is_no_formula(read, text, kept):
    written = b"".join(csv_chunks(read(measurements().assign(text=text)))).decode()
    assert (text in written) == kept


def test_nitrogen_among_other_grades_counts_no_cases(read):
    grades = pd.DataFrame(
        {name: drawn(range(9), seed) for seed, name in enumerate(["pH", "Cl", "N", "O2", "PO4", "NO3", "K"])}
    )
    found = read(grades)
    assert found.row_count == ROWS and found.by_name["N"].role == "feature" and not found.notices
