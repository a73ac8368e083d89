"""Real posteriorgrams, and large synthetic inputs made by tiling them with noise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.corpora import service as corpora
from app.database import reading
from app.models import catalogue
from app.models.posteriorgrams import posteriorgrams
from phonoscope.discovery.units import Spoken
from phonoscope.progress import unreported

NOISE = 0.3  # the standard deviation added to each log posterior


def spoken_in(corpus: str) -> list[Spoken]:
    with reading() as db:
        utterances = corpora.aligned_utterances(db, corpora.named(db, corpus).id)
    return list(posteriorgrams(utterances, catalogue.shipped("default"), unreported))


def with_noise(rows: NDArray[Any], random: np.random.Generator) -> NDArray[np.float32]:
    noisy = rows * np.exp(NOISE * random.standard_normal(rows.shape, np.float32))
    return np.asarray(noisy / noisy.sum(axis=1, keepdims=True), np.float32)


def tiled_frames(corpus: str, count: int) -> NDArray[np.float32]:
    """`count` rows: the corpus's frames over and over, each time with new noise."""
    frames = np.concatenate([each.posteriorgram for each in spoken_in(corpus)])
    return with_noise(np.resize(frames, (count, frames.shape[1])), np.random.default_rng(0))
