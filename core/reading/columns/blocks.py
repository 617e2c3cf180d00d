"""Which columns belong to a block of counted words, species or ratings, and which only stand beside it."""

from collections.abc import Mapping
from itertools import compress, groupby, pairwise

import numpy as np

from ...base import Floats, sample_rows
from ...table import AGE
from .background import OUTCOME
from .numbering import are_whole, is_flag, within

FEWEST_WORDS, FEWEST_TO_TELL = 30, 20
OTHER_SIZE = 5  # times the mean of the commonest species
OTHER_UNITS = 100  # no word is this many times as common as the next
FEWEST_ITEMS, MANY_MARKS = 10, 100
FEWEST_IN_A_RUN, MOST_STEPS = 6, 11


def counted_words(columns: Mapping[str, Floats]) -> set[str]:
    """In a table of word counts, "day", "code" and "time" are words like any other.

    What is known about a text stands before or after its words, so only there does a name count.
    """
    if len(columns) < FEWEST_TO_TELL:
        return set()
    # From all over the table, since words are often sorted by how common they are.
    spread = list(columns.values())[:: 1 + len(columns) // 200]
    starts = np.array([numbers[:200] for numbers in spread])
    seldom = np.mean(starts == 0, axis=1) > 0.5
    sparse = seldom.mean() > 0.5 and (_repeat(list(compress(spread, seldom)), 0.25) or _are_a_vocabulary(list(columns)))
    if not sparse and np.mean(list(map(_tail_off, starts))) <= 0.5:
        return set()
    rare = {name for name, numbers in columns.items() if sparse and np.count_nonzero(numbers == 0) > len(numbers) / 2}
    counts = rare | {name for name in columns.keys() - rare if _tail_off(columns[name])}
    plain = [at for at, name in enumerate(columns) if name in counts and not OUTCOME.fullmatch(name)] or [0]
    amid = set(list(columns)[plain[0] : plain[-1] + 1])
    if not sparse:
        return amid & counts
    common = {name for name in amid - rare if within(columns[name], 0, len(columns)) and are_whole(columns[name])}
    return common | {name for name in rare if name in amid or not (OUTCOME.fullmatch(name) and is_flag(columns[name]))}


def _are_a_vocabulary(names: list[str]) -> bool:
    """Single words in alphabetical order, as the tools that count them write them."""
    return bool(np.mean([one < after and after.isalpha() for one, after in pairwise(names)]) > 0.85)


def beside_counts(columns: Mapping[str, Floats]) -> list[str]:
    """The measurements before or after a block of sparse counts, as a site's altitude stands beside its species.

    Counted with them, one such column would be most of every row's total.
    """
    if len(columns) <= FEWEST_WORDS:
        return []
    rows = sample_rows(len(next(iter(columns.values()))), 500, 0)
    cells = np.nan_to_num(np.array([numbers[rows] for numbers in columns.values()])).clip(-1e15, 1e15)
    marks = np.isin(cells, (0, 1)).all(axis=1)
    if marks.sum() >= MANY_MARKS and marks.mean() > 0.95 and (odd := (cells % 1 > 0).any(axis=1)).any():
        return list(compress(columns, odd | (~marks & (np.median(cells, axis=1) > 1))))  # anywhere among presences
    uncounted = np.sum((cells < 0) | (cells % 1 > 0), axis=1) > np.count_nonzero(cells, axis=1) / 4
    rare = np.flatnonzero(~uncounted & (np.mean(cells == 0, axis=1) > 0.5))
    if len(rare) < FEWEST_WORDS:
        return []
    first, end = rare[0], rare[-1] + 1
    block, means = cells[first:end], cells.mean(axis=1)
    # Indicators of categories are sparse too, and belong with the measurements beside them.
    seldom_twice = block.mean() < 0.1 and block.max() <= 3 and np.count_nonzero(block.max(axis=1) > 1) >= 3
    counted = seldom_twice or _repeat(list(columns.values())[first:end], 1 / 3)
    if end - first < 0.75 * len(cells) or uncounted[first:end].any() or not counted:
        return []
    # A dominant species is large too, but it is scarce at some sites.
    steady = (cells.std(axis=1) < means / 2) | (np.median(cells, axis=1) > block.max())
    if _mostly_once(block):  # in short texts, nothing that is counted reaches far, or is in every row
        steady |= (cells.max(axis=1) > OTHER_SIZE * block.max()) | (cells.min(axis=1) > 0)
    large = steady & (means > OTHER_SIZE * means[first:end].max())
    if np.corrcoef(np.argsort(-means), range(len(means)))[0, 1] > 0.8:
        large[:first] &= means[:first] > OTHER_UNITS * means[1 : first + 1]  # or the commonest come first
    found, everywhere = uncounted | large, (cells.min(axis=1) > 0) & (means > means[first:end].max())
    for side in (slice(first), slice(end, None)):
        found[side] |= everywhere[side] & found[side].any()  # in such company, less is enough
    other, names = np.flatnonzero(found), list(columns)
    # The counts stand together, so what lies beyond a measurement is none of them.
    return names[: max(other[other < first], default=-1) + 1] + names[min(other[other >= end], default=len(names)) :]


def _repeat(columns: list[Floats], share: float) -> bool:
    """Counts, not yes and no: this share of them pass 1. In short texts few do, and seldom."""
    starts = np.nan_to_num([numbers[:5_000] for numbers in columns[:: 1 + len(columns) // 200]])
    repeating = starts[starts.max(axis=1) > 1]
    return len(repeating) > share * len(starts) or sum(map(_mostly_once, repeating)) >= max(3, len(starts) / 20)


def _mostly_once(counts: Floats) -> bool:
    return bool(np.count_nonzero(counts == 1) >= 0.8 * np.count_nonzero(counts))


def beside_ratings(columns: Mapping[str, Floats]) -> list[str]:
    """A respondent's age is no item of the questionnaire, and would be added into one of its scales."""
    if not (ages := list(filter(AGE.fullmatch, columns))):
        return []
    items = sum(_are_answers(numbers[:1_000]) for name, numbers in columns.items() if name not in ages)
    return ages if items >= max(FEWEST_ITEMS, 0.8 * len(columns)) else []


def battery_items(columns: Mapping[str, Floats]) -> set[str]:
    """Those amid a run of columns with just the same few answers. There "sex" or "religion" is one more question."""
    steps = {
        name: tuple(np.unique(start[~np.isnan(start)])) for name, one in columns.items() for start in [one[:1_000]]
    }
    runs = [list(run) for answers, run in groupby(steps, steps.get) if answers and 1 < len(answers) <= MOST_STEPS]
    return {name for run in runs if len(run) >= FEWEST_IN_A_RUN for name in run[1:-1]}


def _are_answers(numbers: Floats) -> bool:
    """Steps of a short scale, but for a few gaps that were filled with estimates."""
    known = numbers[~np.isnan(numbers)]
    return len(np.unique(known)) > 2 and np.isin(known, range(11)).mean() > 0.95 and np.mean(known == 0) < 0.5


def _tail_off(numbers: Floats) -> bool:
    """Whole numbers from zero that are mostly low and have no ceiling, unlike codes, ratings and ids."""
    values, sizes = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if len(values) < 4 or values[0] != 0 or not are_whole(values):
        return False
    return bool(values[sizes.argmax()] < values[-1] / 2 and 8 * sizes[-1] <= sizes.max())
