"""The time grids, and the one place where seconds become frames."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET, PhoneSet

SAMPLE_RATE = 16_000
ENCODER_HOP = 320
ENCODER_WINDOW = 400
FRAME_STEP = ENCODER_HOP / SAMPLE_RATE
# The aligner reads two steps out of each frame, for boundaries finer than the encoder's.
STEPS_PER_FRAME = 2
ALIGNER_STEP = FRAME_STEP / STEPS_PER_FRAME
STATES_PER_PHONE = 3
CONTEXT_PHONES = 3
_CONTEXT_FRAMES = 50

Indexes = NDArray[np.int64]


def to_frame(seconds: NDArray[np.float64], step: float) -> Indexes:
    """The first frame whose centre lies at or after each time."""
    return np.ceil(np.round(seconds / step - 0.5, 6)).astype(np.int64)


def token_frames(
    alignment: Alignment, frames: int, step: float = FRAME_STEP, trim: float = 0.0
) -> tuple[Indexes, Indexes]:
    """Each token's first frame and the one after its last, with `trim` of it cut from either end.

    A token too short to hold a frame's centre gets the frame that its own centre lies in.
    """
    start, end = np.array([(token.start, token.end) for token in alignment]).T
    first = to_frame(start + trim * (end - start), step)
    stop = np.minimum(to_frame(end - trim * (end - start), step), frames)
    centre = np.minimum(((start + end) / 2 / step).astype(np.int64), frames - 1)
    return np.where(first < stop, first, centre), np.where(first < stop, stop, centre + 1)


def middle_frames(alignment: Alignment, frames: int, step: float) -> tuple[Indexes, Indexes]:
    """The middle half of each token, away from its transitions."""
    return token_frames(alignment, frames, step, trim=0.25)


def phone_runs(
    alignment: Alignment, frames: int, step: float, phone_set: PhoneSet = ARPABET
) -> tuple[Indexes, Indexes]:
    """The utterance's phones in order, pauses included, and each frame's place among them."""
    phones: list[int] = []
    place = np.zeros(frames, np.int64)
    reached = 0
    for token, first, stop in zip(alignment, *token_frames(alignment, frames, step), strict=True):
        if first > reached:
            place[reached:first] = len(phones)
            phones.append(phone_set.pause)
        place[first:stop] = len(phones)
        phones.append(phone_set.column(token.phone))
        reached = max(reached, stop)
    place[reached:] = len(phones)
    return np.array([*phones, phone_set.pause]), place


def canonical_context(
    alignment: Alignment, frames: int, step: float = FRAME_STEP, phone_set: PhoneSet = ARPABET
) -> Indexes:
    """(frames, 7): each frame's canonical phone in the middle, with three on either side."""
    phones, place = phone_runs(alignment, frames, step, phone_set)
    padded = np.pad(phones, CONTEXT_PHONES, constant_values=phone_set.pause)
    return np.asarray(padded[place[:, None] + np.arange(2 * CONTEXT_PHONES + 1)])


def state_labels(
    alignment: Alignment, frames: int, step: float, phone_set: PhoneSet = ARPABET
) -> Indexes:
    """Each frame's state, for training: a phone is cut into equal thirds, a pause is not."""
    labels = np.full(frames, phone_set.pause * STATES_PER_PHONE)
    for token, first, stop in zip(alignment, *token_frames(alignment, frames, step), strict=True):
        third = (np.arange(stop - first) + 0.5) * STATES_PER_PHONE // (stop - first)
        labels[first:stop] = phone_set.column(token.phone) * STATES_PER_PHONE + third
    return labels


def sum_states(posteriors: NDArray[np.float32]) -> NDArray[np.float32]:
    """State posteriors to phone posteriors (Mao et al., Figure 4)."""
    return np.asarray(posteriors.reshape(len(posteriors), -1, STATES_PER_PHONE).sum(axis=2))


def frames_of_phones(states: NDArray[np.float32]) -> NDArray[np.float32]:
    """The aligner's state posteriors as a posteriorgram (frames, phones)."""
    steps = sum_states(states)
    return np.asarray(steps.reshape(-1, STEPS_PER_FRAME, steps.shape[1]).mean(axis=1))


def pieces(frames: int, longest: int) -> Iterator[tuple[slice, slice]]:
    """Attention costs the square of the length, so a long utterance is heard in pieces.

    Yields each piece's frames with some context, and which of those are its own.
    """
    count = -(-frames // longest)
    for piece in range(count):
        start, end = frames * piece // count, frames * (piece + 1) // count
        first, last = max(0, start - _CONTEXT_FRAMES), min(frames, end + _CONTEXT_FRAMES)
        yield slice(first, last), slice(start - first, end - first)
