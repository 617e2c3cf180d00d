"""The Learn tab: the list of lessons, or one step with its charts."""

from collections.abc import Callable
from typing import Any

from dash import html
from dash.development.base_component import Component

from ...core.base import Message, UserError, say
from ...core.base.messages import catalogue
from ...core.charts.parts.base import Drawing
from ...core.charts.registry import BESIDE_THE_MAP, Draw, cluster_charts, component_charts
from ...core.charts.registry import CHARTS as ALL_CHARTS
from ...core.lessons.dense_points import draw_dense_points
from ...core.lessons.facts import Facts, edited
from ...core.lessons.kmeans_board import draw_board
from ...core.lessons.plane import draw_plane
from ...core.lessons.rebuilt_images import draw_rebuilt_images
from ...core.lessons.script import Shown, Step, current_step, leaving, lessons
from ...core.recipe import parse_leniently, with_edits
from ...core.samples import PREFIX
from ...core.view.scene import Scene
from ...core.view.setting_words import setting_title, setting_value
from ..cards import Region, card, chart_region
from ..sidebar.distance import scaling_in_use
from ..tabs.components import meanings_card
from ..verdict import verdict_card
from ..widgets import button, choices, div
from .kmeans_board import board_controls
from .turning_axis import turning_axis

CARDS: dict[str, Callable[[Scene], Component]] = {
    "turning_axis": turning_axis,
    "meanings": meanings_card,
    "verdict": verdict_card,
}
CHARTS: dict[str, Draw] = BESIDE_THE_MAP | {
    "kmeans_board": draw_board,
    "plane": draw_plane,
    "dense_points": draw_dense_points,
    "rebuilt_images": draw_rebuilt_images,
}
OPTIONS = (1, 2, 3)


def lesson_regions(scene: Scene) -> list[Region]:
    step, place = current_step(scene), scene.state.lesson
    if step is None or place is None:
        return [Region("lessons", lambda: _contents(scene))]
    shown = (step.then_show if place.guess else None) or step.show
    return [Region("lesson", lambda: _step(scene, step)), *(_picture(scene, *one) for one in enumerate(shown))]


def _picture(scene: Scene, position: int, shown: Shown) -> Region:
    if shown.chart in CARDS:
        return Region(shown.chart, lambda: CARDS[shown.chart](scene))

    def draw(_: Scene) -> Drawing:
        other = edited(scene, shown.recipe) if shown.recipe else scene
        if shown.chart in ALL_CHARTS and shown.chart not in ("map", *component_charts(other), *cluster_charts(other)):
            raise UserError(say("lessons.other_method"))
        return (ALL_CHARTS if shown.detailed else CHARTS)[shown.chart](other.with_view(**shown.view))

    return chart_region(
        scene,
        shown.chart,
        draw,
        graph_id=f"lesson-chart-{position}",
        fills=True,
        title=shown.title and scene.t(f"lessons.titles.{shown.title}"),
        controls=lambda: board_controls(scene) if shown.chart == "kmeans_board" else None,
    )


def _opening(name: str, step: int = 0) -> dict[str, Any]:
    return {"name": "open_lesson", "lesson": name, "step": step}


def _link(scene: Scene, name: str, step: int = 0) -> Component:
    address = f"?lesson={name}&step={step + 1}&lang={scene.screen.language}"
    return html.A(scene.t("lessons.link"), href=address, className="button link", title=scene.t("lessons.link_help"))


def _contents(scene: Scene) -> Component:
    t = scene.t
    entries = [
        div(
            [
                html.Span(str(number), className="step-number"),
                div([html.B(t(f"lessons.{name}.title")), div(t(f"lessons.{name}.summary"), "caption")], "words"),
                _link(scene, name),
                button(t("lessons.start"), action=_opening(name), look="primary", id=f"start-{name}"),
            ],
            "entry",
        )
        for number, name in enumerate(lessons(), 1)
    ]
    return card(t("lessons.title"), [div(t("lessons.lead"), "sentence"), *entries], look="wide", id="lessons")


def _step(scene: Scene, step: Step) -> Component:
    place, t = scene.state.lesson, scene.t
    assert place is not None
    words, count, revealed = f"lessons.{place.name}.{step.name}", len(lessons()[place.name]), bool(place.guess)

    def live(part: str) -> str:
        for_choices = (f"{words}.{part}_{str(_current(scene, path)).lower()}" for path in step.choose)
        key = next((key for key in for_choices if key in catalogue("en")), f"{words}.{part}")
        return scene.text(Message(key, Facts(scene)))

    if step.answer and revealed:
        right = place.guess == step.answer
        mark = html.B(
            t("lessons.right") if right else t("lessons.wrong", answer=live(f"option{step.answer}")),
            className="right" if right else "",
        )
        body: list[Any] = [html.P([mark, " ", live("reveal")], role="status")]
    else:
        body = [html.P(live("text"))]
    if step.answer and not revealed:
        recipe = {"recipe": step.recipe_when(revealed=True)}
        options = [button(live(f"option{n}"), {"lesson.guess": n, **recipe}, id=f"guess-{n}") for n in OPTIONS]
        body.append(div([html.B(live("question")), *options], "line wrap"))
    else:
        body.append(div([*(_choice(scene, *one) for one in step.choose.items()), _reset(scene, step)], "line wrap"))

    last = place.step + 1 == count
    onward: dict[str, Any] = {"edits": leaving(scene)} if last else {"action": _opening(place.name, place.step + 1)}
    tools = [
        _link(scene, place.name, place.step),
        div(t("lessons.step", step=place.step + 1, count=count), "caption"),
        button(
            t("lessons.back"),
            action=_opening(place.name, place.step - 1),
            disabled=not place.step,
            repeats=True,
            id="lesson-back",
        ),
        button(
            t("lessons.finish" if last else "lessons.next"),
            look="primary" if revealed or not step.answer else "",
            repeats=not last,
            id="lesson-next",
            **onward,
        ),
    ]
    return card(t(f"lessons.{place.name}.title"), body, tools, "wide lesson", id="lesson")


def _current(scene: Scene, path: str) -> Any:
    if path == "scaling":
        return scaling_in_use(scene)
    step, _, name = path.rpartition(".")
    return getattr(getattr(scene.recipe, step) if step else scene.recipe, name, None)


def _choice(scene: Scene, path: str, values: list[Any]) -> Component:
    options = [(value, setting_value(scene, path, value), {f"recipe.{path}": value}) for value in values]
    title = setting_title(scene, path)
    return div([div(title, "caption"), choices(title, _current(scene, path), options)], "line")


def _reset(scene: Scene, step: Step) -> Component | None:
    """The sentences are written for the step's settings, so say when those have been left."""
    place = scene.state.lesson
    assert place is not None
    chosen = [path for path, values in step.choose.items() if _current(scene, path) in values]
    offered = dict.fromkeys([*chosen, *step.free, "component_names"])
    intended, actual = (with_edits(one, offered) for one in (step.recipe_when(bool(place.guess)), scene.state.recipe))
    same_table = scene.state.dataset == f"{PREFIX}{step.sample}"
    if step.sample is None or (same_table and parse_leniently(intended) == parse_leniently(actual)):
        return None
    again = button(scene.t("lessons.reset"), action=_opening(place.name, place.step), look="link")
    return div([html.Span(scene.t("lessons.changed")), again], "notice note")
