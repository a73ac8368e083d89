"""Whisper's log-mel spectrogram (Radford et al., 2023, section 2.2), at a fixed loudness."""

import torch
from torch.nn.functional import pad

from phonoscope.acoustics.frames import ENCODER_HOP, STEPS_PER_FRAME

WINDOW = 400
BINS, MELS = WINDOW // 2 + 1, 80
_LEVEL = 0.05
_DECADES_KEPT = 8


def levelled(wave: torch.Tensor) -> torch.Tensor:
    """So that the microphone's gain changes nothing."""
    return (wave - wave.mean()) * (_LEVEL / (wave.std() + 1e-9))


def power(waves: torch.Tensor, frames: int) -> torch.Tensor:
    """(batch, samples) -> (batch, 2 * frames, BINS)."""
    spectra = torch.stft(
        pad(waves, (0, frames * ENCODER_HOP - waves.shape[1])),
        WINDOW,
        ENCODER_HOP // STEPS_PER_FRAME,
        window=torch.hann_window(WINDOW, device=waves.device),
        return_complex=True,
    ).mT[:, :-1]
    return spectra.real.square() + spectra.imag.square()


def log_mel(spectra: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    """Power spectra and filters (BINS, MELS) -> (batch, steps, MELS), roughly from -1 to 1."""
    decades = (spectra @ filters).clamp(min=1e-10).log10()
    return decades.maximum(decades.amax((1, 2), keepdim=True) - _DECADES_KEPT) / 4 + 1
