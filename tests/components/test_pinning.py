"""The pinned map, and the actions that name, flip and pin."""

import pytest

from dimlens.core.actions import naming, selecting
from dimlens.core.charts.pinned import comparison_of, draw_pinned
from dimlens.core.recipe import with_edits

THREE = {"cluster": {"method": "kmeans", "k": 3}}


@pytest.fixture
def after(scene_for):
    def edit(scene, edits):
        state = with_edits(
            scene.state.model_dump(mode="json", exclude_defaults=True) | {"pinned": scene.state.pinned}, edits
        )
        return scene_for("iris", state.pop("recipe", {}), **state)

    return edit


@pytest.fixture
def pinned(scene_for, after):
    """Pinned first, and named afterwards."""
    scene = scene_for("iris", THREE)
    scene = after(scene, naming.pin(scene))
    scene = after(scene, naming.name_cluster(scene, 2, "setosa"))
    scene = after(scene, naming.name_component(scene, 0, "size"))
    return after(scene, {"recipe.groups": {"mine": {"rows": [1, 2]}}})


def pinned_map(scene):
    drawing = draw_pinned(scene, comparison_of(scene))
    legend = {trace["name"] for trace in drawing.figure["data"] if trace.get("showlegend")}
    titles = [drawing.figure["layout"][axis]["title"]["text"] for axis in ("xaxis", "yaxis")]
    return legend, titles, drawing.sentence


def test_a_pinned_map_wears_the_names_that_fit_it_and_no_others(pinned, after):
    scene = after(pinned, {"recipe.cluster.k": 4})
    scene = after(scene, naming.name_cluster(scene, 3, "half"))
    scene = after(scene, naming.name_cluster(scene, 4, "other half"))
    legend, titles, _ = pinned_map(scene)
    assert legend == {"Cluster 1", "Cluster 2", "setosa"}
    assert titles[0].startswith("PC1: size")


@pytest.mark.parametrize(
    ("settings", "title", "explains"),
    [({}, "PC3", False), ({"reduce.rotation": "varimax"}, "RC2", True), ({"cluster.on": "components"}, "PC2", True)],
)
def test_a_pinned_map_follows_the_axes_or_says_why_not(pinned, after, settings, title, explains):
    edits = {f"pinned.{path}": value for path, value in settings.items()}
    scene = after(pinned, edits | {"view.y": 3, "recipe.reduce.components": 3})
    _, titles, sentence = pinned_map(scene)
    assert (titles[1][:3], "only 2 axes" in sentence) == (title, explains)
    assert ("reduce.components", 2, 3) in comparison_of(scene).settings


def test_a_pinned_map_leaves_an_axis_that_the_current_one_has_lost(pinned, after):
    scene = after(pinned, {"pinned.reduce.components": 3, "view.y": 3})
    assert pinned_map(scene)[1][1].startswith("PC2")


@pytest.mark.parametrize("columns_and_rows", [False, True])
def test_going_back_restores_the_settings_and_keeps_the_work(pinned, after, columns_and_rows):
    scene = after(pinned, {"recipe.scaling": "none", "recipe.cluster.k": 5, "recipe.set_aside": {"rows": [7]}})
    back = after(scene, naming.back_to_pinned(scene, columns_and_rows))
    assert back.recipe == pinned.recipe.edited({} if columns_and_rows else {"set_aside": {"rows": [7]}})
    assert (back.cluster_names, back.component_names) == ({2: "setosa"}, {0: "size"})


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        (naming.name_component, (0, "bulk")),
        (naming.name_component, (0, "")),
        (naming.flip, (0, True)),
        (naming.flip, (1, True)),
        (naming.name_cluster, (1, "middle")),
        (naming.delete_unmatched, ("cluster_names", "setosa")),
        (naming.pin, ()),
        (naming.back_to_pinned, ()),
    ],
)
def test_an_action_done_twice_is_done_once(pinned, after, action, arguments):
    scene = after(pinned, {"recipe.cluster.k": 4})
    once = after(scene, action(scene, *arguments))
    assert once.state != scene.state
    assert after(once, action(once, *arguments)).state == once.state


def test_going_back_keeps_what_the_user_said_of_cells(pinned, after):
    scene = after(pinned, {"recipe.reading": {"reversed": {"q": [1, 5]}, "missing_codes": ["-1"]}})
    reading = after(scene, naming.back_to_pinned(scene)).recipe.reading
    assert (reading.reversed, reading.missing_codes) == ({"q": (1, 5)}, ())


def test_a_late_click_on_a_pin_that_is_gone_does_nothing(pinned, after):
    everything = [(-9, -9), (9, -9), (9, 9), (-9, 9)]
    assert selecting.select_area(pinned, everything, on="pinned")["selection"]
    unpinned = after(pinned, {"pinned": None})
    assert selecting.select_area(unpinned, everything, on="pinned") == {}
    assert selecting.select_moved(unpinned) == {}
    assert naming.back_to_pinned(unpinned) == {}
