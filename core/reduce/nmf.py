"""Non-negative matrix factorisation: each row as a sum of parts."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..base import Fix, Floats, Ints, Notice, Progress, parameter, sample_rows, say, unwatched
from ..kernels.moments import deviations, over_centred_blocks
from ..prepare.prepared import Prepared
from .linear import check_components, check_time, wanted_components
from .method import Embedding, ReduceOptions, Reducer

CHART_ROWS = 20_000
CHART_CELLS = 10_000_000


class NmfOptions(ReduceOptions):
    method: Literal["nmf"] = "nmf"
    components: int | None = parameter(None, low=1)


@dataclass(frozen=True, eq=False)
class RankErrors:
    ranks: Ints
    errors: Floats  # the norm of what is left over, as a share of the norm of the matrix
    rows_used: int


@dataclass(frozen=True, eq=False)
class Uncentring:
    """From prepared values to the non-negative ones that are factorised."""

    shift: Floats
    scale: Floats
    scaling: str  # what that makes of the columns, as in `Embedding`
    notices: tuple[Notice, ...] = ()

    def __call__(self, values: Floats) -> Floats:
        matrix = values + self.shift
        matrix /= self.scale
        return matrix


def uncentring(data: Prepared) -> Uncentring:
    low, unscaled = data.values.min(axis=0), np.ones(len(data.features))
    if data.scaling == "minmax":
        return Uncentring(-low, unscaled, "minmax")
    shift = data.transform.centre / data.transform.scale  # a zero in the table comes back as exactly zero
    if negative := [data.features[j] for j in np.flatnonzero(low + shift < 0)]:
        notice = Notice(say("nmf.negatives", names=negative), "scaling")
        return Uncentring(-low, data.values.max(axis=0) - low, "minmax", (notice,))
    if data.scaling == "none" or data.transform.by_row:
        return Uncentring(shift, unscaled, data.scaling)
    return Uncentring(shift, unscaled, f"{data.scaling}_uncentred")


def fit_nmf(data: Prepared, options: NmfOptions, seed: int = 0, progress: Progress = unwatched) -> Embedding:
    """Parts of unit length, by falling size of their scores, which are in the units of the factorised matrix."""
    from ..kernels.nmf import factorise, starting_factors
    from ..kernels.nnls import non_negative_amounts

    check_nmf(data, options)
    uncentre = uncentring(data)
    matrix = uncentre(data.values)
    wanted = count = wanted_components(data, options.components)
    while True:
        [parts] = factorise(matrix, [starting_factors(matrix, count, seed)], progress)
        scores = non_negative_amounts(matrix, parts)
        sizes = np.einsum("ij,ij->j", scores, scores)
        if (useful := np.count_nonzero(sizes)) == count:
            break
        count = int(useful)  # afresh, so that asking for this many gives the same result

    order = np.argsort(-sizes, kind="stable")
    parts, scores = parts[order], scores.T[order].T
    notices = list(uncentre.notices)
    if count < (options.components or wanted):
        fixes = [] if data.scaling == "minmax" else [Fix(say("nmf.use_min_to_max"), {"scaling": "minmax"})]
        notices.append(Notice(say("nmf.cut_to_rank", n=count), "reduce.components", fixes))
    return Embedding(
        scores=scores,
        options=options.model_copy(update={"components": count}),
        weights=parts,
        loadings=_correlations(scores, matrix),
        project=partial(_project, uncentre, parts),
        notices=tuple(notices),
        scaling=uncentre.scaling,
    )


def check_nmf(data: Prepared, options: NmfOptions) -> None:
    check_components(data, options.components, partial(_factorise_seconds, *data.values.shape))


def rank_errors(data: Prepared, up_to: int, seed: int, progress: Progress = unwatched) -> RankErrors:
    """The error with 1 to `up_to` parts, or to as many as the data can use. Large tables are sampled."""
    from ..kernels.nmf import factorise, starting_factors
    from ..kernels.nnls import non_negative_amounts

    check_rank_errors(data, up_to)
    rows = sample_rows(len(data.values), _chart_rows(data), seed)
    matrix = uncentring(data)(data.values[rows])
    if not matrix.any():  # the sample missed the few rows that are not zero
        rows, matrix = np.arange(len(data.values)), uncentring(data)(data.values)
    amounts, parts = starting_factors(matrix, min(up_to, *matrix.shape), seed)
    ranks, total = np.arange(1, len(parts) + 1), np.einsum("ij,ij->", matrix, matrix)
    errors = []
    for fitted in factorise(matrix, [(amounts[:rank], parts[:rank]) for rank in ranks], progress):
        scores = non_negative_amounts(matrix, fitted)
        # A least-squares fit is orthogonal to what it leaves over.
        errors.append(np.sqrt(max(1 - np.vdot(scores.T @ scores, fitted @ fitted.T) / total, 0)))
    return RankErrors(ranks, np.array(errors), len(rows))


def check_rank_errors(data: Prepared, up_to: int) -> None:
    check_time(data, rank_errors_seconds(data, up_to), rank_errors_seconds(data, 1))


def rank_errors_seconds(data: Prepared, up_to: int) -> float:
    rows, features = _chart_rows(data), len(data.features)
    return _factorise_seconds(rows, features, *range(1, min(up_to, rows, features) + 1))


def _chart_rows(data: Prepared) -> int:
    return min(len(data.values), CHART_ROWS, CHART_CELLS // len(data.features))


def _factorise_seconds(rows: int, features: int, *ranks: int) -> float:
    def iterations(rank: int) -> int:
        return min(30 + 20 * rank, 500)

    per_step, per_product, per_entry, per_update, per_read, per_solve = 2e-5, 4e-11, 3e-9, 2e-10, 6e-10, 5e-10
    steps = sum(
        iterations(rank)
        * (per_step + rank * (rows * features * per_product + (rows + features) * (per_entry + rank * per_update)))
        for rank in ranks
    )
    return steps + rows * (iterations(max(ranks)) * features * per_read + sum(ranks) * max(ranks) ** 2 * per_solve)


def _project(uncentre: Uncentring, parts: Floats, values: Floats) -> Floats:
    from ..kernels.nnls import non_negative_amounts

    return non_negative_amounts(uncentre(values), parts)


def _correlations(scores: Floats, matrix: Floats) -> Floats:
    """Parts by features; zero for a part that every row has the same amount of."""
    mean, spread = scores.mean(axis=0), deviations(scores)
    spread[spread < 1e-12 * mean] = 0
    centred = scores - mean
    blocks = over_centred_blocks(matrix, matrix.mean(axis=0), lambda run, block: block @ centred[run])
    products, spreads = np.sum(blocks, axis=0).T, np.outer(spread, deviations(matrix)) * (len(matrix) - 1)
    return np.divide(products, spreads, out=np.zeros_like(spreads), where=spreads > 0).clip(-1, 1)


SCRIPT = """\
from scipy.optimize import nnls
from sklearn.decomposition import NMF
{% if fit.scaling == "minmax" and scaling != "minmax" %}
matrix = (values - values.min()) / (values.max() - values.min())  # {{ t("nmf_range") }}
{% else %}
{% if scaling in ("standard", "robust") %}
matrix = values + centre / scale  # {{ t("nmf_uncentred") }}
{% else %}
matrix = values
{% endif %}
if (matrix < -1e-9).any(axis=None):
    refuse({{ t("nmf_negative") | py }})
matrix = matrix.clip(lower=0)
{% endif %}


def search():
    # {{ t("nmf_differs") }}
    nmf = NMF({{ options.components }}, init="nndsvd", max_iter=2000, random_state={{ recipe.seed }}).fit(matrix.to_numpy())
    parts = nmf.components_ / np.linalg.norm(nmf.components_, axis=1, keepdims=True)
    amounts = np.array([nnls(parts.T, row)[0] for row in matrix.to_numpy()])
    return parts[np.argsort(-(amounts**2).sum(axis=0))]


{% if parts is none %}
parts = search()
{% else %}
# {{ t("nmf_parts") }}
PARTS = {{ parts | py }}
parts = np.array(PARTS) if same_file else search()
{% endif %}
scores = np.array([nnls(parts.T, row)[0] for row in matrix.to_numpy()])
"""  # noqa: E501

METHOD = Reducer(
    options=NmfOptions,
    prefix="NMF",
    fit=fit_nmf,
    check=check_nmf,
    seconds=lambda data, options: _factorise_seconds(*data.values.shape, wanted_components(data, options.components)),
    script=SCRIPT,
    side_charts=("rank_errors", "faithfulness"),
    charts=("component_images", "rank_errors", "parts", "score_bars"),
)
