"""A card for each cluster, with the rates and the rules folded away beneath."""

from dash import html
from dash.development.base_component import Component

from ...core.analysis import Pending
from ...core.base import UserError
from ...core.charts.parts.base import short
from ...core.charts.parts.colouring import cluster_group
from ...core.charts.segment_tables import (
    member_parts,
    member_table,
    rate_looks,
    rate_sheet,
    rule_sheet,
    shown_outcomes,
    shown_rates,
)
from ...core.explain.segments.outcomes import Rate
from ...core.explain.segments.portraits import Portrait, portraits
from ...core.explain.segments.rules import rules
from ...core.pipeline import clustering
from ...core.view.scene import Scene
from ..cards import card
from ..widgets import button, current_page, div, fold, help_mark, named, pager, plain_table, text_input

AT_ONCE = 12
NAME_LENGTH = 40  # a label can be a whole text


def segments_card(scene: Scene) -> Component:
    found, described, t = scene[clustering], scene[portraits], scene.t
    first = current_page(scene, len(described.each), AT_ONCE) * AT_ONCE
    body: list[Component | None] = [
        div([_segment(scene, one) for one in described.each[first : first + AT_ONCE]], "segments")
    ]
    if found.noise:
        select_noise = button(t("clusters.select"), action={"name": "select_cluster", "number": 0}, look="link")
        body.append(div([html.Span(t("clusters.noise", rows=found.noise)), select_noise], "notice note"))
    if described.notes:
        body.append(div(scene.sentences(map(scene.text, described.notes)), "sentence"))
    body.append(_rules(scene))
    if sum(map(len, described.outcomes)) > len(shown_outcomes(described)):
        head, *rows = zip(*rate_sheet(scene.analysis).worded(scene), strict=True)
        body.append(fold(t("segments.other_rates"), plain_table(["", *head[1:]], rows), "segment-table"))
    tools = [
        pager(scene, len(described.each), AT_ONCE, "segments.range"),
        help_mark(scene, t(f"clusters.{scene.cluster_word}.help")),
    ]
    return card(t(f"clusters.{scene.cluster_word}.title"), body, tools, "wide", id="descriptions")


def _segment(scene: Scene, one: Portrait) -> Component:
    t, number, default = scene.t, one.number, scene.numbered_cluster(one.number)
    name = text_input(
        f"cluster-name.{number}",
        scene.cluster_names.get(number, ""),
        action={"name": "name_cluster", "number": number},
        placeholder=default,
        **named(t("components.name_of", name=default)),
    )
    choosing = {"name": "select_cluster", "number": number}
    select = button(t("clusters.select"), action=choosing, look="link", id=f"select-cluster-{number}")
    traits = [
        html.Li([html.B(scene.text(trait.words)), " ", html.Span(scene.text(trait.figures) if trait.figures else "")])
        for trait in one.traits
    ]
    rates = [_rate(scene, rate, number) for rate in shown_rates(scene[portraits], number)]
    return div(
        [
            name,
            div([html.Span(t("clusters.size", rows=one.size, share=one.share)), select], "line spread size"),
            html.Ul(traits, className="traits"),
            div(rates, "rates"),
            _members(scene, one),
        ],
        "segment",
        style={"--colour": cluster_group(scene, number).colour},
    )


def _rate(scene: Scene, rate: Rate, number: int) -> Component:
    value, overall = rate.texts(number)
    words = [html.Span(scene.text(rate.title)), html.B(value), html.Small(scene.text(rate.comparison(number)))]
    return div(words, f"rate {rate_looks(rate, number)}", style={"--share": value, "--overall": overall})


def _members(scene: Scene, portrait: Portrait) -> Component:
    """Their names, or the start of a text, which open to show them in full."""
    members = portrait.members
    texts = [div(member.text, "quote") for member in members if member.text]
    if scene[portraits].by_text:
        whole = [div([lead, html.Small(rest)], "quote") for lead, rest in (member_parts(scene, m) for m in members)]
        return div([*texts[:1], fold(scene.t("segments.texts"), whole)], "members")
    return fold(
        scene.t("clusters.typical", names=[short(name, NAME_LENGTH) for name in portrait.names]),
        [plain_table(*member_table(scene, members)), *texts],
        "members",
    )


def _rules(scene: Scene) -> Component | None:
    try:
        found = scene[rules]
    except Pending as pending:
        scene.wait_for(pending)
        return div(scene.t("segments.rules.waiting"), "caption")
    except UserError:
        return None
    head, *rows = rule_sheet(scene.analysis, found).worded(scene)
    body = [plain_table(head, rows), div(scene.sentences(map(scene.text, found.notes)), "caption")]
    return fold(scene.t("segments.rules.titled", accuracy=found.accuracy), body, "segment-table rules")
