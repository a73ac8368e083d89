"""The assessor: one pass of its encoder serves alignment, scores and diagnosis."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonoscope.acoustics.frames import ENCODER_HOP, STEPS_PER_FRAME, frames_of_phones, pieces
from phonoscope.acoustics.hardware import (
    best_device,
    has_quick_integers,
    precision,
    prefers_bfloat16,
)
from phonoscope.acoustics.integers import to_integers
from phonoscope.alignment import Alignment
from phonoscope.assessor import spectra
from phonoscope.assessor.heads import Marks
from phonoscope.assessor.network import Network
from phonoscope.assessor.stretches import stretches_of
from phonoscope.audio import Samples
from phonoscope.shipped import ASSESSOR

# About the longest utterances that it was trained on.
_PIECE_FRAMES = 750


class AssessorModel:
    def __init__(self, encoder_folder: Path | None = None, weights: Path = ASSESSOR) -> None:
        self.device = best_device()
        self.network = Network(encoder_folder)
        self.network.load_learnt(weights)
        self.network.encoder.merge_adapters()
        self.network.to(self.device).eval().requires_grad_(False)
        if prefers_bfloat16(self.device):
            for linear in self.network.encoder.linears():
                linear.bfloat16()
        elif has_quick_integers(self.device):
            to_integers(self.network.encoder.layers)

    @torch.inference_mode()
    def hear(self, samples: Samples) -> Hearing:
        """Of 16 kHz audio."""
        frames = -(-len(samples) // ENCODER_HOP)
        wave = spectra.levelled(torch.from_numpy(samples).to(self.device))
        mels = spectra.log_mel(spectra.power(wave[None], frames), self.network.mel_filters)
        with precision(self.device):
            layers = [
                self.network.encoder(
                    mels[:, heard.start * STEPS_PER_FRAME : heard.stop * STEPS_PER_FRAME]
                )[:, :, kept]
                for heard, kept in pieces(frames, _PIECE_FRAMES)
            ]
        return Hearing(self.network, torch.cat(layers, dim=2))


class Hearing:
    """One utterance after the encoder. Each reading of it is cheap."""

    # Chosen on the tuning learners, between their own transcripts and other utterances'.
    max_mismatch = 1.5

    def __init__(self, network: Network, layers: Tensor) -> None:
        self._network, self._layers = network, layers
        with self._reading():
            self._state_logits = network.aligner(layers)

    def states(self) -> NDArray[np.float32]:
        """State posteriors from the sound alone, of shape (aligner steps, states)."""
        return np.asarray(self._state_logits[0].float().softmax(dim=1).cpu())

    def posteriorgram(self, _told: Alignment = ()) -> NDArray[np.float32]:
        """A posteriorgram (frames, phones) from the sound alone."""
        return frames_of_phones(self.states())

    def marks(self, alignment: Alignment) -> Marks:
        """Of this utterance's tokens and words, with no batch and no pauses."""
        stretches = stretches_of([alignment], [self._layers.shape[2]]).to(self._layers.device)
        words = alignment[-1].word_index + 1
        with self._reading():
            marks = self._network.scorer(self._layers, stretches, words, self._state_logits)
        spoken = stretches.word >= 0
        own = marks.phones[spoken], marks.wrong_words[0], marks.word_accuracy[0]
        return Marks(*(part.float().cpu() for part in (*own, marks.evidence[spoken])))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with torch.inference_mode(), precision(self._layers.device):
            yield
