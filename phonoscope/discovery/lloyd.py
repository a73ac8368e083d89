"""The kernels of k-means on n-best rows, where a distance costs n multiplications and not forty."""

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Columns = NDArray[np.uint16]
Labels = NDArray[np.int32]

_LANES = 64  # A multiple of this many centroids leaves the vectorised loops no remainder.


@numba.njit(cache=True, nogil=True, fastmath=True)
def _with_seed(
    by_column: Floats,
    norms: Floats,
    weights: Floats,
    before: Floats,
    columns: Columns,
    values: Floats,
    after: Floats,
) -> np.float32:
    """Fills `after` with each row's distance once this seed is added, and gives the inertia."""
    own = np.float32(0)
    for value in values:
        own += value * value
    for row in range(len(norms)):
        after[row] = norms[row] + own
    for j in range(len(values)):
        twice, column = np.float32(2) * values[j], columns[j]
        for row in range(len(norms)):
            after[row] -= twice * by_column[column, row]
    total = np.float32(0)
    for row in range(len(norms)):
        distance = min(before[row], max(after[row], np.float32(0)))
        after[row] = distance
        total += weights[row] * distance
    return total


@numba.njit(cache=True, nogil=True)
def spread_seeds(
    columns: Columns, values: Floats, weights: Floats, width: int, draws: NDArray[np.float64]
) -> NDArray[np.int64]:
    """Greedy k-means++: of a few rows drawn by squared distance, keep the one that helps most.

    `draws` is uniform, of shape (k, trials). Gives the rows that were kept.
    """
    count, n = values.shape
    by_column = np.zeros((width, count), np.float32)
    for row in range(count):
        for j in range(n):
            by_column[columns[row, j], row] = values[row, j]
    norms = (values * values).sum(axis=1)
    nearest = np.full(count, 1e30, np.float32)
    tried, kept = np.empty(count, np.float32), np.empty(count, np.float32)
    cumulative = np.cumsum(weights.astype(np.float64))
    seeds = np.empty(len(draws), np.int64)
    for seed in range(len(draws)):
        lowest = np.float32(np.inf)
        drawn = np.searchsorted(cumulative, draws[seed] * cumulative[-1])
        for trial in np.minimum(drawn, count - 1):
            total = _with_seed(
                by_column, norms, weights, nearest, columns[trial], values[trial], tried
            )
            if total < lowest:
                lowest, seeds[seed], kept, tried = total, trial, tried, kept
        nearest, kept, reached = kept, nearest, 0.0
        for row in range(count):
            reached += weights[row] * nearest[row]
            cumulative[row] = reached
    return seeds


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def nearest(columns: Columns, values: Floats, centroids: Floats) -> tuple[Labels, Floats]:
    """Each row's nearest centroid, and its squared Euclidean distance from it."""
    (count, n), (k, width) = values.shape, centroids.shape
    padded = -(-k // _LANES) * _LANES
    by_column = np.zeros((width, padded), np.float32)
    by_column[:, :k] = -2 * centroids.T
    norms = np.full(padded, 1e30, np.float32)
    norms[:k] = (centroids * centroids).sum(axis=1)
    scores = norms.copy()
    labels, distances = np.empty(count, np.int32), np.empty(count, np.float32)
    # Floats that are not negative order as their bits do. With the centroid's number in the
    # lowest bits, one integer minimum finds it, and that is vectorised.
    number = np.int32((1 << int(np.ceil(np.log2(padded)))) - 1)
    zero, second, third = np.float32(0), min(1, n - 1), min(2, n - 1)
    for row in range(count):
        own = zero
        for j in range(n):
            own += values[row, j] * values[row, j]
        if n > 3:
            for c in range(padded):
                scores[c] = norms[c]
            for j in range(3, n):
                value, column = values[row, j], columns[row, j]
                for c in range(padded):
                    scores[c] += value * by_column[column, c]
        # The usual three values take a single pass.
        x, y, z = values[row, 0], values[row, second] * (n > 1), values[row, third] * (n > 2)
        u, v, w = columns[row, 0], columns[row, second], columns[row, third]
        best = np.int32(2**31 - 1)
        for c in range(padded):
            score = (
                scores[c] + own + x * by_column[u, c] + y * by_column[v, c] + z * by_column[w, c]
            )
            best = min(best, np.int32(np.float32(score).view(np.int32) & ~number | c))
        labels[row] = m = best & number
        score = scores[m] + own + x * by_column[u, m] + y * by_column[v, m] + z * by_column[w, m]
        distances[row] = max(score, zero)
    return labels, distances


@numba.njit(cache=True, nogil=True)
def lloyd(
    columns: Columns,
    values: Floats,
    weights: Floats,
    centroids: Floats,
    iterations: int,
    tolerance: float,
) -> tuple[Floats, Labels, float]:
    """Stops when an iteration lowers the inertia by less than `tolerance`, as a share of it."""
    centroids, inertia = centroids.copy(), np.inf
    for iteration in range(iterations):
        labels, distances = nearest(columns, values, centroids)
        sums, sizes = np.zeros(centroids.shape), np.zeros(len(centroids))
        before, inertia = inertia, 0.0
        for row in range(len(values)):
            label, weight = labels[row], np.float64(weights[row])
            inertia += weight * distances[row]
            sizes[label] += weight
            for j in range(values.shape[1]):
                sums[label, columns[row, j]] += weight * values[row, j]
        if before - inertia <= tolerance * inertia or iteration == iterations - 1:
            break
        for c in range(len(centroids)):
            if sizes[c] == 0:  # An emptied cluster starts again at the worst-served row.
                row = int(np.argmax(distances))
                distances[row], sizes[c] = 0, 1
                for j in range(values.shape[1]):
                    sums[c, columns[row, j]] = values[row, j]
            centroids[c] = sums[c] / sizes[c]
    return centroids, labels, inertia
