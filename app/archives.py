"""Sending a folder of files as one."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path


def zip_of(write: Callable[[Path], object]) -> bytes:
    """A zip of whatever `write` puts in the empty folder that it is given."""
    with tempfile.TemporaryDirectory(prefix="phonoscope-") as scratch:
        folder = Path(scratch, "files")
        folder.mkdir()
        write(folder)
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
