"""The levels of a category lie apart by their coding, whether or not the rows make groups."""

from collections.abc import Iterator

import numpy as np

from ..base import Floats, Ints
from .separation import draw_sample, follows_gaps

TOLD_SHARE = 2 / 3  # of the rows, whose cluster can be told from their levels
FURTHER_SHARE = 0.1  # that one more category must tell, once that is reached
MOST_CROSSED, ROWS_A_LEVEL = 3, 10
MOST_FLAGS = 100  # more are words or species, none of which makes a cluster alone
HEAPED_SHARE = 0.1  # of the rows, on a column's lowest value
FEW_STEPS, STEPPED_SHARE = 5, 0.95  # of the rows, on so many values; the rest may be filled gaps
DIVIDED_SHARE = 0.5  # the parts that the other columns' gaps make, over the clusters

Category = tuple[list[int], Ints]  # its columns, and each row's level


def lone_categories(
    values: Floats, sources: tuple[str, ...], categories: list[str], labels: Ints, seed: int
) -> list[str]:
    """The few categories that together tell the clusters, if the other columns do not divide them too."""
    rows = draw_sample(values, labels, seed).rows
    values, labels = values[rows], labels[rows]
    candidates = dict(_categories(values, sources, categories))
    amounts, most = values.shape[1] - sum(len(own) for own, _ in candidates.values()), MOST_CROSSED
    if MOST_CROSSED * amounts < len(candidates):  # in a table of marks, any real groups are told by a few of them
        candidates, most = {name: candidates[name] for name in categories}, 1
    graded = dict(_graded(values, sources))
    graded = graded if 2 * len(graded) <= amounts else {}  # and so are those among ratings
    chosen = _telling(candidates, most, labels) or _telling(graded, 1, labels)
    # Two amounts that are zero for the same people are one fact, and no second witness.
    for name in candidates if chosen else ():
        chosen |= {} if name in categories else _telling({name: candidates[name]}, 1, labels)
    others = np.delete(values, [at for own, _ in chosen.values() for at in own], axis=1)
    divided = not chosen or (others.size and follows_gaps(others, labels, seed, int(labels.max()), DIVIDED_SHARE))
    return [] if divided else list(chosen)


def _telling(candidates: dict[str, Category], most: int, labels: Ints) -> dict[str, Category]:
    enough = max(TOLD_SHARE, (1 + np.bincount(labels).max() / len(labels)) / 2)
    chosen, levels = list[str](), np.zeros(len(labels), int)
    while len(chosen) < most:
        crossed = {name: _levels(np.column_stack([levels, own])) for name, (_, own) in candidates.items()}
        usable = (name for name, both in crossed.items() if not chosen or both.max() < len(labels) / ROWS_A_LEVEL)
        told, shares = _told_share(levels, labels), {name: _told_share(crossed[name], labels) for name in usable}
        if not shares or (told >= enough and max(shares.values()) < told + FURTHER_SHARE):
            break
        chosen.append(max(shares, key=shares.__getitem__))
        levels = crossed[chosen[-1]]
    return {name: candidates[name] for name in chosen} if _told_share(levels, labels) >= enough else {}


def _categories(values: Floats, sources: tuple[str, ...], categories: list[str]) -> Iterator[tuple[str, Category]]:
    """Also those that came as numbers: a flag, a run of dummies, and an amount that many rows have none of."""
    names, above = np.array(sources), values > values.min(axis=0)
    for name in categories:
        own = np.flatnonzero(names == name)
        yield name, (own.tolist(), _levels(above[:, own]))
    numbers = np.flatnonzero(~np.isin(names, categories))
    flags = [at for at in numbers.tolist() if _stands_off_its_floor(values[above[:, at], at], values[:, at])]
    runs: list[list[int]] = []
    for flag in flags if len(flags) <= MOST_FLAGS else ():
        if runs and not above[above[:, flag]][:, runs[-1]].any():
            runs[-1].append(flag)
        else:
            runs.append([flag])
    for run in runs:
        yield "–".join(dict.fromkeys([sources[run[0]], sources[run[-1]]])), (run, _levels(above[:, run]))


def _graded(values: Floats, sources: tuple[str, ...]) -> Iterator[tuple[str, Category]]:
    """Numbers with a few steps. Spreading their ties leaves ripples where two go together, like age and grade."""
    for at, column in enumerate(values.T if values.shape[1] <= MOST_FLAGS else ()):
        _, steps, sizes = np.unique(column, return_inverse=True, return_counts=True)
        if len(sizes) > 2 and np.sort(sizes)[-FEW_STEPS:].sum() >= STEPPED_SHARE * len(values):
            yield sources[at], ([at], steps)


def _stands_off_its_floor(rest: Floats, column: Floats) -> bool:
    """As ones do from zeros, and amounts from zeros once they are logged; but not the steps of a rating."""
    if not 0 < len(rest) <= (1 - HEAPED_SHARE) * len(column):
        return len(rest) > 0 and bool(rest.min() == rest.max())
    return bool(np.quantile(rest, 0.05) - column.min() > 2 * rest.std())


def _levels(marks: Ints) -> Ints:
    return np.unique(marks, axis=0, return_inverse=True)[1].ravel()


def _told_share(levels: Ints, labels: Ints) -> float:
    counts = np.zeros((levels.max() + 1, labels.max() + 1))
    np.add.at(counts, (levels, labels), 1)
    return float(counts.max(axis=1).sum() / len(labels))
