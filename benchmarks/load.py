"""A class on one server: each user uploads a small table, and then changes a control every three seconds.

`python benchmarks/load.py 60 120 180` tries those numbers of users; `--help` has the rest. As a part of run.py, a
class lasts 20 seconds. With THOROUGH=1 it lasts two minutes, which is long enough to see whether memory levels off.
"""

import argparse
import os
import random
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
import psutil
from harness import Row

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from hosting.programs import free_port, gunicorn
from hosting.users import User, csv_bytes

INTERVAL = 3.0
BOOT_SECONDS = 10  # the server is loading its kernels
FLAT = 1.15  # the most that memory may grow over the second half of a run
CONTROLS = {
    "recipe.scaling": ["standard", "none", "robust", "minmax"],
    "recipe.reduce.components": [2, 3, 4],
    "recipe.reduce.whiten": [False, True],
    "recipe.cluster": [{"method": "none"}, {"method": "agglomerative"}, {"method": "dbscan"}]
    + [{"method": "kmeans", "k": k} for k in range(2, 7)],
    "view.arrows": [False, True],
    "view.labels": [False, True],
    "screen.tab": ["map", "components", "clusters"],
}
RUSH = {  # how many users choose what
    "UMAP": (7, {"recipe.reduce": {"method": "umap"}}),
    "t-SNE": (7, {"recipe.reduce": {"method": "tsne"}}),
    "Clusters": (6, {"screen.tab": "clusters"}),
    "the first map": (20, {}),
}


@dataclass
class Run:
    seconds: list[float] = field(default_factory=list)  # from a change until no chart on the screen is out of date
    verdicts: list[float] = field(default_factory=list)  # until the headline is too, or the next change is due
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)  # of the server and its children, once a second
    large_fits: int = 0

    def percentile(self, rank: float) -> float:
        return float(np.percentile(self.seconds, rank))

    @property
    def memory(self) -> list[float]:
        """The median of each quarter of the run."""
        return [float(np.median(part)) for part in np.array_split(self.megabytes, 4)]

    def __str__(self) -> str:
        memory = ", ".join(f"{size:.0f}" for size in self.memory)
        verdict = f"with the verdict {np.percentile(self.verdicts, 95):.2f} s"
        return f"{verdict}; {len(self.seconds)} changes, {len(self.errors)} errors; memory by quarter {memory} MB"


def _poll(user: User) -> dict:
    time.sleep(0 if user.reply["unfinished"] else user.pause)
    return user.render(poll=True)


def _student(user: User, seed: int, until: float, run: Run) -> None:
    chance, chosen = random.Random(seed), {path: values[0] for path, values in CONTROLS.items()}
    due = time.monotonic() + chance.uniform(0, INTERVAL)
    while due < until:
        time.sleep(max(0, due - time.monotonic()))
        path = chance.choice(list(CONTROLS))
        chosen[path] = chance.choice([value for value in CONTROLS[path] if value != chosen[path]])
        try:
            reply = user.render({path: chosen[path]}, hurried=True)
            while reply["busy"] and reply["dimmed"] and time.monotonic() < until + 60:
                reply = _poll(user)
            run.seconds.append(time.monotonic() - due)  # from when it was due, so that a backlog counts
            while (reply["busy"] or reply["unfinished"]) and time.monotonic() + user.pause < due + INTERVAL:
                reply = _poll(user)
            run.verdicts.append(time.monotonic() - due)
            if reply.get("message") or "progress failed" in user.text("progress"):
                run.errors.append(reply.get("message") or user.text("progress"))
        except (AssertionError, OSError) as error:
            run.errors.append(repr(error))
        due += INTERVAL


def _analyst(user: User, until: float, run: Run) -> None:
    """Watches one large t-SNE after another."""
    for seed in count():
        reply = user.render({"recipe": {"reduce": {"method": "tsne"}, "seed": seed}})
        while reply["busy"] and time.monotonic() < until:
            time.sleep(user.pause)
            reply = user.render(poll=True)
        if reply["busy"]:
            return
        if "progress failed" in user.text("progress"):
            run.errors.append(user.text("progress"))
            return
        run.large_fits += 1


def _megabytes(server: psutil.Process) -> float:
    total = 0
    for member in [server, *server.children(recursive=True)]:
        with suppress(psutil.Error):
            total += member.memory_full_info().pss  # forked processes share most of their pages
    return total / 1e6


def _with_upload(address: str, content: bytes) -> User:
    user = User(address)
    user.upload(content)
    return user.settle()


@contextmanager
def _server(processes: int = 2) -> Iterator[tuple[str, psutil.Process]]:
    port = free_port()
    with tempfile.TemporaryDirectory() as data, gunicorn(port, processes, data_dir=data, warm=True) as server:
        time.sleep(BOOT_SECONDS)
        yield f"http://127.0.0.1:{port}/", server


def _cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(member.cpu_times()[:4]) for member in [server, *server.children(recursive=True)])


def rush(address: str, server: psutil.Process, rows: int, columns: int) -> Row:
    """Each user has a table of their own. The time runs from the upload until the last has nothing left to wait for."""
    choices = [name for name, (users, _) in RUSH.items() for _ in range(users)]
    users = [User(address) for _ in choices]
    tables = [csv_bytes(rows, columns, seed) for seed in range(len(choices))]
    random.Random(0).shuffle(choices)
    began, spent = time.monotonic(), _cpu_seconds(server)

    def visit(user: User, table: bytes, choice: str) -> float:
        user.upload(table)
        user.render()
        if edits := RUSH[choice][1]:
            user.render(edits)
        while user.reply["busy"]:
            _poll(user)
        return time.monotonic() - began

    with ThreadPoolExecutor(len(users)) as pool:
        seconds = np.array(list(pool.map(visit, users, tables, choices)))
    errors = sum(bool(user.reply.get("message")) or "progress failed" in user.text("progress") for user in users)
    slowest = ", ".join(f"{name} {seconds[np.equal(choices, name)].max():.1f} s" for name in RUSH)
    quality = f"{slowest}; {_cpu_seconds(server) - spent:.1f} CPU s; {errors} errors"
    work = f"{len(users)} users upload {rows:,} x {columns} at once, and 20 choose more; the last"
    return Row(work, seconds.max(), target=5, quality=quality, quality_holds=not errors)


def simulate(users: int, seconds: float = 120, tsne_rows: int = 0, processes: int = 2) -> Run:
    run = Run()
    with _server(processes) as (address, server):
        students = [_with_upload(address, csv_bytes(300, 8, seed)) for seed in range(users)]
        analyst = _with_upload(address, csv_bytes(tsne_rows, 50)) if tsne_rows else None
        until = time.monotonic() + seconds
        threads = [threading.Thread(target=_student, args=(user, at, until, run)) for at, user in enumerate(students)]
        threads += [threading.Thread(target=_analyst, args=(analyst, until, run))] if analyst else []
        for thread in threads:
            thread.start()
        while time.monotonic() < until:
            run.megabytes.append(_megabytes(server))
            time.sleep(1)
        for thread in threads:
            thread.join()
    return run


def rushes() -> Iterator[Row]:
    with _server() as served:
        yield rush(*served, 300, 8)
        yield rush(*served, 2_000, 20)


def rows() -> Iterator[Row]:
    yield from rushes()
    thorough = bool(os.environ.get("THOROUGH"))
    for work, tsne_rows, target in (("", 0, 0.5), (" beside a 60k-row t-SNE", 60_000, 1.0)):
        run = simulate(60, 120 if thorough else 20, tsne_rows=tsne_rows)
        holds = not run.errors and (not thorough or run.memory[3] <= FLAT * run.memory[2])
        work = f"60 users{work}, 95th percentile"
        yield Row(work, run.percentile(95), target=target, quality=str(run), quality_holds=holds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("users", type=int, nargs="+")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--tsne-rows", type=int, default=0, help="run t-SNE on this many rows meanwhile")
    parser.add_argument("--processes", type=int, default=2, help="gunicorn's worker processes")
    asked = parser.parse_args()
    for users in asked.users:
        run = simulate(users, asked.seconds, asked.tsne_rows, asked.processes)
        times = f"median {run.percentile(50):.3f} s, 95th percentile {run.percentile(95):.3f} s"
        print(f"{users} users: {times}; {run}; {run.large_fits} large fits finished", *set(run.errors), sep="\n  ")
