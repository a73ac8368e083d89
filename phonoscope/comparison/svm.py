"""The RBF SVM of Lee et al., tuned by cross-validation over speakers and stored as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import product

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import load, save

from phonoscope.comparison.evaluation import curve
from phonoscope.errors import PhonoscopeError
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress, unreported

Doubles = NDArray[np.float64]

FOLDS = 4
_COSTS = (0.3, 3.0, 30.0)
_WIDTHS = (0.03, 0.2, 1.0)  # gamma, times the number of features
# An SVM's time grows with the square of its rows, so each fit sees a sample of at most these.
_MOST_OF_RARER_CLASS = 2000
_MOST_OF_OTHER_FOR_EACH = 4
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Svm:
    mean: Doubles
    scale: Doubles
    support: Doubles  # (vectors, features), standardised
    weights: Doubles
    bias: float
    cost: float
    gamma: float
    # Platt's sigmoid and the threshold with the best F, both from cross-validation.
    slope: float = 1.0
    intercept: float = 0.0
    threshold: float = 0.5

    def margins(self, features: ArrayLike) -> Doubles:
        """(..., features) -> (...): above 0 on the side of the mispronounced."""
        given = np.asarray(features, np.float64)
        rows = ((given - self.mean) / self.scale).reshape(-1, len(self.mean))
        lengths, margins = (self.support**2).sum(axis=1), np.empty(len(rows))
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[first : first + _ROWS_AT_ONCE]
            squares = (some**2).sum(axis=1)[:, None] + lengths - 2 * some @ self.support.T
            margins[first : first + len(some)] = np.exp(-self.gamma * squares) @ self.weights
        return margins.reshape(given.shape[:-1]) + self.bias

    def risks(self, features: ArrayLike) -> Doubles:
        """(..., features) -> (...), from 0 to 1. Flag at `threshold` and above."""
        return np.asarray(scipy.special.expit(self.slope * self.margins(features) + self.intercept))

    def to_bytes(self) -> bytes:
        return save({f.name: np.array(getattr(self, f.name), order="C") for f in fields(self)})

    @classmethod
    def from_bytes(cls, stored: bytes) -> Svm:
        arrays = load(stored)
        return cls(**{name: a if a.ndim else a.item() for name, a in arrays.items()})  # type: ignore[arg-type]


def fit(
    features: ArrayLike,
    mispronounced: ArrayLike,
    speakers: Sequence[str],
    seed: int = 0,
    progress: Progress = unreported,
) -> Svm:
    """Train on (rows, features). Each setting is judged by its average precision on speakers that
    it did not see. Those speakers also set the threshold, so report on others still."""
    from sklearn.linear_model import LogisticRegression

    rows, truth = np.asarray(features, np.float64), np.asarray(mispronounced, np.bool_)
    fold = folds(truth, speakers)
    settings = [(cost, width / int(rows.shape[1])) for cost, width in product(_COSTS, _WIDTHS)]

    def unseen_margins(setting: tuple[float, float]) -> Doubles:
        margins = np.empty(len(rows))
        for held in (fold == number for number in np.unique(fold)):
            margins[held] = _fit_one(rows[~held], truth[~held], *setting, seed).margins(rows[held])
        return margins

    tried = list(in_threads(unseen_margins, settings, "Tuning the SVM", progress))
    best = int(np.argmax([curve(truth, margins).average_precision for margins in tried]))
    platt = LogisticRegression(alpha=0.01).fit(tried[best][:, None], truth)
    svm = replace(
        _fit_one(rows, truth, *settings[best], seed),
        slope=platt.coef_.item(),
        intercept=platt.intercept_.item(),
    )
    risks = platt.predict_proba(tried[best][:, None])[:, 1]
    lowest_flagged = curve(truth, risks).best_threshold
    # Midway to the next word, or classes that lie well apart would be cut at the edge of one.
    highest_passed = risks[risks < lowest_flagged].max(initial=0)
    return replace(svm, threshold=float(lowest_flagged + highest_passed) / 2)


def folds(mispronounced: ArrayLike, speakers: Sequence[str]) -> NDArray[np.int64]:
    """Each row's fold. Speakers are dealt out in order of their share of errors."""
    truth = np.asarray(mispronounced, np.bool_)
    _, speaker = np.unique(np.asarray(speakers, np.str_), return_inverse=True)
    for kind, rows in (("mispronounced", truth), ("rightly pronounced", ~truth)):
        if (count := len(set(speaker[rows]))) < 2:
            raise PhonoscopeError(
                f"tuning needs {kind} examples from at least 2 speakers, and has them from {count}"
            )
    share = np.bincount(speaker, truth) / np.bincount(speaker)
    return np.asarray(share.argsort(kind="stable").argsort()[speaker] % FOLDS)


def _fit_one(rows: Doubles, truth: NDArray[np.bool_], cost: float, gamma: float, seed: int) -> Svm:
    from sklearn.svm import SVC

    random = np.random.default_rng(seed)
    rarer, other = sorted((random.permutation(np.flatnonzero(truth == c)) for c in (0, 1)), key=len)
    rarer = rarer[:_MOST_OF_RARER_CLASS]
    kept = np.concatenate([rarer, other[: _MOST_OF_OTHER_FOR_EACH * len(rarer)]])
    mean, spread = rows[kept].mean(axis=0), rows[kept].std(axis=0)
    scale = np.where(spread > 1e-9, spread, 1.0)
    machine = SVC(C=cost, gamma=gamma, class_weight="balanced", random_state=seed)
    machine.fit((rows[kept] - mean) / scale, truth[kept])
    support, weights = machine.support_vectors_, machine.dual_coef_[0]
    return Svm(mean, scale, support, weights, machine.intercept_.item(), cost, gamma)
