"""Training a detector on some speakers' labels, and measuring it on the others'."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phonoscope.comparison import evaluation, svm
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress, unreported

# Tuning needs two speakers, and measuring a third.
_FEWEST_SPEAKERS = 3


@dataclass(frozen=True)
class Examples:
    """The labelled words, or phones, of one utterance."""

    speaker: str
    features: NDArray[np.float32]  # (teachers, examples, features); with no teacher, one layer
    mispronounced: NDArray[np.bool_]
    default_flags: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Part:
    speakers: int
    examples: int
    mispronounced: int


@dataclass(frozen=True)
class Measured:
    training: Part
    held_out: Part
    scores: evaluation.Scores  # on the held-out speakers, at the threshold chosen without them
    average_precision: float
    curve: list[tuple[float, float]]  # (recall, precision)
    default_scores: evaluation.Scores | None  # of the default's flag on the same words


def flags(detector: svm.Svm, features: NDArray[np.float32]) -> NDArray[np.bool_]:
    """(teachers, examples, features) -> (examples,)."""
    return _risks(detector, features) >= detector.threshold


def learn(
    utterances: Sequence[Examples], unseen: set[str], seed: int, progress: Progress = unreported
) -> tuple[svm.Svm, Measured]:
    """The `unseen` speakers choose nothing, and the detector that is measured is the one kept."""
    seen, tested = ([u for u in utterances if (u.speaker in unseen) == h] for h in (False, True))
    # As in Lee et al., each utterance is learnt against one teacher; here they take turns.
    detector = svm.fit(
        np.concatenate([each.features[at % len(each.features)] for at, each in enumerate(seen)]),
        np.concatenate([each.mispronounced for each in seen]),
        [each.speaker for each in seen for _ in each.mispronounced],
        seed,
        progress,
    )
    truth = np.concatenate([each.mispronounced for each in tested])
    risks = np.concatenate([_risks(detector, each.features) for each in tested])
    curve = evaluation.curve(truth, risks)
    default = [each.default_flags for each in tested if each.default_flags is not None]
    return detector, Measured(
        _part(seen),
        _part(tested),
        evaluation.scores(truth, risks >= detector.threshold),
        curve.average_precision,
        curve.points(),
        evaluation.scores(truth, np.concatenate(default)) if default else None,
    )


def held_out_speakers(utterances: Sequence[Examples], share: float, seed: int) -> set[str]:
    """Drawn apart from those with and without errors, so that both sides get some errors."""
    erring = {each.speaker for each in utterances if each.mispronounced.any()}
    if len(erring) < _FEWEST_SPEAKERS:
        raise PhonoscopeError(
            f"a detector needs mispronounced examples from at least {_FEWEST_SPEAKERS} speakers,"
            f" and the labels have them from {len(erring)}"
        )
    others = {each.speaker for each in utterances} - erring
    random = np.random.default_rng(seed)
    count = min(max(1, round(share * len(erring))), len(erring) - (_FEWEST_SPEAKERS - 1))
    return {
        *random.permutation(sorted(erring))[:count].tolist(),
        *random.permutation(sorted(others))[: round(share * len(others))].tolist(),
    }


def _risks(detector: svm.Svm, features: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(detector.risks(features).mean(axis=0))


def _part(utterances: Sequence[Examples]) -> Part:
    return Part(
        len({each.speaker for each in utterances}),
        sum(len(each.mispronounced) for each in utterances),
        sum(int(each.mispronounced.sum()) for each in utterances),
    )
