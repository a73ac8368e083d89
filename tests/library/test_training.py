"""The paper's networks, tiny, on made-up features in which each phone has its own mean."""

import numpy as np
import pytest
import torch

from phonoscope.alignment import Token
from phonoscope.phones import PhoneSet
from phonoscope.trainable import dbn
from phonoscope.trainable.mfcc import mfcc, with_deltas
from phonoscope.trainable.network import Network
from phonoscope.trainable.recipe import Recipe
from phonoscope.trainable.training import Lesson, train

PHONES = PhoneSet("tiny", ("t", "d", "n", "l", "sil"), ("sil",))


def lessons(noise=0.5, meant=None):
    random = np.random.default_rng(0)
    means, made = random.normal(size=(4, 13)), []
    for speaker in [*"abcd"] * 4:
        columns = random.integers(4, size=40)
        said = [
            Token(at, "w", 0, PHONES.phones[c], at / 8, (at + 1) / 8)
            for at, c in enumerate(columns)
        ]
        features = means[columns[np.arange(500) * 2 // 25]] + random.normal(0, noise, (500, 13))
        canonical = [token._replace(phone=meant or token.phone) for token in said]
        made.append(Lesson("c", True, speaker, features.astype(np.float32), said, canonical))
    return made


def recipe(**options):
    return Recipe(
        **{
            "layers": 1,
            "units": 32,
            "max_epochs": 4,
            "learning_rate": 0.01,
            "pretraining_epochs": 2,
        }
        | options
    )


@pytest.mark.parametrize(
    ("kind", "inputs", "hidden"), [("apm", 143 + 35, 5), ("dnn", 143, 5), ("lstm", 143, 2)]
)
def test_the_default_sizes_are_the_papers(kind, inputs, hidden):
    with torch.device("meta"):
        network = Network(Recipe(kind=kind), PHONES)
    shapes = [
        w.shape for name, w in network.hidden.named_parameters() if w.ndim == 2 and "hh" not in name
    ]
    assert (len(shapes), shapes[0]) == (hidden, (2048, inputs))  # An LSTM has 4 gates of 512.
    assert network.output.out_features == 3 * 5


@pytest.mark.parametrize("kind", ["apm", "dnn", "lstm", "dbn"])
def test_each_network_learns_and_gets_a_card(kind, tmp_path):
    _, card = train(lessons(), recipe(kind=kind), PHONES, tmp_path / "checkpoint")
    (use,) = card.data
    assert (use.speakers, len(use.held_out)) == (3, 1)
    assert use.accuracy > 0.85
    assert card.worst_wrong_phone[1] > 0.9
    assert card.curve[-1].held_out_loss < card.curve[0].held_out_loss


def test_an_unguarded_apm_leans_on_its_input_and_the_card_shows_it(tmp_path):
    def card(noise, replaced):
        checkpoint = tmp_path / f"{noise}-{replaced}"
        return train(lessons(noise), recipe(replaced=replaced), PHONES, checkpoint)[1]

    assert card(4, 0).worst_wrong_phone[1] < card(4, 0.7).worst_wrong_phone[1] - 0.1
    assert card(20, 0).is_deaf
    assert not card(0.5, 0.7).is_deaf


def test_the_targets_are_what_was_said_not_what_was_meant(tmp_path):
    _, card = train(lessons(meant="t"), recipe(), PHONES, tmp_path / "checkpoint")
    assert card.data[0].accuracy > 0.85


def test_training_stops_early_when_held_out_speakers_gain_nothing(tmp_path):
    hopeless = recipe(kind="dnn", max_epochs=50, patience=2)
    losses = [
        e.held_out_loss for e in train(lessons(50), hopeless, PHONES, tmp_path / "c")[1].curve
    ]
    assert len(losses) == np.argmin(losses) + 3 < 50


def test_an_interrupted_training_resumes_to_the_same_weights(tmp_path):
    stages = set()

    def interrupt(stage, done, total):
        if stage.startswith("Epoch 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(lessons(), recipe(), PHONES, tmp_path / "c", interrupt)
    resumed, _ = train(lessons(), recipe(), PHONES, tmp_path / "c", lambda s, *_: stages.add(s[:7]))
    straight, _ = train(lessons(), recipe(), PHONES, tmp_path / "other")
    assert stages == {"Epoch 3", "Epoch 4", "Testing"}
    assert torch.equal(resumed.output.weight, straight.output.weight)


def test_the_dbn_has_the_size_of_lee_et_als():
    with torch.device("meta"):
        network = Network(Recipe(kind="dbn"), PHONES)
    assert [w.shape for w in network.hidden.parameters()][::2] == [(512, 429), *[(512, 512)] * 2]


@pytest.mark.parametrize("is_gaussian", [True, False])
def test_an_rbm_learns_to_reconstruct_its_data(is_gaussian):
    random = torch.Generator().manual_seed(0)
    data = (torch.rand(4, 20, generator=random) < 0.5).float().repeat(16, 1)
    data = 3 * data - 1.5 if is_gaussian else data
    layer = torch.nn.Linear(20, 16)
    torch.nn.init.normal_(layer.weight, std=0.02, generator=random)
    rbm = dbn.Rbm(layer, torch.zeros(20), is_gaussian)
    for _ in range(400):
        rbm.learn(data, random)
    assert (rbm.down(rbm.up(data)) - data).square().mean() < 0.1 * data.var(dim=0).mean()


def test_interrupted_pretraining_resumes_to_the_same_weights(tmp_path):
    deep, stages = recipe(kind="dbn", layers=2, max_epochs=1), set()

    def interrupt(stage, done, total):
        if stage == "Pre-training layer 2 of 2" and done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(lessons(), deep, PHONES, tmp_path / "c", interrupt)
    resumed, _ = train(lessons(), deep, PHONES, tmp_path / "c", lambda s, *_: stages.add(s))
    straight, _ = train(lessons(), deep, PHONES, tmp_path / "other")
    assert "Pre-training layer 1 of 2" not in stages
    assert torch.equal(resumed.output.weight, straight.output.weight)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["c", "other"]


def test_deltas_are_the_first_and_second_derivatives():
    time = np.arange(20, dtype=np.float32)[:, None]
    assert with_deltas(time**2)[10].tolist() == pytest.approx([100, 20, 2])


def test_mfccs_come_every_10_ms_with_no_dither():
    samples = np.random.default_rng(0).normal(0, 0.1, 16_000).astype(np.float32)
    assert mfcc(samples).shape == (100, 13)
    assert np.array_equal(mfcc(samples), mfcc(samples))
