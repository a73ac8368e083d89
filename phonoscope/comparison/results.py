"""From each system's risks to the paper's Table 2, its two figures and its tests."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from phonoscope.comparison.design import PAPER_F, Data, Student, System
from phonoscope.comparison.evaluation import curve, mcnemar, scores

_RESAMPLES = 2000


@dataclass(frozen=True)
class Outcome:
    risks: Sequence[float]  # of the labelled test words, in order
    threshold: float
    pretraining_epochs: float | None = None
    epochs: float | None = None
    labelled_minutes: float | None = None


class Row(BaseModel):
    system: str
    kind: str
    pretraining: Data | None
    backpropagation: Data | None
    share: int
    pretraining_epochs: float | None
    epochs: float | None
    labelled_minutes: float | None
    # At the threshold that cross-validation on the training speakers chose.
    precision: float
    recall: float
    f: float
    f_interval: tuple[float, float]
    best_f: float  # at the test speakers' own best threshold, and so too high
    average_precision: float
    paper_f: float | None
    curve: list[tuple[float, float]]  # recall, precision


class Ordering(BaseModel):
    """Two rows of Table 2, of which the paper has the first above the second."""

    first: str
    second: str
    paper_difference: float
    difference: float
    interval: tuple[float, float]
    verdict: Literal["holds", "reversed", "undecided"]
    # McNemar's test: the words that only one of the two gets right.
    only_first: int
    only_second: int
    p: float


class Results(BaseModel):
    rows: list[Row]
    orderings: list[Ordering]


def summarise(outcomes: Mapping[System, Outcome], test: Sequence[Student], seed: int) -> Results:
    """Intervals are 95 %, from resampling speakers: one speaker's words are not independent."""
    truth = np.array([wrong for each in test for wrong in each.mispronounced.values()])
    names, speaker = np.unique(
        [each.speaker for each in test for _ in each.mispronounced], return_inverse=True
    )
    even = np.full(len(names), 1 / len(names))
    draws = np.random.default_rng(seed).multinomial(len(names), even, _RESAMPLES)
    flags = {system: np.array(each.risks) >= each.threshold for system, each in outcomes.items()}

    def drawn(words: NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.asarray(draws @ np.bincount(speaker, words))

    resampled = {
        system: 2 * drawn(flagged & truth) / np.maximum(drawn(flagged) + drawn(truth), 1)
        for system, flagged in flags.items()
    }
    rows = {}
    for system, outcome in outcomes.items():
        drawn_curve, is_network = curve(truth, outcome.risks), outcome.epochs is not None
        rows[system] = Row(
            system=system.title,
            kind=system.kind,
            pretraining=system.pretraining if is_network else None,
            backpropagation=system.backpropagation if is_network else None,
            share=system.share,
            pretraining_epochs=outcome.pretraining_epochs,
            epochs=outcome.epochs,
            labelled_minutes=outcome.labelled_minutes,
            **asdict(scores(truth, flags[system])),
            f_interval=_interval(resampled[system]),
            best_f=drawn_curve.f.max(),
            average_precision=drawn_curve.average_precision,
            paper_f=PAPER_F.get(system),
            curve=drawn_curve.points(),
        )
    orderings = []
    for first, second in combinations(sorted(PAPER_F, key=lambda each: -PAPER_F[each]), 2):
        low, high = _interval(resampled[first] - resampled[second])
        is_clear = len(names) > 1 and low * high > 0
        orderings.append(
            Ordering(
                first=first.title,
                second=second.title,
                paper_difference=round(PAPER_F[first] - PAPER_F[second], 3),
                difference=rows[first].f - rows[second].f,
                interval=(low, high),
                verdict="undecided" if not is_clear else "holds" if low > 0 else "reversed",
                **asdict(mcnemar(truth, flags[first], flags[second])),
            )
        )
    return Results(rows=list(rows.values()), orderings=orderings)


def _interval(resampled: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return low, high
