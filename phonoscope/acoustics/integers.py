"""Matrix products in 8-bit integers: twice float32's speed on processors without bfloat16."""

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

# AVX2 adds pairs of products in 16 bits, which overflow if the weights too have 8.
_LARGEST_WEIGHT, _LARGEST_INPUT, _ZERO = 63, 127, 128


class IntegerLinear(nn.Module):
    """Each frame has its own scale, as has each output."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._bias = linear.bias.detach()
        self._scales = linear.weight.abs().amax(dim=1) / _LARGEST_WEIGHT
        whole = (linear.weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self._zeros = torch.zeros(len(whole), dtype=torch.long)

    def forward(self, frames: Tensor) -> Tensor:
        whole, scale = map(torch.from_numpy, _rounded(frames.flatten(0, -2).contiguous().numpy()))
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _ZERO, self._packed, self._scales, self._zeros, None,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        shared, own = torch.addcmul(self._bias, product[0], scale[0]), product[1:]
        return torch.addcmul(shared, own, scale[1:], out=own).view(*frames.shape[:-1], -1)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _rounded(frames: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The frames' mean, and then each frame less that mean, with each row's scale.

    A few columns are large in every frame, and would leave the others hardly any bits.
    """
    count, width = frames.shape
    whole, scales = np.empty((count + 1, width), np.uint8), np.empty((count + 1, 1), np.float32)
    mean, row = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for frame in frames:
        for column in range(width):
            row[column] += frame[column] / np.float32(count)
    for at in range(count + 1):
        if at:
            for column in range(width):
                row[column] = frames[at - 1, column] - mean[column]
        # Without its sign a float orders as its bits do, and an integer maximum is vectorised.
        largest, bits = np.int32(0), row.view(np.int32)
        for column in range(width):
            largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
        scale = np.float32((np.int32(largest).view(np.float32) + 1e-9) / _LARGEST_INPUT)
        for column in range(width):
            whole[at, column] = np.int32(row[column] / scale + np.float32(_ZERO + 0.5))
        scales[at] = scale
        if not at:
            mean = (whole[0].astype(np.float32) - np.float32(_ZERO)) * scale
    return whole, scales


def to_integers(module: nn.Module) -> None:
    for name, part in list(module.named_modules()):
        if isinstance(part, nn.Linear):
            module.set_submodule(name, IntegerLinear(part))
