"""Configuration, read from `LIKEWISE_*` environment variables."""

from pathlib import Path

import platformdirs
from pydantic import DirectoryPath, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from likewise.errors import InputError

DEFAULT_MODEL = "sentence-transformers/distiluse-base-multilingual-cased-v2"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LIKEWISE_", env_ignore_empty=True, frozen=True)

    url: str | None = None
    token: str | None = Field(default=None, repr=False)
    database_url: str | None = Field(default=None, repr=False)
    database_disk: DirectoryPath | None = None
    broker_url: str | None = Field(default=None, repr=False)
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("likewise"))
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("likewise"))
    model: str = DEFAULT_MODEL

    max_file_bytes: PositiveInt = 2 * 1024**3
    max_rows: PositiveInt = 10_000_000
    max_row_characters: PositiveInt = 1_000_000
    max_json_depth: PositiveInt = 64
    max_request_bytes: PositiveInt = 32 * 1024**2

    max_waiting_jobs: PositiveInt = 1_000
    max_team_bytes: PositiveInt = 50 * 1024**3
    max_cache_bytes: PositiveInt = 8 * 1024**3

    lease_seconds: PositiveFloat = 45
    job_seconds: PositiveInt = 3_600
    shard_characters: PositiveInt = 400_000
    webhook_hosts: str = ""


def require(value: str | None, name: str) -> str:
    if value is None:
        raise InputError(f"LIKEWISE_{name} is not set; set it, or run the whole service with `likewise serve`.")
    return value


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"LIKEWISE_{str(problem['loc'][0]).upper()} is not valid: {problem['msg']}.") from error
