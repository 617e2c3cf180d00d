"""Every method, chart and export, through Python, the page and the command line, at one and ten times the size.

`python benchmarks/sweep.py [WORD ...]` prints the items of a table, way in or method, as in `tied page` or `kmeans`.
As a part of run.py it gives the worst items of each table and way in. The page is timed as the server's answer, with
no job's start and no browser.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from math import inf
from pathlib import Path
from typing import NamedTuple

import manifolds_rs
import numpy as np
import pandas as pd
from harness import Row
from sklearn import cluster, decomposition, manifold
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import dimlens
from dimlens.app import create_app
from dimlens.core.base.settings import Settings
from dimlens.core.cluster import CLUSTERERS
from dimlens.core.cluster.mixture import SHAPES
from dimlens.core.export.formats import FORMATS
from dimlens.core.hosting.jobs.warm import warm
from dimlens.core.hosting.services import Services
from dimlens.core.reduce import REDUCERS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from hosting.users import User

SIZES = (1, 10)
CAP, PEER_CAP = 2.0, 0.25  # CPU seconds; what takes longer at one size is not run at the next
NOTICED = 0.1  # seconds; nobody waits for less, so it is no gap
Work = Callable[[], object]
Items = Iterator[tuple[str, Work, Work | None]]  # a name, our work and the peer's


def _traits(rows: int, columns: int) -> np.ndarray:
    """Six uneven groups that overlap, on four traits that every column reflects."""
    random = np.random.default_rng(7)
    centres, weights = random.normal(0, 1.5, (6, 4)), random.normal(0, 0.35, (4, columns))
    traits = centres[random.choice(6, rows, p=[0.4, 0.25, 0.15, 0.1, 0.07, 0.03])] + random.normal(size=(rows, 4))
    return traits @ weights + random.normal(0, 0.7, (rows, columns))


def _named(values: np.ndarray) -> pd.DataFrame:
    rows = np.arange(len(values))
    words = {"name": [f"店 {row}" for row in rows], "area": np.array(["north", "south", "west"])[rows % 3]}
    words["size"] = np.where(values[:, 0] > np.median(values[:, 0]), "large", "small")
    return pd.DataFrame(words).join(pd.DataFrame(values).add_prefix("v"))


TABLES: dict[str, Callable[[int], pd.DataFrame]] = {
    "long": lambda size: _named(np.exp(3 + _traits(1_500 * size, 14) / 3).round(2)),
    "wide": lambda size: _named(np.exp(5 + _traits(120, 500 * size) / 3).astype(int)),
    "tied": lambda size: _named((3 + _traits(1_500 * size, 9)).round().clip(1, 5).astype(int)),
}


def _scaled(frame: pd.DataFrame) -> np.ndarray:
    return StandardScaler().fit_transform(frame.iloc[:, 3:])


def _fitting(model, scale=_scaled) -> Callable[[pd.DataFrame], object]:
    return lambda frame: model.fit(scale(frame))


# What a user of a library would run for the same answer, with the same search for k.
PEERS: dict[str, Callable[[pd.DataFrame], object]] = {
    "pca": lambda frame: decomposition.PCA(2).fit_transform(_scaled(frame)),
    "nmf": _fitting(decomposition.NMF(2), lambda frame: MinMaxScaler().fit_transform(frame.iloc[:, 3:])),
    "tsne": lambda frame: manifolds_rs.TSNE(n_epochs=750).fit_transform(_scaled(frame).astype(np.float32)),
    "umap": lambda frame: manifolds_rs.UMAP(min_dist=0.1).fit_transform(_scaled(frame).astype(np.float32)),
    "mds": _fitting(manifold.ClassicalMDS()),
    "factor": _fitting(decomposition.FactorAnalysis(4, rotation="varimax")),
    "kmeans": lambda frame: [cluster.KMeans(k, n_init=10).fit(_scaled(frame)) for k in range(1, 11)],
    "dbscan": lambda frame: cluster.DBSCAN(0.5 * frame.shape[1] ** 0.5).fit(_scaled(frame)),
    "agglomerative": _fitting(cluster.AgglomerativeClustering()),
    "hdbscan": _fitting(cluster.HDBSCAN(20, min_samples=5, copy=True)),
    "mixture": lambda frame: [
        GaussianMixture(k, covariance_type=shape).fit(_scaled(frame)[:, :30]) for k in range(1, 7) for shape in SHAPES
    ],
    "rows": lambda frame: frame.to_csv(io.StringIO()),
    "parquet": lambda frame: frame.to_parquet(io.BytesIO()),
    "workbook": lambda frame: frame.to_excel(io.BytesIO()),
}
QUADRATIC_PEERS = {"mds", "agglomerative", "hdbscan"}  # minutes and gigabytes on the long tables at ten times
PEER_SCRIPT = """
import sys, pandas as pd
from sklearn import cluster, decomposition, preprocessing
frame = pd.read_csv(sys.argv[1])
values = preprocessing.scale(frame.iloc[:, 3:])
frame[["PC1", "PC2"]] = decomposition.PCA(2).fit_transform(values)
frame["cluster"] = [cluster.KMeans(k, n_init=10).fit_predict(values) for k in range(1, 11)][3]
frame.to_csv(sys.argv[2])
"""
RECIPES = {name: {"reduce": {"method": name}} for name in REDUCERS} | {
    name: {"cluster": {"method": name}} for name in CLUSTERERS
}
RECIPES["nmf"] |= {"scaling": "minmax"}
RECIPES["mca"] |= {"features": ["area", "size"]}
EXPORTS = [name for name, kind in FORMATS.items() if kind.section]


def _peer(name: str, frame: pd.DataFrame) -> Work | None:
    too_long = name in QUADRATIC_PEERS and len(frame) > 5_000
    return partial(PEERS[name], frame) if name in PEERS and not too_long else None


def python(path: Path, frame: pd.DataFrame) -> Items:
    """Each chart is drawn for the first method that has it."""
    drawn = set()
    for name, recipe in RECIPES.items():
        results = []
        yield name, lambda: results.append(dimlens.analyse(frame, **recipe)), _peer(name, frame)  # noqa: B023
        for result in results:
            for chart in (chart for chart in result.charts() if chart not in drawn):
                drawn.add(chart)
                yield f"{name} chart {chart}", partial(result.figure, chart), None
            for export in EXPORTS if name == "kmeans" else ():
                yield f"{name} export {export}", partial(result.save, path.parent / "out", export), _peer(export, frame)


class _WithoutJobs(Services):
    def analysis(self, owner, dataset_id, recipe, patience=0):
        return super().analysis(owner, dataset_id, recipe, max(patience, 1e9))


def _download(user: User, export: str) -> bytes:
    response = user.post(f"export/{export}")
    assert response.status_code == 200, response.text
    return response.data


def page(path: Path, _frame: pd.DataFrame) -> Items:
    user = User(create_app(_WithoutJobs(Settings(data_dir=path.parent / "data"))).server)
    yield "upload", lambda: (user.upload(path.read_bytes()), user.render()), None
    for name, recipe in RECIPES.items():
        edits = {
            "reduce": {"method": "pca"},
            "cluster": {"method": "none"},
            "scaling": "standard",
            "features": None,
        } | recipe
        edits = {f"recipe.{key}": value for key, value in edits.items()}
        tabs = ["map", "components" if name in REDUCERS else "clusters"]
        for tab in tabs + ["heat_map", "table"] * (name == "kmeans"):
            yield f"{name} {tab}", partial(user.render, edits | {"screen.tab": tab}), None
        for export in EXPORTS if name == "kmeans" else ():
            yield f"{name} export {export}", partial(_download, user, export), None


def command(path: Path, _frame: pd.DataFrame) -> Items:
    (recipe := path.with_name("recipe.json")).write_text(json.dumps(RECIPES["kmeans"]))
    run = partial(partial, subprocess.run, check=True, capture_output=True)
    program, out = Path(sys.executable).with_name("dimlens"), path.with_name("out")
    yield "inspect", run([program, "inspect", path]), None
    theirs = run([sys.executable, "-c", PEER_SCRIPT, path, path.with_name("peer.csv")])
    yield "run", run([program, "run", path, "--recipe", recipe, "--out", out]), theirs


WAYS = {"python": python, "page": page, "command": command}


class Time(NamedTuple):
    cpu: float
    wall: float


@dataclass
class Item:
    """The times at each size that was run."""

    name: str
    ours: list[Time]
    theirs: list[Time]
    refused: bool = False

    @property
    def growth(self) -> float | None:
        return self.ours[-1].cpu / self.ours[0].cpu if len(self.ours) > 1 else None

    @property
    def ratio(self) -> float | None:
        """At the largest size that both reached."""
        return self.theirs[-1].cpu / self.ours[len(self.theirs) - 1].cpu if self.theirs else None

    def __str__(self) -> str:
        cells = [f"{one.cpu:6.2f} CPU s {one.wall:6.2f} s" for one in self.ours]
        cells += [f"grows {self.growth:4.1f}x"] if self.growth else ["refused" if self.refused else "capped"]
        cells += [f"{self.ratio:.1f}x the peer at size {SIZES[len(self.theirs) - 1]}"] if self.ratio else []
        return f"{self.name:48}" + " | ".join(cells)


def _time(work: Work) -> Time:
    def now() -> np.ndarray:
        used = os.times()
        return np.array([time.process_time() + used.children_user + used.children_system, time.perf_counter()])

    before = now()
    with warnings.catch_warnings(action="ignore"):
        work()
    return Time(*(now() - before))


def _items(way: str, frame: pd.DataFrame) -> Items:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "table.csv"), index=False)
        yield from WAYS[way](path, frame)


@cache
def _rehearse(way: str, words: tuple[str, ...]) -> None:
    """So that no item pays for an import."""
    warm()
    _measure({}, "", way, _named(_traits(60, 5).round(1) + 9), words, peers=way == "python")


def _measure(
    items: dict[str, Item], table: str, way: str, frame: pd.DataFrame, words: tuple[str, ...], peers: bool = True
) -> None:
    cap, peer_cap = (inf, inf) if way == "command" else (CAP, PEER_CAP)  # a program's start does not grow
    for name, ours, theirs in _items(way, frame):
        if name != "upload" and not all(word in name for word in words):
            continue
        item = items.setdefault(name, Item(f"{table} {way} {name}", [], []))
        if item.ours and item.ours[-1].cpu > cap:
            continue
        try:
            item.ours.append(_time(ours))
        except dimlens.UserError:
            item.refused = True
            continue
        if theirs and peers and not (item.theirs and item.theirs[-1].cpu > peer_cap):
            item.theirs.append(_time(theirs))


def sweep(*words: str) -> Iterator[Item]:
    rest = tuple(word for word in words if word not in TABLES | WAYS)
    for table in [name for name in TABLES if name in words] or TABLES:
        for way in [name for name in WAYS if name in words] or WAYS:
            if way != "command":
                _rehearse(way, rest)
            items: dict[str, Item] = {}
            for size in SIZES:
                _measure(items, table, way, TABLES[table](size), rest)
            yield from (item for item in items.values() if item.ours)


def rows() -> Iterator[Row]:
    for (table, way), group in groupby(sweep(), lambda item: item.name.split()[:2]):
        items = {item.name.split(" ", 2)[2]: item for item in group}
        noticed = {name: item for name, item in items.items() if item.ours[-1].cpu > NOTICED}
        slowest = max(items, key=lambda name: items[name].ours[-1].cpu)
        growths = {name: item.growth for name, item in noticed.items() if item.growth}
        ratios = {name: item.ratio for name, item in noticed.items() if item.ratio}
        said = [f"slowest: {slowest}, {items[slowest].ours[-1].cpu:.1f} CPU s"]
        said += [f"grows most: {name}, {growths[name]:.0f}x" for name in sorted(growths, key=growths.get)[-1:]]
        said += [f"least ahead: {name}, {ratios[name]:.1f}x" for name in sorted(ratios, key=ratios.get)[:1]]
        work = "All {} items, {}, {} table of {:,} x {:,}".format(len(items), way, table, *TABLES[table](10).shape)
        seconds = sum(item.ours[-1].wall for item in items.values())
        yield Row(work, seconds, quality="; ".join(said), quality_holds=min(ratios.values(), default=1) >= 1)


if __name__ == "__main__":
    for found in sweep(*sys.argv[1:]):
        print(found, flush=True)
