"""Matrix products in 8-bit integers: twice float32's speed on processors without bfloat16."""

import torch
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
        scale = frames.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-9) / _LARGEST_INPUT
        whole = (frames / scale).add_(_ZERO + 0.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _ZERO, self._packed, self._scales, self._zeros, None,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self._bias, product, scale, out=product)


def to_integers(module: nn.Module) -> None:
    for name, part in list(module.named_modules()):
        if isinstance(part, nn.Linear):
            module.set_submodule(name, IntegerLinear(part))
