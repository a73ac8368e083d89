"""What gets clustered: one posteriorgram for each phone token (a segment), or for each frame."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.frames import middle_frames, token_frames
from phonoscope.alignment import Alignment
from phonoscope.discovery.nbest import NBest, join, keep_best
from phonoscope.phones import PhoneSet

Unit = Literal["segment", "frame"]
Codes = NDArray[np.int32]
Posteriorgram = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Spoken:
    """An utterance as discovery sees it."""

    speaker: str
    alignment: Alignment
    posteriorgram: Posteriorgram  # (frames, phones)


@dataclass(frozen=True)
class Units:
    """Parallel arrays, one entry a unit. -1 stands for none, as for a pause's token and word."""

    rows: NBest
    speaker: Codes  # indexes `speakers`
    phone: Codes  # the canonical phone's column
    speakers: tuple[str, ...]


@dataclass(frozen=True)
class LearnerUnits(Units):
    token: Codes  # counts through the corpus's tokens in order
    word: Codes  # indexes `words`
    before: Codes  # the canonical phones on either side
    after: Codes
    central: NDArray[np.bool_]  # lies in the middle half of its token
    words: tuple[str, ...]

    def take(self, chosen: NDArray[Any]) -> LearnerUnits:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(
            self, **{n: v[chosen] for n, v in values.items() if not isinstance(v, tuple)}
        )


def segment_means(
    posteriorgram: Posteriorgram, alignment: Alignment, step: float
) -> NDArray[np.float32]:
    """The mean posteriorgram over the middle half of each token: (tokens, phones)."""
    first, stop = middle_frames(alignment, len(posteriorgram), step)
    totals = np.zeros((len(posteriorgram) + 1, posteriorgram.shape[1]))
    np.cumsum(posteriorgram, axis=0, dtype=np.float64, out=totals[1:])
    return np.asarray((totals[stop] - totals[first]) / (stop - first)[:, None], np.float32)


def frame_tokens(
    alignment: Alignment, frames: int, step: float, trim: float = 0.0
) -> NDArray[np.int64]:
    """Each frame's token, by its place in `alignment`; -1 in a pause."""
    owners = np.full(frames, -1)
    for place, (first, stop) in enumerate(
        zip(*token_frames(alignment, frames, step, trim), strict=True)
    ):
        owners[first:stop] = place
    return owners


def _frame_units(
    alignment: Alignment, frames: int, step: float
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
    """Each unit's frame and token, and whether it is central.

    A token shorter than a frame may share its only frame with a neighbour. That frame counts twice,
    so that every token has a unit.
    """
    owners = frame_tokens(alignment, frames, step)
    central = frame_tokens(alignment, frames, step, trim=0.25) >= 0
    hidden = np.flatnonzero(np.bincount(owners + 1, minlength=len(alignment) + 1)[1:] == 0)
    if not len(hidden):
        return np.arange(frames), owners, central
    return (
        np.append(np.arange(frames), token_frames(alignment, frames, step)[0][hidden]),
        np.append(owners, hidden),
        np.append(central, np.ones(len(hidden), np.bool_)),
    )


def gather(
    utterances: Iterable[Spoken], phone_set: PhoneSet, step: float, unit: Unit, n_best: int
) -> LearnerUnits:
    """Collect the units of a corpus. Only one utterance's full posteriorgram is held at a time."""
    speakers: dict[str, int] = {}
    words: dict[str, int] = {}
    best, codes, centrals = [], [], []
    tokens_so_far = 0
    for spoken in utterances:
        alignment, count = spoken.alignment, len(spoken.alignment)
        speaker = speakers.setdefault(spoken.speaker, len(speakers))
        phones = [-1, *(phone_set.column(token.phone) for token in alignment), -1]
        by_token = [
            (
                speaker,
                phones[at + 1],
                tokens_so_far + at,
                words.setdefault(token.word, len(words)),
                phones[at],
                phones[at + 2],
            )
            for at, token in enumerate(alignment)
        ]
        by_token.append((speaker, phone_set.pause, -1, -1, -1, -1))
        if unit == "segment":
            rows, owners = segment_means(spoken.posteriorgram, alignment, step), np.arange(count)
            central = np.ones(count, bool)
        else:
            frames, owners, central = _frame_units(alignment, len(spoken.posteriorgram), step)
            rows = spoken.posteriorgram[frames]
        best.append(keep_best(rows, n_best))
        codes.append(np.array(by_token, np.int32)[owners])
        centrals.append(central)
        tokens_so_far += count
    speaker_codes, phone, token, word, before, after = np.concatenate(codes).T
    return LearnerUnits(
        join(best),
        speaker_codes,
        phone,
        tuple(speakers),
        token,
        word,
        before,
        after,
        np.concatenate(centrals),
        tuple(words),
    )
