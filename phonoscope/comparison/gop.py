"""The baseline of Lee et al., section 6.2: goodness of pronunciation from a monophone HMM."""

from collections.abc import Sequence

import numpy as np

from phonoscope.acoustics.frames import STATES_PER_PHONE, Indexes
from phonoscope.acoustics.viterbi import Graph
from phonoscope.comparison.dtw import Floats
from phonoscope.phones import PhoneSet, Pronunciation

FEATURES = ("largest_gop", "mean_gop", "word_likelihood", "least_phone_likelihood")


class Hmm:
    """Three states a phone from left to right, and a pause of one. All arcs weigh the same."""

    def __init__(self, phone_set: PhoneSet, labels: Indexes) -> None:
        """`labels` are the states that the network was trained on."""
        self._phone_set, self._pause = phone_set, [phone_set.pause * STATES_PER_PHONE]
        counts = np.bincount(labels, minlength=len(phone_set.phones) * STATES_PER_PHONE)
        # Dividing by a prior of next to nothing would make a state that was never seen likely.
        priors = np.where(counts > 0, counts / counts.sum(), 1)
        self._log_priors = np.log(priors).astype(np.float32)
        loop = Graph()
        ends = loop.chain(self._pause, [], None)
        for column in range(len(phone_set.phones)):
            if column != phone_set.pause:
                ends += loop.chain(_states(column), [], None)
        for first in (0, *(end + 1 for end in ends[:-1])):
            loop.sources[first] += ends
        self._loop_states, self._free_path = np.array(loop.states), loop.search(ends)

    def word_features(self, posteriors: Floats, words: Sequence[Pronunciation]) -> Floats:
        """State posteriors (frames, states) and each word's phones -> (words, FEATURES)."""
        likelihoods = np.log(posteriors + np.float32(1e-12)) - self._log_priors
        needed = STATES_PER_PHONE * sum(map(len, words))
        likelihoods = np.repeat(likelihoods, -(-needed // len(likelihoods)), axis=0)
        graph, places = Graph(), [-1]  # each node's phone, counted through the utterance
        ends = graph.chain(self._pause, [], None)
        count = 0
        for phones in words:
            for phone in phones:
                ends = graph.chain(_states(self._phone_set.column(phone)), ends, None)
                places += [count] * STATES_PER_PHONE
                count += 1
            ends = ends + graph.chain(self._pause, ends, None)
            places.append(-1)
        path, steps = graph.search(ends)(likelihoods), np.arange(len(likelihoods))
        forced = likelihoods[steps, np.array(graph.states)[path]]
        free = likelihoods[steps, self._loop_states[self._free_path(likelihoods)]]

        place = np.array(places)[path] + 1
        frames, forced_sums, free_sums = (
            np.bincount(place, weights)[1:] for weights in (None, forced, free)
        )
        gop = np.abs(forced_sums - free_sums) / frames
        sizes = np.array([len(phones) for phones in words])
        firsts = np.cumsum(sizes) - sizes
        return np.column_stack(
            [
                np.maximum.reduceat(gop, firsts),
                np.add.reduceat(gop, firsts) / sizes,
                np.add.reduceat(forced_sums, firsts) / np.add.reduceat(frames, firsts),
                np.minimum.reduceat(forced_sums / frames, firsts),
            ]
        ).astype(np.float32)


def _states(column: int) -> range:
    return range(column * STATES_PER_PHONE, (column + 1) * STATES_PER_PHONE)
