"""Training Mao et al.'s APM at its full size, beside a plain float32 loop in PyTorch."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import torch
from joblib import cpu_count
from torch import Tensor, nn

from app.corpora import service as corpora
from app.database import reading
from benchmarks.peers.row import Row, Timed, timed
from benchmarks.workspace import Workspace
from phonoscope.acoustics.corruption import corrupt
from phonoscope.acoustics.frames import (
    SAMPLE_RATE,
    STATES_PER_PHONE,
    canonical_context,
    state_labels,
)
from phonoscope.phones import ARPABET
from phonoscope.trainable.mfcc import mfcc
from phonoscope.trainable.network import Windows
from phonoscope.trainable.recipe import MFCC_STEP, Recipe
from phonoscope.trainable.training import Lesson, fit

RECIPE, EPOCHS = Recipe(), 4
PHONES, BATCH = len(ARPABET.phones), 512


def tensors(lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor, Tensor]:
    """For each frame: its 11 frames of MFCCs, its 7 canonical phones, and its state."""
    windows = Windows([each.features for each in lessons])
    told, states = (
        torch.from_numpy(
            np.concatenate([of(e.said, len(e.features), MFCC_STEP, ARPABET) for e in lessons])
        ).long()
        for of in (canonical_context, state_labels)
    )
    return windows[torch.arange(len(windows))], told, states


class Plain(nn.Module):
    def __init__(self, windows: Tensor, told: Tensor) -> None:
        super().__init__()
        self.scale = windows.std(dim=(0, 1))
        self.layers, (layers, units) = nn.Sequential(), RECIPE.size
        for inputs in (windows[0].numel() + told.shape[1] * PHONES, *[units] * (layers - 1)):
            linear = nn.Linear(inputs, units)
            nn.init.xavier_uniform_(linear.weight)
            self.layers.append(linear).append(nn.Tanh())
        self.layers.append(nn.Linear(units, PHONES * STATES_PER_PHONE))

    def forward(self, windows: Tensor, told: Tensor) -> Tensor:
        parts = windows / self.scale, nn.functional.one_hot(told, PHONES)
        return torch.as_tensor(self.layers(torch.cat([part.flatten(-2) for part in parts], dim=-1)))


def plain_loop(training: Sequence[Lesson]) -> Iterator[Plain]:
    """The same network, batches, step size and guard against copying. Yields after each epoch."""
    torch.manual_seed(0)
    torch.set_num_threads(cpu_count())
    windows, told, states = tensors(training)
    network = Plain(windows, told)
    optimiser = torch.optim.Adam(network.parameters(), RECIPE.learning_rate)
    while True:
        for batch in torch.split(torch.randperm(len(states)), BATCH):
            logits = network(windows[batch], corrupt(told[batch], RECIPE.replaced, PHONES))
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(logits, states[batch]))
            optimiser.step()
        yield network


def lessons_of(corpus: str, held: int, taught: int) -> tuple[list[Lesson], list[Lesson]]:
    """So many utterances to train on, and so many of other speakers."""
    with reading() as db:
        utterances = corpora.aligned_utterances(db, corpora.named(db, corpus).id)
    unseen = sorted({each.utterance.speaker.name for each in utterances})[::5]

    def drawn(many: int, is_unseen: bool) -> list[Lesson]:
        own = [e for e in utterances if (e.utterance.speaker.name in unseen) == is_unseen]
        lessons = []
        for each in own[:: len(own) // many][:many]:
            features = mfcc(corpora.samples_of(each.utterance, SAMPLE_RATE)[0])
            speaker, said = each.utterance.speaker.name, each.alignment
            lessons.append(Lesson(corpus, False, speaker, features, said, canonical=said))
        return lessons

    return drawn(taught, False), drawn(held, True)


def rows(space: Workspace) -> Iterator[Row]:
    training, held_out = lessons_of(space.learners()[0], *((2, 8) if space.small else (15, 100)))
    windows, told, states = tensors(held_out)
    # Told the truth, both would score well by copying it.
    told = corrupt(told, RECIPE.replaced, PHONES, torch.Generator().manual_seed(0))

    def curve(epochs: Iterator[nn.Module]) -> Iterator[Timed[float]]:
        """After each epoch: the held-out accuracy, and the time so far."""
        seconds = cpu_seconds = 0.0
        for _ in range(EPOCHS):
            epoch = timed(lambda: next(epochs))
            seconds, cpu_seconds = seconds + epoch.seconds, cpu_seconds + epoch.cpu_seconds
            with torch.no_grad():
                right = epoch.result(windows[None], told[None]).argmax(dim=-1) == states
            yield Timed(float(right.float().mean()), seconds, cpu_seconds)

    torch.optim.Adam([torch.zeros(1)])  # The first optimiser imports much of torch.
    theirs = list(curve(plain_loop(training)))
    peer, mine = max(theirs, key=lambda each: each.result), []
    with tempfile.TemporaryDirectory() as folder:
        recipes = (Recipe(max_epochs=epochs) for epochs in count(1))
        kept = Path(folder, "apm")
        for ours in curve(fit(training, held_out, each, ARPABET, kept)[0] for each in recipes):
            mine.append(ours)
            if ours.result >= peer.result:
                break
    frames = sum(len(each.features) for each in training)
    yield Row(
        f"The APM (5 × 2048) on {frames:,} frames, to the plain loop's best in {EPOCHS} epochs",
        ours,
        {"a plain float32 loop": peer},
        target=2,
        agrees=ours.result >= peer.result,
        compared="Held-out states right after each epoch: {}, against {}".format(
            *(", ".join(f"{each.result:.1%}" for each in side) for side in (mine, theirs))
        ),
    )
