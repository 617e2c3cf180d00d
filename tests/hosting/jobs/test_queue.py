import io
import os
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from hosting.programs import alive
from hosting.stages import faulty, gated, greedy
from hosting.users import csv_bytes, until

from dimlens.core.analysis import Pending
from dimlens.core.base.settings import Settings
from dimlens.core.hosting.jobs import children
from dimlens.core.hosting.jobs.board import HEARTBEAT_SECONDS, WATCHER_SECONDS
from dimlens.core.hosting.services import Services
from dimlens.core.recipe import Recipe


@dataclass
class Page:
    services: Services
    owner: str
    dataset: str
    name: str = "1"

    def analysis(self, seed):
        return self.services.analysis(self.owner, self.dataset, Recipe(seed=seed))

    def want(self, seed=0, stage=gated, asked=0):
        """The job's status, or None once the result is there."""
        try:
            self.analysis(seed)[stage]
        except Pending as pending:
            return self.services.jobs.watch(self.name, self.owner, [pending], asked)[pending.key]
        return None

    def failure(self, stage=gated):
        return until(lambda: self.want(0, stage).failure).message.key

    def cancel(self):
        self.services.jobs.watch(self.name, self.owner, [])

    def job(self, seed=0):
        return self.services.jobs.board.job(self.analysis(seed).key(gated))

    def processes(self, seed):
        return list((self.services.settings.data_dir / "signals").glob(f"started-{seed}-*"))

    def start(self, seed=0):
        before = set(self.processes(seed))
        (new,) = until(lambda: self.want(seed) and set(self.processes(seed)) - before)
        return psutil.Process(int(new.name.rpartition("-")[2]))

    def finish(self, seed=0):
        (self.services.settings.data_dir / "signals" / f"open-{seed}").touch()
        until(lambda: self.want(seed) is None)
        return self.analysis(seed)[gated]


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(children, "PRELOADED", [*children.PRELOADED, "pytest"])  # this run's main script imports it
    started = []

    def start(**settings):
        (tmp_path / "signals").mkdir(exist_ok=True)
        started.append(Services(Settings(data_dir=tmp_path, warm=False, **settings)))
        started[-1].jobs.start_workers()
        return started[-1]

    yield start
    for services in started:
        services.jobs.stop_workers()


def visit(services, owner="ann", content=None):
    return Page(services, owner, services.uploads.add(owner, "t.csv", io.BytesIO(content or csv_bytes()), None).id)


def backdate(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_a_job_reports_progress_and_a_draft_and_then_its_result(server):
    page = visit(server())
    process = page.start(7)
    assert (page.want(7).phase, page.want(7).fraction) == ("running", 0.5)
    assert page.services.jobs.draft(page.analysis(7).key(gated)) == "so far"
    assert process.nice() > psutil.Process().nice() or process.nice() >= 10
    assert not psutil.LINUX or int(Path(f"/proc/{process.pid}/oom_score_adj").read_bytes()) == 1000
    assert page.finish(7) == 7


def test_cancel_ends_the_process_and_an_overtaken_poll_does_not_revive_it(server):
    page = visit(server())
    process, before_cancel = page.start(), time.time()
    page.cancel()
    page.want(asked=before_cancel)
    until(lambda: not alive(process) and not page.job().folder.exists())


def test_a_newer_request_supersedes_the_older(server):
    page = visit(server())
    older = page.start(1)
    page.start(2)
    until(lambda: not alive(older))
    assert page.finish(2) == 2


def test_another_browser_cannot_cancel_with_the_same_page_id(server):
    page = visit(server())
    page.start()
    visit(page.services, "bob").cancel()
    assert page.job().watched()


def test_a_closed_page_loses_its_job_unless_it_comes_back(server):
    page = visit(server())
    process = page.start()
    mark = page.job().folder / "watchers" / "ann.1"
    page.services.jobs.leave("1", "ann")
    assert page.job().watched() and page.job().age("watchers/ann.1") > WATCHER_SECONDS / 2
    assert page.want().phase == "running" and page.job().age("watchers/ann.1") < WATCHER_SECONDS / 2
    backdate(mark, WATCHER_SECONDS + 1)
    until(lambda: not alive(process))


def test_copies_of_one_table_share_a_job_that_outlives_whoever_started_it(server):
    ann = visit(server())
    bob = Page(ann.services, "bob", ann.services.uploads.copy("ann", ann.dataset, "bob", {}))
    ann.start()
    assert bob.want().phase == "running"
    ann.cancel()
    assert bob.finish() == 0
    assert len(ann.processes(0)) == 1


def test_deleting_a_table_ends_its_job_but_not_the_work_on_a_copy(server):
    ann = visit(server())
    bob = Page(ann.services, "bob", ann.services.uploads.copy("ann", ann.dataset, "bob", {}))
    process = ann.start()
    ann.services.delete("ann", ann.dataset)
    until(lambda: not alive(process))
    assert bob.finish() == 0


def test_waiting_users_see_their_place_and_quick_work_passes_them(server):
    services = server(workers=1)
    ann, bob, cat, dan = (visit(services, name) for name in ("ann", "bob", "cat", "dan"))
    ann.start(1)
    assert bob.want(2).place == 1
    backdate(bob.job(2).folder / "queued.slow", 1)
    assert cat.want(3).place == 2
    assert dan.finish(100) == 100
    ann.cancel()
    bob.start(2)
    assert cat.want(3).place == 1


def test_a_short_job_passes_a_longer_one_unless_that_has_waited(server):
    services = server(workers=0)
    ann, bob = visit(services, "ann"), visit(services, "bob")
    assert [ann.want(200).place, bob.want(100).place, ann.want(200).place] == [1, 1, 2]
    backdate(ann.job(200).folder / "queued.quick", 1)
    assert [ann.want(200).place, bob.want(100).place] == [1, 2]


def test_one_user_cannot_take_every_worker(server):
    ann = visit(server(workers=2))
    second_tab = Page(ann.services, "ann", ann.dataset, "2")
    ann.start(1)
    assert second_tab.want(2).phase == "held"
    assert visit(ann.services, "bob").finish(3) == 3
    ann.finish(1)
    assert second_tab.finish(2) == 2


def test_a_killed_job_says_so_and_can_be_tried_again(server):
    page = visit(server())
    page.start().kill()
    assert page.failure() == "jobs.crashed"
    page.cancel()
    assert page.finish() == 0


def test_a_job_is_stopped_at_its_time_limit(server):
    assert visit(server(job_seconds=1)).failure() == "jobs.out_of_time"


def test_a_job_is_stopped_at_its_memory_limit(server):
    assert visit(server(job_memory_mb=450)).failure(greedy) == "jobs.out_of_memory"


def test_a_stopping_worker_hands_its_job_on(server):
    first = visit(server())
    process = first.start()
    first.services.jobs.stop_workers()
    assert not alive(process)
    assert Page(server(), "ann", first.dataset).finish() == 0


def test_a_job_is_run_again_after_one_dead_worker_but_not_after_two(server):
    page = visit(server(workers=0))
    page.want()
    for expected in ("queued", "failed"):
        page.job().mark("claim")
        for mark in page.job().folder.glob("[cr]*"):
            backdate(mark, HEARTBEAT_SECONDS + 1)
        page.services.jobs.board.note_worker()
        assert page.want().phase == expected


def test_without_a_worker_the_page_is_told(server):
    page = visit(server(workers=0))
    assert page.want().phase == "queued"
    backdate(page.job().folder / "request", HEARTBEAT_SECONDS + 1)
    assert page.failure() == "jobs.no_worker"


def test_without_fork_a_process_is_kept_for_the_next_job_and_logs_no_values(server, monkeypatch, capfd):
    monkeypatch.setattr(children, "START_METHOD", "spawn")
    page = visit(server(), content=b"name\nconfidential")
    process = page.start(1)
    page.finish(1)
    until(lambda: page.job(1).has("done"))
    assert page.start(2) == process
    page.finish(2)
    until(lambda: page.job(2).has("done"))
    assert page.failure(faulty) == "jobs.crashed"
    logged = capfd.readouterr().err
    assert "ValueError" in logged and "confidential" not in logged
