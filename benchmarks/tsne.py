"""t-SNE beside scikit-learn, openTSNE and manifolds-rs, each on its usual schedule, at perplexity 30.

The slow peers take many minutes, and run only with THOROUGH=1.
"""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial

import manifolds_rs
import numpy as np
import openTSNE
import pandas as pd
from harness import Row, blobs, fashion_mnist, timed
from linear import as_columns, prepared
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from dimlens import analyse
from dimlens.core.reduce.tsne import TsneOptions, fit_tsne

Peer = Callable[[np.ndarray], np.ndarray]


def mapped(frame: pd.DataFrame, **reduce: object) -> np.ndarray:
    return analyse(frame, scaling="none", reduce=reduce).scores


def scikit_learn(table: np.ndarray, components: int = 2) -> np.ndarray:
    return TSNE(components, max_iter=750, n_jobs=-1, random_state=0).fit_transform(table)


def open_tsne(method: str, table: np.ndarray, components: int = 2) -> np.ndarray:
    model = openTSNE.TSNE(components, negative_gradient_method=method, n_jobs=-1, random_state=0)
    return np.asarray(model.fit(table))


def manifolds(method: str, table: np.ndarray) -> np.ndarray:
    return manifolds_rs.TSNE(n_epochs=750, approx=method).fit_transform(table.astype(np.float32))


PEERS: dict[str, Peer] = {
    "scikit-learn": scikit_learn,
    **{f"openTSNE ({method})": partial(open_tsne, method) for method in ("bh", "fft")},
    **{f"manifolds-rs ({method})": partial(manifolds, method) for method in ("barnes_hut", "qd", "fft_3k")},
}
QUICK_PEERS = ("manifolds-rs (barnes_hut)", "manifolds-rs (fft_3k)")


def rows() -> Iterator[Row]:
    images = PCA(50, random_state=0).fit_transform(fashion_mnist(60_000))
    everyone = bool(os.environ.get("THOROUGH"))
    peers = {name: peer for name, peer in PEERS.items() if everyone or name in QUICK_PEERS}
    for peer in peers.values():
        peer(images[:100])
    uneven = blobs(5_000, 20, (0.7, 0.2, 0.08, 0.015, 0.005))
    yield race("t-SNE, digits 1,797 x 64", load_digits().data, peers, target=8)
    yield race("t-SNE, Fashion-MNIST 2k x 50", images[:2_000], peers, target=8)
    yield race("t-SNE, Swiss roll 3k x 3", make_swiss_roll(3_000, noise=0.3, random_state=1)[0], peers, target=8)
    yield race("t-SNE, uneven clusters 5k x 20", uneven, peers, target=8)
    yield race("t-SNE, Fashion-MNIST 10k x 50", images[:10_000], peers, target=8)
    if everyone:
        yield race("t-SNE, Fashion-MNIST 60k x 50", images, {"openTSNE (fft)": PEERS["openTSNE (fft)"]}, target=6)
        deep = {"openTSNE (bh)": partial(open_tsne, "bh", components=3)}
        yield race("t-SNE in 3D, Fashion-MNIST 10k x 50", images[:10_000], deep, target=None, components=3)
    yield first_draft("t-SNE first draft, Fashion-MNIST 10k x 50", images[:10_000], target=0.3)


def race(work: str, table: np.ndarray, peers: dict[str, Peer], target: float | None, components: int = 2) -> Row:
    """Time is compared with the fastest peer, and quality with the best that any peer reaches."""
    frame = pd.DataFrame(table).add_prefix("v")
    mapped(frame[:100], method="tsne", components=components)
    our_seconds, ours = timed(partial(mapped, frame, method="tsne", components=components), 3)
    runs = {name: timed(partial(peer, table)) for name, peer in peers.items()}
    fastest = min(runs, key=lambda name: runs[name][0])

    quality = judge(table)
    recall, divergence = quality(ours)
    recalls, divergences = zip(*(quality(scores) for _, scores in runs.values()), strict=True)
    text = f"recall {recall:.3f} (best peer {max(recalls):.3f}), KL {divergence:.3f} (best peer {min(divergences):.3f})"

    def is_good(its_recall: float, its_divergence: float) -> bool:
        return its_recall >= max(recalls) - 0.01 and its_divergence <= 1.03 * min(divergences)

    # The fastest peer may owe its speed to a worse map, so name the fastest one that is as good as the best, too.
    good = [name for name, one, other in zip(runs, recalls, divergences, strict=True) if is_good(one, other)]
    if good and fastest not in good:
        equal, place = min(good, key=lambda name: runs[name][0]), list(runs).index(fastest)
        text += f". The fastest peer has recall {recalls[place]:.3f}, KL {divergences[place]:.3f}"
        text += f"; {runs[equal][0] / our_seconds:.1f}x {equal}, the fastest within the quality bounds"
    return Row(work, our_seconds, fastest, runs[fastest][0], target, text, is_good(recall, divergence))


def judge(table: np.ndarray) -> Callable[[np.ndarray], tuple[float, float]]:
    """10-neighbour recall and exact KL divergence of any map, by code that is not ours."""
    joint = openTSNE.affinity.PerplexityBasedNN(table, 30, method="exact", n_jobs=-1).P.tocoo()
    joint.eliminate_zeros()
    truth = ten_neighbours(table)

    def quality(scores: np.ndarray) -> tuple[float, float]:
        scores = scores.astype(float)
        recall = (truth[:, :, None] == ten_neighbours(scores)[:, None]).any(axis=2).mean()
        blocks = np.array_split(scores, len(scores) // 100 + 1)
        normaliser = sum((1 / (1 + cdist(block, scores, "sqeuclidean"))).sum() for block in blocks) - len(scores)
        q = 1 / (1 + ((scores[joint.row] - scores[joint.col]) ** 2).sum(axis=1)) / normaliser
        return float(recall), float(joint.data @ np.log(joint.data / q))

    return quality


def ten_neighbours(points: np.ndarray) -> np.ndarray:
    return NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)


def first_draft(work: str, table: np.ndarray, target: float) -> Row:
    data, arrivals = prepared(as_columns(table), "none"), []
    started = time.perf_counter()
    fit_tsne(data, TsneOptions(), 0, lambda _, draft: arrivals or arrivals.append((draft(), time.perf_counter())))
    draft, arrived = arrivals[0]
    drawn = int(np.isfinite(draft.scores).all(axis=1).sum())
    return Row(
        work, arrived - started, target=target, quality=f"{drawn:,} rows drawn", quality_holds=drawn == len(table)
    )
