"""n-best filtering (Mao et al., section 4), kept sparse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from phonoscope.parallel import in_threads
from phonoscope.progress import unreported

_BLOCK_ROWS = 65_536


@dataclass(frozen=True)
class NBest:
    """Rows of `width` columns that are zero but for `values` at `columns`, highest first."""

    columns: NDArray[np.uint16]
    values: NDArray[np.float32]
    width: int

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> NBest:
        return NBest(self.columns[rows], self.values[rows], self.width)

    def top(self, n: int) -> NBest:
        return NBest(self.columns[:, :n].copy(), self.values[:, :n].copy(), self.width)

    def column(self, column: int) -> NDArray[np.float32]:
        places = range(self.values.shape[1])
        return np.asarray(sum(self.values[:, j] * (self.columns[:, j] == column) for j in places))

    def dense(self) -> NDArray[np.float32]:
        rows = np.zeros((len(self), self.width), np.float32)
        np.put_along_axis(rows, self.columns, self.values, axis=1)
        return rows

    def manhattan(
        self, centroids: NDArray[np.float32], labels: NDArray[np.int32]
    ) -> NDArray[np.float32]:
        """Each row's distance to the centroid that `labels` gives it."""
        return _manhattan(self.columns, self.values, centroids, labels)


def join(parts: Sequence[NBest]) -> NBest:
    return NBest(
        np.concatenate([p.columns for p in parts]),
        np.concatenate([p.values for p in parts]),
        parts[0].width,
    )


def keep_best(posteriorgrams: NDArray[np.floating[Any]], n: int) -> NBest:
    """Keep each row's `n` largest values. As in the paper, they are not scaled back to one."""
    rows, width = posteriorgrams.shape
    n = min(n, width)
    best = NBest(np.empty((rows, n), np.uint16), np.empty((rows, n), np.float32), width)

    def select(start: int) -> None:
        block = slice(start, start + _BLOCK_ROWS)
        floats = np.ascontiguousarray(posteriorgrams[block], np.float32)
        _select(floats, best.columns[block], best.values[block])

    if rows > _BLOCK_ROWS:
        list(in_threads(select, range(0, rows, _BLOCK_ROWS), "Filtering", unreported))
    else:
        select(0)
    return best


@numba.njit(cache=True, nogil=True)
def _manhattan(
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
def _select(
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
