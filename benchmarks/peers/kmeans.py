"""k-means of 3-best posteriorgrams, beside scikit-learn and faiss."""

from collections.abc import Iterator

import faiss
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

import phonoscope
from benchmarks.peers.row import Row, timed
from benchmarks.tiling import tiled_frames
from benchmarks.workspace import Workspace
from phonoscope.discovery.kmeans import assign
from phonoscope.discovery.nbest import keep_best

K, STARTS = 100, 10
Floats = NDArray[np.float32]


def with_faiss(filtered: Floats) -> Floats:
    model = faiss.Kmeans(filtered.shape[1], K, nredo=STARTS, max_points_per_centroid=len(filtered))
    model.train(filtered)
    model.assign(filtered)
    return np.asarray(model.centroids)


def rows(space: Workspace) -> Iterator[Row]:
    frames = tiled_frames(space.learners()[0], 50_000 if space.small else 1_000_000)
    best = keep_best(frames, 3)
    filtered = best.dense()

    def inertia(centroids: Floats) -> float:
        return float(np.square(filtered - centroids[assign(best, centroids)]).sum(dtype=float))

    phonoscope.cluster(frames[:50_000], restarts=1)
    ours = timed(lambda: phonoscope.cluster(frames, K, restarts=STARTS).centroids)
    peers = {
        "scikit-learn": timed(
            lambda: KMeans(K, n_init=STARTS, random_state=0).fit(filtered).cluster_centers_
        ),
        "faiss": timed(lambda: with_faiss(filtered)),
    }
    ratio = inertia(ours.result) / min(inertia(peer.result) for peer in peers.values())
    yield Row(
        f"k-means of {len(frames):,} frames (tiled with noise), k = {K}, {STARTS} starts",
        ours,
        peers,
        target=30,
        agrees=ratio <= 1.01,
        compared=f"Inertia {ratio:.3f} of the best peer's",
    )
