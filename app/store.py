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
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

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


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def path_of(shelf: Shelf, key: str) -> Path:
    return settings().home / shelf / key[:2] / key


def put_bytes(shelf: Shelf, content: bytes) -> str:
    key = hashlib.sha256(content).hexdigest()
    if not path_of(shelf, key).exists():
        put_as(shelf, key, content)
    return key


def put_file(shelf: Shelf, source: Path) -> str:
    key = digest(source)
    if not path_of(shelf, key).exists():
        with source.open("rb") as original, _whole(path_of(shelf, key)) as file:
            shutil.copyfileobj(original, file)
    return key


def put_as(shelf: Shelf, key: str, content: bytes) -> None:
    with _whole(path_of(shelf, key)) as file:
        file.write(content)


def put_posteriorgram(key: str, posteriorgram: NDArray[Any]) -> None:
    buffer = io.BytesIO()
    np.save(buffer, posteriorgram.astype(np.float16))
    put_as("posteriorgrams", key, buffer.getvalue())


@contextmanager
def _whole(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears complete or not at all, so a killed or doubled job harms nothing."""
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
