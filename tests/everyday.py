"""Small tables of the kinds that people bring."""

import numpy as np
import pandas as pd

from dimlens import analyse
from dimlens.core.actions.naming import name_cluster

ROWS = 120


def measurements(count=3):
    return pd.DataFrame(np.random.default_rng(0).normal(50, 9, (ROWS, count)).round(2)).add_prefix("m")


def drawn(values, seed=1):
    return np.random.default_rng(seed).choice(values, ROWS)


def notes(frame, recipe=None):
    return " ".join(analyse(frame, recipe).summary()["notes"])


def features(table):
    return [column.name for column in table.columns if column.role == "feature"]


def with_a_named_cluster(scene_for, frame, **recipe):
    recipe.setdefault("cluster", {"method": "kmeans"})
    recipe["cluster_names"] = name_cluster(scene_for(frame, recipe), 1, "Tall")["recipe.cluster_names"]
    return scene_for(frame, recipe)


def word_counts(rows=ROWS, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).poisson(np.linspace(0.05, 0.6, 60), (rows, 60))).add_prefix("w")


def roles(table):
    return {column.name: column.role for column in table.columns}


def engines():
    frame = measurements().assign(drive=drawn(["F", "R", "4"]), fuel=drawn(["G", "D", "E"], 2))
    return frame.assign(drive_desc=frame.drive.map({"F": "Front", "R": "Rear", "4": "All four"}))


def regions():
    people = np.random.default_rng(5).lognormal(10, 1, ROWS).round()
    return measurements(4).mul(people / 1000, axis=0).assign(population=people)
