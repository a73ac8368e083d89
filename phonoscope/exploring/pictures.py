"""Pictures of sound, in which darker means more."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from phonoscope.audio import Samples

RATE = 16_000
_FFT = 256
_WINDOW = 160  # Gaussian, so it acts as Praat's broad band of 5 ms
_RANGE_DB = 55


def spectrogram(samples: Samples, columns: int) -> NDArray[np.float64]:
    """(frequencies from 8 kHz down to 0, columns), from 0 to 1, of audio at RATE."""
    emphasised = np.pad(np.diff(samples, prepend=samples[:1]), (_WINDOW // 2, _WINDOW))
    starts = ((np.arange(columns) + 0.5) * len(samples) / columns).astype(np.int64)
    window = np.exp(-48 * np.linspace(-0.5, 0.5, _WINDOW) ** 2)
    spectra = np.fft.rfft(emphasised[starts[:, None] + np.arange(_WINDOW)] * window, _FFT)
    decibels = 20 * np.log10(np.abs(spectra) + 1e-9)
    return np.asarray((1 + (decibels - max(decibels.max(), -80)) / _RANGE_DB).clip(0, 1).T[::-1])


def envelope(samples: Samples, columns: int) -> tuple[Samples, Samples]:
    """The least and greatest sample in each column, scaled to reach 1."""
    scaled = np.append(samples, 0) / max(float(np.abs(samples).max(initial=0)), 1e-6)
    starts = np.arange(columns) * len(samples) // columns
    return np.minimum.reduceat(scaled, starts), np.maximum.reduceat(scaled, starts)


def png(darkness: NDArray[np.floating]) -> bytes:
    buffer = io.BytesIO()
    grey = (255 * (1 - darkness.clip(0, 1))).astype(np.uint8)
    Image.fromarray(grey).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
