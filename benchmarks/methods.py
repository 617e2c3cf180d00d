"""Factor analysis, CA and MCA beside R's psych and FactoMineR, which must be installed. From a data frame."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import Row, analysed, timed

from dimlens.core.pipeline import fitted

ROWS = 10_000
IN_R = """
suppressMessages({{library(psych); library(FactoMineR); library(GPArotation)}})
x <- read.csv("{path}", stringsAsFactors = TRUE)
seconds <- sapply(1:3, function(i) system.time(fit <<- {call})[["elapsed"]])
cat(median(seconds), {shares})
"""


def rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    traits = random.normal(size=(ROWS, 5)) + 0.5 * random.normal(size=(ROWS, 1))
    latent = np.repeat(traits, 6, axis=1) * np.linspace(0.6, 1.2, 30) + random.normal(size=(ROWS, 30))
    ratings = pd.DataFrame((latent + 3).round().clip(1, 5)).add_prefix("q")
    held = "sort(fit$Vaccounted[2, ], TRUE)"
    for extraction, fm, rotation in (("ml", "ml", "oblimin"), ("principal_axis", "pa", "promax")):
        options = {"method": "factor", "components": 5, "extraction": extraction, "rotation": rotation}
        call = f'fa(x, 5, fm = "{fm}", rotate = "{rotation}")'
        yield compare(f"Factors, {extraction}, {rotation}, 10k x 30", ratings, options, call, held)
    options = {"method": "pca", "components": 5, "rotation": "oblimin"}
    yield compare("PCA, oblimin, 10k x 30", ratings, options, 'principal(x, 5, rotate = "oblimin")', held)
    counts, inertias = pd.DataFrame(random.poisson(np.exp(1 + latent / 2))).add_prefix("c"), "fit$eig[1:5, 2] / 100"
    yield compare("CA, 10k x 30", counts, {"method": "ca", "components": 5}, "CA(x, graph = FALSE)", inertias)
    answers = pd.DataFrame(np.array(["red", "green", "blue"])[np.digitize(latent, [-0.7, 0.7])]).add_prefix("a")
    yield compare("MCA, 10k x 30", answers, {"method": "mca", "components": 5}, "MCA(x, graph = FALSE)", inertias)


def compare(work: str, frame: pd.DataFrame, options: dict, call: str, shares: str) -> Row:
    ours, fit = timed(lambda: analysed(frame, reduce=options)[fitted], 5)
    with TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "table.csv"), index=False)
        program = IN_R.format(path=path.as_posix(), call=call, shares=shares)
        answer = subprocess.run(["Rscript", "-"], input=program, capture_output=True, text=True, check=True)
    theirs, *their_shares = map(float, answer.stdout.split())
    error = np.abs(fit.shares - their_shares).max()
    return Row(work, ours, f"R {call.partition('(')[0]}", theirs, 2, f"shares within {error:.0e}", error < 1e-3)
