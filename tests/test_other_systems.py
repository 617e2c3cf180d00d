"""Windows and macOS, by what their documentation says that they do."""

import errno
import io
import mimetypes
import runpy
import socket
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from driver import serving

import dimlens
from dimlens import server
from dimlens.app import create_app
from dimlens.core.base import UserError, files
from dimlens.core.samples import sample

ROOT = Path(dimlens.__file__).parent


@pytest.fixture
def held(monkeypatch):
    """By file name, for how many more tries another program has it open. Windows then refuses to move or replace it."""
    tries = {}

    def refusing(operation):
        def attempt(*paths, **options):
            for name in (Path(path).name for path in paths):
                if tries.get(name):
                    tries[name] -= 1
                    raise PermissionError(errno.EACCES, "The file is being used by another process")
            return operation(*paths, **options)

        return attempt

    monkeypatch.setattr(files, "OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(files, "LOCK_WAITS", (0,) * 5)
    for name in ("replace", "read_bytes", "unlink"):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))
    return tries


@pytest.mark.parametrize("name", ["summary.json", "rows.csv", "script.py"])
def test_a_result_that_is_open_elsewhere_is_named_and_no_file_changes(held, tmp_path, name):
    formats = ["summary", "rows", "script"]
    dimlens.analyse(sample("iris").content).save(tmp_path, formats)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    held[name] = 99
    with pytest.raises(UserError, match=f"{name}: it is open in another program"):
        dimlens.analyse(sample("wine").content).save(tmp_path, [*formats, "recipe"])
    held.clear()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_reader_of_the_state_holds_up_nothing(held, services):
    uploads = services.uploads
    table = uploads.add("ann", "a.csv", io.BytesIO(b"a,b\n1,2\n"), None).id
    saved = uploads.folder / "ann" / table / "state.json"
    held["state.json"] = 3
    with files.written_whole(saved) as file:
        file.write(b'{"state": {"recipe": {"seed": 1}}}')
    held["state.json"] = 3
    assert uploads.state("ann", table) == {"recipe": {"seed": 1}}
    held["about.json"] = 3
    uploads.remove("ann", table)
    assert not saved.parent.exists()


def test_scripts_and_styles_keep_their_types_whatever_the_registry_says(services):
    for ending in (".js", ".css"):
        mimetypes.add_type("text/plain", ending)  # as read_windows_registry does
    client = create_app(services).server.test_client()
    paths = ("assets/state.js", "_dash-component-suites/plotly/package_data/plotly.min.js", "assets/base.css")
    assert [client.get(path).mimetype for path in paths] == ["text/javascript", "text/javascript", "text/css"]


def test_a_busy_port_is_reported_where_reusing_an_address_would_take_it(monkeypatch):
    class Winsock(socket.socket):
        def setsockopt(self, level, option, value):
            super().setsockopt(level, socket.SO_REUSEPORT if option == socket.SO_REUSEADDR else option, value)

    monkeypatch.setattr(socket, "socket", Winsock)
    monkeypatch.setattr(socket, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(server, "running_app", Mock(side_effect=AssertionError("It took the port")))
    with socket.socket() as first:
        first.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        first.bind(("127.0.0.1", 0))
        first.listen()
        with pytest.raises(UserError, match=r"already in use\. Choose another"):
            server.serve_locally(*first.getsockname(), open_browser=False)


def test_sixty_browsers_are_served_from_256_descriptors(tmp_path):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (256, r.getrlimit(r.RLIMIT_NOFILE)[1]))"
    command = [sys.executable, "-c", f"{limit}; import dimlens.cli as c; c.main()"]
    with serving(tmp_path, command, warm=False, workers=0) as (address, _), ExitStack() as kept_open:
        for _ in range(6 * 60):
            connection = HTTPConnection(address.split("/")[2], timeout=10)
            kept_open.callback(connection.close)
            connection.request("GET", "/assets/hosting.js")
            assert b"dimlens" in connection.getresponse().read()


@pytest.mark.parametrize(
    ("python", "system", "processor", "build", "told"),
    [
        ((3, 10), "Linux", "x86_64", "linux-x86_64", "3.11 to 3.14, and this is 3.10"),
        ((3, 15), "Windows", "AMD64", "win-amd64", "this is 3.15"),
        ((3, 13), "Darwin", "x86_64", "macosx-11.0-universal2", "Intel Mac"),
        ((3, 13), "Windows", "ARM64", "win-arm64", "win-arm64"),
        ((3, 13), "Windows", "AMD64", "win32", "win32"),
        ((3, 13), "Linux", "riscv64", "linux-riscv64", "riscv64"),
        ((3, 14), "Windows", "ARM64", "win-amd64", None),
        ((3, 11), "Darwin", "arm64", "macosx-11.0-universal2", None),
    ],
)
def test_the_set_up_names_what_it_cannot_serve_and_never_compiles(monkeypatch, python, system, processor, build, told):
    install = runpy.run_path(str(ROOT / "scripts" / "setup_environment.py"))["install"]
    pip = Mock(return_value=1)
    install.__globals__.update(
        ENVIRONMENT=Path("none"),
        venv=Mock(),
        sys=Mock(version_info=python, maxsize=sys.maxsize, exit=sys.exit),
        platform=Mock(system=lambda: system, machine=lambda: processor, python_implementation=lambda: "CPython"),
        sysconfig=Mock(get_platform=lambda: build, get_config_var=lambda _: None),
    )
    monkeypatch.setattr(subprocess, "call", pip)
    with pytest.raises(SystemExit, match=told or "were not installed"):
        install("requirements.txt")
    assert ["--only-binary :all:" in " ".join(call.args[0]) for call in pip.call_args_list] == ([] if told else [True])
