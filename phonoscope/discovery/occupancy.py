"""How much more often learners than natives fall in a cluster, with an interval over speakers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from phonoscope.discovery.units import Codes

Table = NDArray[np.float64]


@dataclass(frozen=True)
class Occupancy:
    """Arrays with an entry a cluster."""

    learner: Table  # the share of learners' units
    native: Table  # the share of natives' units, had they said each phone as often as the learners
    ratio: Table
    low: Table
    high: Table  # infinite where natives have none


def crosstab(
    rows: Codes, columns: Codes, shape: tuple[int, int], weights: Table | None = None
) -> Table:
    cells = np.bincount(rows.astype(np.int64) * shape[1] + columns, weights, shape[0] * shape[1])
    return cells.reshape(shape).astype(np.float64)


class Placed(NamedTuple):
    """Each unit's speaker, canonical phone (-1 for none) and cluster."""

    speaker: Codes
    phone: Codes
    cluster: Codes

    def by_speaker(self, k: int, weights: Table) -> Table:
        speakers = int(self.speaker.max(initial=0)) + 1
        return crosstab(self.speaker, self.cluster, (speakers, k), weights)


def compare(learners: Placed, natives: Placed, k: int, alpha: float) -> Occupancy:
    """Each interval misses with probability `alpha`.

    Tokens of one speaker are not independent, so each side's count is divided by its design effect
    before the exact interval for a ratio of two rates is taken (after Korn and Graubard, 1998).
    """
    # A corpus rich in /th/ fills /th/ clusters more, whoever reads it. Weigh natives to match.
    width = max(learners.phone.max(initial=0), natives.phone.max(initial=0)) + 2
    learner_phones, native_phones = (
        np.bincount(u.phone + 1, minlength=width) for u in (learners, natives)
    )
    phone_weights = learner_phones / np.maximum(native_phones, 1)
    weights = phone_weights[natives.phone + 1]
    # Nothing can be said of a phone that no native spoke.
    comparable = (native_phones > 0)[learners.phone + 1].astype(np.float64)

    learner_table = learners.by_speaker(k, comparable)
    native_table = natives.by_speaker(k, weights)
    # What one native token weighs in each cluster: as its own phones' do, or else its learners'.
    squares = np.bincount(natives.cluster, weights**2, k)
    learner_weights = phone_weights[learners.phone + 1]
    typical = np.bincount(learners.cluster, learner_weights, k) / np.maximum(
        np.bincount(learners.cluster, minlength=k), 1
    )
    native_count = native_table.sum(axis=0)
    token_weight = np.where(
        native_count > 0, squares / np.maximum(native_count, 1e-12), np.maximum(typical, 1e-12)
    )

    learner_count = learner_table.sum(axis=0)
    learner_effect = _design_effect(learner_table, 1.0, alpha)
    native_effect = _design_effect(native_table, token_weight, alpha)
    x, y = learner_count / learner_effect, native_count / native_effect
    learner_total, native_total = max(learner_count.sum(), 1), max(native_count.sum(), 1)
    scale = (native_total / native_effect) / (learner_total / learner_effect)
    low = np.where(x > 0, scipy.special.betaincinv(np.maximum(x, 1e-9), y + 1, alpha / 2), 0)
    high = np.where(y > 0, scipy.special.betaincinv(x + 1, np.maximum(y, 1e-9), 1 - alpha / 2), 1)
    with np.errstate(divide="ignore"):
        ratio = np.where(x > 0, scale * np.maximum(x, 1e-12) / y, 0)
        return Occupancy(
            learner_count / learner_total,
            native_count / native_total,
            ratio,
            scale * low / (1 - low),
            scale * high / (1 - high),
        )


def _design_effect(table: Table, least: Table | float, alpha: float) -> Table:
    """Each column's variance between speakers over its total; `least` if tokens were independent.

    What lies above `least` is estimated from the speakers, so it is widened where they are few.
    """
    table = table[table.sum(axis=1) > 0]
    speakers, totals = len(table), table.sum(axis=0)
    if speakers < 2:
        return np.asarray(np.maximum(totals, least))  # One speaker is one observation.
    expected = np.outer(table.sum(axis=1), totals) / totals.sum()
    variance = ((table - expected) ** 2).sum(axis=0) * speakers / (speakers - 1)
    excess = np.maximum(variance / np.maximum(totals, 1e-12) - least, 0)
    widening = scipy.special.stdtrit(speakers - 1, alpha / 2) / scipy.special.ndtri(alpha / 2)
    return np.asarray(least + excess * widening**2)
