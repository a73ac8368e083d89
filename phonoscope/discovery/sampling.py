"""A weighted sample on which k-means finds what it would on all the rows, in bounded time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery import lloyd
from phonoscope.discovery.nbest import NBest

ROWS_A_CLUSTER = 400
_LEAST_ROWS = 40_000


@dataclass(frozen=True)
class Sample:
    rows: NBest
    weights: lloyd.Floats  # how many rows each stands for
    places: NDArray[np.int64]  # among all the rows

    def reweighted(self, factors: NDArray[np.int64]) -> Sample:
        kept = np.flatnonzero(factors)
        weights = (self.weights * factors)[kept].astype(np.float32)
        return Sample(self.rows[kept], weights, self.places[kept])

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
