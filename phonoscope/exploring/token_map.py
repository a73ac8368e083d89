"""The map: each phone has a place, and a token lies among its peaks, nearest to the highest.

So a sound between two phones is drawn between them, and natives go through the same projection.
"""

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery.nbest import NBest

SIZE = 1000
Points = NDArray[np.uint16]  # (n, 2), each from 0 to SIZE - 1

_LAYOUT_STARTS = 30
# Sure tokens would all hide behind one dot. As a share of the space between two phones:
_JITTER = 0.075


def lay_out(peaks: NBest) -> Points:
    """Put the phones on a honeycomb, with those that share tokens side by side."""
    from scipy.optimize import quadratic_assignment

    count = peaks.width
    shared = np.zeros((count, count))
    np.add.at(shared, (peaks.columns[:, :1], peaks.columns[:, 1:]), peaks.values[:, 1:])
    reach = int(count**0.5) + 1
    across, down = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    cells = np.column_stack([across + down % 2 / 2, down * 3**0.5 / 2])
    cells = cells[np.argsort(np.hypot(*(cells - 0.2).T), kind="stable")[:count]]
    gaps = np.linalg.norm(cells[:, None] - cells, axis=2)
    options = {"rng": np.random.default_rng(0), "P0": "randomized"}
    tries = [
        quadratic_assignment(shared + shared.T, gaps, options=options)
        for _ in range(_LAYOUT_STARTS if count < 100 else 1)
    ]
    placed = cells[min(tries, key=lambda result: result.fun).col_ind]
    placed -= (placed.max(axis=0) + placed.min(axis=0)) / 2
    return np.asarray((placed / (2 * np.abs(placed).max() + 1) + 0.5) * SIZE, np.uint16)


def project(peaks: NBest, phone_points: Points, random: np.random.Generator) -> Points:
    weights = peaks.values / np.maximum(peaks.values.sum(axis=1, keepdims=True), 1e-9)
    points = np.einsum("tp,tpx->tx", weights, phone_points[peaks.columns])
    points += random.normal(0, _JITTER * SIZE / (len(phone_points) ** 0.5 + 1), points.shape)
    return np.asarray(points.clip(0, SIZE - 1), np.uint16)


def inside(points: Points, polygon: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which points lie in a polygon of shape (corners, 2). Filled once, line by line."""
    (x0, y0), (x1, y1) = polygon.T, np.roll(polygon, -1, axis=0).T
    lines = np.arange(SIZE)[:, None]
    line, edge = np.nonzero((y0 <= lines) != (y1 <= lines))
    crossing = x0[edge] + (line - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    flips = np.zeros((SIZE, SIZE + 1), np.bool_)
    np.logical_xor.at(flips, (line, np.ceil(crossing).clip(0, SIZE).astype(np.int64)), True)
    return np.asarray(np.logical_xor.accumulate(flips, axis=1)[points[:, 1], points[:, 0]])
