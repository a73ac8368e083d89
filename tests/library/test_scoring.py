import numpy as np
import pytest
import torch

from app.corpora.sources import make_aligner
from app.models.loading import assessor_model
from app.settings import settings
from phonoscope.acoustics import viterbi
from phonoscope.alignment import Token
from phonoscope.assessment.diagnosis import heard_as
from phonoscope.assessment.scoring import assess
from phonoscope.assessor import encoder, spectra
from phonoscope.assessor.model import AssessorModel
from phonoscope.assessor.stretches import stretches_of
from phonoscope.assessor.training import fit
from phonoscope.assessor.training.batches import Example
from phonoscope.corpus.quality import has_voice
from phonoscope.corpus.scan import scan
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import unreported
from tests.library.test_alignment import plainly

APART = {"s": (0.06, 0.12), "th": (0.18, 0.24), "ih": (0.24, 0.3)}


@pytest.mark.parametrize(
    ("said", "heard"), [("k ih t", "ih"), ("k ae t", "ae"), ("k k t", None), ("k sil t", None)]
)
def test_a_doubted_phone_is_named_from_the_sound(said, heard):
    states = plainly("sil", *said.split(), "sil")
    alignment = viterbi.align(states, [("cat", [("k", "ae", "t")])])
    assert heard_as(states, alignment, np.array([2, 1, 2])) == ["k", heard, "t"]


def test_a_phone_that_scores_well_is_itself_unless_it_is_not_heard_at_all():
    right, other = plainly("k", "ae", "t"), plainly("k", "eh", "t")
    alignment = viterbi.align(right, [("cat", [("k", "ae", "t")])])
    between = 0.3 * right + 0.7 * other
    assert heard_as(between, alignment, np.array([2, 1, 2]))[1] == "eh"
    assert heard_as(between, alignment, np.full(3, 2))[1] == "ae"
    assert heard_as(other, alignment, np.full(3, 2))[1] == "eh"


def test_a_neighbours_phone_beyond_a_pause_is_no_deletion():
    states = plainly("ih", "s", "sil", "s", "ih")
    alignment = [Token(at, "", 0, p, *times) for at, (p, times) in enumerate(APART.items())]
    assert heard_as(states, alignment, np.array([2, 1, 2]))[1] == "s"


def test_a_phone_briefer_than_a_frame_hears_the_frame_that_it_lies_in():
    times = [(0, 0.04), (0.04, 0.045), (0.045, 0.08)]
    stretches = stretches_of([[Token(0, "", at, "t", *own) for at, own in enumerate(times)]], [4])
    means = stretches.means(torch.tensor([[[1.0], [1.0], [5.0], [7.0]]]))
    assert means[stretches.word >= 0].flatten().tolist() == [1, 5, 6]


@pytest.fixture(scope="module")
def natives(speech):
    return list(make_aligner(None, None, assessor_model).align_corpus(scan(speech / "natives")))[:8]


def test_a_vowel_that_the_text_gets_wrong_scores_low_and_is_named(natives):
    right, wrong, named = [], [], []
    for each in natives:
        at = max(
            (at for at, t in enumerate(each.alignment) if t.phone[0] in "ei"),
            key=lambda at: each.alignment[at].end - each.alignment[at].start,
        )
        told = list(each.alignment)
        told[at] = told[at]._replace(phone="ao")
        assessment = assess(each.hearing, told)
        right.append(assess(each.hearing, each.alignment).scores[at])
        wrong.append(assessment.scores[at])
        named.append(assessment.heard_as[at] == each.alignment[at].phone)
    assert np.median(right) > 1.8
    assert np.median(wrong) < 1
    assert np.mean(named) > 0.7


def test_a_voice_is_told_from_hum_and_knocks(natives):
    room = 0.01 * np.sin(np.arange(32_000) / 10) + np.random.default_rng(0).normal(0, 1e-3, 32_000)
    room[9000:11_000] += np.random.default_rng(1).normal(0, 0.3, 2000)
    assert not has_voice(room, 16_000)
    assert all(has_voice(each.samples, 16_000) for each in natives)


def test_training_gives_weights_that_load_and_have_learnt(natives, monkeypatch, tmp_path):
    each = min(natives, key=lambda each: len(each.samples))
    words = each.alignment[-1].word_index + 1
    wave = spectra.levelled(torch.from_numpy(each.samples))
    example = Example(
        wave, each.alignment, False, [0.0] * len(each.alignment), [1.0] * words, [0.0] * words
    )
    monkeypatch.setattr(fit, "STEPS", 6)
    file = tmp_path / "weights.safetensors"
    file.write_bytes(fit.fit([example], 0, unreported, settings().assessor_encoder).learnt_bytes())
    marks = (
        AssessorModel(settings().assessor_encoder, file).hear(each.samples).marks(each.alignment)
    )
    assert marks.phones.mean() < 1  # Untrained, it gives about 1.85.


def test_our_encoder_equals_that_of_transformers():
    from transformers import WhisperFeatureExtractor, WhisperModel

    wave = np.random.default_rng(0).normal(size=480_000).astype(np.float32)
    theirs = WhisperFeatureExtractor()(wave, sampling_rate=16_000, return_tensors="pt")
    stock = (
        WhisperModel.from_pretrained(settings().assessor_encoder or encoder.REPOSITORY)
        .float()
        .encoder
    )
    stock.layer_norm = torch.nn.LayerNorm(encoder.WIDTH)
    with torch.inference_mode():
        power = spectra.power(torch.from_numpy(wave)[None], 1500)
        mels = spectra.log_mel(power, assessor_model().network.mel_filters.cpu())
        assert torch.allclose(mels.mT, theirs.input_features, atol=1e-3)
        ours = encoder.stock_encoder(settings().assessor_encoder).eval()(mels)[-1]
        assert torch.allclose(ours, stock(mels.mT).last_hidden_state, atol=1e-2)


def test_a_folder_without_the_encoder_is_refused_by_name(tmp_path):
    with pytest.raises(PhonoscopeError, match="is not a copy of openai/whisper-base"):
        encoder.stock_encoder(tmp_path)
