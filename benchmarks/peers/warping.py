"""DTW with its distances and its path, beside librosa, dtw-python and dtaidistance."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise

import dtw
import librosa
import numpy as np
from dtaidistance import dtw_ndim
from sklearn.metrics.pairwise import euclidean_distances

from benchmarks.peers.row import Row, Timed, timed
from benchmarks.workspace import Workspace
from phonoscope import audio
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.comparison.dtw import Floats, Metric, distances, warp
from phonoscope.comparison.mixture import fit_mixture
from phonoscope.corpus.scan import scan
from phonoscope.trainable.mfcc import mfcc, with_deltas

# Each finds the path between two recordings, and gives its cost.
Warper = Callable[[Floats, Floats], float]
GAUSSIANS = 61  # as many columns as the paper's DBN has


def inner_distances(teacher: Floats, student: Floats) -> Floats:
    return np.asarray(-np.log(np.maximum(teacher @ student.T, 1e-6)))


def given_a_matrix(between: Callable[[Floats, Floats], Floats]) -> dict[str, Warper]:
    """Both are given the matrix, as a product is faster than the `cdist` that they would call."""
    return {
        "librosa": lambda *pair: librosa.sequence.dtw(C=between(*pair))[0][-1, -1],
        "dtw-python": lambda *pair: (
            dtw.dtw(between(*pair).astype(np.float64), step_pattern="symmetric1").distance
        ),
    }


def with_dtaidistance(teacher: Floats, student: Floats) -> float:
    """It takes no matrix. Its fastest way squares the distances, so its cost is another."""
    pair = teacher.astype(np.float64), student.astype(np.float64)
    return float(dtw_ndim.warping_path(*pair, include_distance=True, use_c=True)[1])


def row(name: str, recordings: list[Floats], metric: Metric, peers: Mapping[str, Warper]) -> Row:
    pairs = list(pairwise(recordings))

    def costs(warper: Warper) -> Timed[list[float]]:
        warper(*pairs[0])
        return timed(lambda: [warper(*pair) for pair in pairs], 3)

    between = partial(distances, metric=metric)
    ours = costs(lambda *pair: warp(between(*pair))[1])
    theirs = {peer: costs(warper) for peer, warper in peers.items()}
    expected = [theirs[peer].result for peer in ("librosa", "dtw-python")]
    gap = np.abs(np.divide(ours.result, expected) - 1).max()
    return Row(
        f"DTW of {len(pairs)} pairs of utterances, on {name}",
        ours,
        theirs,
        target=2,
        agrees=gap < 1e-5,
        compared=f"Path costs are librosa's and dtw-python's, to a relative {gap:.1g}",
    )


def rows(space: Workspace) -> Iterator[Row]:
    utterances = scan(space.ocean / "test").utterances[::3][: 21 if space.small else 301]
    frames = [with_deltas(mfcc(audio.read(each.recording, SAMPLE_RATE))) for each in utterances]
    peers = given_a_matrix(euclidean_distances) | {"dtaidistance": with_dtaidistance}
    yield row("MFCCs", frames, "euclidean", peers)
    mixture = fit_mixture(np.concatenate(frames), 0, GAUSSIANS, most=5000)
    posteriorgrams = list(map(mixture.posteriorgram, frames))
    yield row("posteriorgrams", posteriorgrams, "inner", given_a_matrix(inner_distances))
