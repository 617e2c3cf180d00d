"""MDS beside R's vegan, which must be installed, and t-SNE by cosine beside the Euclidean. All from a data frame."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import Row, analysed, blobs, timed

from dimlens.core.pipeline import fitted
from dimlens.core.reduce.method import Embedding

# The sizes that the peers manage in about 15 s.
CLASSICAL_ROWS, ORDINAL_ROWS, TSNE_ROWS = 2_400, 2_000, 10_000
IN_R = """
suppressMessages(library(vegan))
x <- read.csv("{path}")
set.seed(1)
cat(system.time(fit <- {call})[["elapsed"]], {result})
"""


def rows() -> Iterator[Row]:
    classical = {"distance": "braycurtis", "reduce": {"method": "mds"}}
    ordinal = {"distance": "braycurtis", "reduce": {"method": "mds", "ordinal": True}}
    fit_of(abundances(20), ordinal)

    ours, fit = fit_of(table := abundances(CLASSICAL_ROWS), classical)
    theirs, share = in_r(table, "cmdscale(vegdist(x), eig = TRUE)", "fit$GOF[2]")
    error = abs(fit.shares.sum() - share)
    work = f"Principal coordinates, Bray-Curtis, {CLASSICAL_ROWS:,} x 50"
    yield Row(work, ours, "R cmdscale", theirs, 2, f"share within {error:.0e}", error < 1e-5)

    ours, fit = fit_of(table := abundances(ORDINAL_ROWS), ordinal)
    # One start each, where metaMDS would make twenty.
    theirs, stress = in_r(table, "{d <- vegdist(x); monoMDS(d, cmdscale(d))}", "fit$stress")
    work, quality = f"Non-metric MDS, Bray-Curtis, {ORDINAL_ROWS:,} x 50", f"stress {fit.stress:.4f}, R {stress:.4f}"
    yield Row(work, ours, "R monoMDS", theirs, 2, quality, fit.stress < stress + 1e-3)

    for name, recipe in (("Principal coordinates", classical), ("Non-metric MDS", ordinal)):
        yield Row(f"{name}, Bray-Curtis, 10,000 x 50", fit_of(abundances(10_000), recipe)[0], quality="on a sample")

    table, tsne = pd.DataFrame(blobs(TSNE_ROWS, 50)).add_prefix("v"), {"reduce": {"method": "tsne"}}
    fit_of(table[:200], tsne)
    cosine, euclidean = (fit_of(table, tsne | {"distance": name}, 3)[0] for name in ("cosine", "euclidean"))
    yield Row(f"t-SNE, cosine, {TSNE_ROWS:,} x 50", cosine, "Euclidean", euclidean, round(1 / 1.2, 2))


def abundances(rows: int) -> pd.DataFrame:
    """Fifty species, each at its best somewhere on two gradients."""
    random = np.random.default_rng(0)
    sites, optima = random.random((rows, 1, 2)), random.random((50, 2))
    return pd.DataFrame(random.poisson(20 * np.exp(-8 * ((sites - optima) ** 2).sum(axis=2)))).add_prefix("s")


def fit_of(table: pd.DataFrame, recipe: dict, repeats: int = 1) -> tuple[float, Embedding]:
    return timed(lambda: analysed(table, features=list(table), **recipe)[fitted], repeats)


def in_r(table: pd.DataFrame, call: str, result: str) -> list[float]:
    """The seconds, and then the result."""
    with TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        program = IN_R.format(path=path.as_posix(), call=call, result=result)
        answer = subprocess.run(["Rscript", "-"], input=program, capture_output=True, text=True, check=True)
    return [float(word) for word in answer.stdout.split()]
