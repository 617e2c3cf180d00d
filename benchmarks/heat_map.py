"""The heat map from the click on its tab to its picture, against seaborn's clustermap of the same table."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import seaborn
from harness import Row, blobs, timed, write_csv
from page import click, launch_chromium, opened, serving, sync_playwright, wait_until_idle

from dimlens.core.analysis import Analysis
from dimlens.core.charts.heat_map import draw_heat_map
from dimlens.core.dataset import Dataset
from dimlens.core.explain.row_order import row_order
from dimlens.core.pipeline import embedding, prepared
from dimlens.core.reading.formats.frames import table_from_frame
from dimlens.core.recipe import parse_recipe
from dimlens.core.view.scene import Scene
from dimlens.core.view.state import State

REPEATS = 3
TO_PICTURE = f"""async () => {{
  const start = performance.now();
  {click("#tab-heat_map")};
  return await stopwatch(() => document.querySelector("#heat_map .hm image") && allDrawn()) - start;
}}"""


def _on_the_page() -> float:
    """With every column shown. Each repeat has a table of its own, so that nothing is cached."""
    with tempfile.TemporaryDirectory() as folder, serving(folder) as (address, server), sync_playwright() as playwright:
        seconds = []
        with opened(launch_chromium(playwright), address) as dashboard:
            for seed in range(REPEATS):
                dashboard.upload(write_csv(blobs(1_000, 500, seed=seed), Path(folder) / f"{seed}.csv"))
                dashboard.page.evaluate("() => { dimlens.edit({'view.heat_columns': 500}) }")
                dashboard.settle()
                wait_until_idle(server)
                seconds.append(dashboard.page.evaluate(TO_PICTURE) / 1000)
                dashboard.click("#tab-map")
    return median(seconds)


def _fitted_scene(values: np.ndarray) -> Scene:
    frame = pd.DataFrame(values).add_prefix("v")
    analysis = Analysis(Dataset("frame", "frame.csv", table_from_frame(frame), "frame"), parse_recipe({}))
    analysis[embedding]
    return Scene(analysis, State())


def _clustermap(values: np.ndarray) -> list[int]:
    grid = seaborn.clustermap(values, method="ward")
    grid.savefig(io.BytesIO(), format="png")
    return grid.dendrogram_row.reordered_ind


def rows() -> Iterator[Row]:
    scene = _fitted_scene(blobs(1_000, 500))
    theirs, order = timed(lambda: _clustermap(scene[prepared].values), REPEATS)
    same, ours = scene[row_order].rows.tolist() == order, _on_the_page()
    work = "Heat map of 1,000 x 500, click to picture"
    yield Row(work, ours, target=1)
    yield Row(work, ours, "seaborn's clustermap to PNG", theirs, None, "the same order of rows", same)
    large = _fitted_scene(blobs(1_000_000, 10))
    yield Row("Heat map of 1,000,000 x 10, the figure", timed(lambda: draw_heat_map(large))[0], target=5)
