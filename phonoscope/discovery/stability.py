"""Does a cluster's pair of phones come back with another seed, or with other speakers?"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery.kmeans import one_start
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.sampling import sample_for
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
    if not parameters.resamples:
        return []
    sample = sample_for(units.rows, parameters.k, parameters.seed)
    speakers, speaker = np.unique(units.speaker[sample.places], return_inverse=True)

    def resample(number: int) -> Centroids:
        random = np.random.default_rng([parameters.seed, 1, number])
        drawn = random.integers(len(speakers), size=len(speakers))
        theirs = sample.reweighted(np.bincount(drawn, minlength=len(speakers))[speaker])
        k = min(parameters.k, len(theirs.rows))
        return one_start(theirs.condensed(k), k, random).centroids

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
