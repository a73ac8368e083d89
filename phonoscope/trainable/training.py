"""Training one of the papers' networks, with held-out speakers, early stopping and a checkpoint."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from joblib import cpu_count
from numpy.typing import NDArray
from torch.optim.swa_utils import AveragedModel

from phonoscope.acoustics.card import Card, CorpusUse, Epoch
from phonoscope.acoustics.corruption import corrupt
from phonoscope.acoustics.frames import canonical_context, state_labels
from phonoscope.acoustics.probe import frame_accuracy, wrong_phone_test
from phonoscope.alignment import Alignment
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import PhoneSet
from phonoscope.progress import Progress, unreported
from phonoscope.trainable import checkpoints, dbn
from phonoscope.trainable.network import Network
from phonoscope.trainable.recipe import MFCC_STEP, Recipe

# (sequences, frames in each). Only the LSTM needs its frames in order.
_BATCH_SHAPES = {"apm": (512, 1), "dnn": (512, 1), "lstm": (16, 64), "dbn": (dbn.BATCH, 1)}
_STEPS_BETWEEN_MEANS = 4


@dataclass(frozen=True)
class Lesson:
    corpus: str
    native: bool
    speaker: str
    features: NDArray[np.float32]  # MFCCs
    said: Alignment  # the targets: the corpus's own labels, where it has them
    canonical: Alignment  # the APM's input: what the dictionary expects
    own_labels: bool = False


class _Frames:
    """All frames of some lessons, end to end."""

    def __init__(self, lessons: Sequence[Lesson], recipe: Recipe, network: Network) -> None:
        phone_set = network.phone_set
        self._recipe, self._phones = recipe, len(phone_set.phones)
        self.windows = network.windows_of([lesson.features for lesson in lessons])
        contexts = [
            canonical_context(each.canonical, len(each.features), MFCC_STEP, phone_set)
            for each in lessons
        ]
        states = [
            state_labels(each.said, len(each.features), MFCC_STEP, phone_set) for each in lessons
        ]
        self._context = torch.from_numpy(np.concatenate(contexts, dtype=np.int16))
        self._states = torch.from_numpy(np.concatenate(states))

    def losses(self, network: Any, seed: int) -> Iterator[tuple[torch.Tensor, int]]:
        """One pass in random order: each batch's loss, and the number of batches."""
        random, device = torch.Generator().manual_seed(seed), network.scale.device
        sequences, length = _BATCH_SHAPES[self._recipe.kind]
        count = len(self._states)
        starts = torch.randperm(-(-count // length), generator=random) * length + seed % length
        batches = torch.split(starts, sequences)
        for batch in batches:
            frames = (batch[:, None] + torch.arange(length)) % count
            told = corrupt(
                self._context[frames].long(), self._recipe.replaced, self._phones, random
            )
            logits = network(self.windows[frames], told).flatten(0, 1)
            yield (
                torch.nn.functional.cross_entropy(
                    logits, self._states[frames].flatten().to(device)
                ),
                len(batches),
            )


def train(
    lessons: Sequence[Lesson],
    recipe: Recipe,
    phone_set: PhoneSet,
    checkpoint: Path,
    progress: Progress = unreported,
) -> tuple[Network, Card]:
    """Train on all but some speakers, and test on those."""
    held = _held_out_speakers(lessons, recipe)
    network, curve = fit(
        [each for each in lessons if (each.corpus, each.speaker) not in held],
        [each for each in lessons if (each.corpus, each.speaker) in held],
        recipe,
        phone_set,
        checkpoint,
        progress,
    )
    progress("Testing on held-out speakers", 0, 0)
    return network, _card(network, lessons, held, curve)


def fit(
    lessons: Sequence[Lesson],
    held_lessons: Sequence[Lesson],
    recipe: Recipe,
    phone_set: PhoneSet,
    checkpoint: Path,
    progress: Progress = unreported,
) -> tuple[Network, list[Epoch]]:
    """Go on from `checkpoint` if it exists. The best epoch's mean weights are returned."""
    network = Network.seeded(recipe, phone_set)
    training, held_out = _Frames(lessons, recipe, network), _Frames(held_lessons, recipe, network)
    torch.set_num_threads(cpu_count())
    network.standardise_by(training.windows)
    pretrained = checkpoint.with_suffix(".pretraining")
    if recipe.kind == "dbn" and not checkpoint.exists():
        passes = dbn.Passes(recipe.pretraining_epochs, recipe.seed)
        dbn.pretrain(network, training.windows, passes, pretrained, progress)
    optimiser = torch.optim.Adam(network.parameters(), recipe.learning_rate, fused=True)
    state: dict[str, Any] = {"curve": [], "best": None, "stale": 0}
    if checkpoint.exists():
        state = checkpoints.load(checkpoint)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])

    while len(state["curve"]) < recipe.max_epochs and state["stale"] < recipe.patience:
        epoch, total = len(state["curve"]) + 1, 0.0
        mean = AveragedModel(network, avg_fn=_later_weigh_more)
        for done, (loss, batches) in enumerate(
            training.losses(network, recipe.seed * 1009 + epoch), start=1
        ):
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            if recipe.kind == "lstm":
                torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            if (batches - done) % _STEPS_BETWEEN_MEANS == 0:
                mean.update_parameters(network)
            total += loss.item() / batches
            progress(f"Epoch {epoch} of at most {recipe.max_epochs}", done, batches)
        # Held-out inputs are corrupted too, or the epoch that copies best would win.
        with torch.no_grad():
            held_loss = sum(
                loss.item() / batches for loss, batches in held_out.losses(mean.module, recipe.seed)
            )
        if not np.isfinite(held_loss):
            raise PhonoscopeError(f"training diverged in epoch {epoch}; lower the learning rate")
        if all(held_loss < earlier for _, earlier in state["curve"]):
            state |= {"best": mean.module.state_dict(), "stale": 0}
        else:
            state["stale"] += 1
            optimiser.param_groups[0]["lr"] /= 2
        state["curve"].append((total, held_loss))
        checkpoints.save(
            state | {"network": network.state_dict(), "optimiser": optimiser.state_dict()},
            checkpoint,
        )
        pretrained.unlink(missing_ok=True)

    network.load_state_dict(state["best"])
    return network.eval(), [Epoch(*losses) for losses in state["curve"]]


def _later_weigh_more(mean: torch.Tensor, latest: torch.Tensor, count: Any) -> torch.Tensor:
    """Adam's steps jitter about good weights, so their mean is as good as more epochs."""
    return mean.lerp_(latest, 4 / (int(count) + 4))


def _held_out_speakers(lessons: Sequence[Lesson], recipe: Recipe) -> set[tuple[str, str]]:
    random, held = np.random.default_rng(recipe.seed), set()
    for corpus in sorted({lesson.corpus for lesson in lessons}):
        speakers = sorted({lesson.speaker for lesson in lessons if lesson.corpus == corpus})
        if len(speakers) < 2:
            raise PhonoscopeError(
                f"{corpus} has one speaker, so none can be held out from training"
            )
        count = max(1, round(recipe.held_out * len(speakers)))
        held |= {(corpus, speakers[at]) for at in random.permutation(len(speakers))[:count]}
    return held


def _card(
    network: Network, lessons: Sequence[Lesson], held: set[tuple[str, str]], curve: list[Epoch]
) -> Card:
    uses = []
    for corpus in dict.fromkeys(lesson.corpus for lesson in lessons):
        own = [lesson for lesson in lessons if lesson.corpus == corpus]
        trained = [lesson for lesson in own if (corpus, lesson.speaker) not in held]
        tested = [lesson for lesson in own if (corpus, lesson.speaker) in held]
        heard = ((network.hear(each.features)(each.canonical), each.said) for each in tested)
        uses.append(
            CorpusUse(
                corpus,
                own[0].native,
                speakers=len({lesson.speaker for lesson in trained}),
                hours=sum(len(lesson.features) for lesson in trained) * MFCC_STEP / 3600,
                own_labels=sum(lesson.own_labels for lesson in trained) / len(trained),
                held_out=sorted({lesson.speaker for lesson in tested}),
                accuracy=frame_accuracy(heard, network.phone_set, MFCC_STEP),
            )
        )
    natives = (
        (network.hear(each.features), each.said)
        for each in lessons
        if each.native and (each.corpus, each.speaker) in held
    )
    return Card(uses, wrong_phone_test(natives, network.phone_set, MFCC_STEP), curve)
