"""Praat's TextGrids: long, short and binary. All three hold the same values in the same order."""

import io
import math
import re
import struct
from pathlib import Path

from phonoscope.corpus.listing import Tier
from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import read_bytes, read_text

_BINARY = b"ooBinaryFile"
# As in Praat, whatever is not a string, a flag or a number that stands alone is a comment.
_VALUE = re.compile(
    r'"(?P<text>(?:[^"]+|"")*+)"|<(?P<flag>\w+)>|![^\n]*|\[[^\]\n]{0,20}\]'
    r'|(?P<number>[-+.\d][^\s"!]*)|[^\s"=]+|(?P<open>")'
)


class _Text:
    def __init__(self, text: str) -> None:
        self._values = (match for match in _VALUE.finditer(text) if match.lastgroup)

    def _next(self, kind: str) -> str:
        match = next(self._values, None)
        if match is None:
            raise ValueError("it ends too early")
        if match.lastgroup != kind:
            line = match.string.count("\n", 0, match.start()) + 1
            raise ValueError(f"line {line} holds {match[0][:30]!r} where a {kind} should be")
        return match[kind]

    def text(self) -> str:
        return self._next("text").replace('""', '"')

    keyword = text

    def time(self) -> float:
        return float(self._next("number").replace(",", "."))

    def count(self) -> int:
        return int(self._next("number"))

    def exists(self) -> bool:
        return self._next("flag") == "exists"

    def is_spent(self) -> bool:
        return next(self._values, None) is None


class _Binary:
    def __init__(self, content: bytes) -> None:
        self._stream = io.BytesIO(content)

    def _take(self, size: int) -> bytes:
        if len(taken := self._stream.read(size)) < size:
            raise ValueError("it ends too early")
        return taken

    def keyword(self) -> str:
        return self._take(self._take(1)[0]).decode("latin-1")

    def text(self) -> str:
        if (length := int.from_bytes(self._take(2))) != 0xFFFF:
            return self._take(length).decode("latin-1").replace("\0", "")
        # The length counts characters, and some take two units of UTF-16.
        units = (self._take(2) for _ in range(int.from_bytes(self._take(2))))
        whole = b"".join(u + self._take(2) if 0xD8 <= u[0] < 0xDC else u for u in units)
        return whole.decode("utf-16-be").replace("\0", "")

    def time(self) -> float:
        return float(struct.unpack(">d", self._take(8))[0])

    def count(self) -> int:
        return int.from_bytes(self._take(4))

    def exists(self) -> bool:
        return self._take(1) != b"\0"

    def is_spent(self) -> bool:
        return not self._stream.read(1)


def read_textgrid(path: Path) -> list[Tier]:
    """Every tier, with the intervals or points that have a label."""
    content = read_bytes(path)
    values: _Text | _Binary
    try:
        if content.startswith(_BINARY):
            values = _Binary(content.removeprefix(_BINARY))
        else:
            values = _Text(re.sub("\r\n?", "\n", read_text(path)))
            if not values.keyword().startswith("ooTextFile"):
                raise ValueError("it is not saved as a text, short text or binary file")
        if (kind := values.keyword()) != "TextGrid":
            raise ValueError(f"it holds a {kind[:30]!r}")
        values.time(), values.time()
        tiers = [_tier(values) for _ in range(values.count() if values.exists() else 0)]
        if not values.is_spent():
            raise ValueError("it holds more tiers or intervals than it says")
    except ValueError as error:
        raise PhonoscopeError(f"{path.name} cannot be read as a TextGrid: {error}") from error
    return tiers


def _tier(values: _Text | _Binary) -> Tier:
    kind, name = values.keyword(), values.text()
    if kind not in ("IntervalTier", "TextTier"):
        raise ValueError(f"a tier is of the unknown class {kind[:30]!r}")
    values.time(), values.time()
    intervals = []
    for _ in range(values.count()):
        start = values.time() + 0.0  # Praat can write -0.
        end = values.time() if kind == "IntervalTier" else start
        if not (math.isfinite(start) and start <= end < math.inf):
            raise ValueError(f"an interval of {name!r} runs from {start:g} to {end:g} s")
        if label := values.text().strip():
            intervals.append((start, end, label))
    return Tier(name, intervals, points=kind == "TextTier")
