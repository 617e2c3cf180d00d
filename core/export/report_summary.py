"""What the report's first page says, and the segments as the template takes them."""

import re

import numpy as np

from ..base import Notice
from ..charts.findings import verdict_sentence
from ..charts.parts.base import Json
from ..charts.parts.colouring import cluster_group
from ..charts.parts.new_rows import new_rows_sentence, placed_rows
from ..charts.segment_tables import member_parts, member_table, rate_looks, shown_outcomes, shown_rates
from ..choose.roles import columns_with
from ..explain.segments.outcomes import Rate
from ..explain.segments.portraits import portraits
from ..explain.stages import verdict
from ..pipeline import clustering, prepared, table
from ..prepare.prepared import SetAside, exclusions
from ..view.scene import Scene

SUMMARY_SEGMENTS, SUMMARY_WARNINGS = 12, 3
QUOTED = 600  # characters of a typical row's text
HEADING_AT_MOST = 60  # characters. A longer name, over a narrow column, would run down the page


def segments(scene: Scene) -> list[Json]:
    if not scene.recipe.clustered:
        return []
    described, t = scene[portraits], scene.t
    by_name = not described.by_text and bool(columns_with("label", scene[table], scene.recipe))
    listed = described.by_text or any(len(name) > HEADING_AT_MOST for one in described.each for name in one.names)
    return [
        {
            "name": scene.cluster(one.number),
            "colour": cluster_group(scene, one.number).colour,
            "size": t("clusters.size", rows=one.size, share=one.share),
            "traits": [(scene.text(it.words), scene.text(it.figures) if it.figures else "") for it in one.traits],
            "rates": [_rate(scene, rate, one.number) for rate in shown_rates(described, one.number)],
            "typical": t("clusters.typical", names=one.names) if by_name else "",
            "quote": _opening(one.members[0].text) if described.by_text else "",
            "member_table": None if listed else member_table(scene, one.members),
            "texts": [
                tuple(map(_opening, member_parts(scene, m) if listed else (m.text, m.name)))
                for m in one.members
                if listed or m.text not in ("", m.name)
            ],
        }
        for one in described.each
    ]


def _opening(text: str) -> str:
    """A speech or an article would fill pages."""
    return text if len(text) <= QUOTED else re.sub(r"\s+\S{0,20}$", "", text[:QUOTED]) + "…"


def _rate(scene: Scene, rate: Rate, number: int) -> tuple[str, ...]:
    return scene.text(rate.title), *rate.texts(number), scene.text(rate.comparison(number)), rate_looks(rate, number)


def left_off(scene: Scene) -> str:
    """The rows that the summary's list of segments does not account for."""
    if not scene.recipe.clustered:
        return ""
    found, t = scene[clustering], scene.t
    smaller = found.sizes[SUMMARY_SEGMENTS:]
    more = t("report.smaller", n=len(smaller), share=smaller.sum() / len(found.labels)) if len(smaller) else None
    return scene.sentences([more, t("clusters.noise", rows=found.noise) if found.noise else None])


def cautions(scene: Scene, warnings: list[Notice]) -> list[str]:
    """What to keep in mind, the gravest first."""
    data, t = scene[prepared], scene.t
    judged = scene.recipe.clustered and scene.ready(verdict) is not None
    found = [verdict_sentence(scene)] if judged else []
    found += [scene.text(notice.message) for notice in warnings[:SUMMARY_WARNINGS]]
    if len(warnings) > SUMMARY_WARNINGS:
        found.append(t("report.more_notes", n=len(warnings) - SUMMARY_WARNINGS))
    if len(warnings) < SUMMARY_WARNINGS:
        found += [scene.text(one.message) for one in (*scene[table].notices, *data.notices) if one.assumed]
    if not np.isin(data.set_aside, (SetAside.no, SetAside.incomplete)).all():  # gaps have their own warning
        rows = {"rows": scene[table].row_count, "used": len(data.rows)}
        found.append(t("report.done.some_rows", **rows, reasons=exclusions(data.set_aside)))
    if placed := placed_rows(scene):
        found.append(new_rows_sentence(scene, placed))
    if scene.recipe.clustered:
        found += map(scene.text, scene[portraits].notes)
        if shown_outcomes(scene[portraits]):
            found.append(t("report.no_cause"))
    return found
