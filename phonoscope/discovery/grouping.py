"""The Davies-Bouldin index and the three groups (Mao et al., sections 6.1 and 6.2)."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from phonoscope.discovery.nbest import NBest

_BLOCK_ROWS = 65_536


def davies_bouldin(rows: NBest, centroids: NDArray[np.float32], labels: NDArray[np.int32]) -> float:
    """Equations 1 to 3 with Manhattan distance, over the clusters that hold anything."""
    sizes = np.bincount(labels, minlength=len(centroids))
    filled = sizes > 0
    scatter = (
        np.bincount(labels, rows.manhattan(centroids, labels), len(centroids))[filled]
        / sizes[filled]
    )
    separation = cdist(centroids[filled], centroids[filled], "cityblock")
    separation[separation == 0] = np.inf
    return float(((scatter[:, None] + scatter) / separation).max(axis=1).mean())


def nearest_centroids(rows: NBest, centroids: NDArray[np.float32]) -> NDArray[np.int32]:
    """The centroid nearest to each row by Manhattan distance, as the paper assigns natives."""
    blocks = (
        rows[start : start + _BLOCK_ROWS].dense() for start in range(0, len(rows), _BLOCK_ROWS)
    )
    nearest = [cdist(block, centroids, "cityblock").argmin(axis=1) for block in blocks]
    return np.concatenate(nearest).astype(np.int32)


def mapped_phones(native_shares: NDArray[np.float64], threshold: float) -> list[list[int]]:
    """For each cluster, the phones that map to it. `native_shares` is (phones, clusters)."""
    return [np.flatnonzero(column > threshold).tolist() for column in native_shares.T]


def group_of(mapped: int) -> int:
    """Table 2: one phone maps to the cluster (Group 1), several do (2), or none (3)."""
    return {0: 3, 1: 1}.get(mapped, 2)
