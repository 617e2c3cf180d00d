"""The heat map, under the controls for its columns and strips."""

from dash.development.base_component import Component

from ...core.base import Notice, say
from ...core.charts.heat_map import MOST_COLUMNS, asked_count, column_count, ranking, rankings
from ...core.charts.parts.colouring import COLUMN
from ...core.charts.parts.strips import MOST_STRIPS, strip_choices
from ...core.explain.row_order import require_measurements
from ...core.pipeline import prepared
from ...core.view.scene import Scene
from ..cards import Region, chart_region
from ..widgets import div, multi_select, named, notice_line, number_input, select
from .map_menus import column_options


def heat_map_regions(scene: Scene) -> list[Region]:
    return [chart_region(scene, "heat_map", controls=lambda: _controls(scene))]


def _controls(scene: Scene) -> Component:
    require_measurements(scene.analysis)
    t, count, chosen = scene.t, column_count(scene), strip_choices(scene)
    box = number_input("view.heat_columns", count, className="count", **named(t("heat_map.columns")))
    columns = [div(t("heat_map.columns"), "caption"), box]
    if count < len(scene[prepared].features):
        ways = {str(way): t(f"heat_map.ranking.{way}") for way in rankings(scene)}
        columns.append(select("view.heat_ranking", ranking(scene), ways, **named(t("heat_map.ranking.label"))))
    special = {"cluster": scene.recipe.clustered, "groups": scene.recipe.groups}
    options = {name: t(f"page.colour.{name}") for name, offered in special.items() if offered}
    options |= column_options(scene, COLUMN)
    options |= {one: scene.word(one.removeprefix(COLUMN)) for one in chosen if one not in options}
    strips = multi_select(
        "view.strips",
        chosen,
        options,
        maxValues=MOST_STRIPS,
        placeholder=t("heat_map.add_strip"),
        **named(t("heat_map.strips")),
    )
    lines = [div(columns, "line"), div([div(t("heat_map.strips"), "caption"), strips], "line strips")]
    if scene.view.heat_columns is not None and asked_count(scene) is None:
        lines.append(notice_line(scene, Notice(say("heat_map.bad_count", most=MOST_COLUMNS)), "error"))
    return div(lines, "line wrap heat-controls")
