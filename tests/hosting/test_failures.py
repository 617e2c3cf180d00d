"""Real processes, killed in mid-work. Each time the user gets the result or a message, and loses nothing."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from hosting.programs import alive, free_port, gunicorn, job_process, running
from hosting.users import User, csv_bytes, until
from redis import Redis

from dimlens.core.hosting.jobs.board import HEARTBEAT_SECONDS

TABLE = csv_bytes(rows=20_000, columns=4)  # enough for t-SNE to be a job that can be caught in the act


def tsne(seed):
    return {"recipe": {"reduce": {"method": "tsne"}, "seed": seed}}


def has_map(user):
    return "t-SNE" in user.text("headline") and user.slots.get("progress") is None


def start_job(user, data, seed):
    """Returns once the fit is under way."""
    user.render(tsne(seed))
    until(lambda: user.render() and any(data.glob("jobs/*.fitted-*/draft")))


def skip_the_wait_for_a_heartbeat(data):
    for claim in data.glob("jobs/*/claim"):
        os.utime(claim, (time.time() - HEARTBEAT_SECONDS - 1,) * 2)


def test_one_machine(tmp_path):
    port, settings = free_port(), {"data_dir": tmp_path, "warm": False}
    with running("python", "app.py", "--no-browser", "--port", port, port=port, **settings) as server:
        user = User(f"http://127.0.0.1:{port}/")
        user.upload(TABLE)
        held = user.state["dataset"]
        proxied = {"X-Forwarded-For": "192.0.2.7", "Accept-Encoding": "gzip"}
        page = user.redraw(headers=proxied)
        assert page.headers["Content-Encoding"] == "gzip"

        start_job(user, tmp_path, 1)
        job_process(server).kill()
        assert "stopped unexpectedly" in user.settle().text("progress")
        assert has_map(user.retry())

        start_job(user, tmp_path, 2)
        family = server.children(recursive=True)
        server.kill()
        until(lambda: not any(map(alive, family)))

    skip_the_wait_for_a_heartbeat(tmp_path)
    with gunicorn(port, **settings) as server:
        user.render({"dataset": "sample-iris", "recipe": {}})
        user.act("reopen", dataset=held)
        assert user.state["recipe"] == tsne(2)["recipe"]
        assert has_map(user.settle())
        assert user.redraw().headers["Connection"] == "close", "so that a free process takes the next request"

        entries = list(tmp_path.glob("cache/*/fitted-*"))
        for entry in entries:
            entry.write_bytes(b"damaged")
        assert has_map(user.settle(tsne(1)))
        assert any(entry.stat().st_size > 1_000 for entry in entries)

        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(
                b"PUT /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\na,b\n1,2\n3,5\n"
            )
            connection.shutdown(socket.SHUT_WR)
            assert b"cut short" in connection.makefile("rb").read()
        assert [path.read_bytes() for path in tmp_path.glob("uploads/*/*/*content*")] == [TABLE]

        start_job(user, tmp_path, 3)
        family = server.children(recursive=True)
        user.http.close()
        server.terminate()
        assert server.wait(30) == 0
        until(lambda: not any(map(alive, family)))
        assert not any(tmp_path.glob("jobs/*/failed.*"))


def test_two_web_processes_and_two_workers_on_redis(tmp_path):
    port, redis_port = free_port(), free_port()
    settings = {"data_dir": tmp_path, "warm": False, "redis_url": f"redis://127.0.0.1:{redis_port}"}
    redis = ["redis-server", "--port", redis_port, "--bind", "127.0.0.1", "--save", "", "--dir", tmp_path]
    with ExitStack() as stack:
        queue = stack.enter_context(running(*redis, port=redis_port))
        workers = [stack.enter_context(running("dimlens", "worker", workers=1, **settings)) for _ in range(2)]
        ports = [port, free_port()]
        webs = [stack.enter_context(gunicorn(number, workers=0, **settings)) for number in ports]
        user = User(f"http://127.0.0.1:{port}/")
        user.upload(TABLE)

        start_job(user, tmp_path, 1)
        assert not any(map(job_process, webs))
        next(filter(job_process, workers)).kill()
        skip_the_wait_for_a_heartbeat(tmp_path)
        user.address = f"http://127.0.0.1:{ports[1]}/"
        assert has_map(user.settle())

        queue.kill()
        assert has_map(user.settle(tsne(2)))
        stack.enter_context(running(*redis, port=redis_port))
        with Redis(port=redis_port) as client:
            until(lambda: client.info("clients")["blocked_clients"] == 2)  # the living worker's two queues
            assert has_map(user.settle(tsne(3)))
            assert client.info("commandstats")["cmdstat_rpush"]["calls"]


@pytest.mark.skipif(
    sys.platform != "linux" or subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode != 0,
    reason="needs a mount namespace, for a small disk of its own",
)
def test_a_full_disk(tmp_path):
    port = free_port()
    script = f'mount -t tmpfs -o size=4m small "$0" && exec "$1" app.py --no-browser --port {port}'
    command = ["unshare", "-rm", "sh", "-c", script, tmp_path, sys.executable]
    with running(*command, port=port, data_dir=tmp_path, warm=False, reserve_mb=0) as server:
        user, filler = User(f"http://127.0.0.1:{port}/"), Path(f"/proc/{server.pid}/root{tmp_path}/filler")
        user.upload(TABLE)
        user.settle({"recipe.scaling": "none"})
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(5_000_000))

        assert "disk is full" in user.upload(TABLE)["message"]
        user.render({"recipe.scaling": "robust"})
        assert "could not save" in user.keeping["message"]
        assert "PC1" in user.text("headline")
        assert "disk may be full" in user.settle(tsne(1)).text("progress")
        user.act("reopen", dataset=user.state["dataset"])
        assert user.state["recipe"] == {"scaling": "none"}

        filler.unlink()
        assert has_map(user.settle(tsne(1)))
