"""What was said in place of a phone, from the sound alone."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics import viterbi
from phonoscope.acoustics.frames import ALIGNER_STEP, STATES_PER_PHONE, sum_states, token_frames
from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET

# Chosen on the reference's natives. Doubting more phones names more of those swapped in the text,
# and misnames more of those that were right.
_DOUBTED_SCORE, _DOUBTED_POSTERIOR = 1.5, 0.03
# Where no phone is likelier than this, the place only holds its neighbours' sound.
_FAINTEST_PHONE = 0.15
_SPOKEN = [phone for phone in ARPABET.phones if ARPABET.column(phone) != ARPABET.pause]


def heard_as(
    states: NDArray[np.float32], alignment: Alignment, scores: NDArray[np.float32]
) -> list[str | None]:
    """For each token the phone that was said, or None."""
    doubted = (scores < _DOUBTED_SCORE) | (_posteriors(states, alignment) < _DOUBTED_POSTERIOR)
    return [
        _said(states, alignment, at) if doubted[at] else token.phone
        for at, token in enumerate(alignment)
    ]


def _said(states: NDArray[np.float32], alignment: Alignment, at: int) -> str | None:
    """A wrong phone is squeezed by its neighbours, so their stretch is searched again with it."""
    own, before, after = alignment[at], alignment[max(at - 1, 0) : at], alignment[at + 1 : at + 2]
    near = [*before, own, *after]
    first, stop = (round(seconds / ALIGNER_STEP) for seconds in (near[0].start, near[-1].end))
    # Labels from a file may be briefer than the search allows.
    stop = min(max(stop, first + STATES_PER_PHONE * len(near)), len(states))
    heard = states[max(min(first, stop - STATES_PER_PHONE * len(near)), 0) : stop]
    # A neighbour, drawn out over this place too, would always fit.
    touching = {t.phone for t in near if t.end == own.start or t.start == own.end} - {own.phone}
    choices: list[viterbi.Word] = [("", [(token.phone,)]) for token in near]
    choices[len(before)] = "", [(phone,) for phone in _SPOKEN if phone not in touching]
    said = viterbi.align(heard, choices)[len(before)]
    return said.phone if _posteriors(heard, [said])[0] > _FAINTEST_PHONE else None


def _posteriors(states: NDArray[np.float32], tokens: Alignment) -> NDArray[np.float32]:
    """Each token's mean posterior of its own phone."""
    phones = sum_states(states)
    spans = zip(tokens, *token_frames(tokens, len(phones), ALIGNER_STEP), strict=True)
    return np.array([phones[a:b, ARPABET.column(t.phone)].mean() for t, a, b in spans], np.float32)
