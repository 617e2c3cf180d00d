"""What the components mean, how many are worth keeping, and which rows they fit badly."""

from dataclasses import dataclass

import numpy as np

from ..base import Fix, Floats, Progress, UserError, say, unwatched
from ..kernels.moments import deviations, moments, over_centred_blocks
from ..kernels.spectrum import spectrum_seconds
from ..prepare.prepared import Prepared
from ..reduce import parallel
from ..reduce.linear import check_time
from ..reduce.method import Embedding

MAX_SECONDS = 120
NAMED_AT_MOST = 3
NAMED_SHARE_OF_STRONGEST = 0.5
SINGULAR = 1e-12
OUTLIER_LEVEL = 0.99


@dataclass(frozen=True, eq=False)
class Adequacy:
    kmo: float
    kmo_by_feature: Floats
    bartlett_chi2: float | None = None  # these three need the sample size
    bartlett_df: int | None = None
    bartlett_p: float | None = None


@dataclass(frozen=True, eq=False)
class OutlierDistances:
    t2: Floats  # Hotelling's squared distance within the kept components
    residual: Floats | None  # distance from them, in prepared units; None when nothing is left over
    t2_limit: float
    residual_limit: float | None
    level: float  # the share of normally distributed rows that stays under each limit


def contributions(embedding: Embedding) -> Floats:
    """Components by features: each feature's share of a component. A row sums to 1."""
    return _principal(embedding)[0] ** 2


def squared_cosines(embedding: Embedding) -> Floats:
    """Components by features: the share of a feature's variance that each component holds."""
    return _principal(embedding)[1] ** 2


def influences(embedding: Embedding) -> Floats:
    """Components by features: how far a feature moves a component, with its sign, on a scale that components share.

    Loadings will not do for principal components: unscaled, a faint column can follow one closely yet add nothing.
    Nor will weights for parts, where a column weighs by its mean even if it hardly varies.
    """
    if embedding.loadings is None or embedding.weights is None:
        raise UserError(say("diagnostics.no_loadings"), "reduce.method", [_use_pca()])
    return embedding.loadings if embedding.shares is None else embedding.weights * np.sqrt(embedding.shares)[:, None]


def high_and_low(embedding: Embedding, component: int) -> tuple[list[int], list[int]]:
    """The few features that most raise, and most lower, a component (counted from 0), strongest first."""
    pulls = influences(embedding)[component]
    pulls = (pulls / (np.abs(pulls).max() or 1.0)).round(9)
    order = np.argsort(-np.abs(pulls), kind="stable")
    strong = order[np.abs(pulls[order]) >= NAMED_SHARE_OF_STRONGEST]
    return strong[pulls[strong] > 0][:NAMED_AT_MOST].tolist(), strong[pulls[strong] < 0][:NAMED_AT_MOST].tolist()


def sampling_adequacy(data: Prepared, covariance: Floats | None = None) -> Adequacy:
    """The Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity, both from the correlation matrix."""
    from scipy.special import chdtrc

    check_sampling_adequacy(data)
    rows, features = data.observations, data.values.shape[1]
    if (correlation := data.correlations) is None:
        correlation = _unit_diagonal(moments(data.values)[1] if covariance is None else covariance)
    inverse, log_determinant = _inverted(correlation, data.features)
    partial = _unit_diagonal(inverse)
    # The tiny term gives 0.5, the limit as all correlations vanish, in place of 0 / 0.
    shared, unique = (_off_diagonal_squares(matrix) + 1e-20 for matrix in (correlation, partial))
    kmo = float(shared.sum() / (shared.sum() + unique.sum()))
    if not rows:
        return Adequacy(kmo, shared / (shared + unique))
    chi2 = max(0.0, float(-(rows - 1 - (2 * features + 5) / 6) * log_determinant))
    freedom = features * (features - 1) // 2
    return Adequacy(kmo, shared / (shared + unique), chi2, freedom, float(chdtrc(freedom, chi2)))


def _off_diagonal_squares(matrix: Floats) -> Floats:
    squares = np.square(matrix)
    np.fill_diagonal(squares, 0)
    return squares.sum(axis=0)


def _inverted(correlation: Floats, features: tuple[str, ...]) -> tuple[Floats, float]:
    """With the log of its determinant. Eigenvectors take five times as long, so they only judge a doubtful case."""
    from scipy.linalg import lapack

    root, failed = lapack.dpotrf(correlation)
    if not failed:
        upper = lapack.dpotri(root)[0]
        if upper.trace() * len(features) < 1 / SINGULAR:  # which bounds the ratio of the extreme eigenvalues
            inverse = upper + upper.T
            np.fill_diagonal(inverse, upper.diagonal())
            return inverse, 2 * float(np.log(root.diagonal()).sum())
    eigenvalues, vectors = np.linalg.eigh(correlation)
    if eigenvalues[0] < SINGULAR * eigenvalues[-1]:
        involved = np.flatnonzero(np.abs(vectors[:, 0]) > 1e-4)
        raise UserError(say("diagnostics.singular", names=[features[j] for j in involved]), "features")
    return vectors / eigenvalues @ vectors.T, float(np.log(eigenvalues).sum())


def check_sampling_adequacy(data: Prepared) -> None:
    if data.correlations is not None:
        return
    rows, features = data.values.shape
    _require_sample(data)
    if parallel.category_blocks(data):
        raise UserError(say("diagnostics.kmo_needs_numbers"), "features")
    if features < 2:
        raise UserError(say("diagnostics.needs_two_columns"), "features")
    if rows <= features:
        raise UserError(say("diagnostics.kmo_needs_rows", rows=rows, features=features), "features")
    seconds = spectrum_seconds(rows, features)
    check_time(data, seconds, seconds, MAX_SECONDS)


def parallel_analysis(
    data: Prepared, embedding: Embedding, seed: int, progress: Progress = unwatched
) -> parallel.ParallelAnalysis:
    check_parallel_analysis(data)
    if embedding.variances is None or embedding.of_distances:
        raise not_principal()
    return parallel.parallel_analysis(_as_fitted(data, embedding), embedding.variances, seed, progress)


def check_parallel_analysis(data: Prepared) -> None:
    if data.correlations is None:
        _require_sample(data)
    elif not data.sample_size:
        raise UserError(say("kinds.matrix.no_chance_line"), "features")
    if len(set(data.transform.sources)) < 2:
        raise UserError(say("diagnostics.needs_two_columns"), "features")


def outlier_distances(data: Prepared, embedding: Embedding) -> OutlierDistances:
    """Both distances depend only on the space the scores span, so whitening, rotating or flipping changes neither."""
    from scipy.special import betaincinv, ndtri

    _require_sample(data)
    if embedding.communalities is not None or embedding.variances is None or embedding.loadings is None:
        raise not_principal()
    loadings, variances = embedding.loadings, embedding.variances
    rows, kept = embedding.scores.shape
    if rows <= kept + 1:
        raise UserError(say("diagnostics.outliers_need_rows", rows=rows, n=kept), "reduce.components")
    unit_scores = embedding.scores - embedding.scores.mean(axis=0)
    unit_scores /= deviations(unit_scores)
    if embedding.factor_correlations is not None:  # any uncorrelated axes of the same space will do
        root = np.linalg.cholesky(embedding.factor_correlations)
        unit_scores, loadings = unit_scores @ np.linalg.inv(root).T, root.T @ loadings
    t2 = np.einsum("ij,ij->i", unit_scores, unit_scores)
    # Beta rather than F, because these rows took part in the fit.
    t2_limit = float((rows - 1) ** 2 / rows * betaincinv(kept / 2, (rows - kept - 1) / 2, OUTLIER_LEVEL))
    if kept == len(variances) and not embedding.scree_follows:
        return OutlierDistances(t2, None, t2_limit, None, OUTLIER_LEVEL)

    values = _as_fitted(data, embedding).values
    pattern = loadings * deviations(values)

    def left_over(run: slice, block: Floats) -> Floats:
        block -= pattern.T @ unit_scores[run].T
        return np.einsum("ij,ij->j", block, block)

    squares = np.concatenate(over_centred_blocks(values, values.mean(axis=0), left_over))
    roots = np.cbrt(squares)  # near normal, as Wilson and Hilferty showed for sums of squares
    limit = (roots.mean() + ndtri(OUTLIER_LEVEL) * roots.std(ddof=1)) ** 1.5 * parallel.ROUNDING_MARGIN
    return OutlierDistances(t2, np.sqrt(squares), t2_limit, float(limit), OUTLIER_LEVEL)


def outlier_distances_seconds(data: Prepared) -> float:
    per_cell, per_row = 6e-9, 3e-8
    return data.values.size * per_cell + len(data.values) * per_row


def _principal(embedding: Embedding) -> tuple[Floats, Floats, Floats]:
    """Weights, loadings and variances, for the statistics that hold only of uncorrelated components."""
    if not embedding.uncorrelated:
        raise not_principal()
    assert embedding.weights is not None and embedding.loadings is not None and embedding.variances is not None
    return embedding.weights, embedding.loadings, embedding.variances


def not_principal() -> UserError:
    return UserError(say("diagnostics.not_principal"), "reduce.method", [_use_pca()])


def _use_pca() -> Fix:
    return Fix(say("diagnostics.use_pca"), {"reduce.method": "pca"})


def _as_fitted(data: Prepared, embedding: Embedding) -> Prepared:
    return embedding.as_fitted(data) if embedding.as_fitted else data


def _require_sample(data: Prepared) -> None:
    if data.no_sample:
        raise UserError(data.no_sample, "features")


def _unit_diagonal(symmetric: Floats) -> Floats:
    roots = np.sqrt(symmetric.diagonal())
    return symmetric / np.outer(roots, roots)
