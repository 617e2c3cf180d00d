"""The actions that name, flip and pin. Each returns edits to the browser's state, and twice is the same as once."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..analysis import Pending
from ..base import Fix, Mask, UserError
from ..base.marks import Marks
from ..base.reading_options import READING_WORK
from ..base.rowset import RowSets
from ..explain import names
from ..explain.compare import NOT_SETTINGS
from ..pipeline import clustering, prepared, table, table_identity
from ..recipe import WORK, parse_leniently
from ..view.scene import Scene
from ..view.state import Edits, recipe_edits


def name_component(scene: Scene, position: int, value: str) -> Edits:
    return recipe_edits(names.name_component(scene.analysis, position, value))


def flip(scene: Scene, position: int, flipped: bool) -> Edits:
    return recipe_edits(names.flip_component(scene.analysis, position, flipped))


def name_cluster(scene: Scene, number: int, value: str) -> Edits:
    return recipe_edits(names.name_cluster(scene.analysis, number, value))


def delete_unmatched(scene: Scene, key: str, text: str | None = None) -> Edits:
    return recipe_edits(names.delete_unmatched(scene.analysis, key, text))


def holding_names(scene: Scene, gone: Mask) -> Edits:
    """One row less can tip a suggestion, and leave a name with nothing to stand for."""
    return {**_holding_components(scene, gone), **_holding_clusters(scene, gone)}


def _holding_components(scene: Scene, gone: Mask) -> Edits:
    if scene.recipe.reduce.components is not None:
        return {}
    count = scene.attempt(lambda: names.named_component_count(scene.analysis))
    few = count and 0 < gone[scene[prepared].rows].mean() < 0.5
    return {"recipe.reduce.components": count} if few else {}


def _holding_clusters(scene: Scene, gone: Mask) -> Edits:
    """Their method and k, unless one loses half its rows."""
    options = scene.attempt(lambda: names.named_clustering(scene.analysis))
    if options is None or options == scene.recipe.cluster:
        return {}
    labels = scene[clustering].labels
    lost = np.bincount(labels, gone[scene[prepared].rows])
    if not lost.any() or (2 * lost >= np.bincount(labels))[1:].any():
        return {}
    return {"recipe.cluster": options.model_dump(exclude_defaults=True) | {"method": options.method}}


def fix_edits(scene: Scene, fix: Fix) -> Edits:
    edits = recipe_edits(fix.edits)
    if aside := fix.edits.get("set_aside"):
        gone = RowSets.model_validate(aside).mask(scene[table].row_count, table_identity(scene.analysis))
        edits |= holding_names(scene, gone)
    return edits


def pin(scene: Scene) -> Edits:
    """Without the marks: a pinned map wears the present ones."""
    settings = {key: value for key, value in scene.recipe.as_json().items() if key not in Marks.model_fields}
    return {"pinned": settings, "screen.tab": "map"}


def back_to_pinned(scene: Scene, columns_and_rows: bool = False) -> Edits:
    if scene.state.pinned is None:
        return {}
    taken_back = set(WORK) - set(Marks.model_fields) if columns_and_rows else set()
    kept = {key: value for key, value in scene.recipe if key in {*WORK, *NOT_SETTINGS} - taken_back}
    pinned = parse_leniently(scene.state.pinned)[0]
    kept["reading"] = pinned.reading.model_copy(
        update={key: getattr(scene.recipe.reading, key) for key in READING_WORK}
    )
    return {"recipe": pinned.model_copy(update=kept).as_json(), "pinned": None}


def anchoring(scene: Scene) -> Edits:
    """Ties the marks that a recipe brought to the result on view. It changes nothing until the settings do."""
    if scene.state.lesson:  # whose steps are recognised by their recipes
        return {}
    edits: dict[str, Any] = {}
    for anchor in (names.anchor_components, names.anchor_clusters):
        with suppress(Pending, UserError):
            edits |= anchor(scene.analysis)
    return recipe_edits(edits)


# These run on the result that the user was looking at, with the marks as they are now.
ON_WHAT_IS_SEEN = (name_component, flip, name_cluster, delete_unmatched, pin)
# These run on the state as it is now.
ON_THE_STATE = (back_to_pinned,)
