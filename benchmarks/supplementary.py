"""Supplementary columns against vegan's envfit, which needs R with vegan."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, analysed, blobs, timed

from dimlens.core.analysis import Analysis
from dimlens.core.explain.supplementary import p_values, supplements
from dimlens.core.pipeline import fitted

ENVFIT = """suppressMessages(library(vegan))
given <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE)
seconds <- system.time(fit <- envfit(given[1:2], given[-(1:2)], permutations = 999))[["elapsed"]]
cat(seconds, sprintf("%.12f", c(fit$vectors$r, fit$factors$r)))"""


def _ours(count: int) -> tuple[float, list[float], pd.DataFrame]:
    """The seconds from the data frame on, which include the PCA that envfit is given; the strengths; envfit's input."""
    values, random = blobs(count, 8), np.random.default_rng(0)
    measured = pd.DataFrame(values[:, :5], columns=list("abcde"))
    others = pd.DataFrame(values[:, 5:], columns=["depth", "heat", "rain"])
    others["soil"] = np.where(values[:, 0] > 0, "clay", "sand")
    others["plot"] = [f"p{number}" for number in random.integers(200, size=count)]
    given = measured.join(others)

    def work() -> Analysis:
        analysis = analysed(given, features=list(measured), supplementary=list(others), reduce={"components": 2})
        analysis[p_values([0, 1])]
        return analysis

    seconds, analysis = timed(work)
    scores = pd.DataFrame(analysis[fitted].scores)
    return seconds, [one.strength([0, 1]) for one in supplements(analysis).columns], scores.join(others)


def rows() -> Iterator[Row]:
    ours, strengths, given = _ours(10_000)
    with tempfile.TemporaryDirectory() as folder:
        given.to_csv(path := Path(folder) / "given.csv", index=False)
        theirs, *expected = map(float, subprocess.check_output(["Rscript", "-e", ENVFIT, path], text=True).split())
    gap = float(np.abs(np.subtract(strengths, expected)).max())
    work = "3 supplementary numbers and 2 categories"
    yield Row(f"{work}, 10,000 rows", ours, "vegan's envfit", theirs, 2, f"R² within {gap:.0e}", gap < 1e-8)
    yield Row(f"{work}, 1,000,000 rows", _ours(1_000_000)[0], target=10)
