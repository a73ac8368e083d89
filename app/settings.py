"""Settings, from PHONOSCOPE_* environment variables."""

from functools import cache
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PHONOSCOPE_", env_ignore_empty=True)

    home: Path = user_data_path("phonoscope")
    database_url: str = ""
    broker_url: str = ""
    encoder: Path | None = None
    lease_seconds: float = Field(20, ge=1)
    max_upload_mb: int = Field(4096, ge=1)
    requests_a_minute: int = Field(60_000, ge=0)


@cache
def settings() -> Settings:
    current = Settings()
    current.home = current.home.expanduser().resolve()
    # Learners' voices are personal data: other users of the machine may not read them.
    current.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return current
