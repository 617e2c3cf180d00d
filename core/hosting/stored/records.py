"""Small JSON files that cannot be computed again, each with its format's version."""

import logging
from pathlib import Path
from typing import Any, Self

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from ...base import UserError, say
from ...base.files import patiently, written_whole

log = logging.getLogger(__name__)
FORMAT_VERSION = 1


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: int = FORMAT_VERSION

    @property
    def stored_bytes(self) -> int:
        return len(self.model_dump_json().encode())

    def write(self, path: Path) -> None:
        with written_whole(path, durable=True) as file:
            file.write(self.model_dump_json().encode())

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if there is none, or it is damaged. One from a later Dimlens is refused, and so never overwritten."""
        try:
            fields: Any = orjson.loads(patiently(path.read_bytes))
            if Record.model_validate(fields).version > FORMAT_VERSION:
                raise UserError(say("storage.newer"), "upload")
            return cls.model_validate(fields)
        except FileNotFoundError:
            return None
        except (orjson.JSONDecodeError, ValidationError):
            log.warning("A stored %s record is damaged", cls.__name__)
            return None
