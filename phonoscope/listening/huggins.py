"""The headphone check: a tone that is heard in noise only when each ear gets its own channel."""

import numpy as np

from phonoscope import audio
from phonoscope.listening.clips import LEAD_SECONDS, RATE, whole

TRIALS, ATTEMPTS, INTERVALS = 6, 2, 3
NOISE_SECONDS, GAP_SECONDS = 1.0, 0.5
_PITCH, _BAND = 600, 0.06
_LEVEL = 0.05  # RMS; about as loud as speech at -23 LUFS


def target(seed: int, trial: int) -> int:
    """Which interval hides the tone."""
    return int(np.random.default_rng([seed, trial, 0]).integers(INTERVALS))


def stimulus(seed: int, trial: int) -> bytes:
    """Three bursts of noise. In one, a narrow band has the opposite phase in the right ear."""
    random = np.random.default_rng([seed, trial, 1])
    length = audio.to_samples(NOISE_SECONDS, RATE)
    in_band = np.abs(np.fft.rfftfreq(length, 1 / RATE) - _PITCH) <= _BAND * _PITCH
    parts = []
    for interval in range(INTERVALS):
        left = random.normal(0, _LEVEL, length)
        flipped = in_band & (interval == target(seed, trial))
        right = np.fft.irfft(np.fft.rfft(left) * np.where(flipped, -1, 1), length)
        silence = np.zeros((audio.to_samples(GAP_SECONDS if interval else LEAD_SECONDS, RATE), 2))
        parts += [silence, np.column_stack([left, right]) * _ramps(length)[:, None]]
    return audio.wav_bytes(np.concatenate(parts).astype(np.float32), RATE)


def volume_sample() -> bytes:
    """Speech-shaped noise at the clips' level, to set the volume by."""
    length = 2 * RATE
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=length))
    noise = np.fft.irfft(spectrum / np.hypot(1, np.fft.rfftfreq(length, 1 / RATE) / 500), length)
    return whole(
        (noise / np.abs(noise).max() * _ramps(length)).astype(np.float32), RATE, level=True
    )


def outcome(seed: int, answers: list[int]) -> bool | None:
    """Passed, failed, or None while it goes on. An attempt passes with all six right."""
    for first in range(0, len(answers) - TRIALS + 1, TRIALS):
        if all(answers[trial] == target(seed, trial) for trial in range(first, first + TRIALS)):
            return True
    return False if len(answers) >= TRIALS * ATTEMPTS else None


def _ramps(length: int) -> np.ndarray:
    steps = np.arange(length)
    return np.asarray(np.minimum(np.minimum(steps, steps[::-1]) / audio.to_samples(0.02, RATE), 1))
