"""What an operator can set, through DIMLENS_* environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

MEGABYTE = 1_000_000


class Limits(BaseSettings):
    """The largest table that is read."""

    model_config = SettingsConfigDict(env_prefix="DIMLENS_", env_ignore_empty=True, frozen=True)

    max_upload_mb: PositiveInt = 500
    max_unpacked_mb: PositiveInt = 2_000
    max_rows: PositiveInt = 5_000_000
    max_columns: PositiveInt = 50_000
    max_cells: PositiveInt = 200_000_000


class Settings(Limits):
    data_dir: Path = Field(default_factory=lambda: user_data_path("dimlens", appauthor=False))
    workers: NonNegativeInt = 2
    memory_cache_mb: PositiveInt = 700
    disk_cache_mb: PositiveInt = 5_000
