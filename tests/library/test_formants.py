import numpy as np
import parselmouth
import pytest
from scipy.signal import lfilter

from app.corpora.importing import make_aligner
from phonoscope import ipa
from phonoscope.acoustics import formants
from phonoscope.corpus.scan import scan
from phonoscope.phones import ARPABET, built_in


def vowel(*resonances):
    """A pulse train through resonators, at 16 kHz."""
    wave = lfilter([1], [1, -0.97], (np.arange(4000) % 160 == 0) - 1 / 160)
    for hertz in resonances:
        pole = np.exp((-np.pi * 70 + 2j * np.pi * hertz) / 16_000)
        wave = lfilter([1], [1, -2 * pole.real, abs(pole) ** 2], wave)
    return (wave / np.abs(wave).max()).astype(np.float32)


@pytest.mark.parametrize("made", [(300, 2300), (700, 1200)])
def test_the_formants_of_a_made_vowel_are_found(made):
    (found,) = formants.formants_at(vowel(*made, 2900, 3600, 4500), 16_000, [0.12], 5000)
    assert found == pytest.approx(made, rel=0.05)


def test_formants_agree_with_praats(speech):
    differences = []
    for each in make_aligner(None, None).align_corpus(scan(speech / "natives")):
        ours = formants.under_each_ceiling(each.samples, 16_000, each.alignment, ARPABET)[:, 1]
        praat = parselmouth.Sound(each.samples, 16_000).to_formant_burg(0.001, 5, 5500)
        for token, pair in zip(each.alignment, ours, strict=True):
            assert np.isfinite(pair).all() == (token.phone[0] in "aeiou")
            theirs = [praat.get_value_at_time(n, (token.start + token.end) / 2) for n in (1, 2)]
            differences.append(np.abs(pair / theirs - 1))
    assert np.nanquantile(differences, 0.9) < 0.02


def test_each_speaker_gets_the_ceiling_under_which_their_vowels_agree():
    measured = np.random.default_rng(0).uniform(300, 900, (20, len(formants.CEILINGS), 2))
    measured[:, 3] = [[400], [800]] * 10
    assert formants.best_ceiling(measured, ["iy", "aa"] * 10) == 3


def test_normalising_removes_a_speakers_size():
    small = np.random.default_rng(0).uniform(300, 2500, (12, 2))
    hertz = np.vstack([small, small * 1.4, [[np.nan] * 2], small[:3]]).astype(np.float32)
    z = formants.normalised(hertz, np.array([0] * 12 + [1] * 13 + [2] * 3))
    assert z[:12] == pytest.approx(z[12:24], abs=1e-5)
    assert z[:12].std(axis=0) == pytest.approx(1)
    assert np.isnan(z[24:]).all()


@pytest.mark.parametrize("name", ["arpabet", "timit61"])
def test_every_built_in_phone_has_a_place_on_the_ipas_charts(name):
    phone_set = built_in(name)
    unplaced = {p for p in phone_set.phones if not ipa.spot_of(phone_set.symbol(p))}
    assert unplaced <= set(phone_set.silences)
    assert ipa.spot_of("v") == ipa.spot_of("f")._replace(right=True)
    assert ipa.spot_of("ɪ").down < ipa.spot_of("aɪ").down < ipa.spot_of("aː").down
