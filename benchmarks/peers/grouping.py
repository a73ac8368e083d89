"""The Davies-Bouldin index and the three groups, beside scikit-learn and SciPy."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import paired_manhattan_distances

import phonoscope
from benchmarks.peers.row import Row, timed
from benchmarks.tiling import tiled_frames
from benchmarks.workspace import Workspace
from phonoscope.discovery import grouping
from phonoscope.discovery.nbest import keep_best
from phonoscope.discovery.reference import read_reference
from phonoscope.shipped import REFERENCE

K, THRESHOLD = 100, 0.9
Result = tuple[float, list[list[int]]]  # the index, and the phones that map to each cluster


def rows(space: Workspace) -> Iterator[Row]:
    frames = tiled_frames(space.learners()[0], 50_000 if space.small else 1_000_000)
    found = phonoscope.cluster(frames, K, restarts=1)
    centroids, labels = found.centroids, found.labels
    learners, natives = keep_best(frames, 3), read_reference(REFERENCE, "frame", 3)
    dense_learners, dense_natives = learners.dense(), natives.rows.dense()

    def ours() -> Result:
        nearest = grouping.nearest_centroids(natives.rows, centroids)
        shares = grouping.native_shares(natives.phone, nearest, (learners.width, K))
        index = grouping.davies_bouldin(learners, centroids, labels)
        return index, grouping.mapped_phones(shares, THRESHOLD)

    # scikit-learn's davies_bouldin_score is Euclidean, so it cannot give the paper's index.
    def peer() -> Result:
        distances = paired_manhattan_distances(dense_learners, centroids[labels])
        scatter = np.bincount(labels, distances) / np.bincount(labels)
        apart = cdist(centroids, centroids, "cityblock") + np.diag(np.full(K, np.inf))
        counts = np.zeros((K, learners.width))
        nearest = pairwise_distances_argmin(dense_natives, centroids, metric="manhattan")
        np.add.at(counts, (nearest, natives.phone), 1)
        return float(((scatter[:, None] + scatter) / apart).max(axis=1).mean()), [
            np.flatnonzero(row).tolist() for row in counts > THRESHOLD * counts.sum(axis=0)
        ]

    mine, theirs = timed(ours, 3), timed(peer, 3)
    same = sum(a == b for a, b in zip(mine.result[1], theirs.result[1], strict=True))
    yield Row(
        f"DBI of {len(frames):,} frames (tiled with noise), and grouping",
        mine,
        {"scikit-learn and SciPy": theirs},
        target=3,
        agrees=abs(mine.result[0] - theirs.result[0]) < 1e-4 and same == K,
        compared=f"DBI {mine.result[0]:.4f} and {theirs.result[0]:.4f}; {same} groups the same",
    )
