"""From the chosen columns and rows to the matrix that the methods see."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import compress

import numpy as np

from ..base import Fix, Floats, Ints, Mask, Message, Notice, UserError, say
from ..base.arrays import BLOCK_CELLS
from ..kernels.threads import in_parallel
from ..table import Column, Table
from .gaps import fit_gap_model
from .prepared import Transform
from .scaling import LARGEST_TO_SQUARE, WHOLE, Scales, fill_with_medians, scale_block
from .totals import RowTotals, even_block

SMALL_BESIDE_ONE, SMALL_WITHOUT_ZEROS, LARGE_BESIDE_ONE = 0.5, 2, 100
STRAY_ZEROS = 0.02  # as a share of the other values
MOST_UNITS = 60  # more columns than this, logged all together, are genes or taxa in one unit
MAX_LEVELS = 100
MAX_CODED_CELLS = 200_000_000


class UnusableColumns(UserError):
    """Leaving these columns out would mend it."""

    def __init__(self, message: Message, names: list[str]) -> None:
        super().__init__(message, "features")
        self.names = names


@dataclass(frozen=True, eq=False)
class Matrix:
    values: Floats
    features: tuple[str, ...]
    transform: Transform
    notices: tuple[Notice, ...]


def build_matrix(
    columns: Sequence[Column],
    rows: Ints,
    scaling: str,
    log: Collection[str],
    impute: bool,
    row_totals: RowTotals | None = None,
    summed: Sequence[Column] = (),  # for `row_totals`, where those are more than `columns`
    fit_offsets: bool = False,
    estimate: bool = False,  # gaps from the rest of their row, where that helps
) -> Matrix:
    """Number columns come first, then an indicator for each level of the others, each group in the order given."""
    numbers = {column.name: column.numbers for column in columns if column.numbers is not None}
    categories = [column for column in columns if column.numbers is None]
    level_counts = _count_levels(categories, rows)
    wanted = {name: values for name, values in numbers.items() if name in log}
    one_unit = row_totals is not None or (len(wanted) == len(numbers) and len(summed or columns) > MOST_UNITS)
    logs, log_offset, own_offsets, notices = _plan_logs(wanted, rows, fit_offsets, one_unit)
    with np.errstate(all="ignore"):  # of rows that are not analysed
        numbers |= {name: logarithm(numbers[name], offset) for name, offset in own_offsets.items()}

    names = list(numbers)
    indicators = [
        (column.name, column.levels[0][code])
        for column, counts in zip(categories, level_counts, strict=True)
        for code in np.flatnonzero(counts)
    ]
    sources = names + [name for name, _ in indicators]
    levels = [None] * len(names) + [level for _, level in indicators]
    logged = np.array([name in logs for name in sources] if logs else np.zeros(len(sources)), bool)

    transposed = np.empty((len(sources), len(rows)))
    sizes = _row_sizes(row_totals, summed or columns, rows)
    to_log = logged & [name not in own_offsets for name in sources] if own_offsets else logged
    write = partial(_write_numbers, transposed, list(numbers.values()), rows, sizes, to_log, log_offset)
    gap_model = None
    if estimate and names:
        write(WHOLE, False)
        block, width = transposed[: len(names)], max(1, BLOCK_CELLS // len(rows))
        if gap_model := fit_gap_model(block, names):
            gap_model.fill(block, names, np.isnan(block))
        parts = [scale_block(block[at : at + width], scaling, impute) for at in range(0, len(names), width)]
    else:
        parts = write(scaling, impute)
    start = len(names)
    for column, counts in zip(categories, level_counts, strict=True):
        stop = start + int(np.count_nonzero(counts))
        parts.append(_write_indicators(transposed[start:stop], column.levels[1][rows], counts))
        start = stop
    if all(part.constant.all() for part in parts):
        raise UserError(say("scaling.all_constant"), "features")
    scales = Scales(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Scales)))
    _refuse_extremes(scales, sources)

    kept = ~scales.constant
    listed = kept.tolist()  # which is far quicker to go through
    if (categories or not kept.all()) and len(varying := set(compress(sources, listed))) < len(columns):
        constant = [column.name for column in columns if column.name not in varying]
        notices.append(Notice(say("scaling.constant", names=constant), "features"))
    if narrow := _named(sources, scales.narrow):
        notices.append(Notice(say("scaling.narrow", names=narrow), "scaling"))
    transform = Transform(
        sources=tuple(compress(sources, listed)),
        levels=tuple(compress(levels, listed)),
        logged=logged[kept],
        log_offset=log_offset,
        fill=scales.fill[kept] if impute else None,
        centre=scales.centre[kept],
        scale=scales.scale[kept],
        row_totals=row_totals,
        own_offsets=own_offsets,
        gap_model=gap_model,
    )
    features = tuple(compress(names + [f"{name}={level}" for name, level in indicators], listed))
    return Matrix(_close_up(transposed, kept).T, features, transform, tuple(notices))


def apply_transform(transform: Transform, columns: Sequence[Column], rows: Ints) -> Floats:
    """Prepare new rows as the fitted ones were. A cell is NaN or infinite where it has no prepared value."""
    if by_row := transform.by_row:
        return by_row.finish(apply_transform(by_row.columns, columns, rows))
    sources = Table(tuple(columns), row_count=0).require(transform.sources, "features")
    sizes = _row_sizes(transform.row_totals, columns, rows)
    transposed = np.empty((len(sources), len(rows)))
    gaps = np.empty(transposed.shape, bool)
    for index, (values, column, level) in enumerate(zip(transposed, sources, transform.levels, strict=True)):
        if level is not None:
            known, codes = column.levels
            values[:] = codes[rows] == known.index(level) if level in known else 0
        elif column.numbers is not None:
            values[:] = column.numbers[rows]
        else:
            _refuse_text(column, rows)
        with np.errstate(all="ignore"):
            if sizes is not None and level is None:
                values /= sizes
            if transform.logged[index]:
                values[:] = logarithm(values, transform.offset_of(column.name))
        gaps[index] = column.absent()[rows]
        values[gaps[index]] = np.nan if transform.fill is None else transform.fill[index]
    with np.errstate(all="ignore"):
        if transform.gap_model:
            transform.gap_model.fill(transposed, transform.sources, gaps)
        transposed -= transform.centre[:, None]
        transposed /= transform.scale[:, None]
    return transposed.T


def with_filling(transform: Transform, columns: Sequence[Column], rows: Ints, estimate: bool) -> Transform:
    """A transform that was fitted on these complete rows, made to fill gaps as `build_matrix` would have."""
    if by_row := transform.by_row:
        inner = with_filling(by_row.columns, columns, rows, estimate)
        assert inner.fill is not None
        filling = replace(by_row, columns=inner)
        return replace(transform, fill=inner.fill[by_row.kept], gap_model=inner.gap_model, by_row=filling)
    unscaled = replace(transform, centre=np.zeros_like(transform.centre), scale=np.ones_like(transform.scale))
    known = apply_transform(unscaled, columns, rows).T
    names = transform.sources[: transform.levels.count(None)]
    fill = np.zeros(len(known))
    fill[: len(names)] = fill_with_medians(known[: len(names)])
    for name in transform.categories:
        levels = np.flatnonzero([source == name for source in transform.sources])
        fill[levels[transform.centre[levels].argmax()]] = 1  # an indicator's centre is its level's share
    return replace(transform, fill=fill, gap_model=fit_gap_model(known[: len(names)], names) if estimate else None)


def _refuse_text(column: Column, rows: Ints) -> None:
    if column.numbers is None and not column.absent()[rows].all():
        raise UserError(say("scaling.not_numbers", name=column.name), "features")


def _row_sizes(row_totals: RowTotals | None, columns: Sequence[Column], rows: Ints) -> Floats | None:
    if row_totals is None:
        return None
    summed = Table(tuple(columns), row_count=0).require(row_totals.names, "features")
    for column in summed:
        _refuse_text(column, rows)
    sizes = row_totals.sizes(summed, rows)
    return np.where(np.isfinite(sizes) & (sizes > 0), sizes, np.nan)


def logarithm(values: Floats, offset: float) -> Floats:
    """With an offset, zero stays zero, as the methods for amounts need."""
    return np.log1p(values if offset == 1 else values / offset) if offset else np.log(values)


def fitting_offset(values: Floats) -> float:
    """1, unless ln(1 + x) would be nearly x, or would put a few zeros far below all the amounts."""
    positive = values[values > 0]
    stray_zeros = 0 < np.count_nonzero(values == 0) < STRAY_ZEROS * len(positive)
    if stray_zeros and (low := np.quantile(positive, STRAY_ZEROS)) >= LARGE_BESIDE_ONE:
        return _about_half(low)
    small = SMALL_BESIDE_ONE if (values == 0).any() else SMALL_WITHOUT_ZEROS
    if not len(positive) or np.median(positive) >= small:
        return 1.0
    return _about_half(positive.min())


def shared_offset(columns: Iterable[Floats]) -> float:
    """For columns in one unit: 1, as is usual for counts and genes, unless all are shares, which never exceed it."""
    least = 2.0
    for values in columns:
        if (values > 1).any():
            return 1.0
        least = values[values > 0].min(initial=least)
    return _about_half(least)


def _about_half(least: float) -> float:
    return max(float(f"{least / 2:.1g}"), 1 / LARGEST_TO_SQUARE)


def _plan_logs(
    wanted: dict[str, Floats], rows: Ints, fit_offsets: bool, one_unit: bool
) -> tuple[set[str], float, dict[str, float], list[Notice]]:
    """The columns that can be logged, the offset they share, those with their own, and what to say about it."""
    lows = {name: np.fmin.reduce(wanted[name][rows]) for name in wanted}
    negative = [name for name, low in lows.items() if low < 0]
    logged = [name for name, low in lows.items() if low >= 0]
    has_zero = any(low == 0 for low in lows.values())
    notices = []
    shared, own = float(has_zero), {}
    if has_zero and fit_offsets and one_unit:
        shared = shared_offset(wanted[name][rows] for name in logged)
    elif has_zero and fit_offsets:
        own = {name: offset for name in logged if (offset := fitting_offset(wanted[name][rows])) != 1}
    little = list(own) if shared in (0, 1) else logged
    if usual := [name for name in logged if name not in own and shared in (0, 1)]:
        done = say("scaling.logged_plus_one", names=usual) if has_zero else say("scaling.logged", names=usual)
        notices.append(Notice(done, "log"))
    if little:
        notices.append(Notice(say("scaling.logged_plus_little", names=little), "log"))
    if negative:
        notices.append(Notice(say("scaling.not_logged", names=negative), "log", warning=True))
    return set(logged), shared, own, notices


def _write_numbers(
    transposed: Floats,
    numbers: list[Floats],
    rows: Ints,
    sizes: Floats | None,
    logged: Mask,
    log_offset: float,
    scaling: str,
    impute: bool,
) -> list[Scales]:
    width = max(1, BLOCK_CELLS // len(rows))
    every_row = bool(numbers) and len(rows) == len(numbers[0]) and bool((rows[1:] > rows[:-1]).all())

    def blocks(first: int, last: int) -> Iterator[Scales]:
        for start in range(first, last, width):
            stop = min(start + width, last)
            block = transposed[start:stop]
            chosen = numbers[start:stop] if every_row else [column[rows] for column in numbers[start:stop]]
            np.concatenate(chosen, out=block.reshape(-1))
            if sizes is not None:
                even_block(block, sizes)
            to_log = logged[start:stop]
            block[to_log] = logarithm(block[to_log], log_offset)
            yield scale_block(block, scaling, impute)

    shares = in_parallel(lambda first, last: list(blocks(first, last)), len(numbers), at_least=width)
    return [scales for share in shares for scales in share]


def _count_levels(categories: list[Column], rows: Ints) -> list[Ints]:
    """Rows in each level of each category, with gaps counted in the commonest."""
    level_counts: list[Ints] = []
    for column in categories:
        counts = np.bincount(column.levels[1][rows] + 1)[1:]
        if (found := np.count_nonzero(counts)) > MAX_LEVELS:
            message = say("scaling.too_many_levels", name=column.name, levels=found, limit=MAX_LEVELS)
            raise UnusableColumns(message, [column.name])
        if found:
            counts[counts.argmax()] += len(rows) - counts.sum()
        level_counts.append(counts)
    widths = [np.count_nonzero(counts) for counts in level_counts]
    if sum(widths) * len(rows) > MAX_CODED_CELLS:
        widest = categories[int(np.argmax(widths))].name
        message = say("scaling.too_many_cells", levels=sum(widths), rows=len(rows))
        raise UnusableColumns(message, [widest])
    return level_counts


def _write_indicators(block: Floats, codes: Ints, counts: Ints) -> Scales:
    """FAMD's coding: a level with a share p of the rows gets variance 1 - p, so k levels weigh as k - 1 numbers."""
    present = np.flatnonzero(counts)
    commonest = counts.argmax() if len(present) else -1
    centre, scale = counts[present] / len(codes), np.sqrt(counts[present] / (len(codes) - 1))
    np.equal(np.where(codes < 0, commonest, codes), present[:, None], out=block)
    block -= centre[:, None]
    block /= scale[:, None]
    never = np.zeros(len(present), bool)
    return Scales((present == commonest).astype(float), centre, scale, 1 / scale, centre == 1, never, never)


def _named(sources: list[str], marked: Mask) -> list[str]:
    return [sources[at] for at in np.flatnonzero(marked)]


def _refuse_extremes(scales: Scales, sources: list[str]) -> None:
    if extreme := _named(sources, scales.extreme):
        raise UnusableColumns(say("scaling.extreme", names=extreme), extreme)
    if unwieldy := _named(sources, (scales.span > LARGEST_TO_SQUARE) | (scales.span < 1 / LARGEST_TO_SQUARE)):
        standardise = Fix(say("scaling.standardise"), {"scaling": "standard"})
        raise UserError(say("scaling.needs_standardising", names=unwieldy), "scaling", [standardise])


def _close_up(transposed: Floats, kept: Mask) -> Floats:
    """The kept rows, moved up in place because a copy would double the memory."""
    positions = np.flatnonzero(kept)
    for target in np.flatnonzero(positions != np.arange(len(positions))):
        transposed[target] = transposed[positions[target]]
    return transposed[: len(positions)]
