"""Files in the data folder, named by a digest of their content or of what they were made from."""

import hashlib
import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.errors import DISK_FULL, Unavailable
from app.settings import settings

Shelf = Literal[
    "recordings",
    "posteriorgrams",
    "clips",
    "models",
    "sweeps",
    "runs",
    "labellings",
    "assessments",
    "teachers",
]


# Files stop short of filling the disk, so that votes and a job's failure can still be stored.
_RESERVE_BYTES = 200 * 2**20
_RESERVE_SHARE = 0.05


class Space(NamedTuple):
    free: int
    reserve: int


def space() -> Space:
    disk = shutil.disk_usage(settings().home)
    return Space(disk.free, min(_RESERVE_BYTES, int(_RESERVE_SHARE * disk.total)))


def require_space(size: int = 0) -> None:
    free, reserve = space()
    if free - size < reserve:
        raise Unavailable(DISK_FULL)


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def path_of(shelf: Shelf, key: str) -> Path:
    return settings().home / shelf / key[:2] / key


def checkpoint_of(*inputs: object) -> Path:
    """Where interrupted work keeps its state. Other `inputs` must never go on from it."""
    folder = settings().home / "checkpoints"
    folder.mkdir(exist_ok=True)
    return folder / key_of(*inputs)


def put_bytes(shelf: Shelf, content: bytes) -> str:
    key = hashlib.sha256(content).hexdigest()
    if not path_of(shelf, key).exists():
        put_as(shelf, key, content)
    return key


def put_file(shelf: Shelf, source: Path) -> str:
    key = digest(source)
    if not path_of(shelf, key).exists():
        with (
            source.open("rb") as original,
            _whole(path_of(shelf, key), source.stat().st_size) as file,
        ):
            shutil.copyfileobj(original, file)
    return key


def put_as(shelf: Shelf, key: str, content: bytes) -> None:
    with _whole(path_of(shelf, key), len(content)) as file:
        file.write(content)


def put_posteriorgram(key: str, posteriorgram: NDArray[Any]) -> None:
    buffer = io.BytesIO()
    np.save(buffer, posteriorgram.astype(np.float16))
    put_as("posteriorgrams", key, buffer.getvalue())


@contextmanager
def _whole(path: Path, size: int) -> Iterator[IO[bytes]]:
    """A file that appears complete or not at all, so a killed or doubled job harms nothing."""
    require_space(size)
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent, suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
