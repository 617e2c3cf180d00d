"""How well clusters match a known label."""

from dataclasses import dataclass

from ..base import Ints, UserError, say
from ..cluster.likeness import cross_table

CELLS_AT_MOST = 20_000_000


@dataclass(frozen=True, eq=False)
class Agreement:
    counts: Ints  # rows by cluster (0 is noise) and by level of the label
    ari: float  # adjusted Rand index; noise counts as one more group, as in scikit-learn
    nmi: float  # mutual information over the mean of the two entropies
    rows: int  # how many rows have a label


def agreement(labels: Ints, truth_codes: Ints) -> Agreement:
    """Compare clusters with a label's levels, leaving out the rows whose level is -1 (missing)."""
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    known = truth_codes >= 0
    if not known.any():
        raise UserError(say("silhouette.no_truth"), "truth")
    groups, levels = int(labels.max()) + 1, int(truth_codes.max()) + 1
    if groups * levels > CELLS_AT_MOST:
        raise UserError(say("silhouette.too_many_levels", levels=levels, clusters=groups - 1), "truth")
    pair = labels[known], truth_codes[known]
    ari, nmi = adjusted_rand_score(*pair), normalized_mutual_info_score(*pair)
    return Agreement(cross_table(*pair, levels, groups), ari, nmi, int(known.sum()))
