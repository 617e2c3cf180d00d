"""A portrait of each cluster: its traits, its words and its typical members, and the rates of other columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...analysis import Analysis, stage
from ...base import Ints, Message, Progress, sample_rows, say
from ...base.distances import GIVEN
from ...choose.roles import column_roles, telling_names
from ...pipeline import clustering, prepared, table
from ...table import Column
from ..profiles import profiles
from .outcomes import Rate, outcomes
from .traits import Trait, strongest, traits_in
from .variables import Variable, variable, varies
from .words import distinctive_words, is_embedding, wordiest

TRAITS, MEMBERS = 3, 3
SHORTLIST = 10  # features a cluster, by their means, of which the ranks are then taken
SAMPLE_ROWS, LEAST_SAMPLE = 6_000, 200  # in all, and of a cluster
LACKING = 0.5  # the words or species that a cluster has say more than those that it lacks
MEMBER_COLUMNS = 20


@dataclass(frozen=True)
class Member:
    name: str
    text: str
    cells: list[tuple[str | Message, str]]  # by column


@dataclass(frozen=True)
class Portrait:
    number: int
    size: int
    share: float
    traits: list[Trait]
    members: list[Member]

    @property
    def names(self) -> list[str]:
        """Of the members, of whom two may share a label."""
        return list(dict.fromkeys(member.name for member in self.members))


@dataclass(frozen=True, eq=False)
class Portraits:
    each: list[Portrait]  # of the largest clusters
    outcomes: list[list[Rate]]
    by_text: bool  # the features are an embedding of the text, and mean nothing to a reader
    notes: list[Message]


def source_variables(analysis: Analysis) -> Callable[[str], Variable]:
    """By name. Where rows were compared by their shares, a count would describe only their size."""
    data, by_name = analysis[prepared], analysis[table].by_name
    totals, sums = data.transform.row_totals, None
    if totals:
        sums = totals.total * totals.sizes([by_name[name] for name in totals.names], data.rows)

    def source(name: str) -> Variable:
        if sums is not None and (numbers := by_name[name].numbers) is not None:
            return Variable(name, 100 * numbers[data.rows] / sums, {}, ordered=True, unit="%", of_row=True)
        return variable(by_name[name], data.rows, name in data.transform.categories)

    return source


@stage(lambda _: (prepared,))
def of_an_embedding(analysis: Analysis, _: Progress) -> bool:
    """By the columns alone. A stage, as it reads every name."""
    return is_embedding(analysis[prepared], analysis[table], prose=False)


def _uses(analysis: Analysis) -> tuple[Any, ...]:
    return profiles, analysis.recipe.model_dump(include={"features", "roles", "truth", "supplementary", "seed"})


def _seconds(analysis: Analysis) -> float:
    rows, columns = len(analysis[prepared].rows), analysis[table].columns
    reading = min(rows, SAMPLE_ROWS) * 3e-5 * any(column.kind == "text" for column in columns)
    return rows * min(len(columns), 50) * 3e-8 + reading


@stage(_uses, _seconds)
def portraits(analysis: Analysis, _: Progress) -> Portraits:
    data, labels, typical = analysis[prepared], analysis[clustering].labels, analysis[profiles].typical
    labels = np.minimum(labels, len(typical) + 1)  # the clusters too small to be described are one group
    sizes, each = np.bincount(labels), max(SAMPLE_ROWS // max(len(typical), 1), LEAST_SAMPLE)
    each = len(labels) if len(labels) <= SAMPLE_ROWS else each
    groups = (np.flatnonzero(labels == group) for group in range(len(sizes)))
    sample = np.concatenate([rows[sample_rows(len(rows), each, analysis.recipe.seed)] for rows in groups])

    text, prose = wordiest(analysis[table], data)
    by_text = text is not None and is_embedding(data, analysis[table], prose)
    text = text if prose or by_text else None
    traits = [[] for _ in sizes] if by_text else _traits(analysis, labels, sizes, sample)
    if text:
        written = sample[~text.absent()[data.rows[sample]]]
        counts = np.bincount(labels[~text.absent()[data.rows]], minlength=len(sizes))
        for group, words in enumerate(distinctive_words(text.texts(data.rows[written]), labels[written], counts)):
            traits[group] += [Trait(say("segments.trait.words", words=words))] if words else []

    unremarkable = [Trait(say("segments.trait.no_words" if by_text else "segments.trait.none"))]
    described = [
        Portrait(
            number,
            int(sizes[number]),
            sizes[number] / len(labels),
            traits[number] or unremarkable,
            _members(analysis, number, text, with_features=not by_text and data.distance != GIVEN),
        )
        for number in range(1, len(typical) + 1)
    ]
    notes = []
    if len(sample) < len(labels):
        notes.append(say("segments.sampled", rows=len(sample)))
    if len(typical) < len(analysis[clustering].sizes):
        notes.append(say("chart.largest_only", n=len(typical)))
    return Portraits(described, outcomes(analysis, labels, len(sizes)), by_text, notes)


def _traits(analysis: Analysis, labels: Ints, sizes: Ints, sample: Ints) -> list[list[Trait]]:
    """By group, the strongest first."""
    data, described = analysis[prepared], analysis[profiles]
    found: list[list[Trait]] = [[] for _ in sizes]
    clusters = range(1, len(described.typical) + 1)
    if data.distance == GIVEN:  # each mean is a distance to one point
        for number in clusters:
            central = described.moments.means[number].argsort(kind="stable")[: min(TRAITS, sizes[number])]
            found[number] = [Trait(say("distance.matrix.around", names=[data.features[j] for j in central]))]
        return found
    scores = described.moments.standard_scores[list(clusters)]
    scores = np.maximum(scores, -scores * (LACKING if data.of_shares else 1))
    shortlist = np.unique(np.argsort(-scores, axis=1, kind="stable")[:, :SHORTLIST]).tolist()
    # A category's many levels must not crowd the other columns out.
    sources = data.transform.sources
    names = sources if len(set(sources)) <= 3 * SHORTLIST else [sources[j] for j in shortlist]
    for of in map(source_variables(analysis), dict.fromkeys(names)):
        for group, trait in traits_in(of, labels, sizes, sample):
            weight = LACKING if trait.low and data.of_shares else 1
            found[group].append(replace(trait, strength=weight * trait.strength))
    return [strongest(traits, TRAITS) for traits in found]


def _members(analysis: Analysis, number: int, text: Column | None, with_features: bool) -> list[Member]:
    read, described = analysis[table], analysis[profiles]
    roles, rows = column_roles(read, analysis.recipe), described.typical[number - 1][:MEMBERS]
    columns = [column for column in read.columns if roles[column.name] != "label" and column is not text]
    if not with_features:  # nor a cell that holds them all, nor those that were left out for never varying
        columns = [column for column in columns if roles[column.name] != "feature" and column.kind != "text"]
        columns = [column for column in columns if column.numbers is None or varies(column.numbers)]
    elif len(columns) > MEMBER_COLUMNS:  # the first ones may say nothing of this cluster
        sources, scores = analysis[prepared].transform.sources, np.abs(described.moments.standard_scores[number])
        telling = dict.fromkeys(sources[j] for j in np.argsort(-scores, kind="stable")[:MEMBER_COLUMNS])
        groups = [one for one in columns if roles[one.name] == "group"][: MEMBER_COLUMNS // 4]
        columns = list(dict.fromkeys([*groups, *(read.by_name[name] for name in telling), *columns]))
    cells = [(column.title, (column.original or column).brief_texts(rows)) for column in columns[:MEMBER_COLUMNS]]
    texts = text.texts(rows) if text else [""] * len(rows)
    return [
        Member(name, texts[i], [(column, values[i]) for column, values in cells])
        for i, name in enumerate(telling_names(analysis[table], analysis.recipe, rows))
    ]
