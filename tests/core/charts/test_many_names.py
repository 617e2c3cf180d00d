"""The map's names, where there are more than the page is sent."""

import numpy as np
import pandas as pd

from dimlens.core.charts.map import draw_map


def test_a_zoom_brings_the_names_inside_it_and_counts_the_rest(scene_for):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 3)), columns=list("abc"))
    table["name"] = [f"row {n}" for n in range(1000)]
    scene = scene_for(table, view={"labels": True})
    layout = draw_map(scene).figure["layout"]
    assert (len(layout["meta"]["labels"]), layout["meta"]["unlisted"]) == (3 + 300, 700)
    assert layout["meta"]["refines"]

    window = {"of": layout["uirevision"], "x": (-0.5, 0.5), "y": (-0.5, 0.5)}
    zoomed = scene_for(table, view={"labels": True, "viewpoints": [window]})
    meta = draw_map(zoomed).figure["layout"]["meta"]
    inside = np.flatnonzero((np.abs(scene.fit.scores[:, :2]) <= 0.5).all(axis=1))
    assert sorted(label["row"] - 1 for label in meta["labels"] if "row" in label) == inside.tolist()
    assert meta["unlisted"] == 0
