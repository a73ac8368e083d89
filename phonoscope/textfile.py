"""Reading the text files that people bring."""

from collections.abc import Iterator
from pathlib import Path

from bs4 import UnicodeDammit

from phonoscope.errors import PhonoscopeError

MAX_BYTES = 2**29
MAX_ROWS = 5_000_000


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise PhonoscopeError(f"{path.name} is over the limit of {MAX_BYTES >> 20} MiB for text")
    content = path.read_bytes()
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_ROWS:
        raise PhonoscopeError(f"{path.name} is over the limit of {MAX_ROWS:,} rows")
    return content


def read_text(path: Path) -> str:
    # Tried in order, after any byte-order mark: statistics misjudge a few lines of IPA.
    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise PhonoscopeError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252")
    return text


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold something, stripped, each with its line number."""
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip():
            yield number, line.strip()
