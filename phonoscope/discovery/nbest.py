"""n-best filtering (Mao et al., section 4), kept sparse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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
        from phonoscope.discovery.nbest_kernels import manhattan

        return manhattan(self.columns, self.values, centroids, labels)


def join(parts: Sequence[NBest]) -> NBest:
    return NBest(
        np.concatenate([p.columns for p in parts]),
        np.concatenate([p.values for p in parts]),
        parts[0].width,
    )


def keep_best(posteriorgrams: NDArray[np.floating[Any]], n: int) -> NBest:
    """Keep each row's `n` largest values. As in the paper, they are not scaled back to one."""
    from phonoscope.discovery.nbest_kernels import select_best

    rows, width = posteriorgrams.shape
    n = min(n, width)
    best = NBest(np.empty((rows, n), np.uint16), np.empty((rows, n), np.float32), width)

    def select(start: int) -> None:
        block = slice(start, start + _BLOCK_ROWS)
        floats = np.ascontiguousarray(posteriorgrams[block], np.float32)
        select_best(floats, best.columns[block], best.values[block])

    if rows > _BLOCK_ROWS:
        list(in_threads(select, range(0, rows, _BLOCK_ROWS), "Filtering", unreported))
    else:
        select(0)
    return best
