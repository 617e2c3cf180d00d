"""A column's cells before it is known what kind of column they make."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base import Floats, Ints, Mask, arrow
from ...base.records import record

EXACT_BELOW = 2**53  # whole numbers from here on lose digits as floats
SLAB_CELLS = 1 << 21


@record
class Cells:
    numbers: Floats | None = None  # the cells already known as numbers; NaN elsewhere
    texts: pa.Array | None = None  # null where a cell is empty or has nothing to add to `numbers`
    kind: Literal["category", "date"] | None = None  # where the source declares it
    given: pa.Array | None = None  # as in `Column`
    stored: pa.DataType | None = None
    # What a statistics package declares.
    labels: Mapping[float, str] | None = None  # of `numbers`
    missing_ranges: Sequence[tuple[float, float]] = ()  # of `numbers`, with both ends
    order: Sequence[str] = ()  # of `texts`, lowest first

    def __len__(self) -> int:
        return len(self.numbers if self.numbers is not None else self.texts)  # type: ignore[arg-type]

    def __getitem__(self, rows: slice | Ints) -> "Cells":
        texts, given = (
            None if array is None else array[rows] if isinstance(rows, slice) else arrow.take(array, rows)
            for array in (self.texts, self.given)
        )
        return replace(self, numbers=None if self.numbers is None else self.numbers[rows], texts=texts, given=given)

    @property
    def is_bare(self) -> bool:
        """Whether `numbers` says it all."""
        return self.texts is None and self.given is None and not (self.kind or self.labels or self.missing_ranges)

    def written(self) -> pa.Array:
        """Every cell as text, null where it is empty."""
        if self.numbers is None:
            return self.texts
        # Arrow would write a large whole number with an exponent.
        whole = (np.abs(self.numbers) < EXACT_BELOW) & (self.numbers == np.rint(self.numbers))
        integers = arrow.from_numpy(np.where(whole, self.numbers, 0).astype(np.int64), whole)
        fractions = arrow.from_numpy(self.numbers, ~whole & ~np.isnan(self.numbers))
        layers = [integers.cast(pa.string()), fractions.cast(pa.string())]
        return pc.coalesce(*layers) if self.texts is None else pc.coalesce(self.texts, *layers)

    def empty(self) -> Mask:
        empty = np.ones(len(self), bool) if self.numbers is None else np.isnan(self.numbers)
        if self.texts is not None:
            empty &= ~arrow.to_mask(pc.binary_length(arrow.trimmed(self.texts)).cast(pa.bool_()))
        return empty


def cell_text(value: Any) -> str:
    """A Python value as a spreadsheet would show it."""
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def from_values(values: Sequence[Any]) -> Cells:
    """Cells from Python values of any mix of types."""
    if set(map(type, values)) == {float}:
        return Cells(np.array(values))
    known = [type(value) in (float, int) and abs(value) < EXACT_BELOW for value in values]
    numbers = np.array([value if is_number else np.nan for value, is_number in zip(values, known, strict=True)], float)
    texts = ["" if is_number else cell_text(value) for value, is_number in zip(values, known, strict=True)]
    if not any(texts):
        return Cells(numbers)
    if not any(known):
        return Cells(texts=arrow.strings(texts))
    return Cells(numbers, arrow.take(arrow.strings(texts), np.arange(len(texts)), np.isnan(numbers)))


def from_typed(values: pa.Array | pa.ChunkedArray) -> Cells:
    """Cells from a source that has types, with what it takes to give them back in theirs."""
    stored = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
    given = arrow.joined(values).cast(pa.string()) if pa.types.is_decimal(stored) else None
    return replace(from_arrow(values), given=given, stored=pa.string() if stored == pa.large_string() else stored)


def from_arrow(values: pa.Array | pa.ChunkedArray) -> Cells:
    """Cells from a typed column."""
    array, types = arrow.joined(values), pa.types
    if isinstance(array, pa.Int64Array) and not array.null_count:  # the common case, without Arrow's cost per call
        numbers = arrow.view(array, np.int64).astype(float)
        if np.abs(numbers).max(initial=0) < EXACT_BELOW:
            return Cells(numbers)
    if types.is_integer(array.type) or types.is_floating(array.type) or types.is_decimal(array.type):
        numbers = arrow.to_floats(array.cast(pa.float64(), safe=False))
        exact = types.is_floating(array.type) or not (np.abs(numbers) >= EXACT_BELOW).any()
        return Cells(numbers) if exact else Cells(texts=array.cast(pa.string()))
    if types.is_temporal(array.type) and not types.is_duration(array.type):
        texts = pc.replace_substring_regex(array.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
        return Cells(texts=texts, kind="date")
    try:
        return Cells(texts=array.cast(pa.string()) if not types.is_duration(array.type) else _printed(array))
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and raw bytes
        return Cells(texts=_printed(array))


def _printed(array: pa.Array) -> pa.Array:
    return arrow.strings([cell_text(value) for value in array.to_pylist()])


def collectors(capacity: int, count: int, numeric: Sequence[int]) -> list["Collector"]:
    """The `numeric` columns share slabs, which the system hands out far sooner than many small pieces of memory."""
    width = max(1, SLAB_CELLS // max(capacity, 1))
    parts = (numeric[start : start + width] for start in range(0, len(numeric), width))
    rooms = {at: room for part in parts for at, room in zip(part, np.empty((len(part), capacity)), strict=True)}
    return [Collector(capacity, rooms.get(at)) for at in range(count)]


class Collector:
    """Gathers a column block by block, with its numbers written straight into their final place."""

    def __init__(self, capacity: int, room: Floats | None = None) -> None:
        self.capacity, self.room = capacity, room
        self.size = 0
        self.numbers: Floats | None = None
        self.texts: list[pa.Array | int] = []  # a count stands for that many nulls

    def add(self, block: Cells) -> None:
        end = self.size + len(block)
        if self.numbers is None and block.numbers is not None:
            self.numbers = np.empty(self.capacity) if self.room is None else self.room
            self.numbers[: self.size] = np.nan
        if self.numbers is not None:
            self.numbers[self.size : end] = np.nan if block.numbers is None else block.numbers
        self.texts.append(len(block) if block.texts is None else block.texts)
        self.size = end

    def finish(self) -> Cells:
        pieces, self.texts = self.texts, []
        if self.numbers is not None and all(isinstance(piece, int) for piece in pieces):
            return Cells(self.numbers[: self.size])
        arrays = [pa.nulls(piece, pa.string()) if isinstance(piece, int) else piece for piece in pieces or [0]]
        return Cells(None if self.numbers is None else self.numbers[: self.size], pa.concat_arrays(arrays))
