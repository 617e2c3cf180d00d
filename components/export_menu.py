"""The Export menu. assets/export.js carries out its commands."""

from itertools import groupby
from pathlib import PurePath
from typing import Any

from dash import html
from dash.development.base_component import Component

from ..core.export.formats import FORMATS
from ..core.view.scene import Scene
from .widgets import button, div, popover


def export_menu(scene: Scene) -> Component:
    t, sections = scene.t, []
    for section, names in groupby(FORMATS, lambda name: FORMATS[name].section):
        if section:
            items = [_item(scene, name, "download", PurePath(FORMATS[name].file_name).suffix) for name in names]
            if section == "findings":
                items.insert(0, _item(scene, "figures", "editFigures", ".pdf .svg .png"))
            sections.append(_section(scene, section, items))
    openers = [_item(scene, "open", "openSaved"), _item(scene, "place", "placeRows")]
    sections.append(_section(scene, "open", openers))
    words = {"data-preparing": t("export.preparing")}
    return popover(t("export.title"), div(sections, id="export-menu", **words), "export")


def _section(scene: Scene, name: str, items: list[Any]) -> Component:
    return div([div(scene.t(f"export.section.{name}"), "export-heading"), *items], "export-section")


def _item(scene: Scene, name: str, command: str, suffix: str = "") -> Component:
    label = [html.Span(scene.t(f"export.{name}.label")), html.Small(suffix)]
    hint = scene.t(f"export.{name}.help")
    return button(label, look="quiet export-item", command=command, value=name, title=hint, id=f"export-{name}")
