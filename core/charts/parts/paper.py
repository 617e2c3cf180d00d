"""Whether a chart is being drawn for a saved figure. It is ambient so that no chart can forget it, and cut a name."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ...base import Mask

VECTOR_POINTS = 10_000  # on paper; more are drawn as their density


@dataclass(frozen=True, eq=False)
class Paper:
    labelled: Mask | None = None  # the rows of the table to label, where the user has chosen them
    groups: dict[str, tuple[str, str]] = field(default_factory=dict)  # gathers each one's name and colour, by key
    ordered: list[str] = field(default_factory=list)  # gathers the keys of those that the chart puts in order


_PAPER: ContextVar[Paper | None] = ContextVar("paper", default=None)


def on_paper() -> Paper | None:
    return _PAPER.get()


@contextmanager
def drawing_on(paper: Paper) -> Iterator[None]:
    token = _PAPER.set(paper)
    try:
        yield
    finally:
        _PAPER.reset(token)
