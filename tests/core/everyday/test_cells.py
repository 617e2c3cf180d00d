"""How answers, codes and amounts are read."""

import pandas as pd
from everyday import (
    drawn,
    measurements,
)

from dimlens import analyse
from dimlens.core.actions.coding import put_in_order, reverse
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
