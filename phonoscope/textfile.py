"""Reading the text files that people bring."""

from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from phonoscope.errors import PhonoscopeError

# A one-line transcript is too short to tell all code pages apart. English is saved in these.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    match = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise PhonoscopeError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252")
    return str(match)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold something, stripped, each with its line number."""
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip():
            yield number, line.strip()
