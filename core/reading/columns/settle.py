"""What is decided once the table has its final shape: vectors, missing codes, blanks, derived columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base import Fix, Floats, Notice, arrow, say
from ...base.reading_options import Reading
from ...base.settings import Limits
from ...kernels.columns import by_column
from ...table import Column, Table
from ..cells.raw import cell_text
from ..limits import check_size
from .background import WIDE
from .blanks import blank_cells, is_amount, with_blanks_decided
from .copies import FEW_COLUMNS
from .derived import without_derived
from .measured import below_all
from .triangle import with_lacking_row

NEGATIVE_CODES = (-9, -99, -99.9, -99.99, -200, -999, -999.9, -999.99, -9999, -99999)
MISSING_CODES = frozenset((*NEGATIVE_CODES, 99, 999, 999.9, 9999, 99999, 999999))
# Surveys put "don't know" and "refused" beside the code for no answer.
NEIGHBOURS: dict[float, tuple[int, ...]] = {
    -9: (-8, -7),
    -99: (-98, -88, -77),
    99: (98, 97, 88, 77),
    999: (998, 997, 888, 777),
    9999: (9998, 8888),
}
_CODES = MISSING_CODES.union(*NEIGHBOURS.values())
_VECTOR = r"^\s*[\[({]\s*[-+.\d][-+.\deE]*([\s,;]+[-+.\d][-+.\deE]*)+\s*[\])}]\s*$"
_PRICE = re.compile(r"price|cost|fee|fare|amount|価格|料金|金額|単価|値段", re.IGNORECASE)  # these do end in 99
_SIGNED = re.compile(  # and these do fall below zero
    r"profit|(?<![a-z])(loss|margin|net|balance|change|growth|gain|return|diff)|earnings|利益|損益|収支|残高|増減|差",
    re.IGNORECASE,
)
BEYOND_DOUBT = 5  # how many times the range of the other values a code is away from them
SHORTEST_VECTOR = 3  # a pair is likelier a place or a range


def settled(table: Table, limits: Limits) -> Table:
    table = _without_codes(with_lacking_row(_with_vectors(table, limits)) if table.reading.todays_rules else table)
    table = with_blanks_decided(table)
    # Before any scale is reversed, which must not change a role.
    if table.reading.todays_rules and not _holds_genes(table):
        table = without_derived(table)
    if not (table.reading.blanks or table.reading.reversed):
        return table
    return replace(table, columns=tuple(_as_asked(column, table) for column in table.columns))


def decided_scales(columns: Sequence[Column]) -> Reading:
    return Reading(
        codings={column.name: dict(column.coding) for column in columns if column.coding},
        units={column.name: column.unit for column in columns if column.unit},
    )


def decided_alike(reading: Reading, first: Table) -> Reading:
    """For further rows of the `first` table, which may be too few to show its scales, limits and codes."""
    scales = decided_scales(first.columns)
    return reading.model_copy(
        update={
            "codings": scales.codings,
            "as_numbers": tuple(column.name for column in first.columns if (column.original or column).conventions),
            "units": scales.units,
            "undetected": {column.name: low for column in first.columns if (low := _undetected(column)) is not None},
            "column_missing_codes": reading.column_missing_codes
            | first.reading.column_missing_codes
            | dict(_codes_to_come(first)),
            "keep_codes": tuple(first.by_name),
            "cases": first.reading.cases or False,
            "blanks": dict.fromkeys(first.by_name, "unknown") | first.reading.blanks,
        }
    )


def _codes_to_come(first: Table) -> Iterator[tuple[str, tuple[str, ...]]]:
    """By column, the codes that would lie far from its values: those met in any column, and -99 and below."""
    reading = first.reading
    met = {code for codes in reading.column_missing_codes.values() for code in codes}
    likely = [code for code in sorted(_CODES) if code <= -99 or cell_text(float(code)) in met]
    for column in first.columns if reading.todays_rules and len(first.columns) <= WIDE else ():
        if column.numbers is not None and not column.coding and column.name not in reading.keep_codes:
            values = column.numbers[np.isfinite(column.numbers)]
            far = (code for code in likely if _stands_apart(code, values) and not _may_be_meant(code, column))
            yield column.name, (*reading.column_missing_codes.get(column.name, ()), *map(cell_text, map(float, far)))


def _undetected(column: Column) -> float | None:
    """What "not detected" is in this column, or would be."""
    if column.undetected is not None or column.numbers is None:
        return column.undetected
    return below_all(column.numbers, np.empty(0))


def _as_asked(column: Column, table: Table) -> Column:
    if column.numbers is None:
        return column
    numbers, conventions, coding = column.numbers, column.conventions, column.coding
    if table.reading.blanks.get(column.name) == "zero":
        numbers = np.where(blank_cells(column), 0, numbers)
        conventions += (say("reading.convention.zero"),)
    if ends := table.reading.reversed.get(column.name):
        numbers = sum(ends) - numbers
        conventions += (say("reading.convention.reversed", total=cell_text(sum(ends))),)
    if numbers is column.numbers:
        return column
    changed = replace(column, numbers=numbers, conventions=conventions, original=column.original or column)
    if column.role != "feature" and is_amount(column) and np.nanmin(numbers) < np.nanmax(numbers):
        changed = replace(changed, role="feature", reason=None)
    return changed if coding else replace(changed, cells=None, missing=None)


def _far_codes(numbers: Floats, ends: Sequence[float]) -> list[float]:
    """The usual codes for "missing" that lie far outside the other values."""
    found: list[float] = []
    for end in ends:
        if end in _CODES:
            code = next((code for code, others in NEIGHBOURS.items() if end in others), end)
            family = [one for one in (code, *NEIGHBOURS.get(code, ())) if (numbers == one).any()]
            others = numbers[np.isfinite(numbers) & np.not_equal.outer(family, numbers).all(axis=0)]
            # 98 or 88 without 99 is a code only beside the few steps of a rating.
            if all(_stands_apart(one, others) for one in family) and (code in family or _are_ratings(others)):
                found += map(float, family)
    return found


def _are_ratings(values: Floats) -> bool:
    return bool(np.ptp(values) <= 10 and (values % 1 == 0).all())


def _stands_apart(code: float, others: Floats, ranges_away: int | None = None) -> bool:
    if len(others) < 5:
        return False
    low, high = float(others.min()), float(others.max())
    only_negative = code < -9 and low >= 0 and not ranges_away
    ranges_away = ranges_away or (1 if code < 0 else 2)  # a high value is likelier to be real
    return only_negative or min(abs(code - low), abs(code - high)) > ranges_away * (high - low) > 0


def _may_be_meant(code: float, column: Column) -> bool:
    """A price of 999; or a single loss among profits, no further from them than they are from each other."""
    if code > 0:
        return bool(_PRICE.search(column.name))
    if column.numbers is None or not _SIGNED.search(column.name) or np.count_nonzero(column.numbers == code) > 1:
        return False
    return not _stands_apart(code, column.numbers[np.isfinite(column.numbers) & (column.numbers != code)], 1)


def _certain_codes(suspects: dict[Column, list[float]], table: Table) -> set[float]:
    """A 99 among 5 to 29 may be a value, and so may a single 99 among amounts."""
    counts = Counter[float]()
    for column, codes in suspects.items():
        counts.update({code: int(np.count_nonzero(column.numbers == code)) for code in codes})
    certain = set()
    for column, codes in suspects.items():
        values = _data(column, table)
        others = values[np.isfinite(values) & ~np.isin(values, codes)]
        remote = _stands_apart(codes[0], others, BEYOND_DOUBT)
        if sum(counts[code] for code in codes) > 1:
            if remote or codes[0] < 0 or len(codes) > 1 or _are_ratings(others):
                certain.update(codes)
        elif _is_certain_alone(codes[0], others, remote):
            certain.update(codes)
    return certain


def _is_certain_alone(code: float, others: Floats, remote: bool) -> bool:
    """A true outlier is hardly ever exactly 999."""
    rated = _are_ratings(others) and np.mean(others == 0) < 0.5  # mostly zeros are counts, which have long tails
    rated = rated and (others.min() >= 0 or others.min() == -others.max())  # and lopsided signs are differences
    return bool(rated or (remote and abs(code) > 99) or (code in (-99, -999, -9999) and others.min() >= 0))


def _suspects(table: Table) -> Iterator[tuple[Column, list[float]]]:
    extremes = (np.fmin, np.fmax)
    kept = set(table.reading.keep_codes)
    measured = [
        one
        for one in table.columns
        if one.role == "feature" and not (one.numbers is None or one.coding or one.name in kept)
    ]
    numbers = [_data(column, table) for column in measured]
    ends = by_column(lambda block: np.transpose([end.reduce(block, axis=1) for end in extremes]), numbers)
    ends = ends.reshape(-1, len(extremes))
    wide = len(table.columns) > WIDE
    if _holds_genes(table) or (wide and not table.reading.todays_rules):
        ends[:, 1] = np.nan
    elif wide:
        ends[np.isin(ends[:, 1], _usual_highs(ends[:, 1])), 1] = np.nan
    for at in np.flatnonzero(np.isin(ends, list(_CODES)).any(axis=1)):
        if codes := _far_codes(numbers[at], ends[at].tolist()):
            yield measured[at], codes


def _far_zeros(table: Table) -> Iterator[Column]:
    """As among blood pressures, where 0 stands for a measurement that was not taken."""
    for column in table.columns if table.reading.todays_rules and len(table.columns) <= FEW_COLUMNS else ():
        if column.role == "feature" and column.numbers is not None and column.name not in table.reading.keep_codes:
            start = _data(column, table)[:2_000]
            others = start[(start > 0) & (start < 1e100)]
            if np.fmin.reduce(start) == 0 and len(np.unique(others)) >= 8 and others.min() > 2.5 * others.std():
                yield column


def _data(column: Column, table: Table) -> Floats:
    """Without the totals, which a code has entered and would hide behind."""
    assert column.numbers is not None
    totals = table.total_rows
    return np.delete(column.numbers, totals) if len(totals) and table.reading.todays_rules else column.numbers


def _holds_genes(table: Table) -> bool:
    return table.source is not None and table.source.by_sample


def _usual_highs(highs: Floats) -> list[float]:
    """Among thousands of columns of counts, some have 99 as their largest value by chance, as others have 93 or 104."""
    others = highs[~np.isin(highs, [*_CODES])]
    near = {code: np.count_nonzero((others > code / 2) & (others < 2 * code)) for code in _CODES}
    return [code for code in _CODES if near[code] >= np.count_nonzero(highs == code)]


def _offers(suspects: dict[Column, list[float]], reading: Reading) -> Iterator[Notice]:
    names = defaultdict(list)
    for column, codes in suspects.items():
        for code in codes:
            names[cell_text(code)].append(column.name)
    for text, its_names in names.items():
        fix = Fix(say("reading.fix.missing_code", code=text), reading.adding_codes(its_names, [text]))
        yield Notice(
            say("reading.missing_code", code=text, names=its_names), "reading.missing_codes", [fix], warning=True
        )


def _without_codes(table: Table) -> Table:
    """A code that may be a value is only offered."""
    suspects = dict(_suspects(table))
    judged = {one: codes for one, codes in suspects.items() if not all(_may_be_meant(code, one) for code in codes)}
    certain = _certain_codes(judged, table) if table.reading.todays_rules else set()
    doubtful = {one: codes for one, codes in suspects.items() if one not in judged or certain.isdisjoint(codes)}
    zeros = {one: [0.0] for one in _far_zeros(table) if one not in suspects}
    table = replace(table, notices=(*table.notices, *_offers(doubtful | zeros, table.reading)))
    if not (suspects := {column: codes for column, codes in suspects.items() if column not in doubtful}):
        return table
    reading, found = table.reading, {one.name: tuple(map(cell_text, codes)) for one, codes in suspects.items()}
    known = {name: (*reading.column_missing_codes.get(name, ()), *codes) for name, codes in found.items()}
    undo = Fix(say("reading.fix.keep_codes"), {"reading.keep_codes": [*reading.keep_codes, *found]})
    texts = list(dict.fromkeys(code for codes in found.values() for code in codes))
    return replace(
        table,
        columns=tuple(_blanked(one, suspects[one]) if one in suspects else one for one in table.columns),
        reading=reading.model_copy(update={"column_missing_codes": reading.column_missing_codes | known}),
        notices=(
            *table.notices,
            Notice(say("reading.codes_found", codes=texts, names=list(found)), "reading.keep_codes", [undo]),
        ),
    )


def _blanked(column: Column, codes: list[float]) -> Column:
    assert column.numbers is not None
    coded = np.isin(column.numbers, codes)
    return replace(column, numbers=np.where(coded, np.nan, column.numbers), original=column)


def _with_vectors(table: Table, limits: Limits) -> Table:
    """Each position of a vector becomes a column, after the one that holds them all."""
    for column in table.columns:
        if column.kind != "text" or column.name in table.reading.as_written or (values := _vectors(column)) is None:
            continue
        check_size(table.row_count, len(table.columns) + len(values), limits)
        names = [f"{column.name}[{at}]" for at in range(1, len(values) + 1)]
        if table.by_name.keys() & names:
            continue
        parts = [
            Column(name, "number", numbers, None, role="feature") for name, numbers in zip(names, values, strict=True)
        ]
        whole, at = replace(column, role="ignored", reason=say("reading.reason.vector")), table.columns.index(column)
        undo = Fix(say("reading.fix.as_written"), {"reading.as_written": [*table.reading.as_written, column.name]})
        notice = Notice(say("reading.vector", name=column.name, n=len(parts)), "reading.as_written", [undo])
        source = table.source
        if source and column.name in source.positions:
            source = replace(
                source, positions={**source.positions, **dict.fromkeys(names, source.positions[column.name])}
            )
        columns = (*table.columns[:at], whole, *parts, *table.columns[at + 1 :])
        table = replace(table, columns=columns, source=source, notices=(*table.notices, notice))
    return table


def _vectors(column: Column) -> Floats | None:
    """By position and row; None unless nearly every cell holds a vector, and all are of one length."""
    present = np.flatnonzero(~column.absent())
    if not arrow.matching(arrow.take(column.cells, present[:5]), _VECTOR).any():
        return None
    rows = np.flatnonzero(arrow.matching(arrow.joined(column.cells), _VECTOR))
    texts = pc.utf8_trim(arrow.take(arrow.joined(column.cells), rows), "[](){} \t\r\n")
    lists = pc.ascii_split_whitespace(pc.replace_substring(pc.replace_substring(texts, ",", " "), ";", " "))
    lengths = arrow.view(pc.list_value_length(lists), np.int32)
    if len(rows) < 0.9 * len(present) or lengths.min() != lengths.max() or lengths[0] < SHORTEST_VECTOR:
        return None
    values = np.full((lengths[0], len(column.absent())), np.nan)
    try:
        values[:, rows] = arrow.to_floats(lists.flatten().cast(pa.float64())).reshape(len(rows), -1).T
    except pa.ArrowInvalid:
        return None
    return values
