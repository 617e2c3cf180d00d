"""Stages that a test controls. Each announces its process beside the uploaded file's folder."""

import os
import time

from dimlens.core.analysis import stage


def signals(analysis):
    return analysis.dataset.content.parents[3] / "signals"


def _announce(analysis):
    (signals(analysis) / f"started-{analysis.recipe.seed}-{os.getpid()}").touch()


@stage(lambda a: (a.recipe.seed,), lambda a: 60 if a.recipe.seed < 100 else 1 if a.recipe.seed < 200 else 2.9)
def gated(analysis, progress):
    """Runs until its gate is opened. Seeds from 100 are forecast to be quick, those from 200 only just."""
    progress(0.5, lambda: "so far")
    _announce(analysis)
    while not (signals(analysis) / f"open-{analysis.recipe.seed}").exists():
        time.sleep(0.01)
    return analysis.recipe.seed


@stage(lambda _: (), lambda _: 60)
def greedy(analysis, _):
    held = b"x" * 500_000_000
    time.sleep(60)
    return len(held)


@stage(lambda _: (), lambda _: 60)
def faulty(analysis, _):
    raise ValueError(analysis.dataset.content.read_text())
