"""Reading recordings, and the one place where seconds become samples."""

import io
import re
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
_SHORT_CHUNK = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")
# A program that writes to a pipe cannot know the size, and states a huge one.
_SIZE_UNKNOWN = 0x7F000000
# What an MP3 encoder may add at the two ends, in samples.
_MP3_PADDING = 3 * 1152


def to_samples(seconds: float, rate: int) -> int:
    return round(seconds * rate)


class _Recording(NamedTuple):
    rate: int
    length: int  # in samples
    channels: int
    between: Callable[[int, int], Samples]  # (samples, channels)
    share_present: float = 1.0  # of what its header promises


@contextmanager
def _open(path: Path) -> Iterator[_Recording]:
    try:
        file = soundfile.SoundFile(path)
    except soundfile.LibsndfileError, TypeError:
        yield _decoded(path)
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
        recording = _Recording(file.samplerate, file.frames, file.channels, between)
        if file.format == "MP3":
            recording = _checked_mp3(path, recording, "variable" in file.extra_info)
        elif (sizes := _SHORT_CHUNK.search(file.extra_info)) and 0 < int(sizes[1]) < _SIZE_UNKNOWN:
            recording = recording._replace(share_present=int(sizes[2]) / int(sizes[1]))
        yield recording


def _decoded(path: Path) -> _Recording:
    from phonoscope.containers import decoded

    whole, rate = decoded(path)
    return _Recording(
        rate,
        len(whole),
        whole.shape[1],
        lambda a, b: np.asarray(whole[a:b], np.float32) / np.float32(2**15),
    )


def _checked_mp3(path: Path, stated: _Recording, has_header: bool) -> _Recording:
    """With no header, libsndfile guesses the length from the first frame, and reads no further."""
    from phonoscope.containers import mp3_seconds

    length = to_samples(mp3_seconds(path), stated.rate)
    if length > stated.length + _MP3_PADDING:
        return _decoded(path)
    if length < stated.length - _MP3_PADDING:
        return stated._replace(
            length=length, share_present=length / stated.length if has_header else 1.0
        )
    return stated


def share_present(path: Path) -> float:
    """Under 1 for a file that was cut short, as by a copy that did not finish."""
    with _open(path) as recording:
        return recording.share_present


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
