"""How long work reports on itself."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Any, Protocol


class Progress(Protocol):
    def __call__(self, fraction: float, draft: Callable[[], Any] | None = None) -> None:
        """`draft` builds the result as it stands. It is called at once or not at all, so reporting often is cheap."""


def unwatched(fraction: float, draft: Callable[[], Any] | None = None) -> None:
    """The progress of work that nobody watches."""


# Given a stage's name and the reduction's, it surrounds that stage's work and takes its progress.
Watcher = Callable[[str, str], AbstractContextManager[Progress]]
WATCHER: ContextVar[Watcher] = ContextVar("watcher", default=lambda *_: nullcontext(unwatched))
