"""What every benchmark shares: timing, data, and the shape of a result."""

import gzip
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import dimlens
from dimlens.core.analysis import Analysis
from dimlens.core.recipe import FORMAT_VERSION

T = TypeVar("T")
FASHION_MNIST = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


@dataclass(frozen=True)
class Row:
    """One line of the table. `target` is a ratio where there is a peer, and otherwise a limit in seconds."""

    work: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    quality: str = ""
    quality_holds: bool = True


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median wall time of `work`, and its last result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)), result


def fashion_mnist(rows: int) -> np.ndarray:
    """The first training images, a row of 784 pixels each, from Debian's dataset-fashion-mnist."""
    with gzip.open(FASHION_MNIST / "train-images-idx3-ubyte.gz") as images:
        return np.frombuffer(images.read(16 + rows * 784), np.uint8, offset=16).reshape(rows, 784).astype(float)


def blobs(rows: int, columns: int, shares: tuple[float, ...] = (0.2,) * 5, seed: int = 0) -> np.ndarray:
    """Gaussian clusters with the given shares of the rows, in random order."""
    random = np.random.default_rng(seed)
    centres = random.normal(0, 3, (len(shares), columns))
    return centres[random.choice(len(shares), rows, p=shares)] + random.normal(size=(rows, columns))


def write_csv(values: np.ndarray, path: Path) -> Path:
    """With four decimals, under the names v0, v1 and so on."""
    table = pa.table({f"v{number}": column for number, column in enumerate(values.round(4).T)})
    csv.write_csv(table, path)
    return path


def frame(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values).add_prefix("v")


def analysed(table: pd.DataFrame, **recipe: Any) -> Analysis:
    """What `dimlens.analyse` leaves, with today's defaults. The page asks the same object for its statistics."""
    return dimlens.analyse(table, {"version": FORMAT_VERSION, **recipe})._analysis
