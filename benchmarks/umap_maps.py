"""UMAP from a DataFrame, beside manifolds-rs for time and umap-learn for quality, at 15 neighbours and min_dist 0.1.

umap-learn takes minutes, so its maps are kept in the user's cache folder. The first run makes them.
"""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

import manifolds_rs
import numpy as np
import pandas as pd
from harness import Row, blobs, fashion_mnist, timed
from joblib import Memory
from platformdirs import user_cache_path
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, make_swiss_roll
from sklearn.decomposition import PCA
from tsne import mapped, ten_neighbours

from dimlens.core.base import sample_rows


@Memory(user_cache_path("dimlens-benchmarks"), verbose=0).cache
def umap_learn(table: np.ndarray, _version: str) -> np.ndarray:
    from umap import UMAP

    return UMAP(min_dist=0.1, random_state=0, compatibility_layout=False).fit_transform(table)


def manifolds(frame: pd.DataFrame) -> np.ndarray:
    return manifolds_rs.UMAP(min_dist=0.1).fit_transform(frame.to_numpy(np.float32))


def rows() -> Iterator[Row]:
    images = PCA(50, random_state=0).fit_transform(fashion_mnist(60_000)).round(2)
    yield race("UMAP, digits 1,797 x 64", load_digits().data)
    yield race("UMAP, Fashion-MNIST 2k x 50", images[:2_000])
    yield race("UMAP, Swiss roll 3k x 3", make_swiss_roll(3_000, noise=0.3, random_state=1)[0])
    yield race("UMAP, five clusters 10k x 40", blobs(10_000, 40))
    yield race("UMAP, Fashion-MNIST 10k x 50", images[:10_000])
    yield race("UMAP, Fashion-MNIST 60k x 50", images)


def race(work: str, table: np.ndarray) -> Row:
    frame, truth, some = pd.DataFrame(table).add_prefix("v"), ten_neighbours(table), sample_rows(len(table), 1_000, 0)
    mapped(frame[:100], method="umap")
    manifolds(frame[:100])
    our_seconds, ours = timed(partial(mapped, frame, method="umap"), 3)
    their_seconds, theirs = timed(partial(manifolds, frame))
    maps = ours, umap_learn(table, version("umap-learn")), theirs
    recalls = [(truth[:, :, None] == ten_neighbours(scores)[:, None]).any(axis=2).mean() for scores in maps]
    orders = [spearmanr(pdist(table[some]), pdist(scores[some])).statistic for scores in maps]
    text = "recall {:.3f} (umap-learn {:.3f}, manifolds-rs {:.3f}); ".format(*recalls)
    text += "rank correlation of distances {:.2f} ({:.2f}, {:.2f})".format(*orders)
    return Row(work, our_seconds, "manifolds-rs", their_seconds, 3, text, recalls[0] >= recalls[1] - 0.01)
