"""What a user's detector learns from the default assessor."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.assessment.scoring import Assessment


def phone_features(assessment: Assessment) -> NDArray[np.float32]:
    return np.column_stack([assessment.scores, assessment.features]).astype(np.float32)


def word_features(assessment: Assessment) -> NDArray[np.float32]:
    """(words, any): the mean of its phones, its worst phone, its length and the default's risk."""
    phones = phone_features(assessment)
    firsts = np.unique([token.word_index for token in assessment.alignment], return_index=True)[1]
    return np.array(
        [
            [*own.mean(axis=0), *own[own[:, 0].argmin()], np.log(len(own)), risk]
            for own, risk in zip(np.split(phones, firsts[1:]), assessment.word_risks, strict=True)
        ],
        np.float32,
    )
