"""One cell of the paper's Table 1: the Davies-Bouldin index of frames, for one feature and k."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery.grouping import davies_bouldin
from phonoscope.discovery.kmeans import best_of_starts
from phonoscope.discovery.nbest import NBest, keep_best


def sample_frames(frames: NDArray[np.float32], share: float, n_best: int, seed: list[int]) -> NBest:
    """A random `share` of an utterance's frames. A seed picks the same ones for every feature."""
    return keep_best(frames[np.random.default_rng(seed).random(len(frames)) < share], n_best)


def dbi_at(rows: NBest, k: int, restarts: int, seed: int) -> float:
    clustering, _ = best_of_starts(rows, k, restarts, seed)
    return davies_bouldin(rows, clustering.centroids, clustering.labels)
