"""Uploaded files, kept in a folder of their own until their job is done."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from app.settings import settings
from phonoscope.errors import PhonoscopeError


def folder_of(upload: str) -> Path:
    return settings().home / "uploads" / upload


@contextmanager
def new_upload() -> Iterator[str]:
    """A new upload's name. Its files are removed if the block fails."""
    upload = secrets.token_hex(12)
    try:
        yield upload
    except BaseException:
        remove(upload)
        raise


def save(upload: str, field: str, filename: str, content: IO[bytes]) -> Path:
    """Save under `<upload>/<field>/`, keeping the folders that the browser sent."""
    parts = [part for part in filename.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts or any("\0" in part or ":" in part[:2] for part in parts):
        raise PhonoscopeError(f"{filename!r} cannot be the name of an uploaded file")
    path = folder_of(upload).joinpath(field, *parts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
    except FileExistsError:
        raise PhonoscopeError(f"two uploaded files are named {filename}") from None
    except OSError as error:
        raise PhonoscopeError(f"{filename} could not be saved: {error.strerror}") from error
    return path


def remove(upload: str | None) -> None:
    if upload:
        shutil.rmtree(folder_of(upload), ignore_errors=True)
