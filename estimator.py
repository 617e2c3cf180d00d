"""Dimlens's t-SNE as a scikit-learn transformer. See docs/methods/tsne.md."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from .core.base import Floats, unwatched
from .core.reduce.neighbour_maps import FEWEST_ROWS
from .core.reduce.placement import place_by_neighbours
from .core.reduce.tsne import TsneOptions, tsne_of
from .core.space.measured import Differences, Given, Points, UnitRows

DENSE_CELLS_AT_MOST = 20_000_000
SPARSE_AXES = 100  # that stand for the columns of a larger sparse matrix
METRICS: dict[str, Callable[[Floats], Points]] = {
    "euclidean": np.asarray,
    "cosine": UnitRows,
    "manhattan": Differences,
    "precomputed": lambda distances: Given(distances, np.arange(len(distances))),
}


class TSNE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """t-SNE, which can also place new rows on its map.

    Parameters
    ----------
    n_components : 1, 2 or 3
    perplexity : float
        Roughly how many neighbours each row stays close to. It is lowered where too few rows differ.
    metric : "euclidean", "cosine", "manhattan" or "precomputed"
    random_state : int, RandomState or None

    Attributes
    ----------
    embedding_ : array of shape (n_samples, n_components)
    perplexity_ : float
        The one that was used.
    """

    def __init__(
        self, n_components: int = 2, *, perplexity: float = 30.0, metric: str = "euclidean", random_state: Any = None
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.metric = metric
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: ARG002
        """Draws the map of an array, a DataFrame or a sparse matrix."""
        check_scalar(self.n_components, "n_components", Integral, min_val=1, max_val=3)
        check_scalar(self.perplexity, "perplexity", Real, min_val=0, include_boundaries="neither")
        if self.metric not in METRICS:
            raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {self.metric!r}.")
        values = self._validated(X, ensure_min_samples=FEWEST_ROWS, copy=True)
        if self.metric == "precomputed" and values.shape[0] != values.shape[1]:
            raise ValueError(f"Precomputed distances must be a square matrix, not one of shape {values.shape}.")
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1))
        self._axes = self._axes_for(values, seed)
        self._points = METRICS[self.metric](self._dense(values))
        # Not validated again: the page allows a narrower range of perplexities than scikit-learn does.
        options = TsneOptions.model_construct(components=self.n_components, perplexity=max(self.perplexity, 1.0))
        fit = tsne_of(self._points, options, seed, unwatched)
        self.embedding_, self.perplexity_ = fit.scores, fit.options.model_dump()["perplexity"]
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Draws the map, and returns each row's place on it."""
        return self.fit(X, y).embedding_.copy()

    def transform(self, X: Any) -> Floats:
        """Places rows beside the fitted ones that they resemble. The map does not change."""
        check_is_fitted(self)
        return place_by_neighbours(self._points, self.embedding_, self._dense(self._validated(X, reset=False)))

    def _validated(self, X: Any, **checks: Any) -> Any:
        given = self.metric == "precomputed"
        sparse = False if given else "csr"
        values = validate_data(self, X, accept_sparse=sparse, dtype=np.float64, ensure_non_negative=given, **checks)
        return normalize(values) if self.metric == "cosine" else values

    def _axes_for(self, values: Any, seed: int) -> TruncatedSVD | None:
        rows, columns = values.shape
        if not issparse(values) or columns <= SPARSE_AXES or rows * columns <= DENSE_CELLS_AT_MOST:
            return None
        if self.metric == "manhattan":
            raise ValueError("This sparse matrix is too large for metric='manhattan'. Use 'cosine', or X.toarray().")
        return TruncatedSVD(SPARSE_AXES, random_state=seed).set_output(transform="default").fit(values)

    def _dense(self, values: Any) -> Floats:
        if self._axes is None:
            return values.toarray() if issparse(values) else values
        reduced = self._axes.transform(values)
        return normalize(reduced) if self.metric == "cosine" else reduced

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric != "precomputed"
        return tags
