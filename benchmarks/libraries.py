"""Each of our kernels beside its library twin. A kernel stays if it is twice as fast, or more exact."""

from collections.abc import Callable, Iterator

import numpy as np
from harness import Row, blobs, timed
from scipy.cluster import hierarchy
from scipy.optimize import nnls
from sklearn import cluster, decomposition, manifold, metrics, neighbors

from dimlens.core.base import unwatched
from dimlens.core.hosting.jobs.warm import warm
from dimlens.core.kernels import coreset, distances, linkage, lloyd, merges, nmf, spanning, spectrum
from dimlens.core.kernels.first_layout import first_layout
from dimlens.core.kernels.neighbours import nearest_neighbours
from dimlens.core.kernels.nnls import non_negative_amounts
from dimlens.core.kernels.tsne_affinities import affinities
from dimlens.core.kernels.tsne_descent import descend
from dimlens.core.kernels.varimax import varimax


def faster(work: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object]) -> Row:
    return Row(work, timed(ours, 3)[0], peer, timed(theirs)[0], target=2)


def more_exact(work: str, ours: Callable[[], float], peer: str, theirs: Callable[[], float]) -> Row:
    """Each callable returns its error."""
    (our_time, our_error), (their_time, their_error) = timed(ours, 3), timed(theirs, 3)
    quality = f"error {our_error:.1g} against {their_error:.1g}"
    return Row(work, our_time, peer, their_time, quality=quality, quality_holds=our_error < their_error)


def maps() -> Iterator[Row]:
    small, long = blobs(1_500, 20), blobs(30_000, 20)
    yield faster(
        "t-SNE, 1,500 x 20",
        lambda: list(descend(affinities(small, 30), first_layout(small, 2, 0))),
        "scikit-learn",
        lambda: manifold.TSNE().fit(small),
    )
    yield faster(
        "15 neighbours, 30k x 20",
        lambda: nearest_neighbours(long, 15),
        "scikit-learn",
        lambda: neighbors.NearestNeighbors(n_neighbors=15).fit(long).kneighbors(),
    )


def trees() -> Iterator[Row]:
    points = blobs(8_000, 20)
    yield faster(
        "Ward, 8k x 20",
        lambda: linkage.ward_merges(points, np.ones(len(points)), unwatched),
        "SciPy",
        lambda: hierarchy.ward(points),
    )
    yield faster(
        "HDBSCAN, spanning tree and selection, 8k x 20",
        lambda: merges.lasting_groups(spanning.density_links(points, None, 5, unwatched).tree().merges, 90),
        "scikit-learn",
        lambda: cluster.HDBSCAN(90, 5, copy=True).fit(points),
    )
    tree = spanning.density_links(blobs(300_000, 2), None, 1, unwatched).tree().merges
    yield faster(
        "Cutting a tree of 300k leaves",
        lambda: merges.groups_after(tree, len(tree) - 4),
        "SciPy fcluster",
        lambda: hierarchy.fcluster(tree, tree[-5, 2], "distance"),
    )


def partitions() -> Iterator[Row]:
    points = np.asfortranarray(blobs(300_000, 20))
    yield faster(
        "k-means from 10 starts, 300k x 20",
        lambda: lloyd.refine(points, lloyd.best_start(coreset.weighted_sample(points, 10_000, 5, 0), 5, 10, 0).centres),
        "scikit-learn",
        lambda: cluster.KMeans(5, n_init=10, random_state=0).fit(points),
    )
    far = points + 1e8
    truth = distances.nearest_centres(points, points[:5])[0]
    yield more_exact(
        "Nearest of 5 centres, 300k x 20 near 1e8",
        lambda: np.mean(distances.nearest_centres(far, far[:5])[0] != truth),
        "scikit-learn",
        lambda: np.mean(metrics.pairwise_distances_argmin(far, far[:5]) != truth),
    )
    sample, labels = points[:5_000], truth[:5_000]
    yield faster(
        "Silhouettes, 5k x 20",
        lambda: distances.mean_distances(sample, labels, sample, labels),
        "scikit-learn",
        lambda: metrics.silhouette_samples(sample, labels),
    )


def factors() -> Iterator[Row]:
    matrix = np.abs(blobs(100_000, 20))

    def factorised() -> list:
        return nmf.factorise(matrix, [nmf.starting_factors(matrix, 5, 0)], unwatched)

    yield faster(
        "NMF, 5 parts, 100k x 20",
        factorised,
        "scikit-learn",
        lambda: decomposition.NMF(5, max_iter=1_000, random_state=0).fit(matrix),
    )
    [parts] = factorised()
    yield faster(
        "Non-negative least squares, 5 parts, 100k x 20",
        lambda: non_negative_amounts(matrix, parts),
        "SciPy",
        lambda: [nnls(parts.T, row) for row in matrix],
    )
    far, exact = np.asfortranarray(matrix + 1e6), np.linalg.eigvalsh(np.cov(matrix.T))[::-1]
    yield more_exact(
        "PCA's variances, 100k x 20 near 1e6",
        lambda: np.abs(spectrum.principal_axes(far, len, np.zeros(20)).variances / exact - 1).max(),
        "scikit-learn",
        lambda: np.abs(decomposition.PCA().fit(far).explained_variance_ / exact - 1).max(),
    )
    # The components of two standardised columns with a correlation of 0.6. Varimax puts each column near one axis.
    loadings = np.sqrt([[0.8], [0.2]]) * [[1, 1], [1, -1]]
    rotate = decomposition.FactorAnalysis(2, rotation="varimax")._rotate
    yield more_exact(
        "Varimax of two standardised columns",
        lambda: abs(np.abs(varimax(loadings) @ loadings).max() - np.sqrt(0.9)),
        "scikit-learn",
        lambda: abs(np.abs(rotate(loadings, 2)).max() - np.sqrt(0.9)),
    )


def rows() -> Iterator[Row]:
    warm()
    for part in (maps, trees, partitions, factors):
        yield from part()
