"""The ear: Whisper's encoder, with low-rank changes to its weights (Hu et al., 2022).

The one in transformers takes nothing but 30 s of audio, and no mask.
"""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm, pad, scaled_dot_product_attention

from phonoscope import hub
from phonoscope.assessor.spectra import MELS
from phonoscope.errors import PhonoscopeError

REPOSITORY, _FILE = "openai/whisper-base", "model.safetensors"
WIDTH, LAYERS, LAYERS_READ = 512, 6, 3
RANK = 32
_HEADS, _POSITIONS = 8, 1500
# The trained weights are meaningless on any other model. This is the sum of one layer's bias.
_SIGNATURE = ("layers.4.final_layer_norm.bias", 796.59)


class Encoder(nn.Module):
    positions: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.conv2 = _Linear(3 * MELS, WIDTH), _Linear(3 * WIDTH, WIDTH)
        self.register_buffer("positions", torch.empty(_POSITIONS, WIDTH))
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))

    def forward(self, mels: Tensor, present: Tensor | None = None) -> Tensor:
        """(batch, 2 * frames, MELS) -> the last layers, (LAYERS_READ, batch, frames, WIDTH).

        `present` (batch, frames) is false where an utterance is padded.
        """
        hidden = gelu(self.conv2(in_threes(gelu(self.conv1(in_threes(mels))), stride=2)))
        hidden, outputs = hidden + self.positions[: hidden.shape[1]], []
        for layer in self.layers:
            hidden = layer(hidden, None if present is None else present[:, None, None])
            outputs.append(hidden)
        return layer_norm(torch.stack(outputs[-LAYERS_READ:]), (WIDTH,))

    def linears(self) -> list[_Linear]:
        return [module for module in self.modules() if isinstance(module, _Linear)]

    def add_adapters(self) -> None:
        for linear in self.linears():
            linear.add_adapter()

    def merge_adapters(self) -> None:
        for linear in self.linears():
            linear.merge_adapter()


def in_threes(steps: Tensor, stride: int = 1) -> Tensor:
    """Each step beside its neighbours, so that a matrix product is a convolution, and faster."""
    padded = pad(steps, (0, 0, 1, 1))
    return torch.cat([padded[:, at : at + steps.shape[1] : stride] for at in range(3)], dim=2)


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.self_attn_layer_norm, self.final_layer_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out_proj = _Linear(WIDTH, 3 * WIDTH), _Linear(WIDTH, WIDTH)
        self.fc1, self.fc2 = _Linear(WIDTH, 4 * WIDTH), _Linear(4 * WIDTH, WIDTH)

    def forward(self, hidden: Tensor, mask: Tensor | None) -> Tensor:
        projected = self.qkv(self.self_attn_layer_norm(hidden)).unflatten(2, (3, _HEADS, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        attended = scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
        hidden = hidden + self.out_proj(attended)
        output: Tensor = hidden + self.fc2(gelu(self.fc1(self.final_layer_norm(hidden))))
        return output


class _Linear(nn.Linear):
    is_adapted = False

    def add_adapter(self) -> None:
        """Freeze the matrix, and add a trainable one of low rank to it."""
        self.weight.requires_grad_(False)
        self.down = nn.Parameter(torch.randn(RANK, self.in_features) / self.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(self.out_features, RANK))
        self.is_adapted = True

    @torch.no_grad()
    def merge_adapter(self) -> None:
        self.weight.addmm_(self.up, self.down)
        del self.up, self.down
        self.is_adapted = False

    def forward(self, input: Tensor) -> Tensor:
        output = super().forward(input)
        return output + input @ self.down.T @ self.up.T if self.is_adapted else output


def stock_encoder(folder: Path | None = None) -> Encoder:
    """Whisper's own weights, from `folder` (model.safetensors) or else from the hub."""
    try:
        file = folder / _FILE if folder else hub.fetch(REPOSITORY, _FILE)
    except PhonoscopeError as error:
        raise PhonoscopeError(
            f"{error}; set PHONOSCOPE_ASSESSOR_ENCODER to a folder with a copy"
        ) from error
    with torch.device("meta"):
        encoder = Encoder()
    try:
        with safe_open(file, framework="pt") as stored:

            def read(name: str) -> Tensor:
                if "qkv" in name:
                    return torch.cat([read(name.replace("qkv", f"{part}_proj")) for part in "qkv"])
                if name.endswith("k_proj.bias"):
                    return torch.zeros(WIDTH)
                name = name.replace("positions", "embed_positions.weight")
                if "_proj" in name:
                    name = "{}.{}.self_attn.{}.{}".format(*name.split("."))
                weight: Tensor = stored.get_tensor(f"model.encoder.{name}").float()
                return weight.mT.flatten(1) if weight.ndim == 3 else weight

            encoder.load_state_dict(
                {name: read(name) for name in encoder.state_dict()}, assign=True
            )
        if abs(float(encoder.state_dict()[_SIGNATURE[0]].sum()) - _SIGNATURE[1]) > 0.01:
            raise ValueError("its weights are another model's")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).splitlines()[0]
        raise PhonoscopeError(f"{file.parent} is not a copy of {REPOSITORY}: {cause}") from error
    return encoder
