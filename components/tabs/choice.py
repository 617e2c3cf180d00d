"""What Auto chose, beside its runners-up as small maps. Its reason is a notice in the Cluster step."""

from dash import html
from dash.development.base_component import Component

from ...core.base import Ints
from ...core.charts.thumbnail import thumbnail
from ...core.cluster.method import ClusterOptions
from ...core.pipeline import clusterer, clustering
from ...core.view.scene import Scene
from ..cards import Region, card
from ..widgets import div, help_mark, named, toggle


def choice_region(scene: Scene, look: str = "") -> Region | None:
    if not (scene.recipe.clustered and clusterer(scene.recipe).choose):
        return None
    return Region("choice", lambda: _card(scene, look), scene.t("auto.card"))


def _card(scene: Scene, look: str) -> Component:
    found = scene[clustering]
    choice = found.choice
    assert choice is not None

    def small_map(options: ClusterOptions, labels: Ints, chosen: bool) -> Component:
        method = scene.t(f"{options.method}.title")
        count = scene.t(f"auto.{found.word}", n=int(labels.max()))
        title = scene.t("auto.use", method=method, count=count)
        picture = html.Img(src=thumbnail(scene, choice.rows, labels, chosen), alt="")
        edits = {"recipe.cluster": options.model_dump(exclude_defaults=True) | {"method": options.method}}
        return toggle(
            [picture, html.Span([html.B(method), html.Span(count)])],
            chosen,
            edits,
            "trial",
            title=title,
            **named(title),
        )

    maps = [small_map(found.options, found.labels[choice.rows], True)]
    maps += [small_map(trial.options, trial.labels, False) for trial in choice.runners_up]
    return card(
        scene.t("auto.card"), div(maps, "trials"), [help_mark(scene, scene.t("auto.card_help"))], f"choice {look}"
    )
