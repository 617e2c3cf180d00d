"""What the axes mean."""

from typing import Any, get_args

from dash import html
from dash.development.base_component import Component

from ...core.base import UserError
from ...core.charts.findings import adequacy_sentences, component_sentence, described_components
from ...core.charts.pair_plot import MOST_COLUMNS, paired_columns
from ...core.charts.registry import component_charts
from ...core.explain.stages import adequacy
from ...core.pipeline import embedding, reducer, table
from ...core.view.scene import Scene
from ...core.view.state import Measure
from ..cards import Region, card, chart_region
from ..widgets import (
    choices,
    div,
    fold,
    help_mark,
    multi_select,
    named,
    notice_line,
    plain_table,
    text_input,
    toggle,
)
from .component_tables import table_regions
from .map_menus import OFFERED_COLUMNS
from .supplementary import component_menu, supplementary_regions


def component_regions(scene: Scene) -> list[Region]:
    controls = {
        "weights": _measure_control,
        "score_bars": _component_control,
        "pair_plot": _pair_control,
    }
    charts = [
        chart_region(scene, name, controls=lambda name=name: controls[name](scene) if name in controls else None)  # type: ignore[misc]
        for name in component_charts(scene)
    ]
    regions = [
        Region("meanings", lambda: meanings_card(scene), scene.t("components.title")),
        *supplementary_regions(scene),
        *table_regions(scene),
        *charts,
    ]
    if reducer(scene.recipe).needs_correlations:
        regions.append(Region("adequacy", lambda: _adequacy(scene), scene.t("components.adequacy")))
    return regions


def meanings_card(scene: Scene) -> Component:
    fit, t = scene[embedding], scene.t
    if fit.loadings is None:
        lines = [div(t("components.no_meaning", method=t(f"{scene.recipe.reduce.method}.title")), "sentence")]
    else:
        most = described_components(scene)
        lines = [_meaning(scene, position) for position in range(min(len(fit.loadings), most))]
        if most < len(fit.loadings):
            lines.append(div(t("chart.weights.first_only", n=most), "sentence"))
    if fit.findings:
        lines.append(div(scene.sentences(map(scene.text, fit.findings)), "sentence", id="findings"))
    return card(t("components.title"), lines, [help_mark(scene, t("components.help"))], "wide", id="meanings")


def _meaning(scene: Scene, position: int) -> Component:
    fit, t, code = scene[embedding], scene.t, scene.component_code(position)
    name = text_input(
        f"component-name.{position}",
        scene.component_names.get(position, ""),
        action={"name": "name_component", "position": position},
        placeholder=t("components.name"),
        **named(t("components.name_of", name=code)),
    )
    flipping = toggle(
        t("components.flip"),
        position in fit.flipped,
        action={"name": "flip", "position": position, "flipped": position not in fit.flipped},
        id=f"flip-{position + 1}",
    )
    return div(
        [
            html.B(code if fit.shares is None else t("chart.axis", name=code, share=fit.shares[position])),
            name,
            div(component_sentence(scene, position), "words"),
            flipping if fit.signed_axes else None,
        ],
        "entry",
    )


def _adequacy(scene: Scene) -> Component:
    t = scene.t
    try:
        body: list[Any] = [html.P(sentence) for sentence in adequacy_sentences(scene)]
        by_feature = sorted(enumerate(scene[adequacy].kmo_by_feature), key=lambda pair: pair[1])[:30]
        rows = [[scene.feature(position), f"{value:.2f}"] for position, value in by_feature]
        body.append(fold(t("components.kmo_by_column"), plain_table([t("selection.column"), "KMO"], rows)))
    except UserError as error:
        body = [notice_line(scene, error.notice, "explanation")]
    reasons = [
        html.Li(t(f"components.differs.{topic}"))
        for topic in ("scaling", "divisor", "signs", "loadings", "scores", "rows")
    ]
    if scene[embedding].communalities is None:  # the reasons are those of components
        body.append(fold(t("components.differs.title"), html.Ul(reasons)))
    return card(t("components.adequacy"), body, [help_mark(scene, t("components.adequacy_help"))], id="adequacy")


def _measure_control(scene: Scene) -> Component | None:
    if not scene[embedding].uncorrelated:
        return None
    options = [(name, scene.t(f"chart.weights.{name}"), {"view.measure": name}) for name in get_args(Measure)]
    return div(choices(scene.t("chart.weights.title"), scene.view.measure, options, "measure"), "line")


def _component_control(scene: Scene) -> Component:
    return div(component_menu(scene, "view.component"), "line")


def _pair_control(scene: Scene) -> Component:
    chosen = [column.name for column in paired_columns(scene)]
    numbers = [column.name for column in scene[table].columns if column.kind == "number"][:OFFERED_COLUMNS]
    options = {name: scene.word(name) for name in [*numbers, *chosen]}
    return multi_select("view.pair", chosen, options, maxValues=MOST_COLUMNS, **named(scene.t("chart.pair_plot.title")))
