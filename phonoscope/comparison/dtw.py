"""The paper's two distances, and dynamic time warping (Lee et al., section 4)."""

from typing import Literal

import numba
import numpy as np
from numpy.typing import NDArray

from phonoscope.errors import PhonoscopeError

Floats = NDArray[np.float32]
Cells = NDArray[np.int64]  # (cells, 2): a teacher's frame and a student's
# Euclidean suits MFCCs, and minus the log of the inner product suits posteriorgrams.
Metric = Literal["euclidean", "inner"]

# A cell takes five bytes. At 10 ms a frame, this is 80 s against 80 s.
MAX_CELLS = 64_000_000
# Two posteriorgrams may share no class at all, and their distance must still be finite.
_SMALLEST_PRODUCT = 1e-6
_BOTH, _TEACHER, _STUDENT = 0, 1, 2


def distances(teacher: Floats, student: Floats, metric: Metric) -> Floats:
    """(n, d) and (m, d) -> the distance matrix (n, m)."""
    if not (len(teacher) and len(student)):
        raise PhonoscopeError("a recording is too short to compare: it holds no frame")
    if len(teacher) * len(student) > MAX_CELLS:
        raise PhonoscopeError(
            f"the recordings are too long to compare ({len(teacher):,} by {len(student):,} frames,"
            f" and the limit is {MAX_CELLS:,} pairs); cut them into sentences"
        )
    if not (np.isfinite(teacher).all() and np.isfinite(student).all()):
        raise PhonoscopeError("the frames to compare hold a value that is not a finite number")
    rows, columns = (np.ascontiguousarray(each, np.float32) for each in (teacher, student.T))
    if len(columns) != rows.shape[1]:
        raise PhonoscopeError(
            f"a teacher's frame has {rows.shape[1]} values, and a student's {len(columns)}"
        )
    if metric == "inner":
        matrix = rows @ columns
        np.clip(matrix, _SMALLEST_PRODUCT, 1, out=matrix)
        return np.asarray(np.negative(np.log(matrix, out=matrix), out=matrix))
    matrix = _squared_distances(rows, columns)
    return np.sqrt(matrix, out=matrix)


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    """(n, d) and (d, m). A matrix product cancels badly in float32, and is slower in float64."""
    matrix = np.zeros((len(rows), columns.shape[1]), np.float32)
    for row in range(len(rows)):
        squares = matrix[row]
        for axis in range(len(columns)):
            value, others = rows[row, axis], columns[axis]
            for column in range(len(squares)):
                squares[column] += (value - others[column]) ** 2
    return matrix


@numba.njit(cache=True, nogil=True)
def warp(matrix: Floats) -> tuple[Cells, float]:
    """The cheapest path from corner to corner, and the sum of the distances on it.

    A step advances the teacher, the student or both by one frame; a tie advances both.
    """
    rows, columns = matrix.shape
    steps = np.empty((rows, columns), np.uint8)
    above, here = np.full(columns + 1, np.inf), np.full(columns + 1, np.inf)
    above[0] = 0.0
    for row in range(rows):
        cost = here[0] = np.inf
        for column in range(columns):
            cost = min(cost, min(above[column], above[column + 1])) + matrix[row, column]
            here[column + 1] = cost
        # Apart from the loop above, this one depends on no earlier column, and is vectorised.
        for column in range(columns):
            both, teacher, student = above[column], above[column + 1], here[column]
            step = _TEACHER if teacher < both else _BOTH
            steps[row, column] = _STUDENT if student < min(both, teacher) else step
        above, here = here, above
    path = np.zeros((rows + columns - 1, 2), np.int64)
    row, column, at = rows - 1, columns - 1, len(path) - 1
    while row or column:
        path[at, 0], path[at, 1] = row, column
        step = _STUDENT if row == 0 else _TEACHER if column == 0 else steps[row, column]
        row, column, at = row - (step != _STUDENT), column - (step != _TEACHER), at - 1
    return path[at:], float(above[columns])
