"""Training the heads on frozen encoder features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from phonoscope.acoustics.corruption import corrupt
from phonoscope.acoustics.frames import (
    ALIGNER_STEP,
    CONTEXT_PHONES,
    FRAME_STEP,
    STEPS_PER_FRAME,
    canonical_context,
    state_labels,
)
from phonoscope.acoustics.hardware import precision
from phonoscope.acoustics.heads import AlignerHead, PhonemicHead, run_means
from phonoscope.alignment import Alignment
from phonoscope.discovery.units import frame_tokens
from phonoscope.phones import ARPABET
from phonoscope.progress import Progress

_BATCH = 512
_LEARNING_RATE = 2e-3
_ALIGNER_EPOCHS, _PHONEMIC_EPOCHS = 4, 8
# Chosen on the tuning learners and the reference speakers. Fewer lies about a frame's own phone
# make the model lean on it more: candidates get surer and fewer, and the wrong-phone test worse.
_OWN_PHONE_REPLACED, _NEIGHBOURS_REPLACED = 0.15, 0.7
# These sound so alike even in natives (flapped, unreleased, unstressed) that random lies are too
# few to stop the model from copying them. This share of each is told as the other.
_SWAPPED = {("t", "d"): 0.1, ("iy", "ih"): 0.015}
_MARKED_WEIGHT = 0.7
# Discovery reads the middle half of each phone, so its edges are drawn less often.
_MIDDLE_DRAWN = 0.7


@dataclass(frozen=True)
class Example:
    features: torch.Tensor  # (frames, WIDTH), in half precision to fit in memory
    alignment: Alignment
    marked: Sequence[int] = ()  # the tokens that the corpus's experts heard as wrong


def fit_aligner(head: AlignerHead, examples: Sequence[Example], progress: Progress) -> None:
    features = torch.cat([example.features for example in examples])
    states = [
        state_labels(e.alignment, len(e.features) * STEPS_PER_FRAME, ALIGNER_STEP) for e in examples
    ]
    labels = torch.from_numpy(np.concatenate(states)).view(-1, STEPS_PER_FRAME)

    def loss(batch: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(
            head(features[batch].float()).flatten(0, 1), labels[batch].flatten()
        )

    _descend(head, loss, len(features), _ALIGNER_EPOCHS, "Training the aligner", progress)


def fit_phonemic(head: PhonemicHead, examples: Sequence[Example], progress: Progress) -> None:
    """Each pass takes one random frame of every phone and pause, so long ones weigh no more."""
    features = torch.cat([example.features for example in examples])
    means, lengths, context, is_marked = map(torch.cat, zip(*map(_runs, examples), strict=True))
    starts = lengths.cumsum(0) - lengths
    phones = len(ARPABET.phones)
    partner, swapped = torch.arange(phones), torch.zeros(phones)
    for pair, share in _SWAPPED.items():
        columns = list(map(ARPABET.column, pair))
        partner[columns], swapped[columns] = torch.tensor(columns[::-1]), share

    def loss(batch: torch.Tensor) -> torch.Tensor:
        along, middle, swap = torch.rand(3, len(batch))
        along = torch.where(middle < _MIDDLE_DRAWN, 0.25 + along / 2, along)
        frames = features[starts[batch] + (along * lengths[batch]).long()]
        meant, marked = context[batch, CONTEXT_PHONES], is_marked[batch]
        own = corrupt(meant, _OWN_PHONE_REPLACED, phones)
        own = torch.where(swap < swapped[meant], partner[meant], own)
        told = corrupt(context[batch], _NEIGHBOURS_REPLACED, phones)
        told[:, CONTEXT_PHONES] = torch.where(marked, meant, own)
        logits = head(frames.float(), means[batch].float(), told)
        surprise = nn.functional.cross_entropy(logits, meant, reduction="none")
        # Nobody wrote down what a marked token was, only that it was not the phone meant.
        not_meant = -_MARKED_WEIGHT * torch.log(1.001 - torch.exp(-surprise))
        return torch.where(marked, not_meant, surprise).mean()

    _descend(head, loss, len(means), _PHONEMIC_EPOCHS, "Training the posteriorgram model", progress)


def _runs(example: Example) -> tuple[torch.Tensor, ...]:
    """For each phone and pause: its mean features, frame count, canonical context and mark."""
    frames = len(example.features)
    means, place = run_means(example.features, example.alignment)
    runs, lengths = torch.unique_consecutive(place, return_counts=True)
    first = (lengths.cumsum(0) - lengths).numpy()
    context = canonical_context(example.alignment, frames)[first]
    marked = np.isin(frame_tokens(example.alignment, frames, FRAME_STEP)[first], example.marked)
    return means[runs].half(), lengths, torch.from_numpy(context), torch.from_numpy(marked)


def _descend(
    head: nn.Module,
    loss: Callable[[torch.Tensor], torch.Tensor],
    items: int,
    epochs: int,
    stage: str,
    progress: Progress,
) -> None:
    batches = [
        batch
        for _ in range(epochs)
        for batch in torch.split(torch.randperm(items), _BATCH)
        if len(batch) > 1
    ]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, total_steps=len(batches), pct_start=0.1
    )
    head.train()
    for done, batch in enumerate(batches, start=1):
        optimiser.zero_grad()
        with precision(torch.device("cpu")):
            error = loss(batch)
        error.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
        progress(stage, done, len(batches))
    head.eval()
