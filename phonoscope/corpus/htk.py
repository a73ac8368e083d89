"""Lines of START END LABEL: HTK's labels and master label files, Audacity's and Festival's."""

import re
from collections.abc import Sequence
from pathlib import Path

from phonoscope.alignment import Interval
from phonoscope.corpus.listing import Tier
from phonoscope.corpus.notations import is_pause, is_word
from phonoscope.corpus.roles import by_content
from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import numbered_lines

Lines = Sequence[tuple[int, str]]

_TIME = r"\d{1,15}(?:[.,]\d*)?(?:[eE][-+]?\d{1,2})?"
_TIMED = re.compile(rf"({_TIME})\s+({_TIME})(?:\s+(.*))?")
_SCORE = re.compile(r"-?\d+\.\d+([eE][-+]?\d+)?|-\d+")
_CENTRE_OF_CONTEXT = re.compile(r"[^-+]+-([^-+]+)(?:\+.*)?|([^-+]+)\+.+")
_OCTAL = re.compile(r"(?:\\[0-3][0-7]{2})+")
_UNITS_PER_SECOND = 10**7
_SHORTEST_MEAN_SECONDS = 0.005


def is_timed(lines: Lines) -> bool:
    """Whether a `.lab` or `.txt` holds labels with times. "0 1 2 3", read aloud, does not."""
    timed = [match for _, line in lines if (match := _TIMED.fullmatch(line))]
    if len(timed) == 1 == len(lines):
        has_fractions = all("." in time for time in timed[0].groups()[:2])
        return has_fractions or (timed[0][2].isdecimal() and int(timed[0][2]) >= 10**6)
    return len(timed) > 1 and len(timed) >= len(lines) / 2


def read_labels(lines: Lines, path: Path) -> list[Tier]:
    texts = [line for _, line in lines]
    if "#" in texts:
        return [by_content(_festival(lines[texts.index("#") + 1 :], path))]
    if "///" in texts:  # A recogniser's second-best guesses follow.
        lines = lines[: texts.index("///")]
    # Audacity puts a label's frequency range on a line of its own.
    rows = [_timed(number, line, path) for number, line in lines if not line.startswith("\\\t")]
    if any(not (start.isdecimal() and end.isdecimal()) for start, end, _ in rows):
        return [by_content([(_seconds(a), _seconds(b), label) for a, b, label in rows if label])]
    spans = [(int(a) / _UNITS_PER_SECOND, int(b) / _UNITS_PER_SECOND) for a, b, _ in rows]
    if rows and max(end for _, end in spans) < _SHORTEST_MEAN_SECONDS * len(rows):
        raise PhonoscopeError(
            f"the times of {path.name} are neither seconds with decimals nor HTK's units of 100 ns"
        )
    levels = [_levels(rest) for _, _, rest in rows]
    first = [(*span, names[0]) for span, names in zip(spans, levels, strict=True)]
    centres = [(a, b, _CENTRE_OF_CONTEXT.fullmatch(label), label) for a, b, label in first if label]
    phones = [(a, b, match[1] or match[2] if match else label) for a, b, match, label in centres]
    if all(len(names) == 1 for names in levels):
        tier = by_content(phones)
        return [tier if tier.name == "phones" else by_content([each for each in first if each[2]])]
    # A word stands beside its first phone, and lasts until the next word or pause.
    words: list[Interval] = []
    for (start, end, label), names in zip(first, levels, strict=True):
        if len(names) > 1 and not is_pause(label):
            words.append((start, end, names[-1]))
        elif words and not is_pause(label):
            words[-1] = (words[-1][0], end, words[-1][2])
    return [Tier("words", words), Tier("phones", phones)]


def read_mlf(path: Path) -> dict[str, list[Tier] | str]:
    """By recording: its tiers or, where the labels have no times, its transcript."""
    entries: dict[str, list[tuple[int, str]]] = {}
    lines: list[tuple[int, str]] | None = None
    for number, line in numbered_lines(path):
        if line == "#!MLF!#":
            continue
        if lines is not None:
            if line == ".":
                lines = None
            else:
                lines.append((number, line))
            continue
        if not re.fullmatch(r'"[^"]+"|\S+\.\w+', line):
            raise PhonoscopeError(f'{path.name}, line {number}: expected a name such as "*/a.lab"')
        name = re.sub(r"\.\w+$", "", re.split(r"[/\\]", _unescaped(line.strip('"')))[-1])
        if name in entries:
            raise PhonoscopeError(f"{path.name}, line {number}: {name} is there twice")
        lines = entries[name] = []
    if lines is not None or not entries:
        raise PhonoscopeError(
            f"{path.name} ends too early: a line with a full stop ends each entry"
        )
    return {
        name: read_labels(own, path)
        if any(_TIMED.fullmatch(line) for _, line in own)
        else " ".join(_unescaped(line) for _, line in own if is_word(line))
        for name, own in entries.items()
    }


def _timed(number: int, line: str, path: Path) -> tuple[str, str, str]:
    match = _TIMED.fullmatch(line)
    if match is None or _seconds(match[1]) > _seconds(match[2]):
        raise PhonoscopeError(f"{path.name}, line {number}: expected START END LABEL")
    return match[1], match[2], match[3] or ""


def _seconds(time: str) -> float:
    return float(time.replace(",", "."))


def _levels(rest: str) -> list[str]:
    first, *others = rest.split() or [""]
    return [_unescaped(name) for name in (first, *(o for o in others if not _SCORE.fullmatch(o)))]


def _unescaped(name: str) -> str:
    """HTK writes bytes beyond ASCII in octal, and guards a leading apostrophe."""

    def decoded(match: re.Match[str]) -> str:
        return bytes(int(code, 8) for code in match[0].split("\\")[1:]).decode(errors="replace")

    return _OCTAL.sub(decoded, name).replace("\\'", "'").replace("\0", "")


def _festival(lines: Lines, path: Path) -> list[Interval]:
    """Lines of END COLOUR LABEL."""
    intervals, start = [], 0.0
    for number, line in lines:
        if (match := _TIMED.fullmatch(line)) is None or _seconds(match[1]) < start:
            raise PhonoscopeError(f"{path.name}, line {number}: expected END COLOUR LABEL")
        intervals.append((start, start := _seconds(match[1]), match[3] or "sil"))
    return intervals
