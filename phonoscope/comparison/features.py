"""How badly each word aligns, from the path and the distance matrix alone.

The paper leaves its features to an earlier one; these are our own, in its two levels. The phone
level needs no phones: the teacher's word is cut into segments where its frames change most.
"""

from bisect import bisect
from itertools import pairwise

import numba
import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.frames import Indexes
from phonoscope.comparison.comparing import Comparison
from phonoscope.comparison.dtw import Cells, Floats

# Measured on any stretch of the path. The block is the rectangle of the matrix that it crosses.
MEASURES = (
    "path",  # mean distance on the path
    "diagonal",  # mean distance on the block's diagonal
    "block",  # mean distance in the block
    "missing",  # mean distance from each of the teacher's frames to its nearest in the block
    "regret",  # `path`, less that of the student's frames to their nearest anywhere in the teacher
    "stretch",  # size of the log ratio of the two durations, less that of the whole utterance
    "stall",  # the longest run in which only one side advances, as a share of the path
    "detour",  # mean gap between the path and the diagonal, as a share of the block's side
)
FEATURES = (
    *(f"word_{name}" for name in MEASURES),
    *(f"phone_mean_{name}" for name in MEASURES),
    *(f"phone_worst_{name}" for name in MEASURES),
    "word_total",  # log of one plus the sum of distances on the path
    "word_tempo",  # `stretch` with its sign: above 0, the student is slower here than elsewhere
    "word_structure",  # mean difference between the two speakers' self-similarity matrices
)
_SHORTEST_SEGMENT = 0.05
_STRUCTURE_FRAMES = 16


def word_features(comparison: Comparison) -> Floats:
    """(words, FEATURES)."""
    words = comparison.frames_of(comparison.teacher_words)
    teacher, student = comparison.teacher, comparison.student
    if comparison.metric == "inner":  # Roots of probabilities are at home in Euclidean space.
        teacher, student = np.sqrt(teacher), np.sqrt(student)
    change = np.linalg.norm(np.diff(teacher, axis=0, prepend=teacher[:1]), axis=1)
    shortest = max(1, round(_SHORTEST_SEGMENT / comparison.step))
    segments = [_segments(change, first, stop, shortest) for first, stop in words.tolist()]
    counts = np.array([len(each) for each in segments])
    stretches = comparison.cells_of(np.concatenate([words, *segments]))
    matrix, tempo = comparison.matrix, _tempo(comparison)
    measured = _measure(matrix, matrix.min(axis=0), comparison.path, stretches, tempo)
    of_words, of_segments = measured[: len(words)], measured[len(words) :]
    offsets = np.cumsum(counts) - counts

    cells = stretches[: len(words)]
    first, last = comparison.path[cells[:, 0]], comparison.path[cells[:, 1] - 1]
    sides = last - first + 1
    even = first[:, None] + np.linspace(0, sides - 1, _STRUCTURE_FRAMES, axis=1).round().astype(int)
    structure = _self_similarity(teacher[even[..., 0]]) - _self_similarity(student[even[..., 1]])
    return np.column_stack(
        [
            of_words,
            np.add.reduceat(of_segments, offsets) / counts[:, None],
            np.maximum.reduceat(of_segments, offsets),
            np.log1p(of_words[:, 0] * (cells[:, 1] - cells[:, 0])),
            np.log(sides[:, 1] / sides[:, 0]) - tempo,
            np.abs(structure).mean(axis=(1, 2)),
        ]
    ).astype(np.float32)


def _tempo(comparison: Comparison) -> float:
    """The log of how much longer the student speaks than the teacher."""
    advances = np.diff(comparison.path, axis=0)[comparison.spoken[1:]].sum(axis=0) + 1
    return float(np.log(advances[1] / advances[0]))


def _self_similarity(frames: Floats) -> Floats:
    """(words, frames, d) -> the distances (words, frames, frames) within each word."""
    products = frames @ frames.transpose(0, 2, 1)
    squares = products.diagonal(axis1=1, axis2=2)
    return np.asarray(np.sqrt(np.abs(squares[:, None] + squares[..., None] - 2 * products)))


def _segments(change: NDArray[np.floating], first: int, stop: int, shortest: int) -> Indexes:
    """(segments, 2): cut at the largest changes first, for as long as no piece gets too short."""
    edges, lowest = [first, stop], first + shortest
    largest_first = np.argsort(-change[lowest : max(lowest, stop - shortest + 1)], kind="stable")
    for at in (lowest + largest_first).tolist():
        place = bisect(edges, at)
        if edges[place - 1] + shortest <= at <= edges[place] - shortest:
            edges.insert(place, at)
    return np.array(list(pairwise(edges)))


@numba.njit(cache=True, nogil=True)
def _measure(matrix: Floats, nearest: Floats, path: Cells, cells: Indexes, tempo: float) -> Floats:
    measures = np.empty((len(cells), len(MEASURES)), np.float32)
    for span in range(len(cells)):
        own = path[cells[span, 0] : cells[span, 1]]
        top, left = own[0, 0], own[0, 1]
        height, width = own[-1, 0] - top + 1, own[-1, 1] - left + 1
        on_path = best = detour = 0.0
        run = longest = 0
        for at in range(len(own)):
            row, column = own[at, 0], own[at, 1]
            on_path += matrix[row, column]
            best += nearest[column]
            detour += abs((row - top + 0.5) / height - (column - left + 0.5) / width)
            run = run + 1 if at and (row == own[at - 1, 0] or column == own[at - 1, 1]) else 0
            longest = max(longest, run)
        side, diagonal = max(height, width), 0.0
        for at in range(side):
            diagonal += matrix[top + at * height // side, left + at * width // side]
        block = missing = 0.0
        for row in range(top, top + height):
            least = np.inf
            for column in range(left, left + width):
                block += matrix[row, column]
                least = min(least, matrix[row, column])
            missing += least
        values = (
            on_path / len(own),
            diagonal / side,
            block / (height * width),
            missing / height,
            (on_path - best) / len(own),
            abs(np.log(width / height) - tempo),
            longest / len(own),
            detour / len(own),
        )
        for at in range(len(values)):  # One assignment would take numba seconds to compile.
            measures[span, at] = values[at]
    return measures
