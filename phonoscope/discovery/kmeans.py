"""k-means of n-best posteriorgrams: many starts, and the best of them or their consensus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonoscope.discovery import lloyd
from phonoscope.discovery.lloyd import Floats
from phonoscope.discovery.merging import merge_down
from phonoscope.discovery.nbest import NBest, keep_best
from phonoscope.discovery.sampling import Sample, sample_for, whole
from phonoscope.errors import PhonoscopeError
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress, unreported

_MAX_ITERATIONS = 300
# Stop when an iteration lowers the inertia by less than this share of it.
_TOLERANCE = 1e-5
# The best start on the sample is then refined on all the rows, where an iteration costs more.
_LAST_TOLERANCE = 3e-4
_ITERATIONS_BETWEEN_MERGES = 8
_SURPLUS_KEPT = 0.5
# Thirty starts put a cluster's stability only within 0.2, so chance would pick the candidates.
_MADE_A_START = 10
# A consensus of ten starts still depends on the seed; one of thirty does so less.
_POOLED_A_START = 3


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
    Where rows are many, the starts run on a weighted sample, and the best is refined on them all.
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
    sample = sample_for(rows, k, seed).condensed(k)

    def start(number: int) -> tuple[Floats, float]:
        result = one_start(sample, k, np.random.default_rng([seed, 0, number]))
        return result.centroids, result.inertia

    is_pooled = consensus and restarts > 1
    count = restarts * _MADE_A_START if is_pooled else restarts
    starts = list(in_threads(start, range(count), "Clustering", progress))
    found = [centroids for centroids, _ in starts]
    if is_pooled:
        progress("Pooling the starts", 0, 0)
        pooled = _pooled(sample, np.concatenate(found[: restarts * _POOLED_A_START]), k)
        starts.append((pooled.centroids, pooled.inertia))
    best, _ = min(starts, key=lambda result: result[1])
    return _refined(whole(rows), best, tolerance=_LAST_TOLERANCE), found


def one_start(sample: Sample, k: int, random: np.random.Generator) -> Clustering:
    return _refined(sample, sample.seeds(k, random))


def assign(rows: NBest, centroids: Floats) -> lloyd.Labels:
    """Each row's nearest centroid, by Euclidean distance as in k-means itself."""
    return lloyd.nearest(rows.columns, rows.values, centroids)[0]


def _pooled(sample: Sample, centroids: Floats, k: int) -> Clustering:
    """Start from every start's centroids at once, and merge them down to k in steps.

    Each start misses a few small clusters, and each misses others. Together they miss few.
    """
    while len(centroids) > k:
        many = _refined(sample, centroids, _ITERATIONS_BETWEEN_MERGES)
        sizes = np.bincount(many.labels, sample.weights, len(centroids))
        centroids = merge_down(many.centroids, sizes, k + int((len(centroids) - k) * _SURPLUS_KEPT))
    return _refined(sample, centroids)


def _refined(
    sample: Sample,
    centroids: Floats,
    iterations: int = _MAX_ITERATIONS,
    tolerance: float = _TOLERANCE,
) -> Clustering:
    rows = sample.rows
    return Clustering(
        *lloyd.lloyd(rows.columns, rows.values, sample.weights, centroids, iterations, tolerance)
    )
