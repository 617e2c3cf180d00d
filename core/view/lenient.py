"""The base of every part of the browser's state."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator


class Lenient(BaseModel):
    """A value that is not valid, say from a tab left open over an upgrade, gives way to the default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="wrap")
    @classmethod
    def _drop_invalid(cls, given: Any, validate: Any) -> Any:
        try:
            return validate(given)
        except ValidationError as invalid:
            faulty = {fault["loc"][0] for fault in invalid.errors() if fault["loc"]}
            return validate({key: value for key, value in given.items() if key not in faulty} if faulty else {})
