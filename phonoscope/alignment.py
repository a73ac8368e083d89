"""Where the words and phones of an utterance lie."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

SHORTEST_PHONE = 0.005
_TOUCHING = 1e-6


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


def with_edges(
    alignment: Alignment, at: int, start: float | None, end: float | None
) -> Alignment | None:
    """Move a token's edges; a neighbour that touches one follows. None if a phone would vanish."""
    tokens, old = list(alignment), alignment[at]
    new = tokens[at] = old._replace(
        start=old.start if start is None else start, end=old.end if end is None else end
    )
    if at > 0 and tokens[at - 1].end >= min(old.start, new.start) - _TOUCHING:
        tokens[at - 1] = tokens[at - 1]._replace(end=new.start)
    if at + 1 < len(tokens) and tokens[at + 1].start <= max(old.end, new.end) + _TOUCHING:
        tokens[at + 1] = tokens[at + 1]._replace(start=new.end)
    changed = [token for token, before in zip(tokens, alignment, strict=True) if token != before]
    return tokens if all(t.end - t.start >= SHORTEST_PHONE - _TOUCHING for t in changed) else None
