"""The first two formants of vowels, by Burg's method with Praat's standard settings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phonoscope import audio, ipa
from phonoscope.alignment import Alignment
from phonoscope.phones import PhoneSet

Hertz = NDArray[np.float32]

# Five formants lie below about 5000 Hz in a man's voice, and below 8000 Hz in a small child's.
CEILINGS = (5000, 5500, 6000, 7000, 8000)
_ORDER = 10
_WINDOW_SECONDS = 0.05  # Gaussian, so it acts as one of 25 ms
_EDGE_HZ = 50  # pre-emphasis starts here, and no formant lies this near either end
_FEWEST_VOWELS = 10


def formants_at(samples: audio.Samples, rate: int, times: Sequence[float], ceiling: int) -> Hertz:
    """F1 and F2 at each time: (times, 2), and NaN where there are not two."""
    new_rate = 2 * ceiling
    wave = audio.resample(samples, rate, new_rate).astype(np.float64)
    wave[1:] -= np.exp(-2 * np.pi * _EDGE_HZ / new_rate) * wave[:-1]
    width = audio.to_samples(_WINDOW_SECONDS, new_rate)
    starts = np.array([audio.to_samples(time, new_rate) for time in times], np.int64)
    frames = np.pad(wave, (width // 2, 2 * width))[starts[:, None] + np.arange(width)]
    window = np.exp(-48 * np.linspace(-0.5, 0.5, width) ** 2)

    companions = np.tile(np.eye(_ORDER, k=-1), (len(frames), 1, 1))
    companions[:, 0] = -_burg(frames * window)[:, 1:]
    hertz = np.angle(np.linalg.eigvals(companions)) * ceiling / np.pi
    hertz[(hertz < _EDGE_HZ) | (hertz > ceiling - _EDGE_HZ)] = np.nan
    return np.asarray(np.sort(hertz, axis=1)[:, :2], np.float32)


def _burg(frames: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each frame's prediction polynomial."""
    polynomials = np.eye(1, _ORDER + 1).repeat(len(frames), axis=0)
    forward, backward = frames, frames
    for order in range(1, _ORDER + 1):
        forward, backward = forward[:, 1:], backward[:, :-1]
        power = np.vecdot(forward, forward) + np.vecdot(backward, backward)
        reflection = (-2 * np.vecdot(forward, backward) / np.maximum(power, 1e-30))[:, None]
        forward, backward = forward + reflection * backward, backward + reflection * forward
        polynomials[:, : order + 1] += reflection * polynomials[:, order::-1]
    return polynomials


def under_each_ceiling(
    samples: audio.Samples, rate: int, alignment: Alignment, phone_set: PhoneSet
) -> Hertz:
    """(tokens, ceilings, 2) at the middle of each vowel; NaN for other phones."""
    vowels = [at for at, t in enumerate(alignment) if ipa.is_vowel(phone_set.symbol(t.phone))]
    middles = [(alignment[at].start + alignment[at].end) / 2 for at in vowels]
    measured = np.full((len(alignment), len(CEILINGS), 2), np.nan, np.float32)
    for column, ceiling in enumerate(CEILINGS if vowels else ()):
        measured[vowels, column] = formants_at(samples, rate, middles, ceiling)
    return measured


def best_ceiling(measured: Hertz, phones: Sequence[str]) -> int:
    """For one speaker, the index of the ceiling under which each vowel's tokens agree best."""
    usable = np.isfinite(measured).all(axis=(1, 2))
    logs, names = np.log(measured[usable]), np.array(phones)[usable]
    spread = np.zeros(len(CEILINGS))
    for name in np.unique(names):
        own = logs[names == name]
        spread += np.abs(own - np.median(own, axis=0)).sum(axis=(0, 2))
    return int(spread.argmin()) if usable.sum() >= _FEWEST_VOWELS else CEILINGS.index(5500)


def normalised(hertz: Hertz, speaker: NDArray[np.int32]) -> Hertz:
    """Lobanov's z-scores within each speaker; NaN for a speaker with too few vowels."""
    known = np.isfinite(hertz).all(axis=1)
    counts = np.bincount(speaker, known)
    counts[counts < _FEWEST_VOWELS] = np.nan

    def speaker_means(values: NDArray[np.floating]) -> NDArray[np.float64]:
        sums = [np.bincount(speaker, np.where(known, column, 0)) for column in values.T]
        return np.asarray((np.array(sums) / counts).T[speaker])

    centred = hertz - speaker_means(hertz)
    return np.asarray(centred / np.sqrt(speaker_means(centred**2) + 1e-9), np.float32)
