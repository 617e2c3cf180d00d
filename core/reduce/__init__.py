"""The reduction methods, in the order the page offers them."""

from . import nmf, pca, tsne
from .method import Reducer

REDUCERS: dict[str, Reducer] = {
    "pca": pca.METHOD,
    "nmf": nmf.METHOD,
    "tsne": tsne.METHOD,
}
