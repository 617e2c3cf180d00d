"""The base of every part of a recipe, and how a method declares its parameters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, field_validator
from pydantic_core import PydanticKnownError

from .messages import Message, say

LARGEST_WHOLE_NUMBER = 2**53 - 1  # that JSON carries exactly


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*")
    @classmethod
    def _fits_in_json(cls, value: Any) -> Any:
        if isinstance(value, int) and value > LARGEST_WHOLE_NUMBER:
            raise PydanticKnownError("less_than_equal", {"le": LARGEST_WHOLE_NUMBER})
        return value


class MethodOptions(Options):
    method: str
    _waiting: dict[str, Any] = PrivateAttr(default_factory=dict)

    @property
    def waiting(self) -> dict[str, Any]:
        """Where no method was named: the other methods' parameters, as the table may yet decide for one of those."""
        return self._waiting

    def sentences(self, **words: Message) -> Iterator[Message]:
        """For the methods text. `words` stand in for values, or add to them."""
        yield say(f"report.method.{self.method}", **self.model_dump() | words)


def parameter(
    default: Any, low: float | None = None, high: float | None = None, *, place: str = "main", length: bool = False
) -> Any:
    """Declare a parameter. A default of None means "suggest a value from the data".

    `place` is where its control goes: "main", "more", "prepare" (with step 3) or "hidden". Its name and help are
    the catalogue entries `<method>.<parameter>.label` and `.help`; a choice is `<method>.<parameter>.<value>`.
    A `length` is in the units of what is clustered, so it does not carry over to another space.
    """
    return Field(default, ge=low, le=high, json_schema_extra={"place": place, "length": length})


@dataclass(frozen=True)
class Parameter:
    name: str
    type: type
    default: Any
    low: float | None
    high: float | None
    choices: tuple[str, ...]
    place: str
    length: bool


def parameters(options: type[Options]) -> list[Parameter]:
    """What `parameter` declared on a method's options, for controls and reference pages."""
    found = []
    for name, info in options.model_fields.items():
        if not isinstance(info.json_schema_extra, dict):
            continue
        bounds = {key: getattr(rule, key) for rule in info.metadata for key in ("ge", "le") if hasattr(rule, key)}
        choices = get_args(info.annotation) if get_origin(info.annotation) is Literal else ()
        kind: Any = str if choices else (get_args(info.annotation) or (info.annotation,))[0]
        place, length = str(info.json_schema_extra["place"]), bool(info.json_schema_extra["length"])
        found.append(Parameter(name, kind, info.default, bounds.get("ge"), bounds.get("le"), choices, place, length))
    return found


def neighbour(declared: Parameter, value: float, sign: int) -> float | None:
    """One step up or down, in proportion to the value; None past the declared range."""
    if declared.type is int or 5 <= value < 100:
        target = value + sign * (5 if value + sign > 20 else 1)
    else:
        target = float(f"{value * 1.2**sign:.2g}") or 0.01 * sign
    too_low = declared.low is not None and target < declared.low
    return None if too_low or (declared.high is not None and target > declared.high) else target
