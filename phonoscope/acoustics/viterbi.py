"""Forced alignment: the best path through a transcript's phones, given each step's posteriors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.frames import ALIGNER_STEP, STATES_PER_PHONE, phone_runs, sum_states
from phonoscope.alignment import Alignment, Token
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET, Pronunciation

# A word, and the ways in which it may be said.
Word = tuple[str, Sequence[Pronunciation]]

STATES = len(ARPABET.phones) * STATES_PER_PHONE
PAUSE_STATE = ARPABET.pause * STATES_PER_PHONE
_SHORTEST_PAUSE_STEPS = 4
# One frame heard wrongly should not be able to drag a whole word away.
_FLOOR = 1e-5


@dataclass
class Graph:
    """Paths start in its first node."""

    states: list[int] = field(default_factory=list)
    sources: list[list[int]] = field(default_factory=list)
    owners: list[tuple[int, int, str] | None] = field(default_factory=list)  # word, index, phone

    def chain(
        self, states: Sequence[int], after: list[int], owner: tuple[int, int, str] | None
    ) -> list[int]:
        for state in states:
            node = len(self.states)
            self.states.append(state)
            self.sources.append([node, *after])
            self.owners.append(owner)
            after = [node]
        return after

    def search(self, ends: list[int]) -> Callable[[NDArray[np.float32]], NDArray[np.int64]]:
        """From log posteriors (steps, states) to the nodes of the best path to one of `ends`."""
        offsets = np.cumsum([0, *map(len, self.sources)])
        arrays = np.array(self.states), offsets, np.concatenate(self.sources), np.array(ends)
        return lambda log_posteriors: _best_path(log_posteriors, *arrays)


def align(posteriors: NDArray[np.float32], words: Sequence[Word]) -> list[Token]:
    """Align `words` to posteriors of shape (steps, STATES), picking among their pronunciations."""
    needed = STATES_PER_PHONE * sum(min(map(len, variants)) for _, variants in words)
    if needed > len(posteriors):
        raise PhonoscopeError(
            f"its {len(words)} words need at least {needed * ALIGNER_STEP:.2f} s,"
            f" and the audio lasts {len(posteriors) * ALIGNER_STEP:.2f} s"
        )
    graph = Graph()
    ends = graph.chain([PAUSE_STATE], [], None)
    for word_index, (_, variants) in enumerate(words):
        starts, ends = ends, []
        for variant in variants:
            last = starts
            for index, phone in enumerate(variant):
                first = ARPABET.column(phone) * STATES_PER_PHONE
                last = graph.chain(
                    range(first, first + STATES_PER_PHONE), last, (word_index, index, phone)
                )
            ends += last
        ends = ends + graph.chain([PAUSE_STATE] * _SHORTEST_PAUSE_STEPS, ends, None)

    path = graph.search(ends)(np.log(posteriors + np.float32(_FLOOR)))
    tokens, step = [], 0
    for owner, steps in groupby(graph.owners[node] for node in path.tolist()):
        start, step = step, step + len(list(steps))
        if owner is not None:
            word_index, index, phone = owner
            times = round(start * ALIGNER_STEP, 2), round(step * ALIGNER_STEP, 2)
            tokens.append(Token(word_index, words[word_index][0], index, phone, *times))
    return tokens


def words_of(alignment: Alignment) -> list[Word]:
    """Its words, each with just the phones that it has there, to be aligned again."""
    words = groupby(alignment, lambda token: (token.word_index, token.word))
    return [(word, [tuple(token.phone for token in tokens)]) for (_, word), tokens in words]


class Fit(NamedTuple):
    """Means over the steps where the tokens lie."""

    mismatch: float  # the log ratio of the likeliest phone's posterior to the aligned one's
    certainty: float  # the likeliest phone's posterior, whichever it is


def fit(posteriors: NDArray[np.float32], alignment: Alignment) -> Fit:
    phones, place = phone_runs(alignment, len(posteriors), ALIGNER_STEP)
    spoken = np.flatnonzero(phones[place] != ARPABET.pause)
    heard = sum_states(posteriors)
    best, forced = heard[spoken].max(axis=1), heard[spoken, phones[place[spoken]]]
    return Fit(float(np.log(best / (forced + _FLOOR)).mean()), float(best.mean()))


def speech_outside(posteriors: NDArray[np.float32], alignment: Alignment = ()) -> float:
    """Seconds that sound like speech and lie in no token."""
    is_speech = sum_states(posteriors)[:, ARPABET.pause] < 0.5
    for token in alignment:
        is_speech[round(token.start / ALIGNER_STEP) : round(token.end / ALIGNER_STEP)] = False
    return int(is_speech.sum()) * ALIGNER_STEP


@numba.njit(cache=True, nogil=True)
def _best_path(
    log_posteriors: NDArray[np.float32],
    states: NDArray[np.int64],
    offsets: NDArray[np.int64],
    sources: NDArray[np.int64],
    ends: NDArray[np.int64],
) -> NDArray[np.int64]:
    steps, nodes = len(log_posteriors), len(states)
    came_by = np.zeros((steps, nodes), np.uint8)
    # Before the first step the path stands in the opening pause, which it may leave at once.
    score = np.full(nodes, -np.inf)
    score[0] = 0.0
    following = np.empty(nodes)
    for step in range(steps):
        for node in range(nodes):
            best = -np.inf
            for arc in range(offsets[node], offsets[node + 1]):
                if score[sources[arc]] > best:
                    best = score[sources[arc]]
                    came_by[step, node] = arc - offsets[node]
            following[node] = best + log_posteriors[step, states[node]]
        score, following = following, score
    path = np.empty(steps, np.int64)
    node = ends[np.argmax(score[ends])]
    for step in range(steps - 1, -1, -1):
        path[step] = node
        node = sources[offsets[node] + came_by[step, node]]
    return path
