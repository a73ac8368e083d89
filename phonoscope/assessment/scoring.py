"""The default assessor: from one heard and aligned utterance to scores, diagnoses and flags."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from phonoscope.alignment import Alignment
from phonoscope.assessment.diagnosis import heard_as

if TYPE_CHECKING:
    from phonoscope.assessor.model import Hearing

# A word is flagged at this risk and above: the best F on the tuning learners.
FLAG_RISK = 0.65


@dataclass(frozen=True)
class Assessment:
    alignment: Alignment
    scores: NDArray[np.float32]  # (tokens,), from 0 (wrong or missing) to 2 (right)
    heard_as: list[str | None]  # for each token a phone, or None where nothing was said
    word_risks: NDArray[np.float32]  # (words,), from 0 to 1
    features: NDArray[np.float32]  # (tokens, any): what a user's own detector learns from

    @property
    def word_flags(self) -> NDArray[np.bool_]:
        return self.word_risks >= FLAG_RISK


def assess(hearing: Hearing, alignment: Alignment) -> Assessment:
    marks = hearing.marks(alignment)
    scores = marks.phones.numpy()
    return Assessment(
        alignment,
        scores,
        heard_as(hearing.states(), alignment, scores),
        marks.wrong_words.sigmoid().numpy(),
        marks.evidence.numpy(),
    )
