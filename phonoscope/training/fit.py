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
from phonoscope.acoustics.heads import AlignerHead, PhonemicHead
from phonoscope.alignment import Alignment
from phonoscope.discovery.units import frame_tokens
from phonoscope.phones import ARPABET
from phonoscope.progress import Progress

_BATCH = 1024
_LEARNING_RATE = 2e-3
_ALIGNER_EPOCHS, _PHONEMIC_EPOCHS = 4, 3
# Chosen on the tuning learners and the reference speakers. Fewer lies about a frame's own phone
# make the model lean on it more: candidates get surer, and the wrong-phone test worse.
_OWN_PHONE_REPLACED, _NEIGHBOURS_REPLACED = 0.5, 0.7
# Native /t/ and /d/ often sound alike (flapped, unreleased), so random lies are too few to stop
# the model from copying these two.
_T_AND_D_SWAPPED = 0.28
# Discovery reads the middle of each phone, so edges and pauses are thinned out.
_EDGE, _EDGES_KEPT = 0.2, 0.3


@dataclass(frozen=True)
class Example:
    features: torch.Tensor  # (frames, WIDTH), in half precision to fit in memory
    alignment: Alignment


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
    features = torch.cat([example.features for example in examples])
    context = torch.from_numpy(
        np.concatenate([canonical_context(e.alignment, len(e.features)) for e in examples])
    )
    owners = np.concatenate(
        [frame_tokens(e.alignment, len(e.features), FRAME_STEP, _EDGE) for e in examples]
    )
    kept = torch.nonzero(torch.from_numpy(owners >= 0) | (torch.rand(len(owners)) < _EDGES_KEPT))[
        :, 0
    ]
    phones, t, d = len(ARPABET.phones), ARPABET.column("t"), ARPABET.column("d")

    def loss(batch: torch.Tensor) -> torch.Tensor:
        frames = kept[batch]
        said = context[frames, CONTEXT_PHONES]
        told = corrupt(context[frames], _NEIGHBOURS_REPLACED, phones)
        is_swapped = ((said == t) | (said == d)) & (torch.rand(len(said)) < _T_AND_D_SWAPPED)
        told[:, CONTEXT_PHONES] = torch.where(
            is_swapped, t + d - said, corrupt(said, _OWN_PHONE_REPLACED, phones)
        )
        return nn.functional.cross_entropy(head(features[frames].float(), told), said)

    _descend(head, loss, len(kept), _PHONEMIC_EPOCHS, "Training the posteriorgram model", progress)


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
        for batch in torch.split(torch.randperm(frames), _BATCH)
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
