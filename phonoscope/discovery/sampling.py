"""A weighted sample on which k-means finds what it would on all the rows, in bounded time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from phonoscope.discovery import lloyd
from phonoscope.discovery.nbest import NBest

ROWS_A_CLUSTER = 400
_LEAST_ROWS = 40_000
# Small beside a cluster, whose rows lie about 0.1 from their centroid.
_CELL_WIDTH = 0.03
_LEAST_CELLS_A_CLUSTER = 10


@dataclass(frozen=True)
class Sample:
    rows: NBest
    weights: lloyd.Floats  # how many rows each stands for
    places: NDArray[np.int64]  # among all the rows

    def reweighted(self, factors: NDArray[np.int64]) -> Sample:
        kept = np.flatnonzero(factors)
        weights = (self.weights * factors)[kept].astype(np.float32)
        return Sample(self.rows[kept], weights, self.places[kept])

    def condensed(self, k: int) -> Sample:
        """Rows in one cell of a fine grid become one row, with all their weight.

        Most rows are one phone and little else, so this leaves a fraction of them.
        """
        rows = self.rows
        names = np.random.default_rng(0).integers(2**63, size=rows.width)
        keys = (np.rint(rows.values / _CELL_WIDTH).astype(np.int64) * names[rows.columns]).sum(1)
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) < _LEAST_CELLS_A_CLUSTER * k:  # The grid is too coarse for these rows.
            return self
        weights = np.bincount(cell, self.weights)
        shares = coo_array((self.weights / weights[cell], (cell, np.arange(len(rows)))))
        means = NBest(rows.columns[first], (shares @ rows.values).astype(np.float32), rows.width)
        return Sample(means, weights.astype(np.float32), self.places[first])

    def seeds(self, k: int, random: np.random.Generator) -> lloyd.Floats:
        rows, draws = self.rows, random.random((k, 2 + int(np.log(k))))
        chosen = lloyd.spread_seeds(rows.columns, rows.values, self.weights, rows.width, draws)
        return rows[chosen].dense()


def whole(rows: NBest) -> Sample:
    return Sample(rows, np.ones(len(rows), np.float32), np.arange(len(rows)))


def sample_for(rows: NBest, k: int, seed: int) -> Sample:
    """All the rows if they are few. Otherwise those that a rough clustering serves worst, and those
    of its small clusters, are the likeliest to be drawn, so that rare sounds are kept.
    """
    size = max(_LEAST_ROWS, ROWS_A_CLUSTER * k)
    if len(rows) <= size:
        return whole(rows)
    random = np.random.default_rng([seed, 2])
    rough = whole(rows[random.choice(len(rows), size // 2, replace=False)]).seeds(k, random)
    labels, distances = lloyd.nearest(rows.columns, rows.values, rough)
    sizes = np.bincount(labels)
    chances = (size / 2 / np.count_nonzero(sizes) / sizes.clip(1)).astype(np.float32)[labels]
    chances += distances * (size / 2 / max(float(distances.sum()), 1e-9))
    places = np.flatnonzero(random.random(len(rows), np.float32) < chances)
    return Sample(rows[places], 1 / chances[places].clip(max=1), places)
