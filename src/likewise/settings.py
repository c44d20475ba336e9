"""Configuration, read from `LIKEWISE_*` environment variables."""

from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, DirectoryPath, Field, PositiveFloat, PositiveInt, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from likewise.errors import InputError

DEFAULT_MODEL = "sentence-transformers/distiluse-base-multilingual-cased-v2"
LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


def _safe_address(url: str) -> str:
    address = urlsplit(url)
    schemes = ("http", "https") if address.hostname in LOOPBACK_HOSTS else ("https",)
    if address.scheme not in schemes or not address.hostname:
        raise ValueError("it must start with https://, unless it is on this machine")
    return url


def _origin(url: str) -> str:
    address = urlsplit(_safe_address(url))
    if address.path.strip("/") or address.query or address.fragment:
        raise ValueError("it must have no path, since the service cannot be under one")
    return f"{address.scheme}://{address.netloc}"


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
    max_expansion: PositiveInt = 1_000
    max_json_depth: PositiveInt = 64
    max_request_bytes: PositiveInt = 32 * 1024**2

    max_waiting_jobs: PositiveInt = 1_000
    max_team_bytes: PositiveInt = 50 * 1024**3
    max_cache_bytes: PositiveInt = 8 * 1024**3

    lease_seconds: PositiveFloat = 45
    job_seconds: PositiveInt = 3_600
    shard_characters: PositiveInt = 400_000
    webhook_hosts: str = ""

    oidc_issuer: Annotated[str, AfterValidator(_safe_address)] | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(default=None, repr=False)
    oidc_groups_claim: str = "groups"
    oidc_scopes: str | None = None
    public_url: Annotated[str, AfterValidator(_origin)] | None = None

    @model_validator(mode="after")
    def _has_whole_provider(self) -> Self:
        names = ("oidc_issuer", "oidc_client_id", "oidc_client_secret")
        missing = [f"LIKEWISE_{name.upper()}" for name in names if getattr(self, name) is None]
        if 0 < len(missing) < len(names):
            raise InputError(f"Single sign-on also needs {' and '.join(missing)}.")
        return self


def require(value: str | None, name: str) -> str:
    if value is None:
        raise InputError(f"LIKEWISE_{name} is not set; set it, or run the whole service with `likewise serve`.")
    return value


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"LIKEWISE_{str(problem['loc'][0]).upper()} is not valid: {reason}.") from error
