"""Reading recordings, and the one place where seconds become samples."""

import io
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from phonoscope.errors import PhonoscopeError

Samples = NDArray[np.float32]


def to_samples(seconds: float, rate: int) -> int:
    return round(seconds * rate)


def _open(path: Path) -> soundfile.SoundFile:
    try:
        return soundfile.SoundFile(path)
    except (soundfile.LibsndfileError, TypeError) as error:
        raise PhonoscopeError(
            "the file is damaged, or is not WAV, FLAC, MP3, Ogg, Opus, AIFF or SPHERE audio"
        ) from error


def measure(path: Path) -> tuple[float, int]:
    """A recording's length in seconds and its sample rate, from its header."""
    with _open(path) as file:
        return file.frames / file.samplerate, file.samplerate


def read(
    path: Path, rate: int, start: float = 0.0, end: float | None = None, channel: int | None = None
) -> Samples:
    """Read a stretch of a recording at `rate`: one channel, or else the mean of them all."""
    with _open(path) as file:
        first = to_samples(start, file.samplerate)
        count = -1 if end is None else to_samples(end, file.samplerate) - first
        try:
            file.seek(first)
            block = file.read(count, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise PhonoscopeError(f"the audio is damaged: {error.error_string}") from error
        mono = block.mean(axis=1) if channel is None else block[:, channel]
        return resample(mono, file.samplerate, rate)


def resample(samples: Samples, rate: float, new_rate: float) -> Samples:
    return samples if rate == new_rate else np.asarray(soxr.resample(samples, rate, new_rate))


def wav_bytes(samples: Samples, rate: int) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="WAV", subtype="PCM_16")
    return buffer.getvalue()
