"""A category's value that was now and then typed in another case."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...base import Fix, Notice, arrow, say
from ...base.reading_options import Reading
from .kinds import Typed

MOST_LEVELS, SHORTEST = 200, 3  # Aa and AA are genotypes


def with_one_spelling(typed: Typed, reading: Reading) -> Typed:
    column = typed.column
    if column.kind != "category" or column.name in reading.as_written or len(column.levels[0]) > MOST_LEVELS:
        return typed
    levels, codes = column.levels
    if len({level.casefold() for level in levels}) == len(levels):
        return typed
    counts, usual, meant = np.bincount(codes + 1)[1:], dict[str, int](), np.arange(len(levels))
    for at in np.argsort(-counts, kind="stable").tolist():
        if len(levels[at]) >= SHORTEST and _is_a_usual_case(levels[at]):
            meant[at] = usual.setdefault(levels[at].casefold(), at)
    if not (slips := np.flatnonzero(meant != np.arange(len(levels))).tolist()):
        return typed
    cells = arrow.take(arrow.strings([levels[at] for at in meant]), codes.clip(0), codes >= 0)
    given = arrow.joined(column.cells) if column.given is None else column.given
    respelled = tuple((levels[at], levels[meant[at]]) for at in slips)
    return replace(typed, column=replace(column, cells=cells, given=given), respelled=respelled)


def _is_a_usual_case(text: str) -> bool:
    """Unlike AaBb, whose capitals mean something."""
    return all(word in (word.lower(), word.upper(), word.capitalize()) for word in text.split())


def respellings(columns: Sequence[Typed], reading: Reading) -> Iterator[Notice]:
    if found := [one for one in columns if one.respelled]:
        names = [one.column.name for one in found]
        fix = Fix(say("reading.fix.as_written"), {"reading.as_written": [*reading.as_written, *names]})
        typed, meant = found[0].respelled[0]
        yield Notice(say("reading.respelled", names=names, typed=typed, meant=meant), "reading.as_written", [fix])
