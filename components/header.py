"""The bar across the top, and the tabs."""

from typing import Any, get_args

from dash import html

from ..core.base import say
from ..core.base.messages import LANGUAGES
from ..core.lessons.script import leaving
from ..core.view.headline import dataset_title
from ..core.view.scene import Scene
from ..core.view.state import Tab
from .export_menu import export_menu
from .widgets import button, choices, div, icon_button, toggle


def header(scene: Scene) -> list[Any]:
    t, screen, pinned = scene.t, scene.screen, scene.state.pinned is not None
    pinning: Any = {"edits": {"pinned": None}} if pinned else {"action": {"name": "pin"}}
    languages = [(code, say("common.language").text(code), {"screen.language": code}) for code in LANGUAGES]
    history = [icon_button(way, t(f"page.{way}"), id=way, command=way, repeats=True) for way in ("undo", "redo")]
    tools = [
        toggle(t("page.pin"), pinned, **pinning, look="quiet", id="pin", title=t("page.pin_help")),
        export_menu(scene),
        button(t("page.share"), {"screen.dialog": "share"}, look="quiet", id="share"),
        toggle(
            t("page.projector"),
            screen.projector,
            {"screen.projector": not screen.projector},
            "quiet",
            id="projector",
            title=t("page.projector_help"),
        ),
        icon_button(
            "theme", t("page.light" if screen.dark else "page.dark"), {"screen.dark": not screen.dark}, id="theme"
        ),
        choices(t("page.language"), screen.language, languages, "language"),
    ]
    return [
        html.H1("Dimlens"),
        div(dataset_title(scene), "dataset", title=dataset_title(scene)),
        div([], "spacer"),
        div(history, id="history"),
        toggle(t("touch.menu"), screen.menu, {"screen.menu": not screen.menu}, "quiet", id="menu"),
        div(tools, id="header-tools"),
    ]


def tabs(scene: Scene) -> list[Any]:
    current, selected = scene.screen.tab, scene.attempt(lambda: int(scene.selected_rows.sum()))
    buttons = [
        toggle(
            scene.t(f"page.tab.{tab}"), tab == current, {"screen.tab": tab, "screen.page": None}, "tab", id=f"tab-{tab}"
        )
        for tab in get_args(Tab)
    ]
    clear = (
        button(scene.t("page.selected_clear", rows=selected), {"selection": None}, look="chip") if selected else None
    )
    leave = (
        button(scene.t("lessons.leave"), leaving(scene), look="chip", id="leave-lesson") if scene.state.lesson else None
    )
    saved = len(scene.recipe.groups)
    groups = button(scene.t("page.groups", n=saved), {"screen.dialog": "groups"}, look="quiet", id="open-groups")
    unfolded = scene.screen.unfolded
    unfold = toggle(scene.t("page.controls"), unfolded, {"screen.unfolded": not unfolded}, "quiet", id="unfold")
    return [*buttons, div([], "spacer"), div([clear, groups if saved else None, leave, unfold], id="tab-tools")]
