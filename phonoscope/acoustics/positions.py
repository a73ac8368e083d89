"""wav2vec 2.0's positional convolution by FFT: its kernel is 128 frames long."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad


class Positions(nn.Module):
    """With the same result as the `Wav2Vec2PositionalConvEmbedding` that holds `convolution`."""

    def __init__(self, convolution: nn.Conv1d) -> None:
        super().__init__()
        (self._taps,), self._groups = convolution.kernel_size, convolution.groups
        assert convolution.bias is not None
        self._bias = convolution.bias.detach()  # No parameter, so that it stays in float32.
        # torch's convolution is a correlation, hence the conjugate.
        spectra = torch.fft.rfft(convolution.weight, 2 * self._taps).conj().resolve_conj()
        # (frequencies, groups, inputs, outputs)
        self._spectra = spectra.unflatten(0, (self._groups, -1)).permute(3, 0, 2, 1).contiguous()

    def forward(self, hidden: Tensor) -> Tensor:
        """(1, frames, channels), in blocks that overlap by half."""
        frames, taps = hidden.shape[1], self._taps
        padded = pad(hidden[0].float().T, (taps // 2, taps // 2 + -frames % taps))
        blocks = torch.fft.rfft(padded.unfold(1, 2 * taps, taps))
        grouped = blocks.unflatten(0, (self._groups, -1)).permute(3, 0, 2, 1).contiguous()
        mixed = (grouped @ self._spectra).permute(2, 1, 3, 0).flatten(1, 2)
        result = torch.fft.irfft(mixed)[..., :taps].mT.flatten(0, 1)[None, :frames]
        return gelu(result + self._bias).to(hidden.dtype)
