"""wav2vec 2.0's convolutions as matrix products, on a little audio at a time.

On a processor this is faster, since each block stays in the cache and nearly all blocks have one
shape. They would still be over half the encoder's work, so the first four are narrowed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear

from phonoscope.acoustics.frames import ENCODER_HOP, ENCODER_WINDOW

_BLOCK_FRAMES = 32
_FIRST_TAPS, _FIRST_STRIDE, _LATER_STRIDE = 10, 5, 2
_EPSILON = 1e-5


class Convolution(NamedTuple):
    weight: Tensor  # (outputs, taps, inputs), so that it is laid out as its input is
    bias: Tensor

    def windows(self, hidden: Tensor) -> Tensor:
        """(..., steps, inputs) -> (..., half the steps, taps * inputs)."""
        taps, inputs = self.weight.shape[1], hidden.shape[-1]
        return hidden.flatten(-2).unfold(-1, taps * inputs, _LATER_STRIDE * inputs).contiguous()

    def __call__(self, hidden: Tensor) -> Tensor:
        return linear(self.windows(hidden), self.weight.flatten(1), self.bias)

    def to(self, *where: Any) -> Convolution:
        return Convolution(self.weight.to(*where), self.bias.to(*where))


@dataclass(frozen=True)
class FrontEnd:
    kernel: Tensor  # (channels, taps)
    gain: Tensor
    bias: Tensor
    later: Sequence[Convolution]

    @classmethod
    def of(cls, stock: Any) -> FrontEnd:
        """With the same result as this `Wav2Vec2FeatureEncoder`."""
        first, *rest = stock.conv_layers
        weights = [layer.conv.weight.mT.contiguous() for layer in rest]
        later = [Convolution(weight, weight.new_zeros(len(weight))) for weight in weights]
        return cls(first.conv.weight[:, 0], first.layer_norm.weight, first.layer_norm.bias, later)

    def narrowed(self, learnt: Mapping[str, Tensor]) -> FrontEnd:
        """Some channels of the first layer, and refitted layers in place of the next few."""
        kept = learnt["channels"]
        later = [
            Convolution(learnt.get(f"{at}.weight", weight), learnt.get(f"{at}.bias", bias))
            for at, (weight, bias) in enumerate(self.later)
        ]
        return FrontEnd(self.kernel[kept], self.gain[kept], self.bias[kept], later)

    def to(self, dtype: torch.dtype) -> FrontEnd:
        return replace(self, later=[layer.to(self.kernel.device, dtype) for layer in self.later])

    def __call__(self, wave: Tensor) -> Tensor:
        """(..., samples) in float32 -> (..., frames, channels)."""
        blocks = []
        for hidden in self.first_layer(wave):
            for layer in self.later:
                hidden = gelu(layer(hidden))
            blocks.append(hidden)
        return torch.cat(blocks, dim=-2)

    def first_layer(self, wave: Tensor) -> Iterator[Tensor]:
        """Block by block. They overlap by what the later layers need."""
        windows = wave.unfold(-1, _FIRST_TAPS, _FIRST_STRIDE)
        windows, steps = windows - windows.mean(dim=-2, keepdim=True), windows.shape[-2]
        # It is normalised over all of time. It is linear, so each channel's variance follows from
        # the covariance of its ten inputs, and the scaling folds into its weights.
        variance = (self.kernel @ (windows.mT @ windows / steps) * self.kernel).sum(dim=-1)
        kernel = (self.kernel * (self.gain * (variance + _EPSILON).rsqrt())[..., None]).mT

        hop = ENCODER_HOP // _FIRST_STRIDE
        field = (ENCODER_WINDOW - _FIRST_TAPS) // _FIRST_STRIDE + 1
        for start in range(0, steps - field + 1, _BLOCK_FRAMES * hop):
            block = windows[..., start : start + (_BLOCK_FRAMES - 1) * hop + field, :]
            # Not the wave itself in 16 bits: rounding would drown its quiet high frequencies.
            yield gelu((block @ kernel).add_(self.bias).to(self.later[0].weight.dtype))
