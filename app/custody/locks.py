"""Keeping files from being removed under work that needs them, in any process."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from app.errors import Conflict
from app.settings import settings


@contextmanager
def files_in_use(by: str = "a job") -> Iterator[None]:
    """Hold this from before a file is stored or looked for until the row that names it commits.

    Any number may hold it at once. It also serves as a decorator.
    """
    mark = _folder() / f"{by}.{secrets.token_hex(8)}.user"
    held = FileLock(mark, thread_local=False)
    with _gate():
        held.acquire()
    try:
        yield
    finally:
        held.release()
        mark.unlink(missing_ok=True)


@contextmanager
def files_to_ourselves() -> Iterator[None]:
    """Refused while any files are in use. Work that starts meanwhile waits."""
    with _gate():
        for mark in _folder().glob("*.user"):
            try:
                with FileLock(mark, timeout=0):
                    pass
            except Timeout:
                user = mark.name.partition(".")[0]
                raise Conflict(
                    f"{user} is using the stored files; try again when it has ended"
                ) from None
            mark.unlink(missing_ok=True)  # Its process was killed.
        yield


def _gate() -> FileLock:
    return FileLock(_folder() / "gate")


def _folder() -> Path:
    folder = settings().home / "locks"
    folder.mkdir(exist_ok=True)
    return folder
