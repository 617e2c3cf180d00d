"""The page offers each thing once, and says it once and in the method's own words."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from walker import components

from dimlens.components.page import page_regions
from dimlens.components.redrawing import Redrawing
from dimlens.components.tabs.clusters import cluster_regions
from dimlens.core.recipe import with_edits


def drawn(scene, slot):
    page = Redrawing(scene, {})
    page.fill({slot: page_regions(scene)[slot]})
    return [part["props"] for part in components(json.loads(page.slots[slot]))]


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(0)
    means = random.gamma(2, 20, (20, 12)) * (random.random((20, 12)) < 0.4)
    return pd.DataFrame(random.poisson(means)).add_prefix("species ")


@pytest.mark.parametrize(
    ("recipe", "advised"),
    [({}, True), ({"reduce": {"method": "ca"}}, False), ({"scaling": "hellinger"}, False), ({"log": True}, True)],
)
def test_advice_on_the_method_ends_once_it_is_taken_or_its_cause_is_gone(scene_for, counts, recipe, advised):
    ids = [props.get("id") for props in drawn(scene_for(counts, recipe), "step-reduce")]
    assert ("suited" in ids) == advised


def test_back_from_3d_a_neighbour_map_is_fitted_flat_and_not_seen_from_one_side(scene_for):
    recipe = {"reduce": {"method": "tsne", "components": 3, "stop_at": 0}}
    controls = drawn(scene_for("iris", recipe, view={"three_d": True}), "map-controls")
    (flat,) = (json.loads(props["data-edit"]) for props in controls if props.get("children") == "2D")
    assert "components" not in with_edits({"recipe": recipe}, flat)["recipe"]["reduce"]
    assert not any("axis." in str(props.get("id")) for props in controls)


def test_correspondence_analysis_speaks_of_neither_components_nor_variance(scene_for, counts):
    scene = scene_for(counts, {"reduce": {"method": "ca"}}, screen={"tab": "components"})
    page = Redrawing(scene, {})
    page.fill({slot: region for slot, region in page_regions(scene).items() if slot.startswith("card")})
    texts = re.findall(r'"(?:children|text)":"([^"]*)"', b"".join(page.slots.values()).decode())
    assert "Scree plot" in texts
    assert [text for text in texts if re.search("component|variance", text)] == []


def test_segments_are_called_segments_in_every_heading(scene_for):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(120, 2)), columns=["a", "b"])
    scene = scene_for(frame.assign(kind=["x", "y"] * 60), {"cluster": {"method": "auto"}, "truth": "kind"})
    titles = [region.title for region in cluster_regions(scene)]
    assert "Segments by known label" in titles
    assert [title for title in titles if "cluster" in title.lower()] == []


def test_a_selection_leaves_the_way_back_to_a_pinned_result_in_sight(scene_for):
    scene = scene_for("iris", pinned={"scaling": "none"}, selection={"rows": [1, 2]})
    ids = [props.get("id") for slot in ("side-1", "side-2") for props in drawn(scene, slot)]
    assert "selection" in ids and "back-to-pinned" in ids


@pytest.mark.parametrize("tab", ["map", "components"])
def test_a_refused_fit_is_explained_in_one_card(scene_for, tab):
    scene = scene_for("iris", {"reduce": {"method": "factor", "components": 3}}, screen={"tab": tab})
    page = Redrawing(scene, {})
    page.fill(page_regions(scene))
    explaining = [slot for slot, text in page.slots.items() if b"can determine at most" in text]
    assert explaining == ["step-reduce", "map-card" if tab == "map" else "card-0"]
