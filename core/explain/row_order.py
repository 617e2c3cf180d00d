"""The rows in the order of their tree, and their standardised values line by line, for the heat map."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..analysis import Analysis, stage
from ..base import Fix, Floats, Ints, Progress, UserError, sample_rows, say, unwatched
from ..base.distances import GIVEN
from ..cluster.method import NOISE
from ..pipeline import clusterer, clustering, points, prepared, sweep, table
from ..space import Points, linkage_tree, nearest_rows
from ..space.measured import Measured, RoughRows, is_long_and_wide, values_of

MOST_LINES = 300  # about two pixels each
MOST_LINKS = 100  # more could not be told apart
MOST_BLOCKS = 20
EXACT_ROWS = 2_000
SAMPLED_LEAVES = 600
BLOCK_CELLS = 1_000_000
WIDE_ROWS_AT_ONCE = 500
SECONDS_PER_CELL, SECONDS_PER_COORDINATE = 3e-8, 2e-10


class Link(NamedTuple):
    """A merge of the places `first:middle` with `middle:last`."""

    height: float
    first: int
    middle: int
    last: int


@dataclass(frozen=True, eq=False)
class RowOrder:
    """A place is a position in `rows`. A block is a cluster, and a line one row or several of one block."""

    rows: Ints  # positions among the analysed rows, from the top
    links: list[Link]  # the top of each tree, children first
    blocks: Ints  # the place where each starts, and the end
    lines: Ints  # likewise
    scores: Floats  # lines by features: the mean, in standard deviations from the feature's; NaN where all are gaps
    spreads: Floats  # by feature: its standard deviation before scaling
    sampled: bool  # the trees are of a sample, and the other rows follow the nearest in it


def has_own_tree(analysis: Analysis) -> bool:
    return analysis.recipe.clustered and "dendrogram" in clusterer(analysis.recipe).charts


def leaves_and_links(merges: Floats, leaf_of_row: Ints | None, most: int, offset: int = 0) -> tuple[Ints, list[Link]]:
    """The rows in SciPy's order of the leaves, and the last `most` merges, with places counted from `offset`."""
    from scipy.cluster.hierarchy import leaves_list

    count = len(merges) + 1
    leaves = leaves_list(merges) if count > 1 else np.zeros(1, int)
    ranks = np.argsort(leaves)[slice(None) if leaf_of_row is None else leaf_of_row]
    edges = offset + np.append(0, np.bincount(ranks, minlength=count).cumsum())
    starts, links = {2 * count - 2: 0}, []
    for step in range(count - 2, max(count - 2 - most, -1), -1):
        left, right, height, size = merges[step].tolist()
        first = starts[count + step]
        middle = first + (1 if left < count else int(merges[int(left) - count, 3]))
        starts[int(left)], starts[int(right)] = first, middle
        links.append(Link(height, *edges[[first, middle, first + int(size)]].tolist()))
    return np.argsort(ranks, kind="stable"), links[::-1]


def ward_tree(leaves: Points) -> Floats:
    count = len(leaves)
    return linkage_tree(leaves, np.ones(count), np.zeros(count), "ward", unwatched) if count > 1 else np.empty((0, 4))


def _measured(analysis: Analysis) -> Points:
    return points(analysis) if analysis.recipe.clustered else analysis[prepared].points


def _uses(analysis: Analysis) -> tuple[Any, ...]:
    return clustering if analysis.recipe.clustered else prepared, analysis.recipe.seed


def _seconds(analysis: Analysis) -> float:
    rows, columns = _measured(analysis).shape
    pairs = 0 if has_own_tree(analysis) else rows * (rows if rows <= EXACT_ROWS else SAMPLED_LEAVES)
    return analysis[prepared].values.size * SECONDS_PER_CELL + pairs * (columns + 4) * SECONDS_PER_COORDINATE


def require_measurements(analysis: Analysis) -> None:
    data = analysis[prepared]
    if data.correlations is not None:
        raise UserError(say("heat_map.correlations"))
    if data.distance == GIVEN:
        fix = Fix(say("heat_map.make_tree"), {"cluster": {"method": "agglomerative"}})
        raise UserError(say("heat_map.distances"), fixes=[] if has_own_tree(analysis) else [fix])


@stage(_uses, _seconds, require_measurements)
def row_order(analysis: Analysis, progress: Progress) -> RowOrder:
    count = len(analysis[prepared].rows)
    labels = analysis[clustering].labels if analysis.recipe.clustered else np.ones(count, int)
    block_of_row = np.where(labels == NOISE, MOST_BLOCKS + 2, np.minimum(labels, MOST_BLOCKS + 1))
    if own := has_own_tree(analysis):
        tree = analysis[sweep]
        rows, links = leaves_and_links(tree.merges, tree.leaf_of_row, MOST_LINKS)
    else:
        rows, links = _tree_of_each(_measured(analysis), block_of_row, analysis.recipe.seed, progress)
    blocks = np.flatnonzero(np.diff(block_of_row[rows], prepend=-1, append=-1))
    per_line = -(-count // MOST_LINES)
    starts = [
        first + np.arange(parts := -(-size // per_line)) * size // parts
        for first, size in zip(blocks, np.diff(blocks), strict=False)
    ]
    lines = np.append(np.concatenate(starts), count)
    return RowOrder(rows, links, blocks, lines, *_line_scores(analysis, rows, lines), not own and count > EXACT_ROWS)


def _tree_of_each(measured: Points, block_of_row: Ints, seed: int, progress: Progress) -> tuple[Ints, list[Link]]:
    count, done, rows, links = len(measured), 0, [], []
    for block in np.flatnonzero(np.bincount(block_of_row)):
        members = np.flatnonzero(block_of_row == block)
        if count > EXACT_ROWS:
            leaves = measured[members[sample_rows(len(members), -(-SAMPLED_LEAVES * len(members) // count), seed)]]
            leaf_of_row = _nearest_leaves(measured, members, leaves)
        else:
            leaves, leaf_of_row = measured[members], None
        order, found = leaves_and_links(ward_tree(leaves), leaf_of_row, MOST_LINKS * len(members) // count, done)
        rows.append(members[order])
        links += [link for link in found if link.first < link.middle < link.last]  # a sampled twin gets no rows
        done += len(members)
        progress(0.8 * done / count)
    return np.concatenate(rows), links


def _nearest_leaves(measured: Points, members: Ints, leaves: Points) -> Ints:
    if not is_long_and_wide(measured) or isinstance(measured, Measured):
        return nearest_rows(measured if len(members) == len(measured) else measured[members], leaves)
    parts = np.array_split(members, 1 + len(members) // WIDE_ROWS_AT_ONCE)
    known = RoughRows(values_of(leaves))
    return np.concatenate([known.distances(measured.T.take(part, axis=1).T).argmin(axis=1) for part in parts])


def _line_scores(analysis: Analysis, rows: Ints, lines: Ints) -> tuple[Floats, Floats]:
    """A few features at a time, so that the matrix is not copied. A filled gap is no measurement, and is left out."""
    data, by_name = analysis[prepared], analysis[table].by_name
    width, step, in_table = len(data.features), max(1, BLOCK_CELLS // len(rows)), data.rows[rows]
    scores, spreads = np.empty((len(lines) - 1, width)), np.empty(width)
    for start in range(0, width, step):
        part = slice(start, start + step)
        block = data.values.T[part].take(rows, axis=1)
        known = np.ones(block.shape, bool)
        if data.transform.fill is not None:
            known = ~np.array([by_name[name].absent()[in_table] for name in data.transform.sources[part]])
        counts = np.add.reduceat(known, lines[:-1], axis=1, dtype=float)
        total = counts.sum(axis=1)
        with np.errstate(all="ignore"):
            block -= ((block * known).sum(axis=1) / total)[:, None]
            block *= known
            deviations = np.sqrt(np.einsum("ij,ij->i", block, block) / (total - 1))
            scores[:, part] = (np.add.reduceat(block, lines[:-1], axis=1) / counts).T / deviations
        spreads[part] = deviations * data.transform.scale[part]
    return scores, spreads
