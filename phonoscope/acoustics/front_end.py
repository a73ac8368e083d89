"""wav2vec 2.0's convolutions as matrix products, on a little audio at a time.

The result is that of `Wav2Vec2FeatureEncoder`. On a processor this is faster, since each block
stays in the cache and nearly all blocks have one shape.
"""

from typing import Any

import torch
from torch.nn.functional import gelu, linear

from phonoscope.acoustics.frames import ENCODER_HOP, ENCODER_WINDOW

_BLOCK_FRAMES = 32


class FrontEnd:
    def __init__(self, stock: Any, dtype: torch.dtype) -> None:
        first, *later = stock.conv_layers
        self._first, self._norm, self._dtype = first.conv, first.layer_norm, dtype
        # A kernel laid out as its input is: tap after tap, each with all its channels.
        self._later = [
            (
                layer.conv.weight.transpose(1, 2).flatten(1).to(dtype),
                layer.conv.stride[0] * layer.conv.in_channels,
            )
            for layer in later
        ]

    def __call__(self, wave: torch.Tensor) -> torch.Tensor:
        """(samples,) in float32 -> (frames, channels)."""
        (width,), (stride,) = self._first.kernel_size, self._first.stride
        windows = wave.unfold(0, width, stride)
        windows = windows - windows.mean(dim=0)
        # The first layer is normalised over all of time. It is linear, so each channel's variance
        # follows from the covariance of its ten inputs, and the scaling folds into its weights.
        kernel = self._first.weight[:, 0]
        variance = (kernel @ (windows.T @ windows / len(windows)) * kernel).sum(dim=1)
        kernel = kernel * (self._norm.weight * (variance + self._norm.eps).rsqrt())[:, None]
        kernel, bias, windows = (
            part.to(self._dtype) for part in (kernel, self._norm.bias, windows)
        )

        hop, field = ENCODER_HOP // stride, (ENCODER_WINDOW - width) // stride + 1
        blocks = []
        for start in range(0, len(windows) - field + 1, _BLOCK_FRAMES * hop):
            hidden = gelu(
                linear(windows[start : start + (_BLOCK_FRAMES - 1) * hop + field], kernel, bias)
            )
            for weight, step in self._later:
                hidden = gelu(
                    linear(hidden.flatten().unfold(0, weight.shape[1], step).contiguous(), weight)
                )
            blocks.append(hidden)
        return torch.cat(blocks)
