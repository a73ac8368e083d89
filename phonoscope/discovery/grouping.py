"""The Davies-Bouldin index and the three groups (Mao et al., sections 6.1 and 6.2)."""

import numpy as np
import scipy
from numpy.typing import NDArray

from phonoscope.discovery.nbest import NBest
from phonoscope.discovery.occupancy import Table, crosstab
from phonoscope.discovery.units import Codes


def davies_bouldin(rows: NBest, centroids: NDArray[np.float32], labels: NDArray[np.int32]) -> float:
    """Equations 1 to 3 with Manhattan distance, over the clusters that hold anything."""
    sizes = np.bincount(labels, minlength=len(centroids))
    filled = sizes > 0
    scatter = (
        np.bincount(labels, rows.manhattan(centroids, labels), len(centroids))[filled]
        / sizes[filled]
    )
    separation = scipy.spatial.distance.cdist(centroids[filled], centroids[filled], "cityblock")
    separation[separation == 0] = np.inf
    return float(((scatter[:, None] + scatter) / separation).max(axis=1).mean())


def nearest_centroids(rows: NBest, centroids: NDArray[np.float32]) -> NDArray[np.int32]:
    """The centroid nearest to each row by Manhattan distance, as the paper assigns natives."""
    from phonoscope.discovery.nbest_kernels import nearest_by_manhattan

    return nearest_by_manhattan(rows.columns, rows.values, centroids)


def native_shares(phones: Codes, labels: Codes, shape: tuple[int, int]) -> Table:
    """(phones, clusters): the share of each phone's native units that falls in each cluster."""
    counts = crosstab(phones[phones >= 0], labels[phones >= 0], shape)
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def mapped_phones(shares: Table, threshold: float) -> list[list[int]]:
    """For each cluster, the phones that map to it."""
    return [np.flatnonzero(column > threshold).tolist() for column in shares.T]


def group_of(mapped: int) -> int:
    """Table 2: one phone maps to the cluster (Group 1), several do (2), or none (3)."""
    return {0: 3, 1: 1}.get(mapped, 2)
