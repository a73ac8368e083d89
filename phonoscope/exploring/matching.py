"""Pairing the clusters of two runs."""

from collections.abc import Sequence

import numpy as np

from phonoscope.discovery.findings import Finding

# Manhattan distance runs from 0 to 2. Beyond this, two centroids share under two thirds.
FARTHEST_MATCH = 2 / 3


def match_clusters(
    first: Sequence[Finding],
    first_phones: Sequence[str],
    second: Sequence[Finding],
    second_phones: Sequence[str],
) -> list[tuple[Finding | None, Finding | None, float | None]]:
    """Every cluster once, with its partner and their distance. The total distance is least."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    phones = list(dict.fromkeys([*first_phones, *second_phones]))

    def centroids(findings: Sequence[Finding], own: Sequence[str]) -> np.ndarray:
        rows = np.zeros((len(findings), len(phones)))
        rows[:, [phones.index(phone) for phone in own]] = [each.centroid for each in findings]
        return rows

    distances = cdist(centroids(first, first_phones), centroids(second, second_phones), "cityblock")
    assigned = zip(*linear_sum_assignment(np.minimum(distances, FARTHEST_MATCH)), strict=True)
    pairs = {int(a): int(b) for a, b in assigned if distances[a, b] < FARTHEST_MATCH}
    return [
        *((first[a], second[b], float(distances[a, b])) for a, b in pairs.items()),
        *((each, None, None) for a, each in enumerate(first) if a not in pairs),
        *((None, second[b], None) for b in sorted(set(range(len(second))) - set(pairs.values()))),
    ]
