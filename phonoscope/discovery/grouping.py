"""The Davies-Bouldin index and the three groups (Mao et al., sections 6.1 and 6.2)."""

import numba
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
    return _nearest(rows.columns, rows.values, centroids)


@numba.njit(cache=True, nogil=True)
def _nearest(
    columns: NDArray[np.uint16], values: NDArray[np.float32], centroids: NDArray[np.float32]
) -> NDArray[np.int32]:
    by_column, lengths = centroids.T.copy(), np.abs(centroids).sum(axis=1)
    distances, labels = lengths.copy(), np.empty(len(values), np.int32)
    for row in range(len(values)):
        for c in range(len(lengths)):
            distances[c] = lengths[c]
        for j in range(values.shape[1]):
            value, column = values[row, j], columns[row, j]
            for c in range(len(lengths)):
                distances[c] += abs(value - by_column[column, c]) - abs(by_column[column, c])
        best = 0
        for c in range(len(lengths)):
            if distances[c] < distances[best]:
                best = c
        labels[row] = best
    return labels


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
