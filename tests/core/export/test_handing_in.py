"""What someone who is handed the segments, the heat map or the report must be able to rely on."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from dimlens.core.charts.heat_map import draw_heat_map
from dimlens.core.choose.roles import row_names
from dimlens.core.explain.names import cluster_names, name_cluster, name_component
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.explain.segments.rules import rules
from dimlens.core.export.figures import figure_spec
from dimlens.core.export.recipes import portable_recipe, settings
from dimlens.core.export.report import report
from dimlens.core.pipeline import prepared, table
from dimlens.core.view import headline

TWO = {"cluster": {"method": "kmeans", "k": 2}}
MIXED = TWO | {"reduce": {"method": "famd"}}
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.fixture
def subscribers():
    """Four columns say of the same 20 rows that they are offline."""
    online, noise = np.arange(60) < 40, np.random.default_rng(0).normal(size=(2, 60))
    services = {name: np.where(online, "yes", "offline") for name in ("internet", "backup", "films", "support")}
    return pd.DataFrame({**services, "bill": 30 + 2 * online + noise[0], "age": 40 + noise[1]})


@pytest.mark.parametrize("values", [("No", "No", "Yes"), (0, 0, 1)])
def test_an_outcome_forms_no_segments_unless_it_is_asked_to(analysis_for, subscribers, values):
    frame = subscribers.assign(Churned=np.resize(values, 60))
    analysis = analysis_for(frame, MIXED | {"rename": {"Churned": "left"}})
    assert "left" not in analysis[prepared].transform.sources
    assert analysis[portraits].outcomes[0][0].overall == 1 / 3
    for recipe in ({"roles": {"Churned": "feature"}}, {"features": ["internet", "bill", "Churned"]}):
        assert "Churned" in analysis_for(frame, MIXED | recipe)[prepared].transform.sources


def test_an_outcome_stays_a_feature_in_a_stored_analysis(analysis_for, file_of, subscribers):
    path = file_of(subscribers.assign(churn=np.resize([0, 0, 1], 60), default=np.resize(["no", "yes"], 60)))
    assert set(analysis_for(path, MIXED | {"version": 1})[prepared].transform.sources) == {"bill", "age", "churn"}
    listed = analysis_for(path, MIXED | {"version": 1, "features": ["bill", "default"]})
    assert "default" in listed[prepared].transform.sources  # format 1 takes a category only when asked


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_columns_that_say_the_same_are_told_once_by_the_first(analysis_for, subscribers, seed):
    analysis = analysis_for(subscribers, MIXED | {"seed": seed})
    assert [one.words.text() for one in analysis[portraits].each[1].traits] == ["internet: “offline”", "bill: low"]
    assert [rule.conditions[0].values["name"] for rule in analysis[rules].each] == ["internet"] * 2


def test_a_typical_text_comes_without_the_embeddings_dead_columns(analysis_for):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 20))).add_prefix("e")
    frame = frame.assign(
        e7=0.0, text=[f"parcel arrived late again, order {n}" for n in range(40)], shop=["a", "b"] * 20
    )
    assert [name for name, _ in analysis_for(frame, TWO)[portraits].each[0].members[0].cells] == ["shop"]


@pytest.mark.parametrize(
    ("values", "name"), [(AGREEMENT, "#1"), (range(1, 6), "#1"), ([20.5, 21.25, 19.0], "2026-03-01 09:00:00")]
)
def test_a_time_names_a_reading_but_not_a_respondent(analysis_for, file_of, values, name):
    random, times = np.random.default_rng(0), pd.date_range("2026-03-01 09:00", periods=30, freq="7min")
    analysis = analysis_for(file_of(pd.DataFrame({"Timestamp": times} | {q: random.choice(values, 30) for q in "abc"})))
    assert row_names(analysis[table], analysis.recipe, np.arange(1)) == [name]


@pytest.mark.parametrize("saved", [portable_recipe, settings])
@pytest.mark.parametrize(
    ("first", "second", "numbers"),
    [
        (AGREEMENT, ["Disagree", "Agree", "Strongly agree"], [2, 4, 5]),  # alone, a scale without a middle
        (AGREEMENT, ["Agree", "Strongly agree"], [4, 5]),  # alone, no scale at all
        (AGREEMENT[1:], AGREEMENT, [1, 2, 3, 4, 5]),
        ([f"{n}.5 kg" for n in range(30)], ["500 g", "750 g", "2 kg"], [0.5, 0.75, 2]),
    ],
)
def test_a_recipe_gives_next_months_answers_the_same_numbers(analysis_for, file_of, saved, first, second, numbers):
    def month(answers, name):
        return file_of(pd.DataFrame({q: np.roll(np.resize(answers, 30), -n) for n, q in enumerate("abc")}), name)

    later = analysis_for(month(second, "june.csv"), saved(analysis_for(month(first, "may.csv"))))
    assert later[table].by_name["a"].numbers[: len(second)].tolist() == numbers


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_a_recipe_holds_the_suggestions_that_were_given_names(analysis_for, file_of, method):
    def month(centres, name):
        rows = np.repeat(centres, 25, axis=0) + np.random.default_rng(0).normal(size=(25 * len(centres), 2))
        return file_of(pd.DataFrame(rows, columns=["spend", "visits"]), name)

    centres, recipe = [[0, 0], [30, 0], [0, 30]], {"cluster": {"method": method}}
    may = analysis_for(month(centres, "may.csv"), recipe)
    assert portable_recipe(may)["cluster"] == recipe["cluster"]
    names = name_cluster(may, 1, "Regulars") | name_component(may, 0, "Size")
    saved = portable_recipe(may.with_recipe(may.recipe.edited(names)))
    assert (saved["cluster"], saved["reduce"]["components"]) == ({"method": "kmeans", "k": 3}, 2)
    june = analysis_for(month(np.add(centres, 0.5), "june.csv"), saved)
    assert [name.text for name in cluster_names(june).values()] == ["Regulars"]


def test_strips_share_no_colour_and_the_maps_keeps_its_own(scene_for):
    figure = draw_heat_map(scene_for("penguins", view={"colour": "column:island"})).figure
    keys = {one["name"]: one["marker"]["color"] for one in figure["data"] if "legendgroup" in one}
    assert len(set(keys.values())) == len(keys) == 6 and keys["Biscoe"] == "#0072B2"


def test_a_saved_heat_map_fits_a_page_and_asks_for_no_hovering(scene_for):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (80, 45))).add_prefix("species")
    spec = figure_spec(scene_for(counts, view={"heat_columns": 45}), "heat_map")
    assert spec["height"] * 25.4 / 96 < 250 and "Hover" not in spec["caption"][0]


def test_logarithms_are_named_under_the_headline_and_the_heat_map(scene_for):
    scene = scene_for("iris", {"log": True})
    assert "4 columns logged" in headline.settings(scene) and "logarithms" in draw_heat_map(scene).sentence


@pytest.mark.parametrize("webgl", [False, True])
def test_a_report_shows_the_map_that_its_author_saw_and_blames_no_browser(scene_for, webgl):
    html = report(scene_for("iris", {"reduce": {"components": 3}}, view={"three_d": True}, screen={"webgl": webgl}))
    figure = json.loads(re.search(r'<script type="application/json">(.*?)</script>', html)[1])
    assert ("scene" in figure["layout"]) == webgl and "3D needs WebGL" not in html


def test_a_report_cuts_no_name_in_its_sentences(scene_for, subscribers):
    name = "How much did you pay for all of our services last month?"
    summary = report(scene_for(subscribers.rename(columns={"bill": name}))).split("</section>")[0]
    assert name in re.search("<dl>.*</dl>", summary, re.DOTALL)[0]
