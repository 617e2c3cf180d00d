import errno
import gzip
import io
import json
import os
import shutil
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from hosting.users import csv_bytes

from dimlens.core import pipeline, shaping
from dimlens.core.analysis import Pending
from dimlens.core.base import UserError
from dimlens.core.base.settings import MEGABYTE, Settings
from dimlens.core.hosting.secret import site_secret
from dimlens.core.hosting.services import Services
from dimlens.core.reading.cells.spelling import sort_of, spelling
from dimlens.core.recipe import Recipe, upgraded

CONTENT = csv_bytes()


@pytest.fixture
def start(tmp_path):
    return lambda **settings: Services(Settings(data_dir=tmp_path, **settings))


def add(services, owner="ann", content=CONTENT, size=None):
    return services.uploads.add(owner, "t.csv", io.BytesIO(content), size or len(content)).id


def refusal(work, *arguments, **named):
    with pytest.raises(UserError) as raised:
        work(*arguments, **named)
    return raised.value.notice.message.key


def later(monkeypatch, seconds):
    then = time.time() + seconds
    monkeypatch.setattr(time, "time", lambda: then)


def test_uploads_states_links_and_the_secret_survive_a_restart_and_any_sweep(start, monkeypatch):
    before = start()
    held = add(before)
    before.uploads.keep_state("ann", held, {"recipe": {"seed": 3}})
    link = before.links.make("ann", held, {"view": {"x": 2}})
    later(monkeypatch, 10 * 365 * 24 * 3600)
    after = start(disk_cache_mb=1, quota_mb=1)
    after.sweep()
    assert after.uploads.find("ann", held).content.read_bytes() == CONTENT
    assert after.uploads.state("ann", held) == {"recipe": {"seed": 3}}
    assert after.links.of("ann") == [link] and after.secret == before.secret


def test_the_first_stored_format_is_read(start, tmp_path):
    folder = tmp_path / "uploads" / "ann" / ("a" * 32)
    folder.mkdir(parents=True)
    (folder / "about.json").write_text('{"version": 1, "name": "t.csv", "time": 1, "size": 9, "digest": "d"}')
    (folder / "state.json").write_text('{"version": 1, "state": {"recipe": {"seed": 1}}}')
    (tmp_path / "links").mkdir()
    link = {"version": 1, "token": "b" * 32, "owner": "ann", "dataset": "sample-iris", "state": {}, "time": 1}
    (tmp_path / "links" / f"ann.{'b' * 32}.json").write_text(json.dumps(link))
    assert start().uploads.state("ann", "a" * 32) == {"recipe": {"seed": 1}}
    assert start().links.open("b" * 32, "bob") == ("sample-iris", {"recipe": upgraded({})})


def test_a_later_format_is_never_overwritten_and_a_damaged_record_costs_no_file(services):
    held = add(services)
    folder = services.uploads.folder / "ann" / held
    (folder / "state.json").write_text('{"version": 2}')
    assert refusal(services.uploads.keep_state, "ann", held, {"recipe": {}}) == "storage.newer"
    assert (folder / "state.json").read_text() == '{"version": 2}'
    (folder / "about.json").write_text("{")
    services.sweep()
    assert services.uploads.of("ann") == [] and (folder / "content").exists()


def test_an_upload_cut_short_or_too_large_leaves_nothing(start):
    services = start(max_upload_mb=1)
    assert refusal(add, services, size=len(CONTENT) + 1) == "storage.cut_short"
    assert refusal(add, services, size=2 * MEGABYTE) == "storage.too_large"
    assert refusal(services.uploads.add, "ann", "t", io.BytesIO(bytes(2 * MEGABYTE)), None) == "storage.too_large"
    assert not list(services.uploads.folder.glob("*/*"))


def test_a_full_quota_refuses_the_new_upload_and_keeps_the_old(start):
    services, content = start(user_quota_mb=1, quota_mb=2), bytes(800_000)
    first = add(services, "ann", content)
    assert refusal(add, services, "ann", content) == "storage.your_quota"
    assert refusal(services.uploads.add, "ann", "t", io.BytesIO(content), None) == "storage.your_quota"
    add(services, "bob", content)
    assert refusal(add, services, "cat", content) == "storage.quota"
    assert [upload.id for upload in services.uploads.of("ann")] == [first]
    services.delete("ann", first)
    add(services, "cat", content)


def test_results_give_way_to_an_upload_on_a_full_disk(start, monkeypatch, tmp_path):
    services = start(reserve_mb=1)
    services.cache.store("old/fit", np.zeros(100_000))
    os.utime(tmp_path / "cache/old/fit", (0, 0))
    usage = shutil.disk_usage(tmp_path)

    def two_megabytes(_):
        return usage._replace(free=2 * MEGABYTE - sum(path.stat().st_size for path in tmp_path.rglob("*")))

    monkeypatch.setattr(shutil, "disk_usage", two_megabytes)
    add(services, content=bytes(600_000))
    assert not (tmp_path / "cache/old/fit").exists()
    assert refusal(add, services, content=bytes(600_000)) == "storage.disk_full"


def test_sixty_copies_store_the_file_once_and_outlive_the_original(services):
    content = bytes(MEGABYTE)
    held = add(services, content=content)
    token = services.links.make("ann", held, {}).token
    copies = {f"s{number}": services.links.open(token, f"s{number}")[0] for number in range(60)}
    assert services.uploads.quotas.used() < 2 * MEGABYTE
    services.cache.store(f"{held}/fit", 1)
    services.delete("ann", held)
    assert refusal(services.links.open, token, "late") == "hosting.link.dead"
    for student, copy in copies.items():
        assert services.uploads.find(student, copy).content.read_bytes() == content
        assert services.cache.datasets() == {held}
        services.delete(student, copy)
    assert services.cache.datasets() == set() and services.uploads.quotas.used() == 0


def test_a_folder_without_hard_links_serves_and_shares_within_its_quota(start, monkeypatch):
    monkeypatch.setattr(os, "link", Mock(side_effect=PermissionError))
    services, content = start(quota_mb=1), bytes(400_000)
    token = services.links.make("ann", add(services, content=content), {}).token
    copy = services.uploads.find("bob", services.links.open(token, "bob")[0]).content
    assert copy.read_bytes() == content and copy.stat().st_nlink == 1
    assert refusal(services.links.open, token, "cat") == "storage.quota"
    assert not list(services.uploads.folder.glob("cat/*"))


def test_processes_that_start_together_agree_on_a_whole_secret(tmp_path):
    (tmp_path / "secret").touch()  # as a full disk leaves it
    with ThreadPoolExecutor(8) as pool:
        [secret] = set(pool.map(site_secret, [tmp_path] * 8))
    assert len(secret) == 64


def test_a_deletion_does_not_fail_somebody_elses_upload(services, monkeypatch):
    doomed, scan = services.uploads.folder / "bob" / add(services, "bob"), os.scandir

    def deleted_just_before(path):
        if path in (doomed, str(doomed)):
            doomed.rename(services.settings.data_dir / "gone")
        return scan(path)

    monkeypatch.setattr(os, "scandir", deleted_just_before)
    held = add(services)
    assert not doomed.exists() and services.uploads.find("ann", held).content.read_bytes() == CONTENT


def test_opening_a_link_again_never_overwrites_what_was_done_since(services):
    token = services.links.make("ann", add(services), {"recipe": {"seed": 1}}).token
    first, _ = services.links.open(token, "bob")
    assert services.links.open(token, "bob")[0] == first
    services.uploads.keep_state("bob", first, {"recipe": {"seed": 2}})
    assert services.links.open(token, "bob")[0] != first
    assert services.uploads.state("bob", first) == {"recipe": {"seed": 2}}


def test_expiry_takes_copies_links_and_results_too(start, monkeypatch):
    services = start(upload_days=2)
    held = add(services)
    services.links.open(services.links.make("ann", held, {}).token, "bob")
    services.cache.store(f"{held}/fit", 1)
    services.cache.store("sample-iris/fit", 1)
    later(monkeypatch, 24 * 3600)
    services.sweep()
    assert len(services.uploads.of("ann") + services.uploads.of("bob")) == 2
    later(monkeypatch, 25 * 3600)
    assert refusal(services.uploads.find, "ann", held) == "storage.gone"
    services.sweep()
    assert services.uploads.quotas.used() == 0 and services.cache.datasets() == {"sample-iris"}


def test_an_unfinished_upload_is_swept_only_once_it_is_stale(services, monkeypatch):
    folder = services.uploads.folder / "ann" / ("a" * 32)
    folder.mkdir(parents=True)
    (folder / "content").touch()
    services.sweep()
    assert folder.exists()
    later(monkeypatch, 6 * 60)
    services.sweep()
    assert not folder.exists()


def test_a_killed_upload_frees_its_quota_in_seconds(start, monkeypatch):
    services, content = start(user_quota_mb=1), bytes(800_000)
    folder = services.uploads.folder / "ann" / ("a" * 32)
    folder.mkdir(parents=True)
    (folder / ".0123.partial").write_bytes(content)
    assert refusal(add, services, content=content) == "storage.your_quota"
    later(monkeypatch, 10)
    assert services.uploads.find("ann", add(services, content=content)).content.read_bytes() == content


def test_settings_cannot_grow_past_the_quota_but_can_still_change(start):
    services, large = start(user_quota_mb=1), {"recipe": {"note": "x" * 600_000}}
    first, second = add(services), add(services)
    services.uploads.keep_state("ann", first, large)
    assert refusal(services.uploads.keep_state, "ann", second, large) == "storage.state_over_quota"
    assert services.uploads.state("ann", second) == {}
    add(start(), content=bytes(MEGABYTE))
    for held, state in ((first, {"recipe": {"note": "y" * 600_000}}), (second, {"recipe": {"seed": 1}})):
        services.uploads.keep_state("ann", held, state)
        assert services.uploads.state("ann", held) == state


def test_a_linked_copys_settings_count_against_the_quota(start):
    token = (services := start()).links.make("ann", add(services), {"view": {"colour": "x" * 2 * MEGABYTE}}).token
    assert refusal(start(user_quota_mb=1).links.open, token, "bob") == "storage.your_quota"


@pytest.mark.parametrize("code", [errno.EROFS, errno.EACCES])
def test_a_read_only_folder_is_not_called_full(services, monkeypatch, code):
    held = add(services)
    token = services.links.make("ann", held, {}).token
    for name in ("mkdir", "replace", "unlink"):
        monkeypatch.setattr(Path, name, Mock(side_effect=OSError(code, os.strerror(code))))
    assert {
        refusal(add, services),
        refusal(services.uploads.keep_state, "ann", held, {"recipe": {"seed": 1}}),
        refusal(services.links.make, "ann", held, {"view": {"x": 2}}),
        refusal(services.links.revoke, "ann", token),
        refusal(services.delete, "ann", held),
    } == {"storage.read_only"}
    analysis = services.analysis("ann", held, Recipe(), patience=-1)
    with pytest.raises(Pending) as pending:
        analysis[pipeline.table]
    [status] = services.jobs.watch("page", "ann", [pending.value]).values()
    assert status.failure.message.key == "jobs.read_only"


def test_files_that_unpack_large_are_read_one_at_a_time_also_after_a_restart(start, monkeypatch):
    packed, reading, overlaps = gzip.compress(b"a,b\n" + b"1,2\n" * 3_000_000, 1), threading.Lock(), []

    def read_slowly(*_):
        alone = reading.acquire(blocking=False)
        overlaps.append(not alone)
        time.sleep(0.2)
        if alone:
            reading.release()

    monkeypatch.setattr(shaping, "read_table", read_slowly)
    before, after = start(), start()
    with ThreadPoolExecutor(2) as pool:
        held = list(pool.map(lambda _: before.upload("ann", "t.gz", io.BytesIO(packed), None)[0].id, range(2)))
        analyses = [after.analysis("ann", one, Recipe(), patience=60).with_recipe(Recipe()) for one in held]
        list(pool.map(lambda analysis: analysis[pipeline.table], analyses))
    assert overlaps == [False] * 4


def test_a_deleted_table_leaves_the_memory_of_every_web_process(start):
    one, other = start(), start()
    held = add(one)
    tables = [weakref.ref(services.analysis("ann", held, Recipe())[pipeline.table]) for services in (one, other)]
    assert sort_of.cache_info().currsize > 0
    one.delete("ann", held)
    other.sweep()
    assert sort_of.cache_info().currsize == spelling.cache_info().currsize == 0
    assert [table() for table in tables] == [None, None]
