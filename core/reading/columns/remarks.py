"""Telling the user how cells became numbers, and where they did not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...base import Fix, Message, Notice, say
from ...base.reading_options import Reading
from ...table import Column
from ..cells.answers import answer
from ..cells.raw import cell_text
from ..cells.spelling import sort_of
from .kinds import Draft, Typed
from .ordered import Coding

SHOWN_CODINGS = 2


def coding_words(coding: Coding) -> list[Message]:
    def words(text: str, value: float | None) -> Message:
        if value is None:
            return say("reading.no_answer", text=text)
        numbered = text.startswith(n := cell_text(value)) and answer(text).number == value
        return say("common.as_it_is", text=text) if numbered else say("reading.answer", text=text, n=n)

    return [words(text, value) for text, value in coding.items()]


def by_coding(columns: Sequence[Column]) -> list[tuple[list[str], Coding]]:
    """The names of the columns that are coded alike, and their coding. One may lack an answer that another has."""
    groups: list[tuple[list[str], Coding]] = []
    codings = {column.name: column.coding for column in columns if column.coding}
    distinct = {tuple(coding.items()): coding for coding in codings.values()}.values()
    for name, own in codings.items():
        fullest = max((other for other in distinct if own.items() <= other.items()), key=len)
        if names := next((names for names, coding in groups if coding == fullest), None):
            names.append(name)
        else:
            groups.append(([name], fullest))
    return groups


def by_convention(columns: Sequence[Column]) -> list[tuple[list[str], Message]]:
    groups: dict[str, tuple[list[str], Message]] = {}
    for column in columns:
        for convention in column.conventions:
            groups.setdefault(str(convention), ([], convention))[0].append(column.name)
    return list(groups.values())


def decisions(columns: Sequence[Column], reading: Reading) -> Iterator[Notice]:
    def undo(label: str, names: Sequence[str]) -> list[Fix]:
        edits = {
            "reading.as_written": [*reading.as_written, *names],
            "reading.as_numbers": [name for name in reading.as_numbers if name not in names] or None,
        }
        return [Fix(say(label), edits)]

    groups = by_coding([column for column in columns if column.name not in reading.codings])
    if len(groups) > SHOWN_CODINGS:
        names = [name for some, _ in groups for name in some]
        message = say("reading.coded_variously", n=len(names))
        yield Notice(message, "reading.as_written", undo("reading.fix.keep_categories", names))
    for names, coding in groups if len(groups) <= SHOWN_CODINGS else ():
        steps = coding_words({text: value for text, value in coding.items() if value is not None} or coding)
        message = say("reading.coded", n=len(names), low=steps[0], high=steps[-1])
        if gaps := [text for text, value in coding.items() if value is None and sort_of(text) == "words"]:
            message = say("reading.coded_but", n=len(names), low=steps[0], high=steps[-1], gaps=gaps)
        yield Notice(message, "reading.as_written", undo("reading.fix.keep_categories", names))
    if found := by_convention(columns):
        hows = defaultdict(list)
        for names, how in found:
            hows[tuple(names)].append(how)
        ways = [say("reading.convention_in", names=list(names), how=how) for names, how in hows.items()]
        names = [column.name for column in columns if column.conventions]
        yield Notice(say("reading.conventions", ways=ways), "reading.as_written", undo("reading.fix.as_written", names))


def mixed_currencies(columns: Sequence[Typed]) -> Iterator[Notice]:
    for typed in columns:
        if len(typed.currencies) > 1:
            message = say("reading.currencies", name=typed.column.name, signs=typed.currencies)
            yield Notice(message, "features", warning=True)


def doubts(drafts: Sequence[Draft], reading: Reading) -> Iterator[Notice]:
    if names := [draft.name for draft in drafts if draft.looks_measured and draft.name not in reading.as_numbers]:
        fix = Fix(say("reading.fix.as_numbers"), {"reading.as_numbers": [*reading.as_numbers, *names]})
        yield Notice(say("reading.looks_measured", names=names), "reading.as_numbers", [fix])
    if names := [draft.name for draft in drafts if draft.looks_ordered]:
        yield Notice(say("reading.looks_ordered", names=names), "reading.codings")
    marked = (one for one in drafts if one.is_number and one.shapes and one.name not in reading.as_written)
    if names := [one.name for one in marked if one.shapes and {"ND", "N.D.", "n.d.", "nd"} & set(one.shapes.shapes)]:
        fix = Fix(say("reading.fix.undetected"), {"reading.as_numbers": [*reading.as_numbers, *names]})
        yield Notice(say("reading.perhaps_undetected", names=names), "reading.as_numbers", [fix], warning=True)
