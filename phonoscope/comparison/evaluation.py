"""Precision, recall, F, their curve and McNemar's test. A positive is a mispronounced word."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Scores:
    precision: float  # 0 when nothing is flagged
    recall: float
    f: float


@dataclass(frozen=True)
class Curve:
    """One point for each distinct risk, from the highest down: a word is flagged at or above it."""

    thresholds: NDArray[np.float64]
    precision: NDArray[np.float64]
    recall: NDArray[np.float64]

    @property
    def f(self) -> NDArray[np.float64]:
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)

    @property
    def best_threshold(self) -> float:
        return float(self.thresholds[self.f.argmax()])

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def points(self, most: int = 100) -> list[tuple[float, float]]:
        """(recall, precision), at about even steps of recall, for drawing."""
        at = np.unique(np.searchsorted(self.recall, np.linspace(0, self.recall[-1], most)))
        return list(zip(self.recall[at].tolist(), self.precision[at].tolist(), strict=True))


@dataclass(frozen=True)
class McNemar:
    only_first: int  # words that the first detector got right and the second wrong
    only_second: int
    p: float  # exact and two-sided


def scores(mispronounced: ArrayLike, flagged: ArrayLike) -> Scores:
    truth, flags = np.asarray(mispronounced, np.bool_), np.asarray(flagged, np.bool_)
    hits, positives, raised = int((truth & flags).sum()), int(truth.sum()), int(flags.sum())
    return Scores(
        hits / max(raised, 1), hits / max(positives, 1), 2 * hits / max(positives + raised, 1)
    )


def curve(mispronounced: ArrayLike, risks: ArrayLike) -> Curve:
    truth = np.asarray(mispronounced, np.bool_)
    lowered, place = np.unique(-np.asarray(risks, np.float64), return_inverse=True)
    hits, raised = np.bincount(place, truth).cumsum(), np.bincount(place).cumsum()
    return Curve(-lowered, hits / raised, hits / max(int(truth.sum()), 1))


def mcnemar(mispronounced: ArrayLike, first: ArrayLike, second: ArrayLike) -> McNemar:
    """Whether two detectors' flags on the same words are right equally often."""
    truth, one, other = (np.asarray(each, np.bool_) for each in (mispronounced, first, second))
    only_first = int(((one == truth) & (other != truth)).sum())
    only_second = int(((one != truth) & (other == truth)).sum())
    tail = scipy.special.bdtr(min(only_first, only_second), only_first + only_second, 0.5)
    return McNemar(only_first, only_second, min(1.0, 2 * float(tail)))
