"""The cards and the rules of the Clusters tab, once the clusters are there."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Row, blobs, timed

from dimlens.core.analysis import Analysis
from dimlens.core.dataset import Dataset
from dimlens.core.explain.profiles import profiles
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.explain.segments.rules import rules
from dimlens.core.reading.formats.frames import table_from_frame
from dimlens.core.recipe import parse_recipe


def _rows(count: int, k: int, target: float) -> Iterator[Row]:
    frame = pd.DataFrame(blobs(count, 20)).add_prefix("m")
    frame["churn"] = np.where(frame.m0 + np.random.default_rng(0).normal(size=count) > 0, "yes", "no")
    dataset = Dataset("frame", "frame.csv", table_from_frame(frame), "frame")
    analysis = Analysis(dataset, parse_recipe({"cluster": {"method": "kmeans", "k": k}}))
    analysis[profiles]
    size = f"{count:,} x 20, {k} clusters"
    yield Row(f"Segment cards, {size}", timed(lambda: analysis[portraits])[0], target=target)
    yield Row(f"Cross-validated rules, {size}", timed(lambda: analysis[rules])[0], target=2 * target)


def rows() -> Iterator[Row]:
    import sklearn.tree  # noqa: F401  (a server loads it once)

    yield from _rows(10_000, 5, 0.5)
    yield from _rows(1_000_000, 5, 2)
    yield from _rows(200_000, 40, 2)
