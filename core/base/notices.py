"""What the user is told about their data or settings, with the way out where there is one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .messages import Message


@dataclass(frozen=True)
class Fix:
    """One click: new values by dotted recipe path, such as `{"cluster.k": 3}`. None restores the default."""

    label: Message
    edits: Mapping[str, Any]


@dataclass(frozen=True)
class Notice:
    message: Message
    at: str = ""  # dotted recipe path of the setting it concerns; the page shows it by that control
    fixes: Sequence[Fix] = ()
    warning: bool = False  # the result may mislead until the user has looked at this
    for_the_record: Message | None = None  # what a methods text says in its place, and must say of a warning
    assumed: bool = False  # something was taken for the missing values, which a report's reader must know
    columns: Sequence[str] = ()  # whose numbers it doubts, which matters only while some are used


class UserError(ValueError):
    """The data or the recipe cannot be analysed as it stands. The message names the cause and the way out."""

    def __init__(self, message: Message, at: str = "", fixes: Sequence[Fix] = ()) -> None:
        super().__init__(message, at, fixes)
        self.notice = Notice(message, at, fixes, warning=True)

    def __str__(self) -> str:
        return str(self.notice.message)
