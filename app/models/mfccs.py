"""The MFCCs of imported utterances. They are too quick to compute to be worth storing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from app.corpora.service import AlignedUtterance, samples_of
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress
from phonoscope.trainable.mfcc import mfcc


def mfccs_of(
    utterances: Sequence[AlignedUtterance], progress: Progress
) -> list[NDArray[np.float32]]:
    def compute(each: AlignedUtterance) -> NDArray[np.float32]:
        return mfcc(samples_of(each.utterance, SAMPLE_RATE)[0])

    return list(in_threads(compute, utterances, "Computing MFCCs", progress))
