"""The choice of distance."""

from dash.development.base_component import Component

from ...core.base.distances import DISTANCES, EUCLIDEAN
from ...core.base.options import parameters
from ...core.choose.measuring import scaling_for
from ...core.cluster import CLUSTERERS
from ...core.pipeline import prepared, table
from ...core.view.scene import Scene
from ..widgets import field, named, select


def without_lengths() -> dict[str, None]:
    """A radius means nothing in another space or distance, so that goes back to its suggestion."""
    lengths = [one.name for method in CLUSTERERS.values() for one in parameters(method.options) if one.length]
    return dict.fromkeys(f"recipe.cluster.{name}" for name in lengths)


def distance_control(scene: Scene) -> Component:
    data, title = scene.ready(prepared), scene.t("distance.label")
    chosen = scene.recipe.distance or (data.distance if data else EUCLIDEAN).name
    titles = {name: scene.text(distance.title) for name, distance in DISTANCES.items()}
    edits = {name: {"recipe.distance": name, **without_lengths()} for name in DISTANCES}
    return field(title, select("distance", chosen, titles, edits=edits, **named(title)), scene.t("distance.help"))


def distance_sets_scale(scene: Scene) -> bool:
    """So that standardising would change nothing."""
    data = scene.ready(prepared)
    if data is None or data.distance == EUCLIDEAN:
        return False
    return data.distance.of_amounts or data.distance.by_range or data.scaling != (scene.recipe.scaling or "standard")


def scaling_in_use(scene: Scene) -> str:
    data, asked = scene.ready(prepared), scene.recipe.scaling
    return data.scaling if data and (asked is None or distance_sets_scale(scene)) else asked or "standard"


def standard_needs_asking(scene: Scene) -> bool:
    """Whether this table is given another scaling where the recipe names none."""
    read = scene.ready(table)
    return read is not None and scaling_for(read, scene.recipe.model_copy(update={"scaling": None})) != "standard"
