"""Stretches of speech as other speakers, rooms and microphones might give them."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor
from torch.fft import irfft, rfft
from torch.nn.functional import interpolate

from phonoscope.acoustics.frames import SAMPLE_RATE

_SAMPLES = 2**15
_SPEEDS = (0.85, 0.9, 0.95, 1.0, 1.0, 1.0, 1.05, 1.1, 1.2)
# Of the stretches, those that are left as they are, and those that get each change.
_CLEAN, _NOISY, _ECHOING, _NARROW = 0.25, 0.6, 0.2, 0.08


def varied(speech: Tensor, size: int = 16) -> Iterator[Tensor]:
    """Endless batches (size, samples) from one long 16 kHz recording, each row of variance 1."""
    uniform = partial(torch.rand, size, 1)
    white = partial(torch.randn, size, _SAMPLES)
    seconds = torch.arange(_SAMPLES) / SAMPLE_RATE
    hertz = torch.fft.rfftfreq(_SAMPLES, 1 / SAMPLE_RATE)

    def colour(decibels: float) -> Tensor:
        knots = torch.randn(size, 1, 8) * uniform()[:, None] * decibels
        return torch.pow(10, interpolate(knots, len(hertz), mode="linear")[:, 0] / 20)

    def unit(waves: Tensor) -> Tensor:
        return (waves - waves.mean(dim=1, keepdim=True)) / (waves.std(dim=1, keepdim=True) + 1e-7)

    while True:
        for speed in _SPEEDS:
            stretches = speech.unfold(0, round(_SAMPLES * speed / 512) * 512, 1)
            chosen = stretches[torch.randint(len(stretches), (size,))]
            # Back from the spectrum at another length, which resamples it.
            clean = irfft(rfft(chosen), _SAMPLES)
            room = white() * torch.exp(-seconds / (0.01 + 0.07 * uniform())) * 0.05 * uniform()
            spectrum = rfft(clean) * colour(8) * (1 + rfft(room) * (uniform() < _ECHOING))
            noise = unit(irfft(rfft(white()) * colour(10) * (hertz + 50) ** -uniform()))
            level = 10 ** (-0.5 - 2.5 * uniform()) * (uniform() < _NOISY)
            heard = unit(irfft(spectrum)) + noise * level
            top = torch.where(uniform() < _NARROW, 3400 + 4000 * uniform(), SAMPLE_RATE)
            heard = irfft(rfft(heard) * (hertz < top))
            yield unit(torch.where(uniform() < _CLEAN, clean, heard)) * uniform().sub(0.5).sign()
