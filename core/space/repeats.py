"""The density tree of rows that repeat, as ratings and yes/no answers do, from that of the different ones."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..base import Floats, Ints
from .identical import identical_rows

if TYPE_CHECKING:
    from ..kernels.spanning import Links

FEWEST_ROWS = 3_000  # below this repeats and ties cost little


@dataclass(frozen=True, eq=False)
class Repeats:
    firsts: Ints  # the first row of each kind
    kinds: Ints  # by row, the position of its own among them
    counts: Ints  # by kind

    def spread(self, links: "Links") -> "Links":
        """From the kinds to all rows. Each further row joins its first at their core distance, before anything else."""
        firsts, kinds = self.firsts, self.kinds
        further = np.flatnonzero(firsts[kinds] != np.arange(len(kinds)))
        return links._replace(
            pairs=np.vstack([np.column_stack([further, firsts[kinds[further]]]), firsts[links.pairs]]),
            heights=np.concatenate([links.distances[kinds[further], -1], links.heights]),
            neighbours=firsts.astype(np.int32)[links.neighbours][kinds],
            distances=links.distances[kinds],
        )


def repeats_in(values: Floats) -> Repeats | None:
    """None where no row repeats, or there are too few to matter."""
    if len(values) < FEWEST_ROWS:
        return None
    firsts, kinds = identical_rows(values)
    return Repeats(firsts, kinds, np.bincount(kinds)) if len(firsts) < len(values) else None
