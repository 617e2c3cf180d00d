"""What sets some rows apart from the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Floats, Ints, Mask, UserError, sample_rows, say
from ..table import Column, Role
from .moments import group_moments
from .supplementary import is_categorical

SHOWN = 6
ROUNDING = 1e-13
BINS = 16
HISTOGRAM_ROWS = 20_000
MOST_LEVELS = 100
NUMBERINGS = [say(f"reading.reason.{why}") for why in ("counter", "identifier", "row_names")]


@dataclass(frozen=True, eq=False)
class Difference:
    """For a number: means, and Cohen's d. For a category: shares of `level`, and Cohen's h."""

    column: str
    level: str | None
    inside: float
    outside: float
    effect: float
    strength: float  # the correlation of the column with being selected, by which both kinds are ranked together
    histograms: tuple[Floats, Floats] | None = None  # shares by bin, inside and outside


def telling_columns(columns: Sequence[Column], roles: Mapping[str, Role]) -> list[Column]:
    """Ignored ones too, since a batch or a date may explain a group; but no numbering of the rows, and no repeat."""
    return [
        column
        for column in columns
        if roles[column.name] in ("feature", "group")
        or (
            roles[column.name] == "ignored"
            and column.reason not in NUMBERINGS
            and not (column.restates or (column.role == "label" and column.numbers is not None))
        )
    ]


def contrast(
    columns: Sequence[Column], rows: Ints, inside: Mask, roles: Mapping[str, Role] | None = None
) -> list[Difference]:
    """The columns that differ most between the `rows` that are `inside` and the other `rows`, strongest first."""
    if not inside.any():
        raise UserError(say("explain.empty_selection"))
    if inside.all():
        raise UserError(say("explain.nothing_to_compare"))
    levelled = {one.name for one in columns if is_categorical(one, (roles or {}).get(one.name, one.role))}
    found = _number_differences([column for column in columns if column.name not in levelled], rows, inside)
    for column in columns:
        if (
            column.name in levelled
            and column.kind in ("category", "number")
            and 1 < len(column.levels[0]) <= MOST_LEVELS
        ):
            found += _level_difference(column, rows, inside)
    return sorted(found, key=lambda difference: -difference.strength)[:SHOWN]


def _number_differences(columns: list[Column], rows: Ints, inside: Mask) -> list[Difference]:
    moments = group_moments(columns, rows, inside.view(np.uint8), 2)
    within, total = moments.squares.sum(axis=0), moments.counts.sum(axis=0)
    gap = (moments.means[1] - moments.means[0]) / moments.units
    gap[np.abs(gap) < ROUNDING] = 0  # two means of a constant differ in their last digits
    with np.errstate(divide="ignore", invalid="ignore"):
        effects = gap / np.sqrt(within / np.maximum(total - 2, 1))
        between = gap**2 * moments.counts.prod(axis=0) / total
        strengths = np.nan_to_num(np.sqrt(between / (between + within)))
    sides = [side[sample_rows(len(side), HISTOGRAM_ROWS, 0)] for side in (rows[inside], rows[~inside])]
    return [
        Difference(
            columns[j].name,
            None,
            moments.means[1, j],
            moments.means[0, j],
            effects[j],
            strengths[j],
            _histograms(columns[j], sides),
        )
        for j in np.argsort(-strengths, kind="stable")[:SHOWN]
        if strengths[j] > 0
    ]


def _histograms(column: Column, sides: list[Ints]) -> tuple[Floats, Floats] | None:
    assert column.numbers is not None
    inside, outside = (values[np.isfinite(values)] for values in (column.numbers[side] for side in sides))
    if not len(inside) or not len(outside):
        return None
    inside, outside = bin_shares(inside, outside)
    return inside, outside


def bin_shares(*samples: Floats) -> list[Floats]:
    """In common bins. Each holds equally many of a few whole numbers, lest the bins make gaps and spikes."""
    every = np.concatenate(samples)
    low, span = every.min(), np.ptp(every)
    width, count = span / BINS or 1.0, BINS
    if span < BINS**2 and np.array_equal(every, every.round()):
        width = span // BINS + 1
        count = int(span // width) + 1 if span else BINS
    places = (np.minimum(((one - low) / width).astype(int), count - 1) for one in samples)
    return [np.bincount(one, minlength=count) / len(one) for one in places]


def _level_difference(column: Column, rows: Ints, inside: Mask) -> list[Difference]:
    levels, codes = column.levels
    counts = np.bincount((codes[rows] + 1) * 2 + inside, minlength=2 * len(levels) + 2).reshape(-1, 2)[1:]
    sizes = counts.sum(axis=0)
    if not sizes.all():
        return []
    shares, overall = counts / sizes, counts.sum(axis=1) / sizes.sum()
    spread = np.sqrt(overall * (1 - overall))
    phi = (shares[:, 1] - shares[:, 0]) * np.sqrt(sizes.prod()) / sizes.sum() / np.where(spread > 0, spread, 1)
    level = int(phi.argmax())
    outside_share, inside_share = shares[level]
    effect = 2 * (np.arcsin(np.sqrt(inside_share)) - np.arcsin(np.sqrt(outside_share)))
    return [Difference(column.name, levels[level], inside_share, outside_share, effect, phi[level])] * int(effect > 0)
