"""The card that says whether to believe the clusters."""

from dash import html
from dash.development.base_component import Component

from ..core.charts.findings import cited, verdict_numbers
from ..core.explain.stages import verdict
from ..core.view.scene import Scene
from .cards import card
from .widgets import div, fold, help_mark, plain_table


def verdict_card(scene: Scene) -> Component:
    found, t = scene[verdict], scene.t
    grade = found.verdict or "untested"
    badge = html.B(t(f"structure.verdict.{grade}"), className=f"verdict {grade}")
    body = [div([badge, div(scene.text(found.sentence), "words")], "line")]
    for topic, finding in zip(("separation", "stability"), found.findings, strict=False):
        mark = html.B(
            f"{'✓' if finding.holds else '✗'} {t(f'structure.{topic}')}", className="met" if finding.holds else ""
        )
        body.append(div([mark, html.Span(cited(scene, finding.sentence))], "verdict-finding"))
    if found.notices:
        body.append(div(scene.sentences(cited(scene, notice.message) for notice in found.notices), "caption"))
    if found.tested:
        heads = [t("clusters.measure"), t("selection.value"), t("structure.numbers.needed")]
        body.append(fold(t("clusters.numbers"), plain_table(heads, verdict_numbers(scene))))
    return card(
        t(f"clusters.{scene.cluster_word}.real"),
        body,
        [help_mark(scene, t("clusters.real_help"))],
        "wide",
        id="verdict",
    )
