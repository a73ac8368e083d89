"""Cutting the clips that listeners hear."""

import numpy as np

from phonoscope import audio
from phonoscope.audio import Samples

# One rate for every clip: a header must not hint at the speaker, nor a browser resample badly.
RATE = 48_000
LEAD_SECONDS = 0.5  # Bluetooth headphones wake late, and would cut the onset.
TARGET_LUFS = -23.0
_TAIL_SECONDS = 0.05
_FADE_SECONDS = 0.005
_PEAK = 0.98
_SHORTEST_MEASURABLE = 0.5


def gain_for(utterance: Samples, rate: int) -> float:
    """The gain that brings a whole utterance to -23 LUFS, or as near as it goes unclipped.

    Levelling each phone by itself would erase a cue.
    """
    import pyloudnorm  # It brings scipy.signal, which takes most of a second.

    peak = float(np.abs(utterance).max(initial=0))
    if peak == 0:
        return 1.0
    # The meter refuses audio under 400 ms, and gates out anything below -70 LUFS.
    measurable = (
        np.resize(utterance, max(len(utterance), audio.to_samples(_SHORTEST_MEASURABLE, rate)))
        / peak
    )
    loudness = pyloudnorm.Meter(rate).integrated_loudness(measurable)
    return float(min(10 ** ((TARGET_LUFS - loudness) / 20), _PEAK) / peak)


def cut(
    utterance: Samples, rate: int, start: float, end: float, gain: float, lead: float = LEAD_SECONDS
) -> bytes:
    return audio.wav_bytes(faded(utterance, rate, start, end, gain, lead), RATE)


def faded(
    utterance: Samples, rate: int, start: float, end: float, gain: float, lead: float
) -> Samples:
    """The stretch from `start` to `end` at RATE, with faded edges, after some silence."""
    first = min(max(0, audio.to_samples(start, rate)), len(utterance) - 1)
    stretch = utterance[first : max(audio.to_samples(end, rate), first + 1)]
    clip = audio.resample(stretch * np.float32(gain), rate, RATE).copy()
    fade = (
        np.sin(
            np.linspace(0, np.pi / 2, min(audio.to_samples(_FADE_SECONDS, RATE), len(clip) // 2))
        )
        ** 2
    )
    clip[: len(fade)] *= fade
    clip[len(clip) - len(fade) :] *= fade[::-1]
    clip /= max(1.0, float(np.abs(clip).max(initial=0)))  # Resampling can overshoot.
    return np.pad(clip, (audio.to_samples(lead, RATE), audio.to_samples(_TAIL_SECONDS, RATE)))


def whole(samples: Samples, rate: int, level: bool) -> bytes:
    return cut(samples, rate, 0, len(samples) / rate, gain_for(samples, rate) if level else 1.0)
