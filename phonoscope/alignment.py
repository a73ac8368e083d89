"""Where the words and phones of an utterance lie."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple


class Token(NamedTuple):
    """One spoken phone. Times are seconds from the start of the utterance; indexes skip silence."""

    word_index: int
    word: str
    phone_index: int
    phone: str
    start: float
    end: float


Alignment = Sequence[Token]
Interval = tuple[float, float, str]  # start, end, label


def word_spans(alignment: Alignment) -> Iterator[Interval]:
    for _, group in groupby(alignment, key=lambda token: token.word_index):
        tokens = list(group)
        yield tokens[0].start, tokens[-1].end, tokens[0].word
