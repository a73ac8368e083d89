"""One student against one teacher: the path, and the teacher's word times carried along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.frames import Indexes, token_frames
from phonoscope.alignment import Interval, Token
from phonoscope.comparison.dtw import Cells, Floats, Metric, distances, warp
from phonoscope.errors import PhonoscopeError


@dataclass(frozen=True)
class Comparison:
    teacher: Floats  # (n, d)
    student: Floats  # (m, d)
    metric: Metric
    step: float  # seconds a frame
    teacher_words: Sequence[Interval]
    matrix: Floats  # (n, m)
    path: Cells
    cost: float
    spoken: NDArray[np.bool_]  # for each cell of the path: the student is not pausing there

    def frames_of(self, spans: Sequence[Interval]) -> Indexes:
        """(spans, 2): the teacher's first frame in each, and the one after its last."""
        return _frames_of(spans, len(self.teacher), self.step)

    def cells_of(self, frames: Indexes) -> Indexes:
        """(spans, 2): the stretch of the path for each span of frames, less a pause at its end."""
        first, stop = np.searchsorted(self.path[:, 0], frames).T
        last_spoken = np.maximum.accumulate(np.arange(len(self.path)) * self.spoken)
        return np.column_stack([first, np.maximum(last_spoken[stop - 1], first) + 1])

    @property
    def student_words(self) -> list[Interval]:
        """The words' times in the student's recording. A word left out lasts next to nothing."""
        first, stop = self.cells_of(self.frames_of(self.teacher_words)).T
        starts, ends = self.path[first, 1], self.path[stop - 1, 1] + 1
        ends[:-1] = np.minimum(ends[:-1], starts[1:])
        return [
            (round(start * self.step, 6), round(max(start, end) * self.step, 6), word)
            for start, end, (_, _, word) in zip(
                starts.tolist(), ends.tolist(), self.teacher_words, strict=True
            )
        ]


def compare(
    teacher: Floats, student: Floats, words: Sequence[Interval], metric: Metric, step: float
) -> Comparison:
    """Warp the frames of two readings of one text. `words` are the teacher's, in order.

    Learners pause where teachers do not. So the last frame of each word may also stand for a
    pause, which is the mean of the teacher's frames outside all words.
    """
    matrix = distances(teacher, student, metric)
    if not words:
        raise PhonoscopeError("the teacher's recording has no word times")
    if words[-1][0] >= (len(teacher) + 1) * step:
        raise PhonoscopeError(
            f"the teacher's word {words[-1][2]!r} starts at {words[-1][0]:.2f} s, and the"
            f" recording ends at {len(teacher) * step:.2f} s"
        )
    frames = _frames_of(words, len(teacher), step)
    outside = np.ones(len(teacher), np.bool_)
    for first, stop in frames:
        outside[first:stop] = False
    to_pause = np.full(len(student), np.inf, np.float32)
    if outside.any():
        to_pause = distances(teacher[outside].mean(axis=0, keepdims=True), student, metric)[0]
    may_pause = outside.copy()
    may_pause[frames[:, 1] - 1] = True
    matrix[may_pause] = np.minimum(matrix[may_pause], to_pause)
    path, cost = warp(matrix)
    rows, columns = path.T
    pausing = outside[rows] | (may_pause[rows] & (matrix[rows, columns] == to_pause[columns]))
    return Comparison(teacher, student, metric, step, words, matrix, path, cost, ~pausing)


def _frames_of(spans: Sequence[Interval], frames: int, step: float) -> Indexes:
    tokens = [Token(at, label, 0, "", start, end) for at, (start, end, label) in enumerate(spans)]
    return np.column_stack(token_frames(tokens, frames, step))
