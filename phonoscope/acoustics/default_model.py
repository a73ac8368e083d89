"""The default model: one pass of the encoder serves both alignment and posteriorgrams."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

from phonoscope.acoustics.encoder import Encoder, Features
from phonoscope.acoustics.frames import canonical_context, frames_of_phones
from phonoscope.acoustics.heads import Heads, run_means
from phonoscope.alignment import Alignment
from phonoscope.audio import Samples
from phonoscope.shipped import WEIGHTS


class DefaultModel:
    def __init__(self, encoder_folder: Path | None = None, weights: Path = WEIGHTS) -> None:
        self.encoder = Encoder(encoder_folder)
        self.heads = Heads().eval()
        self.heads.load_state_dict(load_file(weights))

    def hear(self, samples: Samples) -> Hearing:
        return Hearing(self.heads, self.encoder(samples))


class Hearing:
    """One utterance after the encoder. Each reading of it is cheap."""

    # Chosen on the tuning learners, between their own transcripts and other utterances'.
    max_mismatch = 2.4

    def __init__(self, heads: Heads, features: Features) -> None:
        self._heads = heads
        self._features = features

    @torch.inference_mode()
    def states(self) -> NDArray[np.float32]:
        """State posteriors from the sound alone, of shape (aligner steps, states)."""
        return np.asarray(
            self._heads.aligner(self._features.for_aligner).flatten(0, 1).softmax(dim=1)
        )

    def acoustic(self, _told: Alignment = ()) -> NDArray[np.float32]:
        """A posteriorgram (frames, phones) from the sound alone."""
        return frames_of_phones(self.states())

    @torch.inference_mode()
    def posteriorgram(self, alignment: Alignment) -> NDArray[np.float32]:
        """A posteriorgram (frames, phones) from the sound and the canonical phones."""
        frames = self._features.for_phones
        means, place = run_means(frames, alignment)
        context = torch.from_numpy(canonical_context(alignment, len(frames)))
        return np.asarray(self._heads.phonemic(frames, means[place], context).softmax(dim=1))
