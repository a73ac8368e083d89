"""Loops over n-best rows. They are imported on first use, so the server starts without numba."""

import numba
import numpy as np
from numpy.typing import NDArray


@numba.njit(cache=True, nogil=True)
def manhattan(
    columns: NDArray[np.uint16],
    values: NDArray[np.float32],
    centroids: NDArray[np.float32],
    labels: NDArray[np.int32],
) -> NDArray[np.float32]:
    lengths, distances = np.abs(centroids).sum(axis=1), np.empty(len(values), np.float32)
    for row in range(len(values)):
        distance = lengths[labels[row]]
        for j in range(values.shape[1]):
            shared = centroids[labels[row], columns[row, j]]
            distance += abs(values[row, j] - shared) - abs(shared)
        distances[row] = max(distance, np.float32(0))
    return distances


@numba.njit(cache=True, nogil=True)
def select_best(
    rows: NDArray[np.float32], columns: NDArray[np.uint16], values: NDArray[np.float32]
) -> None:
    """An insertion sort, since n is tiny. Ties go to the lower column on every machine."""
    last = values.shape[1] - 1
    values[:] = -np.inf
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            value = rows[row, column]
            if value > values[row, last]:
                place = last
                while place > 0 and value > values[row, place - 1]:
                    values[row, place] = values[row, place - 1]
                    columns[row, place] = columns[row, place - 1]
                    place -= 1
                values[row, place] = value
                columns[row, place] = column


@numba.njit(cache=True, nogil=True)
def nearest_by_manhattan(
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
