"""The Python interface: the same analysis as the page and the command line."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.analysis import Analysis
from .core.arrays import Floats, Ints
from .core.cluster import CLUSTERERS
from .core.dataset import Dataset, file_dataset
from .core.export.summary import summary
from .core.pipeline import clustering, embedding, prepared
from .core.recipe import parse_recipe

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """A finished analysis. The slower statistics are computed when they are asked for."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        clustered = analysis.recipe.cluster.method in CLUSTERERS
        self.used_rows: Ints = analysis[prepared].rows
        self.scores: Floats = analysis[embedding].scores
        self.clusters: Ints | None = analysis[clustering].labels if clustered else None

    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        return summary(self._analysis)


def analyse(data: "str | PathLike[str] | pd.DataFrame", recipe: Mapping[str, Any] | None = None, **keys: Any) -> Result:
    """Analyse a file or a DataFrame. `keys` are recipe keys too, and override those in `recipe`.

    Raises `UserError`, whose text names the cause, where the data or the recipe cannot be analysed.
    """
    return Result(Analysis(_dataset(data), parse_recipe({**(recipe or {}), **keys})))


def _dataset(data: "str | PathLike[str] | pd.DataFrame") -> Dataset:
    if isinstance(data, str | PathLike):
        return file_dataset(Path(data))
    from .core.reading.frames import table_from_frame

    return Dataset("frame", "DataFrame", table_from_frame(data), "frame")
