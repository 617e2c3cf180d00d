"""Runs Dimlens and its peers side by side, and prints the table of docs/performance.md.

python benchmarks/run.py [PART ...]     with no part named, all of them
"""

import importlib
import os
import platform
import sys

from harness import Row

PARTS = (
    "reading",
    "formats",
    "shaping",
    "linear",
    "methods",
    "distances",
    "clustering",
    "segments",
    "tsne",
    "umap_maps",
    "supplementary",
    "libraries",
    "page",
    "heat_map",
    "figures",
    "interfaces",
    "export",
    "sweep",
    "load",
)


def seconds(value: float | None) -> str:
    return "" if value is None else f"{value * 1000:.0f} ms" if value < 1 else f"{value:.3g} s"


def line(row: Row) -> str:
    ratio = row.theirs and row.theirs / row.ours
    target, met = "", True
    if row.target is not None:
        target, met = (
            (f"{row.target:g}x", ratio >= row.target) if ratio else (seconds(row.target), row.ours <= row.target)
        )
    peer = f"{row.peer}: {seconds(row.theirs)}" if ratio else ""
    quality = row.quality + ("" if row.quality_holds else " **(missed)**")
    cells = [
        row.work,
        seconds(row.ours),
        peer,
        f"{ratio:.1f}x" if ratio else "",
        target + ("" if met else " **(missed)**"),
        quality,
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No part is called {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}, Python {platform.python_version()}")
    for part in sys.argv[1:] or PARTS:
        print(f"\n### {part}\n\n| Work | Dimlens | Peer | Ratio | Target | Quality |\n|---|---|---|---|---|---|")
        for row in importlib.import_module(part).rows():
            print(line(row), flush=True)
