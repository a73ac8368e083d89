"""Merging clusters by Ward's rule: always the two whose union adds least to the inertia."""

import numba
import numpy as np
from numpy.typing import NDArray


@numba.njit(cache=True, nogil=True)
def merge_down(
    centroids: NDArray[np.float32], sizes: NDArray[np.int64], k: int
) -> NDArray[np.float32]:
    count = len(centroids)
    centres, weights = centroids.copy(), sizes.astype(np.float64) + 1e-9
    alive = np.ones(count, np.bool_)
    # Each cluster's cheapest partner; -1 where it must be looked for again.
    partner, cost = np.full(count, -1), np.zeros(count)
    for _ in range(count - k):
        for a in range(count):
            if alive[a] and partner[a] < 0:
                cost[a] = np.inf
                for b in range(count):
                    if alive[b] and b != a:
                        distance = 0.0
                        for column in range(centres.shape[1]):
                            distance += (centres[a, column] - centres[b, column]) ** 2
                        added = distance * weights[a] * weights[b] / (weights[a] + weights[b])
                        if added < cost[a]:
                            cost[a], partner[a] = added, b
        kept = int(np.argmin(cost))
        gone = partner[kept]
        total = weights[kept] + weights[gone]
        centres[kept] = (centres[kept] * weights[kept] + centres[gone] * weights[gone]) / total
        weights[kept], alive[gone], cost[gone] = total, False, np.inf
        # A merge brings nothing nearer to a third cluster, so the other partners still hold.
        partner[(partner == kept) | (partner == gone)] = -1
        partner[kept] = -1
    return centres[alive]
