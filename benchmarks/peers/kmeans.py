"""k-means of 3-best posteriorgrams, beside scikit-learn and faiss."""

from collections.abc import Iterator

import faiss
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

import phonoscope
from benchmarks.peers.row import Row, Timed, timed
from benchmarks.tiling import tiled_frames, with_noise
from benchmarks.workspace import Workspace
from phonoscope.discovery.kmeans import assign
from phonoscope.discovery.nbest import keep_best

K, STARTS = 100, 10
PLANTED, PLANTED_SHARE = 10, 0.0005
Floats = NDArray[np.float32]


def plant(frames: Floats) -> NDArray[np.int64]:
    """Overwrite the first rows with small clusters, each between two phones. Gives their rows."""
    random = np.random.default_rng(0)
    members = np.arange(int(len(frames) * PLANTED_SHARE) * PLANTED).reshape(PLANTED, -1)
    pairs = random.permutation(frames.shape[1])[: 2 * PLANTED].reshape(PLANTED, 2)
    for own, pair in zip(members, pairs, strict=True):
        frames[own] = 0.001
        frames[np.ix_(own, pair)] = 0.5
        frames[own] = with_noise(frames[own], random)
    return members


def with_faiss(filtered: Floats, **options: int) -> Floats:
    model = faiss.Kmeans(filtered.shape[1], K, nredo=STARTS, **options)
    model.train(filtered)
    model.assign(filtered)
    return np.asarray(model.centroids)


def rows(space: Workspace) -> Iterator[Row]:
    frames = tiled_frames(space.learners()[0], 50_000 if space.small else 1_000_000)
    planted = plant(frames)
    best = keep_best(frames, 3)
    filtered = best.dense()

    def quality(centroids: Floats) -> tuple[float, int]:
        """The inertia, and how many planted clusters lie near a centroid."""
        errors = np.square(filtered - centroids[assign(best, centroids)]).sum(axis=1, dtype=float)
        return errors.sum(), int((np.median(errors[planted], axis=1) < 0.1).sum())

    def row(work: str, peers: dict[str, Timed[Floats]]) -> Row:
        inertia, kept = quality(ours.result)
        theirs = {name: quality(peer.result) for name, peer in peers.items()}
        return Row(
            work,
            ours,
            peers,
            target=30,
            agrees=all(inertia <= 1.01 * low and kept >= many for low, many in theirs.values()),
            compared=f"{kept} of {PLANTED} planted small clusters kept; "
            + "; ".join(
                f"{name} keeps {many}, at {low / inertia:.3f} times our inertia"
                for name, (low, many) in theirs.items()
            ),
        )

    phonoscope.cluster(frames[:50_000], restarts=1)
    ours = timed(lambda: phonoscope.cluster(frames, K, restarts=STARTS).centroids)
    sklearn = KMeans(K, n_init=STARTS, random_state=0)
    yield row(
        f"k-means of {len(frames):,} frames (tiled with noise), k = {K}, {STARTS} starts",
        {
            "scikit-learn": timed(lambda: sklearn.fit(filtered).cluster_centers_),
            "faiss": timed(lambda: with_faiss(filtered, max_points_per_centroid=len(filtered))),
        },
    )
    yield row(
        "The same, with faiss left to sample 256 rows a cluster, as it does by default",
        {"faiss": timed(lambda: with_faiss(filtered))},
    )
