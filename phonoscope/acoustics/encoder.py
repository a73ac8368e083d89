"""The ear: the lower layers of wav2vec 2.0, frozen."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from transformers import Wav2Vec2Config, Wav2Vec2Model

from phonoscope import hub
from phonoscope.acoustics.frames import ENCODER_HOP, ENCODER_WINDOW, pieces
from phonoscope.acoustics.front_end import FrontEnd
from phonoscope.acoustics.hardware import best_device, has_quick_integers, prefers_bfloat16
from phonoscope.acoustics.integers import to_integers
from phonoscope.acoustics.positions import Positions
from phonoscope.audio import Samples
from phonoscope.errors import PhonoscopeError
from phonoscope.shipped import FRONT_END

REPOSITORY = "facebook/wav2vec2-base-960h"
# The aligner reads layer 5. Layer 7 tells close phones apart better.
ALIGNER_LAYER, LAYERS = 5, 7
WIDTH = 768

_PIECE_FRAMES = 1000
# The heads are meaningless on any other weights. This is the sum of one layer's bias.
_SIGNATURE = ("encoder.layers.4.final_layer_norm.bias", -4.563)


class Features(NamedTuple):
    """Each of shape (frames, WIDTH); frame t covers [20t, 20t + 20) ms."""

    for_aligner: torch.Tensor
    for_phones: torch.Tensor

    def to(self, dtype: torch.dtype) -> Features:
        return Features(*(layer.to(dtype) for layer in self))


class Encoder:
    def __init__(self, folder: Path | None = None, narrowing: Path = FRONT_END) -> None:
        self.device = best_device()
        self.dtype = torch.bfloat16 if prefers_bfloat16(self.device) else torch.float32
        network = stock_network(folder)
        wide = FrontEnd.of(network.feature_extractor.to(self.device))
        self._front_end = wide.narrowed(load_file(narrowing)).to(self.dtype)
        self._projection = network.feature_projection.to(self.device, self.dtype)
        positions = Positions(network.encoder.pos_conv_embed.conv.to(self.device))
        network.encoder.set_submodule("pos_conv_embed", positions)
        self._transformer = network.encoder.to(self.device, self.dtype)
        if self.dtype == torch.float32 and has_quick_integers(self.device):
            # Not the convolutions: they gain little, and move four times as many tokens.
            to_integers(self._transformer.layers)
        self._upper = self._transformer.layers[ALIGNER_LAYER:]
        self._transformer.layers = self._transformer.layers[:ALIGNER_LAYER]

    @torch.inference_mode()
    def __call__(self, samples: Samples) -> Features:
        """The features of 16 kHz audio."""
        hidden = self._projection(self._front_end(prepared(samples).to(self.device))[None])[0]
        parts = []
        for heard, kept in pieces(hidden.shape[1], _PIECE_FRAMES):
            lower = upper = self._transformer(hidden[:, heard]).last_hidden_state
            for layer in self._upper:
                upper = layer(upper)
            parts.append(torch.cat([lower, upper])[:, kept])
        return Features(*torch.cat(parts, dim=1).float().cpu())


def prepared(samples: Samples) -> torch.Tensor:
    """Scaled, and padded so that each frame is centred on its own 20 ms."""
    scaled = (samples - samples.mean()) / (samples.std() + 1e-7)
    edge = (ENCODER_WINDOW - ENCODER_HOP) // 2
    return torch.from_numpy(np.pad(scaled, (edge, -len(samples) % ENCODER_HOP + edge)))


def stock_network(folder: Path | None = None) -> Wav2Vec2Model:
    """From `folder` (config.json and model.safetensors), or else from the hub."""
    names = ("config.json", "model.safetensors")
    try:
        config_file, weights_file = (
            folder / n if folder else hub.fetch(REPOSITORY, n) for n in names
        )
    except PhonoscopeError as error:
        raise PhonoscopeError(f"{error}; set PHONOSCOPE_ENCODER to a folder with a copy") from error
    try:
        config = Wav2Vec2Config.from_json_file(config_file)
        config.num_hidden_layers, config.mask_time_prob = LAYERS, 0.0
        with torch.device("meta"):
            network = Wav2Vec2Model(config)
        with safe_open(weights_file, framework="pt") as stored:
            weights = {name: stored.get_tensor(_stored_name(name)) for name in network.state_dict()}
        network.load_state_dict(weights, assign=True)
        if abs(float(weights[_SIGNATURE[0]].sum()) - _SIGNATURE[1]) > 0.01:
            raise ValueError("its weights are another model's")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).splitlines()[0]
        raise PhonoscopeError(
            f"{weights_file.parent} is not a copy of {REPOSITORY}: {cause}"
        ) from error
    network.requires_grad_(False).eval()
    return network


def _stored_name(name: str) -> str:
    name = name.replace("parametrizations.weight.original0", "weight_g")
    return "wav2vec2." + name.replace("parametrizations.weight.original1", "weight_v")
