"""The numbers that a column's answers stand for."""

from dash import html
from dash.development.base_component import Component

from ...core.actions.coding import alike, can_be_ordered, rating_ends
from ...core.pipeline import table
from ...core.reading.cells.raw import cell_text
from ...core.table import Column
from ...core.view.scene import Scene
from ..widgets import button, div, fold, named, text_input


def coding_controls(scene: Scene, column: Column) -> Component | None:
    t, about = scene.t, {"column": column.name}
    if can_be_ordered(column):
        return div(button(t("dialogs.coding.order"), action={"name": "put_in_order", **about}, look="link"), "coding")
    on = column.name in scene.recipe.reading.reversed
    if not on and not rating_ends(column):
        return None
    title = t("dialogs.coding.reversed" if on else "dialogs.coding.reverse")
    reverse = button(title, action={"name": "reverse", "on": not on, **about}, look="link")
    return div([_editor(scene, column) if column.coding else None, reverse], "coding")


def _editor(scene: Scene, column: Column) -> Component:
    t, about, coding = scene.t, {"column": column.name}, column.coding or {}
    place = scene[table].columns.index(column)
    # An answer keeps its box while it moves up and down the list.
    boxes = {text: f"coding.{place}.{at}" for at, text in enumerate(sorted(coding))}
    lines = [
        div(
            [
                text_input(
                    boxes[text],
                    cell_text(value),
                    {"name": "number_answer", "answer": text, **about},
                    placeholder=t("dialogs.coding.missing"),
                    **named(text),
                ),
                html.Span(scene.word(text)),
            ],
            "line tight",
            key=boxes[text],
        )
        for text, value in coding.items()
    ]
    buttons = [button(t("dialogs.coding.categories"), action={"name": "keep_categories", **about})]
    if others := alike(scene[table], column):
        buttons.insert(0, button(t("dialogs.coding.alike", n=len(others)), action={"name": "code_alike", **about}))
    shown = {"open": True} if scene.screen.ordering == column.name else {}
    return fold(t("dialogs.coding.title"), [*lines, div(buttons, "line wrap")], "", **shown)
