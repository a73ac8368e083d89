"""Training the heads on frozen encoder features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from phonoscope.acoustics.frames import (
    ALIGNER_STEP,
    CONTEXT_PHONES,
    STEPS_PER_FRAME,
    canonical_context,
    state_labels,
)
from phonoscope.acoustics.hardware import precision
from phonoscope.acoustics.heads import AlignerHead, PhonemicHead
from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET
from phonoscope.progress import Progress

_BATCH = 1024
_LEARNING_RATE = 2e-3


@dataclass(frozen=True)
class Example:
    features: torch.Tensor  # (frames, WIDTH), in half precision to fit in memory
    alignment: Alignment


def fit_aligner(
    head: AlignerHead, examples: Sequence[Example], epochs: int, progress: Progress
) -> None:
    features = torch.cat([example.features for example in examples])
    states = [
        state_labels(e.alignment, len(e.features) * STEPS_PER_FRAME, ALIGNER_STEP) for e in examples
    ]
    labels = torch.from_numpy(np.concatenate(states)).view(-1, STEPS_PER_FRAME)

    def loss(batch: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(
            head(features[batch].float()).flatten(0, 1), labels[batch].flatten()
        )

    _descend(head, loss, len(features), epochs, "Training the aligner", progress)


def fit_phonemic(
    head: PhonemicHead,
    examples: Sequence[Example],
    epochs: int,
    replaced: float,
    progress: Progress,
) -> None:
    """`replaced` is the share of canonical inputs swapped for random phones.

    The labels come from forced alignment, so a head that is always told the truth learns to copy it.
    """
    features = torch.cat([example.features for example in examples])
    context = torch.from_numpy(
        np.concatenate([canonical_context(e.alignment, len(e.features)) for e in examples])
    )

    def loss(batch: torch.Tensor) -> torch.Tensor:
        true = context[batch]
        told = torch.where(
            torch.rand(true.shape) < replaced, torch.randint(len(ARPABET.phones), true.shape), true
        )
        return nn.functional.cross_entropy(
            head(features[batch].float(), told), true[:, CONTEXT_PHONES]
        )

    _descend(head, loss, len(features), epochs, "Training the posteriorgram model", progress)


def _descend(
    head: nn.Module,
    loss: Callable[[torch.Tensor], torch.Tensor],
    frames: int,
    epochs: int,
    stage: str,
    progress: Progress,
) -> None:
    batches = [
        batch
        for _ in range(epochs)
        for batch in torch.randperm(frames).split(_BATCH)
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
