"""Named cells to a table with kinds, roles and totals, whatever they came from."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base import Fix, Ints, Notice, say
from ...base.reading_options import Mark, Reading
from ...table import Column, Table
from ..cells.numbers import Evidence, decimal_mark
from ..cells.raw import Cells
from ..cells.spelling import MARKS, spelling
from .background import WIDE
from .kinds import Draft, Typed, bare_column
from .measured import with_measurements
from .ordered import labelled, with_codings
from .remarks import decisions, doubts, mixed_currencies
from .roles import assign_roles, other_than_measurements
from .spellings import respellings, with_one_spelling
from .totals import CHECKED_COLUMNS, summary_rows, total_rows
from .unreadable import unreadable_cells, with_words_for_zero


@dataclass(frozen=True)
class Origin:
    """What is known of the cells from the file they were in."""

    positions: Sequence[int] | None = None
    row_numbers: Ints | None = None
    evidence: Sequence[Evidence] = ()
    misfits: Sequence[int] = ()
    abridged: Collection[int] | None = None  # as in `Body`


UNKNOWN = Origin()


def assemble(names: Sequence[str], columns: Iterable[Cells], reading: Reading, origin: Origin = UNKNOWN) -> Table:
    unique = _unique_names(names, origin.positions or range(len(names)))
    drafted, bare = _parted(unique, columns, reading, origin)
    count = len(drafted[0])
    drafts = labelled([unique[at] for at in drafted], list(drafted.values()), reading)
    if reading.todays_rules:
        drafts = with_measurements(with_codings(drafts, reading), reading)
    mark, sure = decimal_mark([*origin.evidence, *(draft.evidence for draft in drafts)], reading.separator)
    mark = reading.decimal or mark
    notices = [] if sure or reading.decimal else [_doubt(drafts, mark)]
    notices += doubts(drafts, reading) if reading.todays_rules else ()
    # Each draft is let go as it is finished, and its texts with it.
    typed = [_without(drafts.pop().finish(mark, origin.abridged is None), origin.misfits) for _ in drafted][::-1]
    if reading.todays_rules:
        typed = [with_one_spelling(with_words_for_zero(one, reading), reading) for one in typed]
        notices += respellings(typed, reading)
    totals = total_rows(typed, count, reading.todays_rules)
    if reading.todays_rules:
        totals = np.union1d(totals, summary_rows(typed, count))
        notices += mixed_currencies(typed)
    notices += decisions([one.column for one in typed], reading)
    notices += unreadable_cells(typed, totals, origin.row_numbers, reading)
    row_names = unique[0] if not names[0] and any(names) else None
    used = reading.model_copy(update={"decimal": mark})
    judged = dict(zip(drafted, typed, strict=True))
    judged |= {at: Typed(bare.pop(at)) for at in other_than_measurements(bare, totals)}
    places = sorted(judged)
    with_roles = assign_roles([judged[at] for at in places], totals, row_names, reading.todays_rules, bare.values())
    finished = bare | dict(zip(places, with_roles, strict=True))
    return Table(tuple(map(finished.__getitem__, range(len(unique)))), count, totals, used, notices=tuple(notices))


def _parted(
    names: Sequence[str], columns: Iterable[Cells], reading: Reading, origin: Origin
) -> tuple[dict[int, Cells], dict[int, Column]]:
    """By position, those that need a draft, and the bare numbers of a wide table. Totals are sought in the former."""
    if len(names) <= WIDE or reading.missing_codes or origin.misfits:
        return dict(enumerate(columns)), {}
    asked = {*reading.codings, *reading.column_missing_codes}
    drafted, bare, checked = {}, {}, 0
    for at, (name, cells) in enumerate(zip(names, columns, strict=True)):
        if cells.is_bare and name not in asked and (checked := checked + 1) > CHECKED_COLUMNS:
            bare[at] = bare_column(name, cells)
        else:
            drafted[at] = cells
    return drafted, bare


def _without(typed: Typed, misfits: Sequence[int]) -> Typed:
    """A number that may belong to the next column is no value for this one."""
    column = typed.column
    if not misfits or column.numbers is None:
        return typed
    missing = np.zeros(len(column.numbers), bool) if column.missing is None else column.missing.copy()
    missing[list(misfits)] = True
    cells = Cells(column.numbers, column.cells).written()
    column = replace(column, numbers=np.where(missing, np.nan, column.numbers), cells=cells, missing=missing)
    return replace(typed, column=column, unreadable=np.setdiff1d(typed.unreadable, misfits))


def _doubt(drafts: list[Draft], chosen: Mark) -> Notice:
    name, shapes = next((draft.name, draft.shapes) for draft in drafts if draft.evidence.doubtful)
    assert shapes is not None
    text = shapes.texts[int(shapes.where([bool(one and one.ambiguous) for one in shapes.spellings]).argmax())].as_py()
    found = spelling(text)
    assert found is not None
    values = {mark: f"{found.value(mark):.15g}" for mark in MARKS}
    fixes = [Fix(say("reading.fix.read_as", value=values[mark]), {"reading.decimal": mark}) for mark in MARKS]
    message = say("reading.ambiguous_number", text=text.strip(), name=name, value=values[chosen])
    return Notice(message, "reading.decimal", fixes, warning=True)


def unnamed(position: int) -> str:
    return f"Column {position + 1}"


def _unique_names(names: Sequence[str], positions: Sequence[int]) -> list[str]:
    """A column without a name is called after its position, and a repeated name is numbered."""
    wanted = [name or unnamed(position) for name, position in zip(names, positions, strict=True)]
    if len(taken := set(wanted)) == len(wanted):
        return wanted
    counts: dict[str, int] = {}
    result = []
    for name in wanted:
        counts[name] = counts.get(name, 0) + 1
        if counts[name] > 1:
            while f"{name} ({counts[name]})" in taken:
                counts[name] += 1
            name = f"{name} ({counts[name]})"
            taken.add(name)
        result.append(name)
    return result
