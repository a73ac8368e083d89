"""A corpus's own phone labels: TIMIT's `.phn` and `.wrd` files, and TextGrids."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from praatio.utilities import textgrid_io
from praatio.utilities.errors import PraatioException

from phonoscope.alignment import Interval, Token
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET, PAUSE_LABELS, PhoneSet
from phonoscope.textfile import numbered_lines, read_text

_RELEASES = {
    "bcl": ("b",), "dcl": ("d", "jh"), "gcl": ("g",),
    "pcl": ("p",), "tcl": ("t", "ch"), "kcl": ("k",),
}  # fmt: skip


def read_timit(phone_file: Path, word_file: Path, rate: int, phone_set: PhoneSet) -> list[Token]:
    phones = _read_sample_spans(phone_file, rate)
    if phone_set == ARPABET:
        phones = _join_closures(phones)
    return _tokens(_read_sample_spans(word_file, rate), phones, phone_set, phone_file)


def read_textgrid(path: Path, phone_set: PhoneSet) -> list[Token] | None:
    """The tiers named "words" and "phones". None if it has not both, as with a sheet of notes."""
    try:
        tiers = textgrid_io.parseTextgridStr(read_text(path), includeEmptyIntervals=False)["tiers"]
    except (PraatioException, LookupError, ValueError) as error:
        raise PhonoscopeError(f"{path.name} is not a TextGrid saved as text") from error
    spans = {
        tier["name"].lower().rstrip("s"): [
            (float(a), float(b), text.strip()) for a, b, text in tier["entries"]
        ]
        for tier in tiers
        if tier["class"] == "IntervalTier"
    }
    if not (spans.get("word") and spans.get("phone")):
        return None
    words = [
        (start, end, word.lower())
        for start, end, word in spans["word"]
        if word.lower() not in PAUSE_LABELS
    ]
    return _tokens(words, spans["phone"], phone_set, path)


def _tokens(
    words: list[Interval], labels: list[Interval], phone_set: PhoneSet, path: Path
) -> list[Token]:
    """Each phone goes to the word that it overlaps most, or else lies nearest to."""
    try:
        phones = [
            (start, end, phone) for start, end, label in labels if (phone := phone_set.fold(label))
        ]
    except PhonoscopeError as error:
        raise PhonoscopeError(f"{path.name}: {error}") from error
    if not (words and phones):
        raise PhonoscopeError(f"{path.name} has no phones in words")
    if (
        phones[0][0] < 0
        or any(a[1] > b[0] + 1e-6 for a, b in pairwise(phones))
        or any(p[0] >= p[1] for p in phones)
    ):
        raise PhonoscopeError(f"the phones of {path.name} overlap or are out of order")
    starts, ends = np.array([word[:2] for word in words]).T
    phones_of: dict[int, list[Interval]] = defaultdict(list)
    word = 0
    for start, end, phone in phones:
        word += int(np.argmax((np.minimum(end, ends) - np.maximum(start, starts))[word:]))
        phones_of[word].append((start, end, phone))
    return [
        Token(word_index, words[word][2], phone_index, phone, start, end)
        for word_index, (word, spans) in enumerate(phones_of.items())
        for phone_index, (start, end, phone) in enumerate(spans)
    ]


def _join_closures(labels: list[Interval]) -> list[Interval]:
    """ARPAbet's stops include their closures. A closure with no release is the stop itself."""
    phones: list[Interval] = []
    previous = ""
    for start, end, label in labels:
        if label in _RELEASES.get(previous, ()):
            phones[-1] = (phones[-1][0], end, label)
        else:
            phones.append((start, end, label[0] if label in _RELEASES else label))
        previous = label
    return phones


def _read_sample_spans(path: Path, rate: int) -> list[Interval]:
    spans = []
    for number, line in numbered_lines(path):
        fields = line.lower().split()
        if len(fields) != 3 or not (fields[0].isdecimal() and fields[1].isdecimal()):
            raise PhonoscopeError(
                f"{path.name}, line {number}: expected START END LABEL, in samples"
            )
        spans.append((int(fields[0]) / rate, int(fields[1]) / rate, fields[2]))
    return spans
