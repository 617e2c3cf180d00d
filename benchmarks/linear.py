"""Scaling with PCA, and NMF's error by rank, from a DataFrame, beside scikit-learn."""

import warnings
from collections.abc import Iterator

import numpy as np
from harness import Row, analysed, blobs, fashion_mnist, frame, timed
from sklearn.decomposition import NMF, PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from dimlens.core.explain.stages import rank_errors
from dimlens.core.pipeline import embedding
from dimlens.core.prepare.matrix import build_matrix
from dimlens.core.prepare.prepared import Prepared
from dimlens.core.table import Column


def rows() -> Iterator[Row]:
    tall = blobs(1_000_000, 20)
    yield scale_and_pca("Scale + PCA, 1M x 20", tall, target=2)
    yield scale_and_pca("Scale + PCA, 1M x 20, means near 1e9", tall + 1e9, target=2)
    yield scale_and_pca("Scale + PCA, 200 x 20,000", blobs(200, 20_000), target=2)
    yield scale_and_pca("Scale + PCA, 2,000 x 3,000", blobs(2_000, 3_000), target=1.5)
    yield scale_and_pca("Scale + PCA, 2,000 x 3,000 of noise", blobs(2_000, 3_000, shares=(1,)), target=None)
    yield scale_and_pca("Scale + PCA, Fashion-MNIST 20k x 784", fashion_mnist(20_000), target=1.5)
    yield nmf_by_rank("NMF error by rank 1..10, Fashion-MNIST 10k x 784", fashion_mnist(10_000), target=2)
    yield shuffled_scree("Scale + PCA with parallel analysis, 1M x 20, five clusters", tall, directions=4, target=1)


def scale_and_pca(work: str, table: np.ndarray, target: float | None) -> Row:
    given = frame(table)

    def ours():
        return analysed(given, reduce={"components": 2})[embedding]

    def theirs():
        return PCA(2, random_state=0).fit_transform(StandardScaler().fit_transform(given))

    ours(), theirs()
    (our_seconds, fit), (their_seconds, peer) = timed(ours, 9), timed(theirs, 9)  # the first few fault in memory

    # The peer's default solver is approximate on wide data, so its exact one is the judge. It scales on the n divisor.
    exact = PCA(2, svd_solver="full")
    scores = exact.fit_transform(StandardScaler().fit_transform(table - table[0])) * np.sqrt(1 - 1 / len(table))
    scores *= np.sign(np.sum(scores * fit.scores, axis=0))
    gap = max(np.abs(fit.scores - scores).max(), np.abs(fit.shares - exact.explained_variance_ratio_).max())
    quality = f"scores and shares within {gap:.0e} of an exact SVD"
    if (alike := np.abs(np.corrcoef(scores.T, peer.T).diagonal(2))).min() < 0.99:
        quality += f"; the peer's axes correlate {alike[0]:.2f} and {alike[1]:.2f} with the exact ones"
    return Row(work, our_seconds, "StandardScaler + PCA", their_seconds, target, quality, gap < 1e-8)


def nmf_by_rank(work: str, table: np.ndarray, target: float) -> Row:
    given = frame(table)

    def ours(rows):
        return analysed(given[:rows], scaling="none", reduce={"method": "nmf"})[rank_errors]

    def theirs(ranks):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return np.array([NMF(rank, random_state=0).fit(table).reconstruction_err_ for rank in ranks])

    ours(100), theirs([1])
    our_seconds, curve = timed(lambda: ours(len(table)))
    their_seconds, errors = timed(lambda: theirs(range(1, 11)))
    excess = curve.errors / (errors / np.linalg.norm(table)) - 1
    quality = f"error {excess.min():+.2%} to {excess.max():+.2%} of the peer's"
    holds = excess.max() < 0.005 and curve.rows_used == len(table)
    return Row(work, our_seconds, "scikit-learn NMF loop", their_seconds, target, quality, holds)


def shuffled_scree(work: str, table: np.ndarray, directions: int, target: float) -> Row:
    given = frame(table)
    seconds, kept = timed(lambda: analysed(given)[embedding].options.components, 3)
    quality = f"suggests {kept} of {directions} planted directions"
    return Row(work, seconds, target=target, quality=quality, quality_holds=kept == directions)


def as_columns(table: np.ndarray) -> list[Column]:
    return [Column(f"x{index}", "number", values.copy(), None) for index, values in enumerate(table.T)]


def prepared(columns: list[Column], scaling: str) -> Prepared:
    every_row = np.arange(len(columns[0].numbers))
    matrix = build_matrix(columns, every_row, scaling, log=(), impute=False)
    return Prepared(
        matrix.values, matrix.features, every_row, np.zeros(len(every_row), np.uint8), scaling, matrix.transform
    )
