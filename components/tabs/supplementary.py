"""Choosing the supplementary columns, and how strongly the map reflects each."""

from dash.development.base_component import Component

from ...core.charts.score_bars import chosen_component
from ...core.charts.score_boxes import boxed_groups, has_score_boxes
from ...core.charts.supplementary_tables import strength_table
from ...core.choose.roles import column_roles
from ...core.explain.supplementary import p_values, supplementary_notices, supplements
from ...core.pipeline import embedding, table
from ...core.view.scene import Scene
from ..cards import Region, card, chart_region
from ..widgets import div, help_mark, multi_select, named, notice_line, select
from .component_tables import sheet_card
from .map_menus import OFFERED_COLUMNS

WORDS = "supplementary"


def supplementary_regions(scene: Scene) -> list[Region]:
    """The card is a strip across the tab, until there are box plots to go beside it."""
    boxed = has_score_boxes(scene)
    choosing = Region(WORDS, lambda: _card(scene, "" if boxed else "wide"), scene.t("supplementary.title"))
    return (
        [choosing, chart_region(scene, "score_boxes", controls=lambda: _box_controls(scene))] if boxed else [choosing]
    )


def _card(scene: Scene, look: str) -> Component:
    """The strengths are there at once, and the p-values follow."""
    t, analysis = scene.t, scene.analysis
    lead = [_picker(scene), *(notice_line(scene, notice) for notice in supplementary_notices(analysis))]
    if not supplements(analysis).columns:
        body = [*lead, div(t("supplementary.lead"), "sentence")]
        return card(t("supplementary.title"), body, [help_mark(scene, t("supplementary.help"))], look, id=WORDS)
    tested = scene.ready(p_values(scene.axes))
    sheet = strength_table(analysis, scene.axes, tested or {})
    return sheet_card(scene, WORDS, sheet, t("supplementary.testing") if tested is None else None, lead, look)


def _picker(scene: Scene) -> Component:
    """The columns that are not analysed come first."""
    t, chosen, roles = scene.t, scene.recipe.supplementary, column_roles(scene[table], scene.recipe)
    offered = sorted((name for name in roles if roles[name] != "label"), key=lambda name: roles[name] == "feature")
    options = {name: scene.word(name) for name in [*offered[:OFFERED_COLUMNS], *chosen]}
    picker = multi_select(
        "recipe.supplementary",
        list(dict.fromkeys(chosen)),
        options,
        placeholder=t("supplementary.add"),
        searchValue="",  # or what was typed to find a column outlasts the redrawing
        **named(t("supplementary.title")),
    )
    return div(picker, "line stretch-first")


def _box_controls(scene: Scene) -> Component:
    columns = {one.name: scene.word(one.name) for one in supplements(scene.analysis).groups}
    column = select("view.boxes", boxed_groups(scene).name, columns, **named(scene.t("supplementary.head.column")))
    return div([column, component_menu(scene, "boxes.component")], "line")


def component_menu(scene: Scene, name: str) -> Component:
    """Two charts share one choice, each with a menu of its own `name`."""
    options = {str(j + 1): scene.component(j) for j in range(scene[embedding].scores.shape[1])}
    edits = {number: {"view.component": int(number)} for number in options}
    return select(name, str(chosen_component(scene) + 1), options, edits=edits, **named(scene.t("chart.scree.x")))
