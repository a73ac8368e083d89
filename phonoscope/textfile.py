"""Reading the text files that people bring."""

from collections.abc import Iterator
from pathlib import Path

from bs4 import UnicodeDammit

from phonoscope.errors import PhonoscopeError


def read_text(path: Path) -> str:
    # Tried in order, after any byte-order mark: statistics misjudge a few lines of IPA.
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise PhonoscopeError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252")
    return text


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold something, stripped, each with its line number."""
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip():
            yield number, line.strip()
