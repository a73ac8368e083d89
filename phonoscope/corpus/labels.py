"""A corpus's own phone labels as tokens, and TIMIT's `.phn` and `.wrd` files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import numpy as np

from phonoscope.alignment import Alignment, Interval, Token
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET, PhoneSet, Pronunciation
from phonoscope.textfile import numbered_lines

_RELEASES = {
    "bcl": ("b",), "dcl": ("d", "jh"), "gcl": ("g",),
    "pcl": ("p",), "tcl": ("t", "ch"), "kcl": ("k",),
}  # fmt: skip
_SAMPLE_SPAN = re.compile(r"(\d{1,15})\s+(\d{1,15})\s+(\S+)")


def read_timit(phone_file: Path, word_file: Path, rate: int, phone_set: PhoneSet) -> list[Token]:
    words, labels = _read_sample_spans(word_file, rate), _read_sample_spans(phone_file, rate)
    if phone_set == ARPABET:
        labels = join_closures(labels)
    try:
        phones = [(a, b, phone) for a, b, label in labels if (phone := phone_set.fold(label))]
        if not (words and phones):
            raise PhonoscopeError("it has no phones in words")
        return tokens_of(words, phones)
    except PhonoscopeError as error:
        raise PhonoscopeError(f"{phone_file.name}: {error}") from error


def tokens_of(words: Sequence[Interval], phones: Sequence[Interval]) -> list[Token]:
    """Each phone goes to the word that it overlaps most, or else lies nearest to."""
    if any(a[1] > b[0] + 1e-6 for a, b in pairwise(phones)) or any(p[0] >= p[1] for p in phones):
        raise PhonoscopeError("its phones overlap or are out of order")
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


def in_words(phones: Alignment, words: Sequence[tuple[str, Pronunciation]]) -> list[Token]:
    """Each phone goes to the word of the dictionary's phone that it lines up with."""
    expected = [phone for _, pronunciation in words for phone in pronunciation]
    owners = [at for at, (_, pronunciation) in enumerate(words) for _ in pronunciation]
    matcher = SequenceMatcher(None, expected, [token.phone for token in phones], autojunk=False)
    if matcher.ratio() < 0.5:
        raise PhonoscopeError("they are too unlike those of the transcript")
    spans: dict[int, list[Token]] = defaultdict(list)
    for _, first, stop, start, end in matcher.get_opcodes():
        for at in range(start, end):
            # An added phone stays with the word before it.
            place = first + (at - start) * (stop - first) // (end - start) - (first == stop)
            spans[owners[max(place, 0)]].append(phones[at])
    timed = [(own[0].start, own[-1].end, words[at][0]) for at, own in spans.items()]
    return tokens_of(timed, [(token.start, token.end, token.phone) for token in phones])


def join_closures(labels: list[Interval]) -> list[Interval]:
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
        if not (fields := _SAMPLE_SPAN.fullmatch(line.lower())):
            raise PhonoscopeError(
                f"{path.name}, line {number}: expected START END LABEL, in samples"
            )
        spans.append((int(fields[1]) / rate, int(fields[2]) / rate, fields[3]))
    return spans
