"""Tests of a model: is it right, and does it listen or only copy the phone that it is told?"""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from phonoscope.acoustics.frames import phone_runs
from phonoscope.alignment import Alignment
from phonoscope.discovery.units import Posteriorgram, segment_means
from phonoscope.phones import PhoneSet

PAIRS = (("n", "l"), ("t", "d"), ("b", "p"), ("f", "v"), ("m", "n"), ("iy", "ih"))
# Tokens lied about in one pass are this far apart, so that each keeps a true context.
_SPACING = 4

# A model that has heard an utterance: from an alignment to the posteriorgram.
Told = Callable[[Alignment], Posteriorgram]


def frame_accuracy(
    utterances: Iterable[tuple[Posteriorgram, Alignment]], phone_set: PhoneSet, step: float
) -> float:
    right = []
    for posteriorgram, alignment in utterances:
        phones, place = phone_runs(alignment, len(posteriorgram), step, phone_set)
        right.append(posteriorgram.argmax(axis=1) == phones[place])
    return round(float(np.concatenate(right).mean()), 4)


def wrong_phone_test(
    utterances: Iterable[tuple[Told, Alignment]], phone_set: PhoneSet, step: float
) -> dict[str, float]:
    """For each "t told d": the share of native /t/ tokens, labelled /d/, that still favour /t/."""
    pairs = [pair for a, b in PAIRS if {a, b} <= set(phone_set.phones) for pair in ((a, b), (b, a))]
    right: Counter[tuple[str, str]] = Counter()
    tried: Counter[tuple[str, str]] = Counter()
    for told, alignment in utterances:
        lies = [
            (at, pair)
            for at, token in enumerate(alignment)
            for pair in pairs
            if pair[0] == token.phone
        ]
        while lies:
            chosen: list[tuple[int, tuple[str, str]]] = []
            for lie in lies:
                if not chosen or lie[0] - chosen[-1][0] >= _SPACING:
                    chosen.append(lie)
            lies = [lie for lie in lies if lie not in chosen]
            altered = list(alignment)
            for at, (_, wrong) in chosen:
                altered[at] = altered[at]._replace(phone=wrong)
            heard = segment_means(told(altered), alignment, step)
            for at, (said, wrong) in chosen:
                tried[said, wrong] += 1
                right[said, wrong] += bool(
                    heard[at, phone_set.column(said)] > heard[at, phone_set.column(wrong)]
                )
    return {
        f"{a} told {b}": float(np.round(right[a, b] / tried[a, b], 4))
        for a, b in pairs
        if tried[a, b]
    }
