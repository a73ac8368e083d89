"""What was said in place of a phone, from the sound alone."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics import viterbi
from phonoscope.acoustics.frames import ALIGNER_STEP, STATES_PER_PHONE
from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET

_ANY_OR_NONE = [(), *((p,) for p in ARPABET.phones if ARPABET.column(p) != ARPABET.pause)]


def heard_as(
    states: NDArray[np.float32], alignment: Alignment, doubted: NDArray[np.bool_]
) -> list[str | None]:
    """For each token the phone that was said, or None. Only the `doubted` can be another."""
    return [
        _said(states, alignment, doubted, at) if doubted[at] else token.phone
        for at, token in enumerate(alignment)
    ]


def _said(
    states: NDArray[np.float32], alignment: Alignment, doubted: NDArray[np.bool_], at: int
) -> str | None:
    """A wrong phone is squeezed by its neighbours, so their stretch is searched again with it."""
    near = [
        place
        for place in range(max(at - 1, 0), min(at + 2, len(alignment)))
        # A doubted neighbour's sound may be any phone, which this one would then be taken for.
        if place == at or not doubted[place]
    ]
    edges = alignment[near[0]].start, alignment[near[-1]].end
    first, stop = (round(seconds / ALIGNER_STEP) for seconds in edges)
    # Labels from a file may be briefer than the search allows.
    stop = min(max(stop, first + STATES_PER_PHONE * len(near)), len(states))
    first = max(min(first, stop - STATES_PER_PHONE * len(near)), 0)
    choices = [("", _ANY_OR_NONE if p == at else [(alignment[p].phone,)]) for p in near]
    found = {token.word_index: token for token in viterbi.align(states[first:stop], choices)}
    if (said := found.pop(near.index(at), None)) is None:
        return None
    # One sound, drawn out over two places, is a phone left out.
    is_neighbours = said.phone != alignment[at].phone and any(
        each.phone == said.phone and (each.end == said.start or each.start == said.end)
        for each in found.values()
    )
    return None if is_neighbours else said.phone
