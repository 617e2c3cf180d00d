"""The check for one row that owns an axis or a column."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ..base import Fix, Floats, Ints, Notice, say
from ..choose.roles import telling_names
from ..kernels.moments import centred_product, over_centred_blocks
from ..prepare.prepared import Prepared
from ..reading.columns.copies import FEW_COLUMNS
from ..recipe import Recipe
from ..reduce import REDUCERS
from ..reduce.method import Embedding
from ..table import Table

CROSS_TABLE_ROWS = 20
FAR_DISTANCES = 3  # times the median distance from the mean
FEWEST_FOR_A_SLIP, SLIP_TIMES = 30, 5  # rows; and times as far from the median as any other value
FEW_DEVIATIONS, MANY_ROWS, BEYOND_ITS_MASS = 5, 500, 4
FAR_SHARE = 0.05  # of all the variance
LONGEST_NAME = 80  # characters

Outlier = tuple[int | Ints, str, dict[str, object]]  # the row or rows, and the key and numbers of what is said about it


def owning_outlier(table: Table, data: Prepared, fit: Embedding, recipe: Recipe, identity: str) -> Iterator[Notice]:
    if len(data.rows) < 6:
        return
    # A map of neighbours draws a far row beside its nearest ones, so there it is looked for in the data.
    found = _row_owning_a_component(fit) if REDUCERS[recipe.reduce.method].keeps_distances else _far_row(data.values)
    if data.totals is not None:
        found = _row_owning_inertia(fit)
    elif not data.transform.by_row:
        found = chain(found, _row_owning_a_column(data))
    if data.transform.categories and REDUCERS[recipe.reduce.method].keeps_distances:
        found = chain(found, _few_owning_a_component(fit))
    for row, key, numbers in islice(found, 1):
        chosen = recipe.set_aside.mask(table.row_count, identity)
        chosen[data.rows[row]] = True
        fix = Fix(say("checks.set_aside", n=np.size(row)), {"set_aside": recipe.set_aside.replaced(chosen, identity)})
        first = data.rows[np.ravel(row)[:1]]
        (name,) = telling_names(table, recipe, first)
        if name in numbers.values():  # the diagonal of a cross-table is meant to stand out
            return
        if len(name) > LONGEST_NAME:  # a whole text would bury the warning
            name = f"“{name[: LONGEST_NAME // 2].rstrip()}…” (#{first[0] + 1})"
        yield Notice(say(key, name=name, **numbers), "set_aside", [fix], warning=True)


def _row_owning_a_component(fit: Embedding) -> Iterator[Outlier]:
    for number, column in enumerate(fit.scores.T[:3], 1):
        centred = column - column.mean()
        row = int(np.abs(centred).argmax())
        if share := _owned_share(centred, row):
            yield row, "checks.outlier" if number <= 2 else "checks.unseen_outlier", {"share": share, "number": number}


def _few_owning_a_component(fit: Embedding) -> Iterator[Outlier]:
    """Those who gave the same rare answers, such as a refusal."""
    for number, column in enumerate(fit.scores.T[:2], 1):
        squares = np.square(column - column.mean())
        rows = np.flatnonzero(squares > FEW_DEVIATIONS**2 * squares.mean())
        if len(rows) > 1 and (share := squares[rows].sum() / squares.sum()) > 0.5:
            yield rows, "checks.few_rows", {"n": len(rows), "share": share, "number": number}


def _row_owning_inertia(fit: Embedding) -> Iterator[Outlier]:
    """By its contribution, since rows weigh by their totals. A cross-table's few rows are each meant to matter."""
    if fit.row_masses is None or len(fit.scores) < CROSS_TABLE_ROWS:
        return
    for number, column in enumerate(fit.scores.T[:2] * np.sqrt(fit.row_masses), 1):
        share = _owned_share(column, row := int(np.abs(column).argmax()))
        if share and share > BEYOND_ITS_MASS * fit.row_masses[row]:  # a large row contributes much wherever it lies
            yield row, "checks.heavy_row", {"share": share, "number": number}


def _row_owning_a_column(data: Prepared) -> Iterator[Outlier]:
    """A slip such as an age of 5555 flattens its column, which then takes no part in any axis that is shown."""
    if len(data.rows) < FEWEST_FOR_A_SLIP or len(data.features) > FEW_COLUMNS:
        return
    sample = data.values[:: 1 + len(data.rows) // 1000]
    centres = np.median(sample, axis=0)
    seconds = np.sort(np.abs(sample - centres), axis=0)[-2]  # which clear nearly every column at once
    for name, column, centre, second in zip(data.features, data.values.T, centres, seconds, strict=True):
        if max(column.max() - centre, centre - column.min()) <= SLIP_TIMES * second:
            continue
        offsets = np.abs(column - centre)
        row = int(offsets.argmax())
        farthest, offsets[row] = offsets[row], 0
        if farthest > SLIP_TIMES * offsets.max() and np.count_nonzero(offsets) > len(offsets) / 4:
            share = 1 / (1 + np.square(offsets / farthest).sum())
            if share > 0.5:
                yield row, "checks.far_value", {"column": name}


def _far_row(values: Floats) -> Iterator[Outlier]:
    mean = values.mean(axis=0)
    squares = np.concatenate(over_centred_blocks(values, mean, lambda _, block: np.einsum("ij,ij->j", block, block)))
    row = int(squares.argmax())
    share, direction = squares[row] / squares.sum(), (values[row] - mean) / np.sqrt(squares[row])
    # In a wide table every row owns its direction, so it must also be far out, and matter to the whole.
    far = squares[row] > FAR_DISTANCES**2 * np.median(squares) and share > FAR_SHARE
    if far and _owned_share(centred_product(values, mean, direction[None])[:, 0], row):
        yield row, "checks.far_row", {"share": share}


def _owned_share(centred: Floats, row: int) -> float | None:
    """A row's share of the variance along one direction, if that is beyond chance."""
    count = len(centred)
    share = 1 / float(np.sum((centred / centred[row]) ** 2)) if centred[row] else 0.0
    # Chance alone gives the farthest of n rows a share near 2 ln(n) / n.
    return share if share > min(0.8, max(0.3 if count < MANY_ROWS else 0.2, 5 * np.log(count) / count)) else None
