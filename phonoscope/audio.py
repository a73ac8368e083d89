"""Reading recordings, and the one place where seconds become samples."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from phonoscope.errors import PhonoscopeError

Samples = NDArray[np.float32]

_MOST_SAMPLES = 2**29


def to_samples(seconds: float, rate: int) -> int:
    return round(seconds * rate)


class _Recording(NamedTuple):
    rate: int
    length: int  # in samples
    channels: int
    between: Callable[[int, int], Samples]  # (samples, channels)


@contextmanager
def _open(path: Path) -> Iterator[_Recording]:
    try:
        file = soundfile.SoundFile(path)
    except (soundfile.LibsndfileError, TypeError):
        file = None
    if file is None:
        from phonoscope.containers import decoded

        whole, rate = decoded(path)
        yield _Recording(
            rate,
            len(whole),
            whole.shape[1],
            lambda a, b: np.asarray(whole[a:b], np.float32) / np.float32(2**15),
        )
        return

    def between(first: int, last: int) -> Samples:
        # An MP3 frame draws on those before it, so what follows a seek is wrong for a while.
        lead = file.samplerate if file.format == "MP3" else 0
        try:
            at = file.seek(max(first - lead, 0)) if file.seekable() else 0
            return np.asarray(file.read(last - at, dtype="float32", always_2d=True))[first - at :]
        except soundfile.LibsndfileError as error:
            raise PhonoscopeError(f"the audio is damaged: {error.error_string}") from error

    with file:
        yield _Recording(file.samplerate, file.frames, file.channels, between)


def measure(path: Path) -> tuple[float, int]:
    """A recording's length in seconds and its sample rate."""
    with _open(path) as recording:
        return recording.length / recording.rate, recording.rate


def read_channels(path: Path, start: float = 0.0, end: float | None = None) -> tuple[Samples, int]:
    """A stretch as it was recorded, shaped (samples, channels), and its rate."""
    with _open(path) as recording:
        last = recording.length if end is None else to_samples(end, recording.rate)
        last = min(last, recording.length)
        first = min(to_samples(start, recording.rate), last)
        if (last - first) * recording.channels > _MOST_SAMPLES:
            raise PhonoscopeError("the audio is too long to be read at once; split it")
        return recording.between(first, last), recording.rate


def read(
    path: Path, rate: int, start: float = 0.0, end: float | None = None, channel: int | None = None
) -> Samples:
    """Read a stretch of a recording at `rate`: one channel, or else the mean of them all."""
    block, own_rate = read_channels(path, start, end)
    return resample(block.mean(axis=1) if channel is None else block[:, channel], own_rate, rate)


def resample(samples: Samples, rate: float, new_rate: float) -> Samples:
    return samples if rate == new_rate else np.asarray(soxr.resample(samples, rate, new_rate))


def wav_bytes(samples: Samples, rate: int) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="WAV", subtype="PCM_16")
    return buffer.getvalue()
