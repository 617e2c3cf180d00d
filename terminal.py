"""The line on which `dimlens run` says what it is doing."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .core.base import Progress, say
from .core.base.messages import catalogue
from .core.base.progress import WATCHER
from .core.charts.parts.base import short

FIRST_SECONDS = 0.4  # a quicker run shows nothing
REDRAW_SECONDS = 0.1
BAR_WIDTH = 20


@dataclass
class _Step:
    words: str
    fraction: float = 0.0

    def __call__(self, fraction: float, draft: Callable[[], Any] | None = None) -> None:  # noqa: ARG002
        self.fraction = fraction

    def __str__(self) -> str:
        bar = "#" * round(BAR_WIDTH * self.fraction)
        return f"{self.words} [{bar:.<{BAR_WIDTH}}] {self.fraction:.0%}" if self.fraction else self.words


@contextmanager
def progress_line(language: str) -> Iterator[None]:
    """On a terminal only, and wiped at the end. It uses no escape codes, which older Windows consoles print."""
    if not sys.stderr.isatty():
        yield
        return
    steps, ended, started = [_Step(say("page.working").text(language))], threading.Event(), time.monotonic()

    @contextmanager
    def watch(stage: str, method: str) -> Iterator[Progress]:
        key, title = f"progress.stage.{stage}", say(f"{method}.title")
        step = _Step(say(key, method=title).text(language) if key in catalogue("en") else steps[-1].words)
        steps.append(step)
        try:
            yield step
        finally:
            steps.pop()

    def keep_drawing() -> None:
        wipe = ""
        while not ended.wait(REDRAW_SECONDS if wipe else FIRST_SECONDS):
            minutes, seconds = divmod(int(time.monotonic() - started), 60)
            width = shutil.get_terminal_size().columns - 2  # a line that wraps could not be written over
            wipe = f"\r{' ' * width}\r"
            print(wipe + short(f"{minutes}:{seconds:02} {steps[-1]}", width), end="", file=sys.stderr, flush=True)
        print(wipe, end="", file=sys.stderr, flush=True)

    drawing, before = threading.Thread(target=keep_drawing, daemon=True), WATCHER.set(watch)
    drawing.start()
    try:
        yield
    finally:
        WATCHER.reset(before)
        ended.set()
        drawing.join()
