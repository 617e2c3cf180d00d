"""The segments in words and tables, for the page, the report and the workbook alike."""

from collections.abc import Iterator
from functools import reduce
from math import isfinite
from typing import Any

from ..analysis import Analysis
from ..base import Message, say
from ..cluster.method import NOISE
from ..explain.names import cluster_names, cluster_word
from ..explain.segments.outcomes import Rate, standing_out, telling_rate
from ..explain.segments.portraits import MEMBERS, Member, Portraits, portraits
from ..explain.segments.rules import Rules, rules
from ..pipeline import clustering
from ..view.scene import Scene
from .numbers import Sheet
from .registry import cluster_charts

SHOWN_RATES = 3


def cluster_titles(analysis: Analysis) -> dict[int, str | Message]:
    """By number, the noise last."""
    found, names = analysis[clustering], cluster_names(analysis)
    titles: dict[int, str | Message] = {
        n: f"{n}: {names[n].text}" if n in names else say(f"chart.{cluster_word(analysis)}", number=n)
        for n in range(1, len(found.sizes) + 1)
    }
    return titles | ({NOISE: say("chart.noise")} if found.noise else {})


def titled_cluster_charts(scene: Scene) -> dict[str, str]:
    """The profile is left out where its columns mean nothing."""
    titles = {name: scene.t(f"chart.{name}.title") for name in cluster_charts(scene)}
    if "profile" in titles and (described := scene.ready(portraits)) and described.by_text:
        del titles["profile"]
    return titles


def shown_outcomes(described: Portraits) -> list[list[Rate]]:
    return [rates for rates in described.outcomes if rates[0].asked or rates[0].differs][:SHOWN_RATES]


def shown_rates(described: Portraits, number: int) -> list[Rate]:
    """Those that set this cluster apart, and those that were asked for."""
    columns = shown_outcomes(described)
    return [telling_rate(rates, number) for rates in columns if rates[0].asked or standing_out(rates, number)]


def rate_looks(rate: Rate, number: int) -> str:
    """Its CSS classes. A wordy comparison takes a line of its own."""
    ordinary = not rate.stands_out(number)
    looks = {"bar": rate.level is not None, "ordinary": ordinary, "wordy": ordinary or rate.patchy[number]}
    return " ".join(look for look, applies in looks.items() if applies)


def member_cells(member: Member) -> Message:
    cells = [say("segments.cell", name=name, value=value) for name, value in member.cells if value]
    return say("segments.cells", cells=cells)


def member_parts(scene: Scene, member: Member) -> tuple[str, str]:
    """Its text or else its name, and the rest of what is known of it."""
    name = member.name if member.text and member.name != member.text else ""
    return member.text or member.name, " · ".join(filter(None, [name, scene.text(member_cells(member))]))


def member_table(scene: Scene, members: list[Member]) -> tuple[list[str], list[list[str]]]:
    """Its head and its lines: the members side by side, with a line for each column."""
    by_column = zip(*(member.cells for member in members), strict=True)
    lines = [[cells[0][0], *(value for _, value in cells)] for cells in by_column]
    worded = [[scene.word(one) if isinstance(one, str) else scene.text(one) for one in line] for line in lines]
    return ["", *(member.name for member in members)], worded


def segment_sheets(analysis: Analysis) -> Iterator[Sheet]:
    yield from (sheet for sheet in (_portrait_sheet(analysis), rate_sheet(analysis)) if sheet.rows)
    if found := analysis.get(rules):
        yield rule_sheet(analysis, found)


def _portrait_sheet(analysis: Analysis) -> Sheet:
    described, titles = analysis[portraits], cluster_titles(analysis)
    width = max((len(one.traits) for one in described.each), default=0)
    rows = []
    for one in described.each:
        traits: list[Any] = [
            say("segments.trait_line", words=trait.words, figures=trait.figures) if trait.figures else trait.words
            for trait in one.traits
        ]
        members = [say("segments.member", name=m.text or m.name, cells=member_cells(m)) for m in one.members]
        rows.append([titles[one.number], one.size, one.share, *traits, *[None] * (width - len(traits)), *members])
    head: list[str | Message] = [say("segments.head.name"), say("export.head.rows"), say("segments.head.share")]
    head += [say("segments.head.trait", number=n + 1) for n in range(width)]
    head += [say("segments.head.member", number=n + 1) for n in range(MEMBERS)]
    return Sheet(f"{cluster_word(analysis)}s", head, rows, (2,), note=_joined(described.notes))


def rate_sheet(analysis: Analysis) -> Sheet:
    """A line for each cluster, and one for all rows."""
    described, titles = analysis[portraits], cluster_titles(analysis)
    numbers = [number for number in titles if number <= len(described.each)]
    columns: list[list[Any]] = [[say("segments.head.name"), *(titles[n] for n in numbers), say("export.head.all")]]
    shares = []
    for of_column in described.outcomes:
        for rate in of_column:
            if rate.level is not None:
                shares.append(len(columns))
            values = [*rate.by_group[numbers], rate.overall]
            columns.append([rate.title, *(float(value) if isfinite(value) else None for value in values)])
        if rate.patchy.any():
            known = [*rate.counts[numbers].tolist(), int(rate.counts.sum())]
            columns.append([say("segments.known", name=rate.of.title), *known])
    head, *rows = map(list, zip(*columns, strict=True))
    return Sheet("rates", head, rows if described.outcomes else [], tuple(shares))


def rule_sheet(analysis: Analysis, found: Rules) -> Sheet:
    titles = cluster_titles(analysis)
    rows = [
        [titles[rule.number], _joined(rule.conditions, "segments.rules.both"), rule.rows, rule.right]
        for rule in found.each
    ]
    head = map(say, ("segments.rules.then", "segments.rules.if", "export.head.rows", "segments.rules.right"))
    return Sheet("rules", list(head), rows, (3,), note=_joined(found.notes))


def _joined(parts: list[Message], key: str = "segments.sentences") -> Message | None:
    return reduce(lambda first, second: say(key, first=first, second=second), parts) if parts else None
