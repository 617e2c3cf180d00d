"""The map of a pinned result, turned and coloured to match the current one."""

from dataclasses import replace

from ..analysis import Analysis
from ..base import UserError, say
from ..base.marks import Marks
from ..explain.compare import Comparison, changed_settings, compare
from ..pipeline import clustering, fitted, space, table, table_identity
from ..recipe import parse_recipe
from ..view.scene import Scene
from .map import Alignment, draw_map
from .parts.base import Drawing
from .parts.colouring import Colouring, by_cluster, colour_choice


def _as_pinned(scene: Scene) -> Analysis:
    """The pinned settings, with the user's marks and supplementary columns as they are now."""
    marks = {key: getattr(scene.recipe, key) for key in (*Marks.model_fields, "supplementary")}
    pinned = scene.analysis.with_recipe(parse_recipe(scene.state.pinned).model_copy(update=marks))
    if table_identity(pinned) != table_identity(scene.analysis) or pinned[table].row_count != scene[table].row_count:
        raise UserError(say("compare.another_table"))
    return pinned


def pinned_scene(scene: Scene) -> Scene:
    """It gains the components that are on view, where that changes nothing that was pinned."""
    pinned, needed = _as_pinned(scene), max(scene.axes) + 1
    fit, recipe = pinned[fitted], pinned.recipe
    clusters_would_move = recipe.clustered and space(recipe) is fitted
    if fit.scores.shape[1] < needed <= fit.extensible_to and not clusters_would_move:
        pinned = pinned.with_recipe(recipe.edited({"reduce.components": needed}))
    axes = {letter: position + 1 for letter, position in zip("xyz", scene.axes, strict=False)}
    return replace(scene.with_view(**axes), analysis=pinned, draft_of=lambda _: None)


def comparison_of(scene: Scene) -> Comparison:
    match = compare(pinned_scene(scene).analysis, scene.analysis)
    return replace(match, settings=changed_settings(_as_pinned(scene), scene.analysis))


def draw_pinned(scene: Scene, match: Comparison) -> Drawing:
    pinned = pinned_scene(scene)
    recoloured = match.numbers is not None and colour_choice(pinned) == "cluster"
    drawing = draw_map(pinned, Alignment(match.signs, _recoloured(scene, pinned, match) if recoloured else None))
    layout, kept = drawing.figure["layout"], pinned.fit.scores.shape[1]
    if layout["legend"].get("orientation") != "h" and colour_choice(pinned) == colour_choice(scene):
        layout["showlegend"] = False  # it would take a third of the width, and the current map has the same colours
    if max(scene.axes) < kept:
        return drawing
    return replace(drawing, sentence=scene.sentences([scene.t("compare.other_axes", n=kept), drawing.sentence]))


def _recoloured(scene: Scene, pinned: Scene, match: Comparison) -> Colouring:
    """A pinned cluster takes the number and colour of the current one that is most like it, but not its name."""
    assert match.numbers is not None
    colours = by_cluster(scene, match.numbers[pinned[clustering].labels])
    names = {int(match.numbers[number]): text for number, text in pinned.cluster_names.items()}
    *clusters, smaller, noise = colours.groups
    renamed = [
        replace(group, name=names.get(number) or pinned.numbered_cluster(number))
        for number, group in enumerate(clusters, 1)
    ]
    return replace(colours, groups=[*renamed, smaller, noise])
