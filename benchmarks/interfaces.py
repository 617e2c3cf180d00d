"""Every chart, command and Python call, on a small table and a large one, to show which is slowest."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Row, blobs, timed, write_csv

import dimlens
from dimlens.core.analysis import Analysis
from dimlens.core.charts.registry import CHARTS, cluster_charts, component_charts
from dimlens.core.dataset import file_dataset
from dimlens.core.hosting.jobs.warm import warm
from dimlens.core.pipeline import clustering, embedding
from dimlens.core.recipe import parse_recipe
from dimlens.core.view.scene import Scene
from dimlens.core.view.state import State

RECIPE = {"cluster": {"method": "kmeans"}}
SLOWEST = 3


def charts(path: Path, size: str) -> Iterator[Row]:
    analysis = Analysis(file_dataset(path), parse_recipe(RECIPE))
    analysis[embedding], analysis[clustering]
    scene = Scene(analysis, State())
    names = ["map", *component_charts(scene), *cluster_charts(scene)]
    seconds = {name: timed(partial(CHARTS[name], scene))[0] for name in names}
    slowest = ", ".join(
        f"{name} {seconds[name]:.3f} s" for name in sorted(seconds, key=seconds.get)[: -SLOWEST - 1 : -1]
    )
    yield Row(
        f"All {len(names)} charts with their statistics, {size}", sum(seconds.values()), quality=f"slowest: {slowest}"
    )


def commands(path: Path, size: str) -> Iterator[Row]:
    (recipe := path.with_name("recipe.json")).write_text(json.dumps(RECIPE))
    program = Path(sys.executable).with_name("dimlens")
    for name, arguments in (("inspect", []), ("run", ["--recipe", recipe, "--out", path.with_name("out")])):
        command = partial(subprocess.run, [program, name, path, *arguments], check=True, capture_output=True)
        yield Row(f"`dimlens {name}`, {size}", timed(command, 3 if path.stat().st_size < 1e8 else 1)[0])
    yield Row(f"`dimlens.analyse`, {size}", timed(partial(dimlens.analyse, path, RECIPE), 3)[0])


def large_run(folder: str, shape: tuple[int, int] = (20_000, 3_000)) -> Row:
    path = write_csv(blobs(*shape, shares=(0.6, 0.3, 0.09, 0.01), seed=3), Path(folder, "table.csv"))
    (recipe := path.with_name("recipe.json")).write_text(json.dumps(RECIPE))
    command = [Path(sys.executable).with_name("dimlens"), "run", path, "--recipe", recipe, "--out", Path(folder, "out")]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    seconds, (_, child.returncode, used) = timed(partial(os.wait4, child.pid, 0))
    cpu, gigabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
    holds = not child.returncode and cpu <= 30 and gigabytes <= 2
    quality = f"{cpu:.0f} CPU s, {gigabytes:.1f} GB"
    return Row(f"`dimlens run`, {shape[0]:,} x {shape[1]:,}", seconds, quality=quality, quality_holds=holds)


def rows() -> Iterator[Row]:
    warm()
    with tempfile.TemporaryDirectory() as folder:
        sizes = {
            "500 x 12": (500, 12),
            "100k x 20": (100_000, 20),
            "1M x 20": (1_000_000, 20),
            "200 x 20,000": (200, 20_000),
        }
        for size, shape in sizes.items():
            path = write_csv(blobs(*shape, shares=(0.6, 0.3, 0.09, 0.01), seed=3), Path(folder, "table.csv"))
            if shape[0] == 500:
                list(charts(path, size))  # imports
            yield from charts(path, size)
            yield from commands(path, size)
        yield large_run(folder)
