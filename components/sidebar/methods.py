"""Choosing a method. The usual ones are a click away, and the others in a menu that says what each is for."""

from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from ...core.base import Options, say
from ...core.base.options import parameters
from ...core.cluster import CLUSTERERS
from ...core.reduce import REDUCERS
from ...core.view.scene import Scene
from ...core.view.state import Edits
from ...core.view.suited import keeps_categories, suited_method, worth_saying
from ..widgets import button, div, named, popover, toggle

ONE_CLICK_AWAY = ("pca", "nmf", "tsne", "none", "auto", "kmeans", "dbscan")


def _switching(step: str, options: Options, name: str, wanted: type[Options]) -> dict[str, Any]:
    """A method's parameters wait in the recipe for its return, except those that the other one declares differently."""
    present = {declared.name: declared for declared in parameters(type(options))}
    clashing = [one.name for one in parameters(wanted) if present.get(one.name, one) != one]
    return {f"recipe.{step}.method": name, **dict.fromkeys(f"recipe.{step}.{key}" for key in clashing)}


def _choices(scene: Scene, step: str, methods: Mapping[str, Edits], name: str, suited: str = "") -> Component:
    t, chosen = scene.t, getattr(scene.recipe, step).method

    def title(method: str) -> str:
        return t("steps.cluster.none" if method == "none" else f"{method}.title")

    usual = [toggle(title(one), one == chosen, methods[one]) for one in ONE_CLICK_AWAY if one in methods]
    mark = html.Span(t("steps.suits"), className="suits")
    others = [
        toggle(
            [html.B([title(one), mark if one == suited else None]), html.Small(t(f"{one}.for"))],
            one == chosen,
            edits,
            "quiet method",
        )
        for one, edits in methods.items()
        if one not in ONE_CLICK_AWAY
    ]
    in_menu = chosen not in ONE_CLICK_AWAY
    menu = popover(title(chosen) if in_menu else t("steps.other"), others, "methods chosen" if in_menu else "methods")
    return div([*usual, menu], "choices", id=name, role="group", **named(t(f"steps.{step}.title")))


def reduce_choices(scene: Scene) -> list[Component]:
    """With a line on the method that suits the table, where one does."""
    options, methods = scene.recipe.reduce, {}
    for name, method in REDUCERS.items():
        methods[name] = edits = _switching("reduce", options, name, method.options)
        if name != options.method:
            edits |= dict.fromkeys(("view.x", "view.y", "view.z"))
            edits["recipe.reduce.categories"] = keeps_categories(scene, name) or None
            if scene.view.three_d:
                edits["recipe.reduce.components"] = 3
    if (found := scene.attempt(lambda: suited_method(scene))) is None:
        return [_choices(scene, "reduce", methods, "reducers")]
    suited, why = found
    if not worth_saying(scene, suited):
        return [_choices(scene, "reduce", methods, "reducers", suited)]
    use = button(scene.t("steps.use", method=say(f"{suited}.title")), methods[suited], look="link", id="use-suited")
    line = div([html.Span(scene.text(why)), None if suited == options.method else use], "notice note", id="suited")
    return [_choices(scene, "reduce", methods, "reducers", suited), line]


def choosing_clusterer(scene: Scene, method: str) -> Edits:
    options = scene.recipe.cluster
    edits = _switching("cluster", options, method, CLUSTERERS[method].options if method in CLUSTERERS else Options)
    return edits if method == options.method else edits | {"view.colour": None}


def cluster_choices(scene: Scene) -> Component:
    methods = {method: choosing_clusterer(scene, method) for method in ("none", *CLUSTERERS)}
    return _choices(scene, "cluster", methods, "clusterers")
