"""Who and what is in each cluster: speakers, words, canonical phones and groups of learners."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery.findings import Count, Subgroup
from phonoscope.discovery.units import Codes, LearnerUnits

Metadata = Mapping[str, Mapping[str, str]]

_LISTED = 10
_MOST_SUBGROUPS = 12
_AGE_BANDS = (
    (12, "under 12"),
    (18, "12 to 17"),
    (30, "18 to 29"),
    (50, "30 to 49"),
    (200, "50 and over"),
)


def representatives(
    units: LearnerUnits, labels: Codes, distances: NDArray[np.float32]
) -> NDArray[np.int64]:
    """For each token, the unit that stands for it: the best-placed in its commonest cluster.

    With frames as the unit, this is how a listener gets whole tokens. Central frames decide.
    """
    spoken = np.flatnonzero(units.token >= 0)
    pairs = units.token[spoken].astype(np.int64) * (int(labels.max()) + 1) + labels[spoken]
    _, pair = np.unique(pairs, return_inverse=True)
    votes = np.bincount(pair, units.central[spoken])[pair]
    ranked = spoken[np.lexsort((distances[spoken], -votes, units.token[spoken]))]
    return ranked[np.unique(units.token[ranked], return_index=True)[1]]


def commonest(codes: Codes, names: Sequence[str]) -> list[Count]:
    values, counts = np.unique(codes, return_counts=True)
    return [
        Count(names[values[at]], int(counts[at]))
        for at in np.argsort(-counts, kind="stable")[:_LISTED]
    ]


def transition_share(members: LearnerUnits, pair: tuple[int, int]) -> float:
    """The share of units that are one of the pair beside the other, or lie at a token's edge."""
    p1, p2 = pair
    other = np.where(members.phone == p1, p2, np.where(members.phone == p2, p1, -2))
    at_border = (members.before == other) | (members.after == other) | ~members.central
    return float(at_border.mean()) if len(at_border) else 0.0


def speaker_groups(speakers: Sequence[str], metadata: Metadata) -> dict[str, dict[str, list[int]]]:
    """For each attribute, the speakers (by index) that share each value."""
    groups: dict[str, dict[str, list[int]]] = {}
    for attribute in sorted({key for values in metadata.values() for key in values}):
        by_value: dict[str, list[int]] = {}
        for index, speaker in enumerate(speakers):
            value = metadata.get(speaker, {}).get(attribute, "").strip().lower() or "unknown"
            if attribute == "age" and re.fullmatch(r"\d{1,2}(\.\d+)?", value):
                value = next(label for limit, label in _AGE_BANDS if float(value) < limit)
            by_value.setdefault(value, []).append(index)
        # An attribute that differs for nearly every speaker, such as a name, makes no groups.
        if len(by_value) <= max(_MOST_SUBGROUPS, len(speakers) // 3):
            groups[attribute] = dict(
                sorted(
                    by_value.items(), key=lambda item: (not item[0].startswith("under"), item[0])
                )
            )
    return groups


def subgroups(
    groups: dict[str, dict[str, list[int]]],
    inside: NDArray[np.float64],
    totals: NDArray[np.float64],
) -> dict[str, list[Subgroup]]:
    """`inside` and `totals` count each speaker's tokens, in the cluster and in all."""
    return {
        attribute: [
            Subgroup(
                value,
                len(members),
                int(inside[members].sum()),
                float(inside[members].sum() / max(totals[members].sum(), 1)),
            )
            for value, members in by_value.items()
        ]
        for attribute, by_value in groups.items()
    }
