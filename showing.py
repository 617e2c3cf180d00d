"""`dimlens.show`: the page on a DataFrame, and the work done there back in Python."""

import atexit
import io
import os
import shutil
import subprocess
import sys
import tempfile
import webbrowser
from contextlib import suppress
from math import inf
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .api import Data, Result, index_of, require_frame
from .core.base import UserError, say
from .core.base.settings import Settings
from .core.hosting.services import Services
from .core.hosting.stored.owners import LOCAL
from .core.hosting.stored.storage import Gone
from .core.hosting.visitor import Visitor
from .core.recipe import stamped
from .core.shaping import file_table
from .core.view.keeping import reopening
from .local import add_file, start_address

if TYPE_CHECKING:
    import pandas as pd

# The settings of a hosted site, which would keep this server from working by itself.
NOT_INHERITED = {f"DIMLENS_{name}": "" for name in ("PUBLIC_URL", "PUBLISHED", "REDIS_URL", "WORKERS", "UPLOAD_DAYS")}
STOP_SECONDS = 5


class _Server:
    """One for all of a process's pages. The two processes meet in its data folder, as a site's web processes do."""

    def __init__(self) -> None:
        settings = Settings(redis_url=None, upload_days=None)
        self.folder, self.caller = Path(tempfile.mkdtemp(prefix="dimlens-")), os.getpid()
        self.unread: set[str] = set()  # the tables whose work nobody has asked for
        self.services = Services(settings.model_copy(update={"data_dir": self.folder}))
        own = {"DIMLENS_DATA_DIR": str(self.folder), "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dimlens.show_server", str(self.caller)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            env=os.environ | NOT_INHERITED | own,
            # Either keeps Ctrl+C, and a notebook's Interrupt, from reaching it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        atexit.register(self._leave)
        assert self.process.stdout is not None
        with self.process.stdout as told:
            self.site, _, self.key = told.readline().decode().strip().partition(" ")
        if not self.key:
            raise UserError(say("cli.show.not_started"))

    def _leave(self) -> None:
        """A script that ends right after `show` would close the page before anybody saw it."""
        if os.getpid() != self.caller:  # a fork
            return
        finished_script = not (_in_notebook() or hasattr(sys, "ps1") or hasattr(sys, "last_value"))
        if self.unread and finished_script and self.process.poll() is None:
            if sys.stdin and sys.stdin.isatty():
                with suppress(KeyboardInterrupt):
                    _wait_for_enter("cli.show.enter_to_end")
            else:
                _tell("cli.show.ended")
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        self.process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


_server: _Server | None = None


class Page:
    """A table that is open in the browser, at `url`."""

    def __init__(self, server: _Server, dataset_id: str, index: "pd.Index | None") -> None:
        self._server, self._id, self._index = server, dataset_id, index
        self.url = start_address(server.site, server.key, dataset_id)

    def __repr__(self) -> str:
        return f"<dimlens.Page at {self._server.site}>"

    def result(self) -> Result:
        """The analysis as it stands on the page. Later changes there leave it as it is."""
        services = self._server.services
        try:
            state = reopening(self._id, services.uploads.state(LOCAL, self._id))
        except Gone:
            raise UserError(say("cli.show.closed")) from None
        self._server.unread.discard(self._id)
        given = {part: value for part, value in state.items() if value is not None}
        scene = Visitor(services, LOCAL, self._server.site, loopback=True).scene(given, patience=inf)
        reading = scene[file_table].reading  # rows that were turned or pivoted are no longer those of the frame
        return Result(scene, None if reading.reshapes else self._index)

    def rows(self) -> "pd.DataFrame":
        """Every row, with the scores, clusters, names and groups as they stand on the page."""
        return self.result().rows()

    def wait(self) -> "Page":
        """Until Enter is pressed, so that a script can go on with what was done on the page."""
        _wait_for_enter("cli.show.enter_to_go_on")
        return self

    def close(self) -> None:
        """Deletes the page's copy of the table, and the work on it."""
        self._server.unread.discard(self._id)
        with suppress(Gone):
            self._server.services.delete(LOCAL, self._id)


def show(data: Data, *, open_browser: bool = True) -> Page:
    """Opens the page on a DataFrame, a file or a project, and returns at once.

    The table and the work on it are kept in a private temporary folder, which is deleted when Python ends.
    """
    global _server
    content = None if isinstance(data, str | PathLike) else _as_file(data)
    if _server is None or _server.process.poll() is not None:
        _server = _Server()
    services = _server.services
    if content is None:
        dataset_id = add_file(services, Path(data))
    else:
        dataset_id = services.upload(LOCAL, "DataFrame.parquet", io.BytesIO(content), len(content))[0].id
        # A frame's rows are its cases, as they are for `analyse`.
        services.uploads.keep_state(
            LOCAL, dataset_id, {"recipe": stamped({"reading": {"transpose": False, "cases": False}})}
        )
    _server.unread.add(dataset_id)
    page = Page(_server, dataset_id, index_of(data))
    _tell("cli.show.opened", url=page.url)
    if open_browser:
        webbrowser.open(page.url)
    return page


def _as_file(frame: Data) -> bytes:
    from .core.reading.formats.frames import parquet_bytes  # which loads pandas

    return parquet_bytes(require_frame(frame))


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules


def _tell(key: str, **values: str) -> None:
    """A script's output may be data, and a notebook paints standard error red."""
    print(say(key, **values).text(), file=sys.stdout if _in_notebook() else sys.stderr, flush=True)


def _wait_for_enter(key: str) -> None:
    _tell(key)
    with suppress(EOFError):
        input()
