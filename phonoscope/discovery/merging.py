"""Merging clusters by Ward's rule: always the two whose union adds least to the inertia."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Floats = NDArray[np.float32]


def merge_down(centroids: Floats, sizes: NDArray[Any], k: int) -> Floats:
    count, weights = len(centroids), np.asarray(sizes + 1e-9, np.float64)
    pairs, costs = _all_merges(centroids.copy(), weights.copy())
    cheapest = pairs[np.argsort(costs, kind="stable")[: count - k]]
    _, group = connected_components(coo_array((np.ones(count - k), cheapest.T), (count, count)))
    sums = np.zeros((k, centroids.shape[1]))
    np.add.at(sums, group, centroids * weights[:, None])
    return (sums / np.bincount(group, weights)[:, None]).astype(np.float32)


@numba.njit(cache=True, nogil=True, fastmath={"reassoc"})
def _all_merges(
    centres: Floats, weights: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """By a chain of nearest neighbours, which stays quadratic however many centroids coincide.

    scipy's linkage does the same, but takes no weights.
    """
    count = len(centres)
    pairs, costs = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    alive, in_chain = np.ones(count, np.bool_), np.zeros(count, np.bool_)
    chain, length = np.empty(count, np.int64), 0
    for merge in range(count - 1):
        if not length:
            chain[0], length = np.argmax(alive), 1
        while True:
            a, nearest, least = chain[length - 1], -1, np.inf
            in_chain[a] = True
            for b in range(count):
                if alive[b] and b != a:
                    distance = np.float32(0)
                    for column in range(centres.shape[1]):
                        distance += (centres[a, column] - centres[b, column]) ** 2
                    added = distance * (weights[a] * weights[b]) / (weights[a] + weights[b])
                    if added < least:
                        nearest, least = b, added
            # Any but the last link can be nearest only in a tie with it.
            if in_chain[nearest]:
                break
            chain[length], length = nearest, length + 1
        b, length = chain[length - 2], length - 2
        pairs[merge], costs[merge] = (a, b), least
        total = weights[a] + weights[b]
        centres[b] = (centres[a] * weights[a] + centres[b] * weights[b]) / total
        weights[b], alive[a], in_chain[b] = total, False, False
    return pairs, costs
