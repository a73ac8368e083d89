"""The parts of the data folder that hold users' data."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from app import store
from app.errors import Conflict
from app.settings import settings

SHELVES: tuple[str, ...] = get_args(store.Shelf)
# What unfinished jobs work from. A job removes its own when it ends.
WORK_FOLDERS = ("uploads", "checkpoints")
FOLDERS = (*SHELVES, *WORK_FOLDERS)


def files_in(*folders: str) -> Iterator[Path]:
    for folder in folders:
        yield from (path for path in (settings().home / folder).rglob("*") if path.is_file())


def require_no_audio() -> None:
    """For a database that holds nothing: beside stored audio, it is not this folder's."""
    if any(files_in("recordings", "clips")):
        raise Conflict(
            f"{settings().home} holds audio, and the database no corpus, study or job; check"
            " that PHONOSCOPE_DATABASE_URL is the service's"
        )
