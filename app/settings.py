"""Settings, from PHONOSCOPE_* environment variables."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, HttpUrl, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PHONOSCOPE_", env_ignore_empty=True)

    home: Path = user_data_path("phonoscope")
    database_url: str = ""
    broker_url: str = ""
    encoder: Path | None = None
    assessor_encoder: Path | None = None
    lease_seconds: float = Field(20, ge=1)
    worker_niceness: int = Field(10, ge=0, le=19)
    max_upload_mb: int = Field(4096, ge=1)
    public_url: str = ""
    trusted_proxies: str = "127.0.0.1,::1"
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)
    ] = "warning"
    requests_a_minute: int = Field(60_000, ge=0)

    @field_validator("public_url")
    @classmethod
    def _as_a_browser_writes_it(cls, given: str) -> str:
        if given and not re.fullmatch(r"(?i)https?://[^/@?#\s]+(/[\w.~-]+)*/?", given, re.ASCII):
            raise ValueError("write it like https://lab.example.org/phonoscope")
        return given and str(HttpUrl(given)).rstrip("/")


@cache
def settings() -> Settings:
    current = Settings()
    current.home = current.home.expanduser().resolve()
    # Learners' voices are personal data: other users of the machine may not read them.
    current.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return current
