"""The default assessor: from one heard and aligned utterance to scores, diagnoses and flags."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.frames import FRAME_STEP
from phonoscope.alignment import Alignment
from phonoscope.discovery.units import segment_means
from phonoscope.phones import ARPABET

if TYPE_CHECKING:
    from phonoscope.acoustics.default_model import Hearing

# A word is flagged at this risk and above.
FLAG_RISK = 0.5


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
    heard = segment_means(hearing.posteriorgram(alignment), alignment, FRAME_STEP)
    meant = heard[np.arange(len(heard)), [ARPABET.column(token.phone) for token in alignment]]
    risks = np.zeros(alignment[-1].word_index + 1, np.float32)
    np.maximum.at(risks, [token.word_index for token in alignment], 1 - meant)
    return Assessment(
        alignment,
        2 * meant,
        [None if best == ARPABET.pause else ARPABET.phones[best] for best in heard.argmax(axis=1)],
        risks,
        np.log(np.column_stack([meant, heard]) + np.float32(1e-5)),
    )
