"""Reading an utterance's audio, and what is wrong with the recording."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonoscope import audio
from phonoscope.corpus.listing import MAX_UTTERANCE_SECONDS, OVERRUN_SECONDS, Utterance
from phonoscope.errors import PhonoscopeError

SILENT = "the audio is silent or empty"
_SILENT_LEVEL = 1e-5
_FAINT_PEAK = 10 ** (-45 / 20)
_CLIPPED_SHARE = 0.001
# Some programs count a header, or an encoder's padding, as sound.
_WHOLE = 0.98
_MOST_LOST_SECONDS = 0.5
# A speaker's own microphone hears them with at least this many times the others' power.
_OWN_CHANNEL_POWER = 4
_PERIODIC_SHARE, _VOICE_POWER = 0.7, 10


class Sound(NamedTuple):
    samples: audio.Samples
    end: float  # where the utterance ends in its recording
    channel: int | None  # None: the mean of all
    is_silent: bool
    flaws: list[str]


def read_utterance(utterance: Utterance, rate: int) -> Sound:
    length, _ = audio.measure(utterance.recording)
    end = length if utterance.end is None else utterance.end
    if end > length + OVERRUN_SECONDS or utterance.start > length:
        raise PhonoscopeError(
            f"it ends at {max(end, utterance.start):.2f} s, the audio at {length:.2f} s"
        )
    if end - utterance.start > MAX_UTTERANCE_SECONDS:
        raise PhonoscopeError(
            f"it lasts {end - utterance.start:.0f} s, and the limit is {MAX_UTTERANCE_SECONDS}"
            " s; mark its utterances in a TextGrid, a manifest or Kaldi's segments"
        )
    if utterance.end is None and (share := audio.share_present(utterance.recording)) < _WHOLE:
        raise PhonoscopeError(
            f"the audio is damaged: the file was cut short, and holds {share:.0%} of its sound"
        )
    end = min(end, length)
    block, own_rate = audio.read_channels(utterance.recording, utterance.start, end)
    if not len(block):
        raise PhonoscopeError(SILENT)
    if (lost := end - utterance.start - len(block) / own_rate) > _MOST_LOST_SECONDS:
        raise PhonoscopeError(f"the audio is damaged: {lost:.1f} s of it cannot be decoded")
    if not np.abs(block).max() < 2**32:
        raise PhonoscopeError("the audio is damaged: it holds samples that are not numbers")
    channel = _own_channel(block) if utterance.timing and utterance.timing.among_others else None
    heard = block if channel is None else block[:, [channel]]
    samples = audio.resample(heard.mean(axis=1), own_rate, rate)
    is_silent = not len(samples) or bool(samples.std() < _SILENT_LEVEL)
    flaws = [] if is_silent else _flaws(heard)
    end = min(end, utterance.start + (len(samples) + 1) / rate)
    return Sound(samples, end, channel, is_silent, flaws)


def has_voice(samples: audio.Samples, rate: int) -> bool:
    """Whether some 40 ms have a pitch of 70 to 500 Hz, and rise above the room's hum and hiss."""
    from scipy.signal import butter, sosfilt

    width, lags = rate // 25, np.arange(rate // 500, rate // 70)
    band = sosfilt(butter(2, (150, 2000), "bandpass", fs=rate, output="sos"), samples)
    frames = sliding_window_view(np.pad(band, (0, width)), width)[:: width // 4]
    alike = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * width)) ** 2)
    power = alike[:, 0]
    has_pitch = (alike[:, lags] * width / (width - lags)).max(axis=1) > _PERIODIC_SHARE * power
    return bool((has_pitch & (power > _VOICE_POWER * np.quantile(power, 0.1))).any())


def _own_channel(block: audio.Samples) -> int | None:
    power = block.var(axis=0, dtype=np.float64)
    stands_out = len(power) > 1 and power.max() > _OWN_CHANNEL_POWER * np.sort(power)[-2]
    return int(power.argmax()) if stands_out else None


def _flaws(block: audio.Samples) -> list[str]:
    level = np.abs(block)
    if (peak := float(level.max())) < _FAINT_PEAK:
        return [f"the audio is nearly silent: it peaks at {20 * np.log10(peak):.0f} dB"]
    # At full scale or, if it was turned down afterwards, flat at its peak.
    is_clipped = (level >= 0.99) & (peak < 2)
    is_clipped[2:] |= (
        (level[2:] >= 0.999 * peak) & (block[2:] == block[1:-1]) & (block[2:] == block[:-2])
    )
    share = is_clipped.mean(axis=0).max()
    return [f"the audio is clipped in {share:.1%} of its samples"] * bool(share >= _CLIPPED_SHARE)
