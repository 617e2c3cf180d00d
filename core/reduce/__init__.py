"""The reduction methods, in the order the page offers them."""

from . import famd, nmf, pca, tsne, umap
from .method import Reducer

REDUCERS: dict[str, Reducer] = {
    "pca": pca.METHOD,
    "nmf": nmf.METHOD,
    "tsne": tsne.METHOD,
    "umap": umap.METHOD,
    "famd": famd.METHOD,
}
