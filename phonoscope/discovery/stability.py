"""Does a cluster's pair of phones come back with another seed, or with other speakers?"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery.kmeans import one_start
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.units import Units
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress

Centroids = NDArray[np.float32]


def peak_columns(centroids: Centroids) -> NDArray[np.int64]:
    """The columns of each centroid's two highest values (Mao et al., section 6.3)."""
    return np.argsort(-centroids, axis=1, kind="stable")[:, :2]


def resampled_centroids(
    units: Units, parameters: Parameters, progress: Progress
) -> list[Centroids]:
    """Cluster anew on speakers drawn with replacement."""
    by_speaker = np.split(
        np.argsort(units.speaker, kind="stable"), np.cumsum(np.bincount(units.speaker))[:-1]
    )

    def resample(number: int) -> Centroids:
        random = np.random.default_rng([parameters.seed, 1, number])
        rows = np.concatenate(
            [by_speaker[s] for s in random.integers(len(by_speaker), size=len(by_speaker))]
        )
        return one_start(units.rows[rows], min(parameters.k, len(rows)), random).centroids

    return list(in_threads(resample, range(parameters.resamples), "Resampling speakers", progress))


def recurrence(
    centroids: Centroids, others: Sequence[Centroids], min_second_peak: float
) -> list[float | None]:
    """For each centroid, the share of `others` that hold a two-peaked cluster of the same pair."""
    found = []
    for other in others:
        peaks = peak_columns(other)
        two_peaked = other[np.arange(len(other)), peaks[:, 1]] >= min_second_peak
        found.append({frozenset(pair) for pair in peaks[two_peaked].tolist()})
    return [
        sum(frozenset(pair) in pairs for pairs in found) / len(found) if found else None
        for pair in peak_columns(centroids).tolist()
    ]
