import json
import shutil
from itertools import combinations

import numpy as np
import pytest
import torch
from safetensors.torch import load, load_file, save

from app.corpora.importing import make_aligner
from app.models.loading import default_model
from app.settings import settings
from phonoscope import audio, shipped
from phonoscope.acoustics import encoder, viterbi
from phonoscope.acoustics.front_end import Convolution, FrontEnd
from phonoscope.acoustics.positions import Positions
from phonoscope.acoustics.probe import wrong_phone_test
from phonoscope.alignment import Token, word_spans
from phonoscope.corpus.scan import scan
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET
from phonoscope.progress import unreported
from phonoscope.training.conditions import varied
from phonoscope.training.narrowing import narrow
from tests.helpers import tone, write_files


def plainly(*phones):
    """Posteriors in which each phone takes 60 ms."""
    states = [
        ARPABET.column(phone) * 3 + (0 if phone == "sil" else step // 2)
        for phone in phones
        for step in range(6)
    ]
    return np.eye(viterbi.STATES, dtype=np.float32)[states]


def test_the_best_path_picks_the_pronunciation_and_skips_pauses():
    words = [("a", [("ey",), ("ah",)]), ("to", [("t", "uw")])]
    assert viterbi.align(plainly("sil", "ah", "sil", "t", "uw"), words) == [
        Token(0, "a", 0, "ah", 0.06, 0.12),
        Token(1, "to", 0, "t", 0.18, 0.24),
        Token(1, "to", 1, "uw", 0.24, 0.3),
    ]


def test_a_transcript_too_long_for_its_audio_is_refused():
    with pytest.raises(PhonoscopeError, match="need at least"):
        viterbi.align(plainly("ah"), [("stop", [("s", "t", "aa", "p")])])


def test_each_unusable_file_is_reported_and_the_rest_go_on(speech, tmp_path):
    shutil.copytree(speech / "natives" / "synthetic-01", tmp_path, dirs_exist_ok=True)
    good = (tmp_path / "synthetic-01-01.flac").read_bytes()
    bad = {"damaged.wav": b"RIFF", "silent.wav": tone(0), "other.flac": good}
    texts = {
        f"{name.split('.')[0]}.txt": "she sells sea shells she sells sea shells" for name in bad
    }
    listing = scan(write_files(tmp_path, bad | texts))
    assert len(list(make_aligner(None, None).align_corpus(listing))) == 5
    causes = {problem.file: problem.reason for problem in listing.problems}
    assert "damaged" in causes["damaged.wav"]
    assert "silent" in causes["silent.wav"]
    assert "does not sound like" in causes["other.flac"]


def test_word_boundaries_lie_near_those_that_people_placed(shared_data):
    listing = scan(shared_data / "timit-sample" / "dr1-fvmh0")
    aligner, model, errors = make_aligner(None, None), default_model(), []
    for utterance in listing.utterances:
        states = model.hear(audio.read(utterance.recording, 16_000)).states()
        found = word_spans(viterbi.align(states, aligner.words(utterance)))
        for ours, theirs in zip(found, word_spans(utterance.labels), strict=True):
            errors += [abs(ours[0] - theirs[0]), abs(ours[1] - theirs[1])]
    assert np.mean(errors) < 0.025


def test_the_default_model_hears_past_a_wrong_phone(speech):
    model = default_model()
    heard = [
        (model.hear(audio.read(each.utterance.recording, 16_000)).posteriorgram, each.alignment)
        for each in make_aligner(None, None).align_corpus(scan(speech / "natives"))
    ]
    assert np.mean(list(wrong_phone_test(heard, ARPABET, 0.02).values())) > 0.85


def test_the_wrong_phone_test_fails_a_model_that_copies():
    def copies(told):
        return np.eye(40)[np.repeat([ARPABET.column(token.phone) for token in told], 5)]

    said = [Token(at, "", 0, p, at / 10, (at + 1) / 10) for at, p in enumerate(["n", "t", "n"])]
    shares = wrong_phone_test([(copies, said)], ARPABET, 0.02)
    assert shares == {"n told l": 0, "t told d": 0, "n told m": 0}


def test_our_convolutions_equal_those_of_transformers():
    network = encoder.stock_network(settings().encoder)
    stock, positions = network.feature_extractor, network.encoder.pos_conv_embed
    wave = torch.from_numpy(np.random.default_rng(0).normal(size=24_080).astype(np.float32))
    with torch.inference_mode():
        expected = stock(wave[None])[0].T
        assert torch.allclose(FrontEnd.of(stock)(wave), expected, atol=1e-4)
        for frames in (1, 128, 129, 300):
            hidden = torch.randn(1, frames, 768, generator=torch.Generator().manual_seed(0))
            assert torch.allclose(Positions(positions.conv)(hidden), positions(hidden), atol=1e-4)


def test_narrowing_drops_the_channels_that_repeat_others_and_loses_nothing():
    torch.manual_seed(0)
    kernel, first = torch.randn(8, 10), torch.randn(8, 3, 16) / 7
    later = [torch.cat([first, first])]
    later += [torch.randn(16, taps, 16) / 4 for taps in (3, 3, 3, 2, 2)]
    layers = [Convolution(weight, torch.zeros(16)) for weight in later]
    wide = FrontEnd(torch.cat([kernel, kernel]), torch.ones(16), torch.zeros(16), layers)
    waves = varied(torch.randn(100_000), 1)
    learnt = load(save(narrow(wide, waves, unreported, widths=(8, 8))))
    assert sorted(learnt["channels"] % 8) == list(range(8))
    wave = next(waves)
    error = wide.narrowed(learnt).to(torch.float32)(wave) - wide(wave)
    assert error.norm() < 0.01 * wide(wave).norm()


def test_the_shipped_narrow_convolutions_stay_near_the_stock_ones(speech):
    wide = FrontEnd.of(encoder.stock_network(settings().encoder).feature_extractor)
    wave = encoder.prepared(audio.read(scan(speech / "learners").utterances[0].recording, 16_000))
    narrower = wide.narrowed(load_file(shipped.FRONT_END)).to(torch.float32)
    assert (narrower(wave) - wide(wave)).norm() < 0.35 * wide(wave).norm()


def test_a_folder_without_the_encoder_is_refused_by_name(tmp_path):
    with pytest.raises(PhonoscopeError, match="is not a copy of facebook/wav2vec2-base-960h"):
        encoder.Encoder(tmp_path)


def test_the_shipped_files_are_small_and_their_speakers_apart():
    assert sum(file.stat().st_size for file in shipped.FOLDER.iterdir()) < 40e6
    split = json.loads(shipped.SPEAKER_SPLIT.read_text())
    assert all(set(a).isdisjoint(b) for a, b in combinations(split.values(), 2))
    assert len(split["native_unused"]) >= 6
    with np.load(shipped.REFERENCE) as reference:
        assert set(reference["speakers"]) == set(split["native_reference"])
