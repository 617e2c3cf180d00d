"""A choice of rows that fits in a recipe, however many there are."""

import base64
import zlib

import numpy as np
from pydantic import Field, PositiveInt, field_validator

from .arrays import Mask
from .options import Options

LISTED_AT_MOST = 500
_MOST_BYTES = 20_000_000


class RowSet(Options):
    """Data rows counted from 1: listed where they are few, otherwise as a compressed bit mask."""

    rows: tuple[PositiveInt, ...] = ()
    packed: str = ""
    table: str | None = None  # the table they were picked from; they mean nothing in another

    @classmethod
    def of(cls, chosen: Mask, table: str) -> "RowSet":
        if np.count_nonzero(chosen) <= LISTED_AT_MOST:
            return cls(rows=tuple((np.flatnonzero(chosen) + 1).tolist()), table=table)
        return cls(packed=base64.b64encode(zlib.compress(np.packbits(chosen).tobytes(), 1)).decode(), table=table)

    @field_validator("packed")
    @classmethod
    def _unpacks(cls, packed: str) -> str:
        try:
            _bits(packed)
        except zlib.error as error:
            raise ValueError from error
        return packed

    def as_json(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def belongs_to(self, table: str) -> bool:
        return self.table in (None, table)

    def mask(self, row_count: int, table: str) -> Mask:
        chosen = np.zeros(row_count, bool)
        if self.belongs_to(table):
            bits = np.unpackbits(np.frombuffer(_bits(self.packed), np.uint8)[: row_count // 8 + 1])[:row_count]
            chosen[: len(bits)] = bits
            chosen[[row - 1 for row in self.rows if row <= row_count]] = True
        return chosen


class RowSets(RowSet):
    """A choice that each sheet or shape of a file has for itself. The latest comes first.

    One table's may be in several parts, since assets/keeping.js merges two tabs' choices without unpacking them.
    """

    elsewhere: tuple[RowSet, ...] = ()
    labels: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # by column; only on the way to another file

    def _each(self) -> list[RowSet]:
        latest = RowSet.model_construct(rows=self.rows, packed=self.packed, table=self.table)
        return [one for one in (latest, *self.elsewhere) if one.rows or one.packed]

    def outside(self, table: str) -> list[RowSet]:
        return [one for one in self._each() if not one.belongs_to(table)]

    def replaced(self, chosen: Mask, table: str) -> dict[str, object] | None:
        """As JSON, with another choice in this table and the same in the others."""
        new = RowSets.of(chosen, table).model_copy(update={"elsewhere": tuple(self.outside(table))})
        return new.as_json() if chosen.any() or self.outside(table) else None

    def mask(self, row_count: int, table: str) -> Mask:
        chosen = np.zeros(row_count, bool)
        for one in self._each():
            chosen |= one.mask(row_count, table)
        return chosen


def _bits(packed: str) -> bytes:
    return zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
