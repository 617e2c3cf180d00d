"""What opens over the page. A dialog's title is `dialogs.<name>.title` in the catalogue."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from ...core.analysis import Pending
from ...core.notices import UserError
from ..scene import Scene
from ..widgets import bound, button, div, named, notice_line
from .columns import columns_dialog
from .filters import filters_dialog
from .reading import reading_dialog

DIALOGS: dict[str, tuple[Callable[[Scene], list[Any]], str]] = {
    "reading": (reading_dialog, "68rem"),
    "columns": (columns_dialog, "54rem"),
    "filters": (filters_dialog, "44rem"),
}


def dialog(scene: Scene) -> Component | None:
    name, close = scene.screen.dialog, {"screen.dialog": None, "screen.page": None}
    if name not in DIALOGS:
        return None
    build, width = DIALOGS[name]
    try:
        body = build(scene)
    except UserError as error:
        body = [notice_line(scene, error.notice, "error")]
    except Pending as pending:
        scene.wait_for(pending)
        body = [div(scene.t("page.working"), "sentence")]
    done = div(button(scene.t("page.done"), close, look="primary", id="done"), "dialog-foot")
    return bound(
        dmc.Modal,
        "screen.dialog",
        True,
        prop="opened",
        edits={"false": close},
        children=[div(body, "dialog-body"), done],
        title=scene.t(f"dialogs.{name}.title"),
        size=width,
        yOffset="3dvh",
        transitionProps={"duration": 0},
        overlayProps={"backgroundOpacity": 0.35},
        closeButtonProps=named(scene.t("page.close")),
    )
