"""k-means on n-best posteriorgrams, where a distance costs n multiplications and not forty."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonoscope.discovery.merging import merge_down
from phonoscope.discovery.nbest import NBest, keep_best
from phonoscope.errors import PhonoscopeError
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress, unreported

_MAX_ITERATIONS = 300
# Stop when an iteration lowers the inertia by less than this share of it.
_TOLERANCE = 1e-5
_ITERATIONS_BETWEEN_MERGES = 8
_SURPLUS_KEPT = 0.5
# A consensus of ten starts still depends on the seed; one of thirty does so less.
_POOLED_A_START = 3

Floats = NDArray[np.float32]
Columns = NDArray[np.uint16]


@dataclass(frozen=True)
class Clustering:
    centroids: Floats  # (k, phones)
    labels: NDArray[np.int32]  # (rows,)
    inertia: float  # the sum of squared Euclidean distances to the centroids


def cluster(
    ppgs: ArrayLike, k: int = 100, n_best: int = 3, restarts: int = 10, seed: int = 0
) -> Clustering:
    """Cluster posteriorgrams of shape (rows, phones) as in Mao et al. (2018), section 4.

    Each row keeps its `n_best` largest values. The best of `restarts` runs of k-means, each from
    its own random k-means++ start, is returned. The same `seed` gives the same result.
    """
    rows = np.asarray(ppgs)
    if rows.ndim != 2 or not 0 < rows.shape[1] < 2**16 or rows.dtype.kind not in "fiub":
        raise PhonoscopeError(f"ppgs must be numbers of shape (rows, phones), not {rows.shape}")
    if rows.size and not (rows.min() >= 0 and rows.max() <= 1.001):
        raise PhonoscopeError(
            f"ppgs must be probabilities from 0 to 1, and run from {rows.min()} to {rows.max()}"
        )
    for name, value, least in (
        ("k", k, 1),
        ("n_best", n_best, 1),
        ("restarts", restarts, 1),
        ("seed", seed, 0),
    ):
        if value < least:
            raise PhonoscopeError(f"{name} must be at least {least}, not {value}")
    return best_of_starts(keep_best(rows, n_best), k, restarts, seed)[0]


def best_of_starts(
    rows: NBest,
    k: int,
    restarts: int,
    seed: int,
    consensus: bool = False,
    progress: Progress = unreported,
) -> tuple[Clustering, list[Floats]]:
    """The best clustering, and the centroids that each start arrived at."""
    if len(rows) < k:
        raise PhonoscopeError(f"{k} clusters cannot be made of {len(rows)} posteriorgrams; lower k")

    def start(number: int) -> tuple[Floats, float]:
        result = one_start(rows, k, np.random.default_rng([seed, 0, number]))
        return result.centroids, result.inertia

    is_pooled = consensus and restarts > 1
    count = restarts * _POOLED_A_START if is_pooled else restarts
    starts = list(in_threads(start, range(count), "Clustering", progress))
    found = [centroids for centroids, _ in starts]
    best, lowest = min(starts, key=lambda result: result[1])
    if is_pooled:
        progress("Pooling the starts", 0, 0)
        pooled = _pooled(rows, np.concatenate(found), k)
        if pooled.inertia < lowest:
            return pooled, found
    return Clustering(*_lloyd(rows.columns, rows.values, best.copy(), 1)), found


def _pooled(rows: NBest, centroids: Floats, k: int) -> Clustering:
    """Start from every start's centroids at once, and merge them down to k in steps.

    Each start misses a few small clusters, and each misses others. Together they miss few.
    """
    while len(centroids) > k:
        centroids, labels, _ = _lloyd(
            rows.columns, rows.values, centroids, _ITERATIONS_BETWEEN_MERGES
        )
        surplus = int((len(centroids) - k) * _SURPLUS_KEPT)
        centroids = merge_down(
            centroids, np.bincount(labels, minlength=len(centroids)), k + surplus
        )
    return Clustering(*_lloyd(rows.columns, rows.values, centroids, _MAX_ITERATIONS))


def assign(rows: NBest, centroids: Floats) -> NDArray[np.int32]:
    """Each row's nearest centroid, by Euclidean distance as in k-means itself."""
    return _lloyd(rows.columns, rows.values, centroids, 1)[1]


def one_start(rows: NBest, k: int, random: np.random.Generator) -> Clustering:
    seeds = _spread_seeds(
        rows.columns, rows.values, rows.width, random.random((k, 2 + int(np.log(k))))
    )
    return Clustering(*_lloyd(rows.columns, rows.values, rows[seeds].dense(), _MAX_ITERATIONS))


@numba.njit(cache=True, nogil=True)
def _spread_seeds(
    columns: Columns, values: Floats, width: int, draws: NDArray[np.float64]
) -> NDArray[np.int64]:
    """Greedy k-means++: of a few rows drawn by squared distance, keep the one that helps most."""
    k, trials = draws.shape
    count, n = values.shape
    norms = (values * values).sum(axis=1)
    nearest = np.full(count, np.inf, np.float32)
    seeds = np.empty(k, np.int64)
    for seed in range(k):
        if seed == 0:
            drawn = np.full(trials, int(draws[0, 0] * count))
        else:
            cumulative = np.cumsum(nearest.astype(np.float64))
            drawn = np.minimum(np.searchsorted(cumulative, draws[seed] * cumulative[-1]), count - 1)
        lowest, kept = np.inf, nearest
        for trial in drawn:
            centre = np.zeros(width, np.float32)
            for j in range(n):
                centre[columns[trial, j]] = 2 * values[trial, j]
            distances, total = np.empty(count, np.float32), 0.0
            for row in range(count):
                distance = norms[row] + norms[trial]
                for j in range(n):
                    distance -= values[row, j] * centre[columns[row, j]]
                distances[row] = min(nearest[row], max(distance, np.float32(0)))
                total += distances[row]
            if total < lowest:
                lowest, kept, seeds[seed] = total, distances, trial
        nearest = kept
    return seeds


@numba.njit(cache=True, nogil=True)
def _assign(
    columns: Columns,
    values: Floats,
    centroids: Floats,
    labels: NDArray[np.int32],
    distances: Floats,
) -> None:
    k = len(centroids)
    padded = (k + 31) // 32 * 32
    by_column = np.zeros((centroids.shape[1], padded), np.float32)
    by_column[:, :k] = -2 * centroids.T
    norms = np.full(padded, 1e30, np.float32)
    norms[:k] = (centroids * centroids).sum(axis=1)
    scores = np.empty(padded, np.float32)
    # Floats that are not negative order as their bits do, and an integer minimum is vectorised.
    bits = scores.view(np.int32)
    for row in range(len(values)):
        own = np.float32(0)
        for j in range(values.shape[1]):
            own += values[row, j] * values[row, j]
        for c in range(padded):
            scores[c] = norms[c] + own
        for j in range(values.shape[1]):
            value, column = values[row, j], columns[row, j]
            for c in range(padded):
                scores[c] += value * by_column[column, c]
        best = np.int64(2**63 - 1)
        for c in range(padded):
            best = min(best, np.int64(max(bits[c], np.int32(0))) << 32 | c)
        labels[row] = best & 0xFFFFFFFF
        distances[row] = max(scores[labels[row]], np.float32(0))


@numba.njit(cache=True, nogil=True)
def _lloyd(
    columns: Columns, values: Floats, centroids: Floats, iterations: int
) -> tuple[Floats, NDArray[np.int32], float]:
    labels, distances = np.empty(len(values), np.int32), np.empty(len(values), np.float32)
    inertia = np.inf
    for iteration in range(iterations):
        _assign(columns, values, centroids, labels, distances)
        sums, sizes = np.zeros(centroids.shape), np.zeros(len(centroids))
        before, inertia = inertia, 0.0
        for row in range(len(values)):
            inertia += distances[row]
            sizes[labels[row]] += 1
            for j in range(values.shape[1]):
                sums[labels[row], columns[row, j]] += values[row, j]
        if before - inertia <= _TOLERANCE * inertia or iteration == iterations - 1:
            break
        for c in range(len(centroids)):
            if sizes[c] == 0:  # An emptied cluster starts again at the worst-served row.
                row = int(np.argmax(distances))
                distances[row], sizes[c] = 0, 1
                for j in range(values.shape[1]):
                    sums[c, columns[row, j]] = values[row, j]
            centroids[c] = sums[c] / sizes[c]
    return centroids, labels, inertia
