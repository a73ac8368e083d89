"""What a comparison warps: MFCCs, Gaussian posteriorgrams, or a model's posteriorgrams."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app import store
from app.database import reading
from app.detectors import service
from app.detectors.tables import Detector
from app.models.catalogue import ModelInfo
from app.models.loading import ear_of
from phonoscope.audio import Samples
from phonoscope.comparison.dtw import Floats, Metric
from phonoscope.comparison.mixture import Mixture
from phonoscope.trainable.mfcc import mfcc, with_deltas
from phonoscope.trainable.recipe import MFCC_STEP


@dataclass(frozen=True)
class Frames:
    description: str
    of: Callable[[Samples], Floats]
    metric: Metric
    step: float


MFCC = Frames("MFCCs", lambda samples: with_deltas(mfcc(samples)), "euclidean", MFCC_STEP)


def of_mixture(mixture: Mixture) -> Frames:
    return Frames(
        "Gaussian posteriorgrams",
        lambda samples: mixture.posteriorgram(MFCC.of(samples)),
        "inner",
        MFCC_STEP,
    )


def of_model(model: ModelInfo) -> Frames:
    hear = ear_of(model)
    return Frames(
        f"posteriorgrams of {model.name}",
        lambda samples: np.asarray(hear(samples)(()), np.float32),
        "inner",
        model.frame_step,
    )


def of_detector(detector: Detector) -> Frames:
    if detector.mixture:
        stored = store.path_of("models", detector.mixture).read_bytes()
        return of_mixture(Mixture.from_bytes(stored))
    with reading() as db:
        model = service.model_for(db, detector.frames or "mfcc")
    if model is None:
        return MFCC
    service.require_model(detector, model.fingerprint)
    return of_model(model)
