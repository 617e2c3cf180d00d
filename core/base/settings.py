"""What an operator can set, through DIMLENS_* environment variables. docs/hosting.md explains each."""

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import (
    Field,
    HttpUrl,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from .hosts import is_loopback
from .machine import cores, memory_bytes
from .messages import say

MEGABYTE = 1_000_000


def _memory_mb() -> int:
    return memory_bytes() // MEGABYTE


def web_processes() -> int:
    """Drawing a page holds the interpreter, so a second process is what lets a class use a second core."""
    return 2 if cores() > 1 and _memory_mb() >= 3_000 else 1


def _job_workers() -> int:
    """One more than the cores, so that a short job need not wait; but each wants a gigabyte."""
    return max(1, min(3, cores() + 1, _memory_mb() // 1_000))


class Limits(BaseSettings):
    """The largest table that is read."""

    model_config = SettingsConfigDict(env_prefix="DIMLENS_", frozen=True, hide_input_in_errors=True)

    max_upload_mb: PositiveInt = 500
    max_unpacked_mb: PositiveInt = 2_000
    max_rows: PositiveInt = 5_000_000
    max_columns: PositiveInt = 100_000
    max_cells: PositiveInt = 200_000_000

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Except for the password, where that would open the site."""
        return {name: value for name, value in given.items() if value != "" or name == "password"}


class Settings(Limits):
    public_url: HttpUrl | None = None
    published: str | None = None  # Docker's [address:]port in front of the container
    password: SecretStr | None = None

    data_dir: Path = Field(default_factory=lambda: user_data_path("dimlens", appauthor=False))
    quota_mb: PositiveInt = 50_000
    user_quota_mb: PositiveInt = 5_000
    reserve_mb: NonNegativeInt = 100
    upload_days: PositiveFloat | None = None
    memory_cache_mb: PositiveInt = Field(default_factory=lambda: min(700, _memory_mb() // 8))
    disk_cache_mb: PositiveInt = 5_000

    redis_url: str | None = Field(None, pattern="^(rediss?|unix)://", repr=False)
    workers: NonNegativeInt = Field(default_factory=_job_workers)
    jobs_per_user: PositiveInt = 1
    job_seconds: PositiveInt = 1_800
    job_memory_mb: PositiveInt = Field(default_factory=lambda: _memory_mb() // 2)
    warm: bool = True

    @field_validator("password")
    @classmethod
    def _not_empty(cls, password: SecretStr | None) -> SecretStr | None:
        if password is not None and not password.get_secret_value():
            raise ValueError(say("hosting.login.empty").text())
        return password

    @property
    def published_on_loopback(self) -> bool:
        return is_loopback((self.published or "").rpartition(":")[0].strip("[]"))

    @property
    def url_prefix(self) -> str:
        """The path of `public_url`, without a final slash."""
        return (self.public_url.path or "").rstrip("/") if self.public_url else ""
