"""From a DataFrame: the elbow, Ward and DBSCAN beside scikit-learn, and small, very large and tied tables."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import Row, analysed, blobs, frame, timed
from sklearn.cluster import DBSCAN, KMeans, ward_tree

from dimlens.core.analysis import Analysis
from dimlens.core.cluster.method import by_falling_size
from dimlens.core.explain.stages import verdict
from dimlens.core.hosting.jobs.warm import warm
from dimlens.core.pipeline import clustering, sweep

GIGABYTE = 1e9
PENGUINS = Path(__file__).parents[1] / "datasets" / "penguins.csv"
MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def rows(scale: float = 1.0) -> Iterator[Row]:
    """`scale` shrinks every table, to try the benchmark itself."""
    warm()
    many = int(100_000 * scale)
    distant = blobs(many, 20, (0.6, 0.25, 0.1, 0.04, 0.01))
    distant[: many // 1000] += 40
    yield _elbow("even clusters", blobs(many, 20))
    yield _elbow("uneven clusters and a distant 0.1%", distant)
    yield _elbow("five clusters", blobs(many // 50, 3_000), target=5)
    yield _ward(blobs(many // 5, 20))
    yield from _dbscan(blobs(many, 2))
    yield from _dbscan(blobs(many, 20))
    for kind, columns in (("ratings", 5), ("ratings", 10), ("yes/no", 12)):
        yield from _tied(kind, blobs(many // 2, columns))
    for kind, columns in (("ratings", 10), ("yes/no", 20)):  # in which few rows repeat
        yield from _tied(kind, 3 * np.random.default_rng(0).normal(size=(many // 2, columns)))
    yield from _million(blobs(10 * many, 20))
    yield from _penguins()
    for count, columns, target in ((many // 100, 10, 1), (many, 20, 5), (10 * many, 20, 15)):
        yield _auto(blobs(count, columns), target)


def _size(points: np.ndarray) -> str:
    return f"{len(points):,} x {points.shape[1]}"


def _call(points: np.ndarray, method: str, **options: Any) -> Callable[[], Analysis]:
    """From a DataFrame to its map and clusters. Unscaled, as the peers get it."""
    return partial(
        analysed, frame(points), scaling="none", reduce={"components": 2}, cluster={"method": method, **options}
    )


def _retuned(analysis: Analysis, **options: Any) -> Analysis:
    """As a control on the page does it."""
    changed = analysis.with_recipe(analysis.recipe.edited({f"cluster.{key}": value for key, value in options.items()}))
    changed[clustering]
    return changed


def _peak_bytes(work: Callable[[], Any]) -> int:
    """The most that arrays took at once while `work` ran."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _elbow(name: str, points: np.ndarray, target: float = 10) -> Row:
    ours, analysis = timed(_call(points, "kmeans"), 3)
    elbow = analysis[sweep]
    KMeans(2, n_init=1).fit(points[:1000])
    theirs, inertia = timed(lambda: [KMeans(k, n_init=10, random_state=0).fit(points).inertia_ for k in elbow.k])
    worst = max(np.array(elbow.inertia) / inertia) - 1
    work = f"Elbow k=1..10 with silhouettes, {_size(points)}, {name}"
    return Row(work, ours, "KMeans(n_init=10) loop", theirs, target, f"inertia at worst {worst:+.2%}", worst <= 0.01)


def _ward(points: np.ndarray) -> Row:
    work = _call(points, "agglomerative")
    ours, analysis = timed(work)
    tree = analysis[sweep]
    theirs, (children, *_, heights) = timed(lambda: ward_tree(points, return_distance=True))
    same = np.array_equal(tree.merges[:, :2], children) and np.allclose(tree.merges[:, 2], heights, rtol=1e-9)
    peak = _peak_bytes(work)
    quality = f"{'the same' if same else 'a different'} tree, {peak / 1e6:.0f} MB"
    return Row(f"Ward, {_size(points)}", ours, "scikit-learn", theirs, 4, quality, same and peak < 20 * points.nbytes)


def _dbscan(points: np.ndarray) -> Iterator[Row]:
    """The first answer, which finds the clusters at every radius, and then a change of eps."""
    once, analysis = timed(_call(points, "dbscan"))
    curve = analysis[sweep]
    ours, theirs, same = 0.0, 0.0, True
    # Rounded as a user types them: at a radius that equals a distance, the last bit of arithmetic would decide.
    radii = [float(f"{radius:.3g}") for radius in np.quantile(curve.distances, [0.5, 0.9, 0.99])]
    for eps in radii:
        seconds, found = timed(partial(_retuned, analysis, eps=eps))
        refit, peer = timed(partial(DBSCAN(eps, n_jobs=-1).fit, points))
        ours, theirs = ours + seconds / len(radii), theirs + refit / len(radii)
        same &= np.array_equal(found[clustering].labels, by_falling_size(peer.labels_)[0])
        same &= np.array_equal(np.flatnonzero(curve.tree.distances[:, -1] <= eps), peer.core_sample_indices_)
    peak = _peak_bytes(_call(points, "dbscan", eps=1e9))
    quality = (
        f"{'the same' if same else 'different'} core points and labels; {peak / 1e6:.0f} MB with every row in reach"
    )
    holds = same and peak < 2 * GIGABYTE
    yield Row(f"DBSCAN, {_size(points)}", once, "scikit-learn, given eps", theirs)
    yield Row(f"DBSCAN, retuning eps, {_size(points)}", ours, "scikit-learn refit", theirs, 2, quality, holds)


def _tied(kind: str, points: np.ndarray) -> Iterator[Row]:
    """The target is twelve times the time of a tenth of the rows."""
    answers = np.clip(np.round(points / 3 + 3), 1, 5) if kind == "ratings" else (points > points.mean(axis=0)) * 1.0
    for name, options in (("hdbscan", {}), ("dbscan", {}), ("agglomerative", {"linkage": "single"})):
        few, many = (timed(_call(some, name, **options), 3)[0] for some in (answers[: len(answers) // 10], answers))
        quality = f"{many / few:.1f} times a tenth of the rows; {len(np.unique(answers, axis=0)):,} different rows"
        yield Row(f"{options.get('linkage', name)}, {kind}, {_size(points)}", many, target=12 * few, quality=quality)


def _million(points: np.ndarray) -> Iterator[Row]:
    work = _call(points, "kmeans")
    seconds, analysis = timed(work)
    peak = _peak_bytes(work)
    yield Row(f"Elbow, {_size(points)}", seconds, quality=f"{peak / 1e6:.0f} MB", quality_holds=peak < GIGABYTE)
    yield Row(f"k-means, a change of k, {_size(points)}", timed(partial(_retuned, analysis, k=10))[0], target=1)
    yield _verdict(_size(points), analysis, 3)
    yield Row(f"Ward on micro-clusters, {_size(points)}", timed(_call(points, "agglomerative"))[0])


def _auto(points: np.ndarray, target: float) -> Row:
    work = _call(points, "auto")
    peak = _peak_bytes(work) + points.nbytes
    seconds, analysis = timed(work)
    found = analysis[clustering]
    quality = f"{found.options.method}, {len(found.sizes)} {found.word}s, {peak / 1e6:.0f} MB"
    holds = found.word == "cluster" and peak < 2 * GIGABYTE
    return Row(f"Auto, {_size(points)}", seconds, target=target, quality=quality, quality_holds=holds)


def _penguins() -> Iterator[Row]:
    table = pd.read_csv(PENGUINS)[MEASUREMENTS].dropna()
    for method in ("kmeans", "dbscan", "agglomerative", "hdbscan"):
        seconds, analysis = timed(partial(analysed, table, reduce={"components": 2}, cluster={"method": method}), 9)
        yield Row(f"PCA and {method}, penguins", seconds, target=0.02)
        yield _verdict("penguins", analysis, 0.5)


def _verdict(name: str, analysis: Analysis, target: float) -> Row:
    seconds, result = timed(lambda: analysis[verdict])
    work = f"Is it real? {analysis.recipe.cluster.method}, {name}"
    return Row(work, seconds, target=target, quality=result.verdict, quality_holds=result.verdict == "clear")
