import io

import numpy as np
import pyloudnorm
import pytest
import soundfile

from phonoscope.listening import clips, huggins, pools, rotation


def noise(seconds, rate=16_000):
    return np.random.default_rng(0).normal(0, 0.01, int(seconds * rate)).astype(np.float32)


def decoded(wav):
    return soundfile.read(io.BytesIO(wav))


@pytest.mark.parametrize("rate", [8000, 22_050, 96_000])
def test_a_clip_has_one_rate_a_silent_lead_and_faded_edges(rate):
    samples, clip_rate = decoded(clips.cut(np.full(rate, 0.5, np.float32), rate, 0.2, 0.3, 1))
    assert (clip_rate, len(samples)) == (48_000, 31_200)
    assert not samples[:24_001].any()
    assert samples[24_120] == pytest.approx(0.25, abs=0.02)
    assert samples[26_000] == pytest.approx(0.5, abs=0.01)


def test_the_gain_levels_the_utterance_and_never_clips():
    utterance = noise(2)
    levelled = utterance * clips.gain_for(utterance, 16_000)
    assert pyloudnorm.Meter(16_000).integrated_loudness(levelled) == pytest.approx(-23, abs=0.1)
    utterance[100] = 0.9
    assert clips.gain_for(utterance, 16_000) * 0.9 < 1


def test_an_utterance_too_short_for_the_meter_still_gets_its_gain():
    assert clips.gain_for(noise(0.1), 16_000) == pytest.approx(
        clips.gain_for(noise(2), 16_000), rel=0.1
    )


@pytest.mark.parametrize("trial", range(3))
def test_only_the_target_noise_differs_between_the_ears_and_only_near_600_hz(trial):
    samples, rate = decoded(huggins.stimulus(7, trial))
    bursts = samples.reshape(3, -1, 2)[:, rate // 2 :]
    differences = np.abs(np.fft.rfft(bursts[..., 0] - bursts[..., 1])) ** 2
    assert np.flatnonzero(differences.any(axis=1)).tolist() == [huggins.target(7, trial)]
    assert differences[:, 560:640].sum() > 0.97 * differences.sum()


def test_the_headphone_check_allows_a_second_attempt():
    right = [huggins.target(7, trial) for trial in range(12)]
    wrong = [(interval + 1) % 3 for interval in right]
    assert huggins.outcome(7, right[:5]) is None
    assert huggins.outcome(7, right[:6]) is True
    assert huggins.outcome(7, wrong[:1] + right[1:6]) is None
    assert huggins.outcome(7, wrong[:6] + right[6:]) is True
    assert huggins.outcome(7, wrong[:6] + right[6:11] + wrong[11:]) is False


def test_a_pool_is_spread_over_speakers():
    speakers = [0] * 90 + list(range(1, 11))
    chosen = pools.spread_sample(speakers, list(range(100)), 11, np.random.default_rng(0))
    assert len({speakers[at] for at in chosen}) == 11


def test_a_batch_takes_the_least_heard_clips_and_repeats_only_earlier_ones():
    batch = rotation.deal_batch(
        [[1, 2, 3], [4, 5, 6]], {1: 1, 6: 2}, 2, 2, np.random.default_rng(0)
    )
    assert sorted(clip for clip, repeat in batch if not repeat) == [2, 3, 4, 5]
    repeats = [(at, clip) for at, (clip, repeat) in enumerate(batch) if repeat]
    assert [(clip, False) in batch[:at] for at, clip in repeats] == [True, True]
