"""Decoding what libsndfile cannot, such as M4A and WebM, with FFmpeg's libraries."""

import tempfile
import threading
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from phonoscope.errors import PhonoscopeError

Decoded = tuple[NDArray[np.int16], int]  # (samples, channels), and the sample rate

# A playlist or a concat script would have FFmpeg open whatever files and URLs it names.
_SELF_CONTAINED = {
    "format_whitelist": "mov,matroska,aac,asf,amr,nistsphere,wav,ogg,flac,mp3",
    "protocol_whitelist": "none",
}
# A few megabytes of compressed silence can decode to a full disk.
MAX_DECODED_BYTES = 4 * 2**30
_DAMAGED = "the audio is damaged, and cannot be decoded to its end"
_one_at_a_time = [threading.Lock() for _ in range(16)]


def decoded(path: Path) -> Decoded:
    """The whole recording: a browser's WebM states no length, and cannot be sought exactly."""
    status = path.stat()
    with _one_at_a_time[hash(path) % len(_one_at_a_time)]:
        return _decoded(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=8)
def _decoded(path: Path, size: int, modified: int) -> Decoded:
    with path.open("rb") as source, tempfile.TemporaryFile() as scratch:
        rate, channels = _decode(source, scratch)
        scratch.flush()
        return np.memmap(scratch, np.int16, "r").reshape(-1, channels), rate


def mp3_seconds(path: Path) -> float:
    """The length of the frames that the file holds, whatever its header says."""
    status = path.stat()
    return _mp3_seconds(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1024)
def _mp3_seconds(path: Path, size: int, modified: int) -> float:
    with path.open("rb") as source, _opened(source, "mp3") as container:
        try:
            stream = container.streams.audio[0]
            ticks = sum(packet.duration or 0 for packet in container.demux(stream))
        except (av.FFmpegError, IndexError) as error:
            raise PhonoscopeError(_DAMAGED) from error
        return float(ticks * (stream.time_base or 0))


def _opened(source: IO[bytes], kind: str | None = None) -> InputContainer:
    try:
        return av.open(source, "r", options=_SELF_CONTAINED, format=kind)
    except (av.FFmpegError, OSError) as error:
        raise PhonoscopeError(
            "the file is damaged, or is not WAV, FLAC, MP3, Ogg, Opus, AIFF, SPHERE, M4A or WebM"
            " audio"
        ) from error


def _decode(source: IO[bytes], scratch: IO[bytes]) -> tuple[int, int]:
    resampler, shape, size = av.AudioResampler("s16"), (0, 0), 0.0
    with _opened(source) as container:
        stated_seconds = (container.duration or 0) / av.time_base
        try:
            for frame in container.decode(audio=0) if container.streams.audio else ():
                shape = frame.sample_rate, frame.layout.nb_channels
                for converted in resampler.resample(frame):
                    scratch.write(converted.to_ndarray().tobytes())
                size = max(scratch.tell(), 2 * stated_seconds * prod(shape))
                if size > MAX_DECODED_BYTES:
                    break
        except (av.FFmpegError, ValueError) as error:
            raise PhonoscopeError(_DAMAGED) from error
    if size > MAX_DECODED_BYTES:
        raise PhonoscopeError(f"the audio decodes to over {MAX_DECODED_BYTES >> 30} GiB; split it")
    if not scratch.tell():
        raise PhonoscopeError("the file holds no sound")
    return shape
