"""Whether a blank cell means zero, as it does in lists of species."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base import Fix, Floats, Mask, Notice, sample_rows, say
from ...table import Column, Table
from ..cells.raw import Cells

SCANNED_COLUMNS, SCANNED_ROWS = 300, 2_000
MANY_BLANKS = 0.15  # the share of blank cells from which they may be zeros
STRAY_BLANKS, MANY_COLUMNS = 0.05, 8
HIGHEST_CODE = 7  # of a questionnaire's answers, whose blanks are skipped questions
SCALE_TOPS = (9, 10, 20, 100)  # of longer scales
FAR_FROM_ZERO = 10


def blank_cells(column: Column) -> Mask:
    given = column.original or column
    return Cells(given.numbers, given.cells).empty()


def is_amount(column: Column) -> bool:
    """A feature; or a rare species, which is constant until its blanks are zeros."""
    rare = column.constant and bool(column.absent().any())
    return column.numbers is not None and (column.role == "feature" or rare)


def with_blanks_decided(table: Table) -> Table:
    """Among counts they are zeros. Among other amounts that come near zero and never are zero, the user is asked."""
    amounts = [one for one in table.columns if one.name not in table.reading.blanks and is_amount(one)]
    plain = [column for column in amounts if not column.coding]
    question = None
    if (sample := _gappy_amounts(plain)) is not None:
        is_matrix = abs(len(plain) - table.row_count) <= 1 and not np.isfinite(np.diagonal(sample)).any()
        if (
            table.reading.todays_rules
            and len(plain) == len(amounts)
            and not is_matrix
            and _are_counts(sample, len(plain))
        ):
            blanks = table.reading.blanks | {column.name: "zero" for column in plain if not _keeps_from_zero(column)}
            table = replace(table, reading=table.reading.model_copy(update={"blanks": blanks}))
        elif _come_near_zero(sample):
            # A stray blank is a missing value, unless blanks are the rule, as in a list of species.
            shares = {one.name: blank_cells(one).mean() for one in plain if one.absent().any()}
            usual = sum(share > MANY_BLANKS for share in shares.values()) >= max(0.6 * len(plain), MANY_COLUMNS)
            question = [name for name, share in shares.items() if share > (0 if usual else STRAY_BLANKS)]
            question = [name for name in question if usual or _may_be_zero(table.by_name[name])]
    return replace(table, notices=(*table.notices, *_notices(table, question)))


def _gappy_amounts(columns: list[Column]) -> Floats | None:
    """A sample by column and row of those with gaps, if these are many, mostly blank, and all else is above zero."""
    scanned = [columns[at] for at in sample_rows(len(columns), SCANNED_COLUMNS, seed=0)]
    sample = [column.numbers[:SCANNED_ROWS] for column in scanned if column.numbers is not None]
    gaps = [np.isnan(numbers) for numbers in sample]
    gappy = [numbers for numbers, its in zip(sample, gaps, strict=True) if its.any() and not its.all()]
    if len(gappy) < 3:
        return None
    cells = np.array(gappy)[:, ~np.all(gaps, axis=0)]
    if np.isnan(cells).mean() <= MANY_BLANKS or np.nanmin(cells) <= 0:
        return None
    blanks = sum(np.count_nonzero(blank_cells(column)[:SCANNED_ROWS]) for column in scanned)
    return cells if blanks > np.count_nonzero(gaps) / 2 else None


def _are_counts(sample: Floats, columns: int) -> bool:
    """Whole numbers, often 1, with blanks in most columns: ticks, or higher than codes and neither steps nor places."""
    known, highs = sample[~np.isnan(sample)], np.nanmax(sample, axis=1)
    if (
        len(sample) < 0.6 * min(columns, SCANNED_COLUMNS)
        or (known != known.round()).any()
        or np.mean(known == 1) < 0.05
    ):
        return False
    on_a_scale = highs.max() in SCALE_TOPS and np.mean(highs >= 0.9 * highs.max()) > 0.5
    # Counts thin out towards their highest, which ratings, marks and choices in order share among many rows.
    filled, at_the_top = np.sum(~np.isnan(sample), axis=1), np.sum(sample == highs[:, None], axis=1)
    capped = (highs > 1) & (at_the_top >= np.maximum(3, filled / (2 * highs)))
    places = (highs > 3) & (highs == filled) & (np.nansum(sample, axis=1) == highs * (highs + 1) / 2)
    open_ended = np.mean(highs > HIGHEST_CODE) >= 0.2 and not on_a_scale and np.mean(capped | places) < 0.5
    return bool(highs.max() == 1 or open_ended)


def _keeps_from_zero(column: Column) -> bool:
    """A few blanks, and no small number: a plot's altitude beside its species."""
    assert column.numbers is not None
    return 0 < column.absent().mean() <= MANY_BLANKS and bool(np.nanmin(column.numbers) >= FAR_FROM_ZERO)


def _may_be_zero(column: Column) -> bool:
    """Unlike a temperature or a pulse."""
    assert column.numbers is not None
    return not np.nanmin(column.numbers) > max(3, 0.4 * np.nanmedian(column.numbers))


def _come_near_zero(sample: Floats) -> bool:
    highs = np.nanmax(sample, axis=1)
    ratings = highs.max() <= HIGHEST_CODE and np.mean(highs == highs.max()) > 0.8
    return bool(not ratings and (np.nanmin(sample, axis=1) < np.nanmedian(sample, axis=1) / 2).any())


def _notices(table: Table, in_doubt: list[str] | None) -> Iterator[Notice]:
    def meaning(word: str, names: list[str]) -> Fix:
        edits = {"reading.blanks": table.reading.blanks | dict.fromkeys(names, word)}
        return Fix(say(f"reading.fix.blank_{word}"), edits)

    if zeros := [name for name, word in table.reading.blanks.items() if word == "zero" and name in table.by_name]:
        yield Notice(
            say("reading.blanks_are_zero", names=zeros), "reading.blanks", [meaning("unknown", zeros)], assumed=True
        )
    if in_doubt:
        fixes = [meaning("zero", in_doubt), meaning("unknown", in_doubt)]
        yield Notice(say("reading.blanks", names=in_doubt), "reading.blanks", fixes, warning=True)
